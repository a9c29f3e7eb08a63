"""HTML from the templates, which escape all text, and numbers as the page writes them."""

from math import floor, isnan, log10
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from mfdemo.data.dataset import Data
from mfdemo.english import counted
from mfdemo.kernels.arrays import Ints
from mfdemo.lessons.labels import in_full
from mfdemo.recommend.lists import OWN, POPULAR, WITH_SECOND_MODEL, Audience, Top
from mfdemo.recommend.reasons import Reasons
from mfdemo.recommend.second_model import second_settings
from mfdemo.runs import Trained


def decimals(data: Data) -> int:
    """One for the usual ratings, and more on a smaller scale."""
    small = data.kind == "ratings" and not data.all_equal
    return max(1, 1 - floor(log10(data.pairs.spread / 0.3))) if small else 1


def amount(value: float, data: Data) -> str:
    """A number of plays, or a rating."""
    if data.kind == "ratings":
        return f"{value:z,.{decimals(data)}f}"
    return f"{value:.1f}" if value < 9.95 else f"{value:,.0f}" if value < 1e6 else "1M+"


def score_texts(top: Top, data: Data) -> list[str]:
    """What stands at the end of each line of a list."""
    if top.order == OWN and top.interval:
        joint = "–" if top.interval[0].min(initial=0) >= 0 else " to "
        return [
            joint.join(amount(end, data) for end in ends)
            for ends in zip(*top.interval, strict=True)
        ]
    if top.order == OWN and top.amounts is not None:
        return [amount(value, data) for value in top.amounts]
    if top.order == "expected":
        return [amount(value, data) for value in top.scores]
    return [f"{score:,.0f}" if top.order == POPULAR else f"{score:z.2f}" for score in top.scores]


def score_heading(top: Top, data: Data) -> str:
    value = data.words.value
    if top.order != OWN:
        return {"expected": f"match × {value}", "chance": "match", POPULAR: "listeners"}[top.order]
    if top.interval:
        return f"{value}, 90% interval"
    return "match u·v" if top.amounts is None else f"predicted {value}"


def order_note(run: Trained, order: str) -> str:
    """Anything from another model says so, with its settings."""
    if order not in WITH_SECOND_MODEL:
        return ""
    return f"This order uses a second model: {in_full(second_settings(run.split))}."


def second_model_note(run: Trained) -> str:
    return f"The second model is {in_full(second_settings(run.split))}."


def reasons_note(run: Trained, top: Top, why: Reasons) -> str:
    data, method = run.data, run.settings.method
    words = f"Each {data.words.item} in the listener's training history adds a part to the score."
    if top.order != OWN:
        return f"{words} {order_note(run, top.order)}"
    if has_rest(why, data):
        words += f" The rest is {method.rest}."
    if not method.predicts_amounts:
        counts = " Any rating counts as interest, even a low one." if data.kind == "ratings" else ""
        return f"{words} The score ranks; it is no probability.{counts}"
    if data.kind == "plays":
        return f"{words} The score is log(1 + plays)."
    return f"{words} A score beyond the scale of the ratings is shown as the scale's end."


def hit_means(data: Data) -> str:
    did = data.words.liked
    return f"A hit was held out: the listener really {did} it, but the model never saw that."


def has_rest(why: Reasons, data: Data) -> bool:
    return bool(why.rest.round(decimals(data) + 1).any())


def worked_sum(why: Reasons, row: int, data: Data) -> dict[str, Any]:
    """A score's parts as text, rounded so that they add up as they are shown."""
    digits, leading = decimals(data) + 1, why.leading(row)
    score, rest = round(why.scores[row], digits), round(why.rest[row], digits)
    largest = why.parts[row, leading].round(digits)

    def signed(part: float) -> str:
        return f"{part:+z,.{digits}f}".replace("-", "−")

    return {
        "named": zip(data.names.take(why.played[leading]), map(signed, largest), strict=True),
        "others": signed(score - rest - largest.sum()),
        "rest": signed(rest),
        "score": signed(score).removeprefix("+"),
    }


def names(items: Ints, data: Data, joint: str = ", ") -> str:
    return joint.join(data.names.take(items).tolist())


def favourites(audience: Audience, listener: int, most: int) -> str:
    data, (items, values) = audience.data, audience.heard.of(listener)
    order = (-values).argsort(kind="stable")[:most]
    amounts = data.from_model_scale(values[order]).round(
        0 if data.kind == "plays" else decimals(data) + 1
    )
    shown = ", ".join(
        f"{data.names[item]} ({value:,g})"
        for item, value in zip(items[order], amounts.tolist(), strict=True)
    )
    return f"{shown} …" if len(items) > most else shown


templates = Environment(
    loader=PackageLoader("mfdemo.render"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)
_HELPERS = (
    amount,
    counted,
    favourites,
    has_rest,
    hit_means,
    in_full,
    isnan,
    names,
    score_heading,
    score_texts,
    worked_sum,
)
templates.globals |= {helper.__name__: helper for helper in _HELPERS}
templates.filters["percent"] = "{:.0%}".format
parts: Any = templates.get_template("parts.html").module  # each macro, as a function
