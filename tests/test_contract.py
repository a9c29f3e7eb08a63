"""What every algorithm promises. A new record is tested here by itself."""

import pickle
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import mfdemo
from mfdemo.engine.algorithms import ALGORITHMS
from mfdemo.engine.settings import DEFAULTS, SPECS, defaults_for
from mfdemo.engine.split import Part
from mfdemo.kernels import cores
from mfdemo.lessons.trials import finished
from mfdemo.paths import ROOT
from mfdemo.recommend import newcomer
from mfdemo.recommend.lists import Audience, orders_for
from mfdemo.recommend.reasons import reasons
from mfdemo.render.pitch import pitch
from mfdemo.render.snippet import snippet
from mfdemo.runs import train_to_end
from mfdemo.ui import link
from tests.samples import from_rows

each_algorithm = pytest.mark.parametrize("algorithm", ALGORITHMS)


@each_algorithm
def test_the_history_has_a_row_per_iteration_and_steps_agree(small, algorithm):
    history = mfdemo.train(small, algorithm, iterations=6).history
    metric = defaults_for(algorithm).method.metric.name
    assert list(history) == ["iteration", f"train_{metric}", f"holdout_{metric}", "objective"]
    assert history["iteration"].tolist() == list(range(7))
    steps = list(mfdemo.steps(small, algorithm, iterations=6))
    assert [getattr(step, f"holdout_{metric}") for step in steps] == history.iloc[:, 2].tolist()
    with pytest.raises(ValueError, match="read-only"):
        steps[2].model.factors.U[0, 0] = 1


@each_algorithm
def test_it_learns_and_predict_gives_the_charted_error(bundled, algorithm):
    run = mfdemo.train(bundled, algorithm, iterations=30)
    assert run.metric.worse_by(run.step.holdout, run.metric.best_baseline(run.split)[1]) < -0.15
    assert run.metric.of_model(run.model, run.split, Part.HOLDOUT) == pytest.approx(
        run.step.holdout, rel=1e-5
    )
    if not run.settings.method.predicts_amounts:
        return
    for part, error in ((Part.HOLDOUT, run.step.holdout_rmse), (Part.TEST, run.test_rmse())):
        held = bundled.table[run.split.parts == part]
        misses = run.predict(held["listener"], held["item"]) - np.log1p(held["value"])
        assert np.sqrt((misses**2).mean()) == pytest.approx(error, rel=1e-5)


@each_algorithm
def test_the_result_is_the_same_on_any_number_of_threads(algorithm, monkeypatch):
    results = []
    for threads in (1, 2, 5):
        monkeypatch.setattr(cores, "THREADS", threads)
        data = mfdemo.load()
        run = mfdemo.train(data, algorithm, k=60, iterations=2)
        lists = run.recommend_all()
        results.append(
            (run.history.to_numpy().tobytes(), run.model.factors.U.tobytes(), lists.to_csv())
        )
    assert results[0] == results[1] == results[2]


@each_algorithm
def test_hidden_values_change_nothing_that_is_fitted(small, algorithm):
    run = mfdemo.train(small, algorithm, iterations=4)
    changed = replace(small, values=np.where(run.split.parts == Part.TRAIN, small.values, 99_999))
    other = mfdemo.train(changed, algorithm, iterations=4)
    assert other.split.holdout.mean != run.split.holdout.mean
    assert np.array_equal(other.model.factors.U, run.model.factors.U)
    assert np.array_equal(other.model.factors.V, run.model.factors.V)
    assert np.array_equal(other.split.baselines.item_biases, run.split.baselines.item_biases)
    for order in ("predicted", "chance", "popular"):
        assert other.recommend(small.listeners[0], order=order).equals(
            run.recommend(small.listeners[0], order=order)
        )


CHANGES = {
    "alpha": 4,
    "k": 3, "lam": 0.5, "eta": 0.01, "iterations": 41, "biases": True, "penalty": "per_vector",
    "lam_v": 9.0, "solver": "sgd", "sigma_u": 1.0, "sigma_v": 1.0, "sigma_r": 0.2, "patience": 1,
    "half_sweeps": True, "train_share": 0.5, "holdout": 0.3, "test": 0.2, "seed": 1, "fold": 2,
}  # fmt: skip


@pytest.mark.parametrize(
    "base", [*({"algorithm": name} for name in ALGORITHMS), {"penalty": "per_vector", "lam": 1}]
)
def test_a_setting_changes_the_result_exactly_when_it_is_in_use(small, base):
    assert CHANGES.keys() == SPECS.keys() - {"algorithm"}
    base = DEFAULTS.but(**{"iterations": 40, "lam": 0.01, "sigma_r": 0.1, **base})
    history = train_to_end(small, base).history
    for name, value in CHANGES.items():
        changed = not train_to_end(small, base.but(**{name: value})).history.equals(history)
        assert changed == (base.uses(name) and base[name] != value), name


@each_algorithm
@pytest.mark.parametrize("lam", [0, 1e6])
@pytest.mark.parametrize("biases", [False, True])
def test_extreme_settings_stay_finite(algorithm, lam, biases):
    rows = [(u, i, (u * i) % 5 - 2) for u in range(5) for i in range(7)] + [(9, 0, 0), (0, 8, -1)]
    settings = DEFAULTS.but(algorithm=algorithm, k=40, biases=biases).with_lambda(lam)
    run = mfdemo.train(from_rows(rows, "rating"), **settings.in_effect())
    assert np.isfinite(run.history.to_numpy()).all()
    assert np.isfinite(run.recommend(9)["score"]).all()


