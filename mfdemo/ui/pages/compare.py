"""Runs side by side, and the sealed test."""

import streamlit as st

from mfdemo.analysis.labels import names_by_difference
from mfdemo.analysis.run import Run
from mfdemo.charts import curves
from mfdemo.ui import components, widgets
from mfdemo.ui.pages.train import curve_of, pin_button
from mfdemo.ui.visit import Visit
from mfdemo.web import markup


@widgets.with_run
def runs(visit: Visit, run: Run) -> None:
    pins = [pin for pin in visit.pins if pin.digest == run.data.digest]
    pinned = any(pin.settings.in_effect() == run.settings.in_effect() for pin in pins)
    shown = pins if pinned else [*pins, curve_of(run)]
    names = names_by_difference([curve.settings for curve in shown])
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.lead("Pin a run, then change a setting. Each run is named by what differs.")
        pin_button(visit)
        st.button("Clear pins", type="tertiary", on_click=visit.pins.clear, disabled=not visit.pins)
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
        {name: curve.scores for name, curve in zip(names, shown, strict=True)}, str(along), run
    )
    components.chart(figure, "comparison", "Pinned runs", 14 + 2.3 * min(len(shown), 5))
    rows = []
    for name, curve in zip(names, shown, strict=True):
        best = min(curve.scores, key=lambda score: score.holdout_rmse)
        rows.append(
            [
                name + " (not pinned)" * (curve not in pins),
                f"{curve.chosen.train_rmse:.3f}",
                f"{curve.chosen.holdout_rmse:.3f}",
                f"{best.holdout_rmse:.3f} at step {best.iteration:g}",
                f"{curve.scores[-1].seconds:.3f}",
                curve.verdict,
            ]
        )
    st.html(markup.table(["Run", "Train", "Holdout", "Best holdout", "Seconds", "Verdict"], rows))


@widgets.with_run
def sealed_test(visit: Visit, run: Run) -> None:
    test, key = run.split.test, visit.key_of(run.settings)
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
    revealed = visit.revealed.get(key)
    train, holdout, sealed = st.columns(3)
    train.metric("Train RMSE: learned from", f"{run.step.train_rmse:.3f}", border=True)
    holdout.metric("Holdout RMSE: tuned on", f"{run.step.holdout_rmse:.3f}", border=True)
    sealed.metric(
        "Test RMSE: report this", "sealed" if revealed is None else f"{revealed:.3f}", border=True
    )
    if revealed is None:
        st.button(
            "Reveal the test score",
            type="primary",
            icon=":material/lock_open:",
            key="reveal",
            on_click=lambda: visit.revealed.update(
                {visit.key_of(visit.settings): visit.recording().run.test_rmse()}
            ),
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
