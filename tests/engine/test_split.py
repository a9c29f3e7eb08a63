import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some

import mfdemo
from mfdemo.engine.settings import DEFAULTS
from mfdemo.engine.split import FOLDS, Part, random_order
from mfdemo.engine.tiles import tiles_of
from tests.samples import from_rows


def parts(data, **settings):
    return data.split(DEFAULTS.but(**settings).split).parts


def test_the_default_shares_are_70_20_10(bundled):
    np.testing.assert_allclose(
        np.bincount(parts(bundled)) / len(bundled), [0.7, 0.2, 0.1], atol=1e-4
    )


@given(
    pairs=some.sets(some.tuples(some.integers(0, 12), some.integers(0, 12)), min_size=1),
    holdout=some.sampled_from([0, 0.2, 0.8]),
    train_share=some.sampled_from([0.1, 1]),
    seed=some.integers(0, 50),
)
def test_everyone_keeps_a_training_pair(pairs, holdout, train_share, seed):
    data = from_rows([(u, i, 1) for u, i in sorted(pairs)])
    split = data.split(DEFAULTS.but(holdout=holdout, train_share=train_share, seed=seed).split)
    assert split.train.listener_counts.min() >= 1 and split.train.item_counts.min() >= 1
    assert sorted(random_order(len(data), seed)) == list(range(len(data)))
    assert len(tiles_of(split).pairs) == len(split.train)


def test_the_sealed_pairs_stay_sealed_whatever_else_changes(small):
    sealed = parts(small) == Part.TEST
    for change in ({"holdout": 0.4}, {"holdout": 0}, {"train_share": 0.25}, {"fold": 3}):
        assert np.array_equal(parts(small, **change) == Part.TEST, sealed)


def test_a_training_share_keeps_the_holdout(bundled):
    full, half = parts(bundled), parts(bundled, train_share=0.5)
    assert np.array_equal(full == Part.HOLDOUT, half == Part.HOLDOUT)
    assert abs((half == Part.TRAIN).sum() - (full == Part.TRAIN).sum() / 2) <= 1


def test_the_folds_hold_out_each_unsealed_pair_once(bundled):
    turns = sum((parts(bundled, fold=fold) == Part.HOLDOUT).astype(int) for fold in range(FOLDS))
    assert turns.max() == 1
    assert turns[parts(bundled) != Part.TEST].mean() > 0.999


@pytest.mark.parametrize(("spare", "sealed"), [(1, 0), (2, 1), (6, 2), (9, 3)])
def test_the_holdout_gets_its_share_of_a_few_spare_pairs(spare, sealed):
    once = [(u, u % 4, 1 + u % 5) for u in range(80)]
    data = from_rows(once + [(u, (u + 1) % 4, 3) for u in range(spare)], "rating")
    for seed in range(5):
        dealt = parts(data, seed=seed)
        assert np.bincount(dealt, minlength=3).tolist() == [80, spare - sealed, sealed]
        for change in ({"holdout": 0.5}, {"holdout": 0}, {"train_share": 0.5}, {"fold": 1}):
            assert np.array_equal(parts(data, seed=seed, **change) == Part.TEST, dealt == Part.TEST)
    assert np.isfinite(mfdemo.train(data, k=1).step.holdout_rmse)
