"""The claims of docs/lesson.md. The browser tests check its "The page says" column."""

import mfdemo
from mfdemo.engine.metrics import RMSE
from mfdemo.engine.settings import SPECS
from mfdemo.lessons import sweeps
from mfdemo.lessons.contrast import contrast
from mfdemo.lessons.trials import finished
from mfdemo.recommend.lists import Audience
from mfdemo.runs import train_to_end
from tests.lesson import says, settings_of


def curve(data, name, settings):
    values = sweeps.usual_values(name, settings, data)
    return mfdemo.sweep(data, name, values, **settings.in_effect()).set_index(name)


def test_the_ten_minutes(bundled):
    good, free, early, strict = (
        train_to_end(bundled, settings_of(title))
        for title in ("A good model", "No penalty", "Stop early", "Too much penalty")
    )
    assert says(f"holdout error below {bundled.about.noise_floor}")
    assert says(f"falls to {good.step.holdout_rmse:.2f}")
    holdout = free.history["holdout_rmse"]
    assert says(f"dips to {holdout.min():.2f} and climbs to {holdout.iloc[-1]:.2f}")
    assert good.step.holdout_rmse < early.step.holdout_rmse == holdout.min()
    assert (
        strict.split.baselines.errors(strict.split.holdout)[0]
        < strict.step.train_rmse
        < strict.step.holdout_rmse
    )
    assert strict.step.holdout_rmse < 1.02 * strict.step.train_rmse
    assert curve(bundled, "lam", settings_of("The λ curve"))["train_rmse"].idxmin() <= 0.005
    tuned, over, _ = (column.quality.hit_rate for column in finished(contrast(good)))
    assert says(f"{over:.0%} get a hit from the overfitted model and {tuned:.0%} from"), (
        over,
        tuned,
    )
    assert says(f"Reveal it: {good.on_test(RMSE):.2f}"), good.on_test(RMSE)


def test_the_exercises(bundled, lab):
    base = settings_of("a quarter of the training data")
    less, full = (
        curve(bundled, "lam", base.but(train_share=s))["holdout_rmse"].idxmin() for s in (0.25, 1)
    )
    assert says(f"Larger: {less} instead of {full}")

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
    errors = curve(lastfm, "lam", settings_of("A good model"))["holdout_rmse"]
    run = mfdemo.train(lastfm, lam=errors.idxmin())
    assert errors.min() > run.split.baselines.errors(run.split.holdout)[1]
    audience = Audience.of(run)
    assert audience.quality().ndcg < audience.quality("popular").ndcg
    assert mfdemo.train(lastfm, "implicit").step.holdout > 2 * audience.quality("popular").ndcg
