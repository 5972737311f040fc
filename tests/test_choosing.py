import json

import numpy as np
import pytest
from scipy.sparse import csr_array, vstack

from momlit.engine.memory import MemoryEngine
from momlit.fitting.choosing import choose
from momlit.fitting.pipeline import fit_topics
from momlit.fitting.spectrum import Spectrum, rank_at_gap
from momlit.mixture.generator import random_mixture, simulate
from momlit.mixture.model import Mixture, normalised


def planted(k, d, n, length, alpha0=0.0, seed=0):
    truth = random_mixture(k, d, 0.1 if d > 8 else 0.5, seed)
    return simulate(truth, np.random.default_rng(seed).poisson(length, n), alpha0, seed + 1)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("k", "d", "n", "length", "alpha0"),
    [
        (2, 50, 400, 20, 0.0),
        (3, 8, 5000, 10, 0.0),
        (4, 8, 8000, 30, 1.0),
        (7, 3000, 1000, 80, 2.0),
        (13, 400, 5000, 6, 0.0),
        (23, 150, 4000, 40, 0.3),
        (50, 1000, 5000, 40, 0.0),
        (50, 1000, 5000, 60, 1.0),
    ],
)
def test_planted_number_and_model_are_found(k, d, n, length, alpha0, seed):
    found, model, evidence = choose(MemoryEngine(planted(k, d, n, length, alpha0, seed)))
    assert (found, model, evidence["rule"]) == (k, "lda" if alpha0 else "single", "spectrum")


def test_ninety_topics_are_counted():
    assert choose(MemoryEngine(planted(90, 1500, 7000, 40)), model="single")[0] == 90


def test_bursts_do_not_add_topics():
    counts = planted(7, 600, 2000, 40, 0.5)
    counts.data *= np.random.default_rng(0).geometric(0.7, counts.nnz).astype(np.int32)
    k, _, evidence = choose(MemoryEngine(counts))
    assert evidence["rule"] == "detail" and 5 <= k <= 7
    assert evidence["range"][0] <= k <= evidence["range"][1]


def test_a_rare_topic_is_found():
    truth = Mixture(random_mixture(4, 1000).topics, normalised(np.array([1, 1, 1, 0.012])))
    engine = MemoryEngine(simulate(truth, np.full(40_000, 10)), np.resize([1.0, 3.0], 40_000))
    assert choose(engine, model="single")[0] == 4


def gapless(n, seed):
    """Like real text: many topics, most of them rare, and words that come in bursts."""
    truth = Mixture(
        random_mixture(80, 900, 0.02, seed).topics, normalised(np.arange(1, 81) ** -0.8)
    )
    counts = simulate(truth, np.full(n, 20), 0.5, seed)
    counts.data *= np.random.default_rng(seed).geometric(0.6, counts.nnz).astype(np.int32)
    return counts


@pytest.mark.parametrize("seed", range(3))
def test_order_and_copies_change_nothing_and_one_row_little(seed):
    counts, rng = gapless(300, seed), np.random.default_rng(seed)
    k, model, evidence = choose(MemoryEngine(counts))
    assert evidence["rule"] == "detail" and k > 4
    assert f"{evidence['range'][0]} to {evidence['range'][1]}" in evidence["reason"]
    assert choose(MemoryEngine(counts[rng.permutation(300)]))[2] == evidence
    assert choose(MemoryEngine(counts[np.tile(np.arange(300), 5)]))[:2] == (k, model)
    fewer, same, _ = choose(MemoryEngine(counts[:-1]))
    assert same == model and abs(fewer - k) <= k / 4


def test_the_seed_does_not_choose():
    counts = gapless(300, 0)
    one, other = (fit_topics(counts, "auto", model="auto", random_state=seed) for seed in (1, 2))
    assert one.settings["evidence"] == other.settings["evidence"]


def test_a_close_race_of_the_models_is_reported():
    close, clear = (choose(MemoryEngine(planted(5, 200, 1000, 60, a)))[2] for a in (0.0, 2.0))
    assert close["close"] and "was close" in close["reason"]
    assert not clear["close"] and "close" not in clear["reason"]


@pytest.mark.parametrize("alpha0", [0.0, 1.0])
def test_what_is_given_is_kept(alpha0):
    engine, right = MemoryEngine(planted(5, 200, 1000, 30, alpha0)), "lda" if alpha0 else "single"
    k, model, evidence = choose(engine, 6)
    assert (k, model, evidence["rule"]) == (6, right, "given")
    k, model, evidence = choose(engine, model="lda")
    assert (k, model) == (5, "lda") and "models" not in evidence


@pytest.mark.parametrize("weight", [0.0, 1e-6])
def test_documents_of_no_weight_do_not_count(weight):
    counts = vstack([planted(3, 300, 600, 30), planted(4, 300, 600, 30, seed=5)])
    assert choose(MemoryEngine(counts))[0] == 7
    assert choose(MemoryEngine(counts, np.repeat([1, weight], 600)))[0] == 3


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("d", "n", "length"), [(8, 3000, 10), (300, 40, 50), (3000, 2000, 30)])
def test_independent_words_give_one_topic(d, n, length, seed):
    assert choose(MemoryEngine(planted(1, d, n, length, seed=seed)))[0] == 1


@pytest.mark.parametrize(
    "counts",
    [
        [[5, 3, 1]],
        np.full((50, 1), 7),
        np.tile([3, 2, 1, 0], (60, 1)),
        np.eye(30, dtype=int),
        5 * np.eye(30, dtype=int),
        np.vstack([np.ones((9, 4), int), np.zeros((200, 4), int)]),
        np.vstack([np.ones((1, 20), int), np.eye(20, dtype=int) + np.eye(20, k=1, dtype=int)]),
        np.full((20, 3), 10**7),
    ],
)
def test_degenerate_corpora_give_one_topic(counts):
    fitted = fit_topics(csr_array(counts), "auto", model="auto")
    assert fitted.n_topics == 1 and fitted.settings["evidence"]["reason"]


def test_tiny_random_corpora_give_few_topics():
    rng = np.random.default_rng(0)
    for _ in range(40):
        n, d = rng.integers(1, 40, 2)
        counts = rng.poisson(rng.choice([0.1, 0.5, 5]), (n, d))
        k, model, evidence = choose(MemoryEngine(counts, rng.random(n)))
        assert 1 <= k <= 4 and model in ("lda", "single")
        json.dumps(evidence, allow_nan=False)


def test_the_choice_repeats_and_leaves_the_counts_alone():
    counts = planted(6, 200, 3000, 40, 0.5)
    before = counts.copy()
    one, again, threaded = (choose(MemoryEngine(counts), n_jobs=jobs) for jobs in (1, 1, 2))
    assert one == again and one[:2] == threaded[:2]
    assert json.loads(json.dumps(one[2])) == one[2]
    assert (counts != before).nnz == 0


def test_a_stray_direction_in_a_spectrum_that_never_ends_is_no_gap():
    ones = np.ones(128)
    for stray in 60, 127:
        parts = np.where(np.arange(128) == stray, -2.0, 30.0)
        assert rank_at_gap(Spectrum(ones, ones, ones, parts, ones)) is None
    assert rank_at_gap(Spectrum(ones, ones, ones, 30.0 * (np.arange(128) < 100), ones)) == 100
