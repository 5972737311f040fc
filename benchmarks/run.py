"""Run the benchmarks, one after another, and write their results for the book's benchmark page.

    python benchmarks/run.py DATA --bertopic PYTHON [--large FOLDER] [--only lda ...] [--full]

Leave the machine alone meanwhile. Each part is also a script of its own, whose --help tells how to
choose single cases. The parts billion and scale run only with --large, a folder into which they
write 6 GB of planted corpora.
"""

import os
import subprocess
import sys
import time
from argparse import Namespace
from pathlib import Path

from common import parser_for, write_whole

# These write JSON after every case.
RACES = ["costs", "kernels", "clustering", "lda"]
# These print Markdown, which is kept: the script, the default arguments, and those of --full.
PRINTERS = {
    "tokenising": ("tokenising.py DATA", "", ""),
    "command_line": ("command_line.py DATA", "", ""),
    "decompositions": ("decompositions.py DATA", "", ""),
    "choosing": ("choosing.py DATA", "--only planted real trust themes --corpora 60", ""),
    "embeddings": ("embeddings.py DATA --bertopic BERTOPIC", "", ""),
    "novelty": ("novelty.py DATA", "", "--trials 40"),
    "reading": ("reading.py DATA", "--repeats 1", ""),
    "effects": ("effects.py DATA", "", "--trials 400"),
    "keywords": ("keywords.py DATA", "--size 1000", "--size 4000"),
    "billion": ("scale.py LARGE billion", "", ""),
    "scale": ("scale.py LARGE growth streaming dask text", "", "--repeats 3"),
}
LARGE = ["billion", "scale"]
# Settings that slow a library down, or keep it from using all the cores.
UNSET = ("OPENBLAS_", "OMP_NUM_", "MKL_NUM_", "NUMBA_NUM_", "PYTHONDONTWRITEBYTECODE")


def start(script: str, *arguments: object, **options: object) -> subprocess.Popen:
    environment = {name: v for name, v in os.environ.items() if not name.startswith(UNSET)}
    command = [sys.executable, Path(__file__).with_name(script), *map(str, arguments)]
    return subprocess.Popen(command, env=environment, text=True, **options)


def run_race(name: str, given: Namespace) -> int:
    (given.results / f"{name}.json").unlink(missing_ok=True)  # no case of an earlier run stays
    arguments = [given.data, "--results", given.results]
    if given.full and name in ("lda", "clustering"):
        arguments += ["--full"]
    if given.minutes and name == "lda":
        arguments += ["--minutes", given.minutes]
    return start(f"{name}.py", *arguments).wait()


def run_printer(name: str, given: Namespace) -> int:
    script, default, full = PRINTERS[name]
    words = f"{script} {full if given.full else default}".split()
    folders = {"DATA": given.data, "LARGE": given.large, "BERTOPIC": given.bertopic}
    text = f"```sh\npython benchmarks/{' '.join(words)}\n```\n"
    with start(*(folders.get(word, word) for word in words), stdout=subprocess.PIPE) as process:
        for line in process.stdout:
            print(line, end="", flush=True)
            write_whole(given.results / f"{name}.md", text := text + line)
    if process.returncode:
        write_whole(given.results / f"{name}.md", text + "\nThis run did not finish.\n")
    return process.returncode


def main() -> None:
    parts, parser = [*RACES, *PRINTERS], parser_for(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts)
    parser.add_argument("--full", action="store_true", help="the whole grid, which takes hours")
    parser.add_argument("--bertopic", type=Path, metavar="PYTHON")
    parser.add_argument("--large", type=Path, metavar="FOLDER")
    parser.add_argument("--minutes", type=float, help="after these, lda starts no more cases")
    given, failed = parser.parse_args(), []
    chosen = given.only or [part for part in parts if given.large or part not in LARGE]
    if not given.bertopic and "embeddings" in chosen:
        parser.error("embeddings needs --bertopic, the Python of an environment that has bertopic")
    if not given.data.is_dir():
        parser.error(f"no such folder: {given.data}")
    if not given.large and set(chosen) & set(LARGE):
        parser.error("billion and scale need --large, a folder with 6 GB free")
    for name in chosen:
        began = time.perf_counter()
        if (run_race if name in RACES else run_printer)(name, given):
            failed.append(name)
        print(f"\n{name}: {(time.perf_counter() - began) / 60:.1f} minutes", file=sys.stderr)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
