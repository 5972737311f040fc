"""Effects, wording and correlations: their arithmetic, their bad inputs and their commands."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import t as student

import momlit
from momlit import Corpus, FittedTopics, correlations, effects, predicted_shares, wording
from momlit.analysis import guesses, regression, topic_error
from momlit.analysis.trends import nearest_shares
from momlit.cli.main import run
from momlit.mixture.toy import TOY_WORDS, toy_mixture
from momlit.show.report import render_report

TOY, N = toy_mixture(), 600
KNOWN = FittedTopics(TOY.topics, TOY.weights, "lda", 2.0, list(TOY_WORDS))


def planted(n=N, length=10, seed=0, topics=TOY.topics):
    """Counts and columns, in which the treatment moves 0.2 from topic 1 to topic 0."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "treated": np.arange(n) % 2,
            "party": rng.choice(["Left", "Centre", "Right"], n),
            "age": rng.uniform(20, 80, n),
            "author": rng.integers(30, size=n),
            "weight": rng.uniform(0.5, 2, n),
        }
    )
    shares = rng.gamma(2 * np.array([[0.4, 0.4, 0.2], [0.6, 0.2, 0.2]])[frame["treated"]])
    return rng.multinomial(length, shares / shares.sum(axis=1, keepdims=True) @ topics), frame


COUNTS, FRAME = planted()
CORPUS = Corpus.from_counts(COUNTS, TOY_WORDS, metadata=FRAME)
TEXTS = [" ".join(np.repeat(TOY_WORDS, row)) for row in COUNTS]


def known(formula, corpus=CORPUS, **options):
    return effects(KNOWN, corpus, formula, n_splits=0, **options)


def assert_same(one, other, columns=("estimate", "se", "p"), rtol=1e-6):
    for name in columns:
        np.testing.assert_allclose(one[name], other[name], rtol=rtol, atol=1e-9)


def test_weighted_least_squares_with_hc2_errors():
    table = known("treated * age", weights="weight")
    treated, age, w = (FRAME[name].to_numpy() for name in ("treated", "age", "weight"))
    z = np.sqrt(w)[:, None] * np.column_stack([np.ones(N), treated, age, treated * age])
    y, solver = np.sqrt(w)[:, None] * COUNTS @ guesses.guesses_of(KNOWN) / 10, np.linalg.pinv(z)
    squares = (y - z @ solver @ y) ** 2 / (1 - np.diag(z @ solver))[:, None]
    np.testing.assert_allclose(table["estimate"], (solver @ y).T.ravel())
    np.testing.assert_allclose(table["se"], np.sqrt(solver**2 @ squares).T.ravel())
    assert table.columns == ["topic", "term", "estimate", "se", "low", "high", "p", "q"]
    assert_same(table, known("treated * age", replace(CORPUS, weights=w)))


def test_few_clusters_get_wide_intervals():
    row = known(
        "treated", data={"treated": np.arange(N) % 2, "town": np.arange(N) % 6}, cluster="town"
    ).rows()[1]
    assert (row["high"] - row["estimate"]) / row["se"] == pytest.approx(student.ppf(0.975, 5))


def test_copies_in_a_cluster_add_no_confidence():
    rows = np.repeat(np.arange(N), 3)
    copies = known("treated", CORPUS[rows], data=FRAME.iloc[rows].assign(own=rows), cluster="own")
    assert_same(copies, known("treated"))


def test_q_values_adjust_each_term_across_topics():
    table = known("treated + age")
    p, q = (table[name][table["term"] == "age"] for name in "pq")
    by_hand = np.minimum.accumulate((np.sort(p) * 3 / [1, 2, 3])[::-1])[::-1]
    np.testing.assert_allclose(np.sort(q), by_hand)


def test_blocks_passes_and_shards_change_nothing(tmp_path, monkeypatch):
    def ask(corpus):
        found = effects(KNOWN, corpus, "party + bs(age, df=4)", cluster="author", n_splits=1)
        return found, wording(KNOWN, corpus, "party"), correlations(KNOWN, corpus)

    whole = ask(CORPUS)
    momlit.write_corpus([CORPUS[:250], CORPUS[250:]], tmp_path / "corpus")
    large = momlit.read_corpus(tmp_path / "corpus")
    monkeypatch.setattr(guesses, "BLOCK_CELLS", 1000)
    monkeypatch.setattr(regression, "CLUSTER_CELLS", 200)
    pieces = ask(large)
    assert_same(whole[0], pieces[0])
    assert_same(whole[1], pieces[1], ["z"], 1e-3)
    np.testing.assert_allclose(whole[2], pieces[2])
    assert not {"counts", "documents"} & vars(large).keys()


@pytest.mark.parametrize("kind", [momlit.LDA, momlit.SingleTopicModel])
def test_the_error_of_the_topics_widens_intervals_in_any_order_of_rows(kind):
    counts, frame = planted(200, topics=np.random.default_rng(0).dirichlet([0.1] * 200, 3))
    model = kind(n_components=3).fit(counts)
    fixed, table = (model.effects(counts, "treated", data=frame, n_splits=n) for n in (0, 3))
    assert (table["se"] > fixed["se"]).all() and (table["estimate"] == fixed["estimate"]).all()
    assert_same(
        table, model.effects(counts[::-1], "treated", data=frame[::-1], n_splits=3), rtol=1e-3
    )


