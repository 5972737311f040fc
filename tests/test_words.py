"""From texts to words: the tokeniser, languages, phrases and passages."""

import json
import sys
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import momlit
from momlit.corpus.corpus import Corpus
from momlit.evaluation.meaning import find_words
from momlit.evaluation.passages import locate
from momlit.fitting.fitted import FittedTopics
from momlit.fitting.storage import load_model
from momlit.text import words as text_words
from momlit.text.cleaning import clean, cleaned, mend
from momlit.text.phrases import cut_passages, join_phrases
from momlit.text.scanning import number_pieces
from momlit.text.settings import TextSettings, split
from momlit.text.settling import settle
from momlit.text.tokens import LETTER, Tokens, not_gaps, tokens_of
from momlit.text.words import GAP, USUAL_RULES, _runs, tokenise, words_of

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
SNIPPETS = [*"aBéΣİß'’_+#<>&;@/. \n1北京のカไทยकि", "<b>", "&amp;", "www.", "://", "oven", "\ud800"]
SNIPPETS += [*"\0w£я〇\u00ad", "'s", "c++", "abcdefgh", "x" * 49]
SNIPPETS += [*"--..,:%]()I2k", "-\n", "\r\n", "RT @", ".io/", "’s", "IT", "not ", "12"]
SNIPPETS += ["\nM" + "^A" * 20]
rules = st.sampled_from([frozenset(), USUAL_RULES, USUAL_RULES | {"tr", "ja", "ar"}])
texts = st.text() | st.lists(st.sampled_from(SNIPPETS), max_size=30).map("".join)
NEIGHBOURS = ["not", "very", "a", "good", "phone", "IT", "NOW", "Mac", "7", "not_good", "mac_7", ""]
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
        ("R&D at AT&T, fish&chips", "r&d at at&t fish chips"),
        ("401k 2FA 4K 1080p 403b 50k 9am 5kg £3bn 2.5m", "401k 2fa 4k 1080p 403b"),
        ("U.S. and U.S.-led, the U.K's end.Next", "u.s. and u.s. led the u.k. end next"),
        ("IL-6, IL\u201110 and anti-IL-6-induced", "il-6 il-10 and anti il-6 induced"),
        ("X-ray β-cell rent-a-car 25-year-old mid-1990s", "x-ray β-cell rent car year old mid"),
        ("GPT-3.5 v2.0.1 python3.11.", "gpt-3.5 v2.0.1 python3.11"),
        ("regula-\ntion pay- \r\n  ment éco\u00ad\nnomie", "regulation payment économie"),
        ("anti-\nAmerican COVID-\n19 list -\nitem", "anti american covid-19 list item"),
        ("RT @news: SPORT @bbc, RT-PCR", "sport rt pcr"),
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
@given(st.lists(texts, min_size=1, max_size=6), rules, st.integers(1, 60), st.sampled_from([1, 2]))
def test_texts_in_bulk_have_the_words_of_each_alone(batch, rules, size, n_jobs):
    tokens, kinds = tokens_of(batch, rules, n_jobs, size)
    tokens.codes[kinds & LETTER == 0] = 0
    found = [[word for word in words if word != GAP] for words in tokens.to_lists()]
    assert found == [tokenise(text, rules) for text in batch]


@quick
@given(st.lists(texts, max_size=6))
def test_no_text_that_needs_cleaning_is_missed(batch):
    legal = [text.encode(errors="replace").decode().replace("\0", "\1") for text in batch]
    expected = [clean(mend(text)).encode() for text in legal]
    assert cleaned(batch).split(b"\0")[:-1] == expected


@quick
@given(st.lists(st.lists(st.sampled_from(NEIGHBOURS), max_size=6).map(" ".join), max_size=5))
def test_no_word_depends_on_another_document(batch):
    settled = settle(["Salt"], phrases=["good phone"])
    tokens = split(batch, settled)
    assert tokens.to_lists() == [split([text], settled).to_lists()[0] for text in batch]
    assert len(set(tokens.words)) == len(tokens.words)


@pytest.mark.parametrize("form", ["{}", "{}sametail", "samehead{}", "{:08}"])
def test_distinct_pieces_stay_apart_as_the_table_grows(form):
    pieces = [form.format(number) for number in range(70_000)]
    distinct, codes, _ = number_pieces(" ".join(pieces * 2).encode() + b"\0")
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
    "id": "Pemerintah mengatakan bahwa harga roti tidak akan naik karena panen yang melimpah.",
    "ms": "Kerajaan berkata bahawa harga roti tidak akan naik kerana tuaian yang banyak.",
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


