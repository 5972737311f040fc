"""Check a rendered book: links, images, maths, navigation and search, and that it works offline.

Usage: python .ci/check_site.py _docs
"""

import json
import re
import sys
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

REMOTE_IN_CSS = re.compile(r"""(?:url\(|@import)\s*["']?((?:https?:)?//[^"')\s]+)""")


class Page(HTMLParser):
    """What one HTML file offers, refers to and failed to render."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.ids: set[str] = set()
        self.links: list[str] = []
        self.sidebar: list[str] = []
        self.resources: list[str] = []
        self.faults: list[str] = []
        self.text = path.read_text(encoding="utf-8")
        self.feed(self.text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        classes = given.get("class", "").split()
        self.ids.add(given.get("id", ""))
        if "href" in given:
            (self.links if tag == "a" else self.resources).append(given["href"])
            if "sidebar-link" in classes:
                self.sidebar.append(given["href"])
        self.resources += [given[name] for name in ("src", "data", "poster") if name in given]
        if tag == "span" and "math" in classes:
            self.faults.append("a formula is shown as raw TeX")
        if "quarto-unresolved-ref" in classes:
            self.faults.append("a cross-reference has no target")


def target(site: Path, source: Path, address: str) -> Path:
    """The file that a local address leads to."""
    path = unquote(urlsplit(address).path)
    found = site / path[1:] if path.startswith("/") else source.parent / path if path else source
    return (found / "index.html" if found.is_dir() else found).resolve()


def page_faults(site: Path, path: Path, pages: dict[Path, Page]) -> Iterator[str]:
    page = pages[path]
    yield from page.faults
    yield from (f"the label {label} is shown" for label in re.findall(r"\{#eq-.*?\}", page.text))
    yield from (f"loads {address}" for address in REMOTE_IN_CSS.findall(page.text))
    for address in page.resources + page.links:
        parts, found = urlsplit(address), target(site, path, address)
        if parts.scheme or parts.netloc:
            if address in page.resources and parts.scheme != "data":
                yield f"loads {address}"
        elif not found.is_relative_to(site) or not found.exists():
            yield f"{address} is missing"
        elif found in pages and unquote(parts.fragment) not in pages[found].ids | {""}:
            yield f"{address} has no such anchor"


def site_faults(site: Path) -> Iterator[str]:
    pages = {path: Page(path) for path in sorted(site.rglob("*.html"))}
    home = site / "index.html"
    listed = {target(site, home, address) for address in pages[home].sidebar}
    index = json.loads((site / "search.json").read_text(encoding="utf-8"))
    searchable = {target(site, home, item["href"]) for item in index}
    for item in index:
        if tex := re.search(r"\\(?:frac|sum|varphi|otimes)", item.get("text", "")):
            yield f"{item['href']}: the search index has raw TeX, {tex[0]}"
    for path in pages:
        faults = list(dict.fromkeys(page_faults(site, path, pages)))
        faults += ["not in the sidebar"] * (path not in listed)
        faults += ["not in the search index"] * (path not in searchable)
        yield from (f"{path.relative_to(site)}: {fault}" for fault in faults)
    for path in site.rglob("*.css"):
        for address in REMOTE_IN_CSS.findall(path.read_text(encoding="utf-8")):
            yield f"{path.relative_to(site)}: loads {address}"


if __name__ == "__main__":
    problems = list(site_faults(Path(sys.argv[1]).resolve()))
    print("\n".join(problems) or "The site is complete and loads nothing from the network.")
    sys.exit(bool(problems))
