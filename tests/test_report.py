"""The report: what it holds, and what it must not hold."""

import json
import re
import subprocess
import sys
from dataclasses import replace
from html import unescape

import numpy as np
import pytest

from momlit.analysis.trends import shares_across
from momlit.corpus.corpus import Corpus
from momlit.corpus.preparing import prepare
from momlit.evaluation.table import Table
from momlit.fitting.editing import drop_topics, merge_topics
from momlit.fitting.fitted import FittedTopics
from momlit.fitting.pipeline import fit_topics
from momlit.mixture.generator import random_mixture, simulate
from momlit.mixture.toy import TOY_WORDS, toy_counts, toy_mixture, toy_texts
from momlit.show import findings, report
from momlit.show.report import render_report, with_choices, write_report

TOY = toy_mixture()
MODEL = FittedTopics(TOY.topics, TOY.weights, alpha0=1.0, vocabulary=list(TOY_WORDS))
N = 120


def corpus_with(prefix="Private remark", **labels):
    texts = [f"{prefix} {text}" for text in toy_texts(N, alpha0=1.0)]
    return Corpus.from_texts(texts, vocabulary=MODEL.vocabulary, **labels)


def contents_of(page):
    return json.loads(re.search(r'id="contents">(.*?)</script>', page, re.DOTALL)[1])


def code_of(page):
    return unescape(re.search("<pre>(.*?)</pre>", page, re.DOTALL)[1])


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


def test_a_report_replaces_only_a_report(tmp_path):
    data, page = tmp_path / "survey.csv", tmp_path / "report"
    data.write_text("id,text\n")
    with pytest.raises(ValueError, match="would be lost"):
        write_report(MODEL, corpus_with(), data)
    assert data.read_text() == "id,text\n"
    for title in ("First", "Second"):
        assert title in write_report(MODEL, corpus_with(), page, title=title).read_text("utf-8")


def test_the_documents_of_the_fit_show_no_second_size_for_a_small_difference():
    for texts, shown in (toy_texts(N), False), (["goal salt song"] * N, True):
        shares = np.tile(TOY.weights + [0.02, -0.02, 0], (N, 1))
        topic = contents_of(render_report(MODEL, texts, shares=shares))["topics"][0]
        assert ("here" in topic) == shown


def test_the_command_repeats_the_choices_of_the_report():
    model = replace(MODEL, settings={"command": "momlit fit a.csv --stem"})
    corpus = corpus_with(metadata={"my ward": ["north", "south"] * 60})
    bounds = {"weight_low": [0.1] * 3, "weight_high": [0.6] * 3}
    table = Table({"topic": [0, 1, 2], "stability": [1.0] * 3, **bounds})
    options = {"title": "/r/maps", "columns": ["my ward"], "day_first": False, "stability": table}
    assert code_of(render_report(model, corpus, **options)) == (
        "momlit fit a.csv --stem --title /r/maps --chart 'my ward' --month-first --assess"
    )
    assert code_of(render_report(model, corpus, columns=[])).endswith(
        "--stem --no-charts --no-check"
    )


def test_repeated_text_is_quoted_only_beside_excerpts():
    footer = "Secret footer kim@example.org wishes every reader pleasant holidays abroad today"
    corpus = Corpus.from_texts([f"{text}. {footer}" for text in toy_texts(N)], max_df=1.0)
    model = replace(MODEL, text=corpus.settings)
    corpus = replace(corpus.recount(TOY_WORDS, corpus.settings), summary=corpus.summary)
    card = r'(?s)id="repeats".*?</section>'
    quoted = re.search(card, render_report(model, corpus))[0]
    assert "Secret footer" in quoted and "120 documents" in quoted and "kim" not in quoted
    page = render_report(model, corpus, excerpts=False)
    assert "120 documents" in re.search(card, page)[0] and "Secret" not in page


def test_without_excerpts_the_wording_keeps_to_the_top_words():
    truth, words = random_mixture(2, 300), [f"word{v}x" for v in range(300)]
    model = FittedTopics(truth.topics, truth.weights, alpha0=1.0, vocabulary=words)
    counts = simulate(truth, [50] * 400, 1.0).toarray()
    listed = render_report(model, counts, excerpts=False)
    rare = next(v for v, word in enumerate(words) if word not in listed)
    counts[::2, rare] += 1
    corpus = Corpus.from_counts(counts, words, metadata={"ward": ["north", "south"] * 200})
    (trend,) = contents_of(render_report(model, corpus))["trends"]
    assert [(row["where"], row["words"]) for row in trend["wording"]][0] == ("north", [words[rare]])
    assert words[rare] not in render_report(model, corpus, excerpts=False, columns=["ward"])


def test_keywords_are_listed_only_beside_excerpts_and_weak_topics_always():
    corpus = Corpus.from_texts(toy_texts(N), max_df=1.0, metadata={"ward": ["a", "b"] * 60})
    with pytest.warns(UserWarning):
        model = fit_topics(corpus, 4, keywords={"Sport": ["goal", "secret"], "Void": ["absent"]})
    for excerpts in True, False:
        page = render_report(model, corpus, excerpts=excerpts, columns=["ward"])
        assert ("secret" in page) == excerpts and "(Void), so it is empty" in page
        assert contents_of(page)["trends"][0]["share"][1] == [0, 0]


def test_the_charts_of_an_edited_model_match_its_tables():
    corpus = corpus_with(metadata={"ward": ["north", "south"] * 60})
    for model in drop_topics(MODEL, [1]), merge_topics(MODEL, [0, 2]):
        (trend,) = contents_of(render_report(model, corpus))["trends"]
        table = shares_across(model, corpus, "ward")
        np.testing.assert_allclose(np.ravel(trend["share"]) / 1e4, table["share"], atol=1e-4)


def test_findings_do_not_depend_on_the_order_of_the_rows(monkeypatch):
    monkeypatch.setattr(findings, "WORDING_TOKENS", 20_000)
    counts, rng = toy_counts(1000).toarray(), np.random.default_rng(0)
    counts[:500, TOY_WORDS.index("piano")] += 5
    corpus = Corpus.from_counts(counts, TOY_WORDS, metadata={"year": 2000 + np.arange(1000) // 100})
    a, b = (
        contents_of(render_report(MODEL, corpus[rows]))["trends"]
        for rows in (np.arange(1000), rng.permutation(1000))
    )
    assert a == b and a[0]["wording"] and a[0]["differences"][0]["where"] == "2000 to 2004"
