"""Are effects unbiased, do their intervals cover, and how do they compare with topica's STM?

    python benchmarks/effects.py DATA [--only planted stm speed mixing million] [--trials 100]

The planted corpora come from this file's own generator, and every estimate is made with fitted
topics. A bias is measured against the estimate with the true topics, which has none and shares the
luck of the draw. Times are CPU seconds.
"""

import tempfile
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from common import apart, load_counts, parser_for, peak_megabytes, row, table, timed
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.special import softmax

import momlit


@dataclass(frozen=True)
class Study:
    """A treatment moves `effect` of the mean share from topic 1 to topic 0."""

    documents: int
    length: int
    shares: str = "Dirichlet"  # or "logistic normal" or "single"
    authors: int = 0
    longer: int = 1  # the treated documents are so many times as long
    dense: bool = False  # every topic uses every word, in a Zipf order of its own
    effect: float = 0.2
    words: int = 500
    k: int = 5

    def __str__(self) -> str:
        notes = [f"{self.documents:,} × {self.length}", self.shares]
        notes += [f"{self.authors} authors"] * bool(self.authors)
        notes += [f"treated {self.longer} times as long"] * (self.longer > 1)
        notes += [f"{self.words:,} words"] * (self.words != 500) + ["dense topics"] * self.dense
        return ", ".join(notes)

    def means(self) -> np.ndarray:
        means = np.full((2, self.k), 0.6 / (self.k - 2))
        means[:, :2] = 0.2 + np.array([[-1, 1], [1, -1]]) * self.effect / 2
        return means


def draw_shares(study: Study, treated: np.ndarray, author: np.ndarray, rng: Any) -> np.ndarray:
    means, n = study.means(), study.documents
    if study.shares == "single":
        return rng.multinomial(1, means[treated]).astype(float)
    if study.shares == "logistic normal":
        mixing = 1.5 * np.eye(study.k)
        mixing[2, 3] = 1.0  # two topics go together
        noise, centres = rng.normal(size=(20_000, study.k)) @ mixing, np.log(means)
        for _ in range(10):  # move the centres until the mean shares are right
            centres += np.log(means / softmax(centres[:, None] + noise, axis=2).mean(axis=1))
        return softmax(centres[treated] + rng.normal(size=(n, study.k)) @ mixing, axis=1)
    own = means[treated]
    if study.authors:
        own = np.array([rng.dirichlet(10 * means[a % 2]) for a in range(study.authors)])[author]
    shares = rng.gamma(2 * own) + 1e-100
    return shares / shares.sum(axis=1, keepdims=True)


def draw_topics(study: Study, rng: Any) -> np.ndarray:
    if not study.dense:
        return rng.dirichlet(np.full(study.words, 50 / study.words), study.k)
    zipf = 1 / np.arange(1, study.words + 1)
    return rng.permuted(np.tile(zipf / zipf.sum(), (study.k, 1)), axis=1)


def draw_corpus(study: Study, topics: np.ndarray, rng: Any) -> momlit.Corpus:
    n = study.documents
    author = rng.integers(study.authors, size=n) if study.authors else np.arange(n)
    treated = author % 2
    lengths = rng.poisson(study.length * np.where(treated, study.longer, 1)).clip(min=1)
    tokens = rng.multinomial(lengths, draw_shares(study, treated, author, rng)).T
    rows = np.concatenate([np.repeat(np.arange(n), own) for own in tokens])
    words = [rng.choice(study.words, own.sum(), p=a) for own, a in zip(tokens, topics, strict=True)]
    counts = csr_array(
        (np.ones(len(rows), np.int32), (rows, np.concatenate(words))), (n, study.words)
    )
    metadata = {"treated": treated, "author": author, "placebo": rng.integers(2, size=n)[author]}
    return momlit.Corpus.from_counts(counts, metadata=metadata)


def matching(truth: np.ndarray, found: np.ndarray) -> np.ndarray:
    return linear_sum_assignment(np.abs(truth[:, None] - found).sum(axis=2))[1]


def trials_of(study: Study, trials: int) -> Iterator[tuple[np.ndarray, momlit.Corpus]]:
    for seed in range(1000, 1000 + trials):
        rng = np.random.default_rng(seed)
        yield (topics := draw_topics(study, rng)), draw_corpus(study, topics, rng)


def fit(study: Study, corpus: momlit.Corpus) -> Any:
    kind = momlit.SingleTopicModel if study.shares == "single" else momlit.LDA
    return kind(n_components=study.k).fit(corpus)


def term_of(found: momlit.Table, term: str) -> momlit.Table:
    return found.take(found["term"] == term)


