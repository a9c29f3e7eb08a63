"""Presets and verdicts."""

import numpy as np
import pytest

import mfdemo
from mfdemo.engine.settings import DEFAULTS
from mfdemo.lessons.labels import names_by_difference
from mfdemo.lessons.tuning import PRESETS, preset
from mfdemo.lessons.verdict import verdict
from mfdemo.recommend.lists import Audience
from mfdemo.runs import train_to_end
from mfdemo.ui.jobs import Job, Recording
from mfdemo.ui.playback import Lists
from tests.samples import class_survey, from_rows


def preset_runs(data, seed=0):
    return [train_to_end(data, preset(name, data, DEFAULTS.but(seed=seed))) for name in PRESETS]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("source", ["bundled", "lastfm"])
def test_each_preset_teaches_its_lesson(request, source, seed):
    data = request.getfixturevalue(source)
    under, right, over, _ = runs = preset_runs(data, seed)
    assert [verdict(run).kind for run in runs] == [
        "underfitting",
        "good",
        "overfitting",
        "diverged",
    ]
    assert under.step.train_rmse > 1.3 * right.step.holdout_rmse
    assert under.step.holdout_rmse < 1.05 * under.step.train_rmse
    swept = mfdemo.sweep(data, "lam", [0.03, 0.07, 0.1, 0.15, 0.2, 0.3], seed=seed)
    assert right.step.holdout_rmse <= 1.005 * swept["holdout_rmse"].min()
    train, holdout = over.history["train_rmse"], over.history["holdout_rmse"]
    assert train[::10].is_monotonic_decreasing
    assert holdout.min() < 0.75 * holdout[0] and holdout.iloc[-1] >= 1.15 * holdout.min()
    assert verdict(over).since == holdout.idxmin()


@pytest.mark.parametrize("source", ["lab", "movielens", "survey"])
def test_presets_find_their_settings_on_other_data(request, source):
    runs = preset_runs(request.getfixturevalue(source))
    assert [verdict(run).kind for run in runs] == [
        "underfitting",
        "good",
        "overfitting",
        "diverged",
    ]
    under, right, over, _ = (run.step.holdout_rmse for run in runs)
    assert min(under, over) > 1.15 * right


def test_presets_follow_the_scale_of_the_ratings(survey):
    table = survey.table.assign(rating=20 * survey.values).drop(columns="value")
    kinds = [verdict(run).kind for run in preset_runs(mfdemo.load(table))]
    assert kinds == ["underfitting", "good", "overfitting", "diverged"]


@pytest.mark.parametrize("seed", range(3))
def test_a_class_of_25_gets_sensible_defaults_sweeps_and_lists(seed):
    data = mfdemo.load(class_survey(seed))
    run = mfdemo.train(data)
    assert run.step.holdout_rmse < 0.95 * min(run.split.baseline_errors)
    errors = mfdemo.sweep(data, "lam", [0.001, 0.1, 1])["holdout_rmse"]
    assert errors.idxmin() == 1
    given = data.table.set_index(["listener", "item"])["value"]
    firsts = [given.get((who, run.recommend(who)["item"][0])) for who in data.listeners]
    assert np.mean([rating for rating in firsts if rating]) > given.mean() + 0.5


@pytest.mark.parametrize(
    ("settings", "kind", "advice"),
    [
        ({}, "good", "Overfit preset"),
        ({"lam": 0.01}, "overfitting", "try λ = 0.1"),
        ({"lam": 0, "k": 64}, "overfitting", "try λ = 0.1"),
        ({"algorithm": "sgd", "lam": 0, "patience": 3}, "overfitting", "try λ = 0.1"),
        ({"lam": 100}, "underfitting", "try λ = 0.1"),
        ({"k": 1}, "underfitting", "try k = 16"),
        ({"iterations": 2}, "learning", "more iterations"),
        ({"algorithm": "sgd", "eta": 0.001}, "learning", "larger η"),
        ({"algorithm": "sgd", "eta": 0.1}, "underfitting", "lower η"),
        ({"algorithm": "pmf", "sigma_u": 5, "sigma_v": 5}, "overfitting", "narrower priors"),
        ({"algorithm": "pmf", "sigma_u": 0.05, "sigma_v": 0.1}, "underfitting", "wider priors"),
        ({"algorithm": "bpmf", "k": 1}, "underfitting", "try k = 16"),
        ({"algorithm": "bpmf", "k": 48, "iterations": 40}, "good", "no λ"),
    ],
)
def test_the_verdict_names_the_state_and_the_remedy(bundled, settings, kind, advice):
    found = verdict(mfdemo.train(bundled, **settings))
    assert found.kind == kind and advice in found.rest


def test_a_flat_wide_gap_is_overfitting_from_the_first_sweep(bundled):
    run = mfdemo.train(bundled, k=64, lam=0.001)
    holdout = run.history["holdout_rmse"]
    assert holdout.iloc[-1] <= 1.01 * holdout.min()
    assert verdict(run).headline == "Overfitting since step 1"


def test_the_verdict_admits_when_a_baseline_wins(lastfm, bundled):
    assert "loses to biases alone by 4%" in verdict(mfdemo.train(lastfm)).rest
    assert "loses even to guessing the mean" in verdict(mfdemo.train(bundled, lam=5)).rest


@pytest.mark.parametrize("seed", range(4))
def test_pure_noise_is_never_called_well_fitted(seed):
    rng = np.random.default_rng(seed)
    data = from_rows([(u, i, rng.integers(1, 6)) for u in range(30) for i in range(12)], "rating")
    run = preset_runs(data)[1]
    assert run.step.holdout_rmse > run.split.baseline_errors[0]
    assert verdict(run).kind in ("nothing", "overfitting") and "more data" in verdict(run).rest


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
    recording = Recording(bundled, settings)
    recording.advance(600)
    assert 25 not in recording.kept() and len(recording.kept()) < 20
    direct = train_to_end(bundled, settings.but(iterations=25))
    assert np.array_equal(recording.model_at(25).factors.U, direct.model.factors.U)
    lists = Lists(recording, 7, "expected")
    lists.advance(600)
    assert lists.done
    assert [entry[0] for entry in lists.lists[25]] == Audience.of(direct).top(
        7, "expected"
    ).items.tolist()
