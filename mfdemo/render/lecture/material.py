"""The data that a lecture is about, and the listeners whom it shows."""

from dataclasses import dataclass, replace

import numpy as np

from mfdemo.data.dataset import Data, DataError
from mfdemo.engine.algorithms import implicit
from mfdemo.engine.ranking import exam
from mfdemo.engine.settings import DEFAULTS, Settings, defaults_for
from mfdemo.lessons.presets import tuning
from mfdemo.lessons.trials import Work
from mfdemo.render.privacy import without_ids

LISTENERS = 5
_MOST_PAIRS, _MOST_ITEMS = 100_000, 3000  # so that hundreds of runs take under a minute


@dataclass(frozen=True, eq=False)
class Material:
    data: Data
    listeners: tuple[int, ...]

    @classmethod
    def of(cls, data: Data, keep_ids: bool = False) -> "Material":
        data = _small_enough(data)
        listeners = examples(data, LISTENERS)
        return cls(data if keep_ids else without_ids(data, listeners), listeners)

    @property
    def algorithms(self) -> list[str]:
        """The first one leads. Where every value is the same, there is no "how much" to learn."""
        whether = [implicit.RECORD.name]
        return whether if self.data.all_equal else ["als", "sgd", *whether]

    def right(self, algorithm: str) -> Work[Settings]:
        return (yield from tuning(self.data, defaults_for(algorithm))).right.settings


def examples(data: Data, count: int) -> tuple[int, ...]:
    """Listeners with plenty to find but no extreme history, picked without looking at any list."""
    sitting = exam(data.split(DEFAULTS.split))
    if not len(sitting.listeners):
        raise DataError("No pair of this data can be held out, so there is nothing to show.")
    ranked = sitting.listeners[np.argsort(sitting.counts, kind="stable")]
    spaced = ranked[(len(ranked) * np.linspace(0.8, 0.5, count)).astype(int)].tolist()
    first = [data.listener_number(name) for name in [data.about.example_listener] if name]
    return tuple(dict.fromkeys(first + spaced))[:count]


def _small_enough(data: Data) -> Data:
    if len(data) <= _MOST_PAIRS and len(data.items) <= _MOST_ITEMS:
        return data
    known = np.argsort(-data.pairs.item_counts, kind="stable")[:_MOST_ITEMS]
    kept = np.flatnonzero(np.isin(data.pair_items, known))
    counts = np.bincount(data.pair_listeners[kept], minlength=len(data.listeners))
    order = np.random.default_rng(0).permutation(len(counts))
    drawn = order[counts[order].cumsum() <= _MOST_PAIRS]
    sample = data.only(kept[np.isin(data.pair_listeners[kept], drawn)])
    return replace(sample, about=replace(data.about, title=f"{data.about.title}, in a sample"))
