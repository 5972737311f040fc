"""The report: what it holds, what it must not hold, and how it behaves in Chromium."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from momlit.corpus.corpus import Corpus
from momlit.corpus.preparing import prepare
from momlit.evaluation.table import Table
from momlit.fitting.fitted import FittedTopics
from momlit.mixture.generator import random_mixture, simulate
from momlit.mixture.toy import TOY_WORDS, toy_counts, toy_mixture, toy_texts
from momlit.show import report
from momlit.show.report import render_report, with_choices, write_report

TOY = toy_mixture()
MODEL = FittedTopics(TOY.topics, TOY.weights, alpha0=1.0, vocabulary=list(TOY_WORDS))
MARKUP = "</script><img src=x onerror=alert(1)>{{7*7}}"
N = 120
VIEWS = ["overview", "topic-0", "topic-2", "trends-0", "trends-1", "about"]


def corpus_with(prefix="Private remark", **labels):
    texts = [f"{prefix} {text}" for text in toy_texts(N, alpha0=1.0)]
    return Corpus.from_texts(texts, vocabulary=MODEL.vocabulary, **labels)


def contents_of(page):
    return json.loads(re.search(r'id="contents">(.*?)</script>', page, re.DOTALL)[1])


def charted(page):
    return [trend["name"] for trend in contents_of(page)["trends"]]


def test_without_excerpts_no_cell_is_written_unless_its_column_is_named():
    metadata = {
        "region": ["Private north", "Private south"] * 60,
        "sent": ["1987-06-05", "1987-06-06"] * 60,
        "Private first row": ["yes", "no"] * 60,
    }
    corpus = corpus_with(ids=[f"Private-{i}" for i in range(N)], metadata=metadata)
    command = "momlit fit a.csv --stop-words 'Private,a b' --extra-stop-words Private --stem"
    model = replace(MODEL, settings={"input": {"text": "Private answer"}, "command": command})
    page = render_report(model, corpus)
    assert "Private remark" in page and "Private north" in page and "1987-06" in page
    offered = []
    page = render_report(model, corpus, excerpts=False, offer=offered.extend)
    assert "Private" not in page and "1987" not in page and "contains excerpts" not in page
    assert "--stop-words LIST --extra-stop-words LIST --stem --no-excerpts" in page
    assert offered == list(metadata)
    page = render_report(model, corpus, excerpts=False, columns=["sent"])
    assert "Private" not in page and charted(page) == ["sent"]


@pytest.mark.parametrize(
    "values",
    [
        ["2021-04-03", "2021-05-25"],
        [1999, 2004],
        [1, 2, 3, 4, 5],
        [0.5, 4.5, None],
        [True, False],
        ["North America", "Europe", "Asia"],
        ["18-24", "25-34", "65+"],
        ["Very satisfied", "Not satisfied"],
        ["北京", "上海"],
    ],
)
def test_dates_ratings_and_a_few_categories_are_charted_under_any_name(values):
    corpus = corpus_with(metadata={"phone": values * (N // len(values))})
    assert charted(render_report(MODEL, corpus)) == ["phone"]


@pytest.mark.parametrize(
    "values",
    [
        [f"Secret {i}" for i in range(20)],
        ["Secret Lee", "Lee, Secret", "Dr. Secret de Souza"],
        [7770100027, 7770100028],
        ["(777) 010-0027", "(777) 010-0028", "withheld"],
        ["777-00-0027", "777-00-0028"],
        ["MRN7770127", "MRN7770128"],
        [77701.5, 77702.25],
        ["secret@example.org", "lee@example.org"],
        ["secret " + "words " * 8, "short"],
    ],
)
def test_other_columns_are_only_named_under_any_name(values):
    corpus, offered = corpus_with(metadata={"region": values * (N // len(values))}), []
    page = render_report(MODEL, corpus, offer=offered.extend)
    assert charted(page) == [] and offered == ["region"] and "<dt>region</dt>" in page
    assert not re.search(r"secret|777(01|\W)", page, re.IGNORECASE)
    assert charted(render_report(MODEL, corpus, columns=["region"])) == ["region"]


def test_rare_labels_exact_dates_and_contact_details_stay_out_beside_excerpts():
    born = np.datetime64("1940-01-17") + 200 * np.arange(N)
    metadata = {"ward": ["north", "south"] * 58 + ["Lonely Cottage"] * 4, "born": born}
    ids = [f"kim{i}@example.org" for i in range(N)]
    corpus = corpus_with("Ring 777-010-0027 or kim@example.org.", ids=ids, metadata=metadata)
    page = render_report(MODEL, corpus)
    assert charted(page) == ["born", "ward"] and "Ring ••••• or •••@•••." in page
    assert not re.search(r"Lonely|kim|example\.org|0027\b|\d{4}-\d\d-\d\d", page)


@pytest.mark.parametrize("excerpts", [True, False])
def test_contact_details_among_the_words_are_masked(excerpts):
    words = ["kim@example.org", "tel7770100027", *TOY_WORDS[2:]]
    corpus = Corpus.from_counts(toy_counts(N), words)
    page = render_report(replace(MODEL, vocabulary=words), corpus, excerpts=excerpts)
    assert "tel•••••" in page and not re.search("kim|7770100027", page)


def test_the_settings_list_no_words():
    corpus = Corpus.from_texts(toy_texts(N), extra_stop_words=["secret"], phrases=["hidden name"])
    page = render_report(replace(MODEL, text=corpus.settings), toy_texts(N))
    assert "<dt>stop_words</dt>" in page and not re.search("secret|hidden.name", page)


def test_a_model_s_choices_hold_unless_others_are_given(tmp_path):
    model = with_choices(MODEL, excerpts=False, title="Spring", columns=["ward", "absent"])
    corpus = corpus_with(metadata={"ward": ["north", "south"] * 60, "year": [2020, 2021] * 60})
    with pytest.warns(UserWarning, match="'absent' cannot be charted"):
        page = write_report(model, corpus, tmp_path / "report.html").read_text("utf-8")
    assert "Private" not in page and "Spring" in page and charted(page) == ["ward"]
    page = render_report(model, corpus, excerpts=True, title="", columns=["year"])
    assert "Private" in page and "Spring" not in page and charted(page) == ["year"]


def test_paths_addresses_and_identifiers_stay_out():
    metadata = {
        "sender": ["kim@example.org", "lee@example.org"] * 60,
        "file": ["/home/kim/a.txt", "/home/kim/b.txt"] * 60,
        "customer_id": [7001, 7002] * 60,
        "serial": np.arange(N) + 5_551_000,
        "tags": [["kim"]] * N,
        "w": [1.0, 2.0] * 60,
    }
    ids = [f"/home/kim/mail/{i}.txt" for i in range(N)]
    corpus = corpus_with(ids=ids, metadata=metadata, weights=metadata["w"])
    settings = {"input": ["/home/kim/mail"], "command": "momlit fit /home/kim/mail -o=~/kim/out"}
    page = render_report(replace(MODEL, settings=settings), corpus, title="/home/kim/mail")
    assert "kim" not in page and contents_of(page)["trends"] == []
    assert "momlit fit mail -o=out" in page
    asked = render_report(MODEL, corpus, columns=["customer_id"])
    assert contents_of(asked)["trends"][0]["groups"] == ["7001", "7002"]


def test_unclear_dates_are_left_out_with_a_reason_until_settled():
    corpus = corpus_with(metadata={"sent": ["01/02/2021", "01/03/2021"] * 60})
    with pytest.warns(UserWarning, match="'sent' is not charted.*--day-first"):
        page = render_report(MODEL, corpus)
    assert contents_of(page)["trends"] == [] and "day or the month first" in page
    settled = contents_of(render_report(MODEL, corpus, day_first=True))
    assert settled["trends"][0]["groups"] == ["2021-02", "2021-03"]
    with pytest.raises(ValueError, match="day_first"):
        render_report(MODEL, corpus, columns=["sent"])


@pytest.mark.parametrize(
    "options", [{"shares": np.ones((2, 3))}, {"stability": [1.0]}, {"columns": ["absent"]}]
)
def test_an_error_leaves_the_earlier_report_whole(tmp_path, options):
    path = write_report(MODEL, corpus_with(), tmp_path / "report.html")
    before = path.read_bytes()
    with pytest.raises(ValueError):
        write_report(MODEL, corpus_with(), path, **options)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


def test_a_large_corpus_is_sampled_and_says_so(monkeypatch):
    assert "from a sample" not in render_report(MODEL, corpus_with())
    monkeypatch.setattr(report, "SAMPLE_SIZE", 50)
    page = render_report(MODEL, corpus_with())
    assert "in 120 documents" in page and "sample of 50 documents" in page


def test_a_corpus_on_disk_gives_the_same_trends(tmp_path):
    rows = [{"text": text, "year": 2000 + i % 4} for i, text in enumerate(toy_texts(N))]
    source = tmp_path / "texts.jsonl"
    source.write_text("\n".join(map(json.dumps, rows)))
    options = {"stop_words": None, "max_df": 1.0}
    on_disk = prepare(source, tmp_path / "prepared", **options)
    metadata = {"year": [row["year"] for row in rows]}
    in_memory = Corpus.from_texts(toy_texts(N), metadata=metadata, **options)
    a, b = (contents_of(render_report(MODEL, corpus)) for corpus in (on_disk, in_memory))
    assert a["trends"] == b["trends"] != [] and a["topics"][0]["documents"][0]["pieces"]


def test_many_topics_and_columns_stay_under_five_megabytes():
    truth, rng = random_mixture(500, 3000, concentration=0.01), np.random.default_rng(0)
    words = [f"很长的词语{v}" for v in range(3000)]
    counts = simulate(truth, [60] * 2000)
    texts = [" ".join(words[v] for v in row.indices) * 3 for row in counts]
    metadata = {f"c{c}": [words[v] for v in rng.integers(60, size=2000)] for c in range(20)}
    corpus = replace(Corpus.from_counts(counts, words, metadata=metadata), documents=texts)
    model = FittedTopics(truth.topics, truth.weights, "single", vocabulary=words)
    assert 1e6 < len(render_report(model, corpus, columns=list(metadata)).encode()) < 5e6


def test_the_report_loads_no_heavy_library():
    code = """import sys, momlit.show.report
