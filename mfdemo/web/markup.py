"""HTML fragments. Every piece of text that passes through here is escaped."""

from collections.abc import Iterable, Sequence
from html import escape

from mfdemo.analysis.ranking import Audience, Top
from mfdemo.analysis.reasons import Reasons
from mfdemo.analysis.verdict import Verdict
from mfdemo.data.dataset import Data
from mfdemo.engine.arrays import Ints


class Html(str):
    """Text that is already safe."""


def tag(name: str, *content: str, css: str = "", **attributes: str) -> Html:
    listed = {"class": css, **attributes}
    opening = "".join(f' {key}="{escape(value)}"' for key, value in listed.items() if value)
    inner = "".join(part if isinstance(part, Html) else escape(part) for part in content)
    return Html(f"<{name}{opening}>{inner}</{name}>")


def notice(message: str, kind: str = "info") -> Html:
    return tag(
        "div", message, css=f"mf-notice mf-{kind}", role="alert" if kind == "error" else "status"
    )


def verdict_box(verdict: Verdict) -> Html:
    return tag(
        "div", tag("b", f"{verdict.headline}: "), verdict.rest, css=f"mf-verdict mf-{verdict.kind}"
    )


def table(header: Sequence[str], rows: Iterable[Sequence[str]], css: str = "") -> Html:
    head = tag("thead", tag("tr", *(tag("th", cell) for cell in header)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("table", head, body, css=f"mf-table {css}")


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


def genre_of(item: int, data: Data) -> str:
    return "" if data.genres is None else str(data.genres[item])


def _entry(item: int, hit: bool, data: Data) -> Html:
    name = str(data.names[item])
    mark = [tag("span", "✓ hit", css="mf-hit", title="Held out: the model never saw this")] * bool(
        hit
    )
    return tag(
        "span",
        tag("b", name, title=name),
        tag("small", genre_of(item, data)),
        *mark,
        css="mf-entry",
    )


def short_list(top: Top, data: Data) -> Html:
    lines = (
        tag("li", _entry(item, hit, data)) for item, hit in zip(top.items, top.hits, strict=True)
    )
    return tag("ol", *lines, css="mf-list")


def names(items: Ints, data: Data, joint: str = ", ") -> str:
    return joint.join(data.names.take(items).tolist())


def explained_list(top: Top, why: Reasons, data: Data) -> Html:
    """A list with each entry's reason, and the two parts of its place: how likely, how much."""
    header = [
        "",
        data.words.item.capitalize(),
        f"Because you {data.words.verb}",
        "How likely",
        "How much",
    ]
    rows = []
    for row, item in enumerate(top.items):
        # The chance is no calibrated probability, so it gets a bar and no number.
        bar = tag("span", tag("i", style=f"width:{top.chances[row]:.0%}"), css="mf-bar")
        unit = " plays" * (data.kind == "plays")
        rows.append(
            [
                str(row + 1),
                _entry(item, top.hits[row], data),
                names(why.leading(row), data, " and ") or "nothing similar",
                bar,
                amount(top.amounts[row], data) + unit,
            ]
        )
    if top.interval:
        header.append("90% interval")
        for cells, ends in zip(rows, score_texts(top, "", data), strict=True):
            cells.append(ends)
    return table(header, rows, "mf-reasons")


def history_line(audience: Audience, listener: int, most: int = 12) -> Html:
    """What a listener played, favourites first."""
    data = audience.data
    items, values = audience.heard.of(listener)
    order = (-values).argsort(kind="stable")[:most]
    amounts = data.from_model_scale(values[order])
    shown = [
        f"{data.names[item]} ({round(float(value), 2):,g})"
        for item, value in zip(
            items[order], amounts.round(0 if data.kind == "plays" else 2), strict=True
        )
    ]
    count = f"{len(items):,} {data.words.item}{'s' * (len(items) != 1)}"
    line = ", ".join(shown) + " …" * (len(items) > most)
    return tag(
        "p",
        tag("b", f"{data.words.verb.capitalize()} {count}: "),
        line,
        css="mf-history",
        title=line,
    )
