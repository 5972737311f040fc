"""Keywords, edits and updates on the command line."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

import momlit
from momlit.cli.main import run

THEMES = [
    ["oven", "bread", "flour", "yeast", "crust", "dough", "butter", "salt"],
    ["goal", "team", "coach", "league", "striker", "referee", "keeper", "stadium"],
    ["piano", "violin", "chord", "melody", "opera", "choir", "tempo", "sonata"],
    ["rain", "wind", "cloud", "storm", "frost", "thunder", "drizzle", "fog"],
    ["train", "ticket", "platform", "carriage", "station", "signal", "track", "guard"],
]
FIT = ["fit", "a.txt", "--keywords", "frame.txt", "--embeddings", "none", "--model", "single"]


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MOMLIT_DEBUG", raising=False)
    rng = np.random.default_rng(0)
    Path("a.txt").write_text("\n".join(" ".join(rng.choice(THEMES[i % 5], 7)) for i in range(300)))
    Path("frame.txt").write_text("Both: oven, bread, goal, team\nMusic: pian*, zither\nSky: rain")

    def call(*arguments, code=0):
        actual, said = run(list(arguments)), capsys.readouterr()
        assert actual == code, said.err
        return said

    return call


def column(path, name):
    with open(path, newline="", encoding="utf-8") as stream:
        return [row[name] for row in csv.DictReader(stream)]


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_a_frame_is_fitted_edited_applied_and_updated(cli):
    said = cli(*FIT, "-k", "4")
    assert "[Both]" in said.out.splitlines()[1] and "matched nothing: 'zither'" in said.err
    assert column("a-topics/documents.csv", "topic")[:5] == ["0", "0", "1", "2", "3"]

    before = snapshot()
    said = cli(
        "edit", "a-topics", "a.txt", "--merge", "2,3=Travel", "--split", "Both", "--drop", "1"
    )
    assert before.items() <= snapshot().items()
    numbers = [line.split()[:2] for line in said.out.splitlines()[-4:]]
    assert numbers == [["0", "0,"], ["1", "dropped"], ["2", "1"], ["3", "1"]]
    leading = column("a-topics-edited/documents.csv", "topic")
    assert sorted(leading[:2]) == ["0", "2"] and leading[2:5] == ["", "1", "1"]

    cli("apply", "a-topics-edited", "a.txt", "-o", "shares.csv")
    cli("report", "a-topics-edited", "a.txt", "-o", "page.html")
    assert column("shares.csv", "topic") == leading and "Travel" in Path("page.html").read_text()

    said = cli("update", "a-topics-edited", "a.txt", "-o", "later")
    assert said.out.splitlines()[-4:-2] == ["topic  kept  moved to", "    0  100%"]
    assert column("later/documents.csv", "topic") == leading
    assert momlit.load("later").labels() == ["Both", "Travel", "Both (2)"]

    result = json.loads(cli("edit", "a-topics", "a.txt", "--drop", "0", "--json").out)
    assert result["numbers"][:2] == [{"old": 0, "new": []}, {"old": 1, "new": [0]}]
    assert result["left_over"] == pytest.approx(0.4, abs=0.01)
    assert Path(result["files"]["model"]).parent.name == "a-topics-edited-2"


def test_a_prepared_corpus_takes_a_frame(cli):
    cli("prepare", "a.txt", "--keywords", "frame.txt", "-o", "corpus")
    cli("fit", "corpus", *FIT[2:], "-k", "4", "-o", "out")
    cli("edit", "out", "corpus", "--split", "0")
    assert momlit.load("out-edited").fitted_.origins == [
        "split",
        "keywords",
        "keywords",
        "free",
        "split",
    ]


def test_bad_requests_change_nothing(cli):
    cli(*FIT, "-k", "4")
    Path("empty.txt").write_text("\n")
    before, edit = snapshot(), ["edit", "a-topics", "a.txt"]
    for arguments, message in [
        (edit, "Say what to change"),
        ([*edit, "--drop", "4"], "numbered from 0 to 3"),
        ([*edit, "--split", "Sport"], "not the name"),
        ([*edit, "--merge", "1"], "two different"),
        ([*edit, "--merge", "0,1", "--drop", "1"], "named twice"),
        ([*edit, "--drop", "0,1,2,3"], "every topic"),
        ([*edit, "--split", "1", "--into", "500"], "too little"),
        ([*edit, "--drop", "1", "-o", "a-topics"], "would overwrite"),
        ([*FIT, "-k", "2"], "3 keyword topics, but only 2"),
        (["fit", "a.txt", "--keywords", "empty.txt"], "is empty"),
    ]:
        assert message in cli(*arguments, code=1).err
        assert snapshot() == before
