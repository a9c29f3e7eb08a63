"""The one table of settings. It drives validation, the widgets and the link."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from mfdemo.engine import own_update
from mfdemo.engine.algorithms import ALGORITHMS
from mfdemo.engine.algorithms.pmf import SOLVERS
from mfdemo.engine.record import Algorithm, Method
from mfdemo.engine.spec import FINE, Spec, check_fields, ladder, setting, specs_of
from mfdemo.engine.split import FOLDS, USUAL_HOLDOUT, SplitSettings
from mfdemo.engine.supplied import Holdout, Start, Update

_LAMBDAS = (0.0, *ladder(1e-4, 5e-3), *ladder(0.01, 1, FINE), *ladder(2, 100))
_SIGMAS = ladder(0.01, 10, FINE)
_EVERYONES = ("algorithm", "k", "iterations", "patience", *SplitSettings._fields)


@dataclass(frozen=True)
class Settings:
    algorithm: str = setting(
        "als",
        "Algorithm",
        " ".join(record.about for record in ALGORITHMS.values()),
        choices={name: record.label for name, record in ALGORITHMS.items()},
    )
    k: int = setting(
        16,
        "Factors k",
        "How many numbers describe each taste. More can learn more, and memorise more.",
        (1, 512),
        ladder=tuple(range(1, 65)),
    )
    lam: float = setting(
        0.15,
        "Regularisation λ",
        "The price of large factors. Too low and the model memorises; "
        "too high and it cannot learn.",
        (0, 1e12),
        ladder=_LAMBDAS,
    )
    eta: float = setting(
        0.02,
        "Learning rate η",
        "The size of each SGD step. Too small is slow; too large diverges.",
        (1e-12, 1e6),
        ladder=ladder(1e-4, 1),
    )
    alpha: float = setting(
        1.0,
        "Confidence α",
        "How much more a play counts than a blank: its weight is 1 + α·r.",
        (0, 1e6),
        ladder=ladder(0.01, 100, (1, 2, 5)),
    )
    iterations: int = setting(
        20,
        "Iterations",
        "Passes over the training data. For Bayesian PMF, draws.",
        (0, 100_000),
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
        (0, 1e12),
        ladder=_LAMBDAS,
        type=float,
    )
    solver: str = setting(
        "als",
        "Fitted by",
        "PMF needs no solver of its own.",
        choices={n: ALGORITHMS[n].label for n in SOLVERS},
    )
    sigma_u: float = setting(
        0.3,
        "Listener prior σ_U",
        "How large we believe listeners' factors are.",
        (1e-6, 1e6),
        ladder=_SIGMAS,
    )
    sigma_v: float = setting(
        0.3,
        "Item prior σ_V",
        "How large we believe items' factors are.",
        (1e-6, 1e6),
        ladder=_SIGMAS,
    )
    sigma_r: float = setting(
        0.7, "Noise σ_R", "How noisy we believe each value is.", (1e-6, 1e6), ladder=_SIGMAS
    )
    patience: int | None = setting(
        None,
        "Early stopping patience",
        "Stop after this many iterations with no gain on the holdout, and keep the best model.",
        (1, 100_000),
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
        (0.01, 1),
        ladder=(0.1, 0.25, 0.5, 0.75, 1.0),
    )
    holdout: float = setting(
        USUAL_HOLDOUT,
        "Holdout share",
        "Pairs hidden from training, to tune on.",
        (0, 0.9),
        ladder=(0.05, 0.1, 0.2, 0.3, 0.4, 0.5),
    )
    test: float = setting(
        0.1,
        "Sealed test share",
        "Pairs hidden from training and tuning, to report on.",
        (0, 0.9),
        ladder=(0.0, 0.05, 0.1, 0.2, 0.3),
    )
    seed: int = setting(0, "Seed", "Decides the split, the start and SGD's order.", (0, 2**32 - 1))
    fold: int | None = setting(
        None,
        "Fold",
        "Hold out this fifth of the unsealed pairs, for cross-validation.",
        (0, FOLDS - 1),
        type=int,
    )
    # Only a caller in Python can give these, so they have no widget and no place in a link.
    own_holdout: Holdout | None = None
    start: Start | None = None
    update: Update | None = None
    shuffle: bool = True

    def __post_init__(self) -> None:
        check_fields(self, except_for=("algorithm",) if self.update else ())
        if self.start and self.k != self.start.U.shape[1]:
            raise ValueError(f"start has {self.start.U.shape[1]} factors, so k can't be {self.k}.")
        if self.update and self.biases:
            raise ValueError("Your own update returns only U and V, so biases must be False.")
        if self.own_holdout and self.fold is not None:
            raise ValueError("Folds choose their own pairs, so they can't use your holdout.")
        if self.holdout + self.test >= 1:
            raise ValueError("holdout and test must add up to less than 1, to leave some to train.")
        if self.patience and not self.holdout and self.fold is None:
            raise ValueError("patience watches the holdout, so holdout must be above 0.")

    def but(self, **changes: Any) -> "Settings":
        """A copy with some settings changed."""
        require_known(changes.keys() - {"own_holdout", "update"})
        if "algorithm" in changes:
            changes.setdefault("update", None)
        return replace(self, **changes)

    def with_lambda(self, lam: float) -> "Settings":
        """The same settings with λ on both sides. PMF gets there through its priors."""
        return self.record.with_lambda(self, SPECS["lam"].check("lam", lam))

    def uses(self, name: str) -> bool:
        """Whether a setting has any effect, given the others."""
        if name == "lam_v" and self.per_play:
            return False
        return name in _EVERYONES or name in self.record.settings or name in self.method.settings

    def in_effect(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in SPECS if self.uses(name)}

    @property
    def identity(self) -> tuple[Any, ...]:
        """Equal for settings that give the same run."""
        return *self.in_effect().items(), self.own_holdout, self.start, self.update, self.shuffle

    def keys(self) -> list[str]:
        """With `__getitem__`, this makes `train(data, **run.settings)` work."""
        given = {"start": self.start, "shuffle": not self.shuffle}
        return [*self.in_effect(), *(name for name in given if given[name])]

    def __getitem__(self, name: str) -> Any:
        """A setting as `train` takes it."""
        if name == "algorithm" and self.update:
            return self.update.function or self.update
        if name == "holdout" and self.own_holdout:
            return self.own_holdout.table.copy()
        if name == "start" and self.start:
            return self.start.U, self.start.V
        return vars(self)[name]

    def __repr__(self) -> str:
        shown = {name: getattr(self, name) for name in self.keys()}
        if self.update:
            shown["algorithm"] = self.update.name
        if self.own_holdout:
            shown["holdout"] = self.own_holdout
        return f"Settings({', '.join(f'{name}={value!r}' for name, value in shown.items())})"

    def spec(self, name: str) -> Spec:
        """With the slider's stops that suit this algorithm."""
        return replace(SPECS[name], ladder=self.record.ladders.get(name, SPECS[name].ladder))

    @property
    def record(self) -> Algorithm:
        return own_update.RECORD if self.update else ALGORITHMS[self.algorithm]

    @property
    def method(self) -> Method:
        return self.record.method(self)

    @property
    def per_play(self) -> bool:
        return self.penalty == "per_play" and self.uses("penalty")

    @property
    def lambdas(self) -> tuple[float, float]:
        """(λ_U, λ_V)"""
        return self.record.lambdas(self)

    @property
    def split(self) -> SplitSettings:
        return SplitSettings(
            self.holdout, self.test, self.train_share, self.seed, self.fold, self.own_holdout
        )


SPECS = specs_of(Settings)
NAMES = (*SPECS, "start", "shuffle")  # that `train` takes
DEFAULTS = Settings()


def require_known(names: Iterable[str]) -> None:
    if unknown := sorted(set(names).difference(NAMES)):
        raise ValueError(
            f"There is no setting {unknown[0]!r}. The settings are {', '.join(NAMES)}."
        )


def defaults_for(algorithm: str) -> Settings:
    plain = DEFAULTS.but(algorithm=algorithm)
    return plain.but(**plain.record.defaults)
