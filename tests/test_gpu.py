"""The GPU engine: on a GPU where there is one, and otherwise with torch on the processor."""

import json
import warnings
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array

import momlit
from momlit.cli.main import run
from momlit.corpus.prepared import open_prepared, write_corpus
from momlit.engine.blocks import to_numpy
from momlit.engine.choice import open_engine
from momlit.engine.memory import MemoryEngine, SparseBlock
from momlit.fitting.pipeline import fit_topics
from momlit.mixture.distance import total_variation
from momlit.mixture.generator import random_mixture, simulate
from momlit.mixture.toy import toy_texts
from momlit.moments.operators import CountMoments

TRUTH = random_mixture(k=5, d=400, concentration=0.05)
LENGTHS = np.random.default_rng(0).integers(0, 80, 1500)
COUNTS = {"lda": simulate(TRUTH, LENGTHS, alpha0=0.5), "single": simulate(TRUTH, LENGTHS)}
X = COUNTS["lda"]
ESTIMATORS = {"lda": momlit.LDA, "single": momlit.SingleTopicModel}


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def gpu(torch):
    if not torch.cuda.is_available():
        pytest.skip("needs a GPU")


@pytest.fixture
def device(torch, monkeypatch):
    """Makes "cuda" work. Without a GPU, tensors refuse to turn into arrays unasked, as on one."""
    if torch.cuda.is_available():
        yield
        return

    def refuse(*_, **__):
        raise TypeError("A tensor on a GPU cannot be used as a numpy array.")

    monkeypatch.setattr("momlit.engine.device.find_device", lambda name: torch.device("cpu"))
    monkeypatch.setattr(torch.Tensor, "cpu", lambda tensor: tensor.numpy().copy())
    monkeypatch.setattr(torch.Tensor, "__array__", refuse)
    with torch.device("meta"):  # a tensor made without naming its device is useless
        yield


@pytest.fixture
def small_blocks(device, monkeypatch):
    monkeypatch.setattr("momlit.engine.gpu.LARGEST_BLOCK", 20_000)
    monkeypatch.setattr("momlit.engine.parts.BLOCK_ENTRIES", 20_000)


def assert_same_fit(data, k, **options):
    here, there = (fit_topics(data, k, device=name, **options) for name in ("cpu", "cuda"))
    assert there.model == here.model and there.topics.dtype == np.float64
    assert total_variation(here.topics, there.topics).max() < 1e-3
    np.testing.assert_allclose(there.weights, here.weights, atol=1e-3)
    assert there.alpha0 == pytest.approx(here.alpha0, rel=1e-2)


def test_without_torch_the_error_names_the_extra(monkeypatch):
    monkeypatch.setattr("momlit.engine.choice.find_spec", lambda name: None)
    with pytest.raises(ValueError, match=r"momlit\[gpu\]"):
        momlit.LDA(3, device="cuda").fit(X)


