"""Embeddings as a second view: the three sources, saved models, and every engine."""

import csv
import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import save_file
from sklearn.metrics import adjusted_rand_score

import momlit
from momlit import LDA, Corpus, SingleTopicModel, TopicModel, matched_error
from momlit.cli.main import run
from momlit.text.encoders import TransformerEncoder, load_encoder

# Each subject is spoken of in two ways that share no word, so counts alone see six subjects.
WAYS = [
    ["luggage suitcase backpack", "baggage bags handbag"],
    ["dinner meal lunch", "food breakfast snack"],
    ["doctor nurse hospital", "physician clinic surgeon"],
]
WORDS = [word for ways in WAYS for way in ways for word in way.split()]


def answers(n=300, seed=0):
    rng = np.random.default_rng(seed)
    subjects = rng.integers(3, size=n)
    ways = [WAYS[subject][rng.integers(2)].split() for subject in subjects]
    return [" ".join(rng.choice(way, rng.integers(2, 6))) for way in ways], subjects


TEXTS, SUBJECTS = answers()
every_model = pytest.mark.parametrize("kind", [LDA, SingleTopicModel, TopicModel])


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("momlit.text.vector_cache.user_cache_path", lambda *_, **__: tmp_path)
    return tmp_path / "embeddings"


def own_vectors(subjects, noise=0.2, seed=0):
    return np.eye(16)[subjects] + noise * np.random.default_rng(seed).standard_normal(
        (len(subjects), 16)
    )


