"""The calls that make runs."""

from collections.abc import Iterable, Iterator
from os import PathLike
from typing import Any, BinaryIO

from mfdemo.api.arguments import Algorithm, checked
from mfdemo.api.progress import Progress
from mfdemo.api.run import Run
from mfdemo.api.sweep_table import Sweep
from mfdemo.data.dataset import Data
from mfdemo.engine import training
from mfdemo.engine.algorithms import implicit
from mfdemo.engine.settings import DEFAULTS, SPECS, Settings
from mfdemo.engine.split import SplitSettings
from mfdemo.engine.training import Diverged, Step
from mfdemo.kernels.cores import one_blas_thread
from mfdemo.lessons import sweeps
from mfdemo.lessons.trials import finished
from mfdemo.lessons.tuning import never_worse_than_biases, search
from mfdemo.runs import train_stepwise


def train(
    data: Data, algorithm: Algorithm = "als", *, progress: bool | None = None, **settings: Any
) -> Run:
    """Train to the end. docs/api.md lists the settings: k, lam, eta, iterations and more.

    `algorithm` is a name, or your own iteration: a function (U, V, pairs, settings) → (U, V).
    """
    return _run(*checked(data, {"algorithm": algorithm, **settings}), progress)


def tune(
    data: Data, algorithm: Algorithm | None = None, *, progress: bool | None = None, **fixed: Any
) -> Run:
    """The best run that a search finds on the holdout. Settings given here stay as they are."""
    if algorithm is None:  # where every value is the same, only "whether" can be learned
        all_equal = getattr(data, "all_equal", False)
        algorithm = implicit.RECORD.name if all_equal else DEFAULTS.algorithm
    data, first = checked(data, {"algorithm": algorithm, **fixed})
    if not len(data.split(first.split).holdout):
        raise ValueError("tune needs a holdout to judge by, and no pair could be held out.")
    held = set(fixed) | ({"lam"} if fixed.keys() & {"sigma_u", "sigma_v", "lam_v"} else set())
    if first.start:
        held.add("k")
    with one_blas_thread, Progress("Tuning", progress) as report:
        best = finished(search(data, first, held), report)
        if held <= set(SplitSettings._fields) and not first.update:
            best = finished(never_worse_than_biases(data, best), report)
    return _run(data, best.settings, progress)


def _run(data: Data, settings: Settings, progress: bool | None) -> Run:
    with Progress("Training", progress) as report:
        for step, trained in train_stepwise(data, settings):  # noqa: B007
            report(step.iteration / max(settings.iterations, 1))
    run = Run(**vars(trained))
    if run.diverged:
        error = Diverged(*run.diverged.args)
        error.run, error.history = run, run.history
        raise error
    return run


def steps(data: Data, algorithm: Algorithm = "als", **settings: Any) -> Iterator[Step]:
    """The same run as `train`, one step at a time."""
    data, chosen = checked(data, {"algorithm": algorithm, **settings})
    return training.steps(data.split(chosen.split), chosen)


def sweep(
    data: Data,
    name: str,
    values: Iterable[Any],
    cv: bool = False,
    *,
    progress: bool | None = None,
    **settings: Any,
) -> Sweep:
    """Train once for each value of one setting. A run that diverges gives NaN.

    With `cv=True` each row is the mean of 5 folds, with their standard deviations beside it.
    """
    data, chosen = checked(data, settings)
    if name not in SPECS:
        raise ValueError(
            f"There is no setting {name!r} to sweep. The settings are {', '.join(SPECS)}."
        )
    if reason := sweeps.why_not(name, chosen):
        raise ValueError(reason)
    if any(map(callable, values := list(values))):
        raise ValueError("To race your own update, train each one, and call a.plot(b).")
    grid = [{name: SPECS[name].check(name, value)} for value in values]
    if any(sweeps.varied(chosen, point).method.metric != chosen.method.metric for point in grid):
        raise ValueError(
            "One sweep can't hold both errors and list quality. Sweep implicit ALS apart."
        )
    with Progress(f"Sweeping {name}", progress) as report:
        return Sweep.of(name, sweeps.swept(data, chosen, grid, cv, report), data, chosen, cv)


def load_run(path: str | PathLike[str] | BinaryIO) -> Run:
    """A run that `Run.save` wrote, or that the page's Take away gave. No code in it is run."""
    from mfdemo import saving

    return Run(**vars(saving.load(path)))
