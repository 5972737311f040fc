import numpy as np
import pytest
from scipy.sparse import vstack

from momlit.corpus.corpus import Corpus
from momlit.engine.memory import MemoryEngine
from momlit.evaluation.intervals import assess, sampling_variance
from momlit.evaluation.stability import Splitter, split_half, verdict
from momlit.fitting.editing import drop_topics, merge_topics
from momlit.fitting.fitted import FittedTopics
from momlit.fitting.pipeline import fit_topics
from momlit.mixture.distance import match_topics, matched_error
from momlit.mixture.generator import random_mixture, simulate
from momlit.mixture.model import Mixture
from momlit.mixture.toy import toy_texts

MODELS = pytest.mark.parametrize(("model", "alpha0"), [("single", 0.0), ("lda", 0.5)])


def covered(truth, fitted, table):
    table = table.take(match_topics(truth.topics, fitted.topics))
    return (table["weight_low"] <= truth.weights) & (truth.weights <= table["weight_high"])


@MODELS
def test_intervals_cover_the_planted_weights(model, alpha0):
    hits = []
    for seed in range(60):
        truth = random_mixture(5, 250, random_state=seed)
        counts = simulate(truth, np.full(500, 30), alpha0, seed + 100)
        fitted = fit_topics(counts, 5, model=model)
        hits.append(covered(truth, fitted, assess(fitted, counts, n_resamples=3)))
    assert 0.85 <= np.mean(hits) <= 0.95


@MODELS
@pytest.mark.parametrize("seed", range(3))
def test_surplus_topics_score_below_the_planted(model, alpha0, seed):
    truth = random_mixture(5, 600, random_state=seed)
    counts = simulate(truth, np.full(1500, 60), alpha0, seed + 100)
    fitted = fit_topics(counts, 9, model=model)
    marks = assess(fitted, counts, n_resamples=5)["trust"]
    partners = match_topics(truth.topics, fitted.topics)
    assert set(marks[partners]) == {"solid"} and "solid" not in np.delete(marks, partners)


@pytest.mark.parametrize("model", ["single", "lda"])
@pytest.mark.parametrize(("d", "n", "k"), [(8, 2000, 3), (40, 60, 4), (1000, 1000, 10)])
def test_nothing_is_stable_on_independent_words(model, d, n, k):
    counts = simulate(random_mixture(1, d, 1.0), np.full(n, 30))
    fitted = fit_topics(counts, k, model=model)
    for table in split_half(fitted, counts), assess(fitted, counts, n_resamples=4):
        assert "solid" not in table["trust"]
        assert "too little text" in verdict(table)


def test_a_real_topic_is_not_unstable_although_k_is_too_small():
    truth = Mixture(random_mixture(10, 500).topics, np.full(10, 0.1))
    counts = simulate(truth, np.full(3000, 20))
    fitted = fit_topics(counts, 8, model="single")
    pure = matched_error(fitted.topics, truth.topics) < 0.2
    for table in split_half(fitted, counts), assess(fitted, counts, n_resamples=8):
        assert pure.sum() >= 5 and "unstable" not in table["trust"][pure]


def test_texts_corpus_and_engine_agree():
    texts = toy_texts()
    corpus = Corpus.from_texts(texts)
    fitted = fit_topics(corpus, 3, model="single")
    given = texts, corpus, corpus.counts, MemoryEngine(corpus.counts)
    tables = [assess(fitted, data, n_resamples=3) for data in given]
    assert tables[0].rows() == tables[1].rows() == tables[2].rows()
    np.testing.assert_allclose(tables[3]["stability"], tables[0]["stability"], atol=0.02)
    assert tables[0].columns == [
        "topic",
        "stability",
        "trust",
        "weight",
        "weight_low",
        "weight_high",
    ]
    assert verdict(tables[0]) is None


def test_survey_weights_decide_what_is_stable_and_how_sure():
    truth = random_mixture(3, 200)
    other = simulate(random_mixture(4, 200, random_state=7), np.full(2000, 30))
    counts = vstack([simulate(truth, np.full(400, 30)), other], format="csr")
    weights = np.repeat([1.0, 0.0], [400, 2000])
    fitted = fit_topics(counts, 3, model="single", sample_weight=weights)
    table = assess(fitted, counts, sample_weight=weights)
    assert table["stability"].min() > 0.9
    errors = np.sqrt(fitted.weights * (1 - fitted.weights) / 400)
    np.testing.assert_allclose(table["weight_high"] - table["weight_low"], 3.4 * errors, rtol=0.4)


def test_passages_of_one_document_stay_together():
    corpus = Corpus.from_texts(toy_texts(100, 200), passage_length=10, max_df=1.0)
    fitted = fit_topics(corpus, 3, model="single")
    table = assess(fitted, corpus)
    errors = np.sqrt(fitted.weights * (1 - fitted.weights) / 100)
    np.testing.assert_allclose(table["weight_high"] - table["weight_low"], 3.4 * errors, rtol=0.4)