def test_a_sample_gives_the_topic_error_of_the_whole(monkeypatch):
    counts, frame = planted(8000)
    model = momlit.fit_topics(counts, 3)

    def added():
        both = (effects(model, counts, "treated", data=frame, n_splits=n)["se"] for n in (20, 0))
        return np.subtract(*np.square(list(both))).sum()

    whole = added()
    monkeypatch.setattr(topic_error, "LEAST_TOKENS", 10_000)
    assert 0.4 < added() / whole < 2.5


def test_passages_stay_with_their_document():
    options = {"stop_words": None, "keep_repeats": True, "metadata": FRAME}
    cut = Corpus.from_texts(TEXTS, passage_length=4, **options)
    assert cut.parts is not None
    assert_same(known("treated", cut), known("treated"))
    assert np.isfinite(momlit.LDA(3).fit(cut).effects(cut, "treated", n_splits=1)["se"]).all()


def test_no_difference_shrinks_in_tables_or_in_the_report():
    counts, frame = planted(20_000)
    corpus = Corpus.from_counts(counts, TOY_WORDS, metadata=frame[["treated"]])
    for table in (
        momlit.shares_across(KNOWN, corpus, "treated"),
        momlit.shares_over(KNOWN, corpus, "treated"),
    ):
        np.testing.assert_allclose(table["share"][:2], [0.4, 0.6], atol=0.012)
    shown = np.rint(10_000 * table["share"][:2]).astype(int)
    assert f"[{shown[0]},{shown[1]}]" in render_report(KNOWN, corpus)


@given(st.lists(st.floats(-3, 3), min_size=1, max_size=8))
@settings(derandomize=True, max_examples=50)
def test_the_nearest_shares_are_shares_in_the_same_order(values):
    (shares,) = nearest_shares(np.array([sorted(values)]))
    assert shares.min() >= 0 and shares.sum() == pytest.approx(1) and (np.diff(shares) >= 0).all()


def test_missing_values_are_left_out_and_counted():
    frame, counts = FRAME.copy(), COUNTS.copy()
    frame.loc[:4, "age"], frame.loc[3:9, "party"], counts[10] = np.nan, None, 0
    said = "11 of 600 documents: 5 without 'age', 7 without 'party', 1 without a known word"
    with pytest.warns(UserWarning, match=said):
        table = known("age + party", counts, data=frame)
    assert_same(table, known("age + party", CORPUS[11:]))


def test_columns_may_be_text_dates_or_oddly_named():
    days = np.datetime64("2000-01-01") + (365.2425 * FRAME["age"]).round().astype(int).to_numpy()
    data = {
        "my day": days.astype(str),
        "scale": FRAME["age"].astype(str),
        "flag": FRAME["treated"] == 1,
    }
    plain = known("treated + age")
    assert_same(known("~ flag + I(scale)", data=data), plain)
    assert_same(known("treated + age", data=pl.DataFrame(FRAME.to_dict("list"))), plain)
    by_year = known("flag + center(`my day`)", data=data)
    np.testing.assert_allclose(by_year["estimate"][2::3], plain["estimate"][2::3], atol=1e-6)
    terms = known("C(party, contr.treatment('Right')) + C(treated)")["term"][:4]
    assert [term.split(")")[-1] for term in terms[1:]] == ["[T.Centre]", "[T.Left]", "[T.1]"]
    assert np.isfinite(
        known("year + I(year**2)", data={"year": 2000 + np.arange(N) % 10})["se"]
    ).all()


