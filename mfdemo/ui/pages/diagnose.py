"""Why a model overfits, and what PMF and Bayesian PMF make of it."""

from functools import partial

import streamlit as st

from mfdemo.engine.model import Posterior
from mfdemo.lessons import diagnostics, sweeps
from mfdemo.render.charts import diagnostics as charts
from mfdemo.render.charts import style
from mfdemo.render.charts import sweeps as sweep_charts
from mfdemo.runs import Trained
from mfdemo.ui import actions, components, widgets
from mfdemo.ui.progress import applies, swept, with_run
from mfdemo.ui.visit import Visit


@with_run
def fit(visit: Visit, run: Trained) -> None:
    widgets.lead("A model that memorises hugs the line on the left and scatters on the right.")
    parts = (
        ("Train", run.split.train, run.step.train_rmse, style.TRAIN),
        ("Holdout", run.split.holdout, run.step.holdout_rmse, style.HOLDOUT),
    )
    for column, (name, pairs, error, colour) in zip(st.columns(2), parts, strict=True):
        with column:
            widgets.title(f"{name}: RMSE {error:.3f}")
            figure = charts.predicted_against_actual(
                *diagnostics.predicted_and_actual(run, pairs), run.data, colour
            )
            components.chart(figure, f"fit_{name}", f"{name}: predicted against actual")


def sizes(visit: Visit) -> None:
    if not applies(visit, "lam"):
        return
    widgets.lead(
        "To pass through every noisy point, a model needs large factors. λ is their price."
    )
    body = st.container()
    values = sweeps.usual_values("lam", visit.settings, visit.data)
    points = swept(visit, "sizes", [{"lam": lam} for lam in values])
    with body:
        figure = sweep_charts.size_curve(values, points, visit.data.words.item)
        components.chart(figure, "sizes", "Factor size against λ", 13.6)


@with_run
def history(visit: Visit, run: Trained) -> None:
    widgets.lead(
        f"Each listener has k = {run.settings.k} numbers to fit. With a history of about that "
        "length or less, they can be fitted perfectly and still be wrong."
    )
    components.chart(
        charts.error_by_history(diagnostics.by_history(run), run.data),
        "history",
        "Holdout error by history",
    )


def share(visit: Visit) -> None:
    if not applies(visit, "lam"):
        return
    widgets.lead(
        "More data needs less λ: the more there is to learn from, the less there is to "
        "guard against."
    )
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
    mean_only = visit.data.split(visit.settings.split).baseline_errors[0]
    with body:
        components.chart(
            sweep_charts.share_curves(values, curves, mean_only),
            "share",
            "Holdout error against λ, by training share",
            15.3,
        )


@with_run
def prior(visit: Visit, run: Trained) -> None:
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
        widgets.lead(
            "λ is a belief about how large the factors are: λ = σ_R² / σ². A narrower prior "
            "is a larger λ."
        )
    sides = ("U, the listeners' factors", f"V, the {run.data.words.item}s' factors")
    for side, (column, entries) in enumerate(
        zip(st.columns(2), diagnostics.factor_entries(run), strict=True)
    ):
        with column:
            figure = charts.prior_over_factors(
                entries, widths[side] if widths else None, sides[side]
            )
            components.chart(figure, f"prior_{side}", f"Histogram of {sides[side]}", 14.5)
    notes = []
    if not run.model.factors.biased and abs(run.split.train.mean) > run.split.train.values.std():
        notes.append(
            "The small hump away from zero is the first factor, which carries the average; "
            "biases remove it."
        )
    if widths and settings.uses("lam"):
        notes.append(
            "Here σ_R is taken as the holdout error, for a history of average length. "
            "Choose PMF to set σ yourself."
        )
    st.caption(" ".join(notes))


@with_run
def uncertainty(visit: Visit, run: Trained) -> None:
    model = run.model
    if not isinstance(model, Posterior):
        widgets.notice(
            "This model is one best guess, so it can't say how sure it is. Bayesian PMF "
            "averages many, and can."
        )
        switch = partial(actions.change, algorithm="bpmf", iterations=100)
        st.button("Switch to Bayesian PMF", on_click=switch)
        return
    if not len(run.split.holdout):
        widgets.notice("No pair could be held out, so the intervals can't be checked.")
        return
    covered, groups = visit.remember(
        "uncertainty",
        visit.key,
        lambda: (diagnostics.calibration(model, run.split.holdout), diagnostics.by_history(run)),
    )
    widgets.lead(
        f"The 90% intervals hold {covered[0.9]:.0%} of the held-out values. The model puts the "
        f"noise at σ_R = {model.noise:.2f}, and adds its own doubt, which shrinks with history."
    )
    left, right = st.columns(2)
    with left:
        components.chart(charts.calibration(covered), "calibration", "Calibration")
    with right:
        components.chart(
            charts.width_by_history(groups, run.data), "widths", "Interval width by history"
        )
