"""HTML from the templates, which escape all text, and numbers as the page writes them."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from mfdemo.data.dataset import Data
from mfdemo.english import counted
from mfdemo.kernels.arrays import Ints
from mfdemo.recommend.lists import Audience, Top


def amount(value: float, data: Data) -> str:
    """A number of plays, or a rating."""
    if data.kind == "ratings":
        return f"{value:.1f}" if abs(value) < 1e4 else f"{value:.0e}"
    return f"{value:.1f}" if value < 9.95 else f"{value:,.0f}" if value < 1e6 else "1M+"


def score_texts(top: Top, order: str, data: Data) -> list[str]:
    """What stands at the end of each line of a list."""
    if top.interval:
        joint = "–" if top.interval[0].min(initial=0) >= 0 else " to "
        return [
            joint.join(amount(end, data) for end in ends)
            for ends in zip(*top.interval, strict=True)
        ]
    if order in ("chance", "popular"):
        return [f"{score:.2f}" if order == "chance" else f"{score:,.0f}" for score in top.scores]
    return [amount(value, data) for value in (top.amounts if order == "predicted" else top.scores)]


def hit_means(data: Data) -> str:
    did = "played" if data.kind == "plays" else "liked"
    return f"A hit was held out: the listener really {did} it, but the model never saw that."


def names(items: Ints, data: Data, joint: str = ", ") -> str:
    return joint.join(data.names.take(items).tolist())


def favourites(audience: Audience, listener: int, most: int) -> str:
    data, (items, values) = audience.data, audience.heard.of(listener)
    order = (-values).argsort(kind="stable")[:most]
    amounts = data.from_model_scale(values[order]).round(0 if data.kind == "plays" else 2)
    shown = ", ".join(
        f"{data.names[item]} ({round(value, 2):,g})"
        for item, value in zip(items[order], amounts.tolist(), strict=True)
    )
    return f"{shown} …" if len(items) > most else shown


templates = Environment(
    loader=PackageLoader("mfdemo.render"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)
for _helper in (amount, counted, favourites, hit_means, names, score_texts):
    templates.globals[_helper.__name__] = _helper
parts: Any = templates.get_template("parts.html").module  # each macro, as a function
