"""The script that checks the rendered book notices what can go wrong with it."""

import json
import runpy
from pathlib import Path

import pytest

site_faults = runpy.run_path(str(Path(__file__).parents[1] / ".ci/check_site.py"))["site_faults"]
HOME = '<a class="sidebar-link" href="./index.html" id="top">Home</a>'


def faults_of(site, html):
    (site / "index.html").write_text(HOME + html)
    (site / "search.json").write_text(json.dumps([{"href": "index.html#top"}]))
    return list(site_faults(site.resolve()))


def test_a_sound_site_passes(tmp_path):
    html = '<a href="#top"></a><a href="https://example.org/"></a><img src="data:image/png,">'
    assert faults_of(tmp_path, html) == []


@pytest.mark.parametrize(
    "html, fault",
    [
        ('<a href="gone.html"></a>', "gone.html is missing"),
        ('<a href="#gone"></a>', "no such anchor"),
        ('<img src="gone.png">', "gone.png is missing"),
        ('<script src="https://example.org/a.js"></script>', "loads"),
        ('<link rel="stylesheet" href="//example.org/a.css">', "loads"),
        ('<style>@import url("https://example.org/a.css");</style>', "loads"),
        ('<span class="math display">$$x$$</span>', "raw TeX"),
        ('<a class="quarto-unresolved-ref">?@eq-x</a>', "no target"),
        ("<p>{#eq-x}</p>", "is shown"),
    ],
)
def test_a_fault_is_named(tmp_path, html, fault):
    (found,) = faults_of(tmp_path, html)
    assert fault in found


def test_a_page_that_nothing_leads_to_is_named(tmp_path):
    (tmp_path / "lost.html").write_text("<p>Lost</p>")
    expected = ["lost.html: not in the sidebar", "lost.html: not in the search index"]
    assert faults_of(tmp_path, "") == expected


def test_raw_tex_in_the_search_index_is_named(tmp_path):
    (tmp_path / "index.html").write_text(HOME)
    (tmp_path / "search.json").write_text(json.dumps([{"href": "index.html", "text": r"\sum_j"}]))
    (found,) = site_faults(tmp_path.resolve())
    assert "raw TeX" in found
