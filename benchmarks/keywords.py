"""Accuracy from three keywords a label, beside topica: python benchmarks/keywords.py DATA

The keywords are picked on a quarter of a corpus. Every library then fits other documents, without
their labels, and is right where a document's leading topic is its label.
"""

import warnings
from copy import copy
from typing import Any

import numpy as np
import topica
from common import parser_for, row, table, timed
from embeddings import labelled

from momlit import LDA, Corpus, SingleTopicModel, TopicModel

Frame = dict[str, list[str]]
PEERS = topica.KeyATM, topica.SeededLDA
OURS = "Default", "LDA", "Single", 'Default, k = "auto"'
COLUMNS = *OURS, "keyATM", "Seeded LDA", "Better peer", "Counting"


def pick_keywords(records: list[dict[str, Any]]) -> Frame:
    """For each label, the three words whose presence best predicts it, by F1."""
    corpus = Corpus.from_texts([record["text"] for record in records])
    labels, present = np.array([str(record["label"]) for record in records]), corpus.counts > 0
    plain, frame = np.array([word.isalpha() for word in corpus.vocabulary]), {}
    for label in np.unique(labels).tolist():
        own = labels == label
        f1 = plain * present[own].sum(axis=0) / (present.sum(axis=0) + own.sum())
        frame[label] = [corpus.vocabulary[r] for r in np.argsort(-f1, kind="stable")[:3]]
    return frame


def case(records: list[dict[str, Any]], size: int) -> tuple[Frame, list[str], np.ndarray]:
    """A code frame, up to `size` other texts, and the numbers of their labels in the frame."""
    frame = pick_keywords(records[: len(records) // 4])
    rest = records[len(records) // 4 :][:size]
    numbers = {label: j for j, label in enumerate(frame)}
    labels = np.array([numbers.get(str(record["label"]), -1) for record in rest])
    return frame, [record["text"] for record in rest], labels


def ours(model: Any, texts: list[str]) -> np.ndarray:
    return model.fit_transform(texts).argmax(axis=1)


def by_counting(frame: Frame, corpus: Corpus, labels: np.ndarray) -> float:
    """The accuracy of the label with most keywords. Ties go to the commonest label among them."""
    marks = np.array([np.isin(corpus.vocabulary, words) for words in frame.values()])
    sizes = np.bincount(labels[labels >= 0], minlength=len(frame)) / (len(labels) + 1)
    return float(((corpus.counts @ marks.T.astype(int) + sizes).argmax(axis=1) == labels).mean())


def by_peer(kind: Any, frame: Frame, corpus: Corpus) -> np.ndarray:
    """A peer's leading topics. It gets momlit's words, and the topics whose keywords occur."""
    words, counts, known = np.array(corpus.vocabulary), corpus.counts, set(corpus.vocabulary)
    tokens = np.split(words[np.repeat(counts.indices, counts.data)], counts.sum(axis=1).cumsum())
    rows = np.flatnonzero(counts.sum(axis=1))
    usable = {name: [word for word in own if word in known] for name, own in frame.items()}
    model = kind({name: own for name, own in usable.items() if own})
    model.fit([tokens[i].tolist() for i in rows])
    leading, numbers = np.zeros(len(corpus), int), np.flatnonzero(list(map(len, usable.values())))
    leading[rows] = numbers[np.argmax(model.doc_topic, axis=1)]
    return leading


def measure(frame: Frame, texts: list[str], labels: np.ndarray) -> tuple[list[float], list[float]]:
    """Eight accuracies, and the CPU seconds of momlit by default and by LDA, and of both peers."""
    k, corpus = len(frame), Corpus.from_texts(texts, keywords=frame)
    models = [
        TopicModel(k, keywords=frame, check=False, n_jobs=1),
        LDA(k, keywords=frame, n_jobs=1),
        SingleTopicModel(k, keywords=frame, n_jobs=1),
        TopicModel(keywords=frame, check=False, n_jobs=1),
    ]
    runs = [timed(lambda model=model: ours(model, texts), 3) for model in models]
    runs += [timed(lambda kind=kind: by_peer(kind, frame, corpus)) for kind in PEERS]
    scores = [float((run.result == labels).mean()) for run in runs]
    scores += [max(scores[-2:]), by_counting(frame, corpus, labels)]
    return scores, [run.cpu for run in (*runs[:2], *runs[-2:])]


def edit_times(records: list[dict[str, Any]]) -> list[float]:
    """CPU seconds to merge, split and drop, in a model of 20 topics."""
    corpus = Corpus.from_texts([record["text"] for record in records[:20_000]])
    model = TopicModel(20).fit(corpus)
    edits = (
        lambda model: model.merge([0, 1]),
        lambda model: model.split(0, corpus),
        lambda model: model.drop([0]),
    )
    return [len(corpus), *(timed(lambda e=edit: e(copy(model)), 3).cpu for edit in edits)]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--size", type=int, default=2000, help="the documents fitted in a corpus")
    given = parser.parse_args()
    warnings.simplefilter("ignore")  # some labels are rare enough to be called weak
    corpora, scores, seconds = labelled(given.data), [], {}
    table(f"Accuracy on up to {given.size:,} documents", "Corpus", "Labels", *COLUMNS)
    for name, records in corpora.items():
        frame, texts, labels = case(records, given.size)
        accuracies, seconds[name] = measure(frame, texts, labels)
        scores.append(accuracies)
        row(name, len(frame), *(f"{score:.3f}" for score in accuracies))
    row("Mean", "", *(f"{score:.3f}" for score in np.mean(scores, axis=0)))
    print(
        "\nThe default is `TopicModel` with a topic for each label. `LDA` and `SingleTopicModel` "
        'use no embeddings. With k = "auto", a document that a free topic leads counts as wrong.'
    )
    ratios = "keyATM / default", "keyATM / LDA"
    table("CPU seconds", "Corpus", "Default", "LDA", "keyATM", "Seeded LDA", *ratios)
    for name, times in seconds.items():
        row(name, *times, round(times[2] / times[0]), round(times[2] / times[1]))
    print("\nmomlit is timed from texts to shares with `check=False`, and the peers from tokens.")
    table("CPU seconds for an edit", "Corpus", "Documents", "Merge", "Split", "Drop")
    for name, records in corpora.items():
        if len(records) >= 15_000:
            row(name, *edit_times(records))


if __name__ == "__main__":
    main()
