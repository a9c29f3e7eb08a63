import numpy as np

from mfdemo.engine.settings import DEFAULTS
from mfdemo.lessons.labels import names_by_difference
from mfdemo.recommend.lists import Audience
from mfdemo.runs import train_to_end
from mfdemo.ui import playback as ui_playback
from mfdemo.ui.jobs import Job, Recording
from mfdemo.ui.playback import Lists


def test_runs_are_named_by_what_differs():
    runs = [DEFAULTS, DEFAULTS.but(lam=0.01), DEFAULTS.but(algorithm="sgd")]
    assert names_by_difference(runs[:2]) == ["λ = 0.15", "λ = 0.01"]
    assert names_by_difference(runs[::2]) == ["ALS", "SGD"]


def test_a_job_works_only_while_it_is_advanced():
    seen = []
    job = Job(seen.append(n) or n for n in range(5))
    job.advance(0)
    assert seen == [0] and not job.done
    job.advance(60)
    assert job.results == [0, 1, 2, 3, 4] and job.done


def test_steps_too_large_to_keep_are_recomputed_exactly(bundled):
    settings = DEFAULTS.but(algorithm="sgd", k=64, iterations=30)
    recording = Recording(bundled, settings, 10_000_000)
    recording.advance(600)
    assert 25 not in recording.kept() and len(recording.kept()) < 20
    direct = train_to_end(bundled, settings.but(iterations=25))
    assert np.array_equal(dict(recording.replay())[25].factors.U, direct.model.factors.U)
    lists = Lists(recording, 7, "predicted")
    lists.advance(600)
    assert lists.done
    assert lists.tops[25].items.tolist() == Audience.examined(direct).top(7).items.tolist()


def test_in_a_crowd_only_the_last_steps_lists_are_checked(bundled, monkeypatch):
    recording, checked = Recording(bundled, DEFAULTS.but(iterations=3), 10_000_000), []
    recording.advance(float("inf"))
    for crowded in (False, True):
        monkeypatch.setattr(ui_playback.turns, "is_crowded", lambda crowded=crowded: crowded)
        findings, job = ui_playback.study(recording, "predicted")
        job.advance(float("inf"))
        checked.append(len(findings.qualities))
    assert checked == [4, 1]
