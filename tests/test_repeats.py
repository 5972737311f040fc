"""Repeated text is learnt from once, and long documents are learnt from passages."""

import csv
import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_mutual_info_score

import momlit
from momlit.cli.main import run
from momlit.corpus import pipeline
from momlit.corpus.inputs import as_corpus
from momlit.mixture.toy import toy_texts
from momlit.text import repeats
from momlit.text.settings import TextSettings

SUBJECTS = [
    "invoice refund charge receipt payment card fee billing credit statement discount price",
    "parcel courier depot tracking driver van doorstep warehouse shipping package late address",
    "password login account username browser locked reset session code email token profile",
    "printer toner ink paper scanner tray jam cartridge duplex page margin cable",
]
FOOTERS = [
    "This note is private and meant solely for its named reader. Erase every printer copy, "
    "alert the sender by email, and keep the paper, toner and ink out of it.",
    "Northwind Garden Supplies Limited, registered office Mill Lane. Check your invoice, payment "
    "card and billing statement during opening hours.",
]
COPY = "RT @shop: Lost parcel found after courier driver leaves van at wrong depot"


def messages(n=300, length=5, seed=0):
    rng = np.random.default_rng(seed)
    truth = np.arange(n) % 4
    return [" the ".join(rng.choice(SUBJECTS[t].split(), length)) for t in truth], truth


def signed(texts):
    return [f"{text}.\n\n{[*FOOTERS, ''][i % 3]}" for i, text in enumerate(texts)]


def bags(corpus, rows):
    words = np.array(corpus.vocabulary)
    return [
        tuple(zip(words[row.indices], row.data, strict=True))
        for row in (rows[[i]] for i in range(rows.shape[0]))
    ]


def learnt(corpus):
    """The rows that a model learns from, with their weights, in no order."""
    rows, weights = corpus[:].training()
    weights = np.ones(rows.shape[0]) if weights is None else weights
    return Counter(zip(bags(corpus, rows), weights.tolist(), strict=True))


def totals(corpus):
    return dict(zip(corpus.vocabulary, corpus.training()[0].sum(axis=0).tolist(), strict=True))


def test_footers_are_learnt_once_and_have_no_say_in_the_shares():
    texts, truth = messages()
    corpus, clean = momlit.Corpus.from_texts(signed(texts)), momlit.Corpus.from_texts(texts)
    assert corpus.vocabulary == clean.vocabulary and (corpus.counts != clean.counts).nnz == 0
    assert totals(corpus)["toner"] == totals(clean)["toner"] + 1
    assert [n for n, _ in corpus.summary.repeats] == [100, 100]
    assert "This note is private and meant solely" in str(corpus.summary)
    assert "Northwind Garden Supplies Limited" in str(corpus.summary)

    kept = momlit.Corpus.from_texts(signed(texts), keep_repeats=True)
    assert totals(kept)["northwind"] == 100 and kept.passages is None and not kept.summary.repeats
    found, spoilt = (momlit.LDA(4).fit(c).predict(c) for c in (corpus, kept))
    assert adjusted_mutual_info_score(truth, found) > 0.97
    assert adjusted_mutual_info_score(truth, spoilt) < 0.7


@pytest.mark.parametrize("copies", [3, 80])
def test_every_copy_keeps_the_shares_of_its_text(copies):
    texts = messages()[0] + [COPY] * copies
    corpus = momlit.Corpus.from_texts(texts)
    assert totals(corpus)["depot"] == " ".join(texts[:300]).count("depot") + 1
    shares = momlit.LDA(4).fit_transform(corpus)
    assert (shares[300:] == shares[300]).all() and shares[300].argmax() == shares[1].argmax()


@pytest.mark.parametrize(
    "answer",
    ["Too expensive", "I do not really have anything else to say about the price", "ha " * 9],
)
def test_a_short_answer_is_never_repeated_text(answer):
    corpus = momlit.Corpus.from_texts(messages()[0] + [answer] * 100)
    assert corpus.passages is None and not corpus.summary.repeats


