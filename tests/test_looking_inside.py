"""What a run shows of itself in Python."""

import io
import pickle
import shutil
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import mfdemo
from mfdemo.data import lastfm
from mfdemo.data.columns import from_columns
from mfdemo.engine.algorithms import ALGORITHMS
from mfdemo.pausing import watched_by
from mfdemo.recommend import everyone
from mfdemo.render import tables
from tests.samples import awkward_plays, from_rows

KINDS = [(name, False) for name in ALGORITHMS] + [("als", True), ("sgd", True)]


@pytest.fixture(
    scope="module", params=[(d, *kind) for d in ("small", "survey") for kind in KINDS], ids=str
)
def run(request):
    data, algorithm, biases = request.param
    return mfdemo.train(
        request.getfixturevalue(data), algorithm, k=4, lam=0.2, iterations=5, biases=biases
    )


def whole_table(run):
    listeners, items = run.data.listeners, run.data.items
    scores = run.predict(listeners.repeat(len(items)), np.tile(items, len(listeners)))
    return pd.DataFrame(scores.reshape(len(listeners), -1), listeners, items)


def blanked(table, pairs):
    cells = table.to_numpy().copy()
    cells[table.index.get_indexer(pairs["listener"]), table.columns.get_indexer(pairs["item"])] = (
        np.nan
    )
    return pd.DataFrame(cells, table.index, table.columns)


def test_the_labelled_factors_give_the_predictions(run):
    table = run.listener_factors @ run.item_factors.T + run.item_biases + run.offset
    table = table.add(run.listener_biases, axis=0)
    if run.settings.algorithm == "bpmf":  # a product of means is only near the mean of products
        assert np.corrcoef(table.stack(), whole_table(run).stack())[0, 1] > 0.9
    else:
        np.testing.assert_allclose(table, whole_table(run), atol=1e-5)


def test_evaluate_agrees_with_an_exam_marked_by_hand(run):
    found, train, held, table = run.evaluate(), run.train_set, run.holdout_set, run.data.table
    assert table.loc[held.index].equals(held) and not set(train.index) & set(held.index)
    scale = np.log1p if run.data.kind == "plays" else np.asarray
    if run.settings.algorithm == "implicit":
        assert "holdout_rmse" not in found
    else:
        guesses = run.predict(held["listener"], held["item"]), scale(train["value"]).mean()
        errors = [np.sqrt(np.mean((scale(held["value"]) - guess) ** 2)) for guess in guesses]
        assert found[["holdout_rmse", "mean_rmse"]].tolist() == pytest.approx(errors, rel=1e-5)
        assert run.evaluate("test")["test_rmse"] == run.test_rmse()
    liked = held if run.data.kind == "plays" else held[held["value"] >= train["value"].mean()]
    ours = whole_table(run)
    chart = 0 * ours + train["item"].value_counts()[ours.columns]
    for prefix, scores in (("", ours), ("popular_", chart)):
        scores, marks, gains = (
            blanked(scores, table.drop(held.index)),
            [],
            1 / np.log2(np.arange(2, 12)),
        )
        for listener, wanted in liked.groupby("listener")["item"]:
            top = scores.loc[listener].dropna().sort_values(ascending=False, kind="stable")[:10]
            hits = top.index.isin(wanted)
            ndcg = gains[: len(hits)] @ hits / gains[: len(wanted)].sum()
            marks.append((ndcg, hits.sum() / len(wanted), hits.any()))
        names = [prefix + name for name in ("ndcg", "recall", "hit_rate")]
        assert found[names].tolist() == pytest.approx(np.mean(marks, axis=0), abs=1e-4)
    assert found["listeners"] == len(marks)


def test_lists_and_audiences_are_the_best_of_what_is_unknown(run):
    unknown, lists = blanked(whole_table(run), run.data.table), run.recommend_all(3)
    assert list(lists) == ["listener", "item", "name", "score"]
    best = np.concatenate([row.nlargest(3).dropna() for _, row in unknown.iterrows()])
    np.testing.assert_allclose(lists["score"], best, atol=1e-5)
    np.testing.assert_allclose(run.predict(lists["listener"], lists["item"]), best, atol=1e-5)
    who, item = run.data.listeners[2], run.data.items[4]
    for order in (None, "popular", "chance"):
        theirs = run.recommend_all(3, order).query("listener == @who")
        assert theirs["item"].tolist() == run.recommend(who, 3, order)["item"].tolist()
    assert (
        run.audience(item, 4)["listener"].tolist()
        == unknown[item].dropna().nlargest(4).index.tolist()
    )
    assert run.recommend_all(0).empty and len(run.recommend_all(10**9)) == unknown.count().sum()


