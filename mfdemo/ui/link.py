"""The state that lives in the URL. Pure functions: no Streamlit."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from mfdemo.data.laboratory import Laboratory
from mfdemo.engine.settings import DEFAULTS, SPECS, Settings, defaults_for
from mfdemo.engine.spec import Spec, specs_of
from mfdemo.recommend.lists import OWN, WITH_SECOND_MODEL

BUILT_IN = ("simulated", "lastfm", "lab")
_ALWAYS = ("algorithm", "k", "lam", "eta", "alpha", "iterations", "seed")
_SETTINGS = {name: spec for name, spec in SPECS.items() if name != "fold"}
_LAB = {f"lab_{name}": spec for name, spec in specs_of(Laboratory).items()}
_PICKS = ("most", "some", "least")
_KEYS = (*_SETTINGS, *_LAB, *_PICKS, "data", "listener", "order", "view", "cv")
_FLAGS = {"true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True)
class Link:
    settings: Settings = DEFAULTS
    source: str = BUILT_IN[0]  # or "upload" or "room", which say nothing of what they hold
    lab: Laboratory = field(default_factory=Laboratory)
    listener: str | None = None
    order: str | None = None
    view: str | None = None
    cv: bool = False
    picks: Mapping[int, tuple[int, ...]] = field(default_factory=dict)  # a level → item numbers


def write(link: Link) -> dict[str, str]:
    query: dict[str, Any] = {"view": link.view, "data": link.source}
    usual = defaults_for(link.settings.algorithm)
    for name in _SETTINGS:
        value = getattr(link.settings, name)
        if link.settings.uses(name) and (name in _ALWAYS or value != usual[name]):
            query[name] = value
    if link.source == "lab":
        query |= {key: getattr(link.lab, key.removeprefix("lab_")) for key in _LAB}
    query["order"] = link.order
    query["cv"] = link.cv or None
    if link.source in BUILT_IN:
        query["listener"] = link.listener
        query |= {
            key: "-".join(map(str, link.picks.get(n, ()))) or None for n, key in enumerate(_PICKS)
        }
    return {key: _text(value) for key, value in query.items() if value is not None}


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def read(query: Mapping[str, str]) -> tuple[Link, list[str]]:
    """The link's state, and a sentence for each value that fell back to its default."""
    complaints = []

    def accept(key: str, spec: Spec, default: Any) -> Any:
        try:
            return _value(key, spec, query[key]) if key in query else default
        except ValueError:
            used = "the default" if default is None else f"the default, {_text(default)},"
            complaints.append(
                f"The link's {key} = “{query[key][:30]}” is not allowed, so {used} is used."
            )
            return default

    def one_of(options: tuple[str, ...]) -> Spec:
        return Spec("", "", str, choices=dict.fromkeys(options, ""))

    plain = Laboratory()
    usual = defaults_for(accept("algorithm", SPECS["algorithm"], DEFAULTS.algorithm))
    settings = Settings(
        **{name: accept(name, spec, usual[name]) for name, spec in _SETTINGS.items()}
    )
    lab = Laboratory(
        **{key[4:]: accept(key, spec, getattr(plain, key[4:])) for key, spec in _LAB.items()}
    )
    source = accept("data", one_of((*BUILT_IN, "upload", "room")), BUILT_IN[0])
    order = accept("order", one_of((OWN, *WITH_SECOND_MODEL)), None)
    cv, picks = accept("cv", Spec("", "", bool), False), {}
    for level, key in enumerate(_PICKS):
        if re.fullmatch(r"[0-9]{1,9}(-[0-9]{1,9})*", query.get(key, "")):
            picks[level] = tuple(map(int, query[key].split("-")))
        elif key in query:
            complaints.append(f"The link's {key} = “{query[key][:30]}” is no list of item numbers.")
    complaints += [_unknown(key) for key in query if key not in _KEYS][:3]
    linked = Link(settings, source, lab, query.get("listener"), order, query.get("view"), cv, picks)
    return linked, list(dict.fromkeys(complaints))


def _unknown(key: str) -> str:
    near = get_close_matches(key.lower(), _KEYS, n=1)
    hint = f" Did you mean “{near[0]}”?" if near else ""
    return f"The link's “{key[:30]}” is not a setting, so it is ignored.{hint}"


def _value(name: str, spec: Spec, text: str) -> Any:
    value = spec.check(name, _FLAGS.get(text.lower()) if spec.type is bool else spec.type(text))
    # Whatever sets the amount of work, or of data, stays within the sliders' range.
    bounded = spec.ladder and (spec.type is int or name in ("holdout", "test"))
    if bounded and not spec.ladder[0] <= value <= spec.ladder[-1]:
        raise ValueError(name)
    return value
