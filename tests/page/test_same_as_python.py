"""The page and the API give the same answers."""

import io

import pandas as pd
import streamlit as st

import mfdemo


def test_take_away_offers_the_run_its_lists_and_code_that_repeats_them(open_app, monkeypatch):
    offered = {}
    monkeypatch.setattr(
        st, "download_button", lambda _, content, file, *__, **___: offered.update({file: content})
    )
    app = open_app("/export?data=lab&k=3")
    exec(app.test.code[0].value, namespace := {})
    run, saved = namespace["run"], mfdemo.load_run(io.BytesIO(offered["mfdemo-run.npz"]()))
    assert saved.data.digest == run.data.digest == mfdemo.datasets.laboratory().digest
    lists = run.recommend_all()
    assert saved.recommend_all().equals(lists)
    from_page = pd.read_csv(io.BytesIO(offered["mfdemo-lists.csv"]()))
    pd.testing.assert_frame_equal(from_page[list(lists)], lists, rtol=1e-5)


def test_the_evidence_and_the_neighbours_are_the_apis(open_app, bundled):
    app = open_app("/recommend?view=evidence&k=5")
    run = mfdemo.train(bundled, **app.visit.settings)
    found = run.evaluate()
    assert f"For {found['hit_rate']:.0%} of listeners" in app.text
    assert f"against {found['popular_hit_rate']:.0%}" in app.text
    app = open_app("/recommend?view=taste&k=5")
    chosen = bundled.items[bundled.pairs.item_counts.argmax()]  # where the map opens
    assert ", ".join(run.similar(chosen, 8)["name"]) in app.text
