"""What the benchmarks share: corpora, clocks, memory, tables and result files.

Importing this module loads no numerical library, since a child inherits its parent's peak memory.
"""

import argparse
import gzip
import json
import multiprocessing
import os
import platform
import resource
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from importlib import metadata
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

RESULTS = Path(__file__).parent / "results"
LONG = 5.0  # seconds: a run that takes longer is not repeated
LIBRARIES = "momlit numpy scipy numba scikit-learn tomotopy topica tensorly".split()  # noqa: SIM905


def corpus_names(folder: Path) -> list[str]:
    return sorted(path.name.removesuffix(".jsonl.gz") for path in folder.glob("*.jsonl.gz"))


def read_records(folder: Path, name: str) -> list[dict[str, Any]]:
    """The documents of `name`.jsonl.gz, each with a `text` and perhaps a `label`."""
    with gzip.open(folder / f"{name}.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


@cache
def load_counts(folder: Path, name: str, min_df: int = 5) -> tuple[Any, list[str] | None]:
    """The counts that every library gets, and the labels. Documents with no word are left out.

    A name that ends in _zh is Chinese: jieba segments it, and a word has two characters or more.
    """
    import numpy as np
    import rjieba
    from scipy.sparse import csr_array
    from sklearn.feature_extraction.text import CountVectorizer

    records, chinese = read_records(folder, name), name.endswith("_zh")
    texts = [" ".join(rjieba.cut(r["text"])) if chinese else r["text"] for r in records]
    word = rf"\b[^\W\d_]{{{2 if chinese else 3},}}\b"
    counter = CountVectorizer(token_pattern=word, stop_words="english", min_df=min_df, max_df=0.5)
    counts = csr_array(counter.fit_transform(texts), dtype=np.int32).sorted_indices()
    kept = np.flatnonzero(np.diff(counts.indptr))
    return counts[kept], [records[i]["label"] for i in kept] if "label" in records[0] else None


def size_of(counts: Any) -> dict[str, int]:
    return {"documents": counts.shape[0], "words": counts.shape[1], "tokens": int(counts.sum())}


class Timing(NamedTuple):
    result: Any  # of the last run
    wall: float
    cpu: float
    runs: int


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(call: Callable[[], Any], repeats: int = 1) -> Timing:
    """The median wall and CPU seconds of a call, its finished child processes included."""
    walls, cpus = [], []
    while not walls or (len(walls) < repeats and walls[0] <= LONG):
        cpu, wall = _cpu_seconds(), time.perf_counter()
        result = call()
        walls.append(time.perf_counter() - wall)
        cpus.append(_cpu_seconds() - cpu)
    return Timing(result, median(walls), median(cpus), len(walls))


def apart(work: Callable[..., Any], *arguments: Any) -> Any:
    """Run `work` in a new process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def peak_megabytes() -> float:
    """This process's largest resident size so far."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def machine() -> dict[str, Any]:
    """The hardware and the versions, with nothing that identifies the machine."""
    import psutil
    from llvmlite.binding import get_host_cpu_name

    from momlit.engine.threads import count_threads

    installed = {found.name: found.version for found in metadata.distributions()}
    return {
        "processor": f"{platform.machine()} ({get_host_cpu_name()})",
        "cores": count_threads(-1),
        "gigabytes": round(psutil.virtual_memory().total / 1e9),
        "system": platform.system(),
        "versions": {"Python": platform.python_version()}
        | {name: installed[name] for name in LIBRARIES if name in installed},
    }


def row(*cells: Any) -> None:
    """Print a row of a Markdown table. A float gets two decimals."""
    texts = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


def table(title: str, *header: str, rows: Iterable[Iterable[Any]] = ()) -> None:
    """Start a Markdown table, under a title if there is one."""
    print(f"\n### {title}\n" if title else "")
    row(*header)
    row("---", *["---:"] * (len(header) - 1))
    for cells in rows:
        row(*cells)


def write_whole(path: Path, text: str) -> None:
    """Replace a file in one step, so that an interruption leaves the old one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    (draft := path.with_suffix(".draft")).write_text(text, "utf-8")
    os.replace(draft, path)


def save(path: Path, case: str, result: dict[str, Any]) -> None:
    """Add or replace one case in a JSON file, which has a line for each case."""
    cases = json.loads(path.read_text("utf-8")) if path.exists() else {}
    short = json.loads(json.dumps(result), parse_float=lambda text: float(f"{float(text):.5g}"))
    cases[case] = short
    lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in cases.items())
    write_whole(path, "{\n" + ",\n".join(lines) + "\n}\n")
    write_whole(path.with_name("machine.json"), json.dumps(_machine(), indent=1) + "\n")


_machine = cache(machine)


def parser_for(description: str | None) -> argparse.ArgumentParser:
    """The arguments of every script that writes result files."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="a folder of .jsonl.gz files with a text field")
    parser.add_argument("--results", type=Path, default=RESULTS, help="where results go")
    return parser
