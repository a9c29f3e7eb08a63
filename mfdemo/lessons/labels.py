"""Short names for runs."""

from collections.abc import Sequence
from typing import Any

from mfdemo.engine.settings import SPECS, Settings


def shown_value(name: str, value: Any) -> str:
    if value is None or isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, str):
        return SPECS[name].choices[value]
    if name in ("train_share", "holdout", "test", "observed"):
        return f"{value:.0%}"
    return str(value) if isinstance(value, int) else f"{value:.4g}"


def _phrase(name: str, value: Any) -> str:
    label, shown = SPECS[name].label, shown_value(name, value)
    if name == "algorithm":
        return shown
    symbol = label.split()[-1]
    return (
        f"{symbol} = {shown}" if len(symbol) == 1 or "_" in symbol else f"{label.lower()} {shown}"
    )


def names_by_difference(runs: Sequence[Settings]) -> list[str]:
    """Name each run by the settings that it does not share with all the others."""
    effects = [run.in_effect() for run in runs]
    differing = [
        name for name in SPECS if len({effect[name] for effect in effects if name in effect}) > 1
    ]
    return [
        ", ".join(
            _phrase(name, effect[name])
            for name in differing or ("algorithm", "k", "lam")
            if name in effect
        )
        for effect in effects
    ]
