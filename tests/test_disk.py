"""Prepared corpora: the same results as in memory, bounded memory, and no damage done or used."""

import gc
import json
import os
import signal
import subprocess
import sys
import tracemalloc

import numpy as np
import psutil
import pyarrow as pa
import pytest
from scipy.sparse import csr_array, vstack

from momlit.cli.console import Console
from momlit.cli.options import Running
from momlit.cli.results import Listing, document_rows, streamed_rows
from momlit.corpus import pipeline, prepared
from momlit.corpus.corpus import Corpus
from momlit.corpus.inputs import as_corpus
from momlit.corpus.large import LargeCorpus, counts_of, sample_corpus
from momlit.corpus.prepared import open_prepared, write_corpus
from momlit.corpus.preparing import prepare
from momlit.corpus.reading import read_corpus
from momlit.files.records import concatenate
from momlit.engine import parts
from momlit.engine.choice import open_engine
from momlit.fitting.inference import infer
from momlit.fitting.pipeline import fit_topics
from momlit.mixture.distance import total_variation
from momlit.mixture.generator import random_mixture, simulate
from momlit.mixture.toy import toy_counts, toy_texts

TRUTH = random_mixture(5, 300, 0.05)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(parts, "BLOCK_ENTRIES", 30_000)
    monkeypatch.setattr(parts, "ENTRIES_PER_WORD", 1)
    monkeypatch.setattr(prepared, "FILE_ENTRIES", 20_000)


@pytest.fixture
def reviews(tmp_path):
    """Two files with ids, weights, empty texts, rare words and columns that differ."""
    rng = np.random.default_rng(0)
    texts = [
        f"The {t} in New York, cooking and cooked" if i % 3 else t
        for i, t in enumerate(toy_texts(600))
    ]
    texts[5], texts[77] = "", "a harpsichord"
    rows = [
        {"id": f"{i:04}", "text": text, "w": float(rng.integers(0, 4)) * (i > 150)}
        | ({"year": 2000 + i % 7} if i >= 400 else {})
        for i, text in enumerate(texts)
    ]
    files = [tmp_path / "a.jsonl", tmp_path / "b.jsonl"]
    for file, some in zip(files, (rows[:400], rows[400:]), strict=True):
        file.write_text("\n".join(map(json.dumps, some)))
    return files


def assert_same(large, small):
    assert (large.vocabulary, large.settings) == (small.vocabulary, small.settings)
    assert not small.settings or large.settings.to_dict() == small.settings.to_dict()
    assert (large.counts != small.counts).nnz == 0 and large.counts.dtype == np.int32
    assert (large.ids, large.texts) == (small.ids, small.texts)
    np.testing.assert_equal(large.weights, small.weights)
    np.testing.assert_equal(large.parts, small.parts)
    assert small.passages is None or (large.passages != small.passages).nnz == 0
    assert small.metadata is None or large.metadata.to_pydict() == small.metadata.to_pydict()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"weights": "w", "passage_length": 4},
        {"stem": True, "phrases": True, "max_features": 8},
        {"vocabulary": ["salt", "york", "the"]},
        {"tokenizer": str.split, "min_df": 1, "stop_words": None},
    ],
)
def test_preparing_gives_the_corpus_in_memory(reviews, tmp_path, options):
    large = prepare(reviews, tmp_path / "corpus", batch_size=8000, **options)
    small = read_corpus(reviews, **options)
    assert len(large.store.counts) > 4 and large.summary == small.summary
    assert_same(read_corpus(tmp_path / "corpus"), small)
    for rows in (slice(390, 410), [599, 3, 3, -2], np.arange(600) % 97 == 0):
        assert_same(large[rows], small[rows])
    assert len(large[:0]) == 0
    assert not [name for name in os.listdir(tmp_path / "corpus") if "tally" in name]


def test_a_corpus_in_memory_can_be_prepared(reviews, tmp_path, monkeypatch):
    monkeypatch.setattr(prepared, "FILE_ENTRIES", 2000)
    small = read_corpus(reviews, weights="w", passage_length=5)
    large = prepare(small, tmp_path / "corpus")
    assert len(large.store.counts) > 2 and large.summary == small.summary
    assert_same(large, small)


def test_lists_of_tokens_and_files_of_counts(tmp_path):
    lines = [json.dumps({"text": text.upper().split()}) for text in toy_texts(50)]
    (tmp_path / "tokens.jsonl").write_text("\n".join(lines))
    (tmp_path / "counts.ldac").write_text("2 0:1 3:70000\n0\n1 1:2\n")
    for name in "tokens.jsonl", "counts.ldac":
        assert_same(prepare(tmp_path / name, tmp_path / "out"), read_corpus(tmp_path / name))