def test_the_parts_are_the_training_pairs_and_add_up_to_the_score(run):
    who = run.data.listeners[2]
    heard, item = run.train_set.query("listener == @who"), run.recommend(who)["item"][0]
    why = run.explain(who, item)
    assert why["part"].sum() == pytest.approx(run.predict(who, item)[0])
    assert why["part"][:-1].is_monotonic_decreasing and why["name"].iloc[-1] == "(the rest)"
    assert dict(why[["item", "value"]][:-1].to_numpy()) == dict(heard[["item", "value"]].to_numpy())
    picks = dict.fromkeys(run.data.items[:3], 5)
    top = run.recommend(picks)
    assert len(top) == 10 and not set(top["item"]) & set(picks)
    assert run.explain(picks, top["item"][0])["part"].sum() == pytest.approx(
        top["score"][0], abs=1e-4
    )
    assert len(run.similar(item, 3)) == 3


@pytest.mark.parametrize("settings", [{"biases": True}, {"algorithm": "implicit"}])
def test_a_newcomer_with_someones_history_gets_their_scores(small, settings):
    run, who = mfdemo.train(small, holdout=0, test=0, **settings), small.listeners[5]
    history = small.table.query("listener == @who").set_index("item")["value"]
    for picks in (history, history.to_dict()):
        pd.testing.assert_frame_equal(run.recommend(picks), run.recommend(who), atol=1e-4)


def test_a_newcomer_who_likes_nothing_gets_the_chart_and_is_told(survey):
    run = mfdemo.train(survey)
    for picks in ({}, {"Song 1": 1}, {"Song 1": "not at all"}):
        top = run.recommend(picks)
        assert (
            top.equals(run.recommend(picks, order="popular")) and "popular" in top.attrs["reason"]
        )


def test_items_are_found_by_id_or_name_and_slips_are_named():
    data = from_rows([(u, i, u + i) for u in range(1, 7) for i in range(5) if u != i])
    run = mfdemo.train(replace(data, names=pd.Index(["Björk", "Twin", "Twin", "Prince", "Air"])))
    assert run.similar("bjork").equals(run.similar(data.items[0]))
    for call, message in (
        (lambda: run.similar("Prinse"), "no item 'Prinse'.*Did you mean 'Prince'"),
        (lambda: run.audience("Twin"), "2 items are named 'Twin'"),
        (lambda: run.explain("?", "Air"), "no listener"),
        (lambda: run.recommend({"Air": -1}), "plays of 'Air' must be from 0"),
        (lambda: run.recommend({"Air": np.nan}), "not nan"),
        (lambda: run.recommend({"Air": "loads"}), "one of 'a lot'"),
        (lambda: run.recommend({"Air": 1, "air": 2}), "twice"),
        (lambda: run.recommend({"Air": 1}, held_out=True), "nothing held out"),
        (lambda: run.recommend(["Air"]), "newcomer's dict"),
        (lambda: run.recommend_all(-1), "n must be"),
        (lambda: run.recommend_all(order="best"), "order must be"),
        (lambda: run.evaluate("train"), "on must be"),
        (lambda: run.plot(along="days"), "along must be"),
        (lambda: run.plot(mfdemo.train(data, "implicit")), "both errors and list quality"),
    ):
        with pytest.raises(ValueError, match=message):
            call()


def test_similar_finds_a_planted_group():
    rng = np.random.default_rng(0)
    tastes = rng.normal(size=(200, 4))
    rows = [(u, i, tastes[u, i % 4] + rng.normal(0, 0.1)) for u in range(200) for i in range(24)]
    run = mfdemo.train(from_rows(rows, "rating"), k=4, lam=0.01)
    assert sorted(run.similar(1, 5)["item"].astype(int)) == [5, 9, 13, 17, 21]


def test_blocks_change_no_list_and_the_csv_says_how_far_it_is(small, monkeypatch):
    run = mfdemo.train(small)
    whole, file = run.recommend_all(), tables.lists_csv(run, "predicted")
    monkeypatch.setattr(everyone, "_MOST_PRODUCTS", 1)
    monkeypatch.setattr(everyone, "THREADS", 1)
    with watched_by((shares := []).append):
        in_pieces = tables.lists_csv(run, "predicted")
    assert len(shares) > 2 and shares == sorted(shares) and shares[-1] == 1
    assert run.recommend_all().equals(whole) and in_pieces == file
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(file))[list(whole)], whole, rtol=1e-5)


@pytest.mark.parametrize("order", ["predicted", "expected"])
def test_memory_stays_bounded_with_500_000_items(order):
    items = np.arange(500_000)
    data = from_columns(items % 200, items, 1.0 + items % 7, "plays")
    run = mfdemo.train(data, k=4, iterations=1, holdout=0, test=0)
    run.recommend(0, order=order)
    tracemalloc.start()
    lists = run.recommend_all(order=order)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(lists) == 2000 and peak < 50e6  # all the scores would take 400 MB


