import numpy as np
from hypothesis import given
from hypothesis import strategies as some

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
