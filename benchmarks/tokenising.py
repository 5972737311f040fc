"""Time `Corpus.from_texts` against scikit-learn's `CountVectorizer`, each with its defaults.

python benchmarks/tokenising.py DATA_FOLDER [--repeats 3] [--only imdb ...]
"""

import argparse
from pathlib import Path

import rjieba
from common import corpus_names, read_records, row, table, timed
from sklearn.feature_extraction.text import CountVectorizer

from momlit.corpus.corpus import Corpus
from momlit.corpus.inputs import as_corpus


def compare(name: str, texts: list[str], repeats: int) -> None:
    """Print one corpus's rows. Chinese gets a second, as the default peer does not segment it."""
    corpus = Corpus.from_texts(texts)
    _, wall, cpu, _ = timed(lambda: Corpus.from_texts(texts), repeats)
    one = timed(lambda: as_corpus([texts[0][:300]], corpus.vocabulary, corpus.settings), 200).wall
    peers = {name: CountVectorizer()}
    if "zh" in corpus.settings.languages:
        peers[f"{name}, peer with jieba"] = CountVectorizer(
            tokenizer=rjieba.cut, token_pattern=None
        )
    for label, peer in peers.items():
        _, peer_wall, peer_cpu, _ = timed(lambda peer=peer: peer.fit_transform(texts), repeats)
        figures = f"{wall:.3f} {peer_wall:.3f} {peer_wall / wall:.1f} {peer_cpu / cpu:.1f}"
        row(label, f"{corpus.summary.tokens_read:,}", *figures.split(), 1000 * one)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of .jsonl.gz files with a text field")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="+", help="the corpora to time")
    arguments = parser.parse_args()
    ratios = "Times as fast", "By CPU time", "One short text (ms)"
    table("", "Corpus", "Tokens", "momlit (s)", "CountVectorizer (s)", *ratios)
    for name in arguments.only or corpus_names(arguments.data):
        texts = [record["text"] for record in read_records(arguments.data, name)]
        compare(name, texts, arguments.repeats)


if __name__ == "__main__":
    main()
