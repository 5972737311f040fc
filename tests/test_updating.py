"""A model refitted on a grown corpus keeps what its numbers mean."""

import numpy as np
import pytest
from scipy.sparse import vstack

import momlit
from momlit import LDA, Corpus, Mixture, SingleTopicModel
from momlit.mixture.distance import match_topics
from momlit.mixture.toy import TOY_WORDS, toy_counts, toy_texts

TEXTS = toy_texts(400)
COOKING = ["salt oven pepper salt pepper oven beat"] * 300


@pytest.fixture(params=[LDA, SingleTopicModel])
def kind(request):
    return request.param


@pytest.mark.parametrize("refine", [True, False])
def test_numbers_survive_a_reversal_of_the_weights(kind, refine):
    topics, alpha0 = momlit.random_mixture(6, 400).topics, 0.5 * (kind is LDA)
    weights = np.arange(6, 0, -1) / 21
    old = momlit.simulate(Mixture(topics, weights), [40] * 1000, alpha0)
    new = momlit.simulate(Mixture(topics, weights[::-1]), [40] * 3000, alpha0, random_state=1)
    model = kind(6, refine=refine).fit(old)
    before = model.components_
    model.update(vstack([old, new]))
    assert match_topics(before, model.components_).tolist() == list(range(6))
    assert model.weights_[5] > model.weights_[0]
    errors = [momlit.matched_error(topics, found).mean() for found in (before, model.components_)]
    assert errors[1] < errors[0]


def test_a_saved_model_learns_words_and_keeps_names(kind, tmp_path):
    kind(3).fit(TEXTS).rename({1: "Cooking"}).save(tmp_path / "a.momlit")
    momlit.load(tmp_path / "a.momlit").update(TEXTS + COOKING).save(tmp_path / "b.momlit")
    model = momlit.load(tmp_path / "b.momlit")
    assert model.predict(["goal team", "pepper", "song piano"]).tolist() == [0, 1, 2]
    assert model.labels()[1] == "Cooking"


@pytest.mark.parametrize("form", ["texts", "corpus", "counts"])
def test_text_settings_are_kept(form):
    model = LDA(3).fit(Corpus.from_texts(TEXTS, extra_stop_words=["beat"], stem=True))
    settings, texts = model.fitted_.text, TEXTS + ["ovens salt ovens pepper beat"] * 300
    corpus = Corpus.from_texts(texts)
    counts = Corpus.from_counts(corpus.counts, corpus.vocabulary)
    model.update({"texts": texts, "corpus": corpus, "counts": counts}[form])
    assert model.fitted_.text == settings and "beat" not in model.vocabulary_
    assert model.predict(["oven", "ovens", "peppers"]).tolist() == [1, 1, 1]
    assert len({"oven", "ovens"} & set(model.vocabulary_)) == 1


def test_frequency_limits_are_kept():
    model = LDA(3).fit(Corpus.from_texts(TEXTS, min_df=20))
    model.update(TEXTS + ["salt oven pepper"] * 19 + ["goal team referee"] * 20)
    assert "referee" in model.vocabulary_ and "pepper" not in model.vocabulary_


def test_a_new_theme(kind):
    grown = TEXTS + ["rain wind cloud rain storm wind"] * 300
    model = kind(3).fit(TEXTS).rename(["a", "b", "c"]).update(grown, n_new=1)
    assert model.predict(["goal team", "salt oven", "song piano", "rain"]).tolist() == [0, 1, 2, 3]
    assert model.fitted_.names == ["a", "b", "c", ""]


def test_a_topic_that_changes_its_meaning_is_reported(kind):
    grown = TEXTS + ["rain wind cloud rain storm wind"] * 1500
    with pytest.warns(UserWarning, match="n_new"):
        kind(3).fit(TEXTS).update(grown)


def test_columns_that_cannot_be_paired_are_refused():
    model = LDA(3).fit(toy_counts())
    before = model.components_
    for data in TEXTS, toy_counts()[:, :8], Corpus.from_counts(toy_counts(), TOY_WORDS):
        with pytest.raises(ValueError, match="cannot be paired"):
            model.update(data)
    with pytest.raises(ValueError, match="n_new"):
        model.update(toy_counts(), n_new=-1)
    assert model.components_ is before
