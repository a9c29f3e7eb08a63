"""Tuning, presets, verdicts and advice."""

from itertools import groupby

import numpy as np
import pandas as pd
import pytest

import mfdemo
from mfdemo.engine.algorithms import ALGORITHMS
from mfdemo.engine.metrics import RMSE
from mfdemo.engine.settings import DEFAULTS, defaults_for
from mfdemo.lessons import sweeps
from mfdemo.lessons.advice import changes
from mfdemo.lessons.presets import PRESETS, tuning
from mfdemo.lessons.shortfall import shortfall
from mfdemo.lessons.trials import finished
from mfdemo.lessons.verdict import at_step
from mfdemo.recommend.lists import Audience
from tests.samples import class_survey, from_rows

KINDS = dict(zip(PRESETS, ("underfitting", "good", "overfitting", "diverged"), strict=True))


def trained(data, **settings):
    try:
        return mfdemo.train(data, **settings)
    except mfdemo.Diverged as error:
        return error.run


def preset_runs(data, algorithm="als", seed=0):
    found = finished(tuning(data, defaults_for(algorithm).but(seed=seed)))
    return {name: trained(data, **settings) for name, settings in found.presets.items()}


def biases_alone(run):
    return RMSE.baselines(run.split)["biases alone"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("source", ["bundled", "lastfm", "movielens", "lab", "survey"])
def test_every_preset_does_what_it_says_and_three_differ_in_lambda_alone(
    request, source, algorithm
):
    runs = preset_runs(request.getfixturevalue(source), algorithm)
    right = runs["Just right"]
    for name, run in runs.items():
        assert run.verdict.kind == KINDS[name] or (run is right and run.verdict.kind == "nothing")
    for name in runs.keys() & {"Underfit", "Overfit"}:
        assert runs[name].settings == right.settings.with_lambda(
            runs[name].settings.lambdas[0]
        ) or (changes(right.settings, runs[name].settings).keys() == {"sigma_u", "sigma_v"})
    suits = (source, algorithm) == ("lastfm", "implicit") or (
        source != "lastfm" and algorithm == "als"
    )
    if suits or (source == "bundled" and right.settings.method.has_lambda):
        assert len(runs) == 4


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("algorithm", ["als", "sgd"])
def test_the_tuned_list_is_three_times_as_good_as_the_others(bundled, algorithm, seed):
    runs = preset_runs(bundled, algorithm, seed)
    untrained = mfdemo.train(bundled, algorithm, iterations=0, seed=seed)
    others = [
        Audience.of(run).quality().ndcg for run in (untrained, runs["Underfit"], runs["Overfit"])
    ]
    assert Audience.of(runs["Just right"]).quality().ndcg >= 3 * max(others)


@pytest.mark.parametrize("scale", [1e-3, 0.2, 1, 20, 1e6])
@pytest.mark.parametrize("shift", [0, -3, 50])
def test_tuning_finds_the_pattern_on_any_scale(survey, scale, shift):
    table = survey.table.assign(rating=scale * (survey.values + shift)).drop(columns="value")
    run = mfdemo.tune(mfdemo.load(table))
    assert run.step.holdout_rmse < 0.7 * biases_alone(run) and run.settings.k <= 4


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("algorithm", ["als", "sgd", "pmf", "bpmf"])
def test_tuning_never_ends_worse_than_biases_alone(seed, algorithm):
    rng = np.random.default_rng(seed)
    levels, size = rng.normal(size=(2, 30)), 10.0 ** rng.integers(-2, 4)
    rows = [
        (u, i, size * (levels[0, u] + levels[1, i] + rng.normal()))
        for u in range(30)
        for i in range(12)
    ]
    run = mfdemo.tune(from_rows(rows, "rating"), algorithm)
    assert run.step.holdout_rmse <= biases_alone(run) * (1 + 1e-6)


def test_tuning_keeps_what_is_given_and_its_settings_train_again(small):
    run = mfdemo.tune(small, "sgd", k=3, iterations=7, biases=True, seed=4)
    assert (run.settings.k, run.settings.iterations, run.settings.biases) == (3, 7, True)
    assert mfdemo.train(small, **run.settings).history.equals(run.history)
    assert mfdemo.tune(small, lam=0.123).settings.lam == 0.123
    assert (
        mfdemo.tune(mfdemo.load(small.table[["listener", "item"]])).settings.algorithm == "implicit"
    )
    with pytest.raises(ValueError, match="needs a holdout"):
        mfdemo.tune(small, holdout=0)


@pytest.mark.parametrize("seed", range(3))
def test_a_class_of_25_gets_sensible_defaults_sweeps_and_lists(seed):
    data = mfdemo.load(class_survey(seed))
    run = mfdemo.train(data)
    assert run.step.holdout_rmse < 0.95 * min(RMSE.baselines(run.split).values())
    assert mfdemo.sweep(data, "lam", [0.001, 0.1, 1])["holdout_rmse"].idxmin() == 1
    given = data.table.set_index(["listener", "item"])["value"]
    firsts = [
        given.get((who, run.recommend(who, held_out=True)["item"][0])) for who in data.listeners
    ]
    assert np.mean([rating for rating in firsts if rating]) > given.mean() + 0.5


@pytest.mark.parametrize(
    ("settings", "kind", "advice"),
    [
        ({}, "good", None),
        ({"lam": 0.01}, "overfitting", {"lam": 0.1}),
        ({"lam": 0, "k": 64}, "overfitting", {"lam": 0.1}),
        ({"lam": 100}, "underfitting", {"lam": 0.1}),
        ({"lam": 1, "patience": 3}, "underfitting", {"lam": 0.1}),
        ({"k": 4, "lam": 0.001}, "underfitting", {"k": 16, "lam": 0.1}),
        ({"k": 1}, "underfitting", {"k": 16}),
        ({"iterations": 2}, "learning", {"iterations": 20}),
        ({"algorithm": "sgd", "lam": 0.2, "iterations": 100}, "underfitting", {"lam": 0.1}),
        (
            {"algorithm": "sgd", "lam": 0.1, "eta": 0.001, "iterations": 100},
            "learning",
            {"eta": 0.02},
        ),
        ({"algorithm": "sgd", "lam": 0.1, "eta": 1, "iterations": 100}, "diverged", {"eta": 0.02}),
        (
            {"algorithm": "sgd", "lam": 0, "eta": 0.1, "iterations": 100},
            "overfitting",
            {"lam": 0.1, "eta": 0.02},
        ),
        ({"algorithm": "bpmf", "k": 64, "iterations": 60}, "good", None),
        ({"algorithm": "implicit", "lam": 0.01}, "overfitting", {"lam": 50}),
    ],
)
def test_the_verdict_names_the_state_and_the_remedy(bundled, settings, kind, advice):
    found = trained(bundled, **settings).verdict
    assert (found.kind, found.advice) == (kind, advice)


def random_settings(rng):
    settings = defaults_for(rng.choice(list(ALGORITHMS))).but(
        penalty=rng.choice(["per_play", "per_vector"])
    )
    names = ("k", "lam", "eta", "alpha", "sigma_u", "sigma_v", "sigma_r")
    drawn = {
        name: rng.choice(settings.spec(name).ladder).item() for name in names if rng.random() < 0.6
    }
    rare = {"biases": True, "patience": 2, "half_sweeps": True, "solver": "sgd", "lam_v": 3.0}
    drawn |= {name: value for name, value in rare.items() if rng.random() < 0.25}
    return settings.but(iterations=int(rng.integers(1, 60)), **drawn)


@pytest.mark.parametrize("source", ["bundled", "lastfm", "lab", "survey"])
def test_at_random_settings_advice_always_helps_and_no_verdict_flickers(request, source):
    data, rng, advised = request.getfixturevalue(source), np.random.default_rng(12), 0
    for _ in range(40):
        run = trained(data, **random_settings(rng))
        verdict = run.verdict
        headlines = [at_step(verdict, run, n).headline for n in range(len(run.curve))]
        assert len(list(groupby([*headlines, verdict.headline]))) <= 2
        assert verdict.since in (None, run.curve[run.curve[-1].best].iteration)
        assert verdict.advice or verdict.kind in ("good", "nothing")
        if verdict.advice:
            after = mfdemo.train(data, **run.settings.but(**verdict.advice))
            assert after.step.holdout == verdict.promise
            assert run.diverged or run.metric.worse_by(after.step.holdout, run.step.holdout) < 0
            assert after.verdict.kind in ("good", "nothing")
            assert after.settings.k <= 64 and after.settings.iterations <= 200
            advised += 1
    assert advised > 20


def test_a_dip_and_climb_is_overfitting_since_the_best_step_and_a_flat_gap_names_no_step(bundled):
    run = mfdemo.train(bundled, "sgd", lam=0, iterations=100)
    assert run.verdict.since == run.history["holdout_rmse"].idxmin() == 14
    assert mfdemo.train(bundled, k=64, lam=0.001).verdict.headline == "Overfitting"


def test_on_real_plays_the_verdict_leads_away_from_losing_and_the_list_to_implicit_als(lastfm):
    run = mfdemo.train(lastfm)
    assert run.verdict.kind == "overfitting" and "loses to biases alone by 4%" in str(run.verdict)
    assert run.verdict.promise <= biases_alone(run)
    found = finished(shortfall(run))
    assert "not whether" in found.reason and found.switch.algorithm == "implicit"
    assert finished(shortfall(mfdemo.train(lastfm, **found.switch))) is None


def test_a_list_that_loses_through_its_settings_is_told_so(bundled):
    assert "settings" in finished(shortfall(mfdemo.train(bundled, lam=0.001))).reason
    assert finished(shortfall(mfdemo.train(bundled, **DEFAULTS))) is None


@pytest.mark.parametrize("seed", range(4))
def test_pure_noise_is_seldom_called_well_fitted(seed):
    rng = np.random.default_rng(seed)
    data = from_rows([(u, i, rng.integers(1, 6)) for u in range(90) for i in range(40)], "rating")
    assert preset_runs(data)["Just right"].verdict.kind == "nothing"


def test_a_preset_that_leaves_room_to_overfit_is_well_fitted_only_for_its_k(lab):
    verdict = preset_runs(lab)["Just right"].verdict
    assert verdict.headline == "Well fitted for k = 16" and verdict.advice["k"] == 10


@pytest.mark.parametrize("seed", range(6))
def test_on_a_small_table_no_point_of_the_lambda_curve_clearly_beats_just_right(seed):
    rng = np.random.default_rng(seed)
    likes = pd.DataFrame({"user": rng.integers(25, size=250), "item": rng.integers(40, size=250)})
    data = mfdemo.load(likes.drop_duplicates())
    right = finished(tuning(data, defaults_for("implicit"))).right
    grid = [{"lam": lam} for lam in sweeps.usual_values("lam", right.settings, data)]
    best = max(point["holdout"] for point in sweeps.swept(data, right.settings, grid, cv=False))
    assert right.worse_than(best) <= right.settings.method.metric.close