def write_encoder(folder, kind, seed=0):
    """An encoder that knows both ways to speak of each subject, as a multilingual one would."""
    folder.mkdir(exist_ok=True)
    table = np.vstack([np.zeros(16), own_vectors(np.arange(18) // 6, seed=seed)]).astype(np.float32)
    vocabulary = {word: number for number, word in enumerate(["[UNK]", *WORDS])}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    if kind == "static":
        (folder / "config.json").write_text('{"model_type": "model2vec"}')
        save_file({"embeddings": table}, folder / "model.safetensors")
        return folder
    pytest.importorskip("onnxruntime")
    onnx = pytest.importorskip("onnx")
    make, types = onnx.helper, onnx.TensorProto
    graph = make.make_graph(
        [make.make_node("Gather", ["table", "input_ids"], ["last_hidden_state"])],
        "lookup",
        [make.make_tensor_value_info("input_ids", types.INT64, [1, None])],
        [make.make_tensor_value_info("last_hidden_state", types.FLOAT, [1, None, 16])],
        [onnx.numpy_helper.from_array(table, "table")],
    )
    model = make.make_model(graph, opset_imports=[make.make_opsetid("", 13)], ir_version=8)
    onnx.save(model, folder / "model.onnx")
    return folder


@every_model
def test_static_vectors_join_words_that_never_meet(kind):
    model = kind(3, embeddings="static").fit(TEXTS)
    assert adjusted_rand_score(SUBJECTS, model.predict(TEXTS)) > 0.97
    np.testing.assert_allclose(model.components_.sum(axis=1), 1)
    np.testing.assert_allclose(model.transform(TEXTS).mean(axis=0), model.weights_, atol=2e-3)
    assert adjusted_rand_score(SUBJECTS, kind(3, embeddings=None).fit(TEXTS).predict(TEXTS)) < 0.8


@pytest.mark.parametrize("kind", ["static", "onnx"])
def test_an_encoder_in_a_folder_joins_two_languages(kind, tmp_path):
    folder = write_encoder(tmp_path / "encoder", kind)
    model = TopicModel(3, embeddings=folder).fit(TEXTS)
    assert adjusted_rand_score(SUBJECTS, model.predict(TEXTS)) == 1
    model.save(tmp_path / "a.momlit")
    assert (momlit.load(tmp_path / "a.momlit").transform(TEXTS) == model.transform(TEXTS)).all()

    write_encoder(folder, kind, seed=1)
    with pytest.raises(ValueError, match="differs"):
        momlit.load(tmp_path / "a.momlit").transform(TEXTS)
    shutil.rmtree(folder)
    loaded = momlit.load(tmp_path / "a.momlit")
    assert loaded.top_words() == model.top_words()
    with pytest.raises(ValueError, match="not on this machine"):
        loaded.transform(TEXTS)


def test_a_second_fit_does_not_encode_again(tmp_path, cache, monkeypatch):
    folder, stages = write_encoder(tmp_path / "encoder", "onnx"), set()
    first = TopicModel(3, embeddings=folder, verbose=lambda stage, *_: stages.add(stage)).fit(TEXTS)
    assert "encoding" in stages and b"suitcase" not in next(cache.iterdir()).read_bytes()
    monkeypatch.delattr(TransformerEncoder, "_session")
    assert (TopicModel(3, embeddings=folder).fit(TEXTS).components_ == first.components_).all()


def test_a_broken_encoder_is_named(tmp_path):
    (write_encoder(tmp_path, "onnx") / "model.onnx").write_text("not a model")
    with pytest.raises(ValueError, match="not a working ONNX model"):
        load_encoder(str(tmp_path)).encode(["a text"])


def test_only_a_name_reaches_for_the_hub(monkeypatch):
    monkeypatch.delattr("momlit.text.encoders._on_hub")
    assert TopicModel(3).fit(TEXTS).fitted_.view.sources[0][0] == "static"


@every_model
def test_ones_own_vectors(kind, tmp_path):
    corpus = Corpus.from_texts(TEXTS, embeddings=own_vectors(SUBJECTS))
    kind(3, embeddings="auto").fit(corpus).save(tmp_path / "a.momlit")
    model = momlit.load(tmp_path / "a.momlit")
    assert adjusted_rand_score(SUBJECTS[:50], model.predict(corpus[:50])) == 1
    assert set(SUBJECTS[model.search(corpus, np.eye(16)[2])["row"]]) == {2}
    assert len(model.word_topics("dinner meal")) == 2
    with pytest.raises(ValueError, match="your own embeddings"):
        model.transform(TEXTS)
    with pytest.raises(ValueError, match="16 numbers"):
        model.transform(Corpus.from_texts(TEXTS, embeddings=np.ones((300, 5))))


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        (np.ones((299, 4)), "shape"),
        (np.ones(300), "shape"),
        (np.where(np.arange(300)[:, None] == 7, np.nan, np.ones((300, 4))), "Row 7"),
        ([["a", "b"]] * 300, "numbers"),
    ],
)
def test_bad_vectors_are_refused(vectors, message):
    with pytest.raises(ValueError, match=message):
        Corpus.from_texts(TEXTS, embeddings=vectors)


def test_misplaced_embeddings_are_refused(tmp_path):
    with pytest.raises(ValueError, match="Corpus.from_texts"):
        LDA(3, embeddings=own_vectors(SUBJECTS)).fit(TEXTS)
    with pytest.raises(ValueError, match="these are counts"):
        LDA(3, embeddings="static").fit(Corpus.from_texts(TEXTS).counts)
    with pytest.raises(ValueError, match="cannot hold embeddings"):
        momlit.write_corpus(
            Corpus.from_texts(TEXTS, embeddings=own_vectors(SUBJECTS)), tmp_path / "c"
        )


@pytest.mark.parametrize("kind", [LDA, SingleTopicModel])
@pytest.mark.parametrize("fill", ["noise", "zeros", "same"])
def test_vectors_that_say_nothing_do_no_harm(kind, fill):
    truth = momlit.random_mixture(5, 300)
    counts = momlit.simulate(truth, np.full(2000, 10), 0.3 * (kind is LDA))
    noise = np.random.default_rng(0).standard_normal((2000, 32))
    vectors = {"noise": noise, "zeros": 0 * noise, "same": 0 * noise + 1}[fill]
    viewed = kind(5, embeddings="auto").fit(Corpus.from_counts(counts, embeddings=vectors))
    assert matched_error(kind(5).fit(counts).components_, viewed.components_).max() < 0.01


def test_a_language_that_the_vectors_do_not_know_is_left_to_its_words():
    texts = ["багаж чемодан потерян", "ужин обед холодный"] * 20
    assert TopicModel(2).fit(texts).fitted_.view is None


@every_model
def test_order_threads_and_disk_do_not_matter(kind, tmp_path, monkeypatch):
    monkeypatch.setattr("momlit.fitting.view_start.LANDMARKS", 200)
    texts = answers(12_000)[0]
    corpus = Corpus.from_texts(texts)
    model = kind(4, embeddings="static", n_jobs=1).fit(corpus)
    for data in texts[::-1], momlit.write_corpus(corpus, tmp_path / "corpus"):
        other = kind(4, embeddings="static", n_jobs=3).fit(data)
        assert matched_error(model.components_, other.components_).max() < 1e-3


def test_a_footer_does_not_become_a_topic():
    rng = np.random.default_rng(0)
    footer = (
        " This message is confidential and privileged. Please notify the sender immediately,"
        " destroy all copies, and delete every attachment permanently from your computer."
    )
    texts = [text + "." + footer * (rng.random() < 0.5) for text in TEXTS]
    assert adjusted_rand_score(SUBJECTS, TopicModel(3).fit(texts).predict(texts)) > 0.9


@pytest.mark.parametrize("kind", [LDA, SingleTopicModel])
def test_an_update_keeps_the_view_and_the_numbers(kind):
    model = kind(3, embeddings="static").fit(TEXTS)
    before, topics = model.predict(TEXTS), model.components_
    assert matched_error(topics, model.update(TEXTS).components_).max() < 1e-3
    weather = ["rain storm", "storm wind rain", "snow wind", "rain snow storm"] * 25
    model.update(TEXTS + weather, n_new=1)
    assert (model.predict(TEXTS) == before).all() and set(model.predict(weather)) == {3}
    assert model.fitted_.view.sums.shape == (4, 256)


def test_effects_work_with_embeddings():
    treated = np.random.default_rng(0).random(300) < np.where(SUBJECTS == 1, 0.8, 0.4)
    corpus = Corpus.from_texts(TEXTS, metadata={"treated": treated.astype(int)})
    model = TopicModel(3).fit(corpus)
    table, food = model.effects(corpus, "treated"), model.predict(["dinner"])[0]
    (row,) = table.take((table["topic"] == food) & (table["term"] == "treated")).rows()
    truth = (SUBJECTS[treated] == 1).mean() - (SUBJECTS[~treated] == 1).mean()
    assert row["low"] < truth < row["high"] and row["low"] > 0


def test_the_command_line_does_what_python_does(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with open("answers.csv", "w", newline="") as file:
        csv.writer(file).writerows([["text"], *([text] for text in TEXTS)])
    assert run(["fit", "answers.csv", "-k", "3", "-o", "out"]) == 0
    assert (momlit.load("out").components_ == TopicModel(3).fit(TEXTS).components_).all()
    assert run(["apply", "out", "answers.csv", "-o", "again.csv"]) == 0
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "out/documents.csv").read_bytes()

    capsys.readouterr()
    assert run(["search", "out", "answers.csv", "I was hungry", "-n", "5", "--json"]) == 0
    rows = [found["row"] for found in json.loads(capsys.readouterr().out)["documents"]]
    assert SUBJECTS[rows].tolist() == [1] * 5
    assert run(["fit", "answers.csv", "-k", "3", "-o", "plain", "--embeddings", "None"]) == 0
    assert momlit.load("plain").fitted_.view is None


def praised_or_not(seed):
    rng = np.random.default_rng(seed)
    people = ["adviser", "tutor", "staff", "receptionist"]
    praise = ["patient", "friendly", "helpful", "polite", "clear"]
    denied = rng.integers(2, size=200)
    texts = [
        f"The {rng.choice(people)} was "
        + " and ".join("not " * no + w for w in rng.choice(praise, 2))
        for no in denied
    ]
    return texts, denied


@pytest.mark.parametrize("seed", range(5, 9))
def test_static_vectors_do_not_hide_what_the_words_plainly_show(seed):
    texts, denied = praised_or_not(seed)
    for model in TopicModel(2).fit(texts), TopicModel(1).fit(texts).split(0, texts):
        assert adjusted_rand_score(denied, model.predict(texts)) > 0.9


@pytest.mark.parametrize("leads", [True, False])
def test_the_halves_start_as_the_whole_did(leads, monkeypatch, tmp_path):
    texts = TEXTS if leads else praised_or_not(5)[0]
    model = TopicModel(3 if leads else 2).fit(texts)
    model.save(tmp_path / "model.momlit")
    loaded = momlit.load(tmp_path / "model.momlit")
    assert loaded.fitted_.settings["view_leads"] is leads
    monkeypatch.delattr("momlit.fitting.view_start._agrees_with_words")
    marks = momlit.split_half(loaded, texts)["stability"]
    assert (marks == model.fitted_.settings["stability"]["stability"]).all() and marks.min() > 0.4
