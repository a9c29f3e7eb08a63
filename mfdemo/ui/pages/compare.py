"""Runs side by side, and the sealed test."""

import streamlit as st

from mfdemo.engine.split import Part
from mfdemo.lessons.labels import names_by_difference, number
from mfdemo.render.charts import curves
from mfdemo.render.markup import parts
from mfdemo.runs import Trained
from mfdemo.ui import actions, components, pickers, widgets
from mfdemo.ui.progress import with_run
from mfdemo.ui.visit import Pin, Visit


@with_run
def runs(visit: Visit, run: Trained) -> None:
    own = visit.worked_out("pin", visit.key, "Judging this run", lambda: Pin.of(run))
    shown = {**visit.comparable(visit.pins), visit.key: own}
    names = dict(
        zip(names_by_difference([pin.settings for pin in shown.values()]), shown, strict=True)
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.lead("Pin a run, then change a setting. Each run is named by what differs.")
        pickers.pin(visit)
        st.button(
            "Clear pins",
            type="tertiary",
            on_click=actions.clear_pins,
            disabled=not visit.comparable(visit.pins),
        )
        along = st.segmented_control(
            "Compare by",
            ["iteration", "seconds"],
            default="iteration",
            required=True,
            format_func="By {}".format,
            label_visibility="collapsed",
            key="along",
        )
    figure = curves.comparison(
        {name: shown[key].curve for name, key in names.items()}, str(along), run
    )
    components.chart(figure, "comparison", "Pinned runs", 14 + 2.3 * min(len(shown), 5))
    rows = []
    for name, key in names.items():
        pin = shown[key]
        best = pin.curve[pin.curve[-1].best]
        errors = number(pin.chosen.train), number(pin.chosen.holdout)
        at_best = f"{number(best.holdout)} at step {best.iteration:g}"
        label = name if key in visit.pins else f"{name} (not pinned)"
        rows.append([label, *errors, at_best, f"{pin.curve[-1].seconds:.3f}", pin.verdict])
    st.html(parts.table(["Run", "Train", "Holdout", "Best holdout", "Seconds", "Verdict"], rows))


@with_run
def sealed_test(visit: Visit, run: Trained) -> None:
    test = run.split.test
    if run.diverged:
        return
    if not len(test):
        widgets.notice("No pairs are sealed. Raise the sealed test share under More settings.")
        return
    widgets.lead(
        "Every setting that you chose by watching the holdout has learned a little from it, so "
        f"its score tends to flatter. Another {len(test):,} pairs were sealed at the start. "
        "Nothing has been trained or tuned on them, which makes their score the number to report."
    )
    st.space("small")
    metric = run.metric
    revealed = number(run.on_test(metric)) if visit.key in visit.revealed else None
    train, holdout, sealed = st.columns(3)
    train.metric(f"Train {metric.label}: learned from", number(run.step.train), border=True)
    holdout.metric(f"Holdout {metric.label}: tuned on", number(run.step.holdout), border=True)
    sealed.metric(f"Test {metric.label}: report this", revealed or "sealed", border=True)
    if revealed is None:
        st.button("Reveal the test score", "reveal", type="primary", icon=":material/lock_open:")
        st.caption("This scores the model that the sidebar describes. Finish tuning first.")
        return
    baselines = metric.baselines(run.split, Part.TEST).items()
    words = (
        "On the same sealed pairs: "
        + "; ".join(f"{name}, {number(value)}" for name, value in baselines)
        + "."
    )
    if not run.settings.method.predicts_amounts:
        words += " NDCG depends on how many items are hidden, so compare it with that alone."
    st.caption(words)
    looks = sum(seen[0] == run.data.digest for seen in visit.revealed)
    if looks > 1:
        widgets.notice(
            f"You have looked at {looks} test scores. If you choose between them, "
            "the test set becomes a second holdout.",
            "warning",
        )
