"""Why a model overfits, and what PMF and Bayesian PMF make of it."""

import streamlit as st

from mfdemo.analysis import diagnostics, sweeps
from mfdemo.analysis.run import Run
from mfdemo.charts import diagnostics as charts
from mfdemo.charts import style
from mfdemo.charts import sweeps as sweep_charts
from mfdemo.ui import components, widgets
from mfdemo.ui.pages.tune import applies, swept
from mfdemo.ui.visit import Visit


def page(visit: Visit) -> None:
    widgets.views(
        visit,
        {
            "fit": ("Predicted and actual", _fit),
            "sizes": ("Factor sizes", _sizes),
            "history": ("Short histories", _history),
            "share": ("More data", _share),
            "prior": ("λ as a belief", _prior),
            "uncertainty": ("Uncertainty", _uncertainty),
        },
    )


@widgets.with_run
def _fit(visit: Visit, run: Run) -> None:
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


def _sizes(visit: Visit) -> None:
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


@widgets.with_run
def _history(visit: Visit, run: Run) -> None:
    widgets.lead(
        f"Each listener has k = {run.settings.k} numbers to fit. With a history of about that "
        "length or less, they can be fitted perfectly and still be wrong."
    )
    components.chart(
        charts.error_by_history(diagnostics.by_history(run), run.data),
        "history",
        "Holdout error by history",
    )


def _share(visit: Visit) -> None:
    if not applies(visit, "lam"):
        return
    widgets.lead(
        "More data needs less λ: the more there is to learn from, the less there is to "
        "guard against."
    )
    body = st.container()
    progress, option = st.columns([3, 1], vertical_alignment="center")
    share = option.select_slider(
        "Training share to compare",
        (0.1, 0.25, 0.5, 0.75),
        0.25,
        format_func="{:.0%}".format,
        key="compared_share",
    )
    values = sweeps.usual_values("lam", visit.settings, visit.data)
    grid = [{"train_share": part, "lam": lam} for part in (share, 1.0) for lam in values]
    with progress:
        points = swept(visit, "share", grid, "Both curves are scored on the same holdout.")
    curves = {
        part: [point for point in points if point["train_share"] == part] for part in (share, 1.0)
    }
    mean_only = visit.data.split(visit.settings.split).baseline_errors[0]
    with body:
        components.chart(
            sweep_charts.share_curves(values, curves, mean_only),
            "share",
            "Holdout error against λ, by training share",
            15.3,
        )


@widgets.with_run
def _prior(visit: Visit, run: Run) -> None:
    widths, settings = diagnostics.prior_widths(run), run.settings
    if settings.algorithm == "bpmf":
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
    if widths and settings.algorithm != "pmf":
        notes.append(
            "Here σ_R is taken as the holdout error, for a history of average length. "
            "Choose PMF to set σ yourself."
        )
    st.caption(" ".join(notes))


@widgets.with_run
def _uncertainty(visit: Visit, run: Run) -> None:
    if run.model.noise is None:
        widgets.notice(
            "This model is one best guess, so it can't say how sure it is. Bayesian PMF "
            "averages many, and can."
        )
        st.button(
            "Switch to Bayesian PMF",
            on_click=visit.change,
            kwargs={"algorithm": "bpmf", "iterations": 100},
        )
        return
    if not len(run.split.holdout):
        widgets.notice("No pair could be held out, so the intervals can't be checked.")
        return
    covered, groups = visit.remember(
        "uncertainty",
        visit.key_of(run.settings),
        lambda: (diagnostics.calibration(run), diagnostics.by_history(run)),
    )
    widgets.lead(
        f"The 90% intervals hold {covered[0.9]:.0%} of the held-out values. The model puts the "
        f"noise at σ_R = {run.model.noise:.2f}, and adds its own doubt, which shrinks with history."
    )
    left, right = st.columns(2)
    with left:
        components.chart(charts.calibration(covered), "calibration", "Calibration")
    with right:
        components.chart(
            charts.width_by_history(groups, run.data), "widths", "Interval width by history"
        )
