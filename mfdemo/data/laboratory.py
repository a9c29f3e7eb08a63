"""Simulated ratings whose truth is known: a low-rank table plus noise."""

from dataclasses import dataclass

import numpy as np

from mfdemo.data.dataset import About, Data, from_ids
from mfdemo.engine.spec import check_fields, setting
from mfdemo.kernels.arrays import Floats


@dataclass(frozen=True)
class Laboratory:
    listeners: int = setting(
        100, "Listeners", "Rows of the table.", (10, 1000), ladder=(10, 20, 50, 100, 200, 500, 1000)
    )
    items: int = setting(
        50, "Items", "Columns of the table.", (10, 200), ladder=(10, 20, 30, 50, 100, 200)
    )
    rank: int = setting(
        10, "True rank", "How many factors made the table.", (1, 20), ladder=tuple(range(1, 21))
    )
    noise: float = setting(
        0.1,
        "Noise",
        "The standard deviation added to each cell. On the holdout, even the truth has this error.",
        (0, 1),
        ladder=(0.0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0),
    )
    observed: float = setting(
        0.8,
        "Share observed",
        "The share of cells that hold a value.",
        (0.1, 1),
        ladder=(0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0),
    )

    def __post_init__(self) -> None:
        check_fields(self)

    def truth(self, rng: np.random.RandomState) -> Floats:
        U = rng.standard_normal((self.listeners, self.rank))
        V = rng.standard_normal((self.items, self.rank))
        return U @ V.T / np.sqrt(self.rank)  # cells of size 1, whatever the rank

    def simulate(self, seed: int = 0) -> Data:
        rng = np.random.RandomState(seed)
        table = self.truth(rng)
        table += self.noise * rng.standard_normal(table.shape)
        seen = np.sort(rng.permutation(table.size)[: round(self.observed * table.size)])
        rows, columns = np.divmod(seen, self.items)
        about = About(
            "Laboratory",
            f"Simulated ratings: a table of rank {self.rank}, plus noise of size {self.noise:g}.",
            noise_floor=self.noise,
            true_rank=self.rank,
        )
        listeners = [f"listener {row + 1}" for row in rows]
        items = [f"item {column + 1}" for column in columns]
        return from_ids(listeners, items, table[rows, columns], "ratings", about)
