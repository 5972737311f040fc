"""The mixture type, the generator and the distances, at their edges."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from momlit.mixture.distance import match_topics, matched_error, relative_errors
from momlit.mixture.generator import draw, random_mixture, simulate, simulate_words
from momlit.mixture.model import Mixture
from momlit.mixture.toy import toy_mixture


@pytest.mark.parametrize(
    "topics, weights",
    [
        ([0.5, 0.5], [1]),
        ([[0.5, 0.5]], [0.5, 0.5]),
        (np.zeros((0, 3)), []),
        ([[np.nan, 1]], [1]),
        ([[0, 1]], [np.inf]),
    ],
)
def test_a_mixture_refuses_bad_shapes_and_values(topics, weights):
    with pytest.raises(ValueError):
        Mixture(topics, weights)


def test_a_mixture_does_not_share_the_callers_arrays():
    topics = np.eye(2)
    Mixture(topics, [0.5, 0.5]).topics[0, 0] = 7
    assert_array_equal(topics, np.eye(2))


def test_degenerate_rows_become_probabilities():
    fixed = Mixture([[0, 0], [1, -1], [1e-320, 0]], [0, -1, 0]).as_probabilities()
    assert_array_equal(fixed.topics, [[0.5, 0.5], [1, 0], [1, 0]])
    assert_allclose(fixed.weights, 1 / 3)


@pytest.mark.parametrize("d, size", [(1, 5), (7, 0), (7, 3), (5000, 100), (300, 50_000)])
def test_the_guide_table_inverts_the_cdf(d, size):
    topic = random_mixture(1, d, concentration=0.02).topics[0]
    darts = np.random.default_rng(1).random(size)
    expected = np.searchsorted(np.cumsum(topic), darts, side="right")
    assert_array_equal(draw(topic, size, np.random.default_rng(1)), expected)


@pytest.mark.parametrize("alpha0", [0, 1e-6, 1, 1e6])
@pytest.mark.parametrize("lengths", [[], [0], [0, 1, 2, 40, 0], [3.0, 4.0]])
@pytest.mark.parametrize("k", [1, 300])
def test_counts_are_canonical_and_have_the_lengths_asked_for(k, lengths, alpha0):
    counts = simulate(random_mixture(k, 12), lengths, alpha0)
    counts.check_format(full_check=True)
    assert counts.shape == (len(lengths), 12) and counts.dtype == np.int32
    assert counts.has_canonical_format
    assert_array_equal(counts.sum(axis=1), lengths)


@pytest.mark.parametrize("alpha0", [0, 0.05, 2])
def test_a_topic_of_weight_zero_writes_nothing(alpha0):
    counts = simulate(Mixture(np.eye(3), [0.5, 0.5, 0]), [20] * 2000, alpha0)
    assert counts.sum(axis=0)[2] == 0


@pytest.mark.parametrize("positions", [(0, 1), (3, 0)])
def test_lda_words_have_the_dirichlet_pair_distribution_at_any_positions(positions):
    weights, alpha0 = np.array([0.5, 0.3, 0.2]), 2
    words = simulate_words(Mixture(np.eye(3), weights), [4] * 100_000, alpha0).reshape(-1, 4)
    seen = np.bincount(words[:, positions] @ [3, 1]).reshape(3, 3) / len(words)
    expected = (np.diag(weights) + alpha0 * np.outer(weights, weights)) / (alpha0 + 1)
    assert_allclose(seen, expected, atol=0.005)


def test_the_seed_decides_the_corpus():
    first, again, other = (simulate(toy_mixture(), [9] * 20, 1, seed) for seed in (0, 0, 1))
    assert (first != again).nnz == 0 < (first != other).nnz


@pytest.mark.parametrize("lengths", [5, [-1], [2.5], [np.nan], [[3]], ["3"]])
def test_bad_lengths_are_refused(lengths):
    with pytest.raises(ValueError, match="whole number"):
        simulate(toy_mixture(), lengths)


@pytest.mark.parametrize("alpha0", [-1, np.nan, np.inf, "auto", None])
def test_a_bad_concentration_is_refused(alpha0):
    with pytest.raises(ValueError, match="alpha0"):
        simulate(toy_mixture(), [3], alpha0)


@pytest.mark.parametrize("topics", [[[1.5, -0.5]], [[2, 3]]])
def test_only_probabilities_are_simulated(topics):
    with pytest.raises(ValueError, match="as_probabilities"):
        simulate(Mixture(topics, [1]), [3])


@pytest.mark.parametrize("seed", range(30))
def test_matching_is_optimal_for_any_rows(seed):
    rng = np.random.default_rng(seed)
    reference = random_mixture(rng.integers(1, 25), 20, 0.3, rng).topics
    found = random_mixture(rng.integers(1, 25), 20, 0.3, rng).topics - 0.02 * (seed % 2)
    costs, partners = cdist(reference, found, "cityblock"), match_topics(reference, found)
    matched = partners >= 0
    assert len(set(partners[matched])) == min(costs.shape)
    assert_allclose(
        costs[matched, partners[matched]].sum(), costs[linear_sum_assignment(costs)].sum()
    )


def test_a_topic_without_a_partner_is_lost():
    truth = toy_mixture()
    assert_allclose(matched_error(truth, truth.topics[[2, 0]]), [0, 1, 0])


def test_mixtures_of_different_shapes_are_refused():
    with pytest.raises(ValueError, match="same vocabulary"):
        matched_error(toy_mixture(), random_mixture(3, 8))
    with pytest.raises(ValueError, match="one shape"):
        relative_errors(toy_mixture(), random_mixture(2, 9))
