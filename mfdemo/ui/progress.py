"""Views that wait for long work: a run to its end, or a sweep."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from mfdemo.lessons import sweeps
from mfdemo.lessons.shortfall import shortfall
from mfdemo.lessons.trials import Work
from mfdemo.runs import Trained
from mfdemo.ui import actions, memory, sizes, waiting
from mfdemo.ui.jobs import Job
from mfdemo.ui.visit import View, Visit
from mfdemo.ui.waiting import SLICE, ask_for_more
from mfdemo.ui.widgets import notice

Result = TypeVar("Result")


def with_run(view: Callable[[Visit, Trained], None]) -> View:
    """For views of the finished run: show progress until there is one."""

    def wait_for_run(visit: Visit) -> None:
        recording = visit.recording()
        recording.advance(2 * SLICE)
        run = recording.run
        if not recording.done:
            done, planned = run.curve[-1].iteration, run.settings.iterations
            ask_for_more("Training", done / planned)
            st.progress(done / planned, f"Training: step {done:g} of {planned}")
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
    visit: Visit, slot: str, grid: Sequence[dict[str, Any]], finished: str = "", **how: Any
) -> list[sweeps.Point]:
    """Take a sweep a little further, with its progress and a way to stop it."""
    # The swept settings are left out of the key, so clicking a point doesn't start it over.
    key = visit.key_of(sweeps.varied(visit.settings, grid[0])), repr(grid), repr(how)
    work = partial(sweeps.points, visit.data, visit.settings, grid, **how)
    size = sizes.trials(visit.data, visit.settings) + sizes.split(visit.data) * bool(how.get("cv"))
    job = visit.remember(slot, key, lambda: Job(work(), size))
    if not waiting.is_stopped():
        job.advance(SLICE if job.results else SLICE / 3)
    done, points = job.done, list(job.results)
    with st.container(horizontal=True, vertical_alignment="center", height=42, border=False):
        if done:
            st.caption(finished)
            return points
        state = "Cancelled after" if waiting.is_stopped() else "Trained"
        st.progress(len(points) / len(grid), f"{state} {len(points)} of {len(grid)}")
        waiting.own_controls()
    return points


def awaited(
    slot: str, key: Hashable, label: str, work: Callable[[], Work[Result]], visit: Visit | None
) -> list[Result]:
    """The result of some trials, in a list that stays empty until they have all run."""

    def collect() -> Iterator[tuple[Result] | None]:
        yield ((yield from work()),)

    size, shared = (sizes.trials(visit.data, visit.settings), visit.shared) if visit else (0, True)
    job = memory.remember(slot, key, lambda: Job(collect(), size), shared)
    job.advance(SLICE)
    if not job.done:
        ask_for_more(label)
    return [result for (result,) in job.results]


def mention_shortfall(visit: Visit, run: Trained) -> None:
    """If the lists lose to a popularity chart, say why, and offer what does better."""
    order = visit.list_order
    work = partial(shortfall, run, order)
    results = awaited("shortfall", (visit.key, order), "Checking the lists", work, visit)
    for found in filter(None, results):
        with st.container(horizontal=True, vertical_alignment="center", key="shortfall"):
            notice(f"These lists lose to a popularity chart. {found.reason}", "warning")
            if found.switch:
                st.button(found.offer, on_click=actions.switch_model, args=(found.switch,))


def any_finished(points: list[sweeps.Point], planned: int) -> bool:
    """False, with a notice, if every run of a sweep has diverged."""
    if len(points) < planned or any(math.isfinite(point["train"]) for point in points):
        return True
    notice("Every run of this sweep diverged, so there is nothing to draw. Lower η.", "error")
    return False


def needs_amounts(visit: Visit) -> bool:
    """Whether the model predicts amounts. If not, say so."""
    if visit.data.all_equal:
        notice("Every value in this data is the same, so there are no amounts to predict.")
        return False
    if not visit.settings.method.predicts_amounts:
        notice("This view is about predicted amounts, and this model only ranks.")
        st.button("Switch to ALS", on_click=actions.use_algorithm, args=("als",))
    return visit.settings.method.predicts_amounts


def applies(visit: Visit, name: str) -> bool:
    """Whether varying a setting would change anything. If not, say why."""
    if reason := sweeps.why_not(name, visit.settings):
        notice(reason)
        if name == "eta":
            st.button("Switch to SGD", on_click=actions.use_algorithm, args=("sgd",))
    return not reason
