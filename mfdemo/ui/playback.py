"""What the browser needs to play a run: its curve, and each step's verdict and list."""

from collections.abc import Iterator
from time import perf_counter
from typing import Any

from mfdemo.engine.model import Model, Posterior
from mfdemo.engine.training import Measures
from mfdemo.lessons.verdict import verdict
from mfdemo.recommend.lists import Audience, nothing_left, order_label
from mfdemo.render import markup
from mfdemo.render.charts.curves import learning_curve
from mfdemo.render.markup import parts
from mfdemo.runs import Trained
from mfdemo.ui.jobs import Recording


class Steps:
    """The player's data, extended as the run grows."""

    def __init__(self) -> None:
        self.steps: list[dict[str, Any]] = []

    def payload(self, run: Trained, done: bool, previous: tuple[Measures, ...]) -> dict[str, Any]:
        for position in range(len(self.steps), len(run.curve)):
            measures, box = run.curve[position], parts.verdict_box(verdict(run, position))
            self.steps.append(
                {"iteration": measures.iteration, "best": measures.best, "verdict": box}
            )
        settings, ending = run.settings, ""
        if run.diverged:
            ending = f"Diverged at step {len(run.curve)}"
        elif settings.patience:
            ending = f"Stopped at {run.curve[-1].iteration:g}, kept step {run.step.iteration:g}"
        halves = 2 if settings.half_sweeps and settings.uses("half_sweeps") else 1
        return {
            "figure": learning_curve(run, previous),
            "steps": self.steps,
            "done": done,
            "iterations": settings.iterations,
            "planned": settings.iterations * halves,
            "chosen": run.position,
            "verdict": parts.verdict_box(verdict(run)),
            "ending": ending,
        }


class Lists:
    """One listener's top ten at every step. Steps whose models were let go are recomputed."""

    def __init__(self, recording: Recording, listener: int, order: str) -> None:
        self.recording, self.listener, self.order = recording, listener, order
        self.lists: dict[int, list[tuple[int, str, bool]]] = {}
        self._replay: Iterator[tuple[int, Model]] = recording.replay()

    @property
    def done(self) -> bool:
        return self.recording.done and len(self.lists) == len(self.recording.run.curve)

    def advance(self, seconds: float) -> None:
        """Train on, noting each new step's list; then go back for any that are missing."""
        deadline, recording = perf_counter() + seconds, self.recording
        for position, model in recording.kept().items():
            self._note(position, model)
        while not recording.done and perf_counter() < deadline:
            recording.advance(0)
            self._note(*recording.newest)
        while not self.done and perf_counter() < deadline:
            self._note(*next(self._replay))

    def _note(self, position: int, model: Model) -> None:
        if position not in self.lists:
            run = self.recording.run
            top = Audience.of(run, model).top(self.listener, self.order)
            scores = markup.score_texts(top, self.order, run.data)
            self.lists[position] = list(
                zip(top.items.tolist(), scores, top.hits.tolist(), strict=True)
            )

    def payload(self) -> dict[str, Any]:
        run = self.recording.run
        data, words = run.data, run.data.words
        hits = {entry[0]: entry[2] for entries in self.lists.values() for entry in entries}
        sampled = isinstance(run.model, Posterior)
        return {
            "lists": {str(position): entries for position, entries in self.lists.items()},
            "rows": {str(item): parts.row(item, hit, data) for item, hit in hits.items()},
            "listener": data.listeners[self.listener],
            "hidden": len(Audience.of(run).hits(self.listener)),
            "heading": f"{words.value}, 90% interval"
            if sampled
            else order_label(self.order, data).lower(),
            "hitMeans": markup.hit_means(data),
            "empty": parts.paragraph(nothing_left(data), "history"),
        }