def test_rare_words_are_forgotten_without_changing_the_vocabulary(tmp_path, monkeypatch):
    def name(number):
        return "zq" + "".join(chr(97 + int(digit)) for digit in str(number))

    texts = [
        f"{t} {name(i)} {name(-i + 10**6)} {'tardy' * (i > 500)}" for i, t in enumerate(toy_texts())
    ]
    (file := tmp_path / "texts.txt").write_text("\n".join(texts))
    monkeypatch.setattr(pipeline, "CAPACITY", 0)
    stages = set()
    options = {"max_features": 10, "max_df": 1.0, "stem": True}
    large = prepare(
        file, tmp_path / "out", batch_size=4000, progress=lambda s, *_: stages.add(s), **options
    )
    assert "checking words" in stages and "tardy" in large.vocabulary
    assert_same(large, read_corpus(file, **options))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"model": "single"},
        {"refine": False, "n_jobs": 1},
        {"sample_weight": np.arange(3000) % 3},
    ],
)
def test_the_topics_are_those_in_memory(tmp_path, options):
    counts = simulate(TRUTH, np.arange(3000) % 80, alpha0=0.5)
    large, heard = write_corpus([counts[:100], counts[100:]], tmp_path / "corpus"), []
    streamed = fit_topics(large, 5, progress=lambda *step: heard.append(step), **options)
    held = fit_topics(counts, 5, **options)
    assert total_variation(streamed.topics, held.topics).max() < 1e-3
    np.testing.assert_allclose(infer(streamed, large), infer(held, counts), atol=2e-3)
    assert any("pass" in stage and done == total > 2 for stage, done, total in heard)
    assert "counts" not in vars(large), "the corpus was loaded whole"


def test_rounding_is_the_same_where_a_fit_would_amplify_it(tmp_path, monkeypatch):
    monkeypatch.undo()
    noise = simulate(random_mixture(1, 400, 1.0), np.arange(9000) % 13)
    large = write_corpus([noise[:1234], noise[1234:1300], noise[1300:]], tmp_path / "corpus")
    streamed, held = (fit_topics(data, 12, n_jobs=3) for data in (large, noise))
    assert total_variation(streamed.topics, held.topics).max() < 1e-9


def test_attached_arrays_reach_their_own_documents(tmp_path):
    counts = simulate(TRUTH, np.arange(9000) % 50)
    large = write_corpus([counts[:1234], counts[1234:]], tmp_path / "corpus")
    engine = open_engine(*large.training(), n_jobs=3)
    engine.attach("lengths", counts.sum(axis=1)[:, None])
    same = list(engine.map(lambda block: (block.state["lengths"][:, 0] == block.lengths).all()))
    assert len(same) > 1 and all(same)


def test_stored_weights_and_passages_are_used(reviews, tmp_path):
    options = {"weights": "w", "passage_length": 5}
    large = prepare(reviews, tmp_path / "corpus", batch_size=8000, **options)
    small = read_corpus(reviews, **options)
    for given in None, np.arange(600.0):
        (a, wa), (b, wb) = (open_engine(*c.training(given)).sample(900) for c in (large, small))
        assert (a != b).nnz == 0 and 10 < len(wa) < 600
        np.testing.assert_allclose(wa, wb)
    streamed, held = (fit_topics(corpus, 3) for corpus in (large, small))
    assert total_variation(streamed.topics, held.topics).max() < 1e-3
    assert streamed.vocabulary == small.vocabulary and streamed.text == small.settings
    assert 10 < len(sample_corpus(large, 900).texts) < 600


def test_rows_are_streamed_in_order_with_every_column(reviews, tmp_path, monkeypatch):
    small = read_corpus(reviews)
    fitted = fit_topics(small, 3)
    monkeypatch.setattr(parts, "BLOCK_ENTRIES", 5000)
    large = prepare(reviews, tmp_path / "corpus", batch_size=8000)
    tables = list(streamed_rows(fitted, large, Listing(True), Running(), Console(quiet=True)))
    (expected,) = document_rows(fitted, small, infer(fitted, small), Listing(True))
    assert len(tables) > 4 and concatenate(tables).to_pydict() == expected.to_pydict()


def test_another_model_reads_a_prepared_corpus(reviews, tmp_path):
    other = Corpus.from_texts([f"{text} cooks" for text in toy_texts(99)], stem=True, max_df=1.0)
    known = other.vocabulary, other.settings
    again = as_corpus(prepare(reviews, tmp_path / "corpus", batch_size=8000), *known)
    expected = as_corpus(read_corpus(reviews), *known)
    assert isinstance(again, LargeCorpus)
    assert_same(again, expected)

    engine, folder = open_engine(counts_of(again)), again.store.counts[0].documents.path.parent
    del again
    gc.collect()
    assert (engine.take(np.arange(600))[0] != expected.counts).nnz == 0
    del engine
    gc.collect()
    assert not folder.exists()


