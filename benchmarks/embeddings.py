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
        return dict.fromkeys(("topics", "own"), [0] * len(texts)) | {
            "encoding": np.nan,
            "fitting": np.nan,
        }
    print(json.dumps({"texts": texts, "k": k}), file=peer.stdin, flush=True)
    return json.loads(peer.stdout.readline())


def measure(records: list[dict[str, Any]], peer: Any) -> list[float]:
    """With k given, four agreements and four times. Without, three agreements and two k."""
    texts, labels = ([record[key] for record in records] for key in ("text", "label"))
    k, theirs = len(set(labels)), ask(peer, texts, len(set(labels)))
    models = [TopicModel(k, embeddings=source, check=False) for source in SOURCES]
    found = [model.fit(texts).predict(texts) for model in models]
    seconds = [
        timed(lambda model=model: model.fit_transform(texts), 3).wall for model in models[1:]
    ]
    free = [TopicModel(embeddings=source, check=False).fit(texts) for source in SOURCES[1:]]
    own = [*(model.predict(texts) for model in free), theirs["own"]]
    scores = [adjusted_mutual_info_score(labels, z) for z in (*found, theirs["topics"], *own)]
    sizes = [free[0].n_components_, len(set(theirs["own"]))]
    return [*scores[:4], *seconds, theirs["encoding"], theirs["fitting"], *scores[4:], *sizes]


def show(title: str, header: Any, figures: dict[str, list[float]]) -> None:
    table(title, "Corpus", *header)
    english = [values for name, values in figures.items() if not name.endswith("_zh")]
    for name, values in (figures | {"Mean, English": np.mean(english, axis=0)}).items():
        row(name, *(value if isinstance(value, int) else f"{value:.3f}" for value in values))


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
        found = {name: measure(records[:size], peer) for name, records in corpora.items()}
        where = f"on up to {size:,} documents"
        show(
            f"AMI with k given, and seconds, {where}", HEADER, {n: f[:8] for n, f in found.items()}
        )
        header = "Default", "MiniLM", "BERTopic", "momlit's k", "BERTopic's k"
        show(f"AMI with each one's own k, {where}", header, {n: f[8:] for n, f in found.items()})
    print(
        "\nThe first four columns are `TopicModel` with no embeddings, with its default and with "
        "MiniLM, and BERTopic with MiniLM, its UMAP and k-means. The default's time is from "
        "texts to shares. MiniLM's is the same, with its vectors already in the cache. BERTopic's "
        "time is split into encoding and the rest. It does not check its topics, so momlit runs "
        "with `check=False`. With its own k, BERTopic has its defaults and then assigns its "
        "outliers by their embeddings."
    )
    if peer:
        peer.communicate()


if __name__ == "__main__":
    main()
