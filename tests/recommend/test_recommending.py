import csv
import io
import tracemalloc
from itertools import pairwise

import numpy as np
import pytest

import mfdemo
from mfdemo.engine import textbook
from mfdemo.engine.chance import chance_of
from mfdemo.engine.pairs import Pairs
from mfdemo.lessons.contrast import contrast
from mfdemo.lessons.inside import as_table
from mfdemo.recommend import newcomer, taste_map
from mfdemo.recommend.lists import Audience
from mfdemo.recommend.quality import list_quality, measure, top_lists
from mfdemo.recommend.reasons import reasons
from mfdemo.render import tables
from mfdemo.render.report import report
from tests.samples import AWKWARD_NAMES, awkward_plays, from_rows


@pytest.fixture(scope="module")
def run(bundled):
    return mfdemo.train(bundled)


@pytest.mark.parametrize(
    "options", [{}, {"biases": True}, {"lam": 0.001, "k": 40}, {"lam": 0, "k": 4}]
)
@pytest.mark.parametrize("order", ["expected", "predicted", "chance"])
def test_the_parts_of_a_reason_sum_to_its_score(small, options, order):
    run = mfdemo.train(small, iterations=4, **options)
    for listener in range(0, 200, 25):
        top = Audience.of(run).top(listener, order)
        why = reasons(Audience.of(run), run.settings, listener, top.items, order)
        assert why.explains == order
        np.testing.assert_allclose(why.base + why.parts.sum(axis=1), top.scores, rtol=2e-4)


def test_the_chance_parts_need_no_scaling_below_the_clip(run):
    top = Audience.of(run).top(3, "chance", 40)
    why = reasons(Audience.of(run), run.settings, 3, top.items, "chance")
    played, values = Audience.of(run).heard.of(3)
    Y, r = chance_of(run.split).Y.astype(float), as_table(run.split.train)[3]
    weights = Y[top.items] @ np.linalg.inv(textbook.implicit(r, Y, 30, 1).A) @ Y[played].T
    np.testing.assert_allclose(why.parts[-1], weights[-1] * (1 + values), atol=1e-4)


def test_reasons_mostly_come_from_the_same_genre(run, bundled):
    same = []
    for listener in range(40):
        items = Audience.of(run).top(listener, "expected").items
        why = reasons(Audience.of(run), run.settings, listener, items, "expected")
        same += [
            bundled.genres[why.leading(row)[0]] == bundled.genres[item]
            for row, item in enumerate(items)
        ]
    assert np.mean(same) > 0.8


@pytest.mark.parametrize("options", [{}, {"biases": True}, {"algorithm": "pmf"}])
def test_folding_in_a_known_listener_gives_their_als_vector(small, options):
    run = mfdemo.train(small, iterations=3, **options)
    items, values = Audience.of(run).heard.of(5)
    you = newcomer.fold_in(run, dict(zip(items.tolist(), np.expm1(values).tolist(), strict=True)))
    np.testing.assert_allclose(you.model.factors.U[0], run.model.factors.U[5], atol=1e-5)
    assert (
        you.top(0, "expected").items.tolist() == Audience.of(run).top(5, "expected").items.tolist()
    )


@pytest.mark.parametrize("algorithm", ["als", "sgd", "bpmf"])
def test_three_artists_of_a_genre_bring_mostly_that_genre(bundled, algorithm):
    run, counts = mfdemo.train(bundled, algorithm), bundled.pairs.item_counts
    for genre in set(bundled.genres):
        members = np.flatnonzero(bundled.genres == genre)
        ranked = members[np.argsort(-counts[members])]
        for picks in (ranked[:3], ranked[[1, 6, 12]]):
            you = newcomer.fold_in(
                run, dict.fromkeys(picks.tolist(), newcomer.amount_of("a lot", run))
            )
            assert (bundled.genres[you.top(0, "expected").items] == genre).sum() >= 6, genre


