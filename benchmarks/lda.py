"""The LDA race: python benchmarks/lda.py DATA [--cases bbc:20 planted:50 ...] [--full]

A case is a corpus of the data folder, or `planted`, and a number of topics. It replaces the earlier
result of that case as a whole, so that every ratio comes from one run.
"""

import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from common import LONG, corpus_names, load_counts, parser_for, row, save, size_of, table, timed
from contestants import CONTESTANTS, Contestant, Enough, Watch
from scipy.sparse import csr_array
from scoring import score

from momlit import LDA
from momlit.decompositions.whitening import TooManyTopics
from momlit.evaluation.metrics import hold_out
from momlit.mixture.generator import random_mixture, simulate
from momlit.mixture.model import Matrix, Mixture

HORIZON = 25  # a peer goes on past its default until it has had this many times momlit's seconds
SIZES = 5, 20, 100, 500
EVERYONE = list(CONTESTANTS)
MAIN = ["bbc:20", "ap:50", "sotu:20", "20newsgroups:20"]
ABLATION = ["momlit", "moments", "random"]
GIBBS = [*ABLATION, "tomotopy", "topica"]
SUITE = {
    **dict.fromkeys([*MAIN, "planted:20", "bbc:100", "stackoverflow:20", "tweet:50"], EVERYONE),
    **dict.fromkeys(["searchsnippets:50", "thucnews_titles_zh:20", "sotu_nltk65:20"], GIBBS),
    **dict.fromkeys(["bbc:5", "20newsgroups:100", "imdb:20"], GIBBS),
    "planted:50": ABLATION,
}
RACED = 20, 100  # tomotopy and topica run at these sizes on every corpus
LAST = "imdb"  # the slowest, and so the one that --minutes drops first


def plan(folder: Path, full: bool) -> dict[str, list[str]]:
    """Who runs in which case: the races that matter most, then the rest of the grid."""
    names = [*corpus_names(folder), "planted"]
    grid = {
        f"{name}:{k}": ["momlit"] + ["tomotopy", "topica"] * (k in RACED)
        for name in names
        for k in SIZES
    }
    races = {case: who for case, who in SUITE.items() if case.split(":")[0] in names}
    cases = sorted((races | grid | races).items(), key=lambda case: case[0].startswith(LAST))
    return {case: EVERYONE if full else who for case, who in cases}


def corpus_for(folder: Path, name: str, k: int) -> tuple[csr_array, Mixture | None]:
    if name != "planted":
        return load_counts(folder, name)[0], None
    truth = random_mixture(k, 5000, 0.1, random_state=k)
    lengths = np.random.default_rng(k).poisson(100, 10_000)
    return simulate(truth, lengths, alpha0=1.0, random_state=k), truth


def run(contestant: Contestant, counts: csr_array, k: int, look: Callable[..., None]) -> None:
    with suppress(Enough):
        contestant.run(counts, k, Watch(look))


def curve_of(
    contestant: Contestant, counts: csr_array, k: int, horizon: float, judge: Callable[..., Any]
) -> dict[str, Any]:
    """Score the checkpoints of one run. If it is short, take median times over repeats."""
    points, times = [], []

    def first(steps: int, seconds: float, topics: Callable[[], Matrix]) -> None:
        stated = steps == contestant.steps
        last = steps >= contestant.steps and seconds > horizon
        if stated or last or not points or seconds > 1.2 * points[-1]["seconds"]:
            points.append({"steps": steps, "seconds": seconds} | judge(topics(), whole=stated))
        if last:
            raise Enough

    def again(steps: int, seconds: float, _: Any) -> None:
        times[-1][steps] = seconds
        if steps == points[-1]["steps"]:
            raise Enough

    run(contestant, counts, k, first)
    for _ in range(contestant.repeats - 1 if points[-1]["seconds"] <= LONG else 0):
        times.append({})
        run(contestant, counts, k, again)
    for point in points:
        point["seconds"] = np.median([point["seconds"], *(t[point["steps"]] for t in times)])
    stated = next(point for point in points if point["steps"] == contestant.steps)
    curve = [
        [point[name] for name in ("steps", "seconds", "perplexity", "npmi")] for point in points
    ]
    return stated | {"runs": 1 + len(times), "curve": curve}


def race(folder: Path, case: str, who: list[str]) -> dict[str, Any]:
    name, k = case.split(":")[0], int(case.split(":")[1])
    counts, truth = corpus_for(folder, name, k)
    held, results, horizon, ours = hold_out(counts), {}, 0.0, []
    judge = partial(score, held=held, truth=truth, gibbs=case in MAIN)
    for key in dict.fromkeys(["momlit", *who]):
        contestant = CONTESTANTS[key] if who[1:] else CONTESTANTS[key]._replace(repeats=3)
        try:
            found = results[key] = curve_of(contestant, held.train, k, horizon, judge)
        except TooManyTopics:
            row(case, key, "refuses so many topics", "", "", "")
            results[key] = None
            if key == "momlit":
                break
            continue
        horizon = HORIZON * found["seconds"] if key == "momlit" else horizon
        if key != "momlit":  # a machine's speed drifts, so momlit is timed after every rival
            ours.append(timed(partial(LDA(k).fit, held.train), 3).wall)
        figures = f"{found['seconds']:.3f} {found['perplexity']:.0f} {found['npmi']:.3f}"
        row(case, key, *figures.split(), found["diversity"])
    if ours:
        found = results["momlit"]
        found["seconds"] = found["curve"][0][1] = np.median([found["seconds"], *ours])
        found["runs"] += 3 * len(ours)
    return {"corpus": name, "k": k, **size_of(held.train), "horizon": HORIZON, "results": results}


def warm_up(who: set[str]) -> None:
    """Imports, compilation and worker pools are timed for nobody."""

    def stop(*_: Any) -> None:
        raise Enough

    counts = simulate(random_mixture(5, 200), np.full(300, 50), alpha0=1.0)
    for key in who | {"momlit"}:
        run(CONTESTANTS[key], counts, 5, stop)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--cases", nargs="+", metavar="CORPUS:K")
    parser.add_argument("--who", nargs="+", choices=EVERYONE, help="who runs beside momlit")
    parser.add_argument("--full", action="store_true", help="everyone on the whole grid: hours")
    parser.add_argument("--minutes", type=float, default=np.inf, help="then start no more cases")
    given, start, failed = parser.parse_args(), time.perf_counter(), []
    cases = plan(given.data, given.full)
    cases = {case: given.who or cases.get(case, EVERYONE) for case in given.cases or cases}
    table("LDA", "Case", "Contestant", "Seconds", "Perplexity", "NPMI", "Diversity")
    for case, who in cases.items():
        if time.perf_counter() - start > 60 * given.minutes:
            row(case, "not run: out of time", "", "", "", "")
            continue
        warm_up(set(who))  # each time, since idle workers leave
        try:
            save(given.results / "lda.json", case, race(given.data, case, who))
        except Exception:  # one case must not cost the hours of the others
            traceback.print_exc()
            failed.append(case)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
