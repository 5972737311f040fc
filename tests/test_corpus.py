"""The `Corpus` class: its inputs, its options, and counting for a saved model."""

import json
import pickle
import subprocess
import sys
from collections import Counter
from datetime import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from momlit.corpus.corpus import Corpus
from momlit.corpus.inputs import as_corpus
from momlit.corpus.counting import count, stack
from momlit.text.settings import TextSettings, split
from momlit.text.vocabulary import Frequencies, Limits, choose_vocabulary, tally
from momlit.text.words import tokenise
from momlit.mixture.toy import TOY_WORDS, toy_counts, toy_texts

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
WORDS = ["the", "New", "York", "run", "runs", "running", "café", "北京", "7", ",", "<b>", "used"]
corpora = st.lists(st.lists(st.sampled_from(WORDS), max_size=15).map(" ".join), max_size=8).map(
    lambda texts: [*texts, "salt"]
)
options = st.fixed_dictionaries(
    {
        "stop_words": st.sampled_from(["en", None]),
        "stem": st.sampled_from([False, "en"]),
        "phrases": st.sampled_from([False, ["new york", "the run"]]),
        "passage_length": st.sampled_from([None, 3]),
    }
)
TEXTS = ["salt and pepper", None, "the piano's song", "salt"]


def bags(corpus):
    return [
        {word: n for word, n in zip(corpus.vocabulary, row, strict=True) if n}
        for row in corpus.counts.toarray()
    ]


def saved(text_settings):
    return TextSettings.from_dict(json.loads(json.dumps(text_settings.to_dict())))


@quick
@given(corpora)
def test_counts_are_those_of_the_tokeniser(texts):
    texts = [text.replace(" 7", ", 7") for text in texts]  # no versions, which need a neighbour
    corpus = Corpus.from_texts(texts, stop_words=None)
    assert bags(corpus) == [Counter(tokenise(text)) for text in texts]
    assert corpus.counts.dtype == np.int32 and corpus.counts.has_canonical_format
    assert corpus.summary.tokens_read == corpus.summary.tokens_kept


@quick
@given(corpora, options)
def test_saved_settings_repeat_each_row_alone(texts, chosen):
    corpus = Corpus.from_texts(texts, **chosen)
    alone = [as_corpus([text], corpus.vocabulary, saved(corpus.settings)) for text in texts]
    assert [bags(one)[0] for one in alone] == bags(corpus)


@quick
@given(corpora, options, st.integers(1, 4), st.integers(1, 4))
def test_batches_change_nothing(texts, chosen, size, cap):
    corpus = Corpus.from_texts(texts, max_features=cap, **chosen)
    rules = corpus.settings
    tallies = [tally(split(texts[i : i + size], rules), rules) for i in range(0, len(texts), size)]
    seen = Frequencies.merge(*map(Frequencies.of, reversed(tallies)))
    vocabulary = choose_vocabulary(seen, rules, Limits(max_features=cap))[0]
    assert vocabulary == corpus.vocabulary
    stacked = stack([count(batch, vocabulary, rules).counts for batch in tallies])
    assert (stacked != corpus.counts).nnz == 0


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_corpus_of_many_chunks(n_jobs):
    corpus = Corpus.from_texts(toy_texts(3000, 400), n_jobs=n_jobs)
    order = [corpus.vocabulary.index(word) for word in TOY_WORDS]
    assert (corpus.counts[:, order] != toy_counts(3000, 400)).nnz == 0


