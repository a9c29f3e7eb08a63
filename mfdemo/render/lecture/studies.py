"""Scenes 7 to 9. Most are charts, with a picture and a readout for each stop of one slider."""

from typing import Any

import numpy as np

from mfdemo.data.dataset import Data
from mfdemo.engine.ranking import exam
from mfdemo.engine.settings import DEFAULTS, Settings
from mfdemo.lessons import captions, lambda_effects, sweeps
from mfdemo.lessons.labels import in_full, number
from mfdemo.lessons.trials import Work, trained
from mfdemo.recommend.lists import Audience
from mfdemo.recommend.quality import of_popularity
from mfdemo.render.charts import effects
from mfdemo.render.charts.sweeps import holdout_curve
from mfdemo.render.lecture.material import Material
from mfdemo.render.lecture.runs import listener_names
from mfdemo.render.markup import parts

Pack = dict[str, Any]

FACTOR_LAMBDAS = (0.001, 0.01, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 1)
REPEAT_LAMBDAS = (0.003, 0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 1)
DESCENT = DEFAULTS.but(lam=0.001)


def _swept(name: str, data: Data, settings: Settings) -> Work[list[sweeps.Point]]:
    points, grid = [], [{name: value} for value in sweeps.usual_values(name, settings, data)]
    for point in sweeps.points(data, settings, grid, every=settings.iterations):
        points += [point] if point else []
        yield
    return points


def lambda_curve(material: Material) -> Work[Pack]:
    data, right = material.data, (yield from material.right(material.algorithms[0]))
    points = yield from _swept("lam", data, right)
    values, word, stops = [point["lam"] for point in points], right.method.metric.word, []
    for point in points:
        figure = holdout_curve("lam", values, points, data, right.but(lam=point["lam"]))
        train = f"Train {word} {number(point['train'])}"
        stops.append(
            {
                "value": point["lam"],
                "before": {"figures": [effects.train_only(figure)], "readout": train},
                "figures": [figure],
                "readout": f"{train} · holdout {number(point['holdout'])}",
            }
        )
    closest = min(points, key=lambda point: right.method.metric.sign * point["train"])["lam"]
    told = f"Train alone would pick λ = {closest:g}. {captions.sweep('lam', points, right)}"
    return {"stops": stops, "start": len(stops) - 1, "told": told}


def sealed_test(material: Material) -> Work[Pack]:
    right = yield from material.right(material.algorithms[0])
    run = yield from trained(material.data, right)
    test, split = run.on_test(run.metric), run.split
    scores = [number(score) for score in (run.step.train, run.step.holdout, test)]
    shares = [len(part) / len(split.pairs) for part in (split.train, split.holdout, split.test)]
    told = (
        f"We chose λ by the holdout, so its {scores[1]} has had a little help, and the more you "
        "try, the more it tends to flatter. Nothing was chosen by the sealed pairs, so report "
        f"their {scores[2]}, whichever way it falls."
    )
    return {
        "scores": scores,
        "shares": shares,
        "told": told,
        "about": f"{run.metric.axis} of {in_full(right)}",
    }


def factors(simulated: Data) -> Work[Pack]:
    stops, alive = [], []
    for lam in FACTOR_LAMBDAS:
        run = yield from trained(simulated, DEFAULTS.but(lam=lam))
        strengths = lambda_effects.factor_strengths(run.model.factors)
        alive.append(int((strengths >= effects.FAINT).sum()))
        error = number(run.step.holdout)
        readout = f"{alive[-1]} of {DEFAULTS.k} factors at work · holdout error {error}"
        stops.append({"value": lam, "figures": [effects.strengths(strengths)], "readout": readout})
    middle = FACTOR_LAMBDAS.index(0.2)
    told = (
        f"λ takes about the same amount off every factor, so the weak ones vanish: {alive[0]} are "
        f"at work at λ = {FACTOR_LAMBDAS[0]:g}, {alive[middle]} at 0.2, and {alive[-1]} at 1. "
        "That is why a large k does little harm when λ is right."
    )
    return {"stops": stops, "start": 0, "told": told}


def bias_and_variance() -> Work[Pack]:
    found = yield from lambda_effects.repeats(REPEAT_LAMBDAS)
    stops = []
    for lam, each in zip(REPEAT_LAMBDAS, found, strict=True):
        dots, curves = effects.repeated(each), effects.trade_off(REPEAT_LAMBDAS, found, lam)
        total = each.bias_squared + each.variance
        readout = f"Bias² {each.bias_squared:.3f} + variance {each.variance:.3f} = {total:.3f}"
        before = {"figures": [dots], "readout": f"{lambda_effects.DRAWS} models, one dot each"}
        stops.append(
            {"value": lam, "before": before, "figures": [dots, curves], "readout": readout}
        )
    best = REPEAT_LAMBDAS[np.argmin([each.bias_squared + each.variance for each in found])]
    told = (
        "With little λ the dots scatter around the truth: variance. With much, they agree, and are "
        f"all pulled towards zero: bias. Their sum is the error, least at λ = {best:g}."
    )
    return {"stops": stops, "start": 0, "told": told}


def double_descent(simulated: Data) -> Work[Pack]:
    points = yield from _swept("k", simulated, DESCENT)
    values, stops = [point["k"] for point in points], []
    for n, point in enumerate(points):
        figure = holdout_curve("k", values, points, simulated, DESCENT.but(k=point["k"]))
        readout = f"Train error {number(point['train'])} · holdout {number(point['holdout'])}"
        before = {"figures": [effects.up_to(figure, n + 1)], "readout": readout}
        stops.append(
            {"value": point["k"], "before": before, "figures": [figure], "readout": readout}
        )
    best, worst = (pick(points, key=lambda point: point["holdout"]) for pick in (min, max))
    typical = np.median(simulated.split(DESCENT.split).train.listener_counts)
    told = (
        f"Holdout error peaks at k = {worst['k']}, near a typical listener's {typical:.0f} "
        "training artists, where just one exact fit exists. Beyond that there are many, and ALS "
        f"takes the smallest: {number(points[-1]['holdout'])} at k = {values[-1]}, still worse "
        f"than {number(best['holdout'])} at k = {best['k']}."
    )
    return {"stops": stops, "start": 0, "told": told}


def how_much_or_whether(material: Material) -> Work[Pack]:
    data, sides = material.data, []
    for algorithm in ("als", "implicit"):
        run = yield from trained(data, (yield from material.right(algorithm)))
        audience = Audience.examined(run)
        lists = [parts.short_list(audience.top(listener), data) for listener in material.listeners]
        sides.append(
            {"lists": lists, "share": audience.quality().hit_rate, "about": in_full(run.settings)}
        )
    much, whether = (side["share"] for side in sides)
    whom, words = "sampled listeners" if exam(run.split).sampled else "listeners", data.words
    told = (
        f"“Whether” finds a hit for {whether:.0%} of {whom}, “how much” for {much:.0%}, and a "
        f"popularity chart for {of_popularity(run.split).hit_rate:.0%}. “How much” sees only what "
        f"was {words.verb}. Implicit ALS also learns from the blanks, each a weak “no”."
    )
    if data.all_equal:
        sides[0]["about"] = "This data has no amounts, so there is nothing here to learn."
    histories = [parts.history_line(audience, listener, 4) for listener in material.listeners]
    return {
        "sides": sides,
        "listeners": listener_names(material),
        "histories": histories,
        "told": told,
    }
