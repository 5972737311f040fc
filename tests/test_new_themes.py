"""Novelty, new themes and a topic's documents, from Python and from the command line."""

import csv
import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import momlit
from momlit.cli import apply
from momlit.cli.main import run

SUBJECTS = ["bag", "meal", "seat", "crew", "wifi"]
ENDINGS = [a + b for a in "bdfgkmprtz" for b in ("ar", "el", "ix", "on")]


def texts_about(sizes, seed=0):
    """Texts of ten words: seven of a subject's forty, and three that all subjects share."""
    rng, chances = np.random.default_rng(seed), 1 / np.arange(2, 42)

    def words(stem, n):
        return [stem + end for end in rng.choice(ENDINGS, n, p=chances / chances.sum())]

    subjects = np.repeat(SUBJECTS[: len(sizes)], sizes)
    return [" ".join(["acme", *words(subject, 7), *words("trip", 3)]) for subject in subjects]


OLD, USUAL = texts_about([400, 300, 200, 100]), texts_about([100] * 4, seed=1)
JUNE = USUAL + texts_about([0, 0, 0, 0, 25], seed=2)


@pytest.fixture(scope="module", params=["single", "lda"])
def model(request):
    corpus = momlit.Corpus.from_texts(OLD, stem=request.param == "lda")
    assert "acme" not in corpus.vocabulary
    return momlit.TopicModel(4, model=request.param, embeddings=None).fit(corpus)


def test_a_new_subject_is_novel_and_named(model):
    scores = model.novelty(JUNE)
    assert scores.min() >= 0 and scores[:400].max() < scores[400:].min() and scores.max() <= 1
    (theme,) = model.new_themes(JUNE).rows()
    assert all(word.startswith("wifi") for word in theme["words"].split()[:5])
    assert 23 <= theme["documents"] <= 25 and theme["share"] == pytest.approx(
        theme["documents"] / 425
    )


@pytest.mark.parametrize("sizes", [[100] * 4, [5, 5, 5, 400], [2000] * 4, [2, 2], [1]])
def test_old_subjects_in_any_numbers_are_not_new(model, sizes):
    found = model.new_themes(texts_about(sizes, seed=3))
    assert len(found) == 0 and found.columns == ["words", "share", "documents"]


def test_copies_of_one_text_are_no_theme(model):
    assert len(model.new_themes(USUAL + JUNE[-1:] * 50)) == 0


def test_the_answers_do_not_depend_on_order_form_saving_or_edits(model, tmp_path):
    themes, scores = model.new_themes(JUNE).rows(), model.novelty(JUNE)
    model.save(tmp_path / "a.momlit")
    edited = momlit.load(tmp_path / "a.momlit").merge([0, 1]).drop([2])
    own = momlit.Corpus.from_texts(JUNE, min_df=1)
    momlit.write_corpus(own, tmp_path / "corpus")
    bare = momlit.Corpus.from_counts(own.counts, own.vocabulary)
    for documents in JUNE, own, bare, momlit.read_corpus(tmp_path / "corpus"):
        assert edited.new_themes(documents)["documents"].tolist() == [themes[0]["documents"]]
        np.testing.assert_allclose(edited.novelty(documents), scores, atol=1e-6)
    assert model.new_themes(JUNE[::-1]).rows() == themes
    np.testing.assert_allclose(model.novelty(JUNE[-3:]), scores[-3:], atol=1e-6)


@pytest.mark.parametrize("refine", [True, False])
def test_a_model_of_bare_counts_finds_a_subject_among_its_unused_words(refine):
    counts = momlit.Corpus.from_texts(OLD + JUNE, min_df=1).counts
    bare = momlit.SingleTopicModel(4, refine=refine).fit(counts[:1000])
    assert len(bare.new_themes(counts[1000:1400])) == 0
    assert bare.new_themes(counts[1000:])["documents"].tolist() == pytest.approx([25], abs=2)


def test_embeddings_count_as_far_as_they_helped():
    rng = np.random.default_rng(0)
    vectors = np.repeat(np.eye(8)[:4], [400, 300, 200, 100], axis=0) + rng.normal(0, 0.1, (1000, 8))
    viewed = momlit.TopicModel(4).fit(momlit.Corpus.from_texts(OLD, embeddings=vectors))
    near, far = viewed.novelty(momlit.Corpus.from_texts(OLD[:1] * 2, embeddings=np.eye(8)[[0, 7]]))
    assert far > near + 0.1


