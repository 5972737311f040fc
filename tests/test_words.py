"""From texts to words: the tokeniser, languages, phrases and passages."""

import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from momlit.corpus.corpus import Corpus
from momlit.text.phrases import cut_passages, join_phrases
from momlit.text.scanning import number_pieces
from momlit.text.settings import settle
from momlit.text.tokens import Tokens, not_gaps, tokens_of
from momlit.text.words import BLANKS, GAP, _runs, clean, cleaned, tokenise, words_of

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
SNIPPETS = [*"aBéΣİß'’_+#<>&;@/. \n1北京のカไทยकि", "<b>", "&amp;", "www.", "://", "oven", "\ud800"]
SNIPPETS += [*"\0w£я〇\u00ad", "'s", "c++", "abcdefgh", "x" * 49]
texts = st.text() | st.lists(st.sampled_from(SNIPPETS), max_size=30).map("".join)
documents = st.lists(st.lists(st.sampled_from("abc"), max_size=12), min_size=1, max_size=5)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Crème BRÛLÉE", "crème brûlée"),
        (unicodedata.normalize("NFD", "Tiếng Việt"), "tiếng việt"),
        ("Ｆｕｌｌ ﬁsh Apple™ co\u00adoperate", "full fish apple cooperate"),
        ("தமிழ் மொழி, বাংলা ভাষা", "தமிழ் மொழி বাংলা ভাষা"),
        ("한국어 문장", "한국어 문장"),
        ("น้ำมัน", "น้ำมัน"),
        ("iPhone手机，价格", "iphone 手机 价格"),
        ("dogs' dog's we’ve don't 'quoted' O'Brien", "dogs dog we don't quoted o'brien"),
        ("l'eau qu'il dell'anno", "eau il anno"),
        ("1,000.5 ٣٤ 21st 80s 1990's 4x4 x covid19 5G", "covid19 5g"),
        ("_stress_ snake_case #tag well-known", "stress snake_case tag well known"),
        ("good😀news—really…", "good news really"),
        ("see http://a.org/b?c=d, www.b.org or bit.ly/xyz now", "see or now"),
        ("详情http://a.cn/b欢迎", "详情 欢迎"),
        ("ask first.last+tag@mail.example.org or @someone", "ask or"),
        ("<style>p {color: red}</style><a href='x'>link</a><!-- note --><br/>end", "link end"),
        ("the <script> tag", "the tag"),
        ("&lt;b&gt;caf&eacute;&lt;/b&gt;&nbsp;it&amp;#39;s Q&notes", "café it notes"),
        ("[label](docs/page.md)", "label"),
        ("if aa <bb and cc> dd", "if aa bb and cc dd"),
        ("^ file\nM" + "AX>'" * 15 + "\nend", "file end"),
        ("^\nMY PARCEL NEVER CAME AND NOBODY ANSWERS!", "my parcel never came and nobody answers"),
        ("x" * 51, ""),
    ],
)
def test_words(text, words):
    assert tokenise(text) == words.split()


@quick
@given(texts)
def test_any_text_gives_printable_words(text):
    for word in tokenise(text):
        assert len(word) > 1 and not word.isdigit()
        assert word.replace("\u200c", "").isprintable() and " " not in word


@quick
@given(st.lists(texts, min_size=1, max_size=6), st.integers(1, 60), st.sampled_from([1, 2]))
def test_texts_in_bulk_have_the_words_of_each_alone(batch, size, n_jobs):
    found = tokens_of(batch, n_jobs, size).to_lists()
    assert [[w for w in words if w != GAP] for words in found] == list(map(tokenise, batch))


@quick
@given(st.lists(texts, max_size=6))
def test_no_text_that_needs_cleaning_is_missed(batch):
    expected = [clean(text).replace("\0", "\1").encode(errors="replace") for text in batch]
    assert cleaned(batch).split(b"\0")[:-1] == expected


@pytest.mark.parametrize("form", ["{}", "{}sametail", "samehead{}", "{:08}"])
def test_distinct_pieces_stay_apart_as_the_table_grows(form):
    pieces = [form.format(number) for number in range(70_000)]
    distinct, codes, _ = number_pieces(" ".join(pieces * 2).encode() + b"\0", BLANKS)
    assert distinct.decode().split() == pieces and codes.tolist() == [*range(len(pieces))] * 2


@quick
@given(documents, st.lists(st.text("abc", min_size=2, max_size=4).map(tuple), max_size=4))
def test_phrases_are_joined_longest_first_from_the_left(lists, phrases):
    def plainly(words):
        if not words:
            return []
        size = max((len(p) for p in phrases if tuple(words[: len(p)]) == p), default=1)
        return ["_".join(words[:size]), *plainly(words[size:])]

    joined = join_phrases(Tokens.from_lists(lists), phrases).to_lists()
    assert [[w for w in words if w != GAP] for words in joined] == list(map(plainly, lists))


