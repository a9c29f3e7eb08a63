"""Data sets to learn on, besides the bundled one that `mfdemo.load()` gives."""

from mfdemo.data.dataset import Data
from mfdemo.data.laboratory import Laboratory
from mfdemo.engine.settings import SPECS

__all__ = ["laboratory", "lastfm"]


def lastfm() -> Data:
    """Real plays: the page's Last.fm 2K, for non-commercial use. It is downloaded once (2.6 MB)."""
    from mfdemo.data import lastfm as source

    if not source.cached_path().exists():
        print(f"Downloading Last.fm 2K. {source.LICENCE}")
        source.download()
    return source.load()


def laboratory(
    rank: int = Laboratory.rank,
    noise: float = Laboratory.noise,
    seed: int = 0,
    *,
    listeners: int = Laboratory.listeners,
    items: int = Laboratory.items,
    observed: float = Laboratory.observed,
) -> Data:
    """Simulated ratings whose truth is known: a table of this rank, plus noise."""
    laboratory = Laboratory(listeners, items, rank, noise, observed)
    return laboratory.simulate(SPECS["seed"].check("seed", seed))
