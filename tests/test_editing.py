"""Edits change only what they name, and every question about a model respects them."""

import json
import zipfile
from copy import copy
from functools import cache

import numpy as np
import pytest

import momlit
from momlit import LDA, Corpus, Mixture, SingleTopicModel
from momlit.mixture.distance import match_topics

WORDS = [f"w{r}" for r in range(300)]
TOPICS = momlit.random_mixture(5, 300).topics
MEANS = np.array([[0.35, 0.25, 0.2, 0.1, 0.1], [0.15, 0.25, 0.2, 0.3, 0.1]])  # of two groups


@pytest.fixture(params=["lda", "single"])
def kind(request):
    return request.param


@cache
def planted(kind, vectors=False):
    parts = [
        momlit.simulate(Mixture(TOPICS, mean), [25] * 1000, 0.5 * (kind == "lda"), g).toarray()
        for g, mean in enumerate(MEANS)
    ]
    counts, rng = np.vstack(parts), np.random.default_rng(0)
    embeddings = counts @ rng.normal(size=(300, 16)) if vectors else None
    groups = {"group": ["a"] * 1000 + ["b"] * 1000}
    return Corpus.from_counts(counts, WORDS, metadata=groups, embeddings=embeddings)


@cache
def _fitted(kind, k, vectors, steered):
    frame = {
        f"T{j}": [WORDS[r] for r in np.argsort(TOPICS.mean(0) - TOPICS[j])[:3]] for j in (3, 0)
    }
    options = {"embeddings": "auto" if vectors else None, "keywords": frame if steered else None}
    return {"lda": LDA, "single": SingleTopicModel}[kind](k, **options).fit(planted(kind, vectors))


def fitted(kind, k=5, vectors=False, steered=False):
    return copy(_fitted(kind, k, vectors, steered))


