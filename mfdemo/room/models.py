"""The models behind a room: two for the bet, and the one that makes people's lists."""

from dataclasses import dataclass

import numpy as np

from mfdemo.data.dataset import Data
from mfdemo.engine.settings import DEFAULTS, Settings
from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.lessons.trials import finished
from mfdemo.lessons.tuning import search
from mfdemo.recommend.newcomer import fold_in
from mfdemo.recommend.reasons import reasons
from mfdemo.runs import Trained, train_to_end

LOWEST, HIGHEST = 1, 5
GUESSERS = ("Tuned model", "Overfitted model", "Room's average")
_TUNED = DEFAULTS.but(k=3, biases=True, iterations=10, test=0)
_OVERFITTED = _TUNED.but(k=8, lam=0.001)
_ALL_ANSWERS = {"holdout": 0, "test": 0, "train_share": 1, "patience": None, "fold": None}
_LISTED = 5


@dataclass(frozen=True, eq=False)
class Models:
    """A person comes to these as a newcomer, so their latest answer counts at once."""

    tuned: Trained
    overfitted: Trained
    listing: Trained
    places: Ints  # where each of the data's items is among the room's
    averages: Floats  # of each of the room's items

    @classmethod
    def fit(cls, data: Data, items: tuple[str, ...], presenters: Settings | None) -> "Models":
        tuned = finished(search(data, _TUNED, fixed=("k", "biases"))).settings
        runs = (
            train_to_end(data, s.but(**_ALL_ANSWERS))
            for s in (tuned, _OVERFITTED, presenters or tuned)
        )
        places, averages = (
            np.array([items.index(name) for name in data.items]),
            np.full(len(items), data.pairs.mean),
        )
        averages[places] = np.bincount(data.pair_items, data.values) / data.pairs.item_counts
        return cls(next(runs), next(runs), next(runs), places, averages)

    def _picks(self, ratings: Floats) -> dict[int, float]:
        return {item: r for item, r in enumerate(ratings[self.places].tolist()) if not np.isnan(r)}

    def guesses(self, ratings: Floats) -> Floats:
        """A row for each of GUESSERS, with a guess for every item. NaN in `ratings` is unrated."""
        guessed, picks = np.tile(self.averages, (len(GUESSERS), 1)), self._picks(ratings)
        for row, run in enumerate((self.tuned, self.overfitted)):
            guessed[row, self.places] = fold_in(run, picks).model.predict_all_items(
                np.zeros(1, int)
            )[0]
        return guessed.clip(LOWEST, HIGHEST)

    def suggestions(self, ratings: Floats) -> list[dict[str, str]]:
        picks, names = self._picks(ratings), self.listing.data.names
        audience = fold_in(self.listing, picks)
        top = audience.top(0, n=_LISTED)
        why, found = reasons(audience, 0, top), []
        for row, item in enumerate(top.items.tolist()):
            reason = "from the room's answers alone"
            for played in why.played[why.leading(row, 1)].tolist():
                reason = f"because you gave {names[played]} a {picks[played]:g}"
            guess = "" if top.amounts is None else f"{top.amounts[row]:.1f}"
            found.append({"name": names[item], "reason": reason, "guess": guess})
        return found


def twin(ratings: Floats, others: Floats) -> int | None:
    """The row of `others` that agrees best, over at least three shared items."""
    squares = (others - ratings) ** 2
    shared = np.isfinite(squares).sum(axis=1)
    if not (shared >= 3).any():
        return None
    # Two imagined disagreements of 2 keep a few lucky matches from winning.
    distances = (np.nansum(squares, axis=1) + 2 * 2**2) / (shared + 2)
    return int(np.where(shared >= 3, distances, np.inf).argmin())
