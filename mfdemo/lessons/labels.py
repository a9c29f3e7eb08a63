"""Settings and numbers, in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from mfdemo.engine.settings import DEFAULTS, NAMES, SPECS, Settings, defaults_for
from mfdemo.engine.supplied import Holdout, Update
from mfdemo.english import counted


def shown_value(name: str, value: Any) -> str:
    if value is None or isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, str):
        return SPECS[name].choices[value]
    if name in ("train_share", "holdout", "test", "observed"):
        return f"{value:.0%}"
    return (
        str(value)
        if isinstance(value, int)
        else f"{value:.3g}"
        if abs(value) < 1000
        else f"{value:,.0f}"
    )


def number(value: float) -> str:
    """Three or four figures, on any scale."""
    if abs(value) >= 1000:
        return f"{value:,.0f}"
    return f"{value:.3f}" if 0.01 <= abs(value) < 10 or not value else f"{value:.4g}"


def described(settings: Mapping[str, Any]) -> str:
    return ", ".join(_phrase(name, value) for name, value in settings.items())


def in_full(settings: Settings) -> str:
    """The algorithm, its main settings, and any other that is not at its default."""
    usual = DEFAULTS if settings.update else defaults_for(settings.algorithm)
    main = ("algorithm", "k", "eta", "iterations", *settings.record.controls)
    effect = _in_effect(settings).items()
    return described({name: v for name, v in effect if name in main or v != usual[name]})


def _in_effect(settings: Settings) -> dict[str, Any]:
    """With whatever the caller supplied, in place of what it replaces."""
    own = {"algorithm": settings.update, "holdout": settings.own_holdout, "start": settings.start}
    effect = settings.in_effect() | {name: value for name, value in own.items() if value}
    return effect if settings.shuffle else effect | {"shuffle": False}


def _phrase(name: str, value: Any) -> str:
    if isinstance(value, Update):
        return value.name
    if isinstance(value, Holdout):
        return "your holdout"
    if name == "start":
        return "your start" if value else "the usual start"
    if name == "shuffle":
        return "shuffled" if value else "unshuffled"
    label, shown = SPECS[name].label, shown_value(name, value)
    if name == "algorithm":
        return shown
    if name == "lam_v" and value is None:
        return "λ_V = λ"
    if name == "iterations":
        return counted(value, "iteration")
    symbol = label.split()[-1]
    return (
        f"{symbol} = {shown}" if len(symbol) == 1 or "_" in symbol else f"{label.lower()} {shown}"
    )


def names_by_difference(runs: Sequence[Settings]) -> list[str]:
    """Name each run by the settings that it does not share with all the others."""
    effects = [{"start": None, "shuffle": True} | _in_effect(run) for run in runs]
    differing = [
        name for name in NAMES if len({effect[name] for effect in effects if name in effect}) > 1
    ]
    return [
        ", ".join(
            _phrase(name, effect[name])
            for name in differing or ("algorithm", "k", "lam")
            if name in effect
        )
        for effect in effects
    ]
