"""Check that no page of a rendered book is wider than a phone, and list the formulas that scroll.

Usage: python .ci/check_phone.py _docs
"""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

WIDTH = 390
MEASURE = """() => [
  document.documentElement.scrollWidth,
  [...document.querySelectorAll(".formula")]
    .filter((e) => e.scrollWidth > e.clientWidth + 1).length,
]"""


def measures(site: Path, browser_path: str) -> Iterator[tuple[Path, int, int]]:
    """Each page, its width, and the number of its formulas that do not fit."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path)
        page = browser.new_page(viewport={"width": WIDTH, "height": 800})
        page.route("**/*.js", lambda route: route.abort())  # the layout needs no script
        for path in sorted(site.rglob("*.html")):
            page.goto(path.as_uri())
            yield path.relative_to(site), *page.evaluate(MEASURE)


if __name__ == "__main__":
    if not (chromium := shutil.which("chromium")):
        print("Chromium is not installed, so the widths of the pages were not checked.")
        sys.exit()
    pages = list(measures(Path(sys.argv[1]).resolve(), chromium))
    for path, _, formulas in pages:
        if formulas:
            print(f"{path}: {formulas} of its formulas must be scrolled on a phone")
    problems = [f"{path}: {width} pixels wide" for path, width, _ in pages if width > WIDTH]
    print("\n".join(problems) or f"Every page fits in {WIDTH} pixels.")
    sys.exit(bool(problems))