def test_values_are_never_run_as_code():
    table = known("party", data={"party": ["1/0", "{1/0}", "`x`"] * (N // 3)})
    assert set(table["term"]) == {"Intercept", "party[T.`x`]", "party[T.{1/0}]"}


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("income", {}, "No column is called 'income'"),
        ("bs(income, df=4)", {}, "No column is called 'income'"),
        ("treated", {"cluster": "town"}, "No column is called 'town'"),
        ("treated + I(1 - treated)", {}, r"I\(1 - treated\) is collinear with Intercept, treated"),
        ("a", {"data": {"a": FRAME["age"], "b": ["x"] * N}, "cluster": "b"}, "single cluster"),
        ("a", {"data": {"a": ["x"] * N}}, "one value"),
        ("a", {"data": {"a": [None] * N}}, "600 without 'a'"),
        ("a", {"data": {"a": [1, 2]}}, "2 rows"),
        ("C(age)", {}, "600 terms"),
        ("log(treated)", {}, r"log\(treated\) is not a number"),
        ("share ~ treated", {}, "right side"),
        ("treated +* age", {}, "cannot be used"),
        ("s(age)", {}, "cannot be used"),
        ("", {}, "Give a formula"),
        ("treated", {"weights": "party"}, "must be numbers"),
        ("treated", {"level": 95}, "probability"),
    ],
)
def test_bad_questions_name_their_cause(formula, options, message):
    with pytest.raises(ValueError, match=message):
        known(formula, **options)


def test_a_term_that_rests_on_one_cluster_has_no_error():
    with pytest.warns(UserWarning, match="rest on one cluster"):
        table = known("treated + C(author)", cluster="author")
    assert (np.isfinite(table["q"]) == (table["term"] == "treated")).all()


def test_tiny_corpora_one_topic_and_twin_topics_give_numbers():
    assert np.isfinite(effects(KNOWN, CORPUS[:4], "treated", n_splits=2)["se"]).all()
    one = momlit.fit_topics(CORPUS, 1)
    assert effects(one, CORPUS, "treated")["p"][1] > 0.99 and correlations(one, CORPUS) == 1
    twins = FittedTopics(TOY.topics[[0, 0, 1]], TOY.weights, alpha0=1.0, settings={"refine": True})
    assert np.isfinite(effects(twins, COUNTS, "treated", data=FRAME, n_splits=1)["se"]).all()


def test_predictions_differ_by_the_effect():
    formula, options = "treated * party", {"n_splits": 0}
    table = known(formula)
    left = predicted_shares(KNOWN, CORPUS, formula, "treated", at={"party": "Left"}, **options)
    expected = sum(
        table["estimate"][table["term"] == t] for t in ("treated", "treated:party[T.Left]")
    )
    np.testing.assert_allclose(np.diff(left["share"].reshape(3, 2))[:, 0], expected, atol=1e-5)
    by_party = predicted_shares(KNOWN, CORPUS, "party", "party", **options)
    assert_same(by_party, momlit.shares_across(KNOWN, CORPUS, "party"), ["share"])
    for along, at in (("age", None), ("treated", {"party": "Green"}), ("party", {"treated": 7})):
        with pytest.raises(ValueError, match="'age'|'Green'|without 7"):
            predicted_shares(KNOWN, CORPUS, formula, along, at=at)


def test_talking_more_of_a_topic_is_not_wording():
    topics = np.random.default_rng(0).dirichlet([0.1] * 300, 3)
    counts, frame = planted(5000, 20, topics=topics)
    counts[0, topics[0].argmax()] += 200  # one document's burst is no difference either
    assert wording(momlit.fit_topics(counts, 3), counts, frame["treated"])["z"].max() < 4.5


def test_wording_needs_two_groups_and_makes_few_periods():
    assert len(set(wording(KNOWN, CORPUS, "age")["group"])) <= 6
    assert set(wording(KNOWN, CORPUS, ["a", "b", None] * (N // 3))["group"]) == {"a", "b"}
    with pytest.raises(ValueError, match="one group"):
        wording(KNOWN, CORPUS, ["a"] * N)


def test_correlations_are_a_correlation_matrix():
    found = correlations(KNOWN, CORPUS[:5])
    assert (found == found.T).all() and np.allclose(found.diagonal(), 1)
    assert np.linalg.eigvalsh(found).min() > -1e-9
    with pytest.raises(ValueError, match="two known words"):
        correlations(KNOWN, ["goal", "salt"])


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.assign(text=TEXTS).to_csv("survey.csv", index=False)
    model = momlit.LDA(3).fit(Corpus.from_texts(TEXTS, stop_words=None, keep_repeats=True))
    model.save("model.momlit")
    return model


def test_the_commands_give_what_python_gives(saved, tmp_path, capsys):
    given, corpus = (
        ["model.momlit", "survey.csv"],
        momlit.read_corpus("survey.csv", keep_repeats=True, stop_words=None),
    )
    options = ["--cluster", "author", "--weights", "weight", "--splits", "1"]
    assert run(["effects", *given, "treated + party", *options, "-o", "effects.csv"]) == 0
    expected = saved.effects(
        corpus, "treated + party", cluster="author", weights="weight", n_splits=1
    )
    assert_same(pd.read_csv("effects.csv"), expected, rtol=1e-3)
    assert (tmp_path / "effects.png").read_bytes().startswith(b"\x89PNG")
    assert (
        run(["effects", *given, "party", "--along", "party", "--splits", "0", "--figure", "p.svg"])
        == 0
    )
    assert "Centre" in capsys.readouterr().out and "<svg" in (tmp_path / "p.svg").read_text("utf-8")
    assert run(["wording", *given, "party", "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)["rows"]
    assert [row["word"] for row in rows] == list(saved.wording(corpus, "party")["word"])
    assert run(["correlations", *given, "-o", "c.csv"]) == 0
    np.testing.assert_allclose(
        pd.read_csv("c.csv").iloc[:, 1:4], saved.correlations(corpus), atol=1e-6
    )


@pytest.mark.parametrize(
    "arguments",
    [
        ["income", "-o", "e.csv"],
        ["age", "-o", "survey.csv"],
        ["age", "-o", "e.xlsx"],
        ["age", "--term", "x", "-o", "e.csv"],
    ],
)
def test_a_failed_command_writes_nothing(saved, tmp_path, arguments):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert run(["effects", "model.momlit", "survey.csv", *arguments, "--splits", "0"]) == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
