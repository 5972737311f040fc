"""Measure time and memory on large planted corpora: from disk, in memory and on Dask workers.

python benchmarks/scale.py FOLDER [billion growth streaming dask text] [--scale 0.1] [--repeats 3]

FOLDER keeps the generated corpora for later runs: 5 GB for the billion tokens, 1 GB for the rest.
`--generate` only writes them. `--scale` multiplies every size. Each measurement has a process of
its own, and leaves out imports and compilation. Peak memory is that process's resident size.
"""

import argparse
import logging
import shutil
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from common import apart, peak_megabytes, row, table

K, D, LENGTH, ALPHA0, CONCENTRATION = 100, 100_000, 200, 1.0, 0.01
BLOCK = 10_000  # documents generated at a time
SIZES = {
    "billion": [1e9],
    "growth": [1e7, 1e8],
    "streaming": [1e7, 1e8],
    "dask": [1e8],
    "text": [1e7, 1e8],
}


def planted():
    from momlit.mixture.generator import random_mixture

    return random_mixture(K, D, CONCENTRATION)


def in_blocks(draw, tokens):
    """`draw(truth, lengths, alpha0, seed)` for consecutive blocks of documents, on all cores."""
    from momlit.engine.threads import count_threads, in_threads

    truth, n = planted(), tokens // LENGTH

    def block(first):
        return draw(truth, [LENGTH] * min(BLOCK, n - first), ALPHA0, first)

    return in_threads(block, range(0, n, BLOCK), count_threads(-1))


def write_counts(path, tokens):
    from momlit.corpus.prepared import write_corpus
    from momlit.mixture.generator import simulate

    write_corpus(in_blocks(simulate, tokens), path)


def write_text(path, tokens):
    """A document a line. One token in 100 is a word that occurs nowhere else."""
    import numpy as np

    from momlit.files.atomic import replacing
    from momlit.mixture.generator import simulate_words

    with replacing(path) as draft, draft.open("wb") as stream:
        fresh = D
        for words in in_blocks(simulate_words, tokens):
            words[::100] = np.arange(fresh, fresh := fresh + len(words[::100]))
            letters = np.full((len(words), 8), ord(" "), dtype=np.uint8)
            letters[:, 0] = ord("q")
            for place in range(6):
                letters[:, 1 + place] = ord("a") + words // 26**place % 26
            letters[LENGTH - 1 :: LENGTH, -1] = ord("\n")
            stream.write(letters)


def generated(folder, tokens, text=False):
    path = folder / f"planted-{K}-{D}-{tokens}{'.txt' if text else ''}"
    if not path.exists():
        print(f"Generating {path}", file=sys.stderr)
        apart(write_text if text else write_counts, path, tokens)
    return path


def fit(path, route, output):
    """Fit by `route`: "disk", "memory", or a number of single-threaded Dask workers.

    The topics go to the file `output`.
    """
    import numpy as np

    from momlit.corpus.prepared import open_prepared
    from momlit.fitting.pipeline import fit_topics
    from momlit.mixture.distance import matched_error

    with ExitStack() as stack:
        client = None if isinstance(route, str) else stack.enter_context(start_cluster(route))
        data = open_prepared(path, client)
        fit_topics(data[:300], 3)
        data = data.counts if route == "memory" else data
        stages = set()
        start, cpu = time.perf_counter(), time.process_time()
        fitted = fit_topics(data, K, progress=lambda stage, *_: stages.add(stage))
        seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
    result = {"seconds": seconds, "cpu": cpu, "peak": peak_megabytes()}
    result["passes"] = sum(stage.startswith("pass ") for stage in stages)
    np.save(output, fitted.topics.astype(np.float32))
    errors = matched_error(planted(), fitted.topics)
    return result | {"error": errors.mean(), "lost": int((errors > 0.5).sum())}


def start_cluster(workers):
    from distributed import Client

    client = Client(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.ERROR,
    )
    client.run(exec, "import momlit.engine.distributed, momlit.fitting.pipeline")
    return client


