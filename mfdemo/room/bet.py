"""The score of the bet: a true holdout, since each guess was made before its answer."""

from dataclasses import dataclass

import numpy as np

from mfdemo.english import counted
from mfdemo.kernels.arrays import Floats
from mfdemo.room.models import GUESSERS

_ENOUGH, _LEVEL = 30, 0.02


@dataclass(frozen=True)
class Score:
    answers: int
    simulated: int  # how many of them
    errors: dict[str, float]  # each guesser's RMSE

    @classmethod
    def of(cls, misses: Floats, simulated: int = 0) -> "Score":
        """From a row for each answer, with a column for each guesser."""
        errors = np.sqrt((misses**2).mean(axis=0)).tolist() if len(misses) else []
        return cls(len(misses), simulated, dict(zip(GUESSERS, errors, strict=False)))

    def __str__(self) -> str:
        if self.answers < _ENOUGH:
            return f"Too early to say: {counted(self.answers, 'answer')} scored so far."
        (tuned, ours), *others = self.errors.items()
        rival, theirs = min(others, key=lambda entry: entry[1])
        after, tuned, rival = f"After {self.answers:,} answers", tuned.lower(), rival.lower()
        if self.simulated:
            after += f" ({self.simulated:,} simulated)"
        if abs(ours - theirs) <= _LEVEL * theirs:
            return f"{after}, the {tuned} is not winning: it is level with the {rival}."
        if ours < theirs:
            return f"{after}, the {tuned} is winning."
        return f"{after}, the {tuned} is losing to the {rival}."