@quick
@given(st.lists(st.lists(st.sampled_from(" ".join(SENTENCES.values()).split())), min_size=1))
def test_any_mix_of_languages_is_settled(lists):
    languages = settle([" ".join(words) for words in lists]).languages
    assert 0 < len(languages) == len(set(languages)) <= len(lists)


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
        ("(covid-19 vaccine)", "covid-19_vaccine"),
        ("Windows 7 drivers", "windows_drivers"),
        ("do not disturb", "do_not_disturb"),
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


def bag(text, corpus):
    """The words that the corpus's settings keep of one text."""
    counted = Corpus.from_texts([text], settings=corpus.settings)
    return Counter(dict(zip(counted.vocabulary, counted.counts.toarray()[0], strict=True)))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The IT desk told us it follows WHO's advice", "IT desk follows WHO advice"),
        ("A US-led, anti-US plan", "US led anti US plan"),
        ("WHO TOLD US TO FIX IT", "fix"),
        ("It is NOT good, and SO slow", "not_good slow"),
        ("My iPhone 12's case, or iPhone 15", "iphone iphone_12 case iphone iphone_15"),
        ("Python 3.11. Windows 7", "python python_3.11 windows windows_7"),
        ("In 2004 Sales 12% Chelsea 2-1 Paid 1,000 on March 3", "sales chelsea paid march"),
        ("I cannot get my money back", "not_get money"),
        ("not helpful, isn’t very helpful, was helpful", "not_helpful not_helpful helpful"),
        ("It has not been sent, never arrived: no refund", "not_sent never_arrived no_refund"),
        ("Not a good day. I think not. Good day", "not_good day good day"),
        ("not only cheap", "cheap"),
    ],
)
def test_words_in_context(text, words):
    assert bag(text, Corpus.from_texts([SENTENCES["en"]])) == Counter(words.split())


def test_negation_follows_the_main_language_and_the_stop_words():
    assert "nicht_erhöhen" in Corpus.from_texts([SENTENCES["de"]]).vocabulary
    portuguese = Corpus.from_texts([SENTENCES["pt"]] * 3 + [SENTENCES["en"]])
    assert bag("não funciona no Brasil", portuguese) == {"não_funciona": 1, "brasil": 1}
    assert Corpus.from_texts(["not good"], stop_words=None).vocabulary == ["good", "not"]


def test_new_kinds_of_word_can_be_listed_as_stop_words():
    text = "The US desk is not good at R&D on Windows 3.1"
    corpus = Corpus.from_texts([text], extra_stop_words=["US", "not good", "R&D", "windows_3.1"])
    assert corpus.vocabulary == ["desk", "windows"]


def test_a_corpus_has_acronyms_of_its_own():
    texts = [f"The OR was booked for the {part} or the hip, OK?" for part in ("knee", "eye", "jaw")]
    corpus = Corpus.from_texts(texts)
    assert "OR" in corpus.vocabulary and not {"or", "OK", "ok"} & set(corpus.vocabulary)
    stressed = Corpus.from_texts([*texts, *["It is the knee or the eye."] * 20])
    assert "OR" not in stressed.vocabulary


def test_non_answers_have_no_words():
    answers = ["No idea", "Don't know", "not really sure", "N/A", "Nothing to add.", "no comments"]
    corpus = Corpus.from_texts([SENTENCES["en"], *answers, "Not applicable", "nil", "None"])
    assert corpus.counts[1:].nnz == 0


TURKISH = "IŞIK ve Işık için bir ışık, ama Ankara'da ve Ankara’nın değil."
ARABIC = SENTENCES["ar"] + " أفضل افضل أَفْضَل"
KOREAN = "배송이 정말 느렸어요. 배송은 너무 느려요. 배송을 기다리는 아이가 불친절해요."


@pytest.mark.parametrize("options", [{}, {"stop_words": None}])
@pytest.mark.parametrize(
    ("text", "words"),
    [
        (TURKISH, {"ışık": 3, "ankara": 2}),
        (ARABIC, {"افضل": 3}),
        (
            "東京都　北朝鮮問題　米大統領選、討論が始まる",
            {"東京": 1, "北朝鮮": 1, "大統領": 1, "京都": 0},
        ),
        (KOREAN, {"배송": 3, "느리다": 2, "아이": 1, "불친절": 1, "정말": 0}),
        ("택배은 상자이 고양이 고양이가", {"택배": 1, "상자": 1, "고양이": 2, "은": 0}),
    ],
)
def test_a_language_has_its_own_spelling(text, words, options):
    found = bag(text, Corpus.from_texts([text], **options))
    assert {word: found[word] for word in words} == words


