"""Error against λ, k and η."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from mfdemo.analysis import evidence, sweeps
from mfdemo.analysis.jobs import KEPT_BYTES, Job
from mfdemo.charts import sweeps as charts
from mfdemo.engine.bpmf import DRAW_BYTES
from mfdemo.engine.settings import Settings
from mfdemo.ui import components, widgets
from mfdemo.ui.pages import compare
from mfdemo.ui.visit import Visit

_LEADS = {
    "lam": "Too little λ memorises and too much can't learn. The best is where holdout "
    "error is lowest.",
    "k": "More factors can always fit the training data better. The holdout says when to stop.",
    "eta": "Small steps run out of iterations, and large ones overshoot. A gap is a run "
    "that diverged.",
}
_MAP_KS = (1, 2, 4, 8, 16, 32, 64)


def page(visit: Visit) -> None:
    widgets.views(
        visit,
        {
            **{
                name: (f"{symbol} curve", partial(_curve, name))
                for name, symbol in charts.SYMBOLS.items()
            },
            "map": ("k × λ map", _heat_map),
            "compare": ("Compare runs", compare.runs),
            "test": ("Sealed test", compare.sealed_test),
        },
    )


def swept(
    visit: Visit,
    slot: str,
    grid: Sequence[dict[str, Any]],
    finished: str = "",
    settings: Settings | None = None,
    cv: bool = False,
    quality: bool = False,
) -> list[sweeps.Point]:
    """The points found so far, under a line of progress."""
    data, settings = visit.data, settings or visit.settings
    # The swept settings are left out of the key, so clicking a point doesn't start it over.
    key = visit.key_of(sweeps.varied(settings, grid[0])), repr(grid), cv, quality
    size = DRAW_BYTES if settings.method == "bpmf" else KEPT_BYTES // 2  # if it is left half done
    job = visit.remember(
        slot, key, lambda: Job(sweeps.points(data, settings, grid, cv, quality)), size=size
    )
    widgets.drive(visit, job, len(grid), key, finished)
    return list(job.results)


def applies(visit: Visit, name: str) -> bool:
    if reason := sweeps.why_not(name, visit.settings):
        widgets.notice(reason)
        if name == "eta":
            st.button("Switch to SGD", on_click=visit.change, kwargs={"algorithm": "sgd"})
    return not reason


def _load(visit: Visit, point: dict[str, Any]) -> None:
    known = {name: point[name] for name in point.keys() & charts.SYMBOLS.keys()}
    visit.settings = sweeps.varied(visit.settings, known)


def _curve(name: str, visit: Visit) -> None:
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
    with progress:
        points = swept(
            visit,
            name,
            [{name: value} for value in values],
            "Click a point to use its setting."
            + " Bands are ±1 standard deviation: thin where the folds agree." * cv,
            cv=cv,
            quality=name == "lam",
        )
    current = settings.lambdas[0] if name == "lam" else getattr(settings, name)
    split = data.split(settings.split)
    figure = charts.error_curve(name, values, points, current, split.baseline_errors, data.about)
    errors, quality = body.columns([68, 32]) if name == "lam" else (body, None)
    with errors:
        components.chart(
            figure, f"curve_{name}", f"Error against {name}", 13.6, on_click=partial(_load, visit)
        )
    if quality:
        audience = visit.recording().run.audience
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
                figure,
                "curve_quality",
                "List quality against λ",
                18.5,
                on_click=partial(_load, visit),
            )
            st.caption(evidence.RMSE_IS_NOT_QUALITY)


def _heat_map(visit: Visit) -> None:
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
        components.chart(
            figure,
            "heat_map",
            "Holdout error for each k and λ",
            13.6,
            on_click=partial(_load, visit),
        )
