"""Metrics, meanings, columns, groups and trends at their edges."""

from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from momlit.corpus.corpus import Corpus
from momlit.corpus.prepared import write_corpus
from momlit.corpus.reading import read_corpus
from momlit.evaluation import metrics
from momlit.analysis.columns import read_column
from momlit.analysis.groups import group
from momlit.evaluation.meaning import find_words, labels, top_words, typical_documents, word_topics
from momlit.evaluation.passages import excerpt, locate
from momlit.evaluation.related import layout, root_excess, similarity
from momlit.evaluation.table import Table
from momlit.analysis.trends import shares_across, shares_over
from momlit.fitting.fitted import FittedTopics
from momlit.fitting.pipeline import fit_topics
from momlit.mixture.toy import TOY_WORDS, toy_counts, toy_mixture, toy_texts

TOY = toy_mixture()
MODEL = FittedTopics(TOY.topics, TOY.weights, alpha0=1.0, vocabulary=list(TOY_WORDS))
quick = settings(max_examples=80, deadline=None, derandomize=True, database=None)


def values_of(column):
    return [None if code < 0 else str(column.values[code]) for code in column.codes]


def test_cooccurrence_adds_up_across_blocks_and_ignores_stored_zeros():
    rng = np.random.default_rng(0)
    dense = rng.random((3001, 60)) < 0.2
    counts = csr_array(dense.astype(int))
    counts.data[::7] = 0
    top = np.array([rng.permutation(60)[:40] for _ in range(100)])
    present = counts.toarray()
    expected = (present.T @ present)[top[:, :, None], top[:, None, :]]
    np.testing.assert_array_equal(metrics.cooccurrence(counts, top), expected)


def test_scores_stay_finite_for_words_in_no_document_and_in_all():
    counts, topics = [[1, 1, 0], [2, 1, 0]], [[5, 4, 0], [0, 1, 9]]
    assert list(metrics.npmi(topics, counts, 2)) == [0, -1]
    assert np.isfinite(metrics.umass(topics, counts, 2)).all()
    assert np.isfinite(metrics.perplexity([[1, 0, 0]], counts, counts))


@pytest.mark.parametrize("topics", [[[1, -1, 1]], [[0, 0, 0]], [[1, np.nan, 1]], [[1, 1]], [1, 1]])
def test_bad_topics_are_refused(topics):
    with pytest.raises(ValueError, match="opic"):
        metrics.npmi(topics, [[1, 1, 1]])


def test_holding_out_repeats_and_leaves_the_counts_alone():
    counts = toy_counts(50)
    before = counts.toarray()
    for a, b in zip(metrics.hold_out(counts), metrics.hold_out(counts), strict=True):
        np.testing.assert_array_equal(a.toarray(), b.toarray())
    np.testing.assert_array_equal(counts.toarray(), before)


def test_a_table_drops_terminal_codes_and_shortens_itself():
    assert "\x1b" not in repr(Table({"text": ["\x1b[2Jgone"]}))
    assert repr(Table({"n": np.arange(5000)})).splitlines()[-2:] == ["4999", "5,000 rows"]
    with pytest.raises(ValueError, match="equal length"):
        Table({"a": [1], "b": [1, 2]})


def test_labels_skip_plurals_and_work_without_a_vocabulary():
    words = ["games", "game", "city", "cities", "team"]
    model = FittedTopics(np.array([[5, 4, 3, 2, 1]]) / 15, np.ones(1), vocabulary=words)
    assert labels(model) == ["games, city, team"]
    assert top_words(replace(model, vocabulary=None), 2) == [["x0", "x1"]]


def test_typical_documents_are_neither_the_shortest_nor_copies_nor_empty():
    full = "goal team score play beat goal team"
    table = typical_documents(MODEL, ["goal", "", full, full + " goal", "nothing known"], n=5)
    assert list(table["row"][table["topic"] == 0]) in ([2, 0], [3, 0])
    assert len(typical_documents(MODEL, ["", "nothing known"])) == 0


