import csv
import io
import re
import tracemalloc
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import mfdemo
from mfdemo.engine.algorithms import ALGORITHMS
from mfdemo.lessons.contrast import contrast
from mfdemo.lessons.trials import finished
from mfdemo.recommend import newcomer, taste_map
from mfdemo.recommend.lists import Audience
from mfdemo.recommend.reasons import reasons
from mfdemo.render import tables
from mfdemo.render.markup import parts
from mfdemo.render.pitch import pitch
from tests.samples import AWKWARD_NAMES, awkward_plays, from_rows


@pytest.fixture(scope="module")
def run(bundled):
    return mfdemo.train(bundled)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"lam": 0.001, "k": 40},
        {"lam": 0, "k": 4},
        {"algorithm": "pmf"},
        {"algorithm": "implicit"},
    ],
)
@pytest.mark.parametrize("order", ["predicted", "chance"])
def test_a_solved_listeners_parts_are_the_whole_score(small, options, order):
    audience = Audience.of(mfdemo.train(small, iterations=4, **options))
    for listener in range(0, 200, 25):
        top = audience.top(listener, order)
        np.testing.assert_allclose(
            reasons(audience, listener, top).parts.sum(axis=1), top.scores, rtol=1e-3
        )


def test_with_biases_the_rest_is_the_mean_and_the_items_bias(small):
    run = mfdemo.train(small, biases=True)
    top, factors = Audience.of(run).top(3), run.model.factors
    rest = reasons(Audience.of(run), 3, top).rest
    np.testing.assert_allclose(rest, factors.offset + factors.items.biases[top.items], rtol=1e-4)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_shown_parts_add_up_to_the_shown_score(small, algorithm):
    audience = Audience.of(mfdemo.train(small, algorithm, biases=True))
    top = audience.top(7)
    table = BeautifulSoup(
        parts.explained_list(top, reasons(audience, 7, top), small), "html.parser"
    )
    for row, score in zip(table.select("tbody tr"), top.scores, strict=True):
        shown = re.findall(r"[+−][\d.]+", row.get_text(" "))
        total = sum(float(part.replace("−", "-")) for part in shown)
        assert total == pytest.approx(round(float(score), 2)) and f"{total:.2f}" in row.get_text(
            " "
        )


@pytest.mark.parametrize("algorithm", ["als", "implicit"])
def test_reasons_mostly_come_from_the_same_genre(bundled, algorithm):
    audience, same = Audience.of(mfdemo.train(bundled, algorithm)), []
    for listener in range(40):
        top = audience.top(listener)
        why = reasons(audience, listener, top)
        leaders = [why.played[why.leading(row)[0]] for row in range(10)]
        same += list(bundled.genres[leaders] == bundled.genres[top.items])
    assert np.mean(same) > 0.7


@pytest.mark.parametrize(
    "options", [{}, {"biases": True}, {"algorithm": "pmf"}, {"algorithm": "implicit"}]
)
def test_folding_in_a_known_listener_gives_their_vector(small, options):
    run = mfdemo.train(small, iterations=3, **options)
    items, values = run.split.train.by_listener.of(5)
    you = newcomer.fold_in(run, dict(zip(items.tolist(), np.expm1(values).tolist(), strict=True)))
    np.testing.assert_allclose(you.model.factors.U[0], run.model.factors.U[5], atol=1e-5)


@pytest.mark.parametrize("algorithm", ["als", "sgd", "bpmf", "implicit"])
def test_three_artists_of_a_genre_bring_that_genre(bundled, algorithm):
    run, counts, found = mfdemo.train(bundled, algorithm), bundled.pairs.item_counts, []
    for genre in sorted(set(bundled.genres)):
        members = np.flatnonzero(bundled.genres == genre)
        picks = members[np.argsort(-counts[members])][:3]
        you = newcomer.fold_in(run, dict.fromkeys(picks.tolist(), newcomer.amount_of("a lot", run)))
        found.append(np.mean(bundled.genres[you.top(0).items] == genre))
    # By luck, a twentieth. Bayesian PMF gets from 0.19 to 0.32, depending on its seed.
    assert np.mean(found) > {"implicit": 0.7, "bpmf": 0.15}.get(algorithm, 0.25)


@pytest.mark.parametrize("algorithm", ["als", "implicit"])
def test_a_dislike_does_not_bring_its_own_kind(algorithm):
    rng = np.random.default_rng(0)
    rows = [
        (u, i, 5 if u % 2 == i % 2 else 1)
        for u in range(60)
        for i in range(30)
        if rng.random() < 0.7
    ]
    run = mfdemo.tune(from_rows(rows, "rating"), algorithm)
    at = {int(item): n for n, item in enumerate(run.data.items)}
    assert not newcomer.likes_any(run, {at[0]: 1, at[2]: 1})
    top = newcomer.fold_in(run, {at[0]: 1, at[2]: 1, at[4]: 1, at[1]: 5, at[3]: 5}).top(0)
    assert np.mean(run.data.items[top.items].astype(int) % 2) >= 0.8


