"""What `train` returns. Each method labels what the page's own code works out.

What only one method needs is imported there, which keeps `import mfdemo` quick.
"""

from __future__ import annotations

from dataclasses import asdict
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mfdemo.api.people import by_name, count, is_newcomer, item_number, picks_of
from mfdemo.api.progress import Progress
from mfdemo.engine.metrics import NDCG, RMSE
from mfdemo.engine.model import Posterior
from mfdemo.engine.split import Part
from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.lessons.trials import finished
from mfdemo.recommend import newcomer, quality, taste_map
from mfdemo.recommend.everyone import in_blocks
from mfdemo.recommend.lists import OWN, POPULAR, Audience, nothing_left
from mfdemo.recommend.reasons import reasons_for
from mfdemo.render import tables
from mfdemo.runs import Trained

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from mfdemo.lessons.verdict import Verdict


class Run(Trained):
    """A trained model, with its data, its settings and its history."""

    def __repr__(self) -> str:
        step, label, update = self.step, self.metric.label, self.settings.update
        return (
            f"<Run: {update.name if update else self.settings.algorithm} at step "
            f"{step.iteration:g}, train {label} {step.train:.3f}, holdout {label} "
            f"{step.holdout:.3f}>"
        )

    def _repr_html_(self) -> str:
        from mfdemo.render import notebook

        return notebook.summary(self)

    @property
    def verdict(self) -> Verdict:
        """What the run shows, with advice that a trial has confirmed. It tunes to find out."""
        from mfdemo.lessons.verdict import judge

        with Progress("Judging") as report:
            return finished(judge(self), report)

    @property
    def listener_factors(self) -> pd.DataFrame:
        """U, indexed by id. Under Bayesian PMF, the mean of the draws."""
        vectors = self.model.mean_of(lambda draw: draw.U)
        return pd.DataFrame(vectors, self.data.listeners.rename("listener"), dtype=float)

    @property
    def item_factors(self) -> pd.DataFrame:
        """V, indexed by id. Under Bayesian PMF, the mean of the draws."""
        vectors = taste_map.item_vectors(self.model)
        return pd.DataFrame(vectors, self.data.items.rename("item"), dtype=float)

    @property
    def listener_biases(self) -> pd.Series:
        biases = self.model.factors.listeners.biases.astype(float)
        return pd.Series(biases, self.data.listeners.rename("listener"), name="bias")

    @property
    def item_biases(self) -> pd.Series:
        biases = self.model.factors.items.biases.astype(float)
        return pd.Series(biases, self.data.items.rename("item"), name="bias")

    @property
    def offset(self) -> float:
        """A prediction is offset + the two biases + u·v. Without biases, those three are 0."""
        return self.model.factors.offset

    @property
    def train_set(self) -> pd.DataFrame:
        """The rows of `data.table` that the model was fitted to."""
        return self.data.rows(np.flatnonzero(self.split.parts == Part.TRAIN))

    @property
    def holdout_set(self) -> pd.DataFrame:
        """The rows of `data.table` that were held out."""
        return self.data.rows(np.flatnonzero(self.split.parts == Part.HOLDOUT))

    def predict(self, listeners: Any, items: Any) -> Floats:
        """Predictions on the model's scale: log(1 + plays), or the rating.

        Where an id is unknown, the answer is the training mean plus the known side's bias.
        Implicit ALS gives its score instead, and 0 for an unknown id.
        """
        rows, columns = self._numbers(listeners, items)
        if min(rows.min(initial=0), columns.min(initial=0)) == 0:
            return self.model.predict(rows, columns).astype(float)
        predictions = self.model.predict(rows.clip(0), columns.clip(0)).astype(float)
        unknown = np.flatnonzero((rows < 0) | (columns < 0))
        predictions[unknown] = 0
        if self.settings.method.predicts_amounts:
            predictions[unknown] = self.split.baselines.predict(rows[unknown], columns[unknown])
        return predictions

    def interval(self, listeners: Any, items: Any, level: float = 0.9) -> tuple[Floats, Floats]:
        """Bayesian PMF's (low, high) on the model's scale. NaN where an id is unknown."""
        if not isinstance(self.model, Posterior):
            raise ValueError('Only algorithm="bpmf" gives intervals.')
        if not 0 < level < 1:
            raise ValueError(f"level must be between 0 and 1, not {level!r}.")
        rows, columns = self._numbers(listeners, items)
        known = (rows >= 0) & (columns >= 0)
        ends = np.full((2, len(rows)), np.nan)
        ends[:, known] = self.model.interval(rows[known], columns[known], level)
        return ends[0], ends[1]

    def recommend(
        self, listener: Any, n: int = 10, order: str | None = None, held_out: bool = False
    ) -> pd.DataFrame:
        """The n best items that the listener has not played or rated.

        A dict of items and their plays or ratings is a newcomer. With `held_out`, it is the
        Train page's exam: the listener's held-out items compete too.
        """
        data, n, reason = self.data, count("n", n), None
        if not is_newcomer(listener):
            audience = Audience.examined(self) if held_out else Audience.of(self)
            top = audience.top(data.listener_number(listener), order or OWN, n)
        elif held_out:
            raise ValueError("A newcomer has nothing held out, so held_out must be False.")
        else:
            picks = picks_of(self, listener)
            reason = None if order else newcomer.why_popular(self, picks)
            order = POPULAR if reason else order or OWN
            top = newcomer.fold_in(self, picks, order).top(0, order, n)
        table = tables.scored(data, tables.item_columns(data, top.items), top.scores, top.amounts)
        if top.interval:
            table["low"], table["high"] = top.interval
        if is_newcomer(listener) and not picks:  # nothing is known to predict from
            table[table.columns[3:]] = np.nan
        if held_out:
            table["held_out"], table["hit"] = ~np.isnan(top.hidden), top.hits
        if reason := nothing_left(data) if n and table.empty else reason:
            table.attrs["reason"] = reason
        return table

    def recommend_all(
        self, n: int = 10, order: str | None = None, *, progress: bool | None = None
    ) -> pd.DataFrame:
        """Every listener's list, best first: listener, item, name, score."""
        blocks = []
        with Progress("Listing", progress) as report:
            for block in in_blocks(self, order or OWN, count("n", n)):
                blocks.append((block.listeners, block.items, block.scores))
                report(block.done)
        listeners, items, scores = map(np.concatenate, zip(*blocks, strict=True))
        who = {"listener": self.data.listeners.take(listeners)}
        return tables.scored(self.data, who | tables.item_columns(self.data, items), scores, None)

    def explain(self, listener: Any, item: Any) -> pd.DataFrame:
        """Each training pair's part of one score, largest first. The parts add up to the score.

        The last row has no item: it is what the pairs leave, such as a bias.
        """
        data, items = self.data, np.array([item_number(self.data, item)], np.int32)
        if is_newcomer(listener):
            audience, row = newcomer.fold_in(self, picks_of(self, listener)), 0
        else:
            audience, row = Audience.of(self), data.listener_number(listener)
        score = audience.model.predict(np.full_like(items, row), items)
        why = reasons_for(audience, row, items, score, OWN)
        values = data.from_model_scale(audience.heard.of(row)[1]).tolist()
        columns = tables.item_columns(data, why.played)
        columns["value"] = np.array([float(f"{value:.6g}") for value in values])  # as they came
        table = pd.DataFrame(columns | {"part": why.parts[0]})
        table = table.sort_values("part", ascending=False, kind="stable", ignore_index=True)
        table = table.reindex(range(len(table) + 1))
        table.loc[len(values), ["name", "part"]] = "(the rest)", why.rest[0]
        table.attrs = {"score": float(score[0]), "rest": self.settings.method.rest}
        return table

    def similar(self, item: Any, n: int = 10, among: int = taste_map.MOST_SHOWN) -> pd.DataFrame:
        """The taste map's nearest neighbours, from the `among` best-known items."""
        vectors, counts = taste_map.item_vectors(self.model), self.split.train.item_counts
        items, cosines = taste_map.similar(
            vectors, item_number(self.data, item), counts, count("n", n), count("among", among)
        )
        return pd.DataFrame(tables.item_columns(self.data, items) | {"similarity": cosines})

    def audience(self, item: Any, n: int = 10) -> pd.DataFrame:
        """Whom to promote an item to: its highest scorers who have not played or rated it."""
        everyone, number = Audience.of(self), item_number(self.data, item)
        listeners, scores = everyone.fans(number, count("n", n))
        amounts = everyone.amounts(listeners, np.full_like(listeners, number))
        who = {"listener": self.data.listeners.take(listeners)}
        return tables.scored(self.data, who, scores, amounts)

    def evaluate(self, on: str = "holdout", order: str | None = None) -> pd.Series:
        """Errors and the quality of the top ten, each beside its baselines.

        With `on="test"` it opens the sealed pairs. Do that once, after all tuning is done.
        """
        if on not in ("holdout", "test"):
            raise ValueError(f"on must be 'holdout' or 'test', not {on!r}.")
        part, order, found = Part[on.upper()], order or OWN, {}
        if self.settings.method.predicts_amounts:
            found["train_rmse"] = self.step.train
            found[f"{on}_rmse"] = RMSE.of_model(self.model, self.split, part)
            found["mean_rmse"], found["biases_rmse"] = RMSE.baselines(self.split, part).values()
        lists = quality.against_popularity(self, order, part)
        ours, popular = asdict(lists[order]), asdict(lists[POPULAR])
        for name in ("ndcg", "recall", "hit_rate", "coverage"):
            found[name], found[f"popular_{name}"] = ours[name], popular[name]
        return pd.Series(found | {"listeners": ours["listeners"]}, dtype=float, name=on)

    def test_rmse(self) -> float:
        """The error on the sealed test pairs. Look once, after all tuning is done."""
        if not self.settings.method.predicts_amounts:
            raise ValueError("This model predicts no amounts, so it has no RMSE. Use test_ndcg().")
        return self.on_test(RMSE)

    def test_ndcg(self) -> float:
        """The quality of the lists at finding the sealed test pairs."""
        return self.on_test(NDCG)

    def plot(self, *others: Run, along: str = "iteration") -> Figure:
        """The page's learning curve. Pass other runs to race them, along "seconds" if you like."""
        from mfdemo.render import notebook

        if not all(isinstance(other, Trained) for other in others):
            raise ValueError("plot takes other runs to draw beside this one: run.plot(a, b).")
        return notebook.learning_curves([self, *others], along)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the run, with all of its data, for `mfdemo.load_run`."""
        from mfdemo import saving

        saving.save(self, path)

    def _numbers(self, listeners: Any, items: Any) -> tuple[Ints, Ints]:
        of_listeners, of_items = self.data.directories
        rows, columns = of_listeners.numbers_of(listeners), of_items.numbers_of(items)
        if columns.min(initial=0) < 0 and self.data.names is not self.data.items:
            columns[columns < 0] = by_name(self.data, items, columns < 0)
        if len(rows) == len(columns):
            return rows, columns
        if len(rows) == 1:
            return rows.repeat(len(columns)), columns
        if len(columns) == 1:
            return rows, columns.repeat(len(rows))
        raise ValueError(f"There are {len(rows)} listeners but {len(columns)} items.")
