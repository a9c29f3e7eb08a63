"""Error against λ, k and η."""

from typing import Any

import streamlit as st

from mfdemo.lessons import sweeps
from mfdemo.recommend import quality as evidence
from mfdemo.recommend.lists import Audience
from mfdemo.render.charts import sweeps as charts
from mfdemo.ui import actions, components, widgets
from mfdemo.ui.progress import applies, swept
from mfdemo.ui.visit import Visit

_LEADS = {
    "lam": "Too little λ memorises and too much can't learn. The best is where holdout "
    "error is lowest.",
    "k": "More factors can always fit the training data better. The holdout says when to stop.",
    "eta": "Small steps run out of iterations, and large ones overshoot. A gap is a run "
    "that diverged.",
}
_MAP_KS = (1, 2, 4, 8, 16, 32, 64)


def _load(point: dict[str, Any]) -> None:
    known = {name: point[name] for name in point.keys() & charts.SYMBOLS.keys()}
    actions.update(settings=sweeps.varied(actions.current().settings, known))


def curve(name: str, visit: Visit) -> None:
    if not applies(visit, name):
        return
    data, settings = visit.data, visit.settings
    widgets.lead(_LEADS[name])
    body = st.container()
    progress, option = st.columns([3, 1], vertical_alignment="center")
    cv = option.toggle(
        "5-fold cross-validation",
        key="cv",
        persist_state="session",
        help="Each fifth of the unsealed pairs takes a turn as the holdout. Bands are one "
        "standard deviation.",
    )
    values = sweeps.usual_values(name, settings, data)
    hint = "Click a point to use its setting."
    if cv:
        hint += " Bands are ±1 standard deviation: thin where the folds agree."
    with progress:
        points = swept(visit, name, [{name: v} for v in values], hint, cv=cv, quality=name == "lam")
    current = settings.lambdas[0] if name == "lam" else getattr(settings, name)
    split = data.split(settings.split)
    figure = charts.error_curve(name, values, points, current, split.baseline_errors, data.about)
    errors, quality = body.columns([68, 32]) if name == "lam" else (body, None)
    with errors:
        components.chart(figure, f"curve_{name}", f"Error against {name}", 13.6, on_click=_load)
    if quality:
        audience = Audience.of(visit.recording().run)
        popular = visit.remember(
            "popular",
            (data.digest, settings.split),
            lambda: (
                evidence.list_quality(audience, ["popular"], most=sweeps.SAMPLED_LISTENERS)[
                    "popular"
                ].ndcg
            ),
        )
        with quality:
            figure = charts.quality_curve(name, values, points, popular)
            components.chart(
                figure, "curve_quality", "List quality against λ", 18.5, on_click=_load
            )
            st.caption(evidence.RMSE_IS_NOT_QUALITY)


def heat_map(visit: Visit) -> None:
    if not applies(visit, "lam"):
        return
    widgets.lead("Holdout error for each k and λ. With enough λ, a large k does little harm.")
    body = st.container()
    lams = sweeps.usual_values("lam", visit.settings, visit.data)[::2]
    grid = [{"k": k, "lam": lam} for k in _MAP_KS for lam in lams]
    points = swept(
        visit,
        "map",
        grid,
        "Green is the best, and dotted is nearest to now. Click a cell to use its settings.",
    )
    with body:
        figure = charts.heat_map(
            _MAP_KS, lams, points, {"k": visit.settings.k, "lam": visit.settings.lambdas[0]}
        )
        components.chart(figure, "heat_map", "Holdout error for each k and λ", 13.6, on_click=_load)