def test_without_a_gpu_the_error_says_so(torch, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(ValueError, match="needs an NVIDIA GPU"):
        momlit.LDA(3, device="cuda").fit(X)


@pytest.mark.parametrize("name", ["gpu", "cuda:", "cuda:-1", "mps", None])
def test_unknown_devices_are_refused(name):
    with pytest.raises(ValueError, match="device"):
        momlit.LDA(3, device=name).fit(X)


@pytest.mark.parametrize("estimator", ["all-triples", "token-weighted", "length-weighted"])
def test_moments_agree(small_blocks, estimator):
    rng = np.random.default_rng(0)
    weights, a, b = rng.integers(0, 4, X.shape[0]), *rng.random((2, 400, 7))
    engines = MemoryEngine(X, weights), open_engine(X, weights, "cuda")
    here, there = (
        (m.first, m.second_times(a), m.third_times(a), m.third_times(a, b), m.third_core(a))
        for m in (CountMoments(engine, estimator) for engine in engines)
    )
    for expected, found in zip(here, there, strict=True):
        assert np.linalg.norm(found - expected) < 1e-5 * np.linalg.norm(expected)


@pytest.mark.parametrize("model", ["lda", "single"])
@pytest.mark.parametrize(
    "options",
    [{}, {"refine": False}, {"method": "svtd"}, {"sample_weight": np.arange(1500) % 3}],
    ids=["defaults", "moments", "svtd", "weights"],
)
def test_topics_agree(small_blocks, model, options):
    assert_same_fit(COUNTS[model], 5, model=model, **options)


@pytest.mark.parametrize(("k", "d"), [(1, 400), (3, 12), (3, 100)])
def test_small_problems_agree(device, k, d):
    assert_same_fit(simulate(random_mixture(k, d), [30] * 1000, alpha0=0.5), k)


@pytest.mark.parametrize("k", [5, 8])
def test_short_documents_agree(small_blocks, k):
    counts = simulate(random_mixture(k, 400), np.arange(6000) % 12, alpha0=0.5)
    assert_same_fit(counts, k, sample_weight=np.arange(6000) % 3)


def test_choices_agree(device):
    assert_same_fit(X, "auto", model="auto")


def test_each_document_can_have_its_own_prior(small_blocks):
    priors = np.random.default_rng(0).uniform(0.01, 3, (1500, 5)).astype(np.float32)

    def counts(engine):
        engine.attach("prior", priors)
        topics = engine.put(TRUTH.topics.T + 1e-6)
        step = lambda block: block.e_step(topics, block.state["prior"], 5, 0.0)[1:]  # noqa: E731
        return to_numpy(engine.sum(step)[0])

    np.testing.assert_allclose(
        counts(open_engine(X, device="cuda")), counts(MemoryEngine(X)), 1e-3, 1e-4
    )


@pytest.mark.parametrize("model", ["lda", "single"])
def test_embeddings_agree(small_blocks, model):
    vectors = X @ TRUTH.topics.T + 0.01 * np.random.default_rng(0).standard_normal((1500, 5))
    corpus = momlit.Corpus.from_counts(X, embeddings=vectors)
    assert_same_fit(corpus, 5, model=model, embeddings="auto")


def test_bursty_text_agrees(device):
    bursty = X.copy()
    bursty.data[::5] *= 4
    assert_same_fit(bursty, 5)


@pytest.mark.parametrize("model", ["lda", "single"])
def test_estimators_infer_and_update(small_blocks, model):
    counts = COUNTS[model]
    here, there = (ESTIMATORS[model](5, device=name).fit(counts[:1000]) for name in ("cpu", "cuda"))
    np.testing.assert_allclose(there.transform(counts), here.transform(counts), atol=1e-3)
    assert ((there.predict(counts) == -1) == (LENGTHS == 0)).all()
    assert there.score(counts) == pytest.approx(here.score(counts), rel=1e-4)
    np.testing.assert_allclose(
        there.transform(0 * counts[:2]), here.transform(0 * counts[:2]), 1e-3
    )
    here, there = here.update(counts), there.update(counts)
    assert total_variation(here.components_, there.components_).max() < 1e-3


@pytest.mark.parametrize("on_disk", [False, True])
def test_room_on_the_device_changes_no_bit(small_blocks, monkeypatch, tmp_path, on_disk):
    write_corpus([X[:400], X[400:]], tmp_path / "corpus")
    data = open_prepared(tmp_path / "corpus") if on_disk else momlit.Corpus.from_counts(X)
    fits, held = [], []
    for room in 2**30, 400_000, 0:
        monkeypatch.setattr("momlit.engine.gpu.room_on", lambda device, room=room: room)
        engine = open_engine(*data.training(), "cuda")
        fits.append(fit_topics(engine, 5).topics)
        held.append(len(engine.held))
        assert sum(block.size() for block in engine.held.values()) <= room
    assert held[0] > held[1] > held[2] == 0
    assert (fits[0] == fits[1]).all() and (fits[0] == fits[2]).all()
    assert total_variation(fits[0], fit_topics(X, 5).topics).max() < 1e-3


def test_the_command_line_fits_and_applies(device, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("toy.txt").write_text("\n".join(toy_texts(alpha0=0.5, length=20)))
    assert run(["prepare", "toy.txt", "-o", "corpus"]) == 0
    for name in "cpu", "cuda":
        assert run(f"fit corpus -k 3 --model lda --device {name} -o {name}".split()) == 0
        assert run(f"apply {name}/model.momlit toy.txt --device {name} -o {name}.csv".split()) == 0
        assert capsys.readouterr().err.count("use the CPU") == 2 * (name == "cuda")
    here, there = (
        np.loadtxt(f"{x}.csv", delimiter=",", skiprows=1, usecols=(2, 3, 4))
        for x in ("cpu", "cuda")
    )
    np.testing.assert_allclose(there, here, atol=1e-3)


def test_progress_counts_blocks(small_blocks):
    heard = []
    momlit.LDA(5, device="cuda", verbose=lambda *news: heard.append(news)).fit(X)
    first = [(done, total) for stage, done, total in heard if stage.startswith("pass 1 ")]
    assert len(first) > 2 and first == [(n + 1, len(first)) for n in range(len(first))]


def unsorted(counts):
    order = np.lexsort((-counts.indices, counts.tocoo().row))
    return csr_array((counts.data[order], counts.indices[order], counts.indptr), counts.shape)


def read_only(counts):
    counts = counts.copy()
    counts.data.flags.writeable = counts.indices.flags.writeable = False
    return counts


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "form",
    [unsorted, read_only, csr_array.toarray, csr_array.tocsc]
    + [lambda counts, kind=kind: counts.astype(kind) for kind in ("u1", "u8", "i8", "f4", "f8")],
)
def test_every_form_of_counts_gives_the_same_bits(device, form):
    given = form(X)
    before = csr_array(given).data.copy()
    found, expected = (fit_topics(data, 5, device="cuda").topics for data in (given, X))
    assert (found == expected).all() and (csr_array(given).data == before).all()


@pytest.mark.parametrize(
    ("part", "value", "message"),
    [
        ("data", -1, "Negative"),
        ("data", 1 + 1e-9, "fractions"),
        ("data", np.nan, "NaN"),
        ("data", np.inf, "infinity"),
        ("indices", 400, "400"),
        ("indices", -1, ">= 0"),
    ],
)
def test_bad_counts_in_the_last_block_are_refused(small_blocks, part, value, message):
    bad = X.astype(np.float64)
    getattr(bad, part)[-1] = value
    with pytest.raises(ValueError, match=message):
        momlit.LDA(5, device="cuda").fit(bad)


def test_an_empty_corpus_is_refused(device):
    with pytest.raises(ValueError, match="empty"):
        momlit.LDA(2, device="cuda").fit(csr_array((5, 7)))


def test_running_out_of_memory_says_what_to_do(device, torch):
    def greedy(block):
        raise torch.OutOfMemoryError

    with pytest.raises(ValueError, match="ran out of memory"):
        open_engine(X, device="cuda").sum(greedy)


@pytest.mark.parametrize("job", ["fit", "transform", "update", "split"])
@pytest.mark.parametrize("own_kind", [True, False])
def test_so_does_running_out_between_passes(device, torch, monkeypatch, job, own_kind):
    def full(*_):
        raise torch.OutOfMemoryError if own_kind else RuntimeError("CUDA error: out of memory")

    model = momlit.LDA(5, device="cuda").fit(X)
    monkeypatch.setattr("momlit.engine.gpu.GpuEngine.put", full)
    with pytest.raises(ValueError, match="ran out of memory"):
        model.split(0, X) if job == "split" else getattr(model, job)(X)


def test_the_command_line_says_so_between_passes_too(device, torch, monkeypatch, tmp_path, capsys):
    def full(*_):
        raise RuntimeError("CUDA error: out of memory")

    (tmp_path / "toy.txt").write_text("\n".join(toy_texts()))
    monkeypatch.setattr("momlit.engine.gpu.GpuEngine.put", full)
    assert run(f"fit {tmp_path}/toy.txt -k 3 --device cuda -o {tmp_path}/out".split()) == 1
    assert "The GPU ran out of memory" in capsys.readouterr().err


def test_an_old_driver_is_named(torch, monkeypatch):
    def too_old():
        warnings.warn("The NVIDIA driver on your system is too old (found 11040)", stacklevel=1)
        return False

    monkeypatch.setattr(torch.cuda, "is_available", too_old)
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    with pytest.raises(ValueError, match="driver on your system is too old"):
        momlit.LDA(3, device="cuda").fit(X)


def test_a_card_that_torch_cannot_use_is_named_before_any_reading(torch, monkeypatch, capsys):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nFor debugging consider")

    answers = {"is_available": True, "current_device": 0, "device_count": 1}
    for name, answer in (answers | {"get_device_name": "Tesla K80"}).items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)
    monkeypatch.setattr(torch, "ones", no_kernel)
    assert run(["fit", "absent.csv", "--device", "cuda"]) == 1
    message = capsys.readouterr().err
    assert "Tesla K80" in message and "no kernel image" in message and "debugging" not in message


