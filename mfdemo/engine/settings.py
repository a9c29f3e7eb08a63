"""The one table of settings. It drives validation, the widgets and the link."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

FOLDS = 5


@dataclass(frozen=True)
class Spec:
    """What a setting is called, and what it may be."""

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


def setting(default: Any, label: str, help: str, *limits: float, **more: Any) -> Any:
    kind = more.pop("type", type(default))
    spec = Spec(label, help, kind, *limits, optional=default is None, **more)  # type: ignore[misc, arg-type]
    return field(default=default, metadata={"spec": spec})


def check_fields(settings: Any) -> None:
    for entry in fields(settings):
        if (value := getattr(settings, entry.name)) is not entry.default:
            checked = entry.metadata["spec"].check(entry.name, value)
            object.__setattr__(settings, entry.name, checked)


def specs_of(settings: Any) -> dict[str, Spec]:
    return {entry.name: entry.metadata["spec"] for entry in fields(settings)}


def _ladder(low: float, high: float, steps: tuple[float, ...] = (1, 2, 3, 5)) -> tuple[float, ...]:
    stops = (float(f"{step}e{power}") for power in range(-5, 4) for step in steps)
    return tuple(stop for stop in stops if low <= stop <= high)


_FINE = (1, 1.5, 2, 3, 5, 7)
_LAMBDAS = (0.0, *_ladder(1e-4, 5e-3), *_ladder(0.01, 1, _FINE), *_ladder(2, 100))
_SIGMAS = _ladder(0.01, 10, _FINE)
_SOLVERS = {"als": "ALS", "sgd": "SGD"}


class SplitSettings(NamedTuple):
    holdout: float
    test: float
    train_share: float
    seed: int
    fold: int | None


@dataclass(frozen=True)
class Settings:
    algorithm: str = setting(
        "als",
        "Algorithm",
        "ALS solves for one side exactly, then the other. SGD takes a small step for each play. "
        "PMF derives λ from beliefs about sizes. Bayesian PMF learns those beliefs and averages "
        "many models.",
        choices={**_SOLVERS, "pmf": "PMF", "bpmf": "BPMF"},
    )
    k: int = setting(
        16,
        "Factors k",
        "How many numbers describe each taste. More can learn more, and memorise more.",
        1,
        512,
        ladder=tuple(range(1, 65)),
    )
    lam: float = setting(
        0.15,
        "Regularisation λ",
        "The price of large factors. Too low and the model memorises; "
        "too high and it cannot learn.",
        0,
        1e12,
        ladder=_LAMBDAS,
    )
    eta: float = setting(
        0.02,
        "Learning rate η",
        "The size of each SGD step. Too small is slow; too large diverges.",
        1e-12,
        1e6,
        ladder=_ladder(1e-4, 1),
    )
    iterations: int = setting(
        20,
        "Iterations",
        "Passes over the training data. For Bayesian PMF, draws.",
        0,
        100_000,
        ladder=tuple(range(1, 201)),
    )
    biases: bool = setting(
        False,
        "Biases",
        "Give each listener and each item a level of its own, on top of the factors.",
    )
    penalty: str = setting(
        "per_play",
        "Penalty",
        "Per play multiplies λ by each row's number of training pairs. "
        "Per vector charges every row the same λ.",
        choices={"per_play": "Per play", "per_vector": "Per vector"},
    )
    lam_v: float | None = setting(
        None,
        "Item penalty λ_V",
        "A separate λ for the items, under the per-vector penalty.",
        0,
        1e12,
        ladder=_LAMBDAS,
        type=float,
    )
    solver: str = setting("als", "Fitted by", "PMF needs no solver of its own.", choices=_SOLVERS)
    sigma_u: float = setting(
        0.3,
        "Listener prior σ_U",
        "How large we believe listeners' factors are.",
        1e-6,
        1e6,
        ladder=_SIGMAS,
    )
    sigma_v: float = setting(
        0.3, "Item prior σ_V", "How large we believe items' factors are.", 1e-6, 1e6, ladder=_SIGMAS
    )
    sigma_r: float = setting(
        0.7, "Noise σ_R", "How noisy we believe each value is.", 1e-6, 1e6, ladder=_SIGMAS
    )
    patience: int | None = setting(
        None,
        "Early stopping patience",
        "Stop after this many iterations with no better holdout error, and keep the best model.",
        1,
        100_000,
        ladder=(1, 2, 3, 5, 10, 20),
        type=int,
    )
    half_sweeps: bool = setting(
        False,
        "Half-sweeps",
        "Under ALS, also take a step after the listeners are solved, before the items are.",
    )
    train_share: float = setting(
        1.0,
        "Training share",
        "Use only this share of the training pairs. The holdout stays the same.",
        0.01,
        1,
        ladder=(0.1, 0.25, 0.5, 0.75, 1.0),
    )
    holdout: float = setting(
        0.2,
        "Holdout share",
        "Pairs hidden from training, to tune on.",
        0,
        0.9,
        ladder=(0.05, 0.1, 0.2, 0.3, 0.4, 0.5),
    )
    test: float = setting(
        0.1,
        "Sealed test share",
        "Pairs hidden from training and tuning, to report on.",
        0,
        0.9,
        ladder=(0.0, 0.05, 0.1, 0.2, 0.3),
    )
    seed: int = setting(0, "Seed", "Decides the split, the start and SGD's order.", 0, 2**32 - 1)
    fold: int | None = setting(
        None,
        "Fold",
        "Hold out this fifth of the unsealed pairs, for cross-validation.",
        0,
        FOLDS - 1,
        type=int,
    )

    def __post_init__(self) -> None:
        check_fields(self)
        if self.holdout + self.test >= 1:
            raise ValueError("holdout and test must add up to less than 1, to leave some to train.")
        if self.patience and not self.holdout and self.fold is None:
            raise ValueError("patience watches the holdout error, so holdout must be above 0.")

    def but(self, **changes: Any) -> "Settings":
        """A copy with some settings changed."""
        for name in changes.keys() - SPECS.keys():
            raise ValueError(f"There is no setting {name!r}. The settings are {', '.join(SPECS)}.")
        return replace(self, **changes)

    def with_lambda(self, lam: float) -> "Settings":
        """The same settings with λ on both sides. PMF gets there through its priors."""
        if self.algorithm != "pmf":
            return self.but(lam=lam, lam_v=None)
        lam = SPECS["lam"].check("lam", lam)
        sigma = float(np.clip(self.sigma_r / max(lam, 1e-30) ** 0.5, 1e-6, 1e6))
        return self.but(sigma_u=sigma, sigma_v=sigma)

    def uses(self, name: str) -> bool:
        """Whether a setting has any effect, given the others."""
        plain = self.algorithm in _SOLVERS
        return {
            "lam": plain,
            "penalty": plain,
            "lam_v": plain and not self.per_play,
            "eta": self.method == "sgd",
            "half_sweeps": self.method == "als",
            "biases": self.algorithm != "bpmf",
            **dict.fromkeys(("solver", "sigma_u", "sigma_v", "sigma_r"), self.algorithm == "pmf"),
        }.get(name, True)

    def in_effect(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in SPECS if self.uses(name)}

    @property
    def method(self) -> str:
        """What does the fitting: "als", "sgd" or "bpmf"."""
        return self.solver if self.algorithm == "pmf" else self.algorithm

    @property
    def per_play(self) -> bool:
        return self.penalty == "per_play" and self.algorithm != "pmf"

    @property
    def lambdas(self) -> tuple[float, float]:
        """(λ_U, λ_V). PMF's most probable factors minimise J with λ = σ_R² / σ²."""
        if self.algorithm == "pmf":
            return (self.sigma_r / self.sigma_u) ** 2, (self.sigma_r / self.sigma_v) ** 2
        return self.lam, self.lam if self.per_play or self.lam_v is None else self.lam_v

    @property
    def split(self) -> SplitSettings:
        return SplitSettings(self.holdout, self.test, self.train_share, self.seed, self.fold)


SPECS = specs_of(Settings)
DEFAULTS = Settings()
