"""Time the metrics, meanings, trends and report, on a small, a medium and a large corpus.

python benchmarks/reading.py DATA_FOLDER [--repeats 3] [--documents 1000000]

The large corpus repeats the Stack Overflow titles. Every corpus gets made-up dates and regions.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from common import table, timed

from momlit.corpus.corpus import Corpus
from momlit.corpus.reading import read_corpus
from momlit.analysis import trends
from momlit.evaluation import meaning, metrics
from momlit.fitting.inference import infer
from momlit.fitting.pipeline import fit_topics
from momlit.show.report import render_report


def with_metadata(corpus: Corpus) -> Corpus:
    """Add ten years of dates, written as text with the day first, and twelve regions."""
    rng = np.random.default_rng(0)
    days = [f"{day:%d/%m/%Y}" for day in (np.datetime64("2010-01-01") + np.arange(3650)).tolist()]
    regions = [f"region {number}" for number in range(12)]
    columns = {"date": days, "region": regions}
    drawn = {
        name: pa.array(v).take(rng.integers(len(v), size=len(corpus)))
        for name, v in columns.items()
    }
    return replace(corpus, metadata=pa.table(drawn))


def measure(corpus: Corpus, k: int, n_documents: int | None, repeats: int) -> dict[str, str]:
    """The median CPU seconds of each job, and the size of the report."""
    model = fit_topics(corpus, k)
    corpus = with_metadata(corpus[np.arange(n_documents or len(corpus)) % len(corpus)])
    shares = infer(model, corpus)
    train, observed, scored = metrics.hold_out(corpus.counts)
    jobs: dict[str, Callable[[], object]] = {
        "NPMI": lambda: metrics.npmi(model.topics, train),
        "Perplexity": lambda: metrics.perplexity(model.topics, observed, scored),
        "Typical documents": lambda: meaning.typical_documents(model, corpus, shares=shares),
        "Shares over dates": lambda: trends.shares_over(model, corpus, "date"),
        "Shares across regions": lambda: trends.shares_across(model, corpus, "region"),
        "Report, given the shares": lambda: render_report(model, corpus, shares=shares),
        "Report, inferring them": lambda: render_report(model, corpus),
    }
    row = {"Documents": f"{len(corpus):,}", "k": str(k)}
    for name, job in jobs.items():
        row[f"{name} (CPU s)"] = f"{timed(job, repeats).cpu:.3f}"
    size = len(render_report(model, corpus, shares=shares).encode())
    return row | {"Report (MB)": f"{size / 1e6:.2f}"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--documents", type=int, default=1_000_000)
    options = parser.parse_args()
    cases = [
        ("bbc", 20, None),
        ("20newsgroups", 20, None),
        ("stackoverflow", 100, options.documents),
    ]
    results = {
        name: measure(read_corpus(options.data / f"{name}.jsonl.gz"), k, n, options.repeats)
        for name, k, n in cases
    }
    rows = ([job, *(result[job] for result in results.values())] for job in results["bbc"])
    table("", "", *results, rows=rows)


if __name__ == "__main__":
    main()
