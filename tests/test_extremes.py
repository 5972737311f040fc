"""Odd input gives valid probabilities or a clear error, and never changes the caller's data."""

import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.sparse import coo_array, csr_array

from momlit import fit_topics, matched_error, random_mixture, simulate
from momlit.fitting.inference import infer

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
both_models = pytest.mark.parametrize("model", ["lda", "single"])
TRUTH = random_mixture(4, 400, concentration=0.05)


def planted():
    return simulate(TRUTH, np.full(3000, 40), alpha0=0.2)


def assert_valid(fitted, counts):
    for rows in fitted.topics, fitted.weights[None], infer(fitted, counts):
        assert (rows >= 0).all()
        np.testing.assert_allclose(rows.sum(axis=1), 1, atol=1e-9)


@both_models
@pytest.mark.parametrize("k", [1, "auto"])
@pytest.mark.parametrize("counts", [[[1]], [[3, 1, 2]], [[5]] * 9, [[2, 1, 4]] * 50, [[10**6, 1]]])
def test_one_document_or_word_gives_one_topic(model, k, counts):
    fitted = fit_topics(np.array(counts), k, model=model)
    assert fitted.n_topics == 1
    assert_valid(fitted, np.array(counts))


@both_models
def test_one_huge_document_among_ordinary_ones(model):
    huge = simulate(TRUTH, [10**6], alpha0=0.2, random_state=1).toarray()
    counts = np.vstack([planted().toarray(), huge])
    fitted = fit_topics(counts, 4, model=model)
    assert_valid(fitted, counts)
    assert matched_error(TRUTH, fitted.topics).max() < 0.3


@both_models
@pytest.mark.parametrize("refine", [True, False])
@pytest.mark.parametrize("k", [4, "auto"])
def test_counts_near_the_integer_limit(model, refine, k):
    counts = planted()
    counts.data *= (2**31 - 1) // counts.data.max()
    assert_valid(fit_topics(counts, k, model=model, refine=refine), counts)


@both_models
def test_unsorted_and_repeated_indices(model):
    clean = planted()
    order = np.random.default_rng(0).permutation(int(clean.sum()))
    rows, words = (np.repeat(axis, clean.data)[order] for axis in coo_array(clean).coords)
    words = words[np.argsort(rows, kind="stable")]
    indptr = np.arange(0, len(words) + 1, 40)
    messy = csr_array((np.ones(len(words), np.int8), words.copy(), indptr), shape=clean.shape)
    found, expected = (fit_topics(counts, 4, model=model) for counts in (messy, clean))
    np.testing.assert_allclose(found.topics, expected.topics, atol=1e-6)
    assert (messy.indices == words).all() and (messy.data == 1).all()


def test_indices_out_of_range_never_reach_a_kernel():
    counts = planted()
    counts.indices[5] = 10**6
    with pytest.raises(ValueError):
        fit_topics(counts, 4)


@both_models
@pytest.mark.parametrize("dtype", [np.int32, np.float32])
def test_the_callers_arrays_are_only_read(model, dtype):
    counts, weights = planted().astype(dtype), np.linspace(1, 2, 3000)
    for array in counts.data, counts.indices, counts.indptr, weights:
        array.flags.writeable = False
    assert_valid(fit_topics(counts, 4, model=model, sample_weight=weights), counts)
    assert (counts != planted()).nnz == 0


def fit_planted(_=None):
    return fit_topics(planted(), 4, n_jobs=2).topics


def test_fits_in_several_threads_at_once():
    with ThreadPoolExecutor(4) as pool:
        assert all((topics == fit_planted()).all() for topics in pool.map(fit_planted, range(8)))


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fit_after_a_fork():
    expected, context = fit_planted(), multiprocessing.get_context("fork")
    child = context.Process(target=lambda: sys.exit(int((fit_planted() != expected).any())))
    child.daemon = True
    child.start()
    child.join(60)
    assert child.exitcode == 0


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    arrays(
        np.int64,
        array_shapes(min_dims=2, max_dims=2, max_side=45),
        elements=st.sampled_from([0, 0, 0, 1, 1, 2, 7, 2**31 - 1]),
    ),
    st.sampled_from([1, 2, 3, 6, "auto"]),
    st.sampled_from(["lda", "single", "auto"]),
    st.booleans(),
)
def test_any_counts_give_probabilities_or_advice(counts, k, model, refine):
    try:
        fitted = fit_topics(counts, k, model=model, refine=refine)
    except ValueError as error:
        assert any(advice in str(error) for advice in ("fewer", "longer"))
    else:
        assert_valid(fitted, counts)


@pytest.mark.parametrize("k", [1, 8, "auto"])
@pytest.mark.parametrize("lengths", [[1], [1, 2], [0] * 9 + [5], [4] * 1999 + [10**4]], ids=len)
def test_documents_of_next_to_no_words(lengths, k):
    counts = simulate(TRUTH, np.resize(lengths, 2000), alpha0=0.2)
    assert_valid(fit_topics(counts, k, model="lda"), counts)
