"""Moment estimators and their error formulas, at their edges and on large vocabularies."""

from itertools import combinations_with_replacement, permutations
from math import factorial, prod

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

from momlit.corpus.corpus import Corpus
from momlit.mixture.generator import random_mixture, simulate
from momlit.mixture.toy import toy_counts, toy_mixture
from momlit.moments.bounds import (
    documents_for_topics,
    documents_needed,
    error_bound,
    expected_error,
)
from momlit.moments.dense import DenseMoments
from momlit.moments.estimators import ESTIMATORS, estimate_moments
from momlit.moments.exact import exact_moments
from momlit.moments.triples import TripleMoments, draw_triples
from momlit.moments.weighting import WEIGHTED_ESTIMATORS, tuple_weights


def widened(counts, d):
    """The same documents over a vocabulary padded with unused words."""
    return csr_array((counts.data, counts.indices, counts.indptr), shape=(counts.shape[0], d))


@pytest.mark.parametrize("alpha0", [0, 0.7])
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_large_vocabulary_gives_the_moments_of_a_small_one(estimator, alpha0):
    counts = simulate(toy_mixture(), np.arange(60) % 12, alpha0)
    small, large = (
        estimate_moments(x, estimator, alpha0) for x in (counts, widened(counts, 10**5))
    )
    assert isinstance(small, DenseMoments) and not isinstance(large, DenseMoments)
    assert small.n_documents == large.n_documents == 45
    assert small.symmetric == large.symmetric == (estimator != "one-triple")
    a, b = np.random.default_rng(0).random((2, 10**5, 3))
    for ours, theirs in [(small, large), (small.symmetrised(), large.symmetrised())]:
        assert_allclose(theirs.first[:9], ours.first, atol=1e-6)
        assert_allclose(theirs.second_times(a)[:9], ours.second_times(a[:9]), atol=1e-6)
        assert_allclose(theirs.third_core(a), ours.third_core(a[:9]), atol=1e-5)
        for mode in range(3):
            expected = ours.third_times(a[:9], b[:9], mode)
            assert_allclose(theirs.third_times(a, b, mode)[:9], expected, atol=1e-5)
    with pytest.raises(ValueError, match="memory"):
        large.to_dense()


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.int64, np.float32])
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_the_type_of_the_counts_does_not_matter(estimator, dtype):
    counts = np.array([[250, 6, 0], [128, 0, 128], [255, 1, 0]])
    expected = estimate_moments(counts, estimator).to_dense()[2]
    assert_allclose(estimate_moments(counts.astype(dtype), estimator).to_dense()[2], expected)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_document_of_a_billion_words(estimator):
    counts = np.array([[10**9, 10**9, 0], [0, 1, 2]], np.int32)
    for moment in estimate_moments(counts, estimator).to_dense():
        assert moment.min() >= 0 and np.isclose(moment.sum(), 1)


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("counts", [np.zeros((0, 4)), np.zeros((3, 0)), [[1, 1], [0, 2]]])
def test_a_corpus_without_a_triple_is_refused(counts, estimator):
    with pytest.raises(ValueError, match="three words"):
        estimate_moments(counts, estimator)


@pytest.mark.parametrize("seed", [0, 1])
def test_one_seed_may_both_simulate_and_estimate(seed):
    truth, lengths = toy_mixture(), [6] * 30_000
    estimate = estimate_moments(simulate(truth, lengths, 0, seed), "one-triple", 0, seed)
    error = np.linalg.norm(estimate.third - exact_moments(truth).to_dense()[2])
    assert error < 1.3 * expected_error(truth, lengths, 3, "one-triple")


def test_an_unknown_estimator_is_refused():
    with pytest.raises(ValueError, match="one-triple"):
        estimate_moments(toy_counts(5), "zou")


def test_a_corpus_is_accepted_and_left_unchanged():
    counts = toy_counts(50)
    before = counts.toarray()
    assert_allclose(estimate_moments(Corpus.from_counts(counts)).first, before.mean(axis=0) / 8)
    assert_array_equal(counts.toarray(), before)