@pytest.mark.parametrize("model", ["lda", "single"])
def test_keywords_and_edits_agree(small_blocks, model):
    words = [f"word{r}" for r in range(400)]
    corpus = momlit.Corpus.from_counts(COUNTS[model], words)
    keywords = {"First": [words[r] for r in np.argsort(-TRUTH.topics[0])[:3]]}
    here, there = (
        ESTIMATORS[model](4, keywords=keywords, device=name)
        .fit(corpus)
        .split(1, corpus)
        .merge([2, 3])
        .drop([1])
        .update(corpus)
        .transform(corpus)
        for name in ("cpu", "cuda")
    )
    assert np.abs(here - there).mean() < 1e-3


@pytest.mark.parametrize(
    ("width", "priors", "piece"), [(1, 1, 6), (7, 5, 2), (104, 1, 512), (1100, 5, 6)]
)
@pytest.mark.parametrize("kernels", ["plain", "fused"])
def test_kernels_agree_with_the_processor(torch, monkeypatch, kernels, width, priors, piece):
    from momlit.engine.device import DeviceBlock as Block
    from momlit.engine.device import upload, upload_counts

    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if kernels == "fused":
        if device.type == "cpu":
            monkeypatch.setenv("TRITON_INTERPRET", "1")
        pytest.importorskip("triton")
        from momlit.engine.fused import FusedBlock as Block
    monkeypatch.setattr("momlit.engine.gather.PIECE", piece)  # at 2, the joins are cut too
    rng = np.random.default_rng(width)
    sparse, weights = csr_array(rng.poisson([[0], [0.1], [3], [0], [0.5]], (5, 45))), rng.random(5)
    arrays = sparse.indptr, sparse.indices, sparse.data
    topics, scores, prior = (rng.random((n, width), np.float32) ** 4 for n in (45, 5, priors))

    def results(block, put):
        given = put(topics), put(prior)
        products = block.times(given[0]), block.transpose_times(put(scores))
        return *products, block.fold_in(*given, 3), *block.e_step(*given, 20, 0.02)

    here = results(SparseBlock(*arrays, 45, weights), np.asarray)
    block = Block(upload_counts(*arrays, 45, device), 45, upload(weights, device))
    for found, expected in zip(results(block, lambda x: upload(x, device)), here, strict=True):
        np.testing.assert_allclose(found.cpu(), expected, rtol=1e-4, atol=1e-12)


