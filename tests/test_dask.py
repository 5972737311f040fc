"""Fits on a cluster of two worker processes, on loopback."""

import logging
import os
import socket

import numpy as np
import psutil
import pytest
from scipy.sparse import csr_matrix

from momlit.cli.main import run
from momlit.corpus.corpus import Corpus
from momlit.corpus.inputs import as_corpus
from momlit.corpus.prepared import check_shared
from momlit.corpus.preparing import prepare
from momlit.corpus.reading import read_corpus
from momlit.engine import parts
from momlit.engine.choice import open_engine
from momlit.engine.cluster import connect
from momlit.fitting.inference import infer
from momlit.fitting.pipeline import fit_topics
from momlit.mixture.distance import total_variation
from momlit.mixture.generator import random_mixture, simulate
from momlit.mixture.toy import toy_texts

distributed = pytest.importorskip("distributed")
import cloudpickle
import dask.array as da
import dask.bag as db
import dask.dataframe as dd
import pandas as pd

COUNTS = simulate(random_mixture(5, 300, 0.05), np.arange(3000) % 80, alpha0=0.5)
TEXTS = [f"The {text} in New York" if i % 3 else text for i, text in enumerate(toy_texts(900))]


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    ) as cluster:
        yield cluster


@pytest.fixture
def client(cluster, monkeypatch):
    monkeypatch.setattr(parts, "BLOCK_ENTRIES", 40_000)
    with distributed.Client(cluster) as client:
        client.wait_for_workers(2, timeout=120)
        yield client


def as_array(counts, chunks=(700, -1)):
    return da.from_array(csr_matrix(counts), chunks=chunks, asarray=False)


def assert_close(found, expected):
    assert total_variation(found.topics, expected.topics).max() < 1e-3
    np.testing.assert_allclose(found.weights, expected.weights, atol=1e-3)


def test_the_cluster_listens_on_loopback_only(client):
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    listening = {c.laddr.ip for p in processes for c in p.net_connections() if c.status == "LISTEN"}
    assert listening == {"127.0.0.1"}


def test_an_array_gives_the_topics_in_memory_and_the_same_bits_twice(client):
    array, heard = as_array(COUNTS), []
    first = fit_topics(array, 5, progress=lambda *step: heard.append(step))
    held = fit_topics(COUNTS, 5)
    assert_close(first, held)
    assert np.array_equal(fit_topics(array, 5).topics, first.topics)
    assert any("pass" in stage and done == total == 2 for stage, done, total in heard)
    np.testing.assert_allclose(infer(first, array), infer(held, COUNTS), atol=2e-3)


def test_short_documents_give_the_topics_in_memory(client):
    counts = simulate(random_mixture(5, 300, 0.05), np.arange(3000) % 12, alpha0=0.5)
    assert_close(fit_topics(as_array(counts), 5), fit_topics(counts, 5))


def test_weights_and_samples_with_columns_in_chunks(client):
    weights = np.arange(3000) % 3
    for array in as_array(COUNTS, (1100, 120)), da.from_array(COUNTS.toarray(), (2999, 200)):
        spread = open_engine(*as_corpus(array).training(weights))
        (a, wa), (b, wb) = spread.sample(9000), open_engine(COUNTS, weights).sample(9000)
        assert (a != b).nnz == 0 and np.allclose(wa, wb)
    spread.attach("rows", np.arange(3000)[:, None])
    rows = np.concatenate(list(spread.map(lambda block: block.state["rows"][:, 0])))
    assert (rows == np.arange(3000)).all()
    options = {"model": "single", "sample_weight": weights}
    assert_close(fit_topics(array, 5, **options), fit_topics(COUNTS, 5, **options))


def test_embeddings_give_the_topics_in_memory(client):
    bag = db.from_sequence(TEXTS, npartitions=3)
    assert_close(*(fit_topics(data, 3, embeddings="static") for data in (bag, TEXTS)))


def test_texts_are_counted_as_in_memory(client):
    texts = [None, *TEXTS]
    held = Corpus.from_texts(texts)
    bag = db.concat([db.from_sequence([]), db.from_sequence(texts, npartitions=7)])
    series = dd.from_pandas(pd.Series(texts), npartitions=3)
    records = db.from_sequence([{"body": text, "n": 1} for text in texts], npartitions=2)
    for data in series, records, bag:
        spread = as_corpus(data)
        assert spread.vocabulary == held.vocabulary and spread.summary == held.summary
        assert (spread.counts != held.counts).nnz == 0
        assert (spread.ids, spread.texts) == (held.ids, held.texts)

    fitted = fit_topics(bag, 3)
    assert_close(fitted, fit_topics(texts, 3))
    new = ["salt, oven and a harpsichord", "", "piano"]
    for data in db.from_sequence(new), read_corpus(db.from_sequence(new), min_df=1):
        np.testing.assert_allclose(infer(fitted, data), infer(fitted, new), atol=1e-5)


def test_repeated_text_is_found_as_in_memory(client, tmp_path):
    footer = "Northwind Garden Supplies Limited, registered office, Mill Lane: salt and piano"
    texts = [f"{text}. {footer * (i % 4 == 0)}" for i, text in enumerate(TEXTS)] + [footer] * 3
    (file := tmp_path / "texts.txt").write_text("\n".join(texts))
    held = Corpus.from_texts(texts)
    on_disk = prepare(file, tmp_path / "out", client=client, batch_size=9000)
    for spread in as_corpus(db.from_sequence(texts, npartitions=7)), on_disk:
        assert spread.summary == held.summary and held.summary.repeats
        assert (spread.counts != held.counts).nnz == (spread.passages != held.passages).nnz == 0


