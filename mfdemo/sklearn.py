"""mfdemo as a scikit-learn estimator. It needs the extra: pip install ".[sklearn]"."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mfdemo.api import Run, train
from mfdemo.api.arguments import Algorithm
from mfdemo.data.columns import checked_values, from_columns
from mfdemo.engine.metrics import NDCG
from mfdemo.engine.pairs import Pairs
from mfdemo.engine.split import Part, split_as
from mfdemo.kernels.arrays import Floats

try:
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.utils.validation import check_is_fitted
except ImportError as error:
    raise ImportError(
        'mfdemo.sklearn needs scikit-learn. In the mfdemo folder, run: pip install ".[sklearn]"'
    ) from error

__all__ = ["MatrixFactorization"]


class MatrixFactorization(RegressorMixin, BaseEstimator):
    """X is rows of (listener, item), and y their values. Every row is trained on.

    The parameters are `mfdemo.train`'s, and None means the algorithm's default. With
    kind="plays" it fits log(1 + y), and predicts plays. After `fit`, `run_` is the `mfdemo.Run`.
    """

    def __init__(
        self,
        algorithm: Algorithm = "als",
        *,
        k: int | None = None,
        lam: float | None = None,
        eta: float | None = None,
        alpha: float | None = None,
        iterations: int | None = None,
        biases: bool | None = None,
        penalty: str | None = None,
        lam_v: float | None = None,
        sigma_u: float | None = None,
        sigma_v: float | None = None,
        sigma_r: float | None = None,
        solver: str | None = None,
        seed: int = 0,
        kind: str = "ratings",
    ) -> None:
        self.algorithm, self.k, self.lam, self.eta, self.alpha = algorithm, k, lam, eta, alpha
        self.iterations, self.biases, self.penalty, self.lam_v = iterations, biases, penalty, lam_v
        self.sigma_u, self.sigma_v, self.sigma_r, self.solver = sigma_u, sigma_v, sigma_r, solver
        self.seed, self.kind = seed, kind

    def fit(self, X: Any, y: Any) -> "MatrixFactorization":
        settings = {name: value for name, value in self.get_params().items() if value is not None}
        kind = settings.pop("kind", None)
        if kind not in ("plays", "ratings"):
            raise ValueError(f"kind must be 'plays' or 'ratings', not {kind!r}.")
        listeners, items = _columns(X)
        data = from_columns(listeners, items, _values(y, len(items), kind), kind)
        self.run_ = train(data, holdout=0, test=0, progress=False, **settings)
        self.n_features_in_ = 2
        self.__dict__.pop("feature_names_in_", None)
        if isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns):
            self.feature_names_in_ = X.columns.to_numpy(object)
        return self

    def predict(self, X: Any) -> Floats:
        """On the scale of y; under implicit ALS, the match. An unknown id gets a baseline."""
        check_is_fitted(self)
        run = self.run_
        scores = run.predict(*self._as_fitted(X))
        return run.data.from_model_scale(scores) if run.settings.method.predicts_amounts else scores

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R². Implicit ALS predicts no amounts, so it gets NDCG@10 at finding these pairs."""
        check_is_fitted(self)
        run = self.run_
        if run.settings.method.predicts_amounts:
            return float(super().score(X, y, sample_weight))
        if sample_weight is not None:
            raise ValueError("Implicit ALS is scored by its lists, which take no sample_weight.")
        listeners, items = self._as_fitted(X)
        return _ndcg(run, listeners, items, _values(y, len(items), run.data.kind))

    def _as_fitted(self, X: Any) -> tuple[pd.Series, pd.Series]:
        """Columns that had names in `fit` are found by them."""
        names = list(getattr(self, "feature_names_in_", ()))
        if names and isinstance(X, pd.DataFrame):
            if set(names) != set(X.columns):
                raise ValueError(f"X must have the columns {names}, as it had in fit.")
            X = X[names]
        return _columns(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = True
        return tags


def _ndcg(run: Run, listeners: pd.Series, items: pd.Series, values: Floats) -> float:
    """The usual exam, with these pairs to find. Those with an unknown id are left out."""
    data, asked = run.data, from_columns(listeners, items, values, run.data.kind)
    rows, columns = asked.numbers_in(data)
    known = (rows >= 0) & (columns >= 0)
    wanted = Pairs(rows, columns, asked.pairs.values, data.pairs.shape).take(known)
    # A pair that is asked for competes, even if it was trained on.
    others = np.ones(len(data), bool)
    positions = data.positions_of(wanted.listeners, wanted.items)
    others[positions[positions >= 0]] = False
    if not others.any():
        return run.step.train
    seen = data.pairs.take(others)
    both: dict[str, Any] = {
        name: np.concatenate([getattr(seen, name), getattr(wanted, name)])
        for name in ("listeners", "items", "values")
    }
    parts = np.repeat(np.array([Part.TRAIN, Part.HOLDOUT], np.int8), [len(seen), len(wanted)])
    split = split_as(replace(seen, **both), parts, run.settings.seed)
    return NDCG.of_model(run.model, split, Part.HOLDOUT)


def _columns(X: Any) -> tuple[pd.Series, pd.Series]:
    # A list goes through as objects, since NumPy would round large ids beside a float.
    table = pd.DataFrame(X, dtype=object) if isinstance(X, list | tuple) else X
    if np.ndim(table) != 2 or np.shape(table)[1] != 2 or not np.shape(table)[0]:
        shape = np.shape(table)
        raise ValueError(f"X must have rows of two columns, listener and item, not shape {shape}.")
    table = pd.DataFrame(table).reset_index(drop=True)
    if list(table.columns) == ["item", "listener"]:
        return table["listener"], table["item"]
    return table.iloc[:, 0], table.iloc[:, 1]


def _values(y: Any, rows: int, kind: str) -> Floats:
    if y is None:
        raise ValueError("y is needed: a value for each row of X. For played or not, pass ones.")
    values = checked_values(y, kind, "y")
    if values.shape not in ((rows,), (rows, 1)):
        raise ValueError(f"X has {rows:,} rows, but y has shape {values.shape}.")
    return values.ravel()
