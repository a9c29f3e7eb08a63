"""Invented data that several tests use."""

import io
import json
import zipfile

import numpy as np
import pandas as pd

import mfdemo

AWKWARD_NAMES = [
    "$uicideboy$", "*NSYNC*", ":red[x]", "<b>x</b>", "![a](b)", "=1+1", "坂本龍一", 'A "B" & C',
    "</script><img src=x>", ":smile: a -> b",
]  # fmt: skip


def class_survey(seed=0):
    """25 students rate 30 songs from 1 to 5, by two tastes, and leave a fifth blank."""
    rng = np.random.default_rng(seed)
    liking = 3.2 + 0.8 * rng.normal(size=(25, 2)) @ rng.normal(size=(2, 30))
    ratings = (liking + rng.normal(0, 0.5, liking.shape)).round().clip(1, 5)
    ratings[rng.random(ratings.shape) < 0.2] = np.nan
    table = pd.DataFrame(ratings, columns=[f"Song {n}" for n in range(30)])
    table.insert(0, "listener", [f"student-{n}" for n in range(25)])
    return table


def awkward_plays():
    rng = np.random.default_rng(1)
    rows = [
        (listener, item, int(rng.integers(1, 300)))
        for n, listener in enumerate([*AWKWARD_NAMES, *map(str, range(10))])
        for m, item in enumerate(AWKWARD_NAMES)
        if (n + m) % 2
    ]
    return pd.DataFrame(rows, columns=["listener", "artist", "plays"])


def from_rows(rows, value="plays"):
    return mfdemo.load(pd.DataFrame(rows, columns=["listener", "item", value]))


def cells(data):
    """{(listener, item's name): value}"""
    table = data.table
    names = data.names.take(data.pair_items)
    return dict(zip(zip(table["listener"], names, strict=True), table["value"], strict=True))


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def spotify(*plays):
    return json.dumps(
        [
            {"endTime": "2026-01-01 10:00", "artistName": artist, "trackName": "t", "msPlayed": ms}
            for artist, ms in plays
        ]
    )
