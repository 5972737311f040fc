"""The clustering race, by words alone: python benchmarks/clustering.py DATA [--cases bbc ...]"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from common import LONG, corpus_names, load_counts, parser_for, row, save, size_of, table, timed
from contestants import token_lists
from scipy.sparse import csr_array, csr_matrix
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import adjusted_mutual_info_score
from topica import GSDMM

import momlit

SEEDS = 5
SLOW = {"imdb"}  # left to --full
Clustering = Callable[[int], Any]  # from a seed to each document's cluster


def ours(counts: csr_array, k: int) -> Clustering:
    return lambda seed: momlit.SingleTopicModel(k, random_state=seed).fit(counts).predict(counts)


def k_means(counts: csr_array, k: int) -> Clustering:
    weighting, rows = TfidfTransformer(), csr_matrix(counts)
    return lambda seed: KMeans(k, random_state=seed).fit_predict(weighting.fit_transform(rows))


def gibbs_mixture(counts: csr_array, k: int) -> Clustering:
    documents = list(token_lists(counts))

    def clusters(seed: int) -> Any:
        model = GSDMM(k, seed=seed)
        with warnings.catch_warnings(action="ignore"):  # that it uses all k clusters
            model.fit(documents, progress=False)
        return model.doc_cluster

    return clusters


CONTESTANTS = {"momlit": ours, "gibbs": gibbs_mixture, "kmeans": k_means}


def measure(clustering: Clustering, labels: list[str]) -> dict[str, Any]:
    runs = []
    while len(runs) < SEEDS and not (runs and runs[0].wall > LONG):
        runs.append(timed(lambda: clustering(len(runs))))
    scores = [adjusted_mutual_info_score(labels, run.result) for run in runs]
    seconds = np.median([run.wall for run in runs])
    return {"seconds": seconds, "ami": np.mean(scores), "runs": len(runs)}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--cases", nargs="+", metavar="CORPUS")
    parser.add_argument("--full", action="store_true", help=f"also {', '.join(SLOW)}")
    given = parser.parse_args()
    names = [name for name in corpus_names(given.data) if given.full or name not in SLOW]
    table("Clustering", "Corpus", "Contestant", "Seconds", "AMI")
    for name in given.cases or names:
        counts, labels = load_counts(given.data, name, min_df=3)
        if labels is None:
            continue
        k, results = len(set(labels)), {}
        for key, contestant in CONTESTANTS.items():
            contestant(counts[:: max(1, counts.shape[0] // 300)], 2)(0)  # imports and compilation
            found = results[key] = measure(contestant(counts, k), labels)
            row(name, key, f"{found['seconds']:.3f}", f"{found['ami']:.3f}")
        case = {"k": k, **size_of(counts), "results": results}
        save(given.results / "clustering.json", name, case)


if __name__ == "__main__":
    main()