def test_word_topics_of_texts_counts_and_the_single_topic_model():
    assert list(word_topics(MODEL, "oven, goal, oven")["count"]) == [2, 1]
    assert word_topics(MODEL, toy_counts(3)[[1]])["count"].sum() == 8
    assert len(word_topics(MODEL, "nothing known")) == 0
    single = replace(MODEL, model="single")
    assert set(word_topics(single, "piano song play score")["topic"]) == {2}


@quick
@given(st.text("abİß .\n股_", max_size=300), st.lists(st.text("ab股_", max_size=3), max_size=4))
def test_spans_hold_their_words_and_excerpts_come_from_the_text(text, words):
    spans = locate(text, words)
    assert all(a.end <= b.start for a, b in zip(spans, spans[1:], strict=False))
    for start, end, word in spans:
        assert text[start:end].replace("_", " ") == words[word].replace("_", " ")
    quoted = excerpt(text, words, 60)
    assert len(quoted) <= 64 and quoted.strip("… ") in " ".join(text.split())


@pytest.mark.parametrize("k", [1, 2, 3, 12, 150])
@pytest.mark.parametrize("identical", [False, True])
def test_circles_stay_on_the_map_and_apart(k, identical):
    rng = np.random.default_rng(k)
    topics, weights = rng.dirichlet([0.1] * 300, k), rng.dirichlet([0.5] * k)
    topics = topics[[0] * k] if identical else topics
    points, radii = layout(similarity(root_excess(topics, weights)), weights)
    assert (points >= radii[:, None]).all() and (points <= 1 - radii[:, None]).all()
    apart = np.linalg.norm(points[:, None] - points, axis=2) + np.eye(k)
    assert (apart >= radii[:, None] + radii).all()


@pytest.mark.parametrize(
    "written",
    [
        "2021-04-25T23:30:00-05:00",
        "2021-04-25 10:15:00.123",
        "2021/4/25",
        "25.04.2021 14:00",
        "25-Apr-21",
        "Sunday, April 25, 2021 at 3:00 pm",
        "Sun, 25 Apr 2021 10:00:00 GMT",
        "Sun Apr 25 20:19:24 +0000 2021",
        "20210425",
        date(2021, 4, 25),
        datetime(2021, 4, 25, 9, tzinfo=UTC),
        pd.Timestamp("2021-04-25 23:30", tz="America/New_York"),
    ],
)
def test_a_day_as_people_write_it(written):
    first, second = values_of(read_column([written, None]))
    assert first.startswith("2021-04-25") and second is None


@pytest.mark.parametrize("written", ["2021-04", "April 2021", "04/2021", "Q2 2021", "2021年4月"])
def test_months_and_quarters(written):
    assert values_of(read_column([written]))[0].startswith("2021-04-01")


def test_the_order_of_day_and_month_is_never_guessed():
    unclear = ["03/04/2021", "01/02/2021"]
    with pytest.raises(ValueError, match="day_first"):
        read_column(unclear)
    assert values_of(read_column(unclear, day_first=True))[0].startswith("2021-04-03")
    assert values_of(read_column(unclear, day_first=False))[0].startswith("2021-03-04")
    assert values_of(read_column(["2021-03-04", "25/04/2021"]))[0].startswith("2021-03-04")
    with pytest.raises(ValueError, match="Some dates"):
        read_column(["25/04/2021", "04/25/2021"])
    with pytest.raises(ValueError, match="contradict"):
        read_column(["04/25/2021"], day_first=True)


