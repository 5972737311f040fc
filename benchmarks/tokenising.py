"""Time `Corpus.from_texts` against scikit-learn's `CountVectorizer`, each with its defaults.

python benchmarks/tokenising.py DATA_FOLDER [--repeats 3] [--only imdb ...]
"""

import argparse
import gzip
import json
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import rjieba
from sklearn.feature_extraction.text import CountVectorizer

from momlit.corpus.corpus import Corpus, as_corpus


def seconds(call: Callable[[], object], repeats: int) -> tuple[float, float]:
    """The median wall time and CPU time of a call."""
    walls, cpus = [], []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        call()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    return median(walls), median(cpus)


def compare(name: str, texts: list[str], repeats: int) -> None:
    """Print one corpus's rows. Chinese gets a second, as the default peer does not segment it."""
    corpus = Corpus.from_texts(texts)
    wall, cpu = seconds(lambda: Corpus.from_texts(texts), repeats)
    one, _ = seconds(lambda: as_corpus([texts[0][:300]], corpus.vocabulary, corpus.settings), 200)
    peers = {name: CountVectorizer()}
    if "zh" in corpus.settings.languages:
        peers[f"{name}, peer with jieba"] = CountVectorizer(
            tokenizer=rjieba.cut, token_pattern=None
        )
    for label, peer in peers.items():
        peer_wall, peer_cpu = seconds(lambda peer=peer: peer.fit_transform(texts), repeats)
        print(
            f"| {label} | {corpus.summary.tokens_read:,} | {wall:.3f} | {peer_wall:.3f} "
            f"| {peer_wall / wall:.1f} | {peer_cpu / cpu:.1f} | {1000 * one:.2f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of .jsonl.gz files with a text field")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="+", help="the corpora to time")
    arguments = parser.parse_args()
    print(
        "| Corpus | Tokens | momlit (s) | CountVectorizer (s) | Times as fast | By CPU time "
        "| One short text (ms) |\n| --- | ---: | ---: | ---: | ---: | ---: | ---: |"
    )
    for path in sorted(arguments.data.glob("*.jsonl.gz")):
        name = path.name.removesuffix(".jsonl.gz")
        if arguments.only is None or name in arguments.only:
            with gzip.open(path) as lines:
                compare(name, [json.loads(line)["text"] for line in lines], arguments.repeats)


if __name__ == "__main__":
    main()
