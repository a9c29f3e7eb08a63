"""Error against λ, k and η."""

from typing import Any

import streamlit as st

from mfdemo.lessons import captions, sweeps
from mfdemo.recommend.lists import ORDERS, OWN
from mfdemo.recommend.quality import of_popularity
from mfdemo.render import markup
from mfdemo.render.charts import sweeps as charts
from mfdemo.ui import actions, components, widgets
from mfdemo.ui.progress import any_finished, applies, swept
from mfdemo.ui.visit import Visit

_TWO_QUESTIONS = (
    "Error checks the amounts for what people chose. A list must guess what they choose."
)
_MAP_KS = (1, 2, 4, 8, 16, 32, 64)


def _load(point: dict[str, Any]) -> None:
    known = {name: point[name] for name in point.keys() & captions.SYMBOLS.keys()}
    actions.update(settings=sweeps.varied(actions.current().settings, known))


def curve(name: str, visit: Visit) -> None:
    if name == "eta" and visit.settings.uses("alpha"):
        name = "alpha"
    if not applies(visit, name):
        return
    data, settings = visit.data, visit.settings
    body = st.container()
    progress, option = st.columns([3, 1], vertical_alignment="center")
    cv = option.toggle(
        "5-fold cross-validation",
        **widgets.bound("cv", visit.cv, lambda cv: actions.update(cv=cv)),
        help="Each fifth of the unsealed pairs takes a turn as the holdout. Bands are one "
        "standard deviation.",
    )
    values = sweeps.usual_values(name, settings, data)
    hint = "Click a point to use its setting."
    if cv:
        hint += " Bands are ±1 standard deviation: thin where the folds agree."
    # Where the curve is of error, the quality of the lists gets a chart of its own.
    order = visit.list_order if name == "lam" else None
    if order == OWN and not settings.method.predicts_amounts:
        order = None
    with progress:
        points = swept(visit, name, [{name: v} for v in values], hint, cv=cv, order=order)
    with body:
        if not any_finished(points, len(values)):
            return
        widgets.lead(captions.sweep(name, points if len(points) == len(values) else [], settings))
        errors, lists = st.columns([68, 32]) if order else (st.container(), None)
    with errors:
        figure = charts.holdout_curve(name, values, points, data, settings)
        components.chart(figure, f"curve_{name}", f"Holdout against {name}", 14.6, on_click=_load)
    if lists and order:
        popular = of_popularity(data.split(settings.split)).ndcg
        with lists:
            figure = charts.quality_curve(name, values, points, popular, ORDERS[order])
            components.chart(figure, "curve_quality", "List quality against λ", 19, on_click=_load)
            st.caption(markup.order_note(visit.recording().run, order) or _TWO_QUESTIONS)


def heat_map(visit: Visit) -> None:
    if not applies(visit, "lam"):
        return
    body, settings = st.container(), visit.settings
    lams = sweeps.usual_values("lam", settings, visit.data)[::2]
    grid = [{"k": k, "lam": lam} for k in _MAP_KS for lam in lams]
    hint = "Green is the best, and dotted is nearest to now. Click a cell to use its settings."
    points = swept(visit, "map", grid, hint)
    with body:
        if any_finished(points, len(grid)):
            widgets.lead(captions.heat_map(points if len(points) == len(grid) else [], settings))
            figure = charts.heat_map(_MAP_KS, lams, points, settings)
            components.chart(figure, "heat_map", "Holdout for each k and λ", 13.6, on_click=_load)