@pytest.mark.parametrize("vectors", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_any_series_of_edits_moves_only_what_it_names(kind, vectors, seed, tmp_path):
    model, corpus = fitted(kind, 5, vectors, steered=bool(seed)), planted(kind, vectors)
    rng, shares = np.random.default_rng(seed), model.transform(corpus)
    for edit in rng.permutation(["merge", "split", "drop", "split", "merge"]):
        low, high = np.sort(rng.choice(model.n_components_, 2, replace=False))
        if edit == "merge":
            shares[:, low] += shares[:, high]
            expected, shares = (
                np.delete(shares, high, 1),
                model.merge([high, low]).transform(corpus),
            )
            found = shares
        elif edit == "drop":
            expected, shares = np.delete(shares, low, 1), model.drop([low]).transform(corpus)
            found = shares
        else:
            expected, shares = shares, model.split(high, corpus).transform(corpus)
            found = shares[:, :-1].copy()
            found[:, high] += shares[:, -1]
        np.testing.assert_allclose(found, expected, atol=1e-12)
    np.testing.assert_allclose(model.weights_.sum() + model.left_over_, 1)
    np.testing.assert_allclose(model.components_.sum(axis=1), 1)
    np.testing.assert_allclose(shares.mean(axis=0), model.weights_, atol=0.03)
    model.save(tmp_path / "a.momlit")
    again = momlit.load(tmp_path / "a.momlit")
    assert np.array_equal(again.transform(corpus), shares)
    assert (again.labels(), again.fitted_.origins) == (model.labels(), model.fitted_.origins)


def test_a_split_finds_the_two_topics_that_were_merged(kind):
    model, corpus = fitted(kind), planted(kind)
    model.merge([0, 1], name="Both").split("Both", corpus)
    assert momlit.matched_error(TOPICS, model.components_).max() < 0.15
    assert model.fitted_.names == ["Both", "", "", "", "Both (2)"]
    assert model.weights_[0] > model.weights_[4]


def test_a_split_hands_each_keyword_to_its_part(kind):
    model = fitted(kind, steered=True)
    before = model.fitted_.keywords
    after = model.merge([0, 1]).split(0, planted(kind)).fitted_.keywords
    assert sorted([after[0], after[4]]) == sorted(before[:2])


def test_dropped_text_is_no_other_topics(kind):
    model, corpus = fitted(kind), planted(kind)
    before, words, score = model.predict(corpus), model.top_words(), model.score(corpus)
    after = model.drop(1).predict(corpus)
    assert np.array_equal(after, np.array([0, -1, 1, 2, 3])[before])
    assert model.top_words() == words[:1] + words[2:] and model.score(corpus) == score
    assert model.word_topics(words[1][:1] * 5)["topic"].tolist() == [-1]


@pytest.mark.parametrize("vectors", [False, True])
def test_edits_and_keywords_survive_an_update(kind, vectors):
    model, corpus = fitted(kind, 5, vectors, steered=True), planted(kind, vectors)
    before = model.merge([2, 3]).split(2, corpus).merge(["T3", "T0"]).drop(2).predict(corpus)
    was = model.fitted_
    after = model.update(corpus).predict(corpus)
    assert (after == before).mean() > 0.95
    assert (model.fitted_.names, model.fitted_.keywords) == (was.names, was.keywords)
    assert model.fitted_.origins == ["merged", "split", "split"]
    assert model.left_over_ == pytest.approx(was.left_over, abs=0.01)
    assert model.update(corpus, n_new=1).fitted_.origins[3:] == ["free"]


def test_a_name_follows_its_documents_and_moves_are_reported(kind):
    model, corpus = fitted(kind, 2).rename(["a", "b"]), planted(kind)
    before = model.predict(corpus)
    with pytest.warns(UserWarning) as said:
        after = model.update(corpus, n_new=3).predict(corpus)
    assert any("Check that its name still fits" in str(warning.message) for warning in said)
    flows = np.array([np.bincount(after[before == j], minlength=5) for j in range(2)])
    assert flows.argmax(axis=1).tolist() == [0, 1]
    moved = model.moved_
    true = (flows / flows.sum(axis=1, keepdims=True))[moved["topic"], moved["to"]]
    np.testing.assert_allclose(moved["share"], true, atol=0.12)


def test_a_large_new_theme_does_not_take_a_name(kind):
    old = ["oven bread flour salt", "goal team coach league", "oven salt", "team goal"] * 30
    grown = old + ["rain wind cloud storm salt", "rain storm salt fog"] * 300
    corpus = Corpus.from_texts(old, keep_repeats=True, max_df=1.0)
    model = {"lda": LDA, "single": SingleTopicModel}[kind](2).fit(corpus)
    before = model.predict(old)
    assert np.array_equal(model.update(grown, n_new=1).predict(old), before)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda model, _: model.merge([0, 5]), "numbered from 0 to 4"),
        (lambda model, _: model.merge([1, 1]), "two different"),
        (lambda model, _: model.merge([0, 1], name=3), "must be a string"),
        (lambda model, _: model.drop(["Delays"]), "not the name"),
        (lambda model, _: model.drop([-1]), "numbered from"),
        (lambda model, _: model.drop([]), "at least one"),
        (lambda model, _: model.drop(range(5)), "every topic"),
        (lambda model, corpus: model.split(5, corpus), "numbered from"),
        (lambda model, corpus: model.split(0, corpus, into=1), "2 or more"),
        (lambda model, corpus: model.split(0, corpus[:1]), "too little"),
        (lambda model, corpus: model.split(0, ["", ""]), "too little"),
    ],
)
def test_a_bad_edit_changes_nothing(edit, message):
    model = fitted("lda")
    before = model.fitted_
    with pytest.raises(ValueError, match=message):
        edit(model, planted("lda"))
    assert model.fitted_ is before


@pytest.mark.parametrize(
    "damage", [{"owners": [0, 0, 1, 2, 9]}, {"stages": [[0, 1, 2, 3, 7]]}, {"weights": [1.0]}]
)
def test_damaged_edits_are_refused(damage, tmp_path):
    fitted("lda").merge([0, 1]).save(path := tmp_path / "a.momlit")
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    about = json.loads(members["model.json"])
    members["model.json"] = json.dumps(about | {"edits": about["edits"] | damage})
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    with pytest.raises(ValueError, match="damaged"):
        momlit.load(path)


def steered(kind, how):
    """A model, and the matrix that turns planted shares into its topics' shares."""
    model = fitted(kind, steered=True)
    if how == "absent":
        frame = {"Absent": ["zither"]} | model.keywords
        with pytest.warns(UserWarning):
            model = type(model)(6, keywords=frame).fit(planted(kind))
    elif how == "merge":
        model.merge([0, 2])
    elif how == "split":
        model.merge([0, 2]).split(0, planted(kind))
    elif how == "drop":
        model.drop([1])
    pieces, membership = model.fitted_.occurring()
    return model, membership[match_topics(TOPICS, pieces.topics)]