def test_memory_is_flat_and_nothing_stays_open(tmp_path):
    def keep_state(block):
        block.state["shares"] = np.ones((len(block.lengths), 64), np.float32)
        return (len(block.lengths),)

    counts, peaks = simulate(TRUTH, [40] * 3000), []
    for copies in 2, 2, 16:
        large = write_corpus([counts] * copies, tmp_path / "corpus")
        files = sorted(os.listdir(tmp_path / "corpus"))
        tracemalloc.start()
        engine = open_engine(*large.training(), n_jobs=1)
        assert engine.sum(keep_state) == engine.sum(keep_state) == (3000 * copies,)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert sorted(os.listdir(tmp_path / "corpus")) == files
    assert peaks[2] < 1.5 * peaks[1]
    if sys.platform == "linux":
        assert not [m for m in psutil.Process().memory_maps() if str(tmp_path) in m.path]
    scratch = engine.states[0].file.file
    del engine
    assert scratch.closed


def rewrite(path, **columns):
    table = pa.ipc.open_file(pa.py_buffer(path.read_bytes())).read_all()
    changed = {name: table[name] for name in table.column_names} | {
        name: change(table[name].to_pylist()) for name, change in columns.items()
    }
    table = pa.table(changed)
    with pa.ipc.new_file(str(path), table.schema) as writer:
        writer.write_table(table)


def as_version(version, folder):
    """Version 1 has the same files, and no checksums."""
    if version == 1:
        saved = json.loads((folder / "corpus.manifest").read_text())
        del saved["checksum"], saved["checksums"]
        saved |= {"version": 1, "parts": saved.pop("shards")}
        (folder / "corpus.manifest").write_text(json.dumps(saved))
    return folder


@pytest.mark.parametrize("version", [1, 2])
def test_a_block_of_zeros_is_refused_wherever_it_falls(tmp_path, version):
    counts = simulate(TRUTH, [40] * 400).astype(np.int32)
    rows = (counts[[i]] for i in range(400))
    texts = [" ".join(f"w{j}" for j in np.repeat(row.indices, row.data)) for row in rows]
    corpus = Corpus.from_texts(texts, weights=np.arange(1.0, 401), passage_length=15)
    write_corpus(corpus, tmp_path / "c")
    folder, tried = as_version(version, tmp_path / "c"), 0
    assert_same(open_prepared(folder), corpus)
    for file in folder.iterdir():
        whole = file.read_bytes()
        for at in range(0, len(whole) - 4096, 2048):
            file.write_bytes(whole[:at] + bytes(4096) + whole[at + 4096 :])
            with pytest.raises(ValueError, match=f"{file.name} is missing or damaged"):
                read_corpus(folder)
            tried += 1
        file.write_bytes(whole)
    assert tried > 50


def test_a_single_changed_bit_is_refused(reviews, tmp_path):
    prepare(reviews, tmp_path / "c", passage_length=4, batch_size=30_000)
    for file in (tmp_path / "c").glob("*.arrow"):
        whole = file.read_bytes()
        changed = bytearray(whole)
        changed[len(whole) // 2] ^= 1
        file.write_bytes(changed)
        with pytest.raises(ValueError, match=f"{file.name} is missing or damaged"):
            read_corpus(tmp_path / "c")
        file.write_bytes(whole)


def first_value(value, kind):
    return lambda rows: pa.array([[value, *rows[0][1:]], *rows[1:]], pa.list_(kind))


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: rewrite(path, words=first_value(9, pa.int32())),
        lambda path: rewrite(path, words=first_value(-1, pa.int32())),
        lambda path: rewrite(path, words=first_value(None, pa.int32())),
        lambda path: rewrite(path, counts=first_value(-1, pa.int8())),
        lambda path: rewrite(path, counts=lambda r: pa.array(r[::-1], pa.list_(pa.uint8()))),
        lambda path: rewrite(path, weight=lambda rows: pa.array([np.nan, *rows[1:]])),
        lambda path: path.write_bytes(path.read_bytes()[:-30]),
        lambda path: path.write_bytes(
            path.read_bytes()[:800].ljust(9000, b"\x7f") + path.read_bytes()[9000:]
        ),
        lambda path: path.unlink(),
    ],
)
@pytest.mark.parametrize("version", [1, 2])
def test_damage_is_found_even_in_the_middle_of_a_fit(tmp_path, damage, version):
    write_corpus([Corpus.from_counts(toy_counts(), weights=np.ones(1000))], tmp_path / "c")
    engine = open_engine(*open_prepared(as_version(version, tmp_path / "c")).training())
    assert engine.sum(lambda block: (block.lengths.sum(),)) == (8000,)
    damage(tmp_path / "c" / "counts-00000.arrow")
    with pytest.raises(ValueError, match="missing or damaged"):
        engine.sum(lambda block: pytest.fail("a damaged block reached a step"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda saved: saved.update(version=3), "Upgrade momlit"),
        (lambda saved: saved.update(shards=[]), "damaged"),
        (lambda saved: saved["vocabulary"].pop(), "damaged"),
        (lambda saved: saved["shards"][0]["counts"].update(rows=10**9), "damaged"),
        (lambda saved: saved.pop("summary"), "damaged"),
        (lambda saved: saved["vocabulary"].reverse(), "damaged"),
    ],
)
def test_a_wrong_manifest_is_refused(tmp_path, change, message):
    write_corpus(toy_counts(), tmp_path / "corpus", list("abcdefghi"))
    manifest = tmp_path / "corpus" / "corpus.manifest"
    change(saved := json.loads(manifest.read_text()))
    manifest.write_text(json.dumps(saved))
    with pytest.raises(ValueError, match=message):
        read_corpus(tmp_path / "corpus")