def test_a_gpu_uses_the_fused_kernels(gpu):
    pytest.importorskip("triton")
    assert type(open_engine(X, device="cuda").load(0)).__name__ == "FusedBlock"


def test_a_card_that_really_is_full_says_so_wherever_that_happens(gpu, torch):
    """The limit is lowered at each stage of a fit in turn, and the next fit is none the worse."""
    counts = simulate(random_mixture(k=20, d=50_000), [100] * 5000, alpha0=0.5)
    stages, taken = [], []
    expected = fit_topics(counts, 20, device="cuda", progress=lambda *news: stages.append(news))
    for last in stages:

        def fill(*news, last=last):
            if news == last:
                torch.cuda.empty_cache()
                torch.cuda.set_per_process_memory_fraction(1e-6)
                with suppress(torch.OutOfMemoryError):
                    while True:
                        taken.append(torch.empty(2**18, device="cuda"))

        try:
            with pytest.raises(ValueError, match="The GPU ran out of memory"):
                fit_topics(counts, 20, device="cuda", progress=fill)
        finally:
            torch.cuda.set_per_process_memory_fraction(1.0)
            taken.clear()
    assert (fit_topics(counts, 20, device="cuda").topics == expected.topics).all()


@pytest.mark.skipif(not find_spec("fastcore"), reason="the notebooks need the dev extra")
@pytest.mark.parametrize("name", ["16_gather", "17_device", "19_gpu"])
def test_the_notebooks_that_need_torch(torch, name):
    """nbdev_test skips these, since torch is optional."""
    path = Path(__file__).parents[1] / "nbs" / "engine" / f"{name}.ipynb"
    cells = [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]
    exec("\n".join("".join(cell["source"]) for cell in cells), {"__name__": "__main__"})
