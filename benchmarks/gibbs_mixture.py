"""Run tweetopic's Gibbs mixture for clustering.py: python gibbs_mixture.py COUNTS.npz K SEEDS OUT

tweetopic needs numpy 1 and momlit numpy 2, so this file runs in an environment without momlit.
"""

import json
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
from common import LONG, timed
from scipy.sparse import csr_matrix, load_npz
from tweetopic import DMM


def main() -> None:
    path, k, seeds, output = sys.argv[1:]
    counts, runs = csr_matrix(load_npz(path)), []
    DMM(int(k), n_iterations=1, random_state=0).fit(counts[:200])  # compiling is not timed
    for seed in range(int(seeds)):
        np.random.seed(seed)  # noqa: NPY002  tweetopic draws its start from the global generator
        timing = timed(lambda seed=seed: DMM(int(k), random_state=seed).fit(counts))
        runs.append([timing.wall, timing.result.predict(counts).tolist()])
        if timing.wall > LONG:
            break
    Path(output).write_text(json.dumps({"version": version("tweetopic"), "runs": runs}))


if __name__ == "__main__":
    main()