def test_a_short_answer_above_a_footer_is_learnt_every_time():
    texts = messages()[0] + ["Too expensive"] * 290
    corpus = momlit.Corpus.from_texts([f"{text}. {FOOTERS[0]}" for text in texts])
    assert totals(corpus)["expensive"] == 290 == corpus.counts[300:].sum()


def test_a_template_is_found_around_its_slots_and_however_it_is_wrapped():
    wrapped = [FOOTERS[0].upper(), FOOTERS[0].replace(" ", "\n> ")]
    texts = [f"{wrapped[i % 2]} {text}. {FOOTERS[1]}" for i, text in enumerate(messages()[0])]
    corpus = momlit.Corpus.from_texts(texts)
    assert (corpus.counts != momlit.Corpus.from_texts(messages()[0]).counts).nnz == 0


def test_no_phrase_is_learnt_from_the_copies_of_one_text():
    corpus = momlit.Corpus.from_texts(messages()[0] + [COPY] * 30, phrases=True)
    assert not corpus.settings.phrases and [n for n, _ in corpus.summary.repeats] == [30]


def test_words_that_recur_by_chance_are_left_alone():
    for texts in toy_texts(20_000), toy_texts(500, 400), messages(4000, 40)[0]:
        assert momlit.Corpus.from_texts(texts).passages is None


def test_a_passage_is_not_learnt_from_a_document_of_weight_zero():
    texts = messages()[0] + [COPY] * 6
    for counted in range(300, 306):
        weights = (np.arange(306) < 300) | (np.arange(306) == counted)
        rows = momlit.Corpus.from_texts(texts, weights=weights).training()[0]
        assert np.flatnonzero(rows[300:].sum(axis=1)).tolist() == [counted - 300]


BLOCKS = [*FOOTERS, COPY, "refund", "the late parcel", " ".join(SUBJECTS[2].split()[:8])]
documents = st.tuples(
    st.lists(st.sampled_from(BLOCKS), max_size=3).map(". ".join), st.integers(0, 2)
)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(documents, max_size=40), st.randoms(), st.sampled_from([None, 9]))
def test_order_shards_and_threads_change_nothing(rows, random, length):
    def count(rows, **options):
        texts, weights = zip(*rows, strict=True)
        options |= {"stop_words": "en", "min_df": 1, "max_df": 1.0, "passage_length": length}
        return momlit.Corpus.from_texts(texts, weights=weights, **options)

    rows = [*rows, ("salt", 1)]
    order = random.sample(range(len(rows)), len(rows))
    corpus = count(rows, n_jobs=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pipeline, "SHARD_SIZE", 500)
        shuffled = count([rows[i] for i in order], n_jobs=2)
    assert (shuffled.vocabulary, shuffled.summary) == (corpus.vocabulary, corpus.summary)
    assert (shuffled.counts != corpus.counts[order]).nnz == 0 and learnt(shuffled) == learnt(corpus)

    saved = TextSettings.from_dict(json.loads(json.dumps(corpus.settings.to_dict())))
    assert saved.boilerplate == shuffled.settings.boilerplate
    again = as_corpus([text for text, _ in rows], corpus.vocabulary, saved)
    assert (again.counts != corpus.counts).nnz == 0


def test_a_full_table_misses_nothing_that_is_frequent(monkeypatch):
    monkeypatch.setattr(repeats, "CAPACITY", 256)
    merge, sizes = repeats.Candidates.merge, []

    def watched(*shards):
        sizes.extend(len(shard.shingles) for shard in shards)
        return merge(*shards)

    monkeypatch.setattr(repeats.Candidates, "merge", watched)
    texts = messages(900, 20)[0]
    texts = [f"{text}. {FOOTERS[0] * (i % 9 == 0)}" for i, text in enumerate(texts)] + [COPY] * 3
    whole = momlit.Corpus.from_texts(texts)
    assert [n for n, _ in whole.summary.repeats] == [100]
    for size in 500, 20_000:
        monkeypatch.setattr(pipeline, "SHARD_SIZE", size)
        cut = momlit.Corpus.from_texts(texts)
        assert cut.summary == whole.summary and (cut.passages != whole.passages).nnz == 0
    assert 100 < max(sizes) <= 256