def test_a_frame_takes_the_options_of_read_corpus(client):
    frame = pd.DataFrame(
        {"key": [f"{i:04}" for i in range(900)], "a": TEXTS, "w": np.arange(900) // 400}
    )
    options = {"text": "a", "id": "key", "weights": "w", "phrases": True, "passage_length": 5}
    spread, held = (read_corpus(data, **options) for data in (dd.from_pandas(frame, 4), frame))
    assert (spread.settings, spread.ids) == (held.settings, held.ids)
    assert (spread.passages != held.passages).nnz == 0 and (spread.weights == held.weights).all()
    assert spread[[3, 800]].metadata["w"].to_pylist() == [0, 2]
    both = read_corpus(dd.from_pandas(frame, 2), text=["key", "a"])
    assert both[5].texts == [f"0005\n\n{TEXTS[5]}"]


def test_counts_and_state_stay_on_the_workers(client):
    def keep_state(block):
        block.state["shares"] = np.ones((len(block.lengths), 1000), np.float32)
        return (block.transpose_times(block.state["shares"][:, :8]),)

    def moved():
        return sum(
            client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total).values()
        )

    engine = open_engine(*as_corpus(as_array(COUNTS)).training())
    before = moved()
    for _ in range(4):
        (sums,) = engine.sum(keep_state)
    assert sums[:, 0].tolist() == COUNTS.sum(axis=0).tolist()
    assert moved() - before < 4 * 3 * sums.nbytes < COUNTS.data.nbytes / 2


def test_workers_prepare_and_fit_files(client, tmp_path):
    (file := tmp_path / "texts.txt").write_text("\n".join(TEXTS))
    large, held = prepare(file, tmp_path / "out", client=client, batch_size=9000), read_corpus(file)
    assert large.summary == held.summary and (large.counts != held.counts).nnz == 0
    assert type(open_engine(*large.training())).__name__ == "DaskEngine"
    assert_close(fit_topics(large, 3), fit_topics(held, 3))
    with pytest.raises(ValueError, match="cannot see"):
        check_shared(client, tmp_path / "elsewhere")


def test_the_command_line_takes_a_scheduler(client, cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "texts.txt").write_text("\n".join(TEXTS))
    there = ["--scheduler", cluster.scheduler_address]
    fit = ["fit", "texts.txt", "-k", "3", "--model", "lda"]
    assert run([*fit, "-o", "here"]) == 0
    with distributed.get_task_stream() as tasks:
        assert run([*fit, "-o", "there", *there]) == 0
    assert any("run" in task["key"] for task in tasks.data)
    assert run(["apply", "here", "texts.txt", "-o", "shares.csv", *there]) == 0
    assert sorted(os.listdir()) == ["here", "shares.csv", "texts.txt", "there"]
    for file in "there/documents.csv", "shares.csv":
        pd.testing.assert_frame_equal(
            pd.read_csv(file), pd.read_csv("here/documents.csv"), atol=2e-3
        )


def test_a_scheduler_that_does_not_answer():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(ValueError, match="No Dask scheduler"), connect(address, timeout=0.3):
            pass


def test_bad_input_is_explained(client):
    for data, message in [
        (as_array(COUNTS * 0.5), "fractions"),
        (da.ones(5), "a row for each document"),
        (db.from_sequence([]), "empty"),
        (db.from_sequence(["the", "and"]), "No words"),
    ]:
        with pytest.raises(ValueError, match=message):
            fit_topics(data, 2)


def test_without_a_client_the_error_says_how_to_start_one():
    with pytest.raises(ValueError, match=r"Client\(\)"):
        fit_topics(as_array(COUNTS), 2)


def test_the_scheduler_does_not_keep_the_topics_of_every_pass(client, cluster):
    def count_passes(block, topics):
        block.state["passes"] = block.state.get("passes", 0) + np.ones((len(block.lengths), 30))
        return (block.state["passes"].min(),)

    engine, topics = open_engine(*as_corpus(as_array(COUNTS)).training()), np.zeros(30_000)
    totals = [engine.sum(count_passes, topics)[0] for _ in range(20)]
    assert totals == [totals[0] * n for n in range(1, 21)]
    recipes = [task.run_spec for task in list(cluster.scheduler.tasks.values())]
    assert sum(len(cloudpickle.dumps(recipe)) for recipe in recipes) < 12 * topics.nbytes


def test_a_worker_is_killed_in_the_middle_of_em(client, cluster):
    engine = open_engine(*as_corpus(as_array(COUNTS)).training())
    pids = client.run(lambda: psutil.Process().pid)
    stateful, killed = set(), []

    def kill_a_holder_of_state(stage, done, total):
        if state := engine.states[0]:
            stateful.add(state.key)
        if len(stateful) == 2 and not killed:
            killed.append(client.who_has([state])[state.key][0])
            psutil.Process(pids[killed[0]]).kill()

    engine.progress = kill_a_holder_of_state
    found = fit_topics(engine, 5)
    assert killed and killed[0] not in client.nthreads()
    assert_close(found, fit_topics(COUNTS, 5))