def test_weights_give_a_themes_share(model):
    weighted = momlit.Corpus.from_texts(JUNE, weights=[1] * 400 + [16] * 25)
    assert model.new_themes(weighted)["share"][0] == pytest.approx(0.5, abs=0.04)


def test_all_of_a_topics_documents_can_be_read(model):
    series = pd.Series(OLD, index=range(5000, 6000))
    found = model.topic_documents(series, 0)
    assert sorted(found["row"]) == np.flatnonzero(model.predict(OLD) == 0).tolist()
    assert found["text"].tolist() == series[found["id"].astype(int)].tolist()
    for documents in series, series.to_frame("text"):
        typical = model.typical_documents(documents, 300)
        assert (typical["topic"] == 0).sum() == 300
        assert (typical["id"].astype(int) == typical["row"] + 5000).all()
    with pytest.raises(ValueError, match="numbered from 0 to 3"):
        model.topic_documents(OLD, 4)


def command(line):
    return run(shlex.split(line))


@pytest.fixture
def months(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, texts in ("may", OLD), ("june", JUNE), ("usual", USUAL), ("other", JUNE[400:]):
        pd.DataFrame({"label": name, "complaint": texts}).to_csv(f"{name}.csv", index=False)
    assert command("fit may.csv -k 4 --model single --embeddings none -q") == 0


def rows_of(name):
    return list(csv.DictReader(Path(name).read_text("utf-8-sig").splitlines()))


def test_apply_suggests_an_update_that_adds_the_theme(months, capsys, monkeypatch):
    def notes(name):
        capsys.readouterr()
        assert command(f"apply may-topics {name}.csv -o shares.csv --json") == 0
        return json.loads(capsys.readouterr().out)

    usual, other, june = notes("usual"), notes("other"), notes("june")
    assert not usual["new_themes"] and not usual["foreign"] and not june["foreign"]
    assert other["foreign"] and "momlit update" not in str(other["notes"])
    monkeypatch.setattr(apply, "BATCH_SIZE", 5000)
    assert notes("june")["new_themes"] == june["new_themes"]

    update = june["notes"][-1].split("run: momlit ")[1]
    assert update.startswith("update may-topics may.csv june.csv --new-topics 1")
    assert command(update) == 0
    updated = momlit.load(update.split()[-1])
    assert updated.top_words()[4][0].startswith("wifi") and len(updated.new_themes(JUNE)) == 0


def test_apply_writes_one_topics_documents_with_their_text(months):
    assert command("rename may-topics 1=Food -q") == 0
    assert command("apply may-topics june.csv --topic Food --novelty -o food.csv -q") == 0
    rows, model = rows_of("food.csv"), momlit.load("may-topics")
    assert [row["complaint"] for row in rows] == np.array(JUNE)[model.predict(JUNE) == 1].tolist()
    assert {(row["topic_label"], row["label"]) for row in rows} == {("Food", "june")}
    scores = model.novelty([row["complaint"] for row in rows])
    np.testing.assert_allclose([float(row["novelty"]) for row in rows], scores, atol=1e-4)
    assert command("apply may-topics june.csv --topic Drink -o drink.csv") == 1
    assert not Path("drink.csv").exists()


def test_dropped_text_is_left_over_and_a_long_text_fits_a_cell(months):
    momlit.load("may-topics").drop([0]).save("less.momlit")
    Path("new.txt").write_text(f"{OLD[0]}\n{(OLD[-1] + ' ') * 999}\n")
    assert command("apply less.momlit new.txt --keep-columns -o new.xlsx -q") == 0
    header, *cells = CalamineWorkbook.from_path("new.xlsx").get_sheet_by_index(0).to_python()
    dropped, long = (dict(zip(header, row, strict=True)) for row in cells)
    assert dropped["label"] == "(left over)" and dropped["left_over"] > 0.99
    assert dropped["text"] == OLD[0] and len(long["text"]) == 32_767
