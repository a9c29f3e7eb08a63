"""The generator of the bundled listening. `python -m mfdemo.data.simulate` rewrites its files.

log(1 + plays) = typical + listener's volume + artist's fame + taste · style + noise
"""

from pathlib import Path

import numpy as np
import pandas as pd

from mfdemo.data.bundled import NOISE
from mfdemo.kernels.arrays import Floats
from mfdemo.paths import DATA

SEED, LISTENERS = 2027, 2000

# Genres with similar traits share listeners. The numbers are model-labelled, like the genres.
# fmt: off
GENRES = {
    #                 share  loud  synth  groove  old  chart  roots  formal  tropic  asia
    "Metal":        (  7,     3,    0,    -1,     0,   -1,    -1,     1,     -1,     0),
    "Classic rock": (  8,     2,   -1,     0,     2,    1,     1,     0,     -1,    -1),
    "Indie":        (  8,     2,    1,    -1,    -2,    0,     1,     0,     -1,    -1),
    "Punk":         (  4,     3,   -1,     0,    -1,   -1,     0,    -2,      0,     0),
    "Pop":          ( 10,    -1,    1,     0,    -1,    3,     0,    -1,      0,     0),
    "Hip hop":      (  8,     0,    1,     3,    -1,    1,    -1,    -1,     -1,    -1),
    "Soul":         (  6,    -1,    0,     3,     1,    1,     0,     1,      0,    -1),
    "Electronic":   (  6,     0,    3,     1,    -1,   -1,    -1,     0,      0,     0),
    "Jazz":         (  4,    -1,   -1,     1,     2,   -1,     0,     3,      0,     0),
    "Blues":        (  3,     1,   -1,     1,     3,   -1,     2,     0,      0,     0),
    "Country":      (  4,     0,   -1,    -1,     1,    1,     3,    -1,      0,     0),
    "Folk":         (  4,    -1,   -1,    -1,     0,   -1,     3,     1,      0,     0),
    "Classical":    (  4,    -1,    0,    -2,     2,   -1,    -1,     3,     -1,     0),
    "Reggae":       (  3,     0,    0,     2,     1,   -1,     1,    -2,      2,     0),
    "Latin":        (  5,     0,    0,     1,    -1,    2,     0,    -1,      3,     0),
    "Brazilian":    (  3,    -1,   -1,     0,     1,    0,     0,     2,      3,     0),
    "African":      (  3,    -1,    0,     2,    -1,   -1,     1,     0,      2,     0),
    "K-pop":        (  4,    -1,    1,     1,    -2,    2,    -1,     0,     -1,     3),
    "J-pop":        (  3,     1,    1,    -1,     0,    1,    -1,     0,      0,     3),
    "South Asian":  (  3,    -1,   -1,     0,     1,    0,     1,     1,      1,     3),
}
MOODS = [
    "amber", "brisk", "calm", "cosmic", "dusty", "eager", "early", "fuzzy", "gentle", "golden",
    "hazy", "humble", "indigo", "jolly", "keen", "late", "lively", "lucky", "mellow", "merry",
    "misty", "neon", "nimble", "polar", "quiet", "rapid", "rusty", "salty", "silver", "sleepy",
    "solar", "steady", "stormy", "sunny", "swift", "tidal", "velvet", "vivid", "wild", "witty",
]
ANIMALS = [
    "alpaca", "badger", "beaver", "bison", "camel", "crane", "cricket", "dingo", "dolphin",
    "falcon", "ferret", "finch", "fox", "gecko", "gibbon", "hare", "heron", "ibis", "jackal",
    "kestrel", "kiwi", "koala", "lark", "lemur", "llama", "lynx", "magpie", "marten", "moose",
    "moth", "newt", "ocelot", "orca", "otter", "owl", "panda", "pelican", "puffin", "quail",
    "raven", "robin", "seal", "sparrow", "swan", "tapir", "tiger", "toucan", "walrus", "wombat",
    "wren",
]
# fmt: on


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def simulate(artists: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """(plays, listeners). The plays also carry `truth`, the noiseless log(1 + plays)."""
    rng = np.random.RandomState(SEED)  # NumPy promises that this stream never changes
    names, table = list(GENRES), np.array(list(GENRES.values()), float)
    shares, traits = table[:, 0] / table[:, 0].sum(), _unit(table[:, 1:])
    genre_of = np.array([names.index(genre) for genre in artists["genre"]])
    styles = _unit(traits[genre_of] + 0.12 * rng.standard_normal((len(artists), traits.shape[1])))
    # Within a genre, artists are listed best known first.
    fame = 1 / (artists.groupby("genre").cumcount().to_numpy() + 2.0)
    fame /= fame.mean()
    handles = rng.permutation([f"{mood}-{animal}" for mood in MOODS for animal in ANIMALS])

    plays: list[tuple[str, str, int, float]] = []
    listeners = []
    for handle in handles[:LISTENERS]:
        first = rng.choice(len(names), p=shares)
        kinship = shares * np.exp(2 * traits @ traits[first]) * (np.arange(len(names)) != first)
        second, third = rng.choice(len(names), 2, replace=False, p=kinship / kinship.sum())
        loyalty = np.zeros(len(names))
        loyalty[[first, second, third]] = np.sort(rng.dirichlet([3, 3, 3]))[::-1]
        taste = _unit(loyalty @ traits + 0.12 * rng.standard_normal(traits.shape[1]))

        appeal = fame * (loyalty[genre_of] + 0.2 * shares[genre_of] * np.exp(styles @ taste))
        heard = int(np.clip(rng.lognormal(3.57, 0.5), 6, 160))
        chosen = np.sort(rng.choice(len(artists), heard, replace=False, p=appeal / appeal.sum()))
        truth = 3.9 + 0.8 * rng.standard_normal() + 0.2 * np.log(fame) + 1.9 * styles @ taste
        logs = truth[chosen] + NOISE * rng.standard_normal(heard)
        counts = np.maximum(np.rint(np.expm1(logs)), 1).astype(int)
        plays += zip(
            [handle] * heard,
            artists["artist"].to_numpy()[chosen],
            counts,
            truth[chosen],
            strict=True,
        )
        listeners.append((handle, f"{names[first]}, {names[second]}, {names[third]}"))
    return (
        pd.DataFrame(plays, columns=["listener", "artist", "plays", "truth"]),
        pd.DataFrame(listeners, columns=["listener", "tastes"]),
    )


def write(folder: Path) -> None:
    plays, listeners = simulate(pd.read_csv(DATA / "artists.csv"))
    # A fixed time stamp keeps the compressed file the same from one run to the next.
    plays.drop(columns="truth").to_csv(
        folder / "plays.csv.gz",
        index=False,
        lineterminator="\n",
        compression={"method": "gzip", "mtime": 0},
    )
    listeners.to_csv(folder / "listeners.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    write(DATA)
