"""EM for the single topic model, on corpora where tempering could do harm."""

import numpy as np
import pytest

from momlit import (
    Mixture,
    SingleTopicModel,
    decompose,
    estimate_moments,
    matched_error,
    random_mixture,
    simulate,
)
from momlit.engine.memory import MemoryEngine
from momlit.fitting.em import run_em
from momlit.mixture.distance import total_variation
from momlit.mixture.generator import uniform_mixture
from momlit.mixture.model import normalised
from momlit.mixture.toy import paper_mixture, toy_counts, toy_mixture
from momlit.models.model import Estimate
from momlit.models.single import SingleTopic


def refine(counts, start, **options):
    engine = MemoryEngine(counts, **options)
    _, found = run_em(engine, SingleTopic(), Estimate.of(start.topics, start.weights, engine))
    return Mixture(found.topics(), found.weights)


def plain_em(counts, start):
    topics, weights = start.topics + 1e-3 / start.n_words, start.weights
    for _ in range(30):
        logits = counts @ np.log(topics.T) + np.log(weights)
        shares = normalised(np.exp(logits - logits.max(axis=1, keepdims=True)))
        topics, weights = normalised(shares.T @ counts + 0.1), shares.mean(axis=0)
    return Mixture(topics, weights)


def twins():
    topics = random_mixture(8, 500).topics
    topics[1::2] = 0.8 * topics[::2] + 0.2 * topics[1::2]
    return Mixture(topics, np.full(8, 1 / 8))


def rare():
    return Mixture(random_mixture(8, 1000).topics, 0.6 ** np.arange(8)).as_probabilities()


@pytest.mark.parametrize(
    ("truth", "n", "length"),
    [
        (paper_mixture(), 20_000, 3),
        (uniform_mixture(4, 8), 3000, 100),
        (twins(), 1500, 200),
        (rare(), 3000, 20),
        (random_mixture(5, 1000), 100, 30),
        (random_mixture(3, 50), 60, 100_000),
    ],
    ids=["three words", "dense", "twins", "rare", "small", "books"],
)
def test_planted_topics_come_back_as_well_as_by_plain_em(truth, n, length):
    counts = simulate(truth, [length] * n)
    start = decompose(estimate_moments(counts), truth.n_topics)
    found, plain = refine(counts, start), plain_em(counts, start)
    for name in "topics", "weights":
        ours, theirs = (
            total_variation(getattr(truth, name), getattr(fit, name)).mean()
            for fit in (found, plain)
        )
        assert ours < 1.05 * theirs + 0.005


def test_threads_agree():
    counts = simulate(random_mixture(8, 1000, concentration=1.0), [30] * 4000)
    assert len(MemoryEngine(counts, n_jobs=3).blocks) == 3
    one, three = (SingleTopicModel(8, n_jobs=jobs).fit(counts).components_ for jobs in (1, 3))
    assert matched_error(one, three).max() < 1e-3


def test_documents_of_weight_zero_do_not_count():
    counts, truth = toy_counts(), toy_mixture()
    weighted = refine(counts, truth, sample_weight=np.arange(1000) < 500)
    np.testing.assert_allclose(weighted.topics, refine(counts[:500], truth).topics, atol=1e-5)


def test_the_start_is_left_alone():
    start = toy_mixture()
    refine(toy_counts(), start)
    np.testing.assert_array_equal(start.topics, toy_mixture().topics)