@pytest.mark.parametrize(
    ("values", "kind", "expected"),
    [
        ([1.5, np.nan, np.inf], "number", ["1.5", None, None]),
        ([Decimal("1.5"), None], "number", ["1.5", None]),
        (["1,200", "3"], "number", ["1200.0", "3.0"]),
        (["3"] * 19 + ["don't know"], "number", ["3.0"] * 19 + [None]),
        (["1", "2", "5+"], "category", ["1", "2", "5+"]),
        (["1.2.10", "2.0.1", "1.4.12"], "category", ["1.2.10", "2.0.1", "1.4.12"]),
        (["None", "Some ", "Some", " "], "category", ["None", "Some", "Some", None]),
        (["EU", "NA", "APAC"], "category", ["EU", "NA", "APAC"]),
        ([True, None], "category", ["true", None]),
        ([None, None], "category", [None, None]),
        (pd.Categorical(["b", None], ["c", "b"]), "category", ["b", None]),
        (pa.chunked_array([["a"], ["b", "a"]]), "category", ["a", "b", "a"]),
    ],
)
def test_kinds_of_column(values, kind, expected):
    column = read_column(values)
    assert (column.kind, values_of(column)) == (kind, expected)


def test_an_ordered_categorical_keeps_its_order():
    scale = ["poor", "fair", "good"]
    answers = pd.Series(pd.Categorical(["good", "poor", "fair"] * 5, scale, ordered=True))
    assert group(read_column(answers)).labels == scale


numbers = st.floats(-1e15, 1e15).map(lambda x: round(x, 6)) | st.integers(-50, 5000).map(float)


@quick
@given(st.lists(numbers, min_size=1) | st.lists(st.datetimes(), min_size=1), st.integers(2, 12))
def test_bins_are_few_ordered_and_distinctly_named(values, most):
    groups = group(read_column(values), most)
    assert len(set(groups.labels)) == len(groups.labels) <= most
    assert set(groups.codes) == set(range(len(groups.labels)))
    assert (np.diff(groups.codes[np.argsort(values, kind="stable")]) >= 0).all()


def test_trends_leave_out_empty_weightless_and_undated_documents():
    texts = ["goal team", "salt oven", "", "piano song", "piano song"]
    corpus = Corpus.from_texts(texts, vocabulary=MODEL.vocabulary, weights=[1, 1, 1, 0, 1])
    table = shares_over(MODEL, corpus, [1, 1, 1, 1, None])
    assert list(table["documents"]) == [2, 2, 2] and table["share"].sum() == pytest.approx(1)
    assert (table["low"] <= table["share"]).all() and (table["share"] <= table["high"]).all()
    assert set(shares_across(MODEL, corpus, [1, 1, 1, 1, None])["group"]) == {"1", "(missing)"}


def test_a_column_of_many_categories_is_pooled():
    names = ["big"] * 100 + [f"small {i}" for i in range(200)]
    table = shares_across(MODEL, toy_counts(300), names, max_groups=5)
    first = table.take(table["topic"] == 0)
    assert list(first["documents"]) == [100, 1, 1, 1, 197] and first["group"][-1] == "(other)"


@pytest.mark.parametrize(
    ("column", "message"),
    [("nope", "year"), ([1], "1 values"), ([None] * 2, "no values"), ([[1], [2]], "type list")],
)
def test_bad_columns_say_what_is_wrong(column, message):
    corpus = Corpus.from_counts(toy_counts(2), TOY_WORDS, metadata={"year": [1, 2]})
    with pytest.raises(ValueError, match=message):
        shares_over(MODEL, corpus, column)


def test_a_table_saves_as_a_safe_csv(tmp_path):
    days = np.array(["2024-03-01", "2024-04-01"], dtype="datetime64[s]")
    table = Table({"group": ["=1+1", "Île"], "position": days, "share": [0.25, 0.5]})
    table.to_csv(tmp_path / "trend.csv")
    frame = pd.read_csv(tmp_path / "trend.csv", parse_dates=["position"])
    assert frame["group"].tolist() == ["'=1+1", "Île"] and frame["share"].tolist() == [0.25, 0.5]
    assert frame["position"].dt.month.tolist() == [3, 4]


