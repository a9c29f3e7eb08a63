"""The claims of docs/lesson.md."""

import mfdemo
from mfdemo.engine.settings import DEFAULTS, SPECS
from mfdemo.lessons import sweeps
from mfdemo.recommend.lists import Audience
from mfdemo.render.lecture.contents import SCENES
from mfdemo.runs import train_to_end
from tests import lesson
from tests.lesson import says, settings_of


def curve(data, name, settings):
    values = sweeps.usual_values(name, settings, data)
    return mfdemo.sweep(data, name, values, **settings.in_effect()).set_index(name)


def test_the_long_path_is_every_scene_in_order():
    titled = [(scene.title, scene.address) for scene in SCENES]
    assert lesson.SCENES[-len(titled) :] == titled and set(lesson.SCENES) == set(titled)


def test_what_the_notes_say(bundled):
    runs = [mfdemo.train(bundled, lam=lam) for lam in (0.001, 0.1, 1)]
    over, right, under = (f"{Audience.of(run).quality().hit_rate:.0%}" for run in runs)
    best = f"{Audience.of(mfdemo.train(bundled, lam=0.15)).quality().hit_rate:.0%}"
    assert says(f"{over} of listeners get a hit at λ = 0.001, {best} at 0.15, and {under} at 1")
    assert says(f"Error alone would pick 0.1, with {right}")
    assert says(f"holdout picks {curve(bundled, 'lam', runs[1].settings)['holdout_rmse'].idxmin()}")
    assert says(f"holdout error of {bundled.about.noise_floor}")
    holdout = mfdemo.train(bundled, "sgd", lam=0, iterations=100).history["holdout_rmse"]
    assert says(f"dips to {holdout.min():.2f} and climbs to {holdout.iloc[-1]:.2f}")
    assert runs[1].test_rmse() < runs[1].step.holdout < holdout.min()
    assert says(f"Report {runs[1].test_rmse():.2f}")


def test_the_exercises(bundled, lab):
    base = settings_of("a quarter of the training data")
    less, full = (
        curve(bundled, "lam", base.but(train_share=s))["holdout_rmse"].idxmin() for s in (0.25, 1)
    )
    assert says(f"Larger: {less} instead of {full}")
    pmf = base.but(algorithm="pmf")
    less, full = (
        curve(bundled, "lam", pmf.but(train_share=s))["holdout_rmse"].idxmin() for s in (0.25, 1)
    )
    assert less < full

    weak = settings_of("λ = 0.001")
    assert says(f"*k = {curve(bundled, 'k', weak)['holdout_rmse'].idxmin()}.")
    firm = curve(bundled, "k", weak.but(lam=0.1))["holdout_rmse"]
    assert firm[64] < 1.02 * firm.min()

    sgd = settings_of("under SGD")
    first = next(
        eta for eta in SPECS["eta"].ladder if train_to_end(bundled, sgd.but(eta=eta)).diverged
    )
    assert says(f"It happens at η = {first}.")
    assert says(f"*{curve(lab, 'k', settings_of('the laboratory'))['holdout_rmse'].idxmin()}.*")
    assert train_to_end(bundled, settings_of("Bayesian PMF")).step.holdout_rmse < 1.04 * firm[16]


def test_the_exercise_on_real_plays(lastfm):
    errors = curve(lastfm, "lam", DEFAULTS)["holdout_rmse"]
    run = mfdemo.train(lastfm, lam=errors.idxmin())
    assert errors.min() > run.split.baselines.errors(run.split.holdout)[1]
    audience = Audience.of(run)
    assert audience.quality().ndcg < audience.quality("popular").ndcg
    assert mfdemo.train(lastfm, "implicit").step.holdout > 2 * audience.quality("popular").ndcg
