"""The first call, many topics, and new documents: python benchmarks/costs.py DATA [--cases ...]

Each fit has a process of its own. Peak memory is that process's resident size, with the
interpreter, the libraries and the counts.
"""

import os
import tempfile
from pathlib import Path
from typing import Any

from common import apart, load_counts, parser_for, peak_megabytes, read_records, row, save, timed


def write_counts(folder: Path, name: str, path: Path) -> None:
    from scipy.sparse import save_npz

    save_npz(path, load_counts(folder, name)[0], compressed=False)


def first_calls(path: Path, cache: str) -> dict[str, float]:
    """The import and two fits in a new process, whose compiled kernels are in `cache`."""
    os.environ["NUMBA_CACHE_DIR"] = cache
    loading = timed(lambda: __import__("momlit").LDA)
    from scipy.sparse import load_npz

    counts = load_npz(path)
    first, second = (timed(lambda: loading.result(20).fit(counts)).wall for _ in range(2))
    return {"import": loading.wall, "first": first, "second": second}


def fit_alone(path: Path, k: int) -> dict[str, float]:
    from scipy.sparse import load_npz

    import momlit

    counts = load_npz(path)
    momlit.LDA(3).fit(counts[:300])
    timing = timed(lambda: momlit.LDA(k).fit(counts).n_components_, 3)
    return {"seconds": timing.wall, "megabytes": peak_megabytes(), "runs": timing.runs}


def new_documents(folder: Path, name: str, path: Path) -> dict[str, Any]:
    """Both libraries infer shares for momlit's topics, so that neither gets an easier model."""
    import numpy as np
    from scipy.sparse import load_npz
    from scipy.special import digamma
    from sklearn.decomposition import LatentDirichletAllocation

    import momlit

    counts, results = load_npz(path), {}
    n = counts.shape[0]
    some = np.random.default_rng(0).integers(n, size=200)
    rows = [counts[[i]] for i in some]

    def latency(model: Any, documents: list[Any]) -> float:
        return 1000 * np.median([timed(lambda d=d: model.transform(d)).wall for d in documents])

    records = read_records(folder, name)
    texts = [records[i]["text"] for i in some]
    for k in (20, 100):
        model = momlit.LDA(k).fit(counts)
        peer = LatentDirichletAllocation(k, max_iter=1, n_jobs=-1).fit(counts[:200])
        scaled = model.components_ * model.weights_[:, None] * counts.sum() + 1 / k
        peer.components_ = scaled
        peer.exp_dirichlet_component_ = np.exp(digamma(scaled) - digamma(scaled.sum(1))[:, None])
        reader = momlit.LDA(k).fit([record["text"] for record in records])
        results[k] = {
            "momlit": n / timed(lambda model=model: model.transform(counts), 5).wall,
            "sklearn": n / timed(lambda peer=peer: peer.transform(counts), 3).wall,
            "momlit_ms": latency(model, rows),
            "text_ms": latency(reader, [[text] for text in texts]),
            "sklearn_ms": latency(peer.set_params(n_jobs=None), rows),
        }
    return results


def main() -> None:
    cases = ["first", "topics", "transform"]
    parser = parser_for(__doc__)
    parser.add_argument("--cases", nargs="+", choices=cases, default=cases)
    parser.add_argument("--corpus", default="20newsgroups")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        apart(write_counts, given.data, given.corpus, path := Path(scratch, "counts.npz"))
        measure = {
            "first": lambda: {
                cache: apart(first_calls, path, scratch) for cache in ("empty", "filled")
            },
            "topics": lambda: {k: apart(fit_alone, path, k) for k in (20, 100, 500)},
            "transform": lambda: new_documents(given.data, given.corpus, path),
        }
        for case in (case for case in cases if case in given.cases):  # transform last: it runs here
            results = measure[case]()
            for name, figures in results.items():
                row(case, name, *(f"{key} {value:,.2f}" for key, value in figures.items()))
            # Saving loads numerical libraries, which would raise the peak of later children.
            result = {"corpus": given.corpus, "results": results}
            apart(save, given.results / "costs.json", case, result)


if __name__ == "__main__":
    main()
