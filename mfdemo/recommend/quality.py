"""How good the lists are, over all listeners."""

from dataclasses import replace

from mfdemo.data.dataset import Data
from mfdemo.engine.cache import remembered
from mfdemo.engine.ranking import Quality, exam, popularity
from mfdemo.engine.split import Part, Split
from mfdemo.recommend.lists import POPULAR, Audience, orders_for
from mfdemo.runs import Trained

_MOST_CELLS = 2_000_000_000


@remembered
def of_popularity(split: Split) -> Quality:
    return exam(split).quality(popularity(split))


def affordable_listeners(data: Data) -> int:
    """How many listeners can be ranked in a few seconds. For most data, that is all of them."""
    return _MOST_CELLS // len(data.items)


def against_popularity(run: Trained, order: str, part: Part = Part.HOLDOUT) -> dict[str, Quality]:
    """One order's lists and a popularity chart, in the same exam."""
    audience, most = Audience.of(run), affordable_listeners(run.data)
    return {each: audience.quality(each, most, part) for each in (order, POPULAR)}


def of_every_order(run: Trained) -> dict[str, Quality]:
    audience = replace(Audience.of(run), model=run.model.flattened())
    most = affordable_listeners(run.data)
    return {order: audience.quality(order, most) for order in orders_for(run.settings)}


def in_a_sentence(ours: Quality, popular: Quality, data: Data) -> str:
    if not ours.listeners:
        return "Nothing was held out, so the lists can't be checked."
    return (
        f"For {ours.hit_rate:.0%} of listeners, the top ten holds something that they really "
        f"{data.words.liked} but the model never saw, against {popular.hit_rate:.0%} for a "
        "popularity chart."
    )