def test_a_survey_counts_and_marks_hidden_ratings_and_stays_on_its_scale(survey):
    run, marked = mfdemo.train(survey, lam=0.001), ""
    for listener, name in enumerate(survey.listeners):
        rated, trained = (
            survey.pairs.listener_counts[listener],
            run.split.train.listener_counts[listener],
        )
        line = parts.history_line(Audience.of(run), listener)
        assert f"Rated {rated} items, {rated - trained} of them hidden" in line
        top = run.recommend(name, held_out=True)
        known = survey.table.query("listener == @name")["item"]
        assert top["held_out"].equals(top["item"].isin(known))
        assert top["predicted_rating"].between(1, 5).all()
        marked += parts.short_list(Audience.examined(run).top(listener), survey)
    assert "✗ rated 1" in marked and "✓ hit" in marked


def test_a_history_is_matched_whatever_the_case_and_accents(bundled):
    names = ["BEYONCE", "beyoncé", "motorhead", "Royksopp", "Howlin’ Wolf", "The Paper Lanterns"]
    match = newcomer.match_history(from_rows([("me", name, 2) for name in names]), bundled)
    found = {bundled.names[item]: plays for item, plays in match.picks.items()}
    assert found == {"Beyoncé": 4, "Motörhead": 2, "Röyksopp": 2, "Howlin' Wolf": 2}
    assert match.unmatched == ["The Paper Lanterns"]


@pytest.mark.parametrize("algorithm", ["als", "bpmf"])
def test_block_scoring_equals_sorting_the_whole_matrix(small, algorithm):
    run = mfdemo.train(small, algorithm, iterations=6)
    table = np.mean([draw.U.astype(float) @ draw.V.T for draw in run.model.draws], axis=0)
    table[small.pair_listeners, small.pair_items] = -np.inf
    lists = pd.read_csv(io.BytesIO(tables.lists_csv(run, "predicted")))
    np.testing.assert_allclose(lists["score"], -np.sort(-table)[:, :10].ravel(), rtol=1e-4)
    first = run.recommend(small.listeners[0])
    assert lists["item"][:10].tolist() == first["item"].tolist()
    np.testing.assert_allclose(lists["predicted_plays"][:10], np.expm1(first["score"]), rtol=1e-3)


def test_scoring_never_builds_the_whole_matrix():
    rng = np.random.default_rng(0)
    pairs = np.column_stack([rng.integers(5000, size=(60_000, 2)), rng.integers(1, 99, 60_000)])
    run = mfdemo.train(from_rows(pairs), iterations=1)
    run.recommend(0)
    tracemalloc.start()
    Audience.of(run).quality(most=5000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5000 * 5000 * 4 / 3


def test_side_by_side_starts_with_the_run_and_names_every_setting(bundled):
    columns = finished(contrast(mfdemo.train(bundled, "sgd", k=5, lam=0)))
    assert [column.title for column in columns] == [
        "This run",
        "Just right",
        "Overfit",
        "Popularity chart",
    ]
    assert columns[0].settings == "SGD, k = 5, λ = 0, η = 0.02, 20 iterations"
    assert columns[1].quality.ndcg > 2 * max(column.quality.ndcg for column in columns[2:])


def test_the_report_of_a_diverged_run_tells_the_truth(bundled):
    with pytest.raises(mfdemo.Diverged) as caught:
        mfdemo.train(bundled, "sgd", eta=1)
    run = caught.value.run
    hits = [run.recommend(who, held_out=True)["hit"].any() for who in bundled.listeners[::5]]
    claimed = int(
        re.search(
            r"(\d+)% of listeners find", finished(pitch(run, 0, "predicted", "", keep_ids=True))
        )[1]
    )
    assert claimed == pytest.approx(100 * np.mean(hits), abs=4) and claimed < 20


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
    rows = list(csv.DictReader(io.StringIO(tables.lists_csv(run, "predicted").decode("utf-8-sig"))))
    assert {row["name"] for row in rows} == {*AWKWARD_NAMES, "'=1+1"} - {"=1+1"}
    assert [row["item"] for row in rows if row["listener"] == "0"] == [
        name.replace("=", "'=", name.startswith("=")) for name in run.recommend("0")["item"]
    ]
    page = finished(pitch(run, 0, "predicted", "", keep_ids=True))
    assert "<b>x</b>" not in page and "<img src=x>" not in page and "&lt;b&gt;x&lt;/b&gt;" in page
