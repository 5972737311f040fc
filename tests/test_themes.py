import json

import numpy as np
import pytest

import momlit
from momlit.cli.main import run
from momlit.mixture.generator import random_mixture, simulate
from momlit.mixture.model import Mixture


def families(size=6):
    """Texts on three families of topics, with each text's family."""
    k, rng = 3 * size, np.random.default_rng(0)
    shared, own = random_mixture(3, 600).topics, random_mixture(k, 600, random_state=1).topics
    topics = (np.repeat(shared, size, axis=0) + own) / 2
    words = np.array(["".join(rng.choice(list("bcdfghjklmnp"), 6)) for _ in range(600)])
    drawn = rng.integers(k, size=80 * k)
    return [" ".join(rng.choice(words, 30, p=topics[j])) for j in drawn], drawn // size


def test_every_cut_refines_the_one_before_and_the_heaviest_theme_is_first():
    counts = simulate(Mixture(random_mixture(9, 300).topics, np.full(9, 1 / 9)), np.full(900, 30))
    model = momlit.SingleTopicModel(9).fit(counts)
    cuts = [model.themes(counts, n)["theme"] for n in range(1, 10)]
    for n, (coarse, fine) in enumerate(zip(cuts, cuts[1:], strict=False), 2):
        assert len(set(fine)) == len(set(zip(coarse, fine, strict=True))) == n
        assert (np.diff(np.bincount(fine, model.weights_)) <= 0).all()
    assert list(model.rename({0: "First"}).themes(counts, 9)["label"]) == model.labels()
    assert len(model.drop([2]).merge([0, 1]).themes(counts)) == 7
    for n in 0, 8, 2.5, "many", True:
        with pytest.raises(ValueError, match="number of themes"):
            model.themes(counts, n)
    with pytest.raises(ValueError, match="none of the model's words"):
        model.themes(counts * 0)


def test_the_command_line_and_python_agree_on_themes_and_marks(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    texts, family = families()
    (tmp_path / "texts.txt").write_text("\n".join(texts))
    assert run(["fit", "texts.txt", "-o", "out", "--json"]) == 0
    topics = json.loads(capsys.readouterr().out)["topics"]
    model = momlit.TopicModel().fit(texts)
    assert [topic["trust"] for topic in topics] == model.trust_ == ["solid"] * 18
    assert momlit.load("out").trust_ == list(model.describe()["trust"])
    assert [topic["theme"] for topic in topics] == list(model.themes(texts)["theme"])

    assert run(["themes", "out", "texts.txt", "-n", "3", "--json"]) == 0
    theme_of = {row["topic"]: row["theme"] for row in json.loads(capsys.readouterr().out)["rows"]}
    assert len({(f, theme_of[j]) for f, j in zip(family, model.predict(texts), strict=True)}) == 3

    assert run(["fit", "texts.txt", "-o", "out", "--no-check"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert "trust" not in lines[0] and sum(line.startswith("Theme: ") for line in lines) == 4
    assert momlit.load("out").trust_ is momlit.TopicModel(3, check=False).fit(texts).trust_ is None
    assert model.update(texts).trust_ == ["solid"] * 18