def test_notebook_html_keeps_text_as_text():
    data = mfdemo.load(awkward_plays())
    about = replace(data.about, title="<img src=x>", source="<script>$a$", item_word="<i>")
    data = replace(data, about=about, names=pd.Index(["<u>x</u>"] * len(data.items)))

    def update(U, V, pairs, settings):
        return U, V

    update.__name__ = "<a href=x>$x$"
    run = mfdemo.train(data, update)
    for value in (data, run):
        page = BeautifulSoup(value._repr_html_(), "html.parser")
        assert "<img src=x>" in page.text and not page.select("img, script, i, u, a")
        assert "mathjax_ignore" in page.div["class"]
    assert run.plot(mfdemo.train(data)).data[0].name == "&lt;a href=x&gt;&#36;x&#36;"


def test_a_plot_draws_the_history(run):
    train, holdout = run.plot().data[:2]
    np.testing.assert_allclose(
        np.column_stack([train.x, train.y, holdout.y]), run.history.iloc[:, :3], rtol=1e-4
    )
    assert len({trace.name for trace in run.plot(run, along="seconds").data}) == 4


@pytest.mark.parametrize(
    ("name", "values", "more"),
    [
        ("lam", [1, 0.01, 0.1], {"cv": True}),
        ("lam", [0, 0.1], {}),
        ("lam", [0.1, 1], {"holdout": 0}),
        ("lam", [1, 10], {"algorithm": "implicit"}),
        ("lam", [1, 10], {"algorithm": "pmf"}),
        ("k", [3], {}),
        ("k", [], {}),
        ("eta", [0.01, 100], {"algorithm": "sgd"}),
        ("biases", [False, True], {}),
        ("algorithm", ["als", "bpmf"], {}),
        ("patience", [None, 2], {}),
        ("seed", [0, 1], {}),
    ],
)
def test_any_sweep_is_a_table_that_plots(survey, name, values, more):
    swept = mfdemo.sweep(survey, name, values, iterations=3, **more)
    assert isinstance(swept, pd.DataFrame) and type(swept.head()) is pd.DataFrame
    drawn = np.array(pickle.loads(pickle.dumps(swept)).plot().data[1].y, float)
    np.testing.assert_allclose(np.sort(drawn), np.sort(swept.iloc[:, 2].astype(float)), rtol=1e-4)


def test_a_sweep_keeps_pandas_own_plots(survey):
    with pytest.raises(ValueError, match="Could not find plotting backend 'none_such'"):
        mfdemo.sweep(survey, "k", [1, 2]).plot.line(x="k", backend="none_such")


def test_progress_is_shown_on_request_and_then_cleared(survey, capsys):
    run = mfdemo.train(survey)
    assert capsys.readouterr().err == ""
    for label, call in (
        ("Training: [", lambda: mfdemo.train(survey, progress=True)),
        ("Sweeping k: [", lambda: mfdemo.sweep(survey, "k", [1, 2], progress=True)),
        ("Tuning: ", lambda: mfdemo.tune(replace(survey), k=2, progress=True)),
        ("Listing: [####################] 100%", lambda: run.recommend_all(progress=True)),
    ):
        call()
        shown = capsys.readouterr().err
        assert shown.startswith(f"\r{label}") and shown.endswith("  \r")


def test_the_laboratory_follows_its_arguments(lab):
    assert mfdemo.datasets.laboratory().digest == lab.digest
    assert mfdemo.datasets.laboratory(seed=1).digest != lab.digest
    data = mfdemo.datasets.laboratory(rank=3, noise=0, observed=1)
    assert np.linalg.matrix_rank(data.values.reshape(100, 50)) == 3
    with pytest.raises(ValueError, match="seed must be"):
        mfdemo.datasets.laboratory(seed=-1)


def test_lastfm_is_downloaded_once_with_its_licence(lastfm_archive, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("MFDEMO_CACHE", str(tmp_path))
    monkeypatch.setattr(
        lastfm, "download", lambda: shutil.copy(lastfm_archive, lastfm.cached_path())
    )
    assert (
        mfdemo.datasets.lastfm().digest == mfdemo.datasets.lastfm().digest == lastfm.load().digest
    )
    assert capsys.readouterr().out.count(lastfm.LICENCE) == 1


def test_importing_mfdemo_loads_no_optional_library():
    command = [sys.executable, "-c", "import sys, mfdemo; print(*sys.modules)"]
    loaded = set(subprocess.check_output(command, text=True).split())
    assert loaded & {"mfdemo", "plotly", "sklearn", "streamlit", "IPython"} == {"mfdemo"}