@pytest.mark.parametrize("length", [3, 40])
def test_a_triple_has_three_distinct_positions_of_its_own_document(length):
    counts = csr_array(np.kron(np.eye(50, dtype=int), np.ones((1, length), dtype=int)))
    triples = draw_triples(counts, np.random.default_rng(0))
    assert (triples // length == np.arange(50)[:, None]).all()
    assert (np.diff(np.sort(triples)) > 0).all()


def test_triple_products_add_up_across_batches():
    triples = np.random.default_rng(0).integers(5, size=(40_000, 3))
    moments, vectors = TripleMoments(triples, 5), np.random.default_rng(1).random((5, 64))
    dense = DenseMoments(*moments.to_dense())
    assert_allclose(moments.third_times(vectors), dense.third_times(vectors))


@pytest.mark.parametrize("triples", [[], [[0, 1]], [[0, 1, 3]], [[0, -1, 1]], [[0.5, 1, 1]]])
def test_bad_triples_are_refused(triples):
    with pytest.raises(ValueError, match="shape"):
        TripleMoments(triples, 3)


def test_dense_moments_refuse_bad_arrays():
    with pytest.raises(ValueError, match="shapes"):
        DenseMoments(np.ones(2), np.ones((2, 2)), np.ones((2, 2, 3)))
    with pytest.raises(ValueError, match="finite"):
        DenseMoments([1], [[np.nan]], [[[1]]])


@pytest.mark.parametrize("estimator", WEIGHTED_ESTIMATORS)
def test_weights_are_the_same_on_torch(estimator):
    torch = pytest.importorskip("torch")
    lengths = np.array([0, 1, 2, 3, 5000])
    for order in 1, 2, 3:
        on_torch = tuple_weights(torch.tensor(lengths), estimator, order)
        assert_allclose(on_torch.numpy(), tuple_weights(lengths, estimator, order), rtol=1e-6)


@pytest.mark.parametrize("length", [3, 4, 7])
@pytest.mark.parametrize("order", [2, 3])
def test_the_error_formula_equals_the_mean_over_every_document(order, length):
    truth = random_mixture(2, 3, concentration=1)
    exact, mean_square = exact_moments(truth).to_dense()[order - 1], 0
    for words in combinations_with_replacement(range(3), length):
        x = np.bincount(words, minlength=3)
        ways = factorial(length) / prod(map(factorial, x))
        table = np.zeros_like(exact)
        np.add.at(table, tuple(np.array(list(permutations(words, order))).T), 1)
        chance = ways * truth.weights @ (truth.topics**x).prod(axis=1)
        mean_square += chance * np.sum((table / table.sum() - exact) ** 2)
    assert_allclose(expected_error(truth, [length], order) ** 2, mean_square)


@pytest.mark.parametrize("seed", range(10))
def test_the_bound_is_above_the_error(seed):
    rng = np.random.default_rng(seed)
    truth = random_mixture(3, rng.integers(2, 200), 10 ** rng.uniform(-2, 1), rng)
    lengths, q = rng.integers(0, 300, 20), min(1, (truth.topics**2).sum(axis=1).max())
    for estimator in ESTIMATORS:
        for order in (2, 3):
            bound = error_bound(lengths, order, estimator, q)
            assert expected_error(truth, lengths, order, estimator) <= bound
            assert bound <= error_bound(lengths, order, estimator) + 1e-12


def test_the_bound_holds_for_lda():
    truth, lengths = toy_mixture(), [30] * 20
    limit = estimate_moments(simulate(truth, [30] * 20_000, 1)).third
    seen = [estimate_moments(simulate(truth, lengths, 1, seed)).third for seed in range(1, 30)]
    error = np.sqrt(np.mean([np.sum((third - limit) ** 2) for third in seen]))
    assert error < error_bound(lengths, collision=(truth.topics**2).sum(axis=1).max())


def test_documents_too_short_to_use_count_towards_the_corpus():
    alone, diluted = (documents_needed(toy_mixture(), c) for c in (8, [8, 2]))
    assert abs(diluted - 2 * alone) <= 1


@pytest.mark.parametrize(
    "options",
    [{"error": 0}, {"confidence": 1}, {"order": 4}, {"estimator": "zou"}, {"lengths": 2}],
)
def test_bad_questions_about_size_are_refused(options):
    with pytest.raises(ValueError):
        documents_needed(toy_mixture(), **{"lengths": 8} | options)
    with pytest.raises(ValueError):
        documents_for_topics(toy_mixture(), 0)
