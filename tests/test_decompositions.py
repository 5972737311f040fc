"""Every decomposition, on every kind of moments, and its refusals."""

import tracemalloc

import numpy as np
import pytest
from scipy.sparse import csr_array, hstack

from momlit.decompositions.aoadmm import algorithm_2
from momlit.decompositions.dispatch import METHODS, WHITENING_METHODS, decompose
from momlit.decompositions.limits import most_topics
from momlit.decompositions.orthogonal_power import guess_axes
from momlit.decompositions.whitening import TooManyTopics, unwhiten, whiten
from momlit.engine.memory import MemoryEngine
from momlit.mixture.distance import matched_error, relative_errors
from momlit.mixture.generator import random_mixture, simulate, uniform_mixture
from momlit.mixture.model import Mixture
from momlit.mixture.toy import paper_mixture, toy_counts, toy_mixture
from momlit.moments.dense import DenseMoments
from momlit.moments.estimators import estimate_moments
from momlit.moments.exact import exact_moments
from momlit.moments.operators import CountMoments

every_method = pytest.mark.parametrize("method", METHODS)
any_size = pytest.mark.parametrize("method", [m for m in METHODS if m != "newton"])
over_complete = pytest.mark.parametrize("method", ["auto", "newton", "aoadmm", "als"])
WIDE = random_mixture(4, 600, concentration=0.02, random_state=1)


def exact_error(truth, method):
    return max(relative_errors(truth, decompose(exact_moments(truth), truth.n_topics, method)))


@every_method
def test_exact_moments_of_few_words(method):
    disjoint = Mixture(np.eye(3), np.full(3, 1 / 3))
    shapes = [(1, 1), (1, 5), (2, 2), (4, 6), (6, 6), (8, 40)]
    for truth in [paper_mixture(), disjoint, *(uniform_mixture(*shape, 7) for shape in shapes)]:
        assert exact_error(truth, method) < 1e-7, truth.topics.shape


@any_size
def test_exact_moments_of_many_words(method):
    for truth in [random_mixture(12, 3000, random_state=2), uniform_mixture(5, 300, 2)]:
        assert exact_error(truth, method) < 1e-8


@over_complete
def test_more_topics_than_words(method):
    assert exact_error(random_mixture(8, 6, 1.0, random_state=3), method) < 1e-6


@pytest.mark.parametrize("seed", [101, 102, 103])
def test_auto_finds_twenty_topics_in_ten_words(seed):
    assert exact_error(uniform_mixture(20, 10, seed), "auto") < 1e-6


def test_aoadmm_needs_only_the_third_moment():
    first, second, third = exact_moments(paper_mixture()).to_dense()
    found = decompose(DenseMoments(first, np.zeros_like(second), third), 4, "aoadmm")
    assert max(relative_errors(paper_mixture(), found)) < 1e-3


@pytest.mark.parametrize("method", ["als", "aoadmm", "newton"])
def test_a_descent_finds_the_topics_without_an_informed_start(method, monkeypatch):
    """The informed start is exact on exact moments, so it would hide a solver that did nothing."""
    for module in "alternating", "newton":
        monkeypatch.setattr(f"momlit.decompositions.{module}.power_start", lambda *_: None)
    assert exact_error(uniform_mixture(4, 8, 5), method) < 1e-3


def test_power_steps_improve_on_the_guess_from_telling_words():
    """Sparse topics would not do, since there the guess is right before any step."""
    truth = random_mixture(5, 200, concentration=3.0)
    moments = CountMoments(MemoryEngine(simulate(truth, [100] * 5000)), "token-weighted")
    whitening = whiten(moments, 5, np.random.default_rng(0))
    guess = unwhiten(whitening, guess_axes(whitening.backward, moments.first))
    found = decompose(moments, 5, "power-orthogonal")
    assert matched_error(truth, found).mean() < matched_error(truth, guess).mean() / 2


def test_algorithm_2_takes_a_tensor_that_is_not_symmetric():
    factors = np.random.default_rng(0).dirichlet(np.ones(6), (3, 2))
    third = np.einsum("j,jr,js,jt->rst", [0.7, 0.3], *factors)
    found = algorithm_2(third, 2, np.random.default_rng(0), starts=5)
    assert max(relative_errors(Mixture(factors[0], [0.7, 0.3]), found)) < 1e-6


@every_method
@pytest.mark.parametrize(
    "estimator, alpha0", [("one-triple", 0), ("one-triple", 0.5), ("token-weighted", 0.5)]
)
def test_samples_of_few_words(method, estimator, alpha0):
    found = decompose(estimate_moments(toy_counts(30_000, 6, alpha0), estimator, alpha0), 3, method)
    assert matched_error(toy_mixture(), found).max() < 0.08
    assert relative_errors(toy_mixture(), found)[1] < 0.1
    assert (np.diff(found.weights) <= 0).all()


