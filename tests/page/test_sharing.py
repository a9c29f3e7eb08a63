"""Turns at the processor, and the memory budget."""

import gc
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from mfdemo.engine.settings import DEFAULTS
from mfdemo.launcher import streamlit_arguments
from mfdemo.network import MEMORY_GB
from mfdemo.ui import budget, components, memory, turns
from mfdemo.ui.turns import Urgency
from tests.layouts import CSV
from tests.samples import class_survey


@pytest.fixture
def room(monkeypatch):
    """Give the server an empty budget with so many bytes free."""
    monkeypatch.setattr(budget, "_claims", type(budget._claims)())
    monkeypatch.setattr(memory, "_shared", type(memory._shared)(0.5))
    monkeypatch.setattr(memory, "_from_shared", lambda key, make, size: make())
    return lambda size: monkeypatch.setattr(budget, "total", lambda: budget.OWN_BYTES + size)


def test_a_claim_waits_for_passing_work_and_is_refused_beside_lasting_work(room):
    room(100)
    lasting, passing = budget.claim(40), budget.claim(40, passing=True)
    for size, can_wait in ((21, True), (60, True), (61, False)):
        with pytest.raises(budget.NoRoom) as caught:
            budget.claim(size)
        assert (caught.value.free, caught.value.can_wait) == (20, can_wait)
    del passing, caught
    gc.collect()
    shared = budget.claim(60, shared_as="split")
    assert budget.claim(60, shared_as="split") is shared and lasting.size == 40


def test_nobody_waits_for_work_that_has_stalled(room, monkeypatch):
    room(100)
    cancelled = budget.claim(80, passing=True)
    monkeypatch.setattr(budget, "monotonic", lambda: time.monotonic() + 60)
    for can_wait in (False, True):
        with pytest.raises(budget.NoRoom) as caught:
            budget.claim(50)
        assert caught.value.can_wait is can_wait
        cancelled.renew()


def test_a_run_that_does_not_fit_is_refused_and_the_upload_stays(open_app, room):
    room(10**9)
    app = open_app("/data?view=own").drop({"a.csv": class_survey().to_csv(index=False)})
    data = app.click("Train on it").go("/").visit.data
    room(10**6)
    assert "of memory" in app.set("k", 64).text and "--memory" in app.text
    room(10**9)
    assert app.settle().components["player"]["done"] and app.visit.data is data


def test_a_file_waits_for_memory_and_is_then_read(open_app, room):
    room(10**8)
    app, other = open_app("/data?view=own"), budget.claim(10**8 - 200, passing=True)
    app.test.file_uploader[0].upload("a.csv", CSV.encode()).run()
    assert "starts when other work has finished" in app.text and "pulse" in app.components
    other.size = 0
    assert "2 listeners" in app.settle().text


def test_the_flag_sets_the_budget(monkeypatch):
    monkeypatch.setenv(MEMORY_GB, "")
    assert budget.total.__wrapped__() > budget.OWN_BYTES
    assert "--memory" not in streamlit_arguments(["--memory", "1.5GB"])
    assert budget.total.__wrapped__() == 1_500_000_000
    with pytest.raises(SystemExit):
        streamlit_arguments(["--memory", "lots"])


def test_a_split_in_use_is_found_again_however_many_seeds_there_are(bundled):
    splits = [bundled.split(DEFAULTS.but(seed=seed).split) for seed in range(30)]
    assert bundled.split(DEFAULTS.split) is splits[0]


def test_a_click_goes_before_curves_and_curves_before_trials(monkeypatch):
    monkeypatch.setattr(turns, "THREADS", 1)
    monkeypatch.setattr(turns, "_LONGEST_SLICE", 60)
    order = []

    def visitor(urgency):
        turns.take(urgency, lambda: None)
        order.append(urgency)
        turns.leave()

    turns.take(Urgency.CURVE, lambda: None)
    threads = [threading.Thread(target=visitor, args=(each,)) for each in reversed(Urgency)]
    for thread in threads:
        thread.start()
    threads[-1].join()
    while len(turns._slices) < 2:
        time.sleep(0.01)
    assert order == [Urgency.CLICK]
    turns.leave()
    for thread in threads:
        thread.join()
    assert order == list(Urgency)


def test_a_click_that_crosses_a_pulse_is_still_a_click(monkeypatch):
    monkeypatch.setattr(components, "overtaken", lambda: False)
    monkeypatch.setattr(components.st, "session_state", {"pulsing": Urgency.EXTRA})
    monkeypatch.setattr(components.st, "rerun", lambda: None)
    for alone, urgency in ((True, Urgency.EXTRA), (False, Urgency.CLICK)):
        monkeypatch.setattr(components.internals, "in_fragment", lambda alone=alone: alone)
        components._run_again()
        with ThreadPoolExecutor() as click:
            assert click.submit(components.urgency_of_this_run).result() is Urgency.CLICK
        assert components.urgency_of_this_run() is urgency