def test_small_samples_give_the_variance_of_the_whole():
    counts = simulate(random_mixture(3, 100), np.full(20_000, 20))
    fitted = fit_topics(counts, 3, model="single")
    splitter = Splitter(fitted, counts, None, 20_000, 1, 0)
    weights = np.vstack([both for _, both in splitter.splits(20)])
    variance = sampling_variance(splitter, weights).mean()
    assert variance == pytest.approx(1 / (4 * 20_000), rel=0.4)


@pytest.mark.parametrize("model", ["single", "lda"])
def test_tiny_corpora_get_a_table(model):
    rng = np.random.default_rng(0)
    for n in 1, 2, 3, 5, 9:
        counts = rng.poisson(0.6, (n, 12)) + np.eye(n, 12, dtype=int)
        fitted = fit_topics(counts, min(n, 3), model=model)
        table = assess(fitted, counts, n_resamples=3)
        assert verdict(table)
        assert (table["weight_low"] <= fitted.weights + 1e-9).all()
        assert (fitted.weights <= table["weight_high"] + 1e-9).all()


def test_bad_requests_are_refused():
    counts = simulate(random_mixture(3, 50), np.full(200, 20))
    fitted = fit_topics(counts, 3)
    for data, options, message in [
        (counts, {"n_resamples": 1}, "n_resamples"),
        (counts, {"level": 90}, "level"),
        (counts[:, :40], {}, "columns"),
        (MemoryEngine(counts[:, :40]), {}, "columns"),
    ]:
        with pytest.raises(ValueError, match=message):
            assess(fitted, data, **options)


@MODELS
def test_order_and_copies_do_not_change_the_marks(model, alpha0):
    counts = simulate(random_mixture(6, 400), np.full(200, 12), alpha0)
    fitted, rows = (
        fit_topics(counts, 8, model=model),
        np.random.default_rng(0).permutation(1000) % 200,
    )
    scores = split_half(fitted, counts)["stability"]
    assert np.ptp(scores) > 0.3
    np.testing.assert_allclose(split_half(fitted, counts[rows])["stability"], scores, atol=0.02)


def test_passages_do_not_confirm_their_own_document():
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("bcdfghjklmnp"), 6)) for _ in range(600)]
    own = [rng.choice(words, 15) for _ in range(24)]
    texts = [" ".join(rng.choice(favourites, 300)) for favourites in own]
    corpus = Corpus.from_texts(texts, passage_length=15, stop_words=None)
    assert "solid" not in split_half(fit_topics(corpus, 12, model="single"), corpus)["trust"]


def test_a_topic_of_the_commonest_words_is_not_solid():
    zipf = 1 / np.arange(1, 501) / (1 / np.arange(1, 501)).sum()
    topics = 0.6 * zipf + 0.4 * np.vstack([zipf, random_mixture(3, 500, 0.02).topics])
    counts = simulate(Mixture(topics, np.array([0.4, 0.2, 0.2, 0.2])), np.full(3000, 40))
    fitted = fit_topics(counts, 4, model="single")
    marks = split_half(fitted, counts)["trust"][match_topics(topics, fitted.topics)]
    assert marks[0] != "solid" and set(marks[1:]) == {"solid"}


def test_edited_and_keyword_topics_get_marks():
    corpus = Corpus.from_texts(toy_texts())
    fitted = fit_topics(corpus, 3, model="single", keywords={"Music": ["piano"]})
    for edited in fitted, merge_topics(fitted, [1, 2]), drop_topics(fitted, [1]):
        for table in split_half(edited, corpus), assess(edited, corpus, n_resamples=2):
            assert list(table["trust"]) == ["solid"] * edited.n_topics


def test_intervals_allow_for_the_bias_of_very_short_documents():
    hits = []
    for seed in range(10):
        truth = random_mixture(5, 200, random_state=seed)
        counts = simulate(truth, np.full(20_000, 5), 0.5, seed + 100)
        fitted = fit_topics(counts, 5)
        hits.append(covered(truth, fitted, assess(fitted, counts, n_resamples=4)))
    assert np.mean(hits) >= 0.8


def test_of_two_copies_of_a_topic_the_heavier_is_stable():
    truth = random_mixture(4, 300)
    counts = simulate(truth, np.full(2000, 20))
    blurred = 0.8 * truth.topics[3] + 0.2 * random_mixture(1, 300, random_state=9).topics[0]
    topics = np.vstack([truth.topics[:3], blurred, truth.topics[3]])
    weights = np.append(truth.weights[:3], truth.weights[3] * np.array([0.55, 0.45]))
    scores = split_half(FittedTopics(topics, weights, "single"), counts)["stability"]
    assert scores[:4].min() > 0.8 and scores[4] < 0.3


def test_a_few_enormous_documents_among_empty_ones_get_intervals():
    counts = np.zeros((40, 6), dtype=int)
    counts[::5] = np.random.default_rng(0).integers(1, 5, (8, 6)) * 10**7
    table = assess(fit_topics(counts, 2), counts, n_resamples=12)
    assert (table["weight_low"] <= table["weight_high"]).all()
