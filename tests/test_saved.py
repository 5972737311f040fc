"""Files written by a release open whole. Add a folder to saved/ for each format version."""

import json
from pathlib import Path

import numpy as np
import pytest

import momlit

SAVED = Path(__file__).parent / "saved"


def each_version(name):
    folders = sorted(path.parent for path in SAVED.glob(f"*/{name}"))
    return pytest.mark.parametrize("folder", folders, ids=lambda folder: folder.name)


@each_version("model.momlit")
def test_a_saved_model_opens_whole(folder):
    model = momlit.load(folder / "model.momlit")
    expected = json.loads((folder / "expected.json").read_text())
    # An edited model's topics are sums of its pieces, which another machine may round otherwise.
    np.testing.assert_allclose(model.components_, expected.pop("topics"), rtol=1e-12)
    np.testing.assert_allclose(model.weights_, expected.pop("weights"), rtol=1e-12)
    assert expected == {
        "top_words": model.top_words(2),
        "alpha0": model.alpha0_,
    }
    assert model.labels()[0] == "Sport"
    assert model.predict([" ".join(words) for words in model.top_words(2)]).tolist() == [0, 1, 2]


def test_a_saved_model_keeps_its_view_keywords_and_edits():
    fitted = momlit.load(SAVED / "version-2" / "model.momlit").fitted_
    assert fitted.view.sources[0][0] == "static" and fitted.keywords[0] == ["goal"]
    assert fitted.origins == ["keywords", "merged", "free"] and len(fitted.edits.history) == 2


@each_version("corpus")
def test_a_prepared_corpus_opens_whole(folder):
    saved, source = (momlit.read_corpus(folder / name) for name in ("corpus", "texts.csv"))
    assert (saved.ids, saved.texts) == (source.ids, source.texts)
    assert saved.metadata.to_pydict() == source.metadata.to_pydict()
    assert saved.counts.toarray().tolist() == [
        [text.split().count(word) for word in saved.vocabulary] for text in source.texts
    ]


@each_version("cut-corpus")
def test_a_corpus_with_shards_passages_and_weights_opens_whole(folder):
    saved = momlit.read_corpus(folder / "cut-corpus")
    expected = json.loads((folder / "cut-corpus.json").read_text())
    assert len(saved.store.counts) > 1 and str(saved.summary) == expected.pop("summary")
    assert expected == {
        "vocabulary": saved.vocabulary,
        "texts": saved.texts,
        **{name: getattr(saved, name).tolist() for name in ("weights", "parts")},
        **{name: getattr(saved, name).toarray().tolist() for name in ("counts", "passages")},
    }
    again = momlit.Corpus.from_texts(
        saved.texts, vocabulary=saved.vocabulary, settings=saved.settings
    )
    assert again.counts.toarray().tolist() == expected["counts"]