def test_one_document_in_every_form():
    corpus = Corpus.from_texts(["salt oven salt"], vocabulary=MODEL.vocabulary)
    bag = [(TOY_WORDS.index("salt"), 2), (TOY_WORDS.index("oven"), 1)]
    for document in bag, corpus, corpus.counts, corpus.counts[0], ["salt", "oven", "salt"]:
        table = word_topics(MODEL, document)
        assert dict(zip(table["word"], table["count"], strict=True)) == {"salt": 2, "oven": 1}


def test_a_stemmed_word_is_found_in_all_its_forms():
    corpus = Corpus.from_texts(["tax tax cut", "tax taxes cuts"], stem=True, min_df=1, max_df=1.0)
    fitted = FittedTopics(np.full((1, 2), 0.5), np.ones(1), "lda", 1, corpus.vocabulary)
    text = "Taxes, a taxi and a tax cut"
    spans = find_words(replace(fitted, text=corpus.settings), text, ["tax"])
    assert [(text[start:end], word) for start, end, word in spans] == [("Taxes", 0), ("tax", 0)]


def test_scores_take_a_model_and_a_corpus_with_other_columns():
    counts = toy_counts(50)
    turned = Corpus.from_counts(counts[:, ::-1], TOY_WORDS[::-1])
    expected = metrics.npmi(TOY.topics, counts, 3)
    np.testing.assert_allclose(metrics.npmi(MODEL, turned, 3), expected)
    assert metrics.hold_out(turned).train.shape == (45, 9)


def test_a_table_owns_its_values_and_may_be_empty():
    weights = np.array([0.7, 0.3])
    table = Table({"weight": weights})
    table["weight"][:] *= 100
    assert weights[0] == 0.7 and len(table.take([])) == 0 and len(table.take(slice(1))) == 1
    assert len(typical_documents(MODEL, [])) == 0
    with pytest.raises(ValueError, match="at least one word"):
        labels(MODEL, 0)


def test_a_year_of_two_digits_is_not_far_in_the_future():
    column = read_column(["4/25/68", "4/25/21", "25 April 2068"])
    assert [value[:4] for value in values_of(column)] == ["1968", "2021", "2068"]


@pytest.mark.parametrize(
    "ordered",
    [
        ["Jan", "February", "Mar", "Apr"],
        ["Monday", "Tuesday", "Friday"],
        [-2, -1, 1.25, 1.5, 10],
        ["a9", "A10", "b"],
        [date(2020, 1, 2), date(2020, 11, 1)],
    ],
)
def test_categories_come_in_their_natural_order(ordered):
    found = group(read_column(ordered[::-1] * 5, as_category=True)).labels
    assert found == [str(value) for value in ordered]


def test_a_midnight_is_left_out_of_a_category():
    days = [datetime(2020, 1, 1), datetime(2020, 1, 1, 9, 30)]
    assert list(read_column(days, as_category=True).values) == ["2020-01-01", "2020-01-01 09:30:00"]


def test_a_corpus_on_disk_stays_there(tmp_path):
    corpus = Corpus.from_texts(toy_texts(60), metadata={"year": [1990, 2000] * 30})
    write_corpus([corpus], tmp_path / "corpus")
    large, fitted = read_corpus(tmp_path / "corpus"), fit_topics(corpus, 3)
    assert typical_documents(fitted, large).rows() == typical_documents(fitted, corpus).rows()
    assert shares_over(fitted, large, "year").rows() == shares_over(fitted, corpus, "year").rows()
    assert not {"counts", "documents", "ids"} & vars(large).keys()


def test_intervals_of_well_mixed_documents_are_not_too_wide():
    rng, truth = np.random.default_rng(0), np.arange(1, 11) / 55
    years = np.repeat(np.arange(1900, 1960), 5)
    fitted = FittedTopics(np.eye(10), truth, alpha0=100.0)
    table = shares_over(
        fitted, np.ones((300, 10)), years, shares=rng.dirichlet(100 * truth, 300), max_groups=60
    )
    covered = (table["low"] <= truth[table["topic"]]) & (truth[table["topic"]] <= table["high"])
    assert 0.87 <= covered.mean() <= 0.95


