"""Time the decompositions: python benchmarks/decompositions.py DATA_FOLDER [PART ...]

DATA_FOLDER holds 20newsgroups.jsonl.gz. The parts are small, tensorly and large (default: all).
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from common import apart, peak_megabytes, row, table, timed

from momlit.decompositions.alternating import alternate, rescaled
from momlit.decompositions.aoadmm import Admm
from momlit.decompositions.dispatch import METHODS, decompose
from momlit.decompositions.whitening import TooManyTopics
from momlit.mixture.distance import relative_errors
from momlit.mixture.generator import simulate, uniform_mixture
from momlit.moments.dense import DenseMoments
from momlit.moments.estimators import estimate_moments
from momlit.moments.exact import exact_moments


def clocked(work, clock):
    timing = timed(work)
    return timing.result, getattr(timing, clock)


def table_one_problem(d, rng):
    truth = uniform_mixture(4, d, rng)
    counts = simulate(truth, np.full(2**17, 3), random_state=rng)
    return truth, estimate_moments(counts, "one-triple", random_state=rng)


def small(arguments):
    """Every method in the setting of Table 1 of Sobhani and others."""
    rng = np.random.default_rng(arguments.seed)
    problems = [table_one_problem(d, rng) for d in range(6, 11) for _ in range(arguments.trials)]
    title = f"k = 4, d = 6 to 10, 131,072 triples, {arguments.trials} trials for each d"
    table(title, "Method", "Topic error", "Weight error", "Median ms", "Slowest ms")
    for method in arguments.methods:
        decompose(exact_moments(problems[0][0]), 4, method)  # imports are not timed
        runs = []
        for truth, moments in problems:
            try:
                found, seconds = clocked(partial(decompose, moments, 4, method), arguments.clock)
                runs.append([*relative_errors(truth, found), 1000 * seconds])
            except TooManyTopics:
                runs.append([np.inf, np.inf, 0])
        topics, weights, ms = np.median(np.reshape(runs, (5, -1, 3)), axis=1).mean(axis=0)
        slowest = max(run[2] for run in runs)
        row(f"`{method}`", f"{topics:.3f}", f"{weights:.3f}", f"{ms:.1f}", f"{slowest:.0f}")


def race(moments, starts, clock):
    """The seconds that tensorly takes for `starts`, and ours to get as low from the same ones."""
    from tensorly.cp_tensor import CPTensor
    from tensorly.decomposition import constrained_parafac

    def residual(factors):
        return np.linalg.norm(moments.third - np.einsum("ja,jb,jc->abc", *factors))

    def with_tensorly(start):
        init = CPTensor((None, list(start.mT.copy())))
        fit = constrained_parafac(moments.third, start.shape[1], init=init, non_negative=True)
        return np.array(fit.factors).mT

    theirs, their_seconds = clocked(lambda: [*map(with_tensorly, starts.swapaxes(0, 1))], clock)
    goal = min(map(residual, theirs)) * (1 + 1e-6)
    for sweeps in np.unique(np.geomspace(5, 3000, 30).astype(int)):
        (ours, _), seconds = clocked(
            partial(alternate, moments, starts, Admm(), 0, sweeps, 0), clock
        )
        if min(map(residual, ours.swapaxes(0, 1))) <= goal:
            return their_seconds, seconds
    return their_seconds, np.inf


def tensorly(arguments):
    """The same random starts, on a tensor scaled to norm one. tensorly keeps its defaults."""
    title = "AO-ADMM, to the lowest residual that tensorly reaches from the same starts (5 trials)"
    table(title, "Problem", "Starts", "tensorly ms", "momlit ms", "Median ratio", "Lowest ratio")
    rng = np.random.default_rng(arguments.seed)
    problems = {
        "k = 4, d = 8, sample": (4, lambda: table_one_problem(8, rng)[1]),
        "k = 4, d = 8, exact": (4, lambda: exact_moments(uniform_mixture(4, 8, rng))),
        "k = 10, d = 30, exact": (10, lambda: exact_moments(uniform_mixture(10, 30, rng))),
    }
    for name, (k, draw) in problems.items():
        for count in (1, 8):
            times = []
            for _ in range(5):
                first, second, third = draw().to_dense()
                moments = DenseMoments(first, second, third / np.linalg.norm(third))
                starts = rescaled(moments, rng.random((3, count, k, len(first))))
                times.append(race(moments, starts, arguments.clock))
            theirs, ours = 1000 * np.transpose(times)
            figures = np.median(theirs), np.median(ours), *np.quantile(theirs / ours, [0.5, 0])
            row(name, str(count), *(f"{figure:.1f}" for figure in figures))


def read_counts(path):
    from momlit.corpus.reading import read_corpus

    return read_corpus(path, text="text").counts


def fit_alone(counts, method, clock):
    """The seconds, the coherence and the peak megabytes of a process that fits 20 topics."""
    from momlit.evaluation.metrics import npmi

    moments = estimate_moments(counts, "token-weighted")
    decompose(moments, 2, "svtd")  # compiling is not timed
    found, seconds = clocked(partial(decompose, moments, 20, method), clock)
    megabytes = peak_megabytes()
    return seconds, npmi(found.as_probabilities().topics, counts).mean(), megabytes


def large(arguments):
    """Every method but newton on a real corpus, each in a process of its own."""
    counts = apart(read_counts, arguments.data / "20newsgroups.jsonl.gz")
    title = "20 Newsgroups, k = 20: {:,} documents, {:,} words".format(*counts.shape)
    table(title, "Method", "Seconds", "NPMI", "Peak MB")
    for method in (method for method in arguments.methods if method != "newton"):
        seconds, npmi, peak = apart(fit_alone, counts, method, arguments.clock)
        row(f"`{method}`", f"{seconds:.2f}", f"{npmi:.3f}", f"{peak:.0f}")


def main():
    parts = {part.__name__: part for part in (small, tensorly, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cpu-time", action="store_true", help="time the CPU, not the wall")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    arguments.clock = "cpu" if arguments.cpu_time else "wall"
    for name in arguments.parts:
        parts[name](arguments)


if __name__ == "__main__":
    main()
