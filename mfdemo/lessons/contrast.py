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
    columns = []
    for title, each in runs.items():
        audience = Audience.examined(each)
        columns.append(
            Column(title, in_full(each.settings), audience, order, audience.quality(order))
        )
    chart = columns[0].audience
    about = "No model: the items with the most listeners"
    return [*columns, Column(ORDERS[POPULAR], about, chart, POPULAR, chart.quality(POPULAR))]
