"""Runs over the stops of some sliders, for the player: scenes 6 and 10, and early stopping."""

from dataclasses import replace
from itertools import product
from typing import Any

from mfdemo.engine.settings import Settings
from mfdemo.lessons.labels import in_full, number
from mfdemo.lessons.trials import Work, noted, trained
from mfdemo.lessons.tuning import round_lambda
from mfdemo.lessons.verdict import judge
from mfdemo.recommend.lists import OWN, Audience
from mfdemo.render import playback
from mfdemo.render.lecture.material import Material
from mfdemo.render.markup import parts
from mfdemo.runs import Trained, train_stepwise

Stops = dict[str, list[Any]]  # a slider's stops, by its setting
Pack = dict[str, Any]

_KS = (1, 2, 4, 8, 16, 32, 64)
_FINE_LAMBDAS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10)  # × Just right's
_LAMBDAS = (0.01, 0.1, 0.3, 1, 3, 10)
_ETAS = (0.1, 1, 2.5, 10)
_SHARES_OF_ITERATIONS = (0.1, 0.25, 0.5, 1)
_LISTED_STEPS = {*range(6), 7, 10, 14, 20, 30, 70}  # in free play, to keep the file small


def _lambdas(right: Settings, times: tuple[float, ...]) -> list[float]:
    return sorted({round_lambda(right.lam * n) for n in times})


def free_stops(right: Settings) -> Stops:
    """Just right is always among them, so advice can be followed."""
    lambdas = _lambdas(right, _LAMBDAS)
    if right.method.bears_no_lambda:
        lambdas[0] = 0.0
    etas = [float(f"{right.eta * n:.2g}") for n in _ETAS] if right.uses("eta") else [right.eta]
    iterations = sorted({max(round(right.iterations * n), 1) for n in _SHARES_OF_ITERATIONS})
    return {"k": sorted({*_KS, right.k}), "lam": lambdas, "eta": etas, "iterations": iterations}


def free_play(material: Material) -> Work[Pack]:
    algorithms = {}
    for name in material.algorithms:
        right = yield from material.right(name)
        stops = free_stops(right)
        start = {setting: values.index(right[setting]) for setting, values in stops.items()}
        others = {key: value for key, value in right.in_effect().items() if key not in stops}
        algorithms[name] = {
            "label": right.record.label,
            "stops": stops,
            "start": start,
            "others": others,
        }
    return {"algorithms": algorithms, "listeners": listener_names(material)}


def listener_names(material: Material) -> list[str]:
    data = material.data
    return [
        data.listeners[n] if data.tastes is None else f"{data.listeners[n]} · {data.tastes[n]}"
        for n in material.listeners
    ]


def at_one_k(material: Material, algorithm: str, k: int) -> Work[Pack]:
    right = yield from material.right(algorithm)
    return (yield from _grid(material, right.but(k=k), free_stops(right), every_step=False))


def over_lambda(material: Material) -> Work[Pack]:
    right = yield from material.right(material.algorithms[0])
    stops = {name: [right[name]] for name in ("k", "eta", "iterations")}
    stops["lam"] = _lambdas(right, _FINE_LAMBDAS)
    one = replace(material, listeners=material.listeners[:1])
    pack = yield from _grid(one, right, stops, every_step=True)
    ends = [pack["runs"][f"{n} 0"]["ends"][0] for n in range(len(stops["lam"]))]
    shares = [end["share"] for end in ends]
    lambdas, best = stops["lam"], shares.index(max(shares))
    told = (
        f"The lists are best at λ = {lambdas[best]:g}, where {shares[best]:.0%} of listeners get "
        f"a hit: something hidden that they really {material.data.words.liked}. At the slider's "
        f"ends, {shares[0]:.0%} and {shares[-1]:.0%} do."
    )
    if lambdas[best] != right.lam:
        told += (
            f" The verdict goes by {right.method.metric.word}, which picks {right.lam:g} "
            f"({shares[lambdas.index(right.lam)]:.0%}). Two measures need not agree."
        )
    return pack | {"stops": stops["lam"], "told": told, "listener": listener_names(one)[0]}


def _grid(material: Material, base: Settings, stops: Stops, every_step: bool) -> Work[Pack]:
    runs: dict[str, Pack] = {}
    rows: list[dict[str, str]] = [{} for _ in material.listeners]
    # Advice swaps in the tuned values, so with those first, each of its trials is already known.
    tuned_first = (dict.fromkeys([base[name], *stops[name]]) for name in ("lam", "eta"))
    for lam, eta in product(*tuned_first):
        settings = base.but(lam=lam, eta=eta, iterations=stops["iterations"][-1])
        run = yield from _run(material, settings, stops, every_step)
        for known, listed in zip(rows, run["lists"], strict=True):
            known |= listed.pop("rows")
        runs[f"{stops['lam'].index(lam)} {stops['eta'].index(eta)}"] = run
    audience = Audience.of((yield from trained(material.data, base.but(iterations=0))))
    histories = [parts.history_line(audience, listener, 4) for listener in material.listeners]
    return {"runs": runs, "rows": rows, "histories": histories}


def _run(material: Material, settings: Settings, stops: Stops, every_step: bool) -> Work[Pack]:
    """One training serves every stop of the iterations, since a shorter run is its beginning."""
    tops: list[dict[int, Any]] = [{} for _ in material.listeners]
    ends: dict[int, Trained] = {}
    qualities = {}
    for step, run in train_stepwise(material.data, settings):
        at, audience = int(step.iteration), Audience.examined(run)
        is_end = at in stops["iterations"] or bool(run.diverged)
        if every_step or is_end or at in _LISTED_STEPS:
            for listener, found in zip(material.listeners, tops, strict=True):
                found[at] = audience.top(listener)
        if every_step or is_end:
            qualities[at] = audience.quality()
        for n in stops["iterations"]:
            if n == at or (run.diverged and n > at):
                ends.setdefault(n, replace(run, settings=settings.but(iterations=n)))
    yield
    for end in ends.values():
        noted(end)
    played = []
    for end in ends.values():
        verdict = yield from judge(end)
        advice = verdict.advice or {}
        reachable = all(value in stops.get(name, ()) for name, value in advice.items())
        known = {at: quality for at, quality in qualities.items() if at <= end.position}
        played.append(
            {
                "player": playback.for_player(end, verdict, button=reachable),
                "under": playback.under_list(end, OWN, known, None),
                "advice": advice,
                "share": qualities[end.position].hit_rate,
            }
        )
    lists = [playback.for_list(run, *each) for each in zip(material.listeners, tops, strict=True)]
    return {"ends": played, "lists": lists}


def early_stopping(material: Material) -> Work[Pack]:
    right = yield from material.right(material.algorithms[:2][-1])
    settings = right.but(lam=0, k=max(right.k, 16))
    for _, run in train_stepwise(material.data, settings):  # noqa: B007
        yield
    best, tuned = run.curve[run.curve[-1].best], (yield from trained(material.data, right)).step
    word, better = run.metric.word, run.metric.worse_by(tuned.holdout, best.holdout) < 0
    told = (
        f"The holdout is best at step {best.iteration:g}, with {word} {number(best.holdout)}, and "
        f"ends at {number(run.step.holdout)}. Early stopping keeps that best step. A tuned λ does "
        f"{'better still' if better else 'no better'}: {number(tuned.holdout)}."
    )
    return {"player": playback.for_player(run, None), "told": told, "about": in_full(settings)}
