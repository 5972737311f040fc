"""The libraries in the LDA race, each as a function of (counts, k, watch).

A contestant converts the counts to its library's format, starts the watch, and marks checkpoints.
Each keeps its library's defaults, but for the number of steps, a fixed seed and all the cores.
"""

import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
from scipy.sparse import csr_array

import momlit
from momlit.engine.choice import open_engine
from momlit.engine.threads import serial_blas
from momlit.fitting import em
from momlit.mixture.model import Matrix, normalised
from momlit.models.lda import Lda
from momlit.models.model import Estimate


class Enough(Exception):
    """Ends a run at a checkpoint."""


class Watch:
    """A stopwatch that stands still while `look(steps, seconds, topics)` sees a checkpoint."""

    def __init__(self, look: Callable[[int, float, Callable[[], Matrix]], None]) -> None:
        self.look = look

    def start(self) -> None:
        self.zero = time.perf_counter()

    def mark(self, steps: int, topics: Callable[[], Matrix]) -> None:
        seconds = time.perf_counter() - self.zero
        self.look(steps, seconds, topics)
        self.zero = time.perf_counter() - seconds


def ours(counts: csr_array, k: int, watch: Watch, **options: Any) -> None:
    watch.start()
    model = momlit.LDA(k, **options).fit(counts)
    watch.mark(1, lambda: model.components_)


def random_start(counts: csr_array, k: int, watch: Watch) -> None:
    """momlit's EM without the moments. It is made to use every pass, so each count is a new run.

    A topic starts as an even blend of the corpus and a random document. That gives better topics
    than random noise on the corpus's word frequencies does.
    """
    for passes in (5, 10, 20, 50, 100):
        watch.start()
        with serial_blas(), patch.multiple(em, MOST_PASSES=passes):
            seeds = counts[np.random.default_rng(0).permutation(counts.shape[0])[:k]].toarray()
            blend = normalised(seeds) + normalised(counts.sum(axis=0))
            start = Estimate.of(blend / 2, np.full(k, 1 / k), engine := open_engine(counts))
            _, found = em.run_em(engine, Lda(), start, at_least=passes)
        watch.mark(passes, found.topics)


def token_lists(counts: csr_array) -> Iterator[list[str]]:
    """Each document as tokens, where a word is spelt as the number of its column."""
    names = np.arange(counts.shape[1]).astype(str).astype(object)
    for first, last in zip(counts.indptr[:-1], counts.indptr[1:], strict=True):
        yield list(names[np.repeat(counts.indices[first:last], counts.data[first:last])])


def topica(counts: csr_array, k: int, watch: Watch) -> None:
    from topica import LDA

    model, documents = LDA(k), list(token_lists(counts))

    def topics() -> Matrix:
        seen = np.asarray(model.topic_word)
        rows = np.repeat(seen.min(axis=1, keepdims=True), counts.shape[1], axis=1)
        rows[:, list(map(int, model.vocabulary))] = seen
        return rows

    watch.start()
    model.fit(documents, keep_theta_draws=False, progress=False)
    watch.mark(1, topics)


def tomotopy(counts: csr_array, k: int, watch: Watch) -> None:
    from tomotopy import LDAModel

    model = LDAModel(k=k, seed=0)
    for tokens in token_lists(counts):
        model.add_doc(tokens)

    def topics() -> Matrix:
        rows = np.zeros((k, counts.shape[1]))
        rows[:, list(map(int, model.used_vocabs))] = [*map(model.get_topic_word_dist, range(k))]
        return rows

    watch.start()
    for sweeps in (10, 20, 30, 50, 70, 100, 150, 200, 300, 400, 500, 700, 1000):
        with warnings.catch_warnings(action="ignore"):  # that threads make the seed inexact
            model.train(sweeps - model.global_step)
        watch.mark(sweeps, topics)


def scikit_learn(counts: csr_array, k: int, watch: Watch, method: str = "batch") -> None:
    from sklearn.decomposition import LatentDirichletAllocation

    class Watched(LatentDirichletAllocation):
        seen = 0

        def _em_step(self, X: Any, *arguments: Any, **options: Any) -> None:
            super()._em_step(X, *arguments, **options)
            self.seen += X.shape[0]
            if self.seen % counts.shape[0] == 0:
                watch.mark(self.seen // counts.shape[0], lambda: self.components_)

    # An online batch is too small to share between processes.
    n_jobs = -1 if method == "batch" else None
    watch.start()
    Watched(k, learning_method=method, max_iter=200, n_jobs=n_jobs, random_state=0).fit(counts)


def nmf(counts: csr_array, k: int, watch: Watch) -> None:
    from sklearn.decomposition import NMF

    watch.start()
    with warnings.catch_warnings(action="ignore"):  # that it used all its iterations
        model = NMF(k, random_state=0).fit(counts)
    watch.mark(1, lambda: model.components_)


class Contestant(NamedTuple):
    run: Callable[[csr_array, int, Watch], None]
    steps: int  # the checkpoint that stands for it in the tables
    repeats: int = 3


CONTESTANTS = {
    "momlit": Contestant(ours, 1, 5),
    "moments": Contestant(partial(ours, refine=False), 1),
    "random": Contestant(random_start, 100, 1),
    "tomotopy": Contestant(tomotopy, 1000),
    "topica": Contestant(topica, 1, 1),
    "sklearn": Contestant(scikit_learn, 10),
    "online": Contestant(partial(scikit_learn, method="online"), 1),
    "nmf": Contestant(nmf, 1),
}