def distance(first, second):
    """The largest total variation between the same topic in two saved fits."""
    import numpy as np

    return float(np.abs(np.load(first) - np.load(second)).sum(axis=1).max() / 2)


def prepare_text(path):
    from momlit.corpus.preparing import prepare

    start = time.perf_counter()
    corpus = prepare(path, output := path.with_suffix(".prepared"))
    result = {"seconds": time.perf_counter() - start, "peak": peak_megabytes()}
    result["bytes"] = sum(file.stat().st_size for file in output.iterdir())
    shutil.rmtree(output)
    return result | {"words": corpus.shape[1]}


def repeated(repeats, work, *arguments):
    runs = [apart(work, *arguments) for _ in range(repeats)]
    return {name: median(run[name] for run in runs) for name in runs[0]}


def from_disk(title, folder, sizes, repeats):
    table(title, "Tokens", "Seconds", "CPU seconds", "Peak MB", "Passes", "Mean error", "Lost")
    runs = []
    for tokens in sizes:
        arguments = generated(folder, tokens), "disk", folder / "disk.npy"
        runs.append(run := repeated(repeats, fit, *arguments))
        figures = f"{run['seconds']:.1f} {run['cpu']:.1f} {run['peak']:,.0f} {run['passes']:.0f}"
        row(f"{tokens:,}", *figures.split(), f"{run['error']:.3f}", f"{run['lost']:.0f}")
    return runs


def billion(folder, sizes, repeats):
    from_disk(f"From disk, {D:,} words, k = {K}, one run", folder, sizes, 1)


def growth(folder, sizes, repeats):
    small, large = from_disk("Ten times the tokens", folder, sizes, repeats)
    time_ratio, memory_ratio = (large[name] / small[name] for name in ("seconds", "peak"))
    print(f"\nTime grows {time_ratio:.1f} times, and memory {memory_ratio:.2f} times.")


def compare(folder, tokens, routes, repeats):
    outputs = [folder / f"{route}.npy" for route in routes]
    runs = [
        repeated(repeats, fit, generated(folder, tokens), route, output)
        for route, output in zip(routes, outputs, strict=True)
    ]
    first, second = (run["seconds"] for run in runs)
    figures = f"{first:.1f} {second:.1f} {first / second:.2f} {apart(distance, *outputs):.1e}"
    row(f"{tokens:,}", *figures.split())


def streaming(folder, sizes, repeats):
    table("Streaming", "Tokens", "Disk, s", "Memory, s", "Ratio", "Largest total variation")
    for tokens in sizes:
        compare(folder, tokens, ["disk", "memory"], repeats)


def dask(folder, sizes, repeats):
    table("Dask", "Tokens", "One worker, s", "Two, s", "Ratio", "Largest total variation")
    compare(folder, sizes[0], [1, 2], repeats)


def text(folder, sizes, repeats):
    table("Preparing text", "Tokens", "Text, MB", "Seconds", "Peak MB", "On disk, MB", "Words")
    for tokens in sizes:
        run = repeated(repeats, prepare_text, path := generated(folder, tokens, text=True))
        figures = f"{path.stat().st_size / 1e6:,.0f} {run['seconds']:.1f} {run['peak']:,.0f}"
        row(f"{tokens:,}", *figures.split(), f"{run['bytes'] / 1e6:,.0f}", f"{run['words']:,.0f}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help=f"any of: {', '.join(SIZES)}")
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--generate", action="store_true")
    given = parser.parse_args()
    if unknown := set(given.names) - set(SIZES):
        parser.error(f"unknown benchmark: {', '.join(sorted(unknown))}")
    given.folder.mkdir(parents=True, exist_ok=True)
    benchmarks = {run.__name__: run for run in (billion, growth, streaming, dask, text)}
    for name in given.names or SIZES:
        sizes = [round(tokens * given.scale) for tokens in SIZES[name]]
        for tokens in sizes:
            generated(given.folder, tokens, text=name == "text")
        if not given.generate:
            benchmarks[name](given.folder, sizes, given.repeats)


if __name__ == "__main__":
    main()
