"""Measure fits on a GPU: time, error, and agreement with the processor.

python benchmarks/gpu.py [FOLDER] [--scale 0.1] [--repeats 5]

The planted corpora are drawn on the GPU, and take up to 16 GB of main memory. FOLDER may hold real
texts as .jsonl.gz files. `--scale` multiplies the planted sizes. A time is that of
`momlit.LDA(k, device="cuda").fit(counts)` from a scipy matrix in main memory, with the checks and
the transfer.
"""

import argparse
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from common import corpus_names, load_counts, machine, row, table, timed
from scipy.sparse import csr_array

import momlit
from momlit.corpus.prepared import open_prepared, write_corpus
from momlit.engine.choice import check_device
from momlit.engine.device import DeviceBlock
from momlit.mixture.distance import matched_error, total_variation
from momlit.mixture.generator import random_mixture

K, D, LENGTH, ALPHA0, CONCENTRATION = 100, 100_000, 200, 1.0, 0.01
BATCH = 100_000  # documents drawn at a time
HEADER = "First, s", "GPU, s", "Card, GB", "CPU, s", "From the CPU's topics", "Runs identical"
LEGEND = """\
A time is that of `fit` from a matrix in main memory, with its checks and the transfer. *First* is
the first fit, with any compiling of kernels, and *GPU* the median of the later ones. *Card* is the
peak of the GPU's memory in use. *From* gives the largest total variation between the same topic in
two fits. *Mean error* is that from the planted topics. A topic is *lost* if its error is over 0.5.\
"""


def draw(truth, tokens, alpha0, device):
    """What `momlit.simulate` does, on the device."""
    torch.manual_seed(0)
    n, options = tokens // LENGTH, {"dtype": torch.float64, "device": device}
    weights, steps = (torch.tensor(x, **options) for x in (truth.weights, truth.topics))
    steps = steps.flatten().cumsum(0)  # topic j covers the stretch from j to j + 1
    sizes, words, counts = [[0]], [], []
    for first in range(0, n, BATCH):
        size = min(BATCH, n - first)
        if alpha0:
            shares = torch.distributions.Dirichlet(alpha0 * weights).sample((size,))
            topics = torch.multinomial(shares, LENGTH, replacement=True)
        else:
            topics = torch.multinomial(weights, size, replacement=True)[:, None]
        drawn = torch.searchsorted(steps, topics + torch.rand(size, LENGTH, **options)) % D
        cells = drawn + D * torch.arange(size, device=device)[:, None]
        cells, repeats = cells.unique(return_counts=True)
        sizes.append(torch.bincount(cells // D).cpu().numpy())
        words.append((cells % D).int().cpu().numpy())
        counts.append(repeats.int().cpu().numpy())
    indptr = np.concatenate(sizes).cumsum().astype(np.int32 if tokens < 2**31 else np.int64)
    return csr_array((np.concatenate(counts), np.concatenate(words), indptr), shape=(n, D))


def apart(first, second):
    """The largest total variation between the same topic in two models."""
    return f"{total_variation(first.components_, second.components_).max():.0e}"


def measure(estimator, k, data, repeats, compare=True):
    """The model that the GPU fits, and the cells under HEADER. The CPU fits too if we `compare`."""
    torch.cuda.reset_peak_memory_stats()
    first = timed(lambda: estimator(k, device="cuda").fit(data))
    warm = timed(lambda: estimator(k, device="cuda").fit(data), repeats)
    peak, on_cpu = torch.cuda.max_memory_allocated() / 1e9, ("", "")
    if compare:
        cpu = timed(lambda: estimator(k).fit(data), min(repeats, 3))
        on_cpu = f"{cpu.wall:.3f}", apart(cpu.result, warm.result)
    same = "yes" if np.array_equal(first.result.components_, warm.result.components_) else "NO"
    return warm.result, (first.wall, f"{warm.wall:.3f}", f"{peak:.1f}", *on_cpu, same)


def planted(truth, sizes, repeats, device):
    table(f"Planted: {D:,} words, k = {K}", "Model", "Tokens", *HEADER, "Mean error", "Lost")
    cases = [(momlit.LDA, ALPHA0, size) for size in sizes]
    for estimator, alpha0, tokens in [*cases, (momlit.SingleTopicModel, 0, sizes[0])]:
        counts = draw(truth, tokens, alpha0, device)
        model, cells = measure(estimator, K, counts, repeats, compare=tokens == sizes[0])
        errors = matched_error(truth, model.components_)
        row(estimator.__name__, f"{tokens:,}", *cells, f"{errors.mean():.3f}", sum(errors > 0.5))


def routes(counts, repeats):
    def fit(name, data):
        run = timed(lambda: momlit.LDA(K, device="cuda").fit(data), repeats)
        row(name, run.wall, apart(model, run.result))

    model = momlit.LDA(K, device="cuda").fit(counts)
    table(f"Other routes: {counts.sum():,} tokens", "Route", "Seconds", "From the usual topics")
    fit("Usual", counts)
    with patch("momlit.engine.gpu.block_type", lambda device: DeviceBlock):
        fit("Without Triton", counts)
    with patch("momlit.engine.gpu.room_on", lambda device: 0):
        fit("No block stays on the card", counts)
    with tempfile.TemporaryDirectory() as folder:
        parts = (counts[first : first + 10_000] for first in range(0, counts.shape[0], 10_000))
        write_corpus(parts, Path(folder, "corpus"))
        fit("From a prepared corpus, in the file cache", open_prepared(Path(folder, "corpus")))
    gpu = timed(lambda: model.transform(counts), repeats)
    cpu = timed(lambda: model.set_params(device="cpu").transform(counts))
    print(
        f"\ntransform takes {gpu.wall:.2f} s on the GPU and {cpu.wall:.2f} s on the CPU. "
        f"Shares differ by at most {np.abs(gpu.result - cpu.result).max():.0e}."
    )


def real(folder, repeats):
    table("Real texts, k = 20", "Model", "Corpus", "Tokens", *HEADER)
    for name in corpus_names(folder):
        counts, _ = load_counts(folder, name)
        for estimator in momlit.LDA, momlit.SingleTopicModel:
            row(
                estimator.__name__,
                name,
                f"{counts.sum():,}",
                *measure(estimator, 20, counts, repeats)[1],
            )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--repeats", type=int, default=5)
    given = parser.parse_args()
    try:
        device = check_device("cuda")
    except ValueError as error:
        parser.error(str(error))
    host = machine()
    print(f"{torch.cuda.get_device_name(device)}, torch {torch.__version__}. ", end="")
    print(f"CPU: {host['cores']} cores of {host['processor']}.\n\n{LEGEND}")
    truth = random_mixture(K, D, CONCENTRATION)
    momlit.LDA(3).fit(momlit.simulate(random_mixture(3, 300), [50] * 500))  # compiles for the CPU
    sizes = [round(tokens * given.scale) for tokens in (1e8, 1e9)]
    planted(truth, sizes, given.repeats, device)
    routes(draw(truth, sizes[0], ALPHA0, device), min(given.repeats, 3))
    if given.folder:
        real(given.folder, given.repeats)


if __name__ == "__main__":
    main()
