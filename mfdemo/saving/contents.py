"""A run as plain text and arrays, and back.

The kernels check no index, so everything that is read is checked here first.
"""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mfdemo.data.columns import checked_values, holdout_at
from mfdemo.data.dataset import About, Data
from mfdemo.engine.model import Factors, Model, Posterior, Side
from mfdemo.engine.settings import DEFAULTS, SPECS, Settings
from mfdemo.engine.split import Part, Split, split_as
from mfdemo.engine.supplied import Start, Update
from mfdemo.engine.training import Diverged, Measures, Step
from mfdemo.kernels.lanes import in_lanes
from mfdemo.runs import Trained
from mfdemo.saving.archive import Arrays, Manifest

_LABELS = ("listeners", "items", "names", "genres", "tastes")
_CURVE = ("iteration", "train", "holdout", "fit", "penalty", "seconds", "best")


def pack(run: Trained) -> tuple[Manifest, Arrays]:
    data, settings, model = run.data, run.settings, run.model
    labels = {name: getattr(data, name) for name in _LABELS}
    manifest = {
        "data": {name: None if ids is None else ids.tolist() for name, ids in labels.items()}
        | {
            "kind": data.kind,
            "about": asdict(data.about),
            "merged": data.merged,
            "notes": data.notes,
        },
        "settings": {name: getattr(settings, name) for name in (*SPECS, "shuffle")},
        "update": settings.update.name if settings.update else None,
        "own_holdout": settings.own_holdout is not None,
        "offset": model.factors.offset,
        "biased": model.factors.biased,
        "noise": model.noise if isinstance(model, Posterior) else None,
        "diverged": run.diverged.args if run.diverged else None,
    }
    arrays = {
        "pair_listeners": data.pair_listeners,
        "pair_items": data.pair_items,
        "values": data.values,
        "parts": run.split.parts,
        "curve": np.array([[getattr(step, name) for name in _CURVE] for step in run.curve], float),
        "U": np.stack([draw.U for draw in model.draws]),
        "V": np.stack([draw.V for draw in model.draws]),
        "listener_biases": model.factors.listeners.biases,
        "item_biases": model.factors.items.biases,
    }
    if model.solved_against is not model.factors.items:
        arrays["earlier_V"] = model.solved_against.lanes[:, : settings.k]
        arrays["earlier_item_biases"] = model.solved_against.biases
    if data.appended:
        arrays["appended"] = np.array([data.appended])
    if settings.start:
        arrays |= {"start_U": settings.start.U, "start_V": settings.start.V}
    return manifest, arrays


def unpack(manifest: Manifest, arrays: Arrays) -> Trained:
    data = _data(manifest["data"], arrays)
    parts = _numbers(arrays, "parts", len(data), len(Part)).astype(np.int8)
    settings = _settings(manifest, arrays, data, parts)
    split, model = _split(data, parts, settings), _model(manifest, arrays, data, settings.k)
    rows = _shaped(arrays, "curve", None, len(_CURVE)).tolist()
    curve = tuple(Measures(*row[:-1], int(row[-1])) for row in _with_whole_steps(rows))  # type: ignore[call-arg]
    _require(
        all(0 <= step.best <= at for at, step in enumerate(curve)), "its history is out of order"
    )
    kept = curve[curve[-1].best if settings.patience else -1]
    step = Step(**vars(kept), model=model, metric=settings.method.metric.name)
    diverged = Diverged(*manifest["diverged"]) if manifest["diverged"] else None
    return Trained(data, settings, split, curve, step, diverged)


def _with_whole_steps(rows: list[list[Any]]) -> list[list[Any]]:
    return [[int(step) if step % 1 == 0 else step, *rest] for step, *rest in rows]


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise ValueError(problem)


def _shaped(arrays: Arrays, name: str, *shape: int | None) -> NDArray[Any]:
    """None stands for any length but 0."""
    array = arrays[name]
    fits = all(wanted in (None, has) for wanted, has in zip(shape, array.shape, strict=False))
    _require(fits and array.ndim == len(shape) and array.size, f"{name} has the wrong shape")
    return array