@each_algorithm
def test_a_list_holds_nothing_known_and_an_exam_adds_only_the_holdout(small, algorithm):
    run = mfdemo.train(small, algorithm, iterations=3, train_share=0.5)
    for listener in small.listeners[:5]:
        everything, theirs = run.recommend(listener, n=10**6), small.table["listener"] == listener
        assert set(everything["item"]) == set(small.items) - set(small.table["item"][theirs])
        exam = run.recommend(listener, n=10**6, held_out=True)
        held = set(small.table["item"][theirs & (run.split.parts == Part.HOLDOUT)])
        assert set(exam["item"]) == set(everything["item"]) | held
        assert set(exam["item"][exam["held_out"]]) == held
        np.testing.assert_allclose(
            everything["score"], run.predict(listener, everything["item"]), atol=1e-4
        )
        assert everything["score"].is_monotonic_decreasing
        assert list(everything)[:3] == ["item", "name", "score"]
        assert run.recommend(listener).equals(everything.head(10))


@each_algorithm
def test_early_stopping_returns_the_best_model(small, algorithm):
    run = mfdemo.train(small, algorithm, lam=0.005, iterations=300, patience=3)
    losses = run.metric.sign * run.history.iloc[:, 2]
    assert len(losses) - 1 == losses.idxmin() + 3
    again = run.metric.of_model(run.model, run.split, Part.HOLDOUT)
    assert run.metric.sign * again == pytest.approx(losses.min(), rel=1e-5)


@each_algorithm
def test_nothing_needs_to_be_held_out(small, algorithm):
    run = mfdemo.train(small, algorithm, iterations=2, holdout=0, test=0)
    assert len(run.split.train) == len(small)
    assert run.history.iloc[:, 2].isna().all()
    assert run.step.iteration == 2 and run.verdict.kind == "unknown"


@each_algorithm
def test_sweeps_reasons_links_and_reports_work(bundled, algorithm, capsys):
    run = mfdemo.train(bundled, algorithm, k=6, iterations=5)
    swept = mfdemo.sweep(bundled, "k", [2, 6], algorithm=algorithm, iterations=5)
    assert swept.iloc[1, 2] == run.step.holdout

    for order in set(orders_for(run.settings)) - {"popular"}:
        for audience in (Audience.of(run), newcomer.fold_in(run, {0: 50, 1: 200}, order)):
            top = audience.top(0, order)
            why = reasons(audience, 0, top)
            assert why.parts.shape == (10, len(why.played)) and np.abs(why.parts).sum() > 0
            np.testing.assert_allclose(why.rest + why.parts.sum(axis=1), top.scores, rtol=1e-4)

    assert link.read(link.write(link.Link(run.settings)))[0].settings == run.settings
    code, namespace = snippet(run, "data = mfdemo.load()", 0, "predicted"), {}
    exec(code, namespace)
    assert namespace["run"].history.equals(run.history)
    assert run.recommend(bundled.listeners[0])["name"][0] in capsys.readouterr().out
    assert run.verdict.headline in finished(pitch(run, 0, "predicted", "", keep_ids=True))


@each_algorithm
def test_a_run_pickles_whole_and_carries_no_caches(small, algorithm):
    run, listener = mfdemo.train(small, algorithm, iterations=3), small.listeners[0]
    size = len(pickle.dumps(run))
    expected = run.recommend(listener, order="chance")
    assert len(pickle.dumps(run)) == size
    copy = pickle.loads(pickle.dumps(run))
    assert copy.recommend(listener, order="chance").equals(expected)
    assert copy.history.equals(run.history) and not copy.model.factors.U.flags.writeable
    assert mfdemo.train(copy.data, algorithm, iterations=3).history.equals(run.history)


def test_a_new_algorithm_is_one_file(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from dataclasses import replace\n"
        "from mfdemo.engine.algorithms import als\n"
        "RECORD = replace(als.RECORD, name='mine', label='Mine', lambdas=lambda s: (1, 1))\n"
    )
    package = shutil.copytree(ROOT / "mfdemo", tmp_path / "mfdemo")
    shutil.copytree(ROOT / "data", tmp_path / "data")
    shutil.move(tmp_path / "mine.py", package / "engine/algorithms")
    check = (
        "import mfdemo; from mfdemo.ui import link; data = mfdemo.load();"
        "assert link.read({'algorithm': 'mine'})[0].settings.algorithm == 'mine';"
        "assert mfdemo.train(data, 'mine').history.equals(mfdemo.train(data, lam=1).history)"
    )
    subprocess.run([sys.executable, "-c", check], cwd=tmp_path, check=True)


def test_no_file_tests_an_algorithms_name():
    names = "|".join(ALGORITHMS)
    comparison = re.compile(rf"""(==|!=|\b(if|and|or|not) \S+ in) \(?["']({names})["']""")
    sources = (ROOT / "mfdemo").rglob("*.py")
    assert [path for path in sources if comparison.search(path.read_text(encoding="utf-8"))] == []
