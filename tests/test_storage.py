"""Model files, and writes that fail at the worst moment."""

import io
import json
import os
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

from momlit.files.atomic import replacing, replacing_all
from momlit.text.settings import TextSettings
from momlit.fitting.fitted import FittedTopics
from momlit.fitting.storage import ModelFileError, load_model, save_model

FITTED = FittedTopics(
    np.array([[0.5, 0.25, 0.25], [0.0, 0.125, 0.875]], np.float32),
    np.array([0.75, 0.25]),
    alpha0=np.float32(0.5),
    vocabulary=["café", "经济", "new_york"],
    text=TextSettings(stop_words=frozenset({"the"}), stem="english", phrases=(("new", "york"),)),
    names=["Food", ""],
    settings={"n_topics": np.int64(2)},
)


@pytest.fixture
def path(tmp_path):
    save_model(FITTED, tmp_path / "model.momlit")
    return tmp_path / "model.momlit"


def rewrite(path, member, content):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()} | {member: content}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def change(path, **fields):
    with zipfile.ZipFile(path) as archive:
        about = json.loads(archive.read("model.json"))
    rewrite(path, "model.json", json.dumps(about | fields))


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def test_every_field_comes_back_and_saves_to_the_same_bytes(path):
    loaded = load_model(path.parent)
    for name in FittedTopics.__dataclass_fields__:
        np.testing.assert_equal(getattr(loaded, name), getattr(FITTED, name))
    save_model(loaded, path.with_name("again"))
    assert path.with_name("again").read_bytes() == path.read_bytes()


def test_a_damaged_file_is_refused_or_unharmed(path):
    whole = path.read_bytes()
    for place in range(0, len(whole), 7):
        path.write_bytes(whole[:place])
        with pytest.raises(ModelFileError):
            load_model(path)
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        try:
            loaded = load_model(path)
        except ModelFileError:
            continue
        assert (
            np.array_equal(loaded.topics, FITTED.topics) and loaded.vocabulary == FITTED.vocabulary
        )


def test_a_newer_file_asks_for_an_upgrade(path):
    change(path, version=99)
    with pytest.raises(ModelFileError, match="version 99.*Upgrade"):
        load_model(path)


@pytest.mark.parametrize(
    "fields",
    [{"vocabulary": ["a"]}, {"names": [1, 2]}, {"model": "hdp"}, {"alpha0": "x"}, {"text": {}}],
)
def test_parts_must_agree(path, fields):
    change(path, **fields)
    with pytest.raises(ModelFileError, match="damaged"):
        load_model(path)


@pytest.mark.parametrize("weights", [[1.0], [np.nan, 1.0], [-1.0, 2.0], [[0.5, 0.5]]])
def test_weights_must_be_probabilities(path, weights):
    rewrite(path, "weights.npy", npy(weights))
    with pytest.raises(ModelFileError, match="damaged"):
        load_model(path)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_loading_runs_no_code(path):
    trap = Trap(path.with_name("sprung"))
    rewrite(path, "topics.npy", npy(np.array([trap])))
    with pytest.raises(ModelFileError, match="damaged"):
        load_model(path)
    path.write_bytes(pickle.dumps(trap))
    with pytest.raises(ModelFileError, match="not a momlit model"):
        load_model(path)
    assert not trap.path.exists()


def test_another_archive_is_not_a_model(tmp_path):
    np.savez(tmp_path / "other.npz", topics=np.eye(2))
    with pytest.raises(ModelFileError, match="not a momlit model"):
        load_model(tmp_path / "other.npz")


@pytest.mark.parametrize("links", [True, False])
@pytest.mark.parametrize("last_rename", [0, 1, 2])
def test_an_interrupt_between_renames_restores_every_file(
    tmp_path, monkeypatch, last_rename, links
):
    paths = [tmp_path / name for name in ("a", "new", "b")]
    before = {"a": "old a", "b": "old b"}
    for name, content in before.items():
        (tmp_path / name).write_text(content)
    rename, calls = Path.replace, iter(range(100))

    def interrupted(self, target):
        rename(self, target)
        if next(calls) == last_rename:
            raise KeyboardInterrupt

    def no_link(*paths):
        raise PermissionError

    monkeypatch.setattr(Path, "replace", interrupted)
    if not links:
        monkeypatch.setattr(os, "link", no_link)
    with pytest.raises(KeyboardInterrupt), replacing_all(paths) as drafts:
        for draft in drafts:
            draft.write_text("new")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == before


def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(mode=0o600)
    link.symlink_to(target)
    with replacing(link) as draft:
        draft.write_text("new")
    assert link.is_symlink() and target.read_text() == "new"
    assert target.stat().st_mode & 0o777 == 0o600


def test_a_folder_is_replaced_whole_but_never_by_a_file_or_around_an_input(tmp_path):
    folder = tmp_path / "blocks"
    folder.mkdir()
    (folder / "old").touch()
    with pytest.raises(ValueError, match="not a regular file"), replacing(folder):
        pass
    with pytest.raises(ValueError, match="input"), replacing(folder, [folder / "old"], folder=True):
        pass
    with replacing(folder, folder=True) as draft:
        (draft / "new").touch()
    assert os.listdir(folder) == ["new"] and os.listdir(tmp_path) == ["blocks"]
