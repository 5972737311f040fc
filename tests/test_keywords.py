"""A code frame steers a fit, and its keywords are counted whatever the text options say."""

import json

import numpy as np
import pytest
import xlsxwriter
from sklearn.base import clone

import momlit
from momlit import LDA, Corpus, SingleTopicModel, TopicModel
from momlit.text.keywords import as_code_frame

THEMES = [
    ["oven", "bread", "flour", "yeast", "crust", "dough", "butter", "salt"],
    ["goal", "team", "coach", "league", "striker", "referee", "keeper", "stadium"],
    ["piano", "violin", "chord", "melody", "opera", "choir", "tempo", "sonata"],
    ["rain", "wind", "cloud", "storm", "frost", "thunder", "drizzle", "fog"],
]
FRAME = {"Music": ["Piano", "viol*"], "Baking": ["oven"]}


def answers(n, themes=THEMES):
    rng = np.random.default_rng(0)
    return [" ".join(rng.choice(themes[i % len(themes)], 6)) for i in range(n)]


TEXTS = answers(400)


@pytest.fixture(params=[LDA, SingleTopicModel])
def kind(request):
    return request.param


def matches(model):
    return dict(zip(model.keywords_["keyword"], model.keywords_["words"], strict=True))


@pytest.mark.parametrize("embeddings", [None, "static"])
@pytest.mark.parametrize("k", [4, "auto"])
def test_keyword_topics_come_first_and_grow(kind, embeddings, k):
    model = kind(k, keywords=FRAME, embeddings=embeddings).fit(TEXTS)
    assert model.labels()[:2] == ["Music", "Baking"]
    assert model.fitted_.origins == ["keywords", "keywords", "free", "free"]
    assert [set(words) for words in model.top_words(8)[:2]] == [set(THEMES[2]), set(THEMES[0])]
    assert model.predict(["opera choir tempo", "flour yeast"]).tolist() == [0, 1]
    np.testing.assert_allclose(model.weights_, 0.25, atol=0.01)


