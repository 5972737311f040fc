"""A document's shares are the mean of its passages', and a weight is the mean of its column."""

import numpy as np
import pytest

from momlit import Corpus, TopicModel

MODELS = pytest.mark.parametrize("model", ["single", "lda"])


def reports(n=40):
    """Reports of four chapters, two of them on the first subject. A few are much longer."""
    rng = np.random.default_rng(0)
    words = np.array(["".join(rng.choice(list("bcdfghjklmnp"), 6)) for _ in range(300)])
    subjects = words.reshape(3, 100)

    def chapter(subject, length):
        return " ".join(rng.choice(subjects[subject], length))

    short = [" ".join(chapter(j, 100) for j in (0, 1, 0, 2)) for _ in range(n)]
    return short + [chapter(1, 2000) for _ in range(n // 8)]


def fit(texts, model):
    corpus = Corpus.from_texts(texts, passage_length=50, stop_words=None)
    return corpus, TopicModel(3, model=model, embeddings=None).fit(corpus)


@MODELS
def test_a_report_has_the_shares_of_its_chapters(model):
    corpus, fitted = fit(reports(), model)
    shares = fitted.transform(corpus)
    np.testing.assert_allclose(np.sort(shares[:40]), [[0.25, 0.25, 0.5]] * 40, atol=0.02)
    np.testing.assert_allclose(shares.mean(axis=0), fitted.weights_, atol=0.002)
    assert (np.diff(fitted.weights_) <= 0).all()


@MODELS
def test_copies_are_read_like_their_original_and_count_in_the_weights(model):
    texts = reports() + reports()[-1:] * 9 + [""]
    corpus, fitted = fit(texts, model)
    shares = fitted.transform(corpus)
    assert corpus.summary.repeating_documents
    np.testing.assert_allclose(shares[45:54], [shares[44]] * 9, atol=1e-6)
    np.testing.assert_allclose(shares, fitted.transform(texts), atol=1e-6)
    np.testing.assert_allclose(shares.mean(axis=0), fitted.weights_, atol=0.002)
    np.testing.assert_allclose(fitted.update(corpus).weights_, shares.mean(axis=0), atol=0.005)
