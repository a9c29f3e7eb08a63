"""The work behind the Train page, done a slice at a time."""

from collections.abc import Iterator
from time import perf_counter

from mfdemo.engine.model import Model
from mfdemo.engine.ranking import Quality, exam
from mfdemo.lessons.shortfall import Shortfall, shortfall
from mfdemo.lessons.verdict import Verdict, judge
from mfdemo.recommend.lists import Audience, Top
from mfdemo.ui import budget, sizes, turns
from mfdemo.ui.jobs import Job, Recording

_QUICK_RANKING = 1e9  # multiplications; past this, only the last step's lists are all checked


class Lists:
    """One listener's top ten at every step. Steps whose models were let go are recomputed."""

    def __init__(self, recording: Recording, listener: int, order: str) -> None:
        self.recording, self.listener, self.order = recording, listener, order
        self.tops: dict[int, Top] = {}
        self._replay: Iterator[tuple[int, Model]] = recording.replay()
        self._claim: budget.Claim | None = None

    @property
    def done(self) -> bool:
        return self.recording.done and len(self.tops) == len(self.recording.run.curve)

    def advance(self, seconds: float) -> None:
        """Train on, noting each new step's list; then go back for any that are missing."""
        deadline, recording = perf_counter() + turns.allowance(seconds), self.recording
        for position, model in recording.kept().items():
            self._note(position, model)
        while not recording.done and (perf_counter() < deadline or len(recording.run.curve) < 2):
            recording.advance(0)
            self._note(*recording.newest)
        while not self.done and perf_counter() < deadline:
            self._claim = self._claim or recording.claim_for_replay()
            self._note(*next(self._replay))
        if self.done:
            self._replay, self._claim = iter(()), None

    def _note(self, position: int, model: Model) -> None:
        if position not in self.tops:
            audience = Audience.examined(self.recording.run, model)
            self.tops[position] = audience.top(self.listener, self.order)


class Findings:
    """What is learned once a run has ended. Each stays None, or missing, until it is known."""

    def __init__(self) -> None:
        self.verdict: Verdict | None = None
        self.shortfall: Shortfall | None = None
        self.qualities: dict[int, Quality] = {}


def study(recording: Recording, order: str) -> tuple[Findings, Job[None]]:
    """The findings, and the job that fills them in: what the viewer needs soonest comes first."""
    findings, run = Findings(), recording.run
    width = sum(draw.k for draw in run.model.draws)
    cost = len(exam(run.split).listeners) * len(run.data.items) * width
    quick = not turns.is_crowded() and cost <= _QUICK_RANKING

    def examine(models: Iterator[tuple[int, Model]]) -> Iterator[None]:
        for position, model in models:
            if position not in findings.qualities:
                findings.qualities[position] = Audience.examined(run, model).quality(order)
            yield None

    def work() -> Iterator[None]:
        yield from examine(iter(recording.kept().items() if quick else [(run.position, run.model)]))
        findings.verdict = yield from judge(run)
        findings.shortfall = yield from shortfall(run, order)
        if quick and len(findings.qualities) < len(run.curve):
            yield from examine(recording.replay())

    return findings, Job(work(), sizes.trials(run.data, run.settings))
