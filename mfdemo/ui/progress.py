"""Views that wait for long work: a run to its end, or a sweep."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from mfdemo.lessons import sweeps
from mfdemo.runs import Trained
from mfdemo.ui import actions, components
from mfdemo.ui.jobs import Job
from mfdemo.ui.visit import View, Visit
from mfdemo.ui.widgets import notice

SLICE = 0.15  # seconds of long work between two updates of the page


def with_run(view: Callable[[Visit, Trained], None]) -> View:
    """For views of the finished run: show progress until there is one."""

    def wait_for_run(visit: Visit) -> None:
        recording = visit.recording()
        recording.advance(2 * SLICE)
        run = recording.run
        if not recording.done:
            components.ask_for_more()
            done = run.curve[-1].iteration
            st.progress(
                done / run.settings.iterations,
                f"Training: step {done:g} of {run.settings.iterations}",
            )
            return
        if run.diverged:
            with st.container(key="diverged"):
                notice(
                    "This run diverged, so there is only its model from step "
                    f"{run.step.iteration:g}. Lower η.",
                    "error",
                )
        view(visit, run)

    return wait_for_run


def swept(
    visit: Visit, slot: str, grid: Sequence[dict[str, Any]], finished: str = "", **how: bool
) -> list[sweeps.Point]:
    """Take a sweep a little further, with its progress and a way to stop it."""
    # The swept settings are left out of the key, so clicking a point doesn't start it over.
    key = visit.key_of(sweeps.varied(visit.settings, grid[0])), repr(grid), repr(how)
    work = partial(sweeps.points, visit.data, visit.settings, grid, **how)
    job = visit.remember(slot, key, lambda: Job(work()), size=visit.settings.method.model_bytes)
    stopped = st.session_state.get("stopped") == hash(key)
    if not stopped:
        job.advance(SLICE if job.results else SLICE / 3)
    done, points = job.done, list(job.results)
    with st.container(horizontal=True, vertical_alignment="center", height=42, border=False):
        if done:
            st.caption(finished)
            return points
        if not stopped:
            components.ask_for_more()
        state = "Cancelled after" if stopped else "Trained"
        st.progress(len(points) / len(grid), f"{state} {len(points)} of {len(grid)}")
        toggle = partial(st.session_state.update, stopped=None if stopped else hash(key))
        st.button("Continue" if stopped else "Cancel", key="stop", size="small", on_click=toggle)
    return points


def applies(visit: Visit, name: str) -> bool:
    """Whether varying a setting would change anything. If not, say why."""
    if reason := sweeps.why_not(name, visit.settings):
        notice(reason)
        if name == "eta":
            st.button("Switch to SGD", on_click=partial(actions.change, algorithm="sgd"))
    return not reason
