"""Files written by a release open whole. Add a folder to saved/ for each format version."""

import json
from pathlib import Path

import pytest

import momlit

each_version = pytest.mark.parametrize(
    "folder", sorted((Path(__file__).parent / "saved").iterdir()), ids=lambda folder: folder.name
)


@each_version
def test_a_saved_model_opens_whole(folder):
    model = momlit.load(folder / "model.momlit")
    assert json.loads((folder / "expected.json").read_text()) == {
        "top_words": model.top_words(2),
        "topics": model.components_.tolist(),
        "weights": model.weights_.tolist(),
        "alpha0": model.alpha0_,
    }
    assert model.labels()[0] == "Sport"
    assert model.predict([" ".join(words) for words in model.top_words(2)]).tolist() == [0, 1, 2]


@each_version
def test_a_prepared_corpus_opens_whole(folder):
    saved, source = (momlit.read_corpus(folder / name) for name in ("corpus", "texts.csv"))
    assert (saved.ids, saved.texts) == (source.ids, source.texts)
    assert saved.metadata.to_pydict() == source.metadata.to_pydict()
    assert saved.counts.toarray().tolist() == [
        [text.split().count(word) for word in saved.vocabulary] for text in source.texts
    ]