def test_a_history_is_matched_whatever_the_case_and_accents(bundled):
    names = ["BEYONCE", "beyoncé", "motorhead", "Royksopp", "Howlin’ Wolf", "The Paper Lanterns"]
    match = newcomer.match_history(from_rows([("me", name, 2) for name in names]), bundled)
    found = {bundled.names[item]: plays for item, plays in match.picks.items()}
    assert found == {"Beyoncé": 4, "Motörhead": 2, "Röyksopp": 2, "Howlin' Wolf": 2}
    assert match.unmatched == ["The Paper Lanterns"]


def test_the_measures_on_a_worked_example():
    wanted = Pairs(
        np.int32([0, 0, 1, 1, 1, 1, 2]), np.int32([1, 3, 0, 4, 5, 6, 7]), np.ones(7, "f4"), (3, 8)
    )
    lists = np.array([[1, 2, 3], [2, 0, -1], [1, 2, -1]])
    quality = measure(lists, np.arange(3), wanted)
    second = 1 / np.log2(3)
    assert quality.recall == pytest.approx((1 + 1 / 4 + 0) / 3)
    assert quality.ndcg == pytest.approx((1.5 / (1 + second) + second / (1.5 + second) + 0) / 3)
    assert (quality.hit_rate, quality.coverage) == (2 / 3, 4 / 8)


@pytest.mark.parametrize("algorithm", ["als", "bpmf"])
def test_block_scoring_equals_sorting_the_whole_matrix(small, algorithm):
    run = mfdemo.train(small, algorithm, iterations=6)
    everyone = np.arange(len(small.listeners), dtype=np.int32)
    table = np.mean([draw.U.astype(float) @ draw.V.T for draw in run.model.draws], axis=0)
    table[run.split.train.listeners, run.split.train.items] = -np.inf
    lists = top_lists(Audience.of(run), everyone, ["predicted"])["predicted"]
    np.testing.assert_allclose(
        np.take_along_axis(table, lists, 1), -np.sort(-table)[:, :10], rtol=1e-5
    )


def test_scoring_never_builds_the_whole_matrix():
    rng = np.random.default_rng(0)
    pairs = np.column_stack([rng.integers(5000, size=(60_000, 2)), rng.integers(1, 99, 60_000)])
    run = mfdemo.train(from_rows(pairs), iterations=1)
    run.recommend(0)
    tracemalloc.start()
    list_quality(Audience.of(run))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5000 * 5000 * 4 / 3


def test_overfitting_costs_list_quality(run):
    over, tuned, popular = (
        list_quality(c.audience, [c.order])[c.order].ndcg for c in contrast(run, "expected")
    )
    assert tuned > 2 * over and tuned > 3 * popular


def test_the_map_ignores_rotations_and_holds_still_between_steps(run, bundled):
    counts, V = run.split.train.item_counts, run.model.factors.V
    reference = taste_map.main_axes(V, counts)
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(16, 16)))[0]
    np.testing.assert_allclose(taste_map.aligned(V @ turn, reference, counts), reference, atol=1e-5)
    frames = [
        taste_map.aligned(step.model.factors.V, reference, counts) for step in mfdemo.steps(bundled)
    ][2:]
    for before, after in pairwise(frames):
        left, _, right = np.linalg.svd(before.T @ after)
        np.testing.assert_allclose(left @ right, np.eye(2), atol=0.08)


def test_similar_artists_share_a_genre(run, bundled):
    counts = run.split.train.item_counts
    items, _ = taste_map.similar(run.model.factors.V, bundled.items.get_loc("Metallica"), counts)
    assert (bundled.genres[items] == "Metal").sum() >= 5


def test_exports_keep_names_as_text():
    run = mfdemo.train(mfdemo.load(awkward_plays()))
    rows = list(
        csv.DictReader(
            io.StringIO(tables.as_csv(tables.all_lists(run, "expected")).decode("utf-8-sig"))
        )
    )
    assert {row["name"] for row in rows} == {*AWKWARD_NAMES, "'=1+1"} - {"=1+1"}
    assert [row["item"] for row in rows if row["listener"] == "0"] == [
        name.replace("=", "'=", name.startswith("=")) for name in run.recommend("0")["item"]
    ]
    page = report(run, 0, "expected", "")
    assert "<b>x</b>" not in page and "<img src=x>" not in page and "&lt;b&gt;x&lt;/b&gt;" in page
