"""Agreement with labels, beside BERTopic: python benchmarks/embeddings.py DATA --bertopic PYTHON

PYTHON belongs to an environment with bertopic. Without it, momlit runs alone.
"""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from common import apart, corpus_names, parser_for, peak_megabytes, read_records, row, table, timed
from sklearn.metrics import adjusted_mutual_info_score

from momlit import TopicModel

MINILM, SIZES = "Xenova/all-MiniLM-L6-v2", (2000, 300)
SOURCES = None, "auto", MINILM
HEADER = (
    "Words",
    "Default",
    "MiniLM",
    "BERTopic",
    "Default, s",
    "MiniLM, s",
    "Its encoding, s",
    "Its fit, s",
)


def labelled(folder: Path) -> dict[str, list[dict[str, Any]]]:
    """The corpora whose labels are subjects, in a random order. Two labels are a sentiment."""
    corpora = {name: read_records(folder, name) for name in corpus_names(folder)}
    return {
        name: [records[i] for i in np.random.default_rng(1).permutation(len(records))]
        for name, records in corpora.items()
        if len({record.get("label") for record in records}) > 2
    }


def ask(peer: Any, texts: list[str], k: int) -> dict[str, Any]:
    if peer is None:
        return {"topics": [0] * len(texts), "encoding": np.nan, "fitting": np.nan}
    print(json.dumps({"texts": texts, "k": k}), file=peer.stdin, flush=True)
    return json.loads(peer.stdout.readline())


def measure(records: list[dict[str, Any]], peer: Any) -> list[float]:
    """The four agreements, then the four times. MiniLM's is with its vectors in the cache."""
    texts, labels = ([record[key] for record in records] for key in ("text", "label"))
    k = len(set(labels))
    found = [TopicModel(k, embeddings=source).fit(texts).predict(texts) for source in SOURCES]
    models = [TopicModel(k, embeddings=source) for source in SOURCES[1:]]
    seconds = [timed(lambda model=model: model.fit_transform(texts), 3).wall for model in models]
    theirs = ask(peer, texts, k)
    scores = [adjusted_mutual_info_score(labels, topics) for topics in (*found, theirs["topics"])]
    return [*scores, *seconds, theirs["encoding"], theirs["fitting"]]


def million(folder: Path) -> tuple[float, float]:
    """Seconds and peak megabytes for a million distinct texts, each the halves of two titles."""
    titles = [record["text"].split() for record in read_records(folder, "stackoverflow")]
    first = np.random.default_rng(0).integers(len(titles), size=10**6)
    second = (first + np.random.default_rng(1).integers(1, 500, size=10**6)) % len(titles)
    texts = [" ".join(titles[a][:5] + titles[b][-5:]) for a, b in zip(first, second, strict=True)]
    return timed(lambda: TopicModel(20).fit(texts)).wall, peak_megabytes()


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--bertopic", type=Path, metavar="PYTHON")
    given = parser.parse_args()
    if "stackoverflow" in corpus_names(given.data):
        seconds, megabytes = apart(million, given.data)
        table("A million short texts, k = 20", "Step", "Seconds", "Peak MB")
        row("`TopicModel.fit`, from the texts", seconds, round(megabytes))
    corpora, peer = labelled(given.data), None
    if given.bertopic:
        # Without -P, our kernels.py would hide the package of that name.
        command = [given.bertopic, "-P", Path(__file__).with_name("bertopic_peer.py")]
        peer = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    measure(next(iter(corpora.values()))[-300:], peer)  # compilation is timed for nobody
    for size in SIZES:
        table(f"AMI with k given, and seconds, on up to {size:,} documents", "Corpus", *HEADER)
        english = []
        for name, records in corpora.items():
            figures = measure(records[:size], peer)
            english += [] if name.endswith("_zh") else [figures]
            row(name, *(f"{figure:.3f}" for figure in figures))
        row("Mean, English", *(f"{figure:.3f}" for figure in np.mean(english, axis=0)))
    print(
        "\nThe first four columns are `TopicModel` with no embeddings, with its default and with "
        "MiniLM, and BERTopic with MiniLM, its UMAP and k-means. The default's time is from "
        "texts to shares. MiniLM's is the same, with its vectors already in the cache. BERTopic's "
        "time is split into encoding and the rest."
    )
    if peer:
        peer.communicate()


if __name__ == "__main__":
    main()