print(*{"matplotlib", "sklearn", "scipy.stats", "pandas"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_report(browser, tmp_path):
    """Open a report, and fail on any script error, dialog or request for another file."""
    path, problems, pages = tmp_path / "report.html", [], []

    def open_(model=MODEL, corpus=None, context=None, **options):
        metadata = {"year": 1990 + np.arange(N) // 10, "region": ["north", "south"] * 60}
        write_report(
            model, corpus_with(metadata=metadata) if corpus is None else corpus, path, **options
        )
        page = browser.new_page(**context or {})
        page.on("pageerror", problems.append)
        page.on("dialog", problems.append)
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda r: r.url.startswith(path.as_uri()) or problems.append(r.url))
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield open_
    for page in pages:
        page.close()
    assert problems == []


def visit(page, view):
    page.evaluate("view => { location.hash = view; route(); }", view)


def test_the_keyboard_reaches_everything(open_report):
    page = open_report()
    page.keyboard.press("/")
    page.keyboard.type("PIAN")
    expect(page.locator("#topics tbody tr:visible").first).to_contain_text("song, piano")
    page.keyboard.press("Enter")
    expect(page.locator("#topic h2").first).to_contain_text("2 song")
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#topic h2").first).to_contain_text("1 salt")
    page.get_by_role("button", name="Distinctive").press("Enter")
    expect(page.get_by_role("button", name="Distinctive")).to_have_attribute("aria-pressed", "true")
    page.go_back()
    expect(page.locator("#topic h2").first).to_contain_text("2 song")
    visit(page, "overview")
    expect(page.locator("#topics tbody tr:visible .badge")).to_have_text(["0", "1", "2"])
    page.fill("#search", "zebra")
    expect(page.get_by_role("status")).to_contain_text("No topic matches")


def test_the_map_stability_and_trends_show_the_models_numbers(open_report):
    columns = {"stability": [0.1, 0.8, 0.9], "weight_low": [0.1, 0.2, 0.4]}
    table = Table({"topic": [2, 1, 0], "weight_high": [0.3, 0.4, 0.6], **columns})
    counts = np.tile(np.rint([600, 300, 100] @ TOY.topics), (N, 1))
    metadata = {"year": 1990 + np.arange(N) // 10, "region": ["north", "south"] * 60}
    corpus = Corpus.from_counts(counts, TOY_WORDS, metadata=metadata)
    page = open_report(corpus=corpus, stability=table)
    expect(page.locator("td.stability")).to_have_text(["0.90", "0.80", "0.10unstable"])
    page.locator("#map circle").nth(1).click()
    expect(page.locator("#topic .facts")).to_contain_text("Size 30.0% (20.0% to 40.0%)")
    page.locator("#topic .plot").hover(position={"x": 1, "y": 50})
    expect(page.locator("#topic .readout")).to_contain_text("1990: 30.0%")
    visit(page, "trends-1")
    expect(page.locator(".heat td")).to_have_text(["60", "60", "30", "30", "10", "10"])


def test_a_word_leads_to_the_other_topics_that_use_it(open_report):
    page = open_report(excerpts=False)
    visit(page, "topic-0")
    page.get_by_role("button", name="play").click()
    expect(page.locator("#topics tbody tr:visible .badge")).to_have_text(["2", "0"])


def test_markup_shows_as_text_everywhere(open_report):
    words = [MARKUP[:37], *TOY_WORDS[1:]]
    model = replace(MODEL, vocabulary=words, names=[MARKUP] * 3, settings={MARKUP: MARKUP})
    metadata = {MARKUP + "1": np.arange(N) % 5, MARKUP: [MARKUP, "<!--<script>"] * 60}
    corpus = replace(corpus_with(MARKUP, ids=[MARKUP] * N, metadata=metadata), vocabulary=words)
    page = open_report(model, corpus, title=MARKUP, columns=list(metadata))
    for view in VIEWS:
        visit(page, view)
        assert MARKUP in page.inner_text("main") and page.locator("img").count() == 0
    visit(page, "topic-0")
    expect(page.locator("blockquote").first).to_contain_text(MARKUP)


def test_a_phone_never_scrolls_sideways(open_report):
    phone = {"viewport": {"width": 360, "height": 700}, "has_touch": True}
    page = open_report(replace(MODEL, names=["W" * 90] * 3), context=phone, stability=[1, 1, 0])
    for view in VIEWS:
        visit(page, view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_follows_the_colour_scheme(open_report, scheme):
    page = open_report(context={"color_scheme": scheme})
    colours = page.evaluate("(s => [s.backgroundColor, s.color])(getComputedStyle(document.body))")
    back, ink = (int(re.search(r"\d+", colour)[0]) for colour in colours)
    assert (ink - back if scheme == "dark" else back - ink) > 180


def test_chinese_is_marked_and_found(open_report):
    words = ["进球", "球队", "比分", "比赛", "节奏", "歌曲", "钢琴", "食盐", "烤箱"]
    texts = ["".join(words[v] for v in row.indices) for row in toy_counts(N)]
    corpus = replace(Corpus.from_counts(toy_counts(N), words), documents=texts)
    page = open_report(replace(MODEL, vocabulary=words), corpus)
    page.fill("#search", "琴")
    page.press("#search", "Enter")
    expect(page.locator("blockquote mark", has_text="钢琴").first).to_be_visible()


def test_one_topic_from_bare_counts_and_a_stray_address(open_report):
    page = open_report(FittedTopics(np.ones((1, 1)), np.ones(1)), np.array([[3]]))
    visit(page, "topic-0")
    expect(page.locator("#topic")).to_contain_text("x0")
    for view in ("topic-7", "trends-0", "constructor"):
        visit(page, view)
        expect(page.locator("#overview-view")).to_be_visible()


def test_the_overview_and_settings_need_no_script(open_report):
    page = open_report(context={"java_script_enabled": False})
    assert "salt, oven" in page.inner_text("main") and "momlit.LDA(" in page.inner_text("main")


def test_a_report_replaces_only_a_report(tmp_path):
    data, page = tmp_path / "survey.csv", tmp_path / "report"
    data.write_text("id,text\n")
    with pytest.raises(ValueError, match="would be lost"):
        write_report(MODEL, corpus_with(), data)
    assert data.read_text() == "id,text\n"
    for title in ("First", "Second"):
        assert title in write_report(MODEL, corpus_with(), page, title=title).read_text("utf-8")


def test_search_finds_words_below_the_top_ones(open_report):
    truth, words = random_mixture(3, 900), [f"word{v}x" for v in range(900)]
    model = FittedTopics(truth.topics, truth.weights, alpha0=1.0, vocabulary=words)
    corpus = Corpus.from_counts(simulate(truth, [20] * N, 1.0), words)
    discreet = render_report(model, corpus, excerpts=False)
    rare = next(v for v, word in enumerate(words) if word not in discreet)
    page = open_report(model, corpus)
    page.fill("#search", words[rare])
    owner = (truth.weights * truth.topics[:, rare]).argmax()
    expect(page.locator("#topics tbody tr:visible .badge")).to_have_text([str(owner)])


def test_other_documents_show_their_own_shares(open_report):
    page = open_report(shares=np.tile([0.1, 0.2, 0.7], (N, 1)))
    expect(page.locator(".here")).to_have_text(["10.0% here", "20.0% here", "70.0% here"])
    expect(open_report(shares=np.tile(TOY.weights, (N, 1))).locator(".here")).to_have_count(0)


def test_the_documents_of_the_fit_show_no_second_size_for_a_small_difference():
    for texts, shown in (toy_texts(N), False), (["goal salt song"] * N, True):
        shares = np.tile(TOY.weights + [0.02, -0.02, 0], (N, 1))
        topic = contents_of(render_report(MODEL, texts, shares=shares))["topics"][0]
        assert ("here" in topic) == shown