@any_size
@pytest.mark.parametrize(
    "estimator, alpha0, lengths",
    [("one-triple", 0, [3] * 30_000), ("length-weighted", 0.5, [40] * 2000)],
    ids=["unsymmetrised", "lda"],
)
def test_operators_of_many_words(method, estimator, alpha0, lengths):
    moments = estimate_moments(simulate(WIDE, lengths, alpha0), estimator, alpha0)
    assert not isinstance(moments, DenseMoments)
    assert matched_error(WIDE, decompose(moments, 4, method)).max() < 0.12


@every_method
def test_operators_agree_with_dense_moments(method):
    counts = toy_counts()
    dense = decompose(estimate_moments(counts, "token-weighted"), 3, method)
    operators = decompose(CountMoments(MemoryEngine(counts), "token-weighted"), 3, method)
    assert matched_error(dense, operators).max() < 2e-3


@any_size
def test_memory_is_linear_in_the_vocabulary(method):
    d = 20_000
    moments = estimate_moments(simulate(random_mixture(3, d, 0.005), [30] * 1000))
    decompose(estimate_moments(toy_counts()), 3, method)  # imports are not counted
    tracemalloc.start()
    try:
        decompose(moments, 3, method)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 2000 * d


@every_method
@pytest.mark.parametrize("unused", [3, 300])
def test_one_topic_and_words_that_never_occur(method, unused):
    if method == "newton" and unused > 50:
        pytest.skip("past newton's size")
    truth = Mixture(np.array([[0.5, 0.3, 0.2]]), np.ones(1))
    counts = hstack([csr_array((2000, unused), dtype=np.int32), simulate(truth, [10] * 2000)])
    found = decompose(estimate_moments(counts), 1, method)
    np.testing.assert_allclose(found.topics[0, unused:], truth.topics[0], atol=0.02)
    np.testing.assert_allclose(found.topics[0, :unused], 0, atol=1e-6)
    np.testing.assert_allclose(found.weights, 1, atol=0.02)


@pytest.mark.parametrize("method", ["auto", "aoadmm", "newton"])
@pytest.mark.parametrize("seed", range(4))
def test_never_negative_even_on_noise(method, seed):
    counts = simulate(uniform_mixture(4, 6, seed), [3] * 40, 2.0 * (seed % 2), seed)
    found = decompose(estimate_moments(counts, "one-triple", 2.0 * (seed % 2)), 4, method)
    assert found.topics.min() >= 0 and found.weights.min() >= 0
    np.testing.assert_allclose(found.topics.sum(axis=1), 1)


@every_method
def test_a_seed_fixes_the_result_and_the_moments_are_untouched(method):
    moments = estimate_moments(toy_counts(), "one-triple")
    before = moments.to_dense()
    first, second = (decompose(moments, 3, method, random_state=5) for _ in range(2))
    np.testing.assert_array_equal(first.topics, second.topics)
    for old, new in zip(before, moments.to_dense(), strict=True):
        np.testing.assert_array_equal(old, new)


@pytest.mark.parametrize("method", WHITENING_METHODS)
@pytest.mark.parametrize("topics, d, k, limit", [(12, 10, 12, 10), (3, 10, 4, 3), (3, 900, 4, 3)])
def test_whitening_names_its_limit_and_another_method(method, topics, d, k, limit):
    with pytest.raises(TooManyTopics, match="aoadmm") as refusal:
        decompose(exact_moments(random_mixture(topics, d, 1.0)), k, method)
    assert refusal.value.limit == limit and str(limit) in str(refusal.value)


@every_method
@pytest.mark.parametrize("d, k", [(10, 22), (10, 36), (6, 9), (2, 3)])
def test_no_method_goes_past_uniqueness(method, d, k):
    with pytest.raises(TooManyTopics, match="Rs") as refusal:
        decompose(exact_moments(uniform_mixture(k, d)), k, method)
    assert refusal.value.limit == most_topics(d) < k


def test_more_topics_than_documents():
    with pytest.raises(TooManyTopics, match="at most 2 topics"):
        decompose(estimate_moments(toy_counts(2, 30)), 3)


def test_newton_refuses_before_it_touches_the_moments():
    moments = exact_moments(random_mixture(3, 50_000))
    moments.second_times = moments.third_times = moments.to_dense = None
    with pytest.raises(ValueError, match="at most 64 words"):
        decompose(moments, 3, "newton")


@pytest.mark.parametrize("k", [0, -1, 2.5, "3", None, True])
def test_bad_number_of_topics(k):
    with pytest.raises(ValueError, match="whole number"):
        decompose(exact_moments(toy_mixture()), k)


def test_bad_method_and_bad_moments():
    with pytest.raises(ValueError, match="power-orthogonal"):
        decompose(exact_moments(toy_mixture()), 3, "Power")
    with pytest.raises(ValueError, match="estimate_moments"):
        decompose(toy_counts(), 3)