@pytest.mark.parametrize(
    "wrap",
    [
        tuple,
        iter,
        lambda texts: np.array(texts, dtype=object),
        lambda texts: np.array([[text or ""] for text in texts]),
        lambda texts: [text or float("nan") for text in texts],
        lambda texts: pd.Series(texts, dtype="string"),
        lambda texts: pd.Series(texts, dtype="category"),
        pl.Series,
        lambda texts: pd.DataFrame({"Notes": texts, "mixed": [1, "a", None, 2.5]}),
        lambda texts: pl.DataFrame({"year": [1, 2, 3, 4], "TEXT": texts}),
        lambda texts: [text and tokenise(text) for text in texts],
    ],
)
def test_every_container_gives_the_same_rows(wrap):
    found = [bag.keys() - {"and", "the"} for bag in bags(as_corpus(wrap(TEXTS)))]
    assert found == [{"salt", "pepper"}, set(), {"piano", "song"}, {"salt"}]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frame_gives_ids_weights_and_metadata(frame):
    table = frame({"Id": [7, 8, 9, 10], "answer": TEXTS, "w": [1, 2, 3, 4], "region": list("abab")})
    corpus = Corpus.from_table(table, weights="W")
    assert corpus.ids == ["7", "8", "9", "10"] and corpus.weights.tolist() == [1, 2, 3, 4]
    assert corpus.metadata.column_names == ["w", "region"]
    some = corpus[[2, 0]]
    assert some.ids == ["9", "7"] and some.metadata["w"].to_pylist() == [3, 1]


def test_a_labelled_index_gives_the_ids():
    assert as_corpus(pd.DataFrame({"text": TEXTS}, index=list("abcd"))).ids == list("abcd")


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frame_of_numbers_is_counts(frame):
    assert bags(as_corpus(frame({"salt": [1, 0], "oven": [2, 3]})))[1] == {"oven": 3}


def test_bags_of_words():
    corpus = Corpus.from_bow([[(2, 1), (0, 2), (2, 1)], []], {1: "b", 0: "a", 2: "c"})
    assert bags(corpus) == [{"a": 2, "c": 2}, {}]
    assert as_corpus([[(0, 1)]], n_words=5).shape == as_corpus([[]], n_words=5).shape == (1, 5)


def test_the_callers_counts_are_left_alone():
    counts = csr_array((np.array([0, 2], dtype=np.int32), [0, 1], [0, 2]), shape=(1, 2))
    assert Corpus.from_counts(counts).counts.nnz == 1 and counts.nnz == 2


def test_tokens_keep_their_spelling():
    corpus = Corpus.from_tokens([["New York", "a", "42"], [], ["C"]])
    assert corpus.vocabulary == ["42", "C", "New York", "a"]


def test_a_custom_tokenizer_is_never_silently_replaced():
    corpus = Corpus.from_texts(["A|B c", "A"], tokenizer=lambda text: text.split("|"))
    assert bags(as_corpus(["B c"], corpus.vocabulary, corpus.settings)) == [{"B c": 1}]
    loaded = saved(corpus.settings)
    assert bags(as_corpus([["B c"]], corpus.vocabulary, loaded)) == [{"B c": 1}]
    with pytest.raises(ValueError, match="pass lists of tokens"):
        as_corpus(["B c"], corpus.vocabulary, loaded)


def test_another_corpus_is_recounted_from_its_texts():
    model = Corpus.from_texts(["salt oven", "piano"])
    other = Corpus.from_texts(["salt harp", "harp"], min_df=2)
    assert bags(as_corpus(other, model.vocabulary, model.settings)) == [{"salt": 1}, {}]


def test_stems_are_shown_as_words_and_count_a_document_once():
    texts = ["economies economy economy", "economy", "studies study"]
    corpus = Corpus.from_texts(texts, stem=True, min_df=2)
    assert bags(corpus) == [{"economy": 3}, {"economy": 1}, {}]


def test_phrases_are_found_but_not_across_punctuation():
    texts = [f"{text} in New York" for text in toy_texts(20)] + toy_texts(200) + ["New. York"]
    corpus = Corpus.from_texts(texts, phrases=True, min_df=1)
    assert [word for word in corpus.vocabulary if "_" in word] == ["new_york"]
    assert bags(corpus)[-1] == {"new": 1, "york": 1}


def test_a_subset_keeps_its_passages():
    corpus = Corpus.from_texts(toy_texts(3, 7), passage_length=3, weights=[1, 2, 3])
    rows, weights = corpus[[2, 0]].training()
    assert (rows != corpus.passages[[6, 7, 8, 0, 1, 2]]).nnz == 0
    assert weights.tolist() == [3, 3, 3, 1, 1, 1]


