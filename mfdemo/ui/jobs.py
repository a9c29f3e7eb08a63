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
from mfdemo.runs import Trained, train_stepwise

Result = TypeVar("Result")

KEPT_BYTES = 10_000_000  # of earlier models, for each recording


class Job(Generic[Result]):
    """Collects what `work` yields. It yields None wherever it can pause with nothing new."""

    def __init__(self, work: Iterator[Result | None]) -> None:
        self.results: list[Result] = []
        self.done = False
        self._work, self._lock = work, Lock()
        self._failure: Exception | None = None

    def advance(self, seconds: float) -> None:
        """Work until the first pause after `seconds`."""
        deadline = perf_counter() + seconds
        while not self.done:
            with self._lock:  # visitors with the same settings share a job
                if self._failure:
                    raise self._failure
                try:
                    result = next(self._work)
                except StopIteration:
                    self.done = True
                except Exception as error:
                    self._failure = error
                    raise
                else:
                    if result is not None:
                        self.results.append(result)
            if perf_counter() >= deadline:
                return


class Recording:
    """A run so far, with the model of every step for as long as those are small enough to keep.

    A run is deterministic, so `replay` can bring back the models that were let go.
    """

    def __init__(self, data: Data, settings: Settings) -> None:
        self.data, self.settings = data, settings
        self._tape = _Tape()
        self._job: Job[None] = Job(self._tape.record(data, settings))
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

    def model_at(self, position: int) -> Model:
        kept = self.kept().get(position)
        return kept or next(model for at, model in self.replay() if at == position)


class _Tape:
    """Apart from Recording so that no cycle keeps a cancelled run's arrays alive."""

    latest: tuple[Trained, Model]

    def __init__(self) -> None:
        self.models: list[Model] = []

    def record(self, data: Data, settings: Settings) -> Iterator[None]:
        held: set[Side] = set()
        room = KEPT_BYTES
        for step, run in train_stepwise(data, settings):
            if room >= 0 and not run.diverged:
                room -= sum(side.nbytes for side in step.model.sides - held)
                if room >= 0:
                    held |= step.model.sides
                    self.models.append(step.model)
            self.latest = run, step.model
            yield None
