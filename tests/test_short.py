"""LDA on documents of a few words."""

import numpy as np
import pytest
from scipy.sparse import csr_array, vstack

from momlit import Mixture, fit_topics, matched_error, random_mixture, simulate
from momlit.engine.memory import MemoryEngine
from momlit.mixture.distance import match_topics


def planted(k, n, seed=0, length=6):
    rng = np.random.default_rng(seed)
    truth = Mixture(rng.dirichlet(np.full(400, 0.05), k), rng.dirichlet(np.full(k, 3)))
    return truth, simulate(truth, rng.poisson(length, n), alpha0=0.5, random_state=seed)


@pytest.mark.parametrize("k", [3, 7, 8])
def test_topics_and_uneven_weights_are_found(k):
    truth, counts = planted(k, 30_000, seed=k)
    fitted = fit_topics(counts, k)
    assert matched_error(truth, fitted.topics).mean() < 0.06
    found = fitted.weights[match_topics(truth.topics, fitted.topics)]
    assert abs(np.polyfit(truth.weights, found, 1)[0] - 1) < 0.08


@pytest.mark.parametrize("triples", [0, 3])
def test_pairs_are_enough_where_triples_are_few(triples):
    truth, lengths = random_mixture(5, 300, concentration=0.05), 1 + np.arange(20_000) % 2
    lengths[:triples] = 3
    fitted = fit_topics(simulate(truth, lengths, alpha0=0.3), 5)
    assert matched_error(truth, fitted.topics).max() < 0.25


def test_weights_are_mean_shares_whatever_the_lengths():
    topics = random_mixture(2, 300, concentration=0.05).topics
    parts = [simulate(Mixture(topics, w), np.full(4000, c)) for w, c in [([1, 0], 4), ([0, 1], 16)]]
    np.testing.assert_allclose(fit_topics(vstack(parts), 2).weights, 0.5, atol=0.01)


@pytest.mark.parametrize("k", [5, 40])
def test_thread_counts_agree(k):
    _, counts = planted(k, 20_000)
    one, three = (fit_topics(counts, k, n_jobs=n_jobs).topics for n_jobs in (1, 3))
    assert len(MemoryEngine(counts, n_jobs=3).blocks) == 3
    assert np.abs(one - three).sum(axis=1).max() / 2 < 1e-3


def test_empty_rows_change_nothing():
    _, counts = planted(4, 1000, length=25)
    padded = vstack([counts, csr_array((5000, 400), dtype=counts.dtype)])
    assert matched_error(fit_topics(counts, 4).topics, fit_topics(padded, 4).topics).max() < 1e-3


def test_stored_zeros_change_nothing():
    _, counts = planted(4, 3000)
    counts.data[::7] = 0
    assert (fit_topics(counts, 4).topics == fit_topics(counts.toarray(), 4).topics).all()
    assert (counts.data[::7] == 0).all()