def test_automatic_limits():
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{j}" for j in rng.choice(200, 20)) + " report" for _ in range(100)]
    corpus = Corpus.from_texts([*texts, "typo"])
    assert corpus.summary.too_common == ("report",) and "typo" not in corpus.vocabulary
    assert len(Corpus.from_texts([f"word{i} other{i}" for i in range(30)]).vocabulary) == 60


def test_a_corpus_survives_pickling():
    corpus = as_corpus(pd.DataFrame({"text": TEXTS, "year": [1, 2, 3, 4]}))
    assert bags(pickle.loads(pickle.dumps(corpus))) == bags(corpus)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: as_corpus("reviews.csv"), "read_corpus"),
        (lambda: as_corpus([]), "empty"),
        (lambda: as_corpus(["", None]), "No words"),
        (lambda: as_corpus(["the of and", "12"]), "No words"),
        (lambda: as_corpus([b"salt"]), "must be a string"),
        (lambda: as_corpus([{"text": "salt"}]), "must be a string"),
        (lambda: as_corpus([[0.5, 1.0]]), "fractions"),
        (lambda: as_corpus([[2**31]]), "more than"),
        (lambda: as_corpus([[(-1, 2)]]), "Word numbers"),
        (lambda: as_corpus([[1, 2]], ["a", "b", "c"]), "2 columns"),
        (lambda: as_corpus([[1, 2]], n_words=3), "2 columns"),
        (lambda: as_corpus(["salt oven"], n_words=2), "cannot read texts"),
        (lambda: as_corpus(pd.DataFrame({"a": TEXTS, "b": TEXTS})), r"are: 'a' \(1\), 'b' \(2\)"),
        (lambda: Corpus.from_table({"a": TEXTS}, text="b"), "No column is called 'b'"),
        (lambda: Corpus.from_tokens(["salt oven"]), "from_texts"),
        (lambda: TextSettings.from_dict({"tokenizer": "standard"}), "damaged"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"min_df": 9}, "Lower min_df"),
        ({"min_df": 1.5}, "min_df must"),
        ({"max_features": 0}, "max_features"),
        ({"stop_words": "elvish"}, "not a known language"),
        ({"extra_stop_words": "salt"}, "list of strings"),
        ({"stem": "zh"}, "no stemmer"),
        ({"phrases": ["salt"]}, "two words"),
        ({"passage_length": 0}, "passage_length"),
        ({"tokenizer": str.lower}, "list of strings"),
        ({"ids": [1]}, "ids has 1"),
        ({"weights": [1, None, 1, 1]}, "finite"),
    ],
)
def test_bad_options_are_explained(option, message):
    with pytest.raises(ValueError, match=message):
        Corpus.from_texts(TEXTS, **option)


def test_only_the_libraries_in_use_are_imported():
    script = """
import sys
from momlit.corpus.corpus import Corpus
assert not {"pyarrow", "numba", "regex", "stopwordsiso"} & set(sys.modules)
Corpus.from_texts(["salt and pepper"] * 20_000)
assert not {"pandas", "pyarrow", "regex", "rjieba", "icu4py", "Stemmer"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_sparse_frame_is_counts():
    frame = pd.DataFrame({"sparse": [1, 0], "dense": [0, 3]})
    expected = [{"sparse": 1}, {"dense": 3}]
    assert bags(as_corpus(frame)) == expected
    assert bags(as_corpus(frame.astype(pd.SparseDtype(int, 0)))) == expected


def test_the_limits_are_recorded():
    corpus = Corpus.from_texts(TEXTS, min_df=np.int64(1), max_df=0.9)
    assert saved(corpus.settings).limits == {"min_df": 1, "max_df": 0.9, "max_features": 100_000}


def test_a_cell_that_a_spreadsheet_read_as_a_date_keeps_its_row():
    cells = pd.Series(["salt", datetime(2024, 1, 2), Decimal("1.5"), pd.NaT], dtype=object)
    assert bags(Corpus.from_texts(cells)) == [{"salt": 1}, {}, {}, {}]


def test_a_vocabulary_may_be_an_array():
    corpus = Corpus.from_counts([[1, 2]], ["oven", "salt"])
    assert bags(corpus.recount(np.array(["salt", "harp"]))) == [{"salt": 2}]
