"""The report in Chromium and in Firefox, on a phone and on a desktop: its text and its layout."""

import os
import re
import shutil
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from momlit.corpus.corpus import Corpus
from momlit.evaluation.table import Table
from momlit.fitting.editing import drop_topics, merge_topics
from momlit.fitting.fitted import FittedTopics
from momlit.fitting.pipeline import fit_topics
from momlit.mixture.generator import random_mixture, simulate
from momlit.mixture.model import normalised
from momlit.mixture.toy import TOY_WORDS, toy_counts, toy_mixture, toy_texts
from momlit.show.report import render_report

TOY, N, HEIGHT = toy_mixture(), 120, 700
MODEL = FittedTopics(TOY.topics, TOY.weights, alpha0=1.0, vocabulary=list(TOY_WORDS))
MARKUP = "</script><img src=x onerror=alert(1)>{{7*7}}"
VIEWS = ["overview", "topic-0", "topic-2", "trends-0", "trends-1", "about"]
LONG = "I have been a customer of this company for more than ten years, and all in all I am now "

# The browsers. Neither can look up a host, and neither reports to its maker.


def installed(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed.")
    return found


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = installed("chromium", "chromium-browser"), True
    flags = "headless no-sandbox no-proxy-server disable-background-networking disable-breakpad"
    for flag in (*flags.split(), "disable-component-update", "host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(options, webdriver.ChromeService(installed("chromedriver")))


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = installed("firefox-esr", "firefox"), True
    options.add_argument("-headless")
    off = """toolkit.telemetry.enabled datareporting.policy.dataSubmissionEnabled
    app.normandy.enabled network.captive-portal-service.enabled
    network.connectivity-service.enabled"""
    settings = {"network.dns.disabled": True, "network.proxy.type": 0}
    for name, value in (dict.fromkeys(off.split(), False) | settings).items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(installed("geckodriver")))


class Page:
    """One window, with short ways to act on a report and to read it."""

    def __init__(self, driver, folder):
        self.driver, self.folder, self.errors, self.run = driver, folder, [], driver.execute_script
        driver.script.add_javascript_error_handler(lambda error: self.errors.append(error.text))

    def open(self, html, view=""):
        path = self.folder / f"{len(list(self.folder.iterdir()))}.html"
        path.write_text(html, "utf-8")
        self.load(lambda: self.driver.get(f"{path.as_uri()}#{view}"))

    def load(self, navigate):
        """Wait for the new page, which Firefox's driver does not always do for a file."""
        self.run("document.documentElement.dataset.old = true")
        navigate()
        new = "document.title && !document.documentElement.dataset.old"
        self.until(lambda: self.run(f"return {new} && document.readyState == 'complete'"))

    def each(self, selector, value):
        """A JavaScript `value` of each element `e` that is rendered."""
        found = "[...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"
        return self.run(f"return {found}.map(e => {value})", selector)

    def texts(self, selector):
        return [" ".join(text.split()) for text in self.each(selector, "e.innerText")]

    def text(self, selector):
        return " ".join(self.texts(selector))

    def boxes(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")

    def focused(self, selector):
        return self.run("return document.activeElement.matches(arguments[0])", selector)

    def click(self, selector):
        self.each(selector, "e")[0].click()

    def press(self, *keys):
        ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def visit(self, view):
        self.run("location.hash = arguments[0]", view)

    def until(self, condition):
        WebDriverWait(self.driver, 10, 0.02).until(lambda _: condition())

    def search(self, query):
        """The numbers of the topics that are found, in order."""
        fill = "const box = document.getElementById('search'); box.value = arguments[0];"
        self.run(f"{fill} box.dispatchEvent(new Event('input'))", query)
        return [int(number) for number in self.texts("#topics .badge")]

    def fits(self):
        return self.run("const e = document.documentElement; return e.scrollWidth <= e.clientWidth")


@pytest.fixture(scope="module", params=[chromium, firefox])
def window(request, tmp_path_factory):
    with request.param() as driver:
        yield Page(driver, tmp_path_factory.mktemp("reports"))


@pytest.fixture(params=[390, 1280])
def page(request, window):
    """Fails a test on any script error, any request for a file, and any scrolling sideways."""
    size = {"width": request.param, "height": HEIGHT}
    window.driver.browsing_context.set_viewport(
        context=window.driver.current_window_handle, viewport=size
    )
    window.width = request.param
    window.errors.clear()
    yield window
    assert window.run("return [innerWidth, performance.getEntriesByType('resource').length]") == [
        request.param,
        0,
    ]
    assert window.fits() and window.errors == []


# The reports


def toy_corpus(prefix="Remark", **labels):
    texts = [f"{prefix} {text}" for text in toy_texts(N, alpha0=1.0)]
    return Corpus.from_texts(texts, vocabulary=MODEL.vocabulary, **labels)


def exact_corpus(shares, **metadata):
    """Documents that have just these shares of the toy's topics."""
    counts = np.rint(1000 * np.array(shares) @ TOY.topics)
    return Corpus.from_counts(counts, TOY_WORDS, metadata=metadata)


def model_of(groups, text=None):
    """A topic for each list of words."""
    words = list(dict.fromkeys(word for group in groups for word in group))
    topics = np.array([normalised(np.isin(words, group) + 1e-4) for group in groups])
    weights = np.full(len(groups), 1 / len(groups))
    return FittedTopics(topics, weights, alpha0=1.0, vocabulary=words, text=text)


@cache
def plain_report():
    metadata = {"year": 1990 + np.arange(N) // 10, "region": ["north", "south"] * 60}
    marks = {"stability": [0.1, 0.6, 0.9], "trust": ["unstable", "borderline", "solid"]}
    bounds = {"weight_low": [0.1, 0.2, 0.4], "weight_high": [0.3, 0.4, 0.6]}
    corpus = exact_corpus([[0.6, 0.3, 0.1]] * N, **metadata)
    return render_report(MODEL, corpus, stability=Table({"topic": [2, 1, 0], **marks, **bounds}))


@cache
def large_report():
    """Eighty topics in eight families of ten, and twenty groups."""
    model = model_of([[f"own{j}x", f"also{j}x", f"family{j % 8}x"] for j in range(80)])
    counts = np.random.default_rng(0).multinomial(12, np.tile(model.topics, (5, 1)))
    metadata = {"forum": [f"forum number {i % 20}" for i in range(400)]}
    corpus = Corpus.from_counts(counts, model.vocabulary, metadata=metadata)
    return render_report(model, corpus, columns=["forum"], stability=np.linspace(1, 0, 80))


# What it shows


def test_every_tab_explains_trust_and_marks_each_topic(page):
    page.open(plain_report())
    marks = ["solid", "borderline", "unstable"]
    assert page.texts("td.marks") == marks
    assert len(page.boxes(".spark.faint")) == 3 * (page.width > 390)
    for view in VIEWS:
        page.visit(view)
        (box,) = page.boxes("#key")
        assert re.search("Size.*Trust.*solid.*borderline.*unstable", page.text("#key"))
        assert box["top"] > 0 and box["bottom"] < HEIGHT / 2 and page.fits(), view
    for view, where in ("trends-0", ".multiples"), ("trends-1", ".heat"):
        page.visit(view)
        assert sorted(page.texts(f"{where} .trust")) == sorted(marks)
    page.visit("topic-2")
    assert page.text(".verdict").startswith("Unstable.")


def test_eighty_topics_are_a_few_themes_that_open(page):
    page.open(large_report())
    themes = page.boxes(".theme")
    assert len(themes) == 9 and page.texts("#topics .badge") == []
    assert themes[-1]["bottom"] - themes[0]["top"] < 1.5 * HEIGHT
    sizes = [float(size.rstrip("%")) for size in page.texts(".theme .size")]
    marks = [int(mark.split()[0]) for mark in page.texts(".theme .trust")]
    assert sizes == sorted(sizes, reverse=True) and abs(sum(sizes) - 100) < 1 and sum(marks) == 80
    page.each(".theme button", "e")[1].send_keys(Keys.ENTER)
    inside = [int(number) for number in page.texts("#topics .badge")]
    assert len(inside) == 10 and len({j % 8 for j in inside}) == 1
    _, opened, following = page.boxes(".theme")[:3]
    for row in page.boxes("#topics tr[id]"):
        assert opened["bottom"] - 1 < row["top"] < following["top"]
    assert page.search("own7x") == [7] and page.boxes(".theme") == []
    assert page.search("") == inside
    page.click("#open-all")
    assert len(page.texts("#topics .badge")) == 80


def test_unchecked_trust_and_other_documents_own_shares_are_stated(page):
    page.open(render_report(MODEL, toy_corpus(), shares=np.tile([0.1, 0.2, 0.7], (N, 1))))
    assert "Trust was not checked" in page.text("#key") and page.texts(".trust") == []
    assert page.texts(".here") == ["10.0% here", "20.0% here", "70.0% here"]


def test_the_map_and_the_charts_show_the_model_s_numbers(page):
    page.open(plain_report())
    page.click('#map a[href="#topic-1"] text')
    assert "Size 30.0% (20.0% to 40.0%)" in page.text("#topic .facts")
    (plot,) = page.each("#topic .plot", "(e.scrollIntoView({block: 'center'}), e)")
    left = 2 - plot.size["width"] // 2
    ActionChains(page.driver, duration=0).move_to_element_with_offset(plot, left, 0).perform()
    page.until(lambda: page.text("#topic .readout").startswith("1990: 30.0%"))
    page.visit("trends-1")
    assert page.texts(".heat td") == ["60", "60", "30", "30", "10", "10"]


def test_differences_come_first_in_a_sentence_and_chance_is_called_chance(page):
    rng = np.random.default_rng(0)
    north, south = [0.2, 0.2, 0.6] @ TOY.topics, [0.5, 0.3, 0.2] @ TOY.topics
    song, piano = TOY_WORDS.index("song"), TOY_WORDS.index("piano")
    north[[song, piano]] += np.array([-0.8, 0.8]) * north[song]
    metadata = {"region": ["north", "south"] * 200, "coin": rng.choice(["heads", "tails"], 400)}
    counts = rng.multinomial(30, [north, south] * 200)
    page.open(render_report(MODEL, Corpus.from_counts(counts, TOY_WORDS, metadata=metadata)))
    assert page.run("return document.querySelectorAll('.faint').length") == 0
    page.visit("trends-0")
    sentence = r"More common where region is north: 6\d% of the text, against (19|2\d)% elsewhere\."
    assert re.fullmatch(rf"2 song.*{sentence}", page.texts(".findings li")[0])
    assert "Said more where region is north: piano." in page.texts(".findings p")
    first = page.boxes(".findings li")[0]
    assert first["bottom"] < min(HEIGHT, page.boxes(".heat")[0]["top"])
    page.visit("topic-2")
    assert re.fullmatch(sentence, page.texts(".finding")[0])
    page.visit("trends-1")
    assert page.texts(".findings li") == [] and "No difference by coin" in page.text("#trends-view")


def test_keywords_edits_and_what_is_left_over_are_shown(page):
    model = model_of([[f"word{j}x", f"other{j}x"] for j in range(5)])
    model = replace(model, keywords=[["word0x", "other*"], [], [], [], []])
    counts = np.rint(100 * np.tile(model.topics, (24, 1)))
    corpus = Corpus.from_counts(counts, model.vocabulary, metadata={"ward": ["a", "b"] * 60})
    page.open(render_report(drop_topics(merge_topics(model, [1, 2]), [3]), corpus))
    assert page.texts(".origin") == ["from keywords", "merged"]
    assert "20.0% of the text is left over" in page.text("#edits")
    assert len(page.texts("#edits li")) == 2 and page.fits()
    page.visit("topic-0")
    assert "from keywords: word0x, other*" in page.text("#topic .facts")
    page.visit("trends-0")
    assert sorted(page.texts(".heat td")) == ["20"] * 4 + ["40"] * 2


def test_a_later_batch_starts_with_what_is_new(page):
    texts, rng = toy_texts(400), np.random.default_rng(0)
    fresh = [" ".join(rng.choice(["tulip", "rose", "daisy", "fern", "moss"], 9)) for _ in range(50)]
    model = fit_topics(Corpus.from_texts(texts, max_df=1.0, keep_repeats=True), 3)
    later = [text for text in toy_texts(600)[400:] if "oven" not in text][:50] + fresh
    page.open(render_report(model, later))
    assert re.search(r"1 subject .* 50\.0% of the documents: .*tulip", page.text("#new"))
    assert page.boxes("#new")[0]["bottom"] < min(HEIGHT, page.boxes("#topics")[0]["top"])
    assert "tulip" not in render_report(model, later, excerpts=False)
    assert "What is new" not in render_report(model, texts)


# Tables and charts


def test_all_the_numbers_are_a_table(page):
    page.open(plain_report(), "topic-0")
    page.each("summary", "e.click()")
    assert page.texts(".numbers tbody tr")[0].startswith("1990 60.0%")
    cells = page.boxes(".numbers td")
    assert len(cells) == 4 * 14 and all(c["width"] > 35 and c["height"] < 30 for c in cells)
    assert not any(page.each(".numbers", "e.offsetWidth > e.parentElement.offsetWidth"))


def test_the_headings_of_a_long_table_stay(page):
    page.open(large_report(), "trends-0")
    page.each(".scroll", "[e, window].forEach(box => box.scrollTo(9999, 9999))")
    heading, topic = page.boxes(".heat thead th")[-1], page.boxes(".heat tbody th")[-1]
    for box in heading, topic:
        assert box["top"] >= 0 and box["bottom"] <= HEIGHT
        assert box["left"] >= 0 and box["right"] <= page.width
    at = [heading["x"] + heading["width"] / 2, heading["y"] + heading["height"] / 2]
    on_top = page.run("return document.elementFromPoint(...arguments).innerText", *at)
    assert on_top == "forum number 19"


def test_category_codes_are_bars(page):
    shares = [[share, 0.9 - share, 0.1] for share in (0.2, 0.4, 0.6, 0.8)] * 30
    page.open(render_report(MODEL, exact_corpus(shares, region=[1, 2, 3, 4] * 30)), "topic-0")
    assert page.texts(".groups th") == ["1", "2", "3", "4"] and page.boxes(".plot") == []
    widths = np.array([bar["width"] for bar in page.boxes(".groups .meter i")])
    np.testing.assert_allclose(widths / widths[0], [1, 2, 3, 4], rtol=0.05)


def test_a_thin_period_is_marked_and_is_no_part_of_a_line(page):
    shares, years = [[0, 0, 1]] * 3 + [[0.6, 0.3, 0.1]] * N, [1989] * 3 + [1990, 1991, 1992] * 40
    page.open(render_report(MODEL, exact_corpus(shares, year=years)))
    assert page.run("return [...document.querySelectorAll('.spark .line')].length") == 3
    assert all(height < 2 for height in page.each(".spark .line", "e.getBBox().height"))
    page.visit("topic-2")
    assert page.each(".plot .line", "e.getBBox().height < 2") == [True]
    assert len(page.boxes(".plot .hollow")) == 1 and "1989" not in page.text(".readout")
    assert "1 period has too few documents" in page.text(".caveats")


@pytest.mark.parametrize("n_groups", [4, 20])
def test_a_topic_s_peak_is_in_its_chart_and_is_no_thin_group(page, n_groups):
    shares = [[0, 0, 1]] * 3 + ([[0.5, 0.2, 0.3]] + [[0.6, 0.3, 0.1]] * (n_groups - 1)) * 20
    shops = ["tiny"] * 3 + [f"shop {g}" for g in range(n_groups)] * 20
    page.open(render_report(MODEL, exact_corpus(shares, shop=shops), columns=["shop"]))
    assert page.run("return document.querySelector('#row-2 .spark').textContent") == "shop 0"
    page.visit("topic-2")
    bars = page.texts(".groups th")
    assert "shop 0" in bars and "tiny" not in bars
    assert ("tiny only 3 documents" in bars) == (n_groups == 4)


def test_stray_dates_are_set_aside_with_a_note(page):
    dates = ["1970-01-01"] * 3 + [str(np.datetime64("2024-03-04") + i % 56) for i in range(N - 3)]
    page.open(render_report(MODEL, toy_corpus(metadata={"sent": dates})))
    for view in "topic-0", "trends-0":
        page.visit(view)
        assert "Set aside: 3 documents dated far from all the others" in page.text(".caveats")
        line = page.each(".plot .line", "e.getAttribute('d')")[0]
        steps = np.diff([float(x) for x in re.findall(r"[ML]([\d.]+)", line)])
        assert len(steps) == 7 and steps.min() > 14 and "1970" not in page.text(".plot")


def test_long_names_of_groups_stay_different_and_whole(page):
    corpus = toy_corpus(metadata={"answer": [LONG + "content", LONG + "angry"] * 60})
    page.open(render_report(MODEL, corpus, columns=["answer"]))
    for view, names in ("topic-0", ".groups th"), ("trends-0", ".heat thead div"):
        page.visit(view)
        assert [name.split()[-1] for name in page.texts(names)] == ["angry", "content"]
        assert not any(page.each(names, "e.scrollWidth > e.clientWidth")) and page.fits()


def test_typical_documents_quote_different_passages(page):
    post = "The team had a goal, and the score was a goal for the team, as the team knew."
    replies = [[f"{name}{n}x" for n in range(12)] for name in ("ann", "bob", "eve", "joe")]
    model = model_of([["goal", "team", "score"], sum(replies, [])])
    texts = [f"{post} {'and so on ' * 30} {' '.join(words)}" for words in replies]
    texts += ["A goal! " + " ".join(replies[0][:6]), "What a score. " + " ".join(replies[1][:6])]
    page.open(render_report(model, texts, shares=np.full((6, 2), 0.5)), "topic-0")
    quotes = page.texts("blockquote")
    assert len(quotes) == 3 and sum(post in quote for quote in quotes) == 1


# Search


def test_a_query_is_treated_as_the_corpus_was(page):
    texts = [
        "Terror and terror and terrorism in the U.S. war.",
        "We elected and elected after elections in New York at the café.",
        "The IT desk wasn't helpful. Use it, as users say, and send us news.",
    ]
    corpus = Corpus.from_texts(texts, stem=True, phrases=["new york"])
    words = [[corpus.vocabulary[v] for v in row.indices] for row in corpus.counts]
    model = model_of(words, corpus.settings)
    expected = {
        0: ["terrorism", "terrorisms", "U.S.", "u.s", "the war on terror", "TERR"],
        1: ["elections", "New York", "cafe", "election’s"],
        2: ["IT", "isn't very helpful"],
    }
    for excerpts in True, False:
        page.open(render_report(model, corpus, excerpts=excerpts))
        for topic, queries in expected.items():
            for query in queries:
                assert page.search(query) == [topic], query
    assert sorted(page.search("terror elections")) == [0, 1]
    assert "No topic has all" in page.text("#found")
    assert page.search("zebra") == [] and "No topic matches" in page.text("#found")


def test_chinese_is_cut_into_words_found_and_marked(page):
    groups = [["进球", "球队", "美国"], ["总统", "美国", "奥巴马"], ["钢琴", "歌曲"]]
    model = model_of(groups)
    counts = np.rint(3 * model.topics)
    corpus = Corpus.from_counts(counts, model.vocabulary)
    page.open(render_report(model, replace(corpus, documents=list(map("，".join, groups)))))
    for query in "美国总统", "美国的总统", "奥巴马":
        assert page.search(query) == [1], query
    assert page.search("琴") == [2]
    page.click("#row-2 a")
    assert "钢琴" in page.texts("blockquote mark")


def test_every_match_can_be_seen(page):
    ids = [f"talk.religion/{i}" for i in range(N)]
    page.open(render_report(MODEL, toy_corpus("A remark on churches:", ids=ids)))
    assert page.search("religion") == []
    assert len(page.search("church")) == 3 and page.texts(".match mark") == ["churches"] * 3
    assert all(box["right"] <= page.width for box in page.boxes(".match mark"))


def test_search_finds_words_below_the_top_ones(page):
    truth, words = random_mixture(3, 900), [f"word{v}x" for v in range(900)]
    model = FittedTopics(truth.topics, truth.weights, alpha0=1.0, vocabulary=words)
    corpus = Corpus.from_counts(simulate(truth, [20] * N, 1.0), words)
    discreet = render_report(model, corpus, excerpts=False)
    rare = next(v for v, word in enumerate(words) if word not in discreet)
    page.open(render_report(model, corpus))
    assert page.search(words[rare]) == [(truth.weights * truth.topics[:, rare]).argmax()]


def test_a_word_leads_to_the_other_topics_that_use_it(page):
    page.open(plain_report(), "topic-0")
    page.click('button[title*="“play”"]')
    assert page.texts("#topics .badge") == ["2", "0"]


# Moving about


def test_going_back_and_reloading_keep_the_place(page):
    page.open(large_report())
    page.each("#open-all", "e.click()")
    for query in "", "own":
        page.search(query)
        page.each("#row-63", "e.scrollIntoView({block: 'center'})")
        (before,) = page.boxes("#row-63")
        page.click("#row-63 a")
        assert 0 <= page.boxes("#topic h2")[0]["top"] < HEIGHT / 2
        page.driver.back()
        page.until(lambda: page.focused("#row-63 a"))
        assert page.run("return scrollY") > HEIGHT
        assert abs(page.boxes("#row-63")[0]["top"] - before["top"]) < 2
        page.load(page.driver.refresh)
        assert abs(page.boxes("#row-63")[0]["top"] - before["top"]) < 2
    assert page.each("#search", "e.value") == ["own"] and "Found in 80" in page.text("#found")


def test_the_focus_follows_the_keyboard(page):
    page.open(large_report())
    page.press("/", "OWN41", Keys.ENTER)
    assert page.text("#topic h2").startswith("41 ") and page.focused("#topic")
    page.press(Keys.TAB, Keys.TAB)
    titles = [page.driver.title]
    for _ in range(2):
        assert page.focused("#next")
        page.press(Keys.ENTER)
        titles.append(page.driver.title)
    assert len(set(titles)) == 3 and 0 < page.boxes("#next")[0]["top"] < HEIGHT
    page.press(Keys.ARROW_LEFT)
    assert page.driver.title == titles[1]
    page.press(Keys.TAB, Keys.TAB, Keys.ENTER)
    assert page.texts('[aria-pressed="true"]') == ["Distinctive"]
    page.press(Keys.ESCAPE)
    page.visit("overview")
    assert page.text("#found") == ""


def test_titles_are_whole_and_name_each_view(page):
    model = replace(MODEL, settings={"command": "momlit fit posts.csv"})
    corpus = toy_corpus(metadata={"year": 1990 + np.arange(N) // 10, "ward": ["a", "b"] * 60})
    page.open(render_report(model, corpus, title="/r/maps in May", columns=["year", "ward"]))
    titles = [page.visit(view) or page.driver.title for view in VIEWS]
    assert len(set(titles)) == len(VIEWS) and all("/r/maps in May" in title for title in titles)
    assert page.text("h1") == "/r/maps in May"
    assert page.text("pre").endswith(
        "--title '/r/maps in May' --chart year --chart ward --no-check"
    )


# Odd input


def test_markup_shows_as_text_everywhere_and_long_words_wrap(page):
    words = [MARKUP[:37], *TOY_WORDS[1:]]
    names, keywords = [MARKUP, "W" * 90, MARKUP], [[MARKUP], [], []]
    model = replace(MODEL, vocabulary=words, names=names, settings={MARKUP: MARKUP})
    metadata = {MARKUP + "1": np.arange(N) % 5, MARKUP: [MARKUP, "<!--<script>"] * 60}
    corpus = replace(toy_corpus(MARKUP, ids=[MARKUP] * N, metadata=metadata), vocabulary=words)
    summary = replace(corpus.summary, repeating_documents=3, repeats=((3, MARKUP),))
    options = {"title": MARKUP, "columns": list(metadata), "stability": [1, 1, 0]}
    page.open(render_report(replace(model, keywords=keywords), corpus, summary=summary, **options))
    assert MARKUP in page.text("#repeats") and page.search("onerror alert")
    for view in VIEWS:
        page.visit(view)
        assert MARKUP in page.text("main") and page.fits(), view
        assert page.run("return document.images.length") == 0
    page.visit("topic-0")
    assert MARKUP in page.text("blockquote")


def test_one_topic_from_bare_counts_and_a_stray_address(page):
    page.open(render_report(FittedTopics(np.ones((1, 1)), np.ones(1)), [[3]]), "topic-0")
    assert "x0" in page.text("#topic")
    for view in "topic-7", "trends-0", "constructor":
        page.visit(view)
        assert page.boxes("#overview-view")


def test_the_overview_and_settings_need_no_script(page):
    page.open(re.sub(r"(?s)<script>.*</script>", "", large_report()))
    assert len(page.texts("#topics .badge")) == 80 and "momlit.LDA(" in page.text("main")


@pytest.mark.parametrize("window", [chromium], indirect=True)
def test_the_page_follows_the_colour_scheme(window):
    window.open(render_report(MODEL, toy_counts(N)))
    for scheme, sign in ("dark", 1), ("light", -1):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        window.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        (colours,) = window.each("body", "(s => [s.backgroundColor, s.color])(getComputedStyle(e))")
        back, ink = (int(re.search(r"\d+", colour)[0]) for colour in colours)
        assert sign * (ink - back) > 180