@quick
@given(documents, st.integers(1, 5))
def test_passages_make_up_their_documents(lists, length):
    tokens, parts = cut_passages(Tokens.from_lists(lists), length)
    passages = iter(tokens.to_lists())
    for words, n in zip(lists, parts, strict=True):
        own = [next(passages) for _ in range(n)]
        assert sum(own, []) == words and max(map(len, own)) <= length


SENTENCES = {
    "en": "The government has said that it will not raise the price of bread this year.",
    "de": "Die Regierung hat gesagt, dass sie den Preis für das Brot nicht erhöhen wird.",
    "fr": "Le gouvernement a dit qu'il ne va pas augmenter le prix du pain dans les villes.",
    "es": "El gobierno ha dicho que no va a subir el precio del pan en las ciudades y los pueblos.",
    "pt": "O governo disse que não vai aumentar o preço do pão nas cidades, mas pode ser em maio.",
    "it": "Il governo ha detto che non aumenterà il prezzo del pane nelle città per questo anno.",
    "nl": "De regering heeft gezegd dat zij de prijs van het brood niet zal verhogen.",
    "ru": "Правительство сказало, что оно не будет повышать цену на хлеб в этом году.",
    "hi": "सरकार ने कहा है कि वह इस साल रोटी की कीमत नहीं बढ़ाएगी।",
    "ar": "قالت الحكومة إنها لن ترفع سعر الخبز في هذا العام أو في العام الذي بعد ذلك.",
    "zh": "政府表示今年不会提高面包的价格。",
    "ja": "政府は今年パンの価格を上げないと発表しました。コンピューターの価格について。",
    "th": "รัฐบาลกล่าวว่าจะไม่ขึ้นราคาขนมปังในปีนี้",
}


@pytest.mark.parametrize("language", SENTENCES)
def test_stop_words_follow_the_language(language):
    corpus = Corpus.from_texts([SENTENCES[language]] * 3)
    assert corpus.settings.languages == (language,)
    assert len(corpus.vocabulary) >= 3


def test_a_mixed_corpus_loses_both_sets_of_stop_words():
    corpus = Corpus.from_texts([SENTENCES["en"]] * 6 + [SENTENCES["fr"]] * 4)
    assert corpus.settings.languages == ("en", "fr")
    assert not {"the", "les"} & set(corpus.vocabulary)


def test_a_minor_language_does_not_take_a_word_from_the_main_one():
    cars = "They have said that the car will be sold there, and that it is for everyone."
    corpus = Corpus.from_texts([SENTENCES["en"], cars] * 6 + [SENTENCES["fr"]] * 4)
    assert corpus.settings.languages == ("en", "fr")
    assert "car" in corpus.vocabulary and "dans" not in corpus.vocabulary


@pytest.mark.parametrize("texts", [["", "12"], ["salt"], ["the of"]])
def test_no_phrase_is_found_in_too_few_words(texts):
    assert settle(texts, phrases=True).phrases == ()


@pytest.mark.parametrize("stem", [False, True])
@pytest.mark.parametrize(
    ("phrase", "term"),
    [
        ("type 2 diabetes", "type_diabetes"),
        ("Vitamin C tablets", "vitamin_tablets"),
        ("St. Louis", "st_louis"),
        ("(covid-19 vaccine)", "covid_vaccine"),
    ],
)
def test_a_listed_phrase_matches_itself(phrase, term, stem):
    texts = [f"Ask {phrase} today", term.replace("_", " "), term.replace("_", " oven ")]
    corpus = Corpus.from_texts(texts, phrases=[phrase], stem=stem, min_df=1, max_df=1.0)
    assert corpus.counts.toarray()[:, corpus.vocabulary.index(term)].tolist() == [1, 1, 0]
    assert corpus.settings.from_dict(corpus.settings.to_dict()) == corpus.settings


def test_han_signs_before_kana_are_matched_once():
    assert len(_runs("〇中" * 50 + "の\n")) == 1
    assert words_of(["東京〇〇大学のカメラ"]) == ["東京   大学  カメラ"]


@quick
@given(documents)
def test_a_document_has_one_entry_for_each_of_its_words(lists):
    tokens = Tokens.from_lists(lists)
    counts, _ = tokens.count(not_gaps(tokens.words))
    assert np.diff(counts.indptr).tolist() == [len(set(words)) for words in lists]
