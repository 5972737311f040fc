"""The plots with many topics, odd words and bad arguments."""

from dataclasses import replace

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest

from momlit.corpus.corpus import Corpus
from momlit.evaluation.table import Table
from momlit.fitting.fitted import FittedTopics
from momlit.mixture.generator import random_mixture, simulate
from momlit.show import plots

matplotlib.use("agg")


def planted(k):
    truth = random_mixture(k, 400, concentration=0.05)
    words = [f"${v}^_$" for v in range(400)]  # not a formula that matplotlib could parse
    model = FittedTopics(truth.topics, truth.weights, alpha0=1.0, vocabulary=words)
    metadata = {"day": np.datetime64("2020-01-01") + np.arange(200), "kind": words[:4] * 50}
    return model, Corpus.from_counts(simulate(truth, [30] * 200, 1.0), words, metadata=metadata)


def stability_of(model):
    ends = {"weight_low": model.weights / 2, "weight_high": model.weights * 2}
    k = model.n_topics
    return Table({"topic": np.arange(k), "stability": np.linspace(1, 0, k), **ends})


ROWS = {
    "weights": lambda model, corpus: plots.plot_weights(model),
    "stability": lambda model, corpus: plots.plot_stability(model, stability_of(model)),
    "trend": lambda model, corpus: plots.plot_trend(model, corpus, "day"),
    "categories": lambda model, corpus: plots.plot_categories(model, corpus, "kind"),
    "documents": lambda model, corpus: plots.plot_documents(model, corpus[: model.n_topics]),
}
OTHERS = {
    "words": lambda model, corpus: plots.plot_words(model, 0),
    "map": lambda model, corpus: plots.plot_map(model),
}


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize("name", ROWS)
def test_a_hundred_rows_all_have_labels_that_can_be_read(name):
    ax = ROWS[name](*planted(100))
    ax.figure.draw_without_rendering()
    ticks = ax.get_yticklabels()
    boxes = [tick.get_window_extent() for tick in ticks]
    assert len(ticks) == 100 and min(tick.get_fontsize() for tick in ticks) >= 8
    assert not any(a.overlaps(b) for a, b in zip(boxes, boxes[1:], strict=False))


@pytest.mark.parametrize("name", ROWS | OTHERS)
def test_one_topic_can_be_drawn(name):
    ax = (ROWS | OTHERS)[name](*planted(1))
    ax.figure.draw_without_rendering()
    assert ax.has_data()


def test_small_axes_get_fewer_labels_and_no_new_figure():
    _, ax = plt.subplots(figsize=(4, 3))
    assert plots.plot_weights(planted(100)[0], ax=ax) is ax
    assert len(ax.get_yticklabels()) < 40 and len(plt.get_fignums()) == 1


def test_both_kinds_of_evidence_mark_the_choice():
    sweep = {"n_topics": [2, 4, 8], "gain": [0.1, 0.3, 0.31]}
    spectrum = {"training": [9, 5, 1], "held_out": [8, 4, -0.1], "noise": [0.5] * 3}
    for rule in ("sweep", "spectrum"):
        evidence = {"rule": rule, "n_topics": 2, "sweep": sweep, "spectrum": spectrum}
        ax = plots.plot_evidence(replace(planted(2)[0], settings={"evidence": evidence}))
        assert list(ax.lines[-1].get_xdata()) == [2, 2]


def test_bad_arguments_say_what_to_do():
    model, corpus = planted(3)
    with pytest.raises(ValueError, match="0 to 2"):
        plots.plot_words(model, 3)
    with pytest.raises(ValueError, match="0 to 2"):
        plots.plot_trend(model, corpus, "day", topics=[-1])
    with pytest.raises(ValueError, match="auto"):
        plots.plot_evidence(model)
    with pytest.raises(ValueError, match="fit"):
        plots.plot_map(object())


def test_topics_can_be_chosen_by_name():
    model, corpus = planted(4)
    model = replace(model, names=["", "Trade", "Twin", "Twin"])
    assert plots.plot_words(model, "Trade").get_title("left") == "1 Trade"
    legend = plots.plot_trend(model, corpus, "day", topics=["Trade", 2]).get_legend()
    assert [text.get_text() for text in legend.get_texts()] == ["1 Trade", "2 Twin"]
    for name in ("Twin", "Absent", ""):
        with pytest.raises(ValueError, match="exactly one topic"):
            plots.plot_words(model, name)