def test_lists_of_tokens_and_a_corpus_of_nothing_but_copies():
    corpus = momlit.Corpus.from_tokens([text.split() for text in SUBJECTS] * 25)
    assert set(totals(corpus).values()) == {1} and corpus.counts.sum() == 1200


@pytest.fixture
def mails(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with open("mails.csv", "w", newline="") as file:
        texts = signed(messages()[0]) + [COPY] * 20 + [SUBJECTS[3]] * 4
        csv.writer(file).writerows([["text"], *([text] for text in texts)])
    return tmp_path


def test_disk_gives_the_counts_in_memory(mails):
    small = momlit.read_corpus("mails.csv")
    momlit.prepare("mails.csv", "corpus", batch_size=4000)
    momlit.write_corpus(small, "written")
    for large in momlit.read_corpus("corpus"), momlit.read_corpus("written"):
        assert large.summary == small.summary and large.parts is None
        assert large.settings.to_dict() == small.settings.to_dict()
        assert (large.counts != small.counts).nnz == (large.passages != small.passages).nnz == 0


def test_apply_repeats_the_shares_of_fit_and_the_report_quotes_nothing(mails, capsys):
    assert run(["fit", "mails.csv", "-k", "4", "-o", "out", "--no-excerpts"]) == 0
    assert "Northwind Garden" in capsys.readouterr().err
    for file in (mails / "out").iterdir():
        assert b"northwind" not in file.read_bytes().lower(), file.name
    assert run(["apply", "out", "mails.csv", "-o", "again.csv"]) == 0
    assert (mails / "again.csv").read_text() == (mails / "out" / "documents.csv").read_text()

    assert run(["update", "out", "mails.csv", "-o", "new"]) == 0
    assert "northwind" not in momlit.load("new").vocabulary_
    assert run(["fit", "mails.csv", "-k", "4", "-o", "kept", "--keep-repeats"]) == 0
    assert "northwind" in momlit.load("kept").vocabulary_


def speeches():
    """Each touches on every subject, in the manner of its era."""
    rng = np.random.default_rng(0)
    rare = [f"{a}{b}{c}x" for a in "bcdfg" for b in "aeiou" for c in "klmnprstvz"]

    def section(subject, era):
        words = [*rng.choice(subject.split(), 340), *rng.choice(rare[era::2], 60)]
        return " ".join(rng.permutation(words))

    return ["\n\n".join(section(s, i % 2) for s in rng.permutation(SUBJECTS)) for i in range(24)]


def test_long_documents_are_learnt_from_passages_unasked(tmp_path):
    corpus = momlit.Corpus.from_texts(speeches())
    assert corpus.settings.passage_length == 200 and corpus.parts.tolist() == [8] * 24
    model = momlit.LDA(4).fit(corpus)
    assert {frozenset(words) for words in model.top_words(12)} == {
        frozenset(subject.split()) for subject in SUBJECTS
    }
    assert model.transform(speeches()).shape == (24, 4)

    assert momlit.Corpus.from_texts(speeches(), passage_length=None).parts is None
    assert momlit.Corpus.from_texts(messages(900)[0] + speeches()[:1]).parts is None
    assert momlit.Corpus.from_tokens([s.split() for s in speeches()]).summary.passages == 192
    (file := tmp_path / "speeches.json").write_text(json.dumps([{"text": s} for s in speeches()]))
    assert momlit.prepare(file, tmp_path / "cut", batch_size=30_000).summary == corpus.summary
    assert run(["prepare", str(file), "-o", str(tmp_path / "all"), "--passage-length", "none"]) == 0
    assert momlit.read_corpus(tmp_path / "all").summary.passages is None
