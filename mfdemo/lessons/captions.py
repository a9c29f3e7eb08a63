"""Sentences about charts, each worked out from the numbers on its chart."""

from collections.abc import Mapping, Sequence

from mfdemo.engine.objective import typical_lambdas
from mfdemo.engine.settings import Settings
from mfdemo.lessons.diagnostics import HistoryGroup
from mfdemo.lessons.labels import number
from mfdemo.lessons.sweeps import Point, best_point, regions
from mfdemo.runs import Trained

SYMBOLS = {"lam": "λ", "k": "k", "eta": "η", "alpha": "α"}
_DOES = {
    "overfitting": "overfits",
    "underfitting": "underfits",
    "learning": "is still learning",
    "diverged": "diverges",
}


def trend(before: float, after: float) -> str:
    if abs(after - before) <= 0.03 * abs(before):
        return f"stays near {number(after)}"
    return f"{'rises' if after > before else 'falls'} from {number(before)} to {number(after)}"


def sweep(name: str, points: list[Point], settings: Settings) -> str:
    best, symbol = best_point(points, settings), SYMBOLS[name]
    if best is None:
        return f"Each point is a whole run, with another {symbol}."
    faults = []
    for region in regions(name, points, settings):
        if region.kind != "good":
            where = (
                f"{region.low:g}"
                if region.low == region.high
                else f"{region.low:g} to {region.high:g}"
            )
            faults.append(f"{_DOES[region.kind]} at {where}")
    word = settings.method.metric.word
    rest = f"The model {'; '.join(faults)}." if faults else f"No other {symbol} here is much worse."
    return f"Holdout {word} is best at {symbol} = {best[name]:g}. {rest}"


def heat_map(points: list[Point], settings: Settings) -> str:
    best, metric = best_point(points, settings), settings.method.metric
    if best is None:
        return f"Holdout {metric.word} for each k and λ."
    largest = max(point["k"] for point in points)
    words = f"The best is k = {best['k']}, λ = {best['lam']:g}, with {number(best['holdout'])}."
    wide = best_point([point for point in points if point["k"] == largest], settings)
    if wide is None or wide is best:
        return words
    return f"{words} At its own best λ, k = {largest} gets {number(wide['holdout'])}."


def shares(curves: Mapping[float, list[Point]], settings: Settings) -> str:
    (share, less), (_, full) = (
        (share, best_point(curves[share], settings)) for share in sorted(curves)
    )
    if less is None or full is None:
        return "Each curve has another amount of training data."
    moves = "falls" if full["lam"] < less["lam"] else "rises"
    lam = f"{moves} from {less['lam']:g} to {full['lam']:g}"
    if less["lam"] == full["lam"]:
        lam = f"stays at {full['lam']:g}"
    word = settings.method.metric.word
    return (
        f"From {share:.0%} of the training data to all of it, the best λ {lam}, and its holdout "
        f"{word} {trend(less['holdout'], full['holdout'])}."
    )


def fit(run: Trained) -> str:
    ratio = run.step.holdout / max(run.step.train, 1e-12)
    start = "A perfect prediction lies on the dotted line."
    if 0.95 < ratio < 1.05:
        return f"{start} The model misses by about as much on the holdout as on what it has seen."
    times = f"{ratio:,.1f} times as large as" if ratio < 1000 else "vastly larger than"
    return f"{start} On the holdout, the model's misses are {times} on what it has seen."


def history(groups: Sequence[HistoryGroup], k: int) -> str:
    start = f"Each listener's history has to settle k = {k} numbers."
    if len(groups) < 2:
        return f"{start} Here all histories are about as long."
    change = trend(groups[0].model_rmse, groups[-1].model_rmse)
    return f"{start} From the shortest histories to the longest, holdout error {change}."


def intervals(covered: float, noise: float, groups: Sequence[HistoryGroup]) -> str:
    width = trend(groups[0].interval_width or 0, groups[-1].interval_width or 0)
    return (
        f"The 90% intervals hold {covered:.0%} of the held-out values, with the noise put at "
        f"σ_R = {noise:.2g}. From short histories to long ones, their width {width}."
    )


def prior(run: Trained, widths: tuple[float, float]) -> str:
    """The formula, with the listeners' numbers in it."""
    settings, train = run.settings, run.split.train
    lam_u, sigma = typical_lambdas(settings, train)[0], widths[0]
    ratio = f"{sigma * lam_u**0.5:.3g}² / {sigma:.3g}² = {lam_u:.3g}"
    if settings.per_play:
        n = len(train) / train.shape[0]
        formula = f"λ·n = σ_R² / σ². With the average n, {settings.lam:g} × {n:.3g} = {ratio}"
    else:
        formula = f"λ = σ_R² / σ². For the listeners, {ratio}"
    return f"A penalty is a belief about the factors' size σ: {formula}."