STUDIES = [
    Study(300, 10),
    Study(300, 100),
    Study(1000, 10),
    Study(1000, 30),
    Study(1000, 100),
    Study(10_000, 10),
    Study(1000, 10, "logistic normal"),
    Study(1000, 100, "logistic normal"),
    Study(10_000, 20, "logistic normal"),
    Study(10_000, 50, "logistic normal"),
    Study(1000, 10, "single"),
    Study(2000, 20, authors=40),
    Study(1000, 10, longer=5),
    Study(1000, 10, words=2000),
    Study(3000, 30, dense=True),
]


def planted(trials: int) -> None:
    title = f"A planted difference of 0.20, in {trials} corpora of each kind"
    header = (
        "Bias",
        "Bias of averaged shares",
        "90% intervals cover",
        "5% tests of no effect reject",
    )
    table(title, "Documents × words", *header)
    for study in STUDIES:
        errors, shrunk, covered, rejected = [], [], [], []
        for topics, corpus in trials_of(study, trials):
            model, cluster = fit(study, corpus), "author" if study.authors else None
            found = model.effects(corpus, "treated + placebo", cluster=cluster, level=0.9)
            two, truth = matching(topics, model.components_)[:2], np.array([1, -1]) * study.effect
            real, shares = term_of(found, "treated").take(two), model.transform(corpus)[:, two]
            treated = np.array(corpus.metadata["treated"]) == 1
            plain = shares[treated].mean(axis=0) - shares[~treated].mean(axis=0)
            known = momlit.FittedTopics(topics, study.means().mean(axis=0))
            exact = term_of(
                momlit.effects(known, corpus, "treated + placebo", n_splits=0), "treated"
            )["estimate"][:2]
            errors.append((real["estimate"] - exact) * np.sign(truth))
            shrunk.append((plain - exact) * np.sign(truth))
            covered.append((real["low"] <= truth) & (truth <= real["high"]))
            rejected.append(term_of(found, "placebo")["p"] < 0.05)
        biases = (f"{np.mean(values):+.3f}" for values in (errors, shrunk))
        row(study, *biases, f"{np.mean(covered):.0%}", f"{np.mean(rejected):.1%}")


