"""Time the `momlit` command from start to exit, then each file format and the model file.

python benchmarks/command_line.py DATA_FOLDER [--repeats 3] [--only commands formats outputs]
"""

import argparse
import gzip
import os
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from common import row, table, timed
from scipy.io import mmwrite

from momlit.cli.results import Listing, document_rows, save_table
from momlit.corpus.corpus import Corpus
from momlit.corpus.reading import read_corpus, read_counted, read_whole
from momlit.files.sources import open_source
from momlit.fitting.fitted import FittedTopics
from momlit.fitting.storage import load_model, save_model

MOMLIT = str(Path(sysconfig.get_path("scripts"), "momlit"))

# What `momlit fit` does, short of stability and the report.
PEER = """
import gzip, json, pickle, sys
import numpy as np
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer

texts = [json.loads(line)["text"] for line in gzip.open(sys.argv[1], "rt", encoding="utf-8")]
counter = CountVectorizer(stop_words="english", min_df=5, max_df=0.5)
counts = counter.fit_transform(texts)
model = LatentDirichletAllocation(20, random_state=0).fit(counts)
words = counter.get_feature_names_out()[np.argsort(-model.components_)[:, :50]]
np.savetxt(sys.argv[2] + "/topics.csv", words, "%s", ",", encoding="utf-8")
np.savetxt(sys.argv[2] + "/documents.csv", model.transform(counts), "%.7f", ",")
with open(sys.argv[2] + "/model.pickle", "wb") as file:
    pickle.dump((counter, model), file)
"""

COUNTER = """
import gzip, json, sys
from sklearn.feature_extraction.text import CountVectorizer

texts = [json.loads(line)["text"] for line in gzip.open(sys.argv[1], "rt", encoding="utf-8")]
CountVectorizer(stop_words="english", min_df=5, max_df=0.5).fit_transform(texts)
"""

LIBRARIES = "import numpy, scipy, pyarrow, typer, jinja2"
BASE_CLASSES = "from sklearn.base import BaseEstimator, TransformerMixin"
ESTIMATOR = "import json, momlit, sys; momlit.LDA().fit(json.load(open(sys.argv[1])))"


def seconds(call: Callable[[], object], repeats: int) -> tuple[float, float]:
    """The wall and CPU seconds of a call."""
    return timed(call, repeats)[1:3]


