"""All that the rest of mfdemo knows about an algorithm."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from mfdemo.engine.metrics import RMSE, Metric
from mfdemo.engine.model import Factors, Model, Side, start
from mfdemo.engine.objective import Marker, usual_lambda
from mfdemo.engine.pairs import Pairs
from mfdemo.engine.split import Split, Stream
from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.kernels.rows import Rows

if TYPE_CHECKING:  # the settings list the algorithms, so these can't import them to run
    from mfdemo.engine.settings import Settings

Models = Iterator[tuple[float, Model]]  # from iteration 0 on, without end


class Diverged(ArithmeticError):
    """Training blew up. When `train` raises this, `run` and `history` hold the steps before."""

    run: Any = None
    history: Any = None

    def __init__(self, iteration: float, cause: str, remedy: str) -> None:
        super().__init__(iteration, cause, remedy)
        self.iteration, self.cause, self.remedy = iteration, cause, remedy

    def __str__(self) -> str:
        remedy = self.remedy[0].upper() + self.remedy[1:]
        return f"Training diverged at step {self.iteration:g}: {self.cause}. {remedy}."


@dataclass(frozen=True)
class Method:
    """A way of fitting factors."""

    models: Callable[[Split, Settings], Models]
    marker: Callable[[Split, Settings], Marker]
    fold_in: Callable[[Model, Rows, Split, Settings], Model]  # a model of new listeners
    textbook: Callable[..., Any]
    # From the trained model, and a listener's row: each of their plays' part of each item's score.
    explain: Callable[[Model, Rows, int, Ints, Split, Settings], Floats]
    rest: str  # what else is in a score, besides those parts
    metric: Metric = RMSE
    first_guess: Callable[[Pairs], dict[str, Any]] = lambda _: {}  # where tuning starts
    usual_lambda: Callable[[Pairs, Settings], float] = usual_lambda
    tuned: tuple[str, ...] = ()  # settings that tuning varies, besides biases, k and λ
    bears_no_lambda: bool = False  # at λ = 0 it overfits, and does not fall apart
    settings: tuple[str, ...] = ()  # that belong to the method, whichever algorithm uses it
    why_no: Mapping[str, str] = field(default_factory=dict)  # a setting → why it has none
    brief: str = ""  # how it fits, in three words or so
    step_word: str = "Iteration"
    divergence: Callable[[Settings], tuple[str, str]] = lambda _: (
        "the factors grew without limit",
        "raise λ or lower k",
    )
    one_core: bool = False  # it leaves a core free, to mark one model while it makes the next
    draws_kept: Callable[[int], int] = lambda size: 1  # in one model, given the bytes of each

    @property
    def predicts_amounts(self) -> bool:
        """Whether u·v stands for plays or a rating: "how much", and not "whether"."""
        return self.metric is RMSE

    @property
    def has_lambda(self) -> bool:
        return "lam" not in self.why_no


@dataclass(frozen=True)
class Algorithm:
    """What a user chooses: a method, and the settings that regularise it."""

    name: str
    label: str
    place: int  # among the others on the page
    about: str
    method: Callable[[Settings], Method]
    folded: bool = False  # behind "More", on the page
    settings: tuple[str, ...] = ("biases", "lam", "penalty", "lam_v")
    defaults: Mapping[str, Any] = field(default_factory=dict)  # where they are its own
    ladders: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # likewise, for sliders
    controls: tuple[str, ...] = ("lam",)  # the sidebar's place for λ holds these
    lambdas: Callable[[Settings], tuple[float, float]] = lambda s: (
        s.lam,
        s.lam if s.per_play or s.lam_v is None else s.lam_v,
    )
    with_lambda: Callable[[Settings, float], Settings] = lambda s, lam: s.but(lam=lam, lam_v=None)


def first_factors(split: Split, settings: Settings) -> Factors:
    biased = settings.biases and settings.uses("biases")
    if given := settings.start:
        offset = split.train.mean if biased else 0.0
        return Factors(Side.of(given.U), Side.of(given.V), settings.k, offset, biased)
    return start(split.train, settings.k, biased, Stream.START.rng(settings.seed))
