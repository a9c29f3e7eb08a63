"""The data set that ships with mfdemo: simulated listeners, real artists."""

from dataclasses import replace
from functools import cache

import pandas as pd

from mfdemo.data.dataset import About, Data, from_ids
from mfdemo.paths import DATA

NOISE = 0.55  # the standard deviation that the generator adds to log(1 + plays)
ABOUT = About(
    "Simulated listeners",
    "The listening is simulated. The artists are real, and their genres are model-labelled.",
    "artist",
    noise_floor=NOISE,
    example_listener="humble-alpaca",
)


@cache
def shared() -> Data:
    """One copy for the whole process, so that what is remembered about it is shared too."""
    return load()


def load() -> Data:
    plays = pd.read_csv(DATA / "plays.csv.gz")
    data = from_ids(plays["listener"], plays["artist"], plays["plays"], "plays", ABOUT)
    genres = pd.read_csv(DATA / "artists.csv", index_col="artist")["genre"]
    tastes = pd.read_csv(DATA / "listeners.csv", index_col="listener")["tastes"]
    return replace(
        data, genres=pd.Index(genres[data.items]), tastes=pd.Index(tastes[data.listeners])
    )