def test_stop_words_are_spelt_like_the_text():
    assert not {"إنها", "انها", "أو", "او"} & set(Corpus.from_texts([ARABIC]).vocabulary)


def test_korean_without_its_extra(monkeypatch):
    analysed = Corpus.from_texts([KOREAN])
    monkeypatch.setitem(sys.modules, "kiwipiepy", None)
    monkeypatch.setattr(text_words, "_kiwi", text_words._kiwi.__wrapped__)
    with pytest.warns(UserWarning, match=r"momlit\[korean\]"):
        assert "배송이" in Corpus.from_texts([KOREAN]).vocabulary
    with pytest.raises(ValueError, match=r"momlit\[korean\]"):
        bag(KOREAN, analysed)


@pytest.mark.parametrize(
    ("language", "word"), [("fr", "état"), ("vi", "nhà"), ("id", "masalah"), ("ms", "ekonomi")]
)
def test_stop_lists_spare_subjects(language, word):
    assert Corpus.from_texts([word], stop_words=language).vocabulary == [word]


def test_a_small_minority_loses_its_stop_words_and_takes_no_others():
    war = "They have said that the war will be over soon, and that it is for the best."
    texts = ([SENTENCES["en"]] * 40 + [war] * 8 + [SENTENCES["de"]] * 2) * 21
    corpus = Corpus.from_texts(texts)
    assert corpus.settings.languages == ("en", "de")
    assert "war" in corpus.vocabulary and not {"dass", "für"} & set(corpus.vocabulary)


@pytest.mark.parametrize(
    "text", ["Our IT desk isn't good at X-rays on Windows 11 or it", TURKISH, ARABIC]
)
def test_a_vocabulary_without_settings_finds_its_own_words(text):
    corpus = Corpus.from_texts([text])
    assert (
        Corpus.from_texts([text], vocabulary=corpus.vocabulary).counts != corpus.counts
    ).nnz == 0


def test_a_vocabulary_from_elsewhere_is_matched_plainly():
    corpus = Corpus.from_texts(["Not good: COVID-19, أفضل"], vocabulary=["good", "covid", "أفضل"])
    assert corpus.counts.toarray().tolist() == [[1, 1, 1]]


def test_counts_without_texts_keep_their_acronyms():
    model = Corpus.from_texts(["The IT desk"])
    counts = Corpus.from_counts([[1, 2, 4]], ["Desk", "IT", "it"])
    assert counts.recount(model.vocabulary, model.settings).counts.toarray().tolist() == [[2, 1]]


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("Is it IT? R&D in the U.S. on IL-6", ["IT", "R&D", "U.S.", "IL-6"]),
        ("It wasn’t very helpful on Windows 11", ["wasn’t very helpful", "Windows 11"]),
        ("the regula-\ntion of pay", ["regula-\ntion", "pay"]),
        (TURKISH, ["IŞIK", "Işık", "ışık", "Ankara", "Ankara"]),
        ("في أَفْضَل مدرسة أو في", ["أَفْضَل", "مدرسة"]),
        ("배송이 정말 느렸어요", ["배송이", "느렸어요"]),
    ],
)
def test_each_kind_of_word_is_found_again_in_its_text(text, marked):
    corpus = Corpus.from_texts([text])
    words = corpus.vocabulary
    topics = np.full((1, len(words)), 1 / len(words))
    fitted = FittedTopics(topics, np.ones(1), "single", 0.0, vocabulary=words, text=corpus.settings)
    assert [text[start:end] for start, end, _ in find_words(fitted, text, words)] == marked


@quick
@given(texts)
def test_found_words_lie_in_order_inside_the_text(text):
    places = [place for span in locate(text, tokenise(text)) for place in span[:2]]
    assert places == sorted(places) and max(places, default=0) <= len(text)


def test_a_released_model_gets_the_words_that_it_learnt(tmp_path):
    folder = Path(__file__).parent / "saved" / "version-1"
    expected = json.loads((folder / "words.json").read_text(encoding="utf-8"))
    momlit.load(folder / "words.momlit").save(tmp_path / "again.momlit")
    for path in folder / "words.momlit", tmp_path / "again.momlit":
        model = momlit.load(path)
        assert model.transform(expected["texts"]).argmax(axis=1).tolist() == expected["topics"]
        fitted = load_model(path)
        corpus = Corpus.from_texts(
            expected["texts"], vocabulary=fitted.vocabulary, settings=fitted.text
        )
        assert corpus.counts.toarray().tolist() == expected["counts"]


def test_unknown_rules_are_refused():
    with pytest.raises(ValueError, match="Unknown rules"):
        TextSettings.from_dict(TextSettings().to_dict() | {"rules": ["xx"]})
