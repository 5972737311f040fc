"""The clustering race: python benchmarks/clustering.py DATA --tweetopic PYTHON [--cases bbc ...]

PYTHON is the interpreter of an environment that holds tweetopic, which needs numpy 1:

    python -m venv /tmp/tweetopic && /tmp/tweetopic/bin/pip install tweetopic
"""

import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from common import LONG, corpus_names, load_counts, parser_for, row, save, size_of, table, timed
from scipy.sparse import csr_array, csr_matrix, save_npz
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import normalized_mutual_info_score

import momlit

SEEDS = 5
SLOW = {"imdb"}  # left to --full
Runs = list[tuple[float, Any]]  # the seconds of each fit, and each document's cluster


def ours(counts: csr_array, k: int, seed: int) -> Callable[[], Any]:
    model = momlit.SingleTopicModel(k, random_state=seed).fit(counts)
    return lambda: model.predict(counts)


def k_means(counts: csr_array, k: int, seed: int) -> Callable[[], Any]:
    model = KMeans(k, random_state=seed).fit(TfidfTransformer().fit_transform(csr_matrix(counts)))
    return lambda: model.labels_


def here(fit: Callable[..., Any], counts: csr_array, k: int) -> Runs:
    fit(counts[:: max(1, counts.shape[0] // 300)], 2, 0)  # imports and compilation
    runs = []
    for seed in range(SEEDS):
        timing = timed(lambda seed=seed: fit(counts, k, seed))
        runs.append((timing.wall, timing.result()))
        if timing.wall > LONG:
            break
    return runs


def gibbs_mixture(python: Path, counts: csr_array, k: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        source, output = Path(scratch, "counts.npz"), Path(scratch, "runs.json")
        save_npz(source, csr_matrix(counts), compressed=False)
        script = Path(__file__).with_name("gibbs_mixture.py")
        command = [python, script, source, str(k), str(SEEDS), output]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"tweetopic failed:\n{done.stderr[-2000:]}")
        return json.loads(output.read_text())


def summary(runs: Runs, labels: list[str]) -> dict[str, Any]:
    scores = [normalized_mutual_info_score(labels, clusters) for _, clusters in runs]
    seconds = np.median([seconds for seconds, _ in runs])
    spread = {"lowest": min(scores), "highest": max(scores), "runs": len(runs)}
    return {"seconds": seconds, "nmi": np.mean(scores), **spread}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--tweetopic", type=Path, metavar="PYTHON", help="without it, no mixture")
    parser.add_argument("--cases", nargs="+", metavar="CORPUS")
    parser.add_argument("--full", action="store_true", help=f"also {', '.join(SLOW)}")
    given = parser.parse_args()
    names = [name for name in corpus_names(given.data) if given.full or name not in SLOW]
    table("Clustering", "Corpus", "Contestant", "Seconds", "NMI")
    for name in given.cases or names:
        counts, labels = load_counts(given.data, name, min_df=3)
        if labels is None:
            continue
        case = {"k": (k := len(set(labels))), **size_of(counts)}
        runs = {"momlit": here(ours, counts, k), "kmeans": here(k_means, counts, k)}
        if given.tweetopic:
            found = gibbs_mixture(given.tweetopic, counts, k)
            runs["gibbs"], case["tweetopic"] = found["runs"], found["version"]
        results = {key: summary(value, labels) for key, value in runs.items()}
        for key, result in results.items():
            row(name, key, f"{result['seconds']:.3f}", f"{result['nmi']:.3f}")
        save(given.results / "clustering.json", name, case | {"results": results})


if __name__ == "__main__":
    main()
