"""The two ways to judge a model: how near its amounts are, or how good its lists are."""

from collections.abc import Callable
from dataclasses import dataclass

from mfdemo.engine.cache import notebook
from mfdemo.engine.model import Model
from mfdemo.engine.objective import rmse
from mfdemo.engine.ranking import exam, popularity
from mfdemo.engine.split import Part, Split


@dataclass(frozen=True)
class Metric:
    name: str  # in a column's name
    label: str
    word: str
    sign: int  # times the value, this gives a loss: lower is better
    close: float  # a run within this share of another is about as good
    of_model: Callable[[Model, Split, Part], float]
    of_baselines: Callable[[Split, Part], dict[str, float]]

    @property
    def axis(self) -> str:
        return f"{self.word.capitalize()} ({self.label})"

    def baselines(self, split: Split, part: Part = Part.HOLDOUT) -> dict[str, float]:
        """What simple predictors score, by their names."""
        if (self.name, part) not in notebook(split):
            notebook(split)[self.name, part] = self.of_baselines(split, part)
        return notebook(split)[self.name, part]

    def best_baseline(self, split: Split) -> tuple[str, float]:
        return min(self.baselines(split).items(), key=lambda entry: self.sign * entry[1])

    def worse_by(self, value: float, other: float) -> float:
        """As a share of `other`. Negative if `value` is the better one."""
        return self.sign * (value - other) / max(abs(other), 1e-12)


def _error(model: Model, split: Split, part: Part) -> float:
    pairs = split.part(part)
    return rmse(pairs.values, model.predict(pairs.listeners, pairs.items))


def _simple_errors(split: Split, part: Part) -> dict[str, float]:
    mean_only, biases_only = split.baselines.errors(split.part(part))
    return {"the mean": mean_only, "biases alone": biases_only}


def _ndcg(model: Model, split: Split, part: Part) -> float:
    return exam(split, part).quality(model.flattened().factors).ndcg


def _popular_ndcg(split: Split, part: Part) -> dict[str, float]:
    return {"popularity": exam(split, part).quality(popularity(split)).ndcg}


RMSE = Metric("rmse", "RMSE", "error", 1, 0.02, _error, _simple_errors)
NDCG = Metric("ndcg", "NDCG@10", "list quality", -1, 0.05, _ndcg, _popular_ndcg)
