import io
import json
import os
import pickle
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as some

import mfdemo
from mfdemo import saving
from tests.samples import awkward_plays, zipped
from tests.test_own_update import my_als, start_for

FIXTURES = Path(__file__).parent / "fixtures"
VERSION_1 = (FIXTURES / "run-version-1.npz").read_bytes()


def reopened(run):
    return mfdemo.load_run(io.BytesIO(saving.as_bytes(run)))


def assert_same(run, copy):
    listener, (item, other) = run.data.listeners[1], run.data.items[:2]
    assert copy.data.digest == run.data.digest and repr(copy.settings) == repr(run.settings)
    for look in (
        lambda run: run.history,
        lambda run: run.holdout_set,
        lambda run: run.recommend_all(),
        lambda run: run.recommend(listener, held_out=True),
        lambda run: run.recommend({item: 5, other: 4}),
        lambda run: run.explain(listener, item),
        lambda run: run.evaluate("test"),
        lambda run: pd.Series(run.predict([listener, "?"], item)),
    ):
        assert look(copy).equals(look(run))
    assert copy._repr_html_() == run._repr_html_() and copy.plot() == run.plot()


@pytest.mark.parametrize(
    "settings",
    [
        {"biases": True},
        {"half_sweeps": True, "train_share": 0.5, "fold": 2},
        {"algorithm": "sgd", "biases": True, "patience": 1, "lam": 0, "eta": 0.05},
        {"algorithm": "implicit"},
        {"algorithm": "pmf", "lam": 3},
        {"algorithm": "bpmf"},
        {"holdout": 0, "test": 0},
    ],
    ids=str,
)
def test_a_saved_run_is_the_same_run(survey, small, tmp_path, settings):
    for data in (survey, small, mfdemo.load(awkward_plays())):
        run = mfdemo.train(data, k=3, iterations=6, **settings)
        run.save(tmp_path / "run.npz")
        copy = mfdemo.load_run(tmp_path / "run.npz")
        assert_same(run, copy)
        assert mfdemo.train(copy.data, **copy.settings).history.equals(run.history)
    assert [path.name for path in tmp_path.iterdir()] == ["run.npz"]


def test_what_the_caller_supplied_survives_a_file_and_a_pickle(survey):
    own = {"holdout": survey.table[::7], "start": start_for(survey), "shuffle": False}
    for algorithm in ("sgd", my_als):
        run = mfdemo.train(survey, algorithm, iterations=2, **own)
        for copy in (reopened(run), reopened(reopened(run)), pickle.loads(pickle.dumps(run))):
            assert_same(run, copy)
            again = mfdemo.train(copy.data, **dict(copy.settings, algorithm=algorithm))
            assert again.history.equals(run.history) and copy.verdict.kind == run.verdict.kind
    with pytest.raises(ValueError, match="without the code of my_als"):
        mfdemo.train(survey, **reopened(run).settings)


def test_a_diverged_run_and_the_datas_labels_are_kept(bundled):
    with pytest.raises(mfdemo.Diverged) as caught:
        mfdemo.train(bundled, "sgd", eta=1)
    copy = reopened(caught.value.run)
    assert str(copy.diverged) == str(caught.value) and copy.data.about == bundled.about
    assert copy.data.genres.equals(bundled.genres) and copy.data.tastes.equals(bundled.tastes)


def test_the_version_1_file_still_opens():
    """Never regenerate these two files. They hold a run on the invented class survey."""
    run = mfdemo.load_run(FIXTURES / "run-version-1.npz")
    expected = pd.read_csv(FIXTURES / "run-version-1.csv")
    found = run.predict(expected["listener"], expected["item"])
    np.testing.assert_allclose(found, expected["score"], rtol=1e-5)
    assert run.recommend_all(2)["item"].tolist() == expected["item"].tolist()
    assert (run.settings.k, run.settings.biases, len(run.history)) == (2, True, 6)


def test_a_failed_save_leaves_the_old_file_whole(survey, tmp_path, monkeypatch):
    def full(_):
        raise OSError("No space left on device")

    path, run = tmp_path / "run.npz", mfdemo.train(survey)
    path.write_bytes(VERSION_1)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        run.save(path)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == VERSION_1
    with pytest.raises(FileNotFoundError, match="no folder"):
        run.save(tmp_path / "missing" / "run.npz")
    with pytest.raises(IsADirectoryError, match="is a folder"):
        run.save(tmp_path)


def changed(manifest=lambda saved: None, **arrays):
    with zipfile.ZipFile(io.BytesIO(VERSION_1)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    saved = json.loads(members["run.json"])
    manifest(saved)
    for name, change in arrays.items():
        old, buffer = np.load(io.BytesIO(members.pop(f"{name}.npy"))), io.BytesIO()
        if change:
            np.save(buffer, change(old))
            members[f"{name}.npy"] = buffer.getvalue()
    return zipped(members | {"run.json": json.dumps(saved)})


BAD_FILES = {
    "not a saved": b"",
    "not a saved mfdemo run.$": pickle.dumps([1]),
    "no run.json": zipped({"a.csv": "1"}),
    "cut short": VERSION_1[:-100],
    "newer mfdemo, in version 2": changed(lambda saved: saved.update(version=2)),
    "no 'settings'": changed(lambda saved: saved.pop("settings")),
    "k must be": changed(lambda saved: saved["settings"].update(k=10**9)),
    "names are not one text each": changed(lambda saved: saved["data"]["names"].pop()),
    "no 'V'": changed(V=None),
    "V has the wrong shape": changed(V=lambda V: V[:, 1:]),
    "U holds NaN": changed(U=lambda U: U * np.nan),
    "plain numbers": changed(U=lambda U: U.astype(object)),
    "pair_items holds a number that is out of range": changed(pair_items=lambda i: i + 1),
    "no training pair": changed(parts=np.ones_like),
    "history is out of order": changed(curve=lambda curve: curve + 9),
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_bad_file_is_named_with_its_cause(tmp_path, message):
    (tmp_path / "bad.npz").write_bytes(BAD_FILES[message])
    with pytest.raises(mfdemo.DataError, match=f"bad.npz .*{message}"):
        mfdemo.load_run(tmp_path / "bad.npz")


def test_a_missing_or_oversized_file_is_named(tmp_path, monkeypatch):
    with pytest.raises(mfdemo.DataError, match="can't be opened: No such file"):
        mfdemo.load_run(tmp_path / "none.npz")
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=8_000_000))
    with pytest.raises(mfdemo.DataError, match="too large: it unpacks to 4 MB"):
        mfdemo.load_run(io.BytesIO(changed(U=lambda _: np.zeros(10**6, np.float32))))


@given(
    some.lists(some.integers(0, len(VERSION_1) - 1), min_size=8, max_size=8), some.integers(1, 255)
)
def test_a_changed_byte_is_noticed_or_harmless(places, flip):
    expected = mfdemo.load_run(io.BytesIO(VERSION_1))
    for place in places:
        content = bytearray(VERSION_1)
        content[place] ^= flip
        try:
            run = mfdemo.load_run(io.BytesIO(content))
        except mfdemo.DataError:
            continue
        assert saving.as_bytes(run) == saving.as_bytes(expected)


def test_a_new_key_needs_a_new_version():
    def keys(content):
        manifest = json.loads(zipfile.ZipFile(io.BytesIO(content)).read("run.json"))
        parts = manifest, manifest["settings"], manifest["data"], manifest["data"]["about"]
        return manifest["version"], [sorted(part) for part in parts]

    assert keys(saving.as_bytes(mfdemo.load_run(io.BytesIO(VERSION_1)))) == keys(VERSION_1)
