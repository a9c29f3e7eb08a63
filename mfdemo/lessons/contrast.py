"""The current run beside a tuned model, an overfitted one and the popularity chart."""

from typing import NamedTuple

from mfdemo.engine.ranking import Quality
from mfdemo.lessons.labels import in_full
from mfdemo.lessons.presets import tuning
from mfdemo.lessons.trials import Work, trained
from mfdemo.recommend.lists import ORDERS, OWN, POPULAR, Audience
from mfdemo.runs import Trained


class Column(NamedTuple):
    title: str
    settings: str
    audience: Audience
    order: str
    quality: Quality


def contrast(run: Trained, order: str = OWN) -> Work[list[Column]]:
    presets = (yield from tuning(run.data, run.settings)).presets
    runs = {"This run": run}
    for name in ("Just right", "Overfit"):
        if name in presets and presets[name].in_effect() == run.settings.in_effect():
            runs = {f"This run: {name}": runs.pop("This run", run), **runs}
        elif name in presets:
            runs[name] = yield from trained(run.data, presets[name])
    return [*(_column(title, each, order) for title, each in runs.items()), _chart(run)]


def at_hand(run: Trained, order: str) -> tuple[Column, Column]:
    """The two columns that need no other model."""
    return _column("This run", run, order), _chart(run)


def _column(title: str, run: Trained, order: str) -> Column:
    audience = Audience.examined(run)
    return Column(title, in_full(run.settings), audience, order, audience.quality(order))


def _chart(run: Trained) -> Column:
    about = "No model: the items with the most listeners"
    return _column(ORDERS[POPULAR], run, POPULAR)._replace(settings=about)
