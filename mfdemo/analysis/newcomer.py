"""Adding a listener without retraining: solve for their vector while the items stay frozen."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from mfdemo.analysis.ranking import Audience
from mfdemo.analysis.run import Run
from mfdemo.data.dataset import Data
from mfdemo.engine import als, bpmf
from mfdemo.engine.model import Model, Side
from mfdemo.engine.objective import listener_penalty
from mfdemo.engine.pairs import Rows
from mfdemo.engine.split import Stream

_DRAWS, _SAMPLES_PER_DRAW = 12, 8
# How much someone plays or likes an item → a quantile of the training values.
LEVELS = {
    "plays": {"a lot": 0.9, "often": 0.6, "a little": 0.2},
    "ratings": {"a lot": 0.95, "somewhat": 0.5, "not at all": 0.05},
}


def fold_in(run: Run, picks: Mapping[int, float]) -> Audience:
    """An audience of one, listener 0, from item numbers and their plays or ratings."""
    items = np.array(list(picks), np.int32)
    values = run.data.to_model_scale(np.array(list(picks.values()), float))
    rows = Rows(np.array([0, len(items)]), items, values)
    model = _sampled(run, rows) if run.model.noise is not None else _solved(run, rows)
    return Audience(run.data, run.split, model, rows, run.split.chance.fold_in(rows))


def _solved(run: Run, rows: Rows) -> Model:
    factors = run.model.factors
    frozen = run.model.solved_against or factors.items
    you = als.solve_side(rows, frozen, listener_penalty(run.settings, rows.counts), factors)
    return Model((replace(factors, listeners=you),), solved_against=frozen)


def _sampled(run: Run, rows: Rows) -> Model:
    """Bayesian PMF: draw the newcomer several times against each of a few of the kept draws."""
    assert run.model.noise is not None
    rng, n = Stream.SOLVER.rng(run.settings.seed), _SAMPLES_PER_DRAW
    copies = Rows(
        np.arange(n + 1) * len(rows.values), np.tile(rows.partners, n), np.tile(rows.values, n)
    )
    spread = bpmf.spread_of(run.split.train)
    samples = []
    for draw in run.model.draws[:: -(-len(run.model.draws) // _DRAWS)]:
        prior = bpmf.draw_prior(draw.U, spread, rng)
        yous = bpmf.draw_side(copies, draw.items, *prior, run.model.noise, rng)
        samples += [
            replace(draw, listeners=Side(yous.lanes[copy : copy + 1], yous.biases[:1]))
            for copy in range(n)
        ]
    return Model(tuple(samples), run.model.noise)


def amount_of(level: str, run: Run) -> float:
    """What "a lot" means in this data's plays or ratings."""
    values = run.split.train.values
    typical = np.quantile(values[:: len(values) // 50_000 + 1], [LEVELS[run.data.kind][level]])
    return float(run.data.from_model_scale(typical)[0])


@dataclass(frozen=True)
class Match:
    picks: dict[int, float]
    unmatched: list[str]  # most played first


def match_history(history: Data, data: Data) -> Match:
    """One person's plays, matched to this data's items by name, whatever the case and accents."""
    exact = {name: number for number, name in enumerate(data.names.tolist())}
    loose: dict[str, int] = {}
    for number in np.argsort(-data.pairs.item_counts, kind="stable").tolist():
        loose.setdefault(_loosely(data.names[number]), number)
    picks: dict[int, float] = {}
    unmatched = []
    order = np.argsort(-history.values, kind="stable")
    for name, plays in zip(
        history.names.take(history.pair_items[order]).tolist(),
        history.values[order].tolist(),
        strict=True,
    ):
        found = exact.get(name, loose.get(_loosely(name)))
        if found is None:
            unmatched.append(name)
        else:
            picks[found] = picks.get(found, 0) + plays
    if data.kind == "ratings" and picks:
        # Plays aren't ratings: rank them, and spread them over the upper half of the ratings.
        ranks = np.argsort(np.argsort(list(picks.values()))) + 1
        ratings = np.quantile(data.values, 0.5 + 0.5 * ranks / len(ranks))
        picks = dict(zip(picks, ratings.tolist(), strict=True))
    return Match(picks, unmatched)


# Letters whose accent Unicode does not separate, and marks that keyboards type differently.
_LOOKALIKES = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'", "–": "-", "‐": "-"}
)


def _loosely(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold().translate(_LOOKALIKES))
    return " ".join("".join(c for c in letters if not "\u0300" <= c <= "\u036f").split())
