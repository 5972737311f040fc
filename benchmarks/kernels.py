"""The kernels against this machine's limits: python benchmarks/kernels.py DATA [--cases ...]

The limits are measured on all cores, as the best of several runs: reading an array far larger than
the caches, and BLAS's product of float32 matrices. A kernel's time includes making its output.
"""

from typing import Any

import numpy as np
from common import load_counts, parser_for, row, save, size_of, table, timed
from numba import njit
from scipy.sparse import csr_array

from momlit.engine.choice import open_engine
from momlit.engine.threads import count_threads, in_threads
from momlit.mixture.generator import random_mixture, simulate


@njit(nogil=True, fastmath=True)
def _total(values: np.ndarray) -> float:
    total = np.float32(0)
    for place in range(len(values)):
        total += values[place]
    return total


def limits() -> dict[str, float]:
    """Gigabytes read from memory, and billions of operations, in a second."""
    threads, large = count_threads(-1), np.ones(2**28, np.float32)
    parts, square = np.array_split(large, threads), large[: 2048**2].reshape(2048, 2048)
    other = square.copy()
    reading = min(timed(lambda: [*in_threads(_total, parts, threads)]).wall for _ in range(7))
    product = min(timed(lambda: square @ other).wall for _ in range(7))
    return {"gigabytes": large.nbytes / reading / 1e9, "gigaflops": 2 * 2048**3 / product / 1e9}


def measure(counts: csr_array, k: int) -> dict[str, Any]:
    """For each non-zero count, a kernel reads 8 bytes and moves some rows of k float32 numbers."""
    engine, rng = open_engine(counts), np.random.default_rng(0)
    topics, prior = rng.random((counts.shape[1], k), np.float32), np.full((1, k), 0.1, np.float32)
    shares = {id(b): np.ones((len(b.lengths), k), np.float32) for b in engine.blocks}
    kernels = {  # the step, the multiply-adds for each count and topic, and the rows moved
        "X @ B": (lambda b: b.times(topics), 1, 1),
        "X.T @ B": (lambda b: b.transpose_times(shares[id(b)]), 1, 2),
        "E step": (lambda b: b.e_step(topics, prior, 1, 0.0), 9, 3),
    }
    results = {}
    for name, (step, multiply_adds, rows) in kernels.items():
        seconds = timed(lambda step=step: [*engine.map(step)], 15).wall
        results[name] = {
            "seconds": seconds,
            "gigabytes": counts.nnz * (8 + 4 * k * rows) / seconds / 1e9,
            "gigaflops": counts.nnz * 2 * k * multiply_adds / seconds / 1e9,
        }
    return results


def main() -> None:
    parser = parser_for(__doc__)
    cases = ["20newsgroups:32", "20newsgroups:112", "planted:112"]
    parser.add_argument(
        "--cases", nargs="+", default=cases, help="CORPUS:K, with K a multiple of 16"
    )
    given, most = parser.parse_args(), limits()
    table("Kernels", "Case", "Kernel", "Seconds", "GB/s", "GFLOP/s")
    row("The machine", "", "", *most.values())
    for case in given.cases:
        name, k = case.split(":")[0], int(case.split(":")[1])
        if name == "planted":  # topics too large for the caches
            counts = simulate(random_mixture(20, 200_000), np.full(50_000, 100), alpha0=1.0)
        else:
            counts, _ = load_counts(given.data, name)
        results = measure(counts, k)
        for kernel, found in results.items():
            row(case, kernel, f"{found['seconds']:.4f}", found["gigabytes"], found["gigaflops"])
        result = {"corpus": name, "k": k, **size_of(counts), "limits": most, "results": results}
        save(given.results / "kernels.json", case, result)


if __name__ == "__main__":
    main()
