"""The pipeline from counts to topics: recovery, repeatability and refusals."""

import numpy as np
import pytest
from scipy.sparse import csr_array

import momlit
from momlit import Mixture, fit_topics, matched_error, random_mixture, simulate
from momlit.decompositions.dispatch import METHODS
from momlit.engine.memory import MemoryEngine
from momlit.fitting.inference import infer
from momlit.mixture.toy import toy_counts, toy_mixture


def bursty(seed=0, k=12, n=3000):
    """Planted counts over Zipf-like words, each repeated a random number of times."""
    rng = np.random.default_rng(seed)
    zipf = 1 / (np.arange(3000) + 10)
    truth = Mixture(rng.dirichlet(600 * zipf / zipf.sum(), k), rng.dirichlet(np.full(k, 8)))
    counts = simulate(truth, rng.integers(10, 120, n), alpha0=1.0, random_state=seed)
    counts.data *= rng.geometric(0.6, counts.nnz).astype(counts.dtype)
    return truth, counts


@pytest.mark.parametrize(("k", "alpha0"), [(10, 0.3), (30, 5.0), (50, 1.0), (100, 1.0)])
def test_no_planted_topic_is_lost(k, alpha0):
    truth = random_mixture(k, 5000, concentration=0.05, random_state=k)
    fitted = fit_topics(simulate(truth, np.full(10_000, 80), alpha0=alpha0, random_state=k), k)
    assert matched_error(truth, fitted.topics).max() < 0.3
    assert 0.8 < fitted.alpha0 / alpha0 < 1.2
    assert (np.diff(fitted.weights) <= 0).all()


def test_scarce_text_gets_the_power_steps_that_it_needs(monkeypatch):
    truth = random_mixture(150, 2500, concentration=0.1)
    counts = simulate(truth, np.full(1800, 100), alpha0=1.0)
    error = matched_error(truth, fit_topics(counts, 150).topics).mean()
    monkeypatch.setattr("momlit.fitting.start.MOST_STEPS", 1)
    assert error < 0.97 * matched_error(truth, fit_topics(counts, 150).topics).mean()


@pytest.mark.parametrize("refine", [True, False])
@pytest.mark.parametrize("d", [30, 1000])
def test_more_documents_give_better_topics(d, refine):
    truth = random_mixture(4, d, concentration=0.2, random_state=3)

    def error(n):
        counts = simulate(truth, np.full(n, 40), alpha0=1.0, random_state=n)
        return matched_error(truth, fit_topics(counts, 4, refine=refine).topics).mean()

    assert error(32_000) < 0.5 * error(1000)


@pytest.mark.parametrize("model", ["lda", "single"])
@pytest.mark.parametrize("refine", [True, False])
@pytest.mark.parametrize("k", [12, 40])
def test_runs_repeat_and_thread_counts_agree(model, refine, k):
    _, counts = bursty()
    one, again, three = (
        fit_topics(counts, k, model=model, refine=refine, n_jobs=n_jobs) for n_jobs in (1, 1, 3)
    )
    assert len(MemoryEngine(counts, n_jobs=3).blocks) == 3
    assert (one.topics == again.topics).all()
    assert np.abs(one.topics - three.topics).sum(axis=1).max() / 2 < 1e-3


def test_bursts_do_not_hide_the_topics():
    truth, counts = bursty()
    assert matched_error(truth, fit_topics(counts, 12).topics).max() < 0.35


@pytest.mark.parametrize("model", ["lda", "single"])
@pytest.mark.parametrize("refine", [True, False])
def test_weights_are_mean_shares_whatever_the_lengths(model, refine):
    topics = random_mixture(2, 300, concentration=0.05).topics
    short, long = (
        simulate(Mixture(topics, weights), np.full(2000, length)).toarray()
        for weights, length in [([1, 0], 20), ([0, 1], 60)]
    )
    fitted = fit_topics(np.vstack([short, long]), 2, model=model, refine=refine)
    np.testing.assert_allclose(fitted.weights, 0.5, atol=0.01)


@pytest.mark.parametrize("model", ["lda", "single"])
@pytest.mark.parametrize(("step", "scale"), [(25, 1), (2, 10**5)])
def test_documents_of_no_weight_are_as_good_as_absent(model, step, scale):
    truth = random_mixture(3, 200, concentration=0.05)
    counts = simulate(truth, np.full(1000, 400), alpha0=0.3 * (model == "lda")) * scale
    weights = np.arange(1000) % step == 1
    masked = fit_topics(counts, 3, model=model, sample_weight=weights)
    dropped = fit_topics(counts[weights], 3, model=model)
    assert matched_error(dropped.topics, masked.topics).max() < 0.03


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("model", "alpha0"), [("single", 0.0), ("lda", 0.7)])
def test_every_method_serves_both_models(method, model, alpha0):
    counts = toy_counts(4000, 20, alpha0)
    fitted = fit_topics(counts, 3, model=model, method=method, refine=False)
    assert matched_error(toy_mixture(), fitted.topics).max() < 0.06


@pytest.mark.parametrize("model", ["lda", "single"])
def test_short_documents_are_kept_and_get_shares(model):
    counts = np.vstack([toy_counts().toarray(), np.eye(9, dtype=int)[:1], np.zeros((1, 9), int)])
    fitted = fit_topics(counts, 3, model=model)
    one_word, empty = infer(fitted, counts)[-2:]
    assert one_word.argmax() == fitted.topics[:, 0].argmax()
    np.testing.assert_allclose(empty, fitted.weights, atol=1e-6)


def test_a_word_never_seen_favours_no_topic():
    counts = np.pad(toy_counts(alpha0=0.5).toarray(), [(0, 0), (0, 1)])
    unseen = fit_topics(counts, 3).topics[:, -1]
    np.testing.assert_allclose(unseen, unseen[0], rtol=1e-3)


@pytest.mark.parametrize(
    ("counts", "k", "message"),
    [
        ([[1, -2, 3]], 1, "Negative"),
        ([[1, np.inf, 3]], 1, "infinity"),
        ([[0.2, 0.8, 0]], 1, "tf-idf"),
        (np.zeros((4, 3)), 1, "empty"),
        (csr_array((0, 3)), 1, "empty"),
        ([[1, 2, 3], [3, 2, 1]], 3, "at most 2"),
        (np.tile(np.arange(300), (50, 1)), 2, "at most 1"),
        ([[1, 2, 3]], 0, "at least 1"),
        ([[1, 2, 3]], 1.5, "whole number"),
    ],
)
def test_bad_requests_say_what_is_wrong(counts, k, message):
    with pytest.raises(ValueError, match=message):
        fit_topics(counts, k)


def test_too_many_topics_for_memory_are_refused_with_the_limit():
    n = 2_000_000
    counts = csr_array((np.full(n, 3), np.arange(n), np.arange(n + 1)), shape=(n, n))
    with pytest.raises(ValueError, match="limit here"):
        fit_topics(counts, 100_000)


@pytest.mark.parametrize("kind", ["LDA", "SingleTopicModel"])
def test_one_document_gets_the_shares_that_it_gets_in_a_batch(kind):
    counts = momlit.simulate(momlit.random_mixture(5, 600), np.full(800, 12), alpha0=0.5)
    model = getattr(momlit, kind)(5).fit(counts)
    for _ in range(2):
        alone = np.vstack([model.transform(counts[[row]]) for row in range(10)])
        np.testing.assert_allclose(alone, model.transform(counts)[:10], atol=1e-5)
        model.split(0, counts).drop([2])
