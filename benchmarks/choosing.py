"""Measure the automatic choice of k and of the model, and the stability scores and intervals.

python benchmarks/choosing.py DATA_FOLDER [--only planted real trust themes coverage stability]
    [--corpora 60]

Costs are ratios of CPU time on one thread.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from common import corpus_names, read_records, table, timed
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_mutual_info_score

from momlit.analysis.themes import themes
from momlit.corpus.corpus import Corpus
from momlit.evaluation.intervals import assess
from momlit.evaluation.stability import split_half
from momlit.fitting.fitted import FittedTopics
from momlit.fitting.inference import infer
from momlit.fitting.pipeline import fit_topics
from momlit.mixture.distance import match_topics, matched_error
from momlit.mixture.generator import random_mixture, simulate
from momlit.mixture.model import Mixture, normalised


class Setting(NamedTuple):
    k: int
    words: int
    documents: int
    length: int
    alpha0: float

    @property
    def model(self) -> str:
        return "lda" if self.alpha0 else "single"

    def draw(self, seed: int) -> tuple[Mixture, csr_array]:
        truth = random_mixture(self.k, self.words, 0.1 if self.words > 8 else 0.5, seed)
        lengths = np.random.default_rng([seed, 1]).poisson(self.length, self.documents)
        return truth, simulate(truth, lengths, self.alpha0, np.random.default_rng([seed, 2]))


SETTINGS = [
    Setting(5, 300, 1000, 30, 0.0),
    Setting(10, 500, 3000, 6, 0.0),
    Setting(3, 8, 5000, 10, 0.0),
    Setting(5, 300, 1000, 30, 1.0),
    Setting(10, 1000, 3000, 50, 1.0),
    Setting(5, 200, 5000, 10, 0.5),
    Setting(5, 200, 20_000, 5, 0.5),
    Setting(5, 200, 2000, 60, 3.0),
    Setting(3, 8, 5000, 20, 1.0),
]


def cost(call: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    """The result of a call on one thread, and its CPU seconds."""
    timing = timed(lambda: call(*arguments, **options, n_jobs=1))
    return timing.result, timing.cpu


def show(title: str, headings: str, rows: Iterator[list[Any]]) -> None:
    table(title, *headings.split(" | "), rows=rows)


def varied_corpus(k: int, seed: int) -> tuple[Mixture, csr_array, str]:
    """k topics, with the vocabulary, sizes, lengths, weights and model drawn at random."""
    rng = np.random.default_rng([k, seed])
    d = rng.choice([d for d in (8, 100, 500, 2000, 5000) if d >= (2 if k < 5 else 6) * k])
    length, alpha0 = rng.choice([10, 30, 100]), rng.choice([0, 0, 0, 0.3, 1, 3])
    n = max(1000, k * rng.choice([100, 200, 400])) * (2 if length == 10 else 1)
    base = normalised((np.arange(d) + 10.0) ** -rng.integers(2))  # flat, or Zipf's law
    topics = rng.dirichlet(d * base * (rng.choice([0.02, 0.1]) if d > 8 else 0.5), k)
    weights = rng.choice([rng.uniform(1, 3, k), rng.gamma(5, size=k), np.arange(1, k + 1) ** -0.6])
    truth = Mixture(topics, normalised(weights))
    lengths = rng.choice([rng.poisson(length, n), np.ceil(length * rng.lognormal(-0.32, 0.8, n))])
    return truth, simulate(truth, lengths, alpha0, rng), "lda" if alpha0 else "single"


def planted_rows(corpora: int) -> Iterator[list[Any]]:
    sizes, everything = (3, 5, 10, 20, 30, 50), []

    def summary(name: Any, results: list[tuple[bool, bool, bool, float]]) -> list[Any]:
        exact, model, findable, fits = map(np.array, zip(*results, strict=True))
        counts = exact, exact[findable], model
        return [name, *(f"{c.sum()}/{len(c)}" for c in counts), np.median(fits), fits.max()]

    for k in sizes:
        results = []
        for seed in range(max(1, corpora // len(sizes))):
            truth, counts, model = varied_corpus(k, seed)
            given, once = cost(fit_topics, counts, k, model=model)
            found, seconds = cost(fit_topics, counts, "auto", model="auto")
            findable = matched_error(truth, given.topics).max() < 0.5
            results.append((found.n_topics == k, found.model == model, findable, seconds / once))
        everything += results
        yield summary(k, results)
    yield summary("all", everything)


def shuffled_texts(folder: Path, name: str) -> list[str]:
    records = read_records(folder, name)
    return [records[i]["text"] for i in np.random.default_rng(1).permutation(len(records))]


def default_fit(corpus: Corpus, k: int | str = "auto", **options: Any) -> FittedTopics:
    return fit_topics(corpus, k, **({"model": "auto", "embeddings": "auto"} | options))


def real_rows(folder: Path) -> Iterator[list[Any]]:
    def outcome(texts: list[str]) -> str:
        fitted = default_fit(corpus := Corpus.from_texts(texts))
        solid = (split_half(fitted, corpus)["trust"] == "solid").sum()
        return f"{fitted.n_topics} {fitted.model}, {solid} solid"

    for name in corpus_names(folder):
        texts = shuffled_texts(folder, name)
        for some in [texts[:300], texts] if len(texts) > 300 else [texts]:
            fitted = default_fit(corpus := Corpus.from_texts(some))  # encodes the texts, once
            _, seconds = cost(default_fit, corpus)
            _, once = cost(default_fit, corpus, fitted.n_topics, model=fitted.model)
            marks, halves = cost(split_half, fitted, corpus)
            fewer = default_fit(Corpus.from_texts(some[:-1]))
            yield [
                name,
                len(some),
                f"{fitted.n_topics} {fitted.model}, {(marks['trust'] == 'solid').sum()} solid",
                f"{fewer.n_topics} {fewer.model}",
                outcome(some * 5) if len(some) <= 300 else "",
                seconds - once + halves,
                (seconds - once + halves) / once,
            ]


def come_back(fitted: FittedTopics, fresh: FittedTopics) -> np.ndarray:
    """Whether each topic has a cosine of 0.7 or more with one of `fresh`."""
    _, ours, theirs = np.intersect1d(fitted.vocabulary, fresh.vocabulary, return_indices=True)
    one, other = (f.topics / np.linalg.norm(f.topics, axis=1)[:, None] for f in (fitted, fresh))
    return (one[:, ours] @ other[:, theirs].T).max(axis=1) >= 0.7


def trust_rows(folder: Path) -> Iterator[list[Any]]:
    def summary(name: str, marks: np.ndarray, assessed: np.ndarray, back: np.ndarray) -> list[Any]:
        groups = (back[marks == mark] for mark in ("solid", "borderline", "unstable"))
        opposed = (marks != assessed) & (marks != "borderline") & (assessed != "borderline")
        counts = (f"{c.sum()}/{len(c)}" for c in (*groups, marks == assessed))
        return [name, *counts, int(opposed.sum())]

    everything = []
    for name in corpus_names(folder):
        texts = shuffled_texts(folder, name)
        size = min(2000, len(texts) // 2)
        fitted = default_fit(corpus := Corpus.from_texts(texts[:size]))
        others = Corpus.from_texts(texts[size : 2 * size])
        back = come_back(fitted, default_fit(others, fitted.n_topics, model=fitted.model))
        marks = split_half(fitted, corpus)["trust"]
        everything.append((marks, assess(fitted, corpus)["trust"], back))
        yield summary(name, *everything[-1])
    yield summary("all", *map(np.concatenate, zip(*everything, strict=True)))


def theme_rows(folder: Path) -> Iterator[list[Any]]:
    records = read_records(folder, "20newsgroups")
    families = [
        "religion" if "religion" in label or "atheism" in label else label.split(".")[0]
        for label in (record["label"] for record in records)
    ]
    corpus = Corpus.from_texts([record["text"] for record in records])
    for embeddings in "auto", None:
        many, six = (default_fit(corpus, k, embeddings=embeddings) for k in ("auto", 6))
        grouped = infer(many, corpus) @ np.eye(6)[themes(many, corpus, 6)["theme"]]
        leading = grouped.argmax(axis=1), infer(six, corpus).argmax(axis=1)
        scores = (f"{adjusted_mutual_info_score(families, found):.3f}" for found in leading)
        yield [str(embeddings), many.n_topics, *scores]


def coverage_rows(corpora: int) -> Iterator[list[Any]]:
    for setting in SETTINGS:
        covered = []
        for seed in range(max(1, 2 * corpora // setting.k)):
            truth, counts = setting.draw(seed)
            fitted = fit_topics(counts, setting.k, model=setting.model)
            found = assess(fitted, counts, n_resamples=5)
            found = found.take(match_topics(truth.topics, fitted.topics))
            low, high = found["weight_low"], found["weight_high"]
            covered += list((low <= truth.weights) & (truth.weights <= high))
        yield [*setting, len(covered), np.mean(covered)]


def shuffled(counts: csr_array, seed: int) -> csr_array:
    """The same words and lengths, dealt to the documents at random."""
    cells = counts.tocoo()
    words = np.random.default_rng(seed).permutation(np.repeat(cells.col, cells.data))
    return csr_array((np.ones(len(words)), (np.repeat(cells.row, cells.data), words)), counts.shape)


def stability_rows() -> Iterator[list[Any]]:
    for setting in SETTINGS:
        planted, surplus, noise = [], [], []
        for seed in range(3):
            truth, counts = setting.draw(seed)
            fitted = fit_topics(counts, setting.k * 8 // 5, model=setting.model)
            scores = assess(fitted, counts, n_resamples=5)["stability"]
            partners = match_topics(truth.topics, fitted.topics)
            planted.append(scores[partners].min())
            surplus.append(np.delete(scores, partners).max())
            counts = shuffled(counts, seed)
            fitted = fit_topics(counts, setting.k, model=setting.model)
            noise.append(split_half(fitted, counts)["stability"].max())
        yield [*setting, min(planted), max(surplus), max(noise)]


def main() -> None:
    parts = ["planted", "real", "trust", "themes", "coverage", "stability"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--corpora", type=int, default=60)
    options = parser.parse_args()
    fit_topics(SETTINGS[3].draw(0)[1], "auto", model="auto")  # loads the kernels
    setting = "k | words | documents | length | α0"
    if "planted" in options.only:
        headings = "k | exact k | where a fit given k loses no topic | right model"
        show("Planted", f"{headings} | median cost, in fits | most", planted_rows(options.corpora))
    if "real" in options.only:
        headings = "corpus | documents | default | less one row | five copies of each"
        costs = "choosing and checking, CPU seconds | in fits"
        show("Real", f"{headings} | {costs}", real_rows(options.folder))
    if "trust" in options.only:
        headings = (
            "corpus | solid | borderline | unstable | same mark from `assess` | opposite mark"
        )
        title = "Topics that come back from fresh documents, with a cosine of 0.7"
        show(title, headings, trust_rows(options.folder))
    if "themes" in options.only:
        headings = "embeddings | topics | six themes | a fit of six topics"
        show("AMI with the six families of 20 Newsgroups", headings, theme_rows(options.folder))
    if "coverage" in options.only:
        show("90% intervals", f"{setting} | intervals | covered", coverage_rows(options.corpora))
    if "stability" in options.only:
        headings = "least planted | greatest surplus | greatest on shuffled words"
        show("Stability", f"{setting} | {headings}", stability_rows())


if __name__ == "__main__":
    main()
