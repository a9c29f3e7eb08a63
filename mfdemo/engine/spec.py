"""What a setting is called and what it may be: enough to check it, and to draw its widget."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

import numpy as np

FINE = (1, 1.5, 2, 3, 5, 7)


@dataclass(frozen=True)
class Spec:
    label: str
    help: str
    type: type
    low: float = 0
    high: float = 0
    ladder: tuple[float, ...] = ()  # the slider's stops; the page stays between its ends
    choices: Mapping[str, str] = field(default_factory=dict)  # value → label
    optional: bool = False

    def check(self, name: str, value: Any) -> Any:
        """The value in its plain Python type, or a ValueError that says what is allowed."""
        if value is None and self.optional:
            return None
        is_flag = isinstance(value, bool | np.bool_)
        if self.type is str:
            valid = isinstance(value, str) and value in self.choices
            wanted = "one of " + ", ".join(map(repr, self.choices))
        elif self.type is bool:
            valid, wanted = is_flag, "True or False"
        else:
            kind, noun = (Integral, "whole number") if self.type is int else (Real, "number")
            valid = isinstance(value, kind) and not is_flag and self.low <= value <= self.high  # type: ignore[operator]
            wanted = f"a {noun} from {self.low:,.12g} to {self.high:,.12g}"
        if not valid:
            raise ValueError(f"{name} must be {wanted}, not {value!r}.")
        return self.type(value)


def setting(
    default: Any, label: str, help: str, limits: tuple[float, ...] = (), **more: Any
) -> Any:
    kind = more.pop("type", type(default))
    spec = Spec(label, help, kind, *limits, optional=default is None, **more)  # type: ignore[misc, arg-type]
    return field(default=default, metadata={"spec": spec})


def check_fields(settings: Any, except_for: tuple[str, ...] = ()) -> None:
    for entry in fields(settings):
        value = getattr(settings, entry.name)
        if value is not entry.default and entry.metadata and entry.name not in except_for:
            checked = entry.metadata["spec"].check(entry.name, value)
            object.__setattr__(settings, entry.name, checked)


def specs_of(settings: Any) -> dict[str, Spec]:
    return {entry.name: entry.metadata["spec"] for entry in fields(settings) if entry.metadata}


def ladder(low: float, high: float, steps: tuple[float, ...] = (1, 2, 3, 5)) -> tuple[float, ...]:
    """Round numbers, about evenly spaced on a logarithmic scale."""
    stops = (float(f"{step}e{power}") for power in range(-12, 13) for step in steps)
    return tuple(stop for stop in stops if low <= stop <= high)


def nearest(stops: Sequence[float], value: float) -> int:
    """The position of the stop that is nearest on a logarithmic scale."""
    return int(np.abs(np.log(np.maximum(stops, 1e-30) / max(value, 1e-30))).argmin())