def by_stm(counts: csr_array, treated: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """STM's topics, and the effect of `treated` on each, with its low and high end: (3, k)."""
    import topica

    documents = [
        [f"w{r}" for r in np.repeat(x.indices, x.data)]
        for x in (counts[[i]] for i in range(len(treated)))
    ]
    corpus, design = topica.Corpus.from_documents(documents), treated[:, None].astype(float)
    model = topica.STM(k)
    model.fit(corpus, prevalence=design)
    found = topica.estimate_effect(model, design, corpus=corpus, nsims=25, ci=0.9)
    topics = np.zeros((k, counts.shape[1]))
    topics[:, [int(word[1:]) for word in model.vocabulary]] = model.topic_word
    return topics, np.array([[e.coef[1], e.ci_low[1], e.ci_high[1]] for e in found]).T


def against_stm(trials: int) -> None:
    title = f"Beside topica's STM, in {trials} corpora of each kind"
    table(title, "Documents × words", "RMSE, momlit", "RMSE, STM", "Bias, momlit", "Bias, STM")
    for study in (STUDIES[place] for place in (0, 2, 4, 6, 7, 5)):
        errors, truth = [], np.subtract(*study.means()[::-1])
        for topics, corpus in trials_of(study, trials):
            model = fit(study, corpus)
            ours = term_of(model.effects(corpus, "treated", n_splits=0), "treated")["estimate"]
            found, theirs = by_stm(corpus.counts, np.array(corpus.metadata["treated"]), study.k)
            both = ours[matching(topics, model.components_)], theirs[0, matching(topics, found)]
            errors.append((both - truth)[:, :2] * [1, -1])
        rmse, bias = np.sqrt(np.square(errors).mean(axis=(0, 2))), np.mean(errors, axis=(0, 2))
        row(study, *(f"{value:.3f}" for value in rmse), *(f"{value:+.3f}" for value in bias))


def race(counts: csr_array, labels: list[str], k: int = 20) -> tuple[float, float]:
    treated = (np.array(labels) == labels[0]).astype(int)
    corpus = momlit.Corpus.from_counts(counts, metadata={"treated": treated})
    ours = timed(lambda: momlit.LDA(n_components=k).fit(corpus).effects(corpus, "treated"), 5)
    return ours.cpu, timed(lambda: by_stm(counts, treated, k)).cpu


def speed(folder: Path) -> None:
    table("Fit and effects together, with 20 topics", "Corpus", "momlit (s)", "STM (s)", "Ratio")
    for name, step in (("bbc", 1), ("20newsgroups", 4), ("searchsnippets", 2)):
        counts, labels = load_counts(folder, name)
        ours, theirs = race(counts[::step], labels[::step])
        row(f"{name}, {len(labels[::step]):,} documents", ours, theirs, f"{theirs / ours:.0f}")


def mixing_errors(kind: Any, counts: csr_array, labels: np.ndarray, seed: int) -> list[float]:
    """The errors of shares_across and of averaged shares, in the fit's documents and new ones."""
    rng, parts = np.random.default_rng(seed), np.linspace(0.1, 0.9, 5)
    pair = rng.choice(np.unique(labels), 2, replace=False)
    size = min((labels == label).sum() for label in pair) // 2
    a, b = (rng.choice(np.flatnonzero(labels == x), (2, size), replace=False) for x in pair)
    counts = counts[:, counts[np.r_[a[0], b[0]]].sum(axis=0) > 0]
    model, errors = kind(n_components=2).fit(counts[np.r_[a[0], b[0]]]), []
    j = (model.transform(counts[a[0]]) - model.transform(counts[b[0]])).sum(axis=0).argmax()
    for one, other in zip(a, b, strict=True):
        mixed = counts[np.where(np.arange(size) < size * parts[:, None], one, other).ravel()]
        ours = model.shares_across(mixed, np.repeat(parts, size))["share"].reshape(2, -1)[j]
        plain = model.transform(mixed)[:, j].reshape(len(parts), size).mean(axis=1)
        errors += [np.abs(found - parts).mean() for found in (ours, plain)]
    return errors


def mixing(folder: Path) -> None:
    title = "Two labelled groups, mixed in known proportions: the median error over 20 pairs"
    header = "shares_across", "Averaged shares", "New documents: shares_across", "Averaged shares"
    table(title, "Corpus", "Model", *header)
    for name in (
        "bbc",
        "20newsgroups",
        "searchsnippets",
        "stackoverflow",
        "banking77",
        "thucnews_titles_zh",
    ):
        counts, labels = load_counts(folder, name)
        for kind in (momlit.LDA, momlit.SingleTopicModel):
            errors = [
                mixing_errors(kind, counts, np.array(labels), seed) for seed in range(100, 120)
            ]
            row(name, kind.__name__, *(f"{value:.3f}" for value in np.median(errors, axis=0)))


def write_million(folder: Path) -> None:
    study, rng = Study(50_000, 50, authors=10_000, words=10_000, k=20), np.random.default_rng(0)
    topics, words = draw_topics(study, rng), [f"w{r}" for r in range(study.words)]

    def shards() -> Iterator[momlit.Corpus]:
        for _ in range(20):
            part = draw_corpus(study, topics, rng)
            years = part.metadata.append_column("year", [rng.uniform(1990, 2020, len(part))])
            yield replace(part, vocabulary=words, metadata=years)

    momlit.write_corpus(shards(), folder / "corpus")
    fit(study, momlit.read_corpus(folder / "corpus")[:100_000]).save(folder / "model.momlit")


def read_million(folder: Path, question: str) -> tuple[float, float]:
    model, corpus = momlit.load(folder / "model.momlit"), momlit.read_corpus(folder / "corpus")
    calls = {
        "effects": lambda: model.effects(corpus, "treated + bs(year, df=4)", cluster="author"),
        "shares_over": lambda: model.shares_over(corpus, "year"),
        "wording": lambda: model.wording(corpus, "treated"),
        "correlations": lambda: model.correlations(corpus),
    }
    return timed(calls[question]).cpu, peak_megabytes()


def million() -> None:
    title = "A million documents of 50 words on disk, 20 topics, 10,000 clusters and a spline"
    table(title, "Call", "Seconds", "Peak memory (MB)")
    with tempfile.TemporaryDirectory() as folder:
        apart(write_million, Path(folder))
        for question in ("effects", "shares_over", "wording", "correlations"):
            seconds, megabytes = apart(read_million, Path(folder), question)
            row(question, seconds, f"{megabytes:.0f}")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument(
        "--only", nargs="+", choices=["million", "planted", "stm", "speed", "mixing"]
    )
    parser.add_argument("--trials", type=int, default=100, help="STM gets a fifth as many")
    given = parser.parse_args()
    parts = {
        "million": million,  # first, since a child inherits its parent's peak memory
        "planted": lambda: planted(given.trials),
        "stm": lambda: against_stm(max(given.trials // 5, 1)),
        "speed": lambda: speed(given.data),
        "mixing": lambda: mixing(given.data),
    }
    warnings.simplefilter("ignore")
    for name, part in parts.items():
        if name in (given.only or parts):
            part()


if __name__ == "__main__":
    main()