@pytest.fixture(params=["keywords", "absent", "merge", "split", "drop"])
def how(request):
    return request.param


def test_effects_and_shares_are_those_that_were_planted(kind, how):
    (model, member), corpus = steered(kind, how), planted(kind)
    truth, k = MEANS @ member, model.n_components_
    across = model.shares_across(corpus, "group")
    np.testing.assert_allclose(across["share"].reshape(k, 2).T, truth, atol=0.04)
    found = model.effects(corpus, "group", n_splits=2)
    estimate, se = (found[name].reshape(k, 2)[:, 1] for name in ("estimate", "se"))
    assert (np.abs(estimate - (truth[1] - truth[0])) <= 3 * se).all() and se.max() < 0.04
    predicted = model.predicted_shares(corpus, "group", "group", n_splits=0)
    np.testing.assert_allclose(predicted["share"], across["share"], atol=1e-6)


def test_correlations_are_those_that_were_planted(kind, how):
    (model, member), alpha0 = steered(kind, how), 0.5 * (kind == "lda")
    second = sum(np.diag(mean) + alpha0 * np.outer(mean, mean) for mean in MEANS) / (2 + 2 * alpha0)
    covariance = member.T @ (second - np.outer(MEANS.mean(0), MEANS.mean(0))) @ member
    spread = np.sqrt(covariance.diagonal() + 1e-30)
    truth = covariance / np.outer(spread, spread)
    np.fill_diagonal(truth, 1)
    np.testing.assert_allclose(model.correlations(planted(kind)), truth, atol=0.07)


def test_wording_finds_a_planted_word_in_its_own_topic(kind, how):
    (model, member), corpus = steered(kind, how), planted(kind)
    first, second = np.argsort(TOPICS.mean(0) - TOPICS[3])[3:5]
    counts = corpus.counts.toarray()
    counts[1000:, first] += counts[1000:, second]
    counts[1000:, second] = 0
    found = model.wording(Corpus.from_counts(counts, WORDS, metadata=corpus.metadata), "group")
    strong = found.take(np.flatnonzero(found["z"] > 5))
    rows = set(zip(strong["topic"].tolist(), strong["group"], strong["word"], strict=True))
    topic = int(member[3].argmax())
    assert {(topic, "b", WORDS[first]), (topic, "a", WORDS[second])} <= rows
    assert set(found["topic"].tolist()) <= set(np.flatnonzero(model.weights_).tolist())


def test_stability_and_intervals(kind, how):
    (model, member), corpus = steered(kind, how), planted(kind)
    found, truth = model.assess(corpus, n_resamples=4, level=0.99), MEANS.mean(0) @ member
    assert ((found["weight_low"] - 0.005 <= truth) & (truth <= found["weight_high"] + 0.005)).all()
    assert (found["weight_high"] - found["weight_low"]).max() < 0.15
    for table in found, momlit.split_half(model, corpus):
        assert np.array_equal(table["stability"] > 0.8, truth > 0)


def test_a_report_can_be_written(how, tmp_path):
    model = steered("lda", how)[0]
    page = momlit.write_report(model, planted("lda"), tmp_path / "report.html").read_text("utf-8")
    assert "NaN" not in page.split("<script")[1] and all(label in page for label in model.labels())


def test_the_parts_of_a_keyword_topic_outlast_an_update(kind):
    rng = np.random.default_rng(0)
    themes = [["piano", "violin", "cello"], ["drums", "guitar", "bass"], ["oven", "salt", "flour"]]
    marks = ["music", "music", "bread"]
    texts = [" ".join([marks[i % 3], *rng.choice(themes[i % 3], 3)]) for i in range(300)]
    corpus = Corpus.from_texts(texts, keep_repeats=True, max_df=1.0)
    model = momlit.TopicModel(2, model=kind, embeddings=None, keywords={"Music": ["music"]})
    before = model.fit(corpus).split("Music", corpus).predict(corpus)
    assert model.fitted_.keywords == [["music"], [], ["music"]] and len(set(before[:3])) == 3
    assert np.array_equal(model.update(texts + texts).predict(corpus), before)


def test_dropped_words_are_not_highlighted():
    texts = ["oven bread flour", "goal team coach", "oven flour", "team goal"] * 20
    model = LDA(2, keywords={"Food": ["oven"]}).fit(Corpus.from_texts(texts, keep_repeats=True))
    assert repr(momlit.highlight(model.drop(1), "oven and goal")) == "oven[0] and goal"
