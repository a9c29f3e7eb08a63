"""The scenes in their order, the packs behind them, and the lecture as one file."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from mfdemo.data import bundled
from mfdemo.engine.algorithms import ALGORITHMS
from mfdemo.lessons.trials import Work
from mfdemo.render.deck import deck, packed
from mfdemo.render.lecture import by_hand, runs, studies
from mfdemo.render.lecture.material import Material


class Scene(NamedTuple):
    address: str
    number: str
    title: str
    pack: str


SCENES = (
    Scene("guess", "1", "A table with holes", "toy"),
    Scene("vectors", "2", "Two numbers each", "toy"),
    Scene("objective", "3", "One number to make small", "toy"),
    Scene("holdout", "4", "Hide some cells", "toy"),
    Scene("flight", "5", "Too little to go on", "toy"),
    Scene("overfitting", "6", "The same, at full size", "overfitting"),
    Scene("lambda", "7a", "Choosing λ", "lambda"),
    Scene("stopping", "7b", "Stopping early", "stopping"),
    Scene("test", "7c", "The sealed test", "test"),
    Scene("factors", "8a", "λ removes factors", "factors"),
    Scene("variance", "8b", "λ trades variance for bias", "variance"),
    Scene("descent", "8c", "An aside: double descent", "descent"),
    Scene("whether", "9", "How much, or whether?", "whether"),
    Scene("play", "10", "Your turn", "play"),
)
FIXED_PACKS = tuple(dict.fromkeys(scene.pack for scene in SCENES))


def pack(material: Material, name: str) -> Work[str]:
    """One of FIXED_PACKS, or free play's runs at one k, such as "sgd 16"."""
    if name == "toy":
        return packed(by_hand.pack())
    works: dict[str, Work[Any]] = {
        "overfitting": runs.over_lambda(material),
        "lambda": studies.lambda_curve(material),
        "stopping": runs.early_stopping(material),
        "test": studies.sealed_test(material),
        "factors": studies.factors(bundled.shared()),
        "variance": studies.bias_and_variance(),
        "descent": studies.double_descent(bundled.shared()),
        "whether": studies.how_much_or_whether(material),
        "play": runs.free_play(material),
    }
    algorithm, _, k = name.partition(" ")
    return packed((yield from works.get(name) or runs.at_one_k(material, algorithm, int(k))))


def is_pack(name: str) -> bool:
    return name in FIXED_PACKS or bool(re.fullmatch(rf"({'|'.join(ALGORITHMS)}) [1-9][0-9]?", name))


def pack_names(material: Material) -> Work[list[str]]:
    names = list(FIXED_PACKS)
    for algorithm in material.algorithms:
        right = yield from material.right(algorithm)
        names += [
            f"{algorithm} {k}" for k in dict.fromkeys([right.k, *runs.free_stops(right)["k"]])
        ]
    return names


def page(material: Material, packs: dict[str, str] | None = None) -> str:
    return deck("lecture.html", packs, scenes=SCENES, data=material.data, toy=by_hand)


def building(material: Material) -> Iterator[float | str | None]:
    """The share that is done, after each pack; then the file. None is a pause."""
    names, packs = (yield from pack_names(material)), {}
    for name in names:
        packs[name] = yield from pack(material, name)
        yield len(packs) / len(names)
    yield page(material, packs)