def _finite(arrays: Arrays, name: str, *shape: int | None) -> NDArray[Any]:
    array = _shaped(arrays, name, *shape)
    _require(np.isfinite(array).all(), f"{name} holds NaN or infinity")
    return array


def _numbers(arrays: Arrays, name: str, length: int, below: int) -> NDArray[Any]:
    array = _shaped(arrays, name, length)
    in_range = array.dtype.kind == "i" and 0 <= array.min() <= array.max() < below
    _require(in_range, f"{name} holds a number that is out of range")
    return array.astype(np.int32)


def _texts(saved: Manifest, name: str, like: str) -> pd.Index:
    texts = saved[name]
    sound = isinstance(texts, list) and all(isinstance(text, str) for text in texts)
    _require(sound and len(texts) == len(saved[like]), f"its {name} are not one text each")
    return pd.Index(texts)


def _data(saved: Manifest, arrays: Arrays) -> Data:
    listeners, items = _texts(saved, "listeners", "listeners"), _texts(saved, "items", "items")
    _require(listeners.is_unique and items.is_unique, "an id is there twice")
    _require(saved["kind"] in ("plays", "ratings"), "its values are neither plays nor ratings")
    values = checked_values(_shaped(arrays, "values", None), saved["kind"], "its values")
    appended = _numbers(arrays, "appended", 1, len(values))[0] if "appended" in arrays else 0
    return Data(
        listeners,
        items,
        _numbers(arrays, "pair_listeners", len(values), len(listeners)),
        _numbers(arrays, "pair_items", len(values), len(items)),
        values,
        saved["kind"],
        names=_texts(saved, "names", "items"),
        genres=_texts(saved, "genres", "items") if saved["genres"] else None,
        tastes=_texts(saved, "tastes", "listeners") if saved["tastes"] else None,
        about=About(**saved["about"]),
        merged=int(saved["merged"]),
        notes=tuple(map(str, saved["notes"])),
        appended=int(appended),
    )


def _settings(manifest: Manifest, arrays: Arrays, data: Data, parts: NDArray[Any]) -> Settings:
    supplied: dict[str, Any] = {"start": None, "update": None, "own_holdout": None}
    if "start_U" in arrays:
        k = manifest["settings"]["k"]
        U = _finite(arrays, "start_U", len(data.listeners), k)
        V = _finite(arrays, "start_V", len(data.items), k)
        supplied["start"] = Start(U.astype(float), V.astype(float))
    if manifest["update"] is not None:
        supplied["update"] = Update(str(manifest["update"]), None)
    if manifest["own_holdout"]:
        supplied["own_holdout"] = holdout_at(data, np.flatnonzero(parts == Part.HOLDOUT))
    return DEFAULTS.but(**manifest["settings"] | supplied)


def _split(data: Data, parts: NDArray[Any], settings: Settings) -> Split:
    """As it was saved, however a later release may deal the pairs."""
    split = split_as(data.pairs, parts, settings.seed)
    counts = split.train.listener_counts, split.train.item_counts
    _require(all(side.all() for side in counts), "a listener or an item has no training pair")
    return split


def _model(manifest: Manifest, arrays: Arrays, data: Data, k: int) -> Model:
    def side(vectors: NDArray[Any], biases: str) -> Side:
        return Side(in_lanes(vectors), _finite(arrays, biases, len(vectors)).astype(np.float32))

    Us = _finite(arrays, "U", None, len(data.listeners), k)
    Vs = _finite(arrays, "V", len(Us), len(data.items), k)
    rest = k, float(manifest["offset"]), bool(manifest["biased"])
    draws = tuple(
        Factors(side(U, "listener_biases"), side(V, "item_biases"), *rest)
        for U, V in zip(Us, Vs, strict=True)
    )
    if manifest["noise"] is not None:
        return Posterior.of_draws(draws, float(manifest["noise"]))
    if "earlier_V" not in arrays:
        return Model.of(draws[-1])
    earlier = side(_finite(arrays, "earlier_V", len(data.items), k), "earlier_item_biases")
    earlier.lanes.flags.writeable = earlier.biases.flags.writeable = False  # as kernels expect
    return Model(draws[-1], earlier)