def test_nothing_else_is_overwritten(reviews, tmp_path):
    prepare(reviews, tmp_path / "corpus")
    (tmp_path / "corpus" / "notes.txt").write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    for path in tmp_path, tmp_path / "corpus", reviews[0]:
        with pytest.raises(ValueError, match="Choose"):
            prepare(reviews, path)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_mistakes_are_explained(reviews, tmp_path):
    prepare(reviews, corpus := tmp_path / "corpus")
    for mistake, message in [
        (lambda: read_corpus(corpus, min_df=3), "leave out min_df"),
        (lambda: read_corpus([corpus, *reviews]), "Give it alone"),
        (lambda: prepare(corpus, tmp_path / "new"), "prepared already"),
        (lambda: prepare(reviews, tmp_path / "new", stem="klingon"), "no stemmer"),
        (lambda: write_corpus([], tmp_path / "new"), "empty"),
        (lambda: write_corpus([[[1, 2]], [[1, 2, 3]]], tmp_path / "new"), "same words"),
    ]:
        with pytest.raises(ValueError, match=message):
            mistake()
    assert sorted(os.listdir(tmp_path)) == ["a.jsonl", "b.jsonl", "corpus"]


@pytest.mark.parametrize("stage", ["reading", "finding words", "counting"])
def test_an_interrupted_run_keeps_the_old_corpus(reviews, tmp_path, stage):
    def interrupt(now, done, total):
        if now == stage and done > 1:
            raise KeyboardInterrupt

    prepare(reviews[1], tmp_path / "corpus")
    with pytest.raises(KeyboardInterrupt):
        prepare(reviews, tmp_path / "corpus", batch_size=8000, progress=interrupt)
    assert len(open_prepared(tmp_path / "corpus").ids) == 200
    assert sorted(os.listdir(tmp_path)) == ["a.jsonl", "b.jsonl", "corpus"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_killed_run_leaves_nothing_that_opens(reviews, tmp_path):
    script = """
import os, signal, sys
from momlit.corpus.preparing import prepare
def die(stage, done, total):
    if stage == "counting" and done == total:
        os.kill(os.getpid(), signal.SIGKILL)
prepare(sys.argv[1], sys.argv[2], progress=die)"""
    ended = subprocess.run([sys.executable, "-c", script, reviews[0], tmp_path / "corpus"])
    assert ended.returncode == -signal.SIGKILL and not (tmp_path / "corpus").exists()
    (draft,) = tmp_path.glob(".momlit-*/corpus")
    with pytest.raises(ValueError, match="missing or damaged"):
        read_corpus(draft)


def test_blocks_cover_every_document_once(tmp_path):
    rng = np.random.default_rng(0)
    for trial in range(12):
        sizes = rng.choice([0, 1, 7, 900], size=5).tolist() + [1]
        blocks = [csr_array(rng.poisson(rng.choice([0, 0.1, 3]), (n, 40))) for n in sizes]
        large, whole = write_corpus(blocks, tmp_path / "corpus"), vstack(blocks, format="csr")
        engine = open_engine(*large.training(), n_jobs=1 + trial % 4)
        lengths = np.concatenate(list(engine.map(lambda block: block.lengths)))
        assert lengths.tolist() == whole.sum(axis=1).tolist()
