"""Why a model overfits, and what PMF and Bayesian PMF make of it."""

import streamlit as st

from mfdemo.engine.model import Posterior
from mfdemo.lessons import captions, diagnostics, sweeps
from mfdemo.lessons.labels import number
from mfdemo.render.charts import diagnostics as charts
from mfdemo.render.charts import style
from mfdemo.render.charts import sweeps as sweep_charts
from mfdemo.runs import Trained
from mfdemo.ui import actions, components, widgets
from mfdemo.ui.progress import any_finished, applies, needs_amounts, swept, with_run
from mfdemo.ui.visit import Visit


@with_run
def fit(visit: Visit, run: Trained) -> None:
    if not needs_amounts(visit):
        return
    widgets.lead(captions.fit(run))
    parts = (
        ("Train", run.split.train, run.step.train, style.TRAIN),
        ("Holdout", run.split.holdout, run.step.holdout, style.HOLDOUT),
    )
    for column, (name, pairs, error, colour) in zip(st.columns(2), parts, strict=True):
        with column:
            widgets.title(f"{name}: RMSE {number(error)}")
            figure = charts.predicted_against_actual(
                *diagnostics.predicted_and_actual(run, pairs), run.data, colour
            )
            components.chart(figure, f"fit_{name}", f"{name}: predicted against actual")


@with_run
def history(visit: Visit, run: Trained) -> None:
    if not needs_amounts(visit):
        return
    groups = diagnostics.by_history(run)
    widgets.lead(captions.history(groups, run.settings.k))
    components.chart(
        charts.error_by_history(groups, run.data), "history", "Holdout error by history"
    )


def share(visit: Visit) -> None:
    if not applies(visit, "lam"):
        return
    body = st.container()
    progress, option = st.columns([3, 1], vertical_alignment="center")
    less = option.select_slider(
        "Training share to compare",
        (0.1, 0.25, 0.5, 0.75),
        0.25,
        format_func="{:.0%}".format,
        key="compared_share",
    )
    values = sweeps.usual_values("lam", visit.settings, visit.data)
    grid = [{"train_share": part, "lam": lam} for part in (less, 1.0) for lam in values]
    with progress:
        points = swept(visit, "share", grid, "Both curves are scored on the same holdout.")
    curves = {
        part: [point for point in points if point["train_share"] == part] for part in (less, 1.0)
    }
    with body:
        if any_finished(points, len(grid)):
            shown = curves if len(points) == len(grid) else {part: [] for part in curves}
            widgets.lead(captions.shares(shown, visit.settings))
            figure = sweep_charts.share_curves(values, curves, visit.data, visit.settings)
            components.chart(figure, "share", "Holdout against λ, by training share", 16.3)


@with_run
def prior(visit: Visit, run: Trained) -> None:
    if not needs_amounts(visit):
        return
    widths, settings = diagnostics.prior_widths(run), run.settings
    if isinstance(run.model, Posterior):
        widgets.lead(
            "Bayesian PMF has no fixed prior to draw: it learns one at every step. These "
            "are its latest factors."
        )
    elif widths is None:
        widgets.lead(
            "λ = 0 is the belief that any size of factor is as likely as any other, so "
            "there is no prior to draw."
        )
    else:
        widgets.lead(captions.prior(run, widths))
    sides = ("U, the listeners' factors", f"V, the {run.data.words.item}s' factors")
    for side, (column, entries) in enumerate(
        zip(st.columns(2), diagnostics.factor_entries(run), strict=True)
    ):
        with column:
            figure = charts.prior_over_factors(
                entries, widths[side] if widths else None, sides[side]
            )
            components.chart(figure, f"prior_{side}", f"Histogram of {sides[side]}", 15.5)
    notes = []
    if diagnostics.first_factor_stands_apart(run):
        notes.append(
            "The numbers far from zero include the first factor, which carries the average."
        )
    if widths and settings.uses("lam"):
        notes.append("Here σ_R is taken as the holdout error. Choose PMF to set σ yourself.")
    st.caption(" ".join(notes))


@with_run
def uncertainty(visit: Visit, run: Trained) -> None:
    model = run.model
    if not isinstance(model, Posterior):
        widgets.notice(
            "This model is one best guess, so it can't say how sure it is. Bayesian PMF "
            "averages many, and can."
        )
        st.button("Switch to Bayesian PMF", on_click=actions.use_algorithm, args=("bpmf",))
        return
    if not len(run.split.holdout):
        widgets.notice("No pair could be held out, so the intervals can't be checked.")
        return
    covered, groups = visit.worked_out(
        "uncertainty",
        visit.key,
        "Checking the intervals",
        lambda: (diagnostics.calibration(model, run.split.holdout), diagnostics.by_history(run)),
    )
    widgets.lead(captions.intervals(covered[0.9], model.noise, groups))
    left, right = st.columns(2)
    with left:
        components.chart(charts.calibration(covered), "calibration", "Calibration")
    with right:
        components.chart(
            charts.width_by_history(groups, run.data), "widths", "Interval width by history"
        )