def test_keywords_decide_between_two_ways_of_dividing_a_corpus(kind):
    rng, places = (
        np.random.default_rng(0),
        [["paris", "seine", "louvre"], ["rome", "tiber", "forum"]],
    )
    texts = [
        " ".join([*rng.choice(THEMES[i % 2][:4], 4), *rng.choice(places[i // 2 % 2], 3)])
        for i in range(400)
    ]
    by_theme = kind(2, keywords={"a": ["oven", "bread"], "b": ["goal", "team"]}).fit(texts)
    by_place = kind(2, keywords={"a": ["paris", "seine"], "b": ["rome", "tiber"]}).fit(texts)
    assert (by_theme.predict(texts) == np.arange(400) % 2).mean() > 0.95
    assert (by_place.predict(texts) == np.arange(400) // 2 % 2).mean() > 0.95


def test_neither_the_seed_nor_the_order_of_the_rows_matters(kind):
    one = kind(4, keywords=FRAME).fit(TEXTS)
    other = kind(4, keywords=FRAME, random_state=5).fit(TEXTS[::-1])
    np.testing.assert_allclose(one.components_[:2], other.components_[:2], atol=2e-3)


AWKWARD = {
    "Stopped": ["back"],
    "Phrase": ["top up", "delay* flight*"],
    "Rare": ["zither"],
    "Common": ["acme"],
    "Stemmed": ["violins"],
}
ENDINGS = ["back", "Top-up, top up", "delayed flights", "delay flight"]
AWKWARD_TEXTS = [f"Acme {text} {ENDINGS[i % 4]}" for i, text in enumerate(TEXTS)] + ["zither salt"]


@pytest.mark.filterwarnings("ignore:The data barely support")
@pytest.mark.parametrize("form", ["counted before", "counted with", "on disk"])
def test_a_keyword_is_never_dropped(form, tmp_path):
    options = {"stem": True, "max_df": 0.9, "max_features": 30}
    if form == "on disk":
        (path := tmp_path / "texts.txt").write_text("\n".join(AWKWARD_TEXTS))
        corpus = momlit.prepare(path, tmp_path / "corpus", keywords=AWKWARD, **options)
    else:
        keywords = AWKWARD if form == "counted with" else None
        corpus = Corpus.from_texts(AWKWARD_TEXTS, keywords=keywords, **options)
    LDA(6, keywords=AWKWARD).fit(corpus).save(tmp_path / "a.momlit")
    for model in (saved := momlit.load(tmp_path / "a.momlit")), clone(saved).fit(corpus):
        found = matches(model)
        assert found.pop("delay* flight*") in ("delay_flight", "delayed_flights")
        assert list(found.values()) == ["back", "top_up", "zither", "acme", "violin"]
    assert saved.word_topics("Please top up")["word"].tolist() == ["top_up"]
    assert matches(saved.update(AWKWARD_TEXTS + TEXTS)) == matches(model)


def test_counts_and_tokens_with_their_words():
    corpus = Corpus.from_texts(TEXTS)
    counts = Corpus.from_counts(corpus.counts, [word.title() for word in corpus.vocabulary])
    for data in counts, [text.title().split() for text in TEXTS]:
        found = matches(LDA(4, keywords=FRAME).fit(data))
        assert found == {"Piano": "Piano", "viol*": "Violin", "oven": "Oven"}
    with pytest.raises(ValueError, match="need to know the words"):
        LDA(4, keywords=FRAME).fit(corpus.counts)


@pytest.mark.parametrize("embeddings", [None, "static"])
def test_a_theme_that_does_not_occur_stays_empty_until_it_does(kind, embeddings):
    frame, before = (
        {"Weather": ["rain", "storm"], "Baking": ["oven", "ovne"]},
        answers(300, THEMES[:3]),
    )
    with pytest.warns(UserWarning) as said:
        model = kind(4, keywords=frame, embeddings=embeddings).fit(before)
    assert [str(warning.message) for warning in said] == [
        "These keywords matched nothing: 'rain', 'storm', 'ovne'.",
        "No document has a keyword of topic 0 (Weather), so it is empty.",
    ]
    assert model.weights_[0] == 0 and model.top_words()[0] == []
    assert model.transform([*before, "", "oven piano goal"])[:, 0].max() < 1e-9
    with pytest.warns(UserWarning, match="matched nothing: 'ovne'"):
        model.update(before + TEXTS, n_new=int(embeddings is None))
    assert set(model.top_words(8)[0]) == set(THEMES[3]) and model.labels()[0] == "Weather"


@pytest.mark.parametrize(
    ("word", "every", "reason"), [("zither", 100, "only 4 of"), ("acme", 1, "nearly as common")]
)
def test_weak_topics_are_named(word, every, reason):
    texts = [text + f" {word}" * (i % every == 0) for i, text in enumerate(TEXTS)]
    frame = {str(j): theme[:4] for j, theme in enumerate(THEMES[:3])} | {"Weak": [word]}
    with pytest.warns(UserWarning, match=rf"barely support topic 3 \(Weak\).*{reason}"):
        SingleTopicModel(4, keywords=frame).fit(texts)


@pytest.mark.parametrize(
    ("k", "frame", "message"),
    [
        (4, {}, "is empty"),
        (1, FRAME, "2 keyword topics, but only 1"),
        (4, {"a": []}, "has no keywords"),
        (4, {"a": [3]}, "list of strings"),
        (4, {"": ["oven"]}, "needs a name"),
        (4, ["oven"], "by topic"),
        (4, "absent.csv", "no file of keywords"),
        (4, {"a": ["zither"]}, "None of the keywords"),
    ],
)
def test_a_bad_frame_changes_nothing(k, frame, message):
    model = TopicModel(4, embeddings=None, model="lda").fit(TEXTS)
    before = model.fitted_
    with pytest.raises(ValueError, match=message):
        model.set_params(n_components=k, keywords=frame).fit(TEXTS)
    assert model.fitted_ is before


SAVED = {"Café": ["crème", "flat white"], "Delays": ["late", "delay*", "held up"]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "Café: crème, flat white\r\nDelays = late, delay*, held up",
        'sep=;\nTheme;Keywords\nCafé;"crème; flat white"\nDelays;late, delay*,held up\n;\n',
        "Frame of May,,\n,,\nname,word 1,word 2,word 3\n"
        "Café,crème,flat white\nDelays,late,delay*,held up",
        "Café,crème\nCafé,flat white\nDelays,late\nDelays,delay*\nDelays,held up\n",
        "Café\tcrème, flat white\nDelays\tlate, delay*, held up\n",
        "Café,Delays\ncrème,late\nflat white,delay*\n,held up\n",
    ],
)
def test_a_frame_as_people_save_it(text, encoding, tmp_path):
    (path := tmp_path / "frame.csv").write_bytes(text.encode(encoding))
    assert as_code_frame(path) == SAVED


def test_a_frame_in_a_workbook_or_json(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "frame.xlsx") as book:
        sheet = book.add_worksheet()
        for column, (name, words) in enumerate(SAVED.items()):
            sheet.write_column(2, 1 + column, [name, *words])
    (tmp_path / "frame.json").write_text(json.dumps(SAVED))
    assert as_code_frame(tmp_path / "frame.xlsx") == as_code_frame(tmp_path / "frame.json") == SAVED


def test_keywords_do_not_inflate_their_topics():
    words, excess = [f"w{r}" for r in range(400)], []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        topics, shares = rng.dirichlet(np.full(400, 0.05), 5), rng.dirichlet(np.full(5, 0.2), 1500)
        corpus = Corpus.from_counts(rng.multinomial(18, shares @ topics), words)
        frame = {"a": [words[r] for r in np.argsort(topics.mean(axis=0) - topics[0])[:3]]}
        excess.append(LDA(5, keywords=frame).fit(corpus).weights_[0] - shares[:, 0].mean())
    assert abs(np.mean(excess)) < 0.01
