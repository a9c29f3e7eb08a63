"""Long work that goes forward only while someone asks for it.

No thread runs in the background: to cancel a job, stop advancing it.
"""

from collections.abc import Iterator
from threading import Lock
from time import perf_counter
from typing import Generic, TypeVar

from mfdemo.data.dataset import Data
from mfdemo.engine.model import Model, Side
from mfdemo.engine.settings import Settings
from mfdemo.pausing import checkpoint, watched_by
from mfdemo.runs import Trained, train_stepwise
from mfdemo.ui import budget, sizes, turns

Result = TypeVar("Result")


class Job(Generic[Result]):
    """Collects what `work` yields. It yields None wherever it can pause with nothing new."""

    def __init__(self, work: Iterator[Result | None], working_bytes: int = 0) -> None:
        self._claim: budget.Claim | None = budget.claim(working_bytes, passing=True)
        self.results: list[Result] = []
        self.done = False
        self._work, self._lock = work, Lock()
        self._failure: Exception | None = None

    def advance(self, seconds: float) -> None:
        """Work until the first pause after `seconds`."""
        deadline = perf_counter() + turns.allowance(seconds)
        while not self.done:
            # Visitors with the same settings share a job, so none may interrupt it from inside.
            with self._lock, watched_by(None):
                if self._claim:
                    self._claim.renew()
                if self._failure:
                    raise self._failure
                try:
                    result = next(self._work)
                except StopIteration:
                    self.done, self._claim = True, None
                except Exception as error:
                    self._failure, self._claim = error, None
                    raise
                else:
                    if result is not None:
                        self.results.append(result)
            checkpoint()
            if perf_counter() >= deadline:
                return


class Recording:
    """A run so far, with the model of every step for as long as those are small enough to keep.

    A run is deterministic, so `replay` can bring back the models that were let go.
    """

    def __init__(self, data: Data, settings: Settings, room: int) -> None:
        """`room` is how many bytes of earlier models to keep."""
        self.data, self.settings = data, settings
        # Large data keeps one split, which its upload has claimed already.
        extra = sizes.split(data) if data.splits_kept > 1 else 0
        self._split_claim = budget.claim(extra, shared_as=(id(data), settings.split))
        kept = sizes.model(data, settings) + room
        self._claim = budget.claim(kept + sizes.training(data, settings))  # all, or nothing
        self._claim.size = kept
        self._tape = _Tape()
        work = self._tape.record(data, settings, room)
        self._job: Job[None] = Job(work, sizes.training(data, settings))
        self._job.advance(0)

    @property
    def run(self) -> Trained:
        return self._tape.latest[0]

    @property
    def newest(self) -> tuple[int, Model]:
        run, model = self._tape.latest
        return len(run.curve) - 1, model

    @property
    def done(self) -> bool:
        return self._job.done

    def advance(self, seconds: float) -> None:
        self._job.advance(seconds)

    def kept(self) -> dict[int, Model]:
        """The models at hand, by their position among the steps."""
        run, newest = self._tape.latest
        early = dict(enumerate(self._tape.models[: len(run.curve)]))
        return early | {len(run.curve) - 1: newest, run.position: run.model}

    def replay(self) -> Iterator[tuple[int, Model]]:
        for step, run in train_stepwise(self.data, self.settings):
            yield len(run.curve) - 1, step.model

    def claim_for_replay(self) -> budget.Claim:
        size = sizes.model(self.data, self.settings) + sizes.training(self.data, self.settings)
        return budget.claim(size, passing=True)


class _Tape:
    """Apart from Recording so that no cycle keeps a cancelled run's arrays alive."""

    latest: tuple[Trained, Model]

    def __init__(self) -> None:
        self.models: list[Model] = []

    def record(self, data: Data, settings: Settings, room: int) -> Iterator[None]:
        held: set[Side] = set()
        for step, run in train_stepwise(data, settings):
            if room >= 0 and not run.diverged:
                room -= sum(side.nbytes for side in step.model.sides - held)
                if room >= 0:
                    held |= step.model.sides
                    self.models.append(step.model)
            self.latest = run, step.model
            yield None
