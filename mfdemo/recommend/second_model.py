"""A fixed implicit ALS, which only the orders "expected" and "chance" use. It is not the run's."""

from itertools import islice

from mfdemo.engine.algorithms import implicit
from mfdemo.engine.cache import remembered
from mfdemo.engine.model import Model
from mfdemo.engine.settings import Settings, defaults_for
from mfdemo.engine.split import Split, Stream

_FULL_SIZE = 50_000  # training pairs; smaller tables get fewer factors and a smaller λ


def second_settings(split: Split) -> Settings:
    size = min(len(split.train) / _FULL_SIZE, 1) ** 0.5
    k, lam = max(round(32 * size), 2), 30 * size
    return defaults_for(implicit.RECORD.name).but(k=k, lam=lam, iterations=6, seed=split.seed)


@remembered
def second_model(split: Split) -> Model:
    settings = second_settings(split)
    models = implicit.sweeps(split, settings, Stream.SECOND_MODEL)
    return next(islice(models, settings.iterations, None))[1]
