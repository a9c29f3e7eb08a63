"""Runs side by side, and the sealed test."""

from functools import partial

import streamlit as st

from mfdemo.lessons.labels import names_by_difference
from mfdemo.render.charts import curves
from mfdemo.render.markup import parts
from mfdemo.runs import Trained
from mfdemo.ui import actions, components, pickers, widgets
from mfdemo.ui.progress import with_run
from mfdemo.ui.visit import Pin, Visit


@with_run
def runs(visit: Visit, run: Trained) -> None:
    shown = {**visit.on_this_data(visit.pins), visit.key: Pin.of(run)}
    names = dict(
        zip(names_by_difference([pin.settings for pin in shown.values()]), shown, strict=True)
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.lead("Pin a run, then change a setting. Each run is named by what differs.")
        pickers.pin(visit)
        st.button(
            "Clear pins",
            type="tertiary",
            on_click=partial(actions.update, pins={}),
            disabled=not visit.pins,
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
        errors = f"{pin.chosen.train_rmse:.3f}", f"{pin.chosen.holdout_rmse:.3f}"
        at_best = f"{best.holdout_rmse:.3f} at step {best.iteration:g}"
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
        f"its score is now flattering. Another {len(test):,} pairs were sealed at the start. "
        "Nothing has been trained or tuned on them, which makes their score the number to report."
    )
    st.space("small")
    revealed = run.test_rmse() if visit.key in visit.revealed else None
    train, holdout, sealed = st.columns(3)
    train.metric("Train RMSE: learned from", f"{run.step.train_rmse:.3f}", border=True)
    holdout.metric("Holdout RMSE: tuned on", f"{run.step.holdout_rmse:.3f}", border=True)
    sealed.metric(
        "Test RMSE: report this", "sealed" if revealed is None else f"{revealed:.3f}", border=True
    )
    if revealed is None:
        st.button(
            "Reveal the test score",
            "reveal",
            on_click=actions.reveal,
            type="primary",
            icon=":material/lock_open:",
        )
        st.caption("This scores the model that the sidebar describes. Finish tuning first.")
        return
    mean_only, biases_only = run.split.baselines.errors(test)
    st.caption(
        f"On the same sealed pairs, mean only scores {mean_only:.3f} and biases only "
        f"{biases_only:.3f}."
    )
    looks = sum(seen[0] == run.data.digest for seen in visit.revealed)
    if looks > 1:
        widgets.notice(
            f"You have looked at {looks} test scores. If you choose between them, "
            "the test set becomes a second holdout.",
            "warning",
        )
