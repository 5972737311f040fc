"""A subject that training never saw: python benchmarks/novelty.py DATA

One label of a corpus is kept out of training, and returned as 5% of a new batch. The same batch
without that label has nothing new in it.
"""

from collections import Counter
from typing import Any

import numpy as np
from common import parser_for, row, table
from embeddings import labelled
from sklearn.metrics import roc_auc_score

from momlit import Corpus, TopicModel

NEW, PER_NEW, FEWEST, TRAINING = 100, 19, 20, 6000  # documents
HEADER = "AUC", "Named", "False alarms", "Size / true size"


def telling_words(texts: list[str], is_new: np.ndarray) -> set[str]:
    """The 20 words that most set a label's documents apart from the others, by their G."""
    corpus = Corpus.from_texts(texts)
    holds = corpus.counts.sign()
    inside, overall = is_new @ holds + 1e-9, holds.sum(axis=0) + 1e-9
    scores = inside * np.log(inside / (overall * is_new.mean()))
    return {corpus.vocabulary[r] for r in np.argsort(-scores)[:20]}


def trial(texts: Any, is_new: Any, rng: np.random.Generator, **options: Any) -> list[float]:
    old, new = rng.permutation(texts[~is_new]), rng.permutation(texts[is_new])
    size = min(NEW, len(new), len(old) // 3 // PER_NEW)
    usual, training = old[: PER_NEW * size].tolist(), old[PER_NEW * size :][:TRAINING].tolist()
    model, batch = TopicModel(check=False, **options).fit(training), usual + new[:size].tolist()

    auc = roc_auc_score(np.arange(len(batch)) >= len(usual), model.novelty(batch))
    telling = telling_words(
        [*old[:TRAINING], *new], np.arange(len(old[:TRAINING]) + len(new)) >= len(old[:TRAINING])
    )
    themes = model.new_themes(batch).rows()
    named = [t["documents"] for t in themes if len(telling & set(t["words"].split()[:5])) >= 2]
    return [auc, bool(named), len(model.new_themes(usual)) > 0, sum(named) / size or np.nan]


def measure(records: list[dict[str, Any]], trials: int, seed: int, **options: Any) -> Any:
    texts, labels = (np.array([r[key] for r in records], object) for key in ("text", "label"))
    rng = np.random.default_rng(seed)
    large = sorted(label for label, size in Counter(labels).items() if size >= FEWEST)
    chosen = np.resize(rng.permutation(large), trials)
    return np.array([trial(texts, labels == label, rng, **options) for label in chosen])


def summarised(trials: Any) -> list[str]:
    auc, named, alarms, sizes = trials.T
    size = f"{np.nanmedian(sizes):.2f}" if named.any() else ""
    counts = (f"{column.sum():.0f} of {len(column)}" for column in (named, alarms))
    return [f"{auc.mean():.3f}", *counts, size]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--trials", type=int, default=10, help="for each corpus")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--topics", type=int, help="the default is to choose them")
    parser.add_argument("--words", action="store_true", help="fit without embeddings")
    given = parser.parse_args()
    options = {
        "n_components": given.topics or "auto",
        "embeddings": None if given.words else "auto",
    }

    table("A label that training never saw, as 5% of a new batch", "Corpus", *HEADER)
    results = {}
    for name, records in labelled(given.data).items():
        results[name] = measure(records, given.trials, given.seed, **options)
        row(name, *summarised(results[name]))
    english = [trials for name, trials in results.items() if not name.endswith("_zh")]
    row("English", *summarised(np.concatenate(english)))
    row("All", *summarised(np.concatenate(list(results.values()))))
    print(
        f"\nThe model is `TopicModel`, fitted to at most {TRAINING:,} documents. A batch has up to "
        f"{NEW} documents of the missing label, and {PER_NEW} others for each. AUC is that of "
        "`novelty`. A theme names the label if two of its first five words are among the 20 that "
        "most set the label apart. A false alarm is any row of `new_themes` for the same batch "
        "without the label. The last column is the median size of the themes that name the label, "
        "over its true size."
    )


if __name__ == "__main__":
    main()
