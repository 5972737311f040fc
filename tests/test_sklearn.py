"""The two estimators, as scikit-learn and its users meet them."""

import configparser
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import momlit
from momlit import LDA, Corpus, SingleTopicModel
from momlit.mixture.toy import TOY_WORDS, toy_counts, toy_texts

TEXTS = toy_texts(400)
NEW = ["goal team goal", "salt oven salt", "song piano song"]
# Expected failures, each with the refusal that it must meet. These two checks ignore the tag for
# whole numbers and feed fractions, which are not counts.
FRACTIONS = {
    "check_sample_weight_equivalence_on_dense_data": "contain fractions",
    "check_sample_weight_equivalence_on_sparse_data": "contain fractions",
}
# In these two, all documents with words are alike, and cannot hold two topics.
ALIKE = {
    "check_pipeline_consistency": "at most 1 topic",
    "check_estimators_pickle": "at most 1 topic",
}


@pytest.fixture(params=[LDA, SingleTopicModel])
def kind(request):
    return request.param


@pytest.fixture
def model(kind):
    return kind(3).fit(TEXTS)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("k", "expected"), [("auto", FRACTIONS), (2, FRACTIONS | ALIKE)])
def test_check_estimator(kind, k, expected):
    results = check_estimator(kind(k), expected_failed_checks=expected)
    for result in results:
        if result["status"] == "xfail":
            assert expected[result["check_name"]] in str(result["exception"])


def test_weights_act_like_repeated_rows(kind):
    counts = toy_counts(2000)
    weights = np.where(counts[:, [TOY_WORDS.index("salt")]].toarray()[:, 0] > 0, 3, 1)
    weighted = kind(3).fit(counts, sample_weight=weights)
    repeated = kind(3).fit(counts[np.repeat(np.arange(2000), weights)])
    np.testing.assert_allclose(weighted.components_, repeated.components_, atol=0.01)
    np.testing.assert_allclose(weighted.weights_, repeated.weights_, atol=0.01)
    assert weighted.components_[0].argmax() == TOY_WORDS.index("salt")


@pytest.mark.parametrize(
    "form",
    [
        lambda texts: (text for text in texts),
        lambda texts: [text.split() for text in texts],
        lambda texts: pd.DataFrame({"body": texts}),
        lambda texts: pl.DataFrame({"body": texts}),
        pd.Series,
        np.array,
        Corpus.from_texts,
    ],
    ids=["generator", "tokens", "pandas", "polars", "series", "array", "corpus"],
)
def test_every_form_of_text_gives_the_same_shares(model, form):
    shares = clone(model).fit_transform(form(TEXTS))
    np.testing.assert_allclose(shares, model.transform(form(TEXTS)), atol=1e-4)
    np.testing.assert_allclose(shares.sum(axis=1), 1)


def test_a_frame_of_counts_names_its_words(kind):
    frame = pd.DataFrame(toy_counts().toarray(), columns=TOY_WORDS)
    model = kind(3).fit(frame)
    assert model.vocabulary_ == list(TOY_WORDS)
    assert model.top_words(1) == [["goal"], ["salt"], ["song"]]
    np.testing.assert_allclose(model.transform(frame.iloc[:, ::-1]), model.transform(frame))


def test_a_document_without_known_words(model):
    assert model.predict([*NEW, "", "zebra", None]).tolist() == [0, 1, 2, -1, -1, -1]
    np.testing.assert_allclose(model.transform(["zebra"])[0], model.weights_, atol=1e-6)
    with pytest.raises(ValueError, match="too few known words"):
        model.score(["zebra"])


def test_wrong_input_is_refused(kind):
    with pytest.raises(NotFittedError):
        kind().top_words()
    with pytest.raises(ValueError, match="tf-idf"):
        make_pipeline(TfidfVectorizer(), kind(3)).fit(TEXTS)
    bare = kind(3).fit(toy_counts())
    with pytest.raises(ValueError, match="cannot read texts"):
        bare.transform(TEXTS)
    with pytest.raises(ValueError, match="expecting 9 features"):
        bare.predict(toy_counts()[:, :8])


def test_a_failed_fit_keeps_the_earlier_one(model):
    before = model.components_
    with pytest.raises(ValueError):
        model.fit([])
    assert model.components_ is before


def test_pipeline(kind):
    labels = ["salt" in text or "oven" in text for text in TEXTS]
    pipeline = make_pipeline(CountVectorizer(), kind(3), LogisticRegression()).fit(TEXTS, labels)
    assert pipeline.predict(NEW).tolist() == [False, True, False]
    assert pipeline[:-1].get_feature_names_out().tolist() == ["topic_0", "topic_1", "topic_2"]
    pipeline[1].set_vocabulary(pipeline[0].get_feature_names_out())
    assert pipeline[1].top_words(1)[1] == ["salt"]
    assert pipeline.predict(NEW).tolist() == [False, True, False]


