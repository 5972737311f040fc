"""Check a rendered book at the width of a phone: no page is wider, and no formula is cut off.

Usage: python .ci/check_phone.py _docs
"""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

WIDTH = 390
FAULTS = """() => {
  const page = document.documentElement, wide = (e) => e.scrollWidth > e.clientWidth + 1;
  const formulas = [...document.querySelectorAll(".formula")].filter(wide);
  const faults = formulas.map((e) => `a formula is cut off: ${e.textContent.slice(0, 40)}`);
  return wide(page) ? [`it is ${page.scrollWidth} pixels wide`, ...faults] : faults;
}"""


def phone_faults(site: Path, browser_path: str) -> Iterator[str]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path)
        page = browser.new_page(viewport={"width": WIDTH, "height": 800})
        page.route("**/*.js", lambda route: route.abort())  # the layout needs no script
        for path in sorted(site.rglob("*.html")):
            page.goto(path.as_uri())
            yield from (f"{path.relative_to(site)}: {fault}" for fault in page.evaluate(FAULTS))


if __name__ == "__main__":
    if not (chromium := shutil.which("chromium")):
        print("Chromium is not installed, so the widths of the pages were not checked.")
        sys.exit()
    problems = list(phone_faults(Path(sys.argv[1]).resolve(), chromium))
    print("\n".join(problems) or f"Every page and formula fits in {WIDTH} pixels.")
    sys.exit(bool(problems))