def commands(news: Path, scratch: Path, repeats: int) -> None:
    """Whole processes. Python may keep its bytecode, as it does after any installation."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}

    def run(*command: object, repeats: int = repeats, **more: str) -> tuple[float, float]:
        options = {"check": True, "capture_output": True, "env": environment | more}
        return seconds(lambda: subprocess.run(list(map(str, command)), **options), repeats)

    def compare(name: str, theirs: tuple[float, float], ours: tuple[float, float]) -> None:
        row(name, *theirs)
        row("… momlit's time as a multiple of this", ours[0] / theirs[0], ours[1] / theirs[1])

    small, few, out = scratch / "small.csv", scratch / "few.json", scratch / "out"
    sample = pd.read_json(news, lines=True).sample(500, random_state=0)
    sample.to_csv(small, index=False)
    sample.text[:50].to_json(few, orient="values")
    fit, python = [MOMLIT, "fit", "-o", out], [sys.executable, "-c"]
    run(*fit, small, repeats=1)
    table("", "Command", "Seconds", "CPU seconds")
    row("`momlit --help`", *run(MOMLIT, "--help"))
    first = run(*fit, small, repeats=1, NUMBA_CACHE_DIR=str(scratch / "kernels"))
    row("`momlit fit`, 500 documents, first run with compilation", *first)
    row("`momlit fit`, 500 documents, later runs", *(ours := run(*fit, small)))
    compare(f"A Python that only runs `{LIBRARIES}`", run(*python, LIBRARIES), ours)
    ours, base = run(*python, ESTIMATOR, few), run(*python, BASE_CLASSES)
    row("`momlit.LDA().fit(texts)`, 50 documents, in a new process", *ours)
    compare("A Python that only imports scikit-learn's base classes", base, ours)
    row("… and the time that momlit adds to it", ours[0] - base[0], ours[1] - base[1])
    if (reviews := news.with_name("imdb.jsonl.gz")).exists():
        row("`momlit fit`, IMDB, k and model chosen", *(ours := run(*fit, reviews)))
        counting = run(*python, COUNTER, reviews, repeats=1)
        compare("A script that only reads IMDB and runs `CountVectorizer`", counting, ours)
    if (articles := news.with_name("ap.jsonl.gz")).exists():
        row("`momlit fit -k 1000`, Associated Press", *run(*fit, articles, "-k", 1000))
    row("`momlit fit`, 20 Newsgroups, k and model chosen", *run(*fit, news))
    ours = run(*fit, news, "-k", 20, "--model", "lda")
    row("`momlit fit -k 20 --model lda`, 20 Newsgroups, with stability and report", *ours)
    peer = run(*python, PEER, news, scratch, repeats=1)
    compare("A scikit-learn script that does the same, with no report", peer, ours)
    row("`momlit apply`, 20 Newsgroups", *run(MOMLIT, "apply", out, news, "-o", scratch / "a.csv"))


def formats(news: Path, scratch: Path, repeats: int) -> None:
    """The same documents in each format, read as far as a table or a matrix of counts."""
    frame = pd.read_json(news, lines=True)
    frame.to_csv(scratch / "news.csv", index=False)
    frame.to_csv(scratch / "news-utf16.tsv", index=False, sep="\t", encoding="utf-16")
    frame.to_json(scratch / "news.json", orient="records")
    frame.to_json(scratch / "news.jsonl", orient="records", lines=True)
    (scratch / "news.jsonl.gz").write_bytes(gzip.compress((scratch / "news.jsonl").read_bytes(), 6))
    frame.to_parquet(scratch / "news.parquet")
    cells = frame.assign(text=frame.text.str[:32_000])  # the most that Excel holds
    options = {"options": {"strings_to_formulas": False, "strings_to_urls": False}}
    cells.to_excel(scratch / "news.xlsx", index=False, engine="xlsxwriter", engine_kwargs=options)
    lines = "".join(" ".join(text.split()) + "\n" for text in frame.text)
    (scratch / "news.txt").write_text(lines, "utf-8")
    (scratch / "news-folder").mkdir()
    for number, text in enumerate(frame.text):
        (scratch / "news-folder" / f"{number}.txt").write_text(text, "utf-8")
    counts = read_corpus(news).counts
    mmwrite(scratch / "news.mtx", counts)
    pairs = np.split(
        np.char.add(counts.indices.astype(str), np.char.mod(":%d", counts.data)),
        counts.indptr[1:-1],
    )
    (scratch / "news.ldac").write_text("".join(f"{len(p)} {' '.join(p)}\n" for p in pairs))

    def read(path: Path) -> object:
        with open_source(path) as source:
            return read_counted(source) if source.holds_counts else read_whole(source)

    table("", "Reading 20 Newsgroups, before counting words", "Seconds", "CPU seconds")
    for path in sorted(scratch.glob("news*")):
        row(f"`{path.name}`", *seconds(lambda path=path: read(path), repeats))


def outputs(news: Path, scratch: Path, repeats: int) -> None:
    """A large model file, and a large table of shares."""
    rng, path = np.random.default_rng(0), scratch / "large.momlit"
    words = [f"word{r}" for r in range(100_000)]
    fitted = FittedTopics(
        rng.dirichlet(np.ones(100_000), 100), np.full(100, 0.01), vocabulary=words
    )
    table("", "Output", "Seconds", "CPU seconds")
    row("Save 100 topics of 100,000 words", *seconds(lambda: save_model(fitted, path), repeats))
    row("Load them", *seconds(lambda: load_model(path), repeats))
    corpus, shares = Corpus.from_counts(np.ones((10**6, 1))), rng.dirichlet([0.1] * 20, 10**6)

    def write() -> None:
        save_table(document_rows(fitted, corpus, shares, Listing()), scratch / "shares.csv")

    row("Write 20 shares for each of a million documents", *seconds(write, repeats))


def main() -> None:
    parts = {part.__name__: part for part in (commands, formats, outputs)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="a folder with 20newsgroups.jsonl.gz, and perhaps imdb and ap"
    )
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](arguments.data / "20newsgroups.jsonl.gz", Path(scratch), arguments.repeats)


if __name__ == "__main__":
    main()
