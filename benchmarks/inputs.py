"""The data that the benchmarks run on."""

import os
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

import mfdemo


def reference() -> Path:
    folder = Path(os.environ.get("MFDEMO_REFERENCE_DATA", "unset"))
    if not (folder / "lastfm-2k").is_dir():
        sys.exit("Set MFDEMO_REFERENCE_DATA to a folder with lastfm-2k/ and ml-100k/.")
    return folder


def lastfm() -> mfdemo.Data:
    return mfdemo.load(reference() / "lastfm-2k/user_artists.dat").core(10, 5)


def movielens() -> mfdemo.Data:
    return mfdemo.load(reference() / "ml-100k/u.data")


def cache_lastfm(folder: Path) -> None:
    """Put Last.fm 2K where a server with MFDEMO_CACHE=folder finds it."""
    with zipfile.ZipFile(folder / "hetrec2011-lastfm-2k.zip", "w") as archive:
        for name in ("user_artists.dat", "artists.dat"):
            archive.write(reference() / "lastfm-2k" / name, name)


def simulated(pairs: int) -> pd.DataFrame:
    """Simulated ratings in random order: rank 8 plus biases, skewed on both sides."""
    rng = np.random.default_rng(0)
    listeners, items, genres = pairs // 50, int(8 * pairs**0.5) // 20 * 20, 20
    activity, fame = rng.lognormal(0, 1, listeners), 1 / (np.arange(items // genres) + 3.0)
    draws = int(1.4 * pairs)
    u = rng.choice(listeners, draws, p=activity / activity.sum())
    genre = np.where(rng.random(draws) < 0.5, u % genres, rng.integers(genres, size=draws))
    i = rng.choice(len(fame), draws, p=fame / fame.sum()) * genres + genre
    u, i = np.divmod(pd.unique(u * items + i)[:pairs], items)
    ratings = 3.5 + rng.normal(0, 0.4, listeners)[u] + rng.normal(0, 0.4, items)[i]
    for _ in range(8):
        ratings += rng.normal(0, 0.5, listeners)[u] * rng.normal(0, 0.5, items)[i]
    ratings += rng.normal(0, 0.6, len(u))
    return pd.DataFrame({"listener": u, "item": i, "rating": ratings.round(1)})