def test_set_output_keeps_the_index(kind):
    frame = pd.DataFrame({"body": TEXTS, "stars": 1}, index=np.arange(400) + 7)
    shares = kind(3).set_output(transform="pandas").fit_transform(frame["body"])
    assert list(shares) == ["topic_0", "topic_1", "topic_2"] and shares.index[0] == 7
    columns = make_column_transformer((kind(3), "body"), remainder="passthrough")
    assert columns.set_output(transform="pandas").fit_transform(frame).shape == (400, 4)
    model = kind(3).set_output(transform="polars").fit(TEXTS)
    assert isinstance(model.transform(NEW), pl.DataFrame)
    assert model.predict(NEW).tolist() == [0, 1, 2] and model.score(TEXTS) < 0


@pytest.mark.parametrize(("kind", "alpha0"), [(LDA, 1.0), (SingleTopicModel, 0.0)])
def test_grid_search_finds_the_planted_k(kind, alpha0):
    counts = momlit.simulate(momlit.random_mixture(5, 300), [40] * 900, alpha0)
    search = GridSearchCV(kind(), {"n_components": [2, 5, 15]}, cv=3).fit(counts)
    assert search.best_params_ == {"n_components": 5}


def test_score_follows_weights(model):
    weights = np.arange(400) < 200
    assert model.score(TEXTS, sample_weight=weights) == pytest.approx(model.score(TEXTS[:200]))
    assert model.perplexity(TEXTS) == pytest.approx(np.exp(-model.score(TEXTS)))


def test_pickle_and_the_model_file(model, tmp_path):
    model.rename({1: "Cooking"}).save(tmp_path / "toy.momlit")
    for again in pickle.loads(pickle.dumps(model)), momlit.load(tmp_path / "toy.momlit"):
        assert type(again) is type(model) and again.get_params() == model.get_params()
        assert again.labels()[1] == "Cooking"
        np.testing.assert_allclose(again.transform(NEW), model.transform(NEW), atol=1e-6)


@pytest.mark.parametrize("names", [["one"], {3: "x"}, {0: 7}, "abc"])
def test_bad_names_change_nothing(model, names):
    with pytest.raises(ValueError):
        model.rename(names)
    assert model.fitted_.names is None


def test_jupyter_shows_a_table_with_names_as_text(model):
    page = model.rename({0: "<b>Sport</b>"})._repr_mimebundle_()["text/html"]
    assert "&lt;b&gt;Sport" in page and "<b>" not in page and "oven" in page
    assert type(model).__name__ in clone(model)._repr_html_()
    with config_context(display="text"):
        assert not hasattr(clone(model), "_repr_html_") and "oven" in model._repr_html_()


def test_questions_about_the_topics(model):
    corpus = Corpus.from_texts(TEXTS, metadata={"year": [1990, 2000] * 200})
    assert model.assess(corpus, n_resamples=5)["stability"].min() > 0.5
    assert model.word_topics("salt oven")["topic"].tolist() == [1, 1]
    assert model.typical_documents(corpus, 1)["topic"].tolist() == [0, 1, 2]
    assert len(model.shares_over(corpus, "year")) == len(model.shares_across(corpus, "year")) == 6


def test_progress_is_opt_in(kind, capsys):
    kind(3).fit(TEXTS)
    assert capsys.readouterr() == ("", "")
    kind(3, verbose=True).fit(TEXTS)
    printed = capsys.readouterr()
    assert printed.out == "" and "polishing" in printed.err


def test_a_generator_as_the_seed(kind):
    first, second = (kind(3, random_state=np.random.RandomState(1)).fit(TEXTS) for _ in range(2))
    np.testing.assert_array_equal(first.components_, second.components_)


def test_a_corpus_on_disk(model, tmp_path):
    momlit.write_corpus([Corpus.from_texts([*TEXTS, ""])], tmp_path / "corpus")
    large = momlit.read_corpus(tmp_path / "corpus")
    found = clone(model).fit(large)
    assert found.predict(large).tolist() == [*model.predict(TEXTS), -1]
    assert found.update(large).top_words(1) == model.top_words(1)
    assert found.score(large) == pytest.approx(model.score(TEXTS), abs=0.01)
    assert not {"counts", "documents"} & vars(large).keys()


def test_the_import_is_light_and_has_the_version():
    settings = configparser.ConfigParser()
    settings.read(Path(__file__).parents[1] / "settings.ini", encoding="utf-8")
    assert momlit.__version__ == settings["DEFAULT"]["version"]
    assert all(getattr(momlit, name).__name__ == name for name in momlit.__all__)
    script = "import sys, momlit; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_saving_replaces_only_a_model(tmp_path):
    model, data = momlit.SingleTopicModel(3).fit(toy_texts(100)), tmp_path / "survey.csv"
    data.write_text("id,text\n")
    with pytest.raises(ValueError, match="would be lost"):
        model.save(data)
    assert data.read_text() == "id,text\n"
    for name in ("First", "Second"):
        model.rename({0: name}).save(tmp_path / "model.bin")
        assert momlit.load(tmp_path / "model.bin").labels()[0] == name