def test_a_bin_that_the_data_end_in_is_drawn_at_its_own_centre():
    found = group(read_column(np.arange(1946, 2027)), 20)
    assert (found.labels[-1], found.positions[-1]) == ("2025–2026", 2025.5)


def test_typical_documents_of_a_table_of_string_views():
    table = pa.table({"text": toy_texts(40), "kind": pa.array(["a", "b"] * 20, pa.string_view())})
    assert len(typical_documents(MODEL, read_corpus(table), 1)) == 3


@pytest.mark.parametrize("kind", [int, float, str])
@pytest.mark.parametrize("per_second", [1, 10**3, 10**6, 10**9])
def test_unix_times_are_dates_if_the_name_says_so(kind, per_second):
    values = [kind(1_700_000_000 * per_second), None, kind(1_600_000_000 * per_second)]
    column = read_column(values, name="createdAt")
    assert column.values.astype(str).tolist() == ["2023-11-14T22:13:20", "2020-09-13T12:26:40"]
    assert column.codes.tolist() == [0, -1, 1]
    assert read_column(values, name="revenue").kind == "number"
    assert read_column([kind(30), kind(4000)], name="response_time").kind == "number"


@pytest.mark.parametrize(
    "freq", ["Y", "Y-JUN", "Q", "Q-MAR", "M", "2M", "W", "W-WED", "D", "h", "s"]
)
@pytest.mark.parametrize("start", ["1931-11-05", "2020-01-01"])
def test_periods_are_dates_and_are_written_as_pandas_writes_them(freq, start):
    periods = pd.Series([*pd.period_range(start, periods=5, freq=freq), None])
    names = list(map(str, periods[:5]))
    corpus = Corpus.from_counts(toy_counts(6), TOY_WORDS, metadata={"when": periods})
    for column in ("when", periods, periods.astype("category")):
        across, over = shares_across(MODEL, corpus, column), shares_over(MODEL, corpus, column)
        assert list(across["group"][:6]) == [*names, "(missing)"]
        assert over["documents"].sum() == 3 * 5
        assert str(over["position"][0]).startswith(names[0][:3])  # a date, or a year


@pytest.mark.parametrize("right", [True, False])
@pytest.mark.parametrize(
    "edges", [[-20, -5, 2, 10], [1990, 2000, 2010, 2020], [0.5, 1.5, 2.5, 9.0]]
)
def test_the_intervals_of_cut_keep_their_order(edges, right):
    bands = pd.Series(pd.cut(np.add(edges, 0.1)[::-1], edges, right=right))
    corpus = Corpus.from_counts(toy_counts(4), TOY_WORDS, metadata={"band": bands})
    for shares_by in shares_over, shares_across:
        for column in "band", bands:
            found = shares_by(MODEL, corpus, column)["group"][:4]
            assert list(found) == [*map(str, bands.cat.categories), "(missing)"]


@pytest.mark.parametrize("kind", [float, str])
def test_a_spreadsheet_s_days_are_dates_if_the_name_says_so(kind):
    values = [kind(45300), kind(25569.75)]
    for name in ("Date", "order_date", "StartDate", "createdAt", "Lieferdatum"):
        found = read_column(values, name=name).values.astype(str).tolist()
        assert found == ["2024-01-09T00:00:00", "1970-01-01T18:00:00"]
    for name in ("salary", "response_time", "candidate_votes", "days"):
        assert read_column(values, name=name).kind == "number"


def test_spellings_of_one_name_are_one_category():
    names = ["café", "Cafe\u0301", "CAFÉ ", "Cafe\u0301", "ＵＫ", "UK", "UK", "cafe", None]
    table = shares_across(MODEL, toy_counts(9), names)
    found = dict(zip(table["group"], table["documents"], strict=True))
    assert found == {"Cafe\u0301": 4, "UK": 3, "cafe": 1, "(missing)": 1}
