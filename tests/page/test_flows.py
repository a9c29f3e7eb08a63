import gc
import html
import re
import shutil
import weakref
from urllib.parse import parse_qsl, urlencode, urlsplit

import plotly.graph_objects as go
import pytest

import mfdemo
from mfdemo.data import lastfm
from mfdemo.engine.algorithms import ALGORITHMS
from mfdemo.engine.settings import DEFAULTS
from mfdemo.lessons import trials as lesson_trials
from mfdemo.ui import memory
from mfdemo.ui.jobs import Recording
from tests.layouts import CSV
from tests.samples import class_survey, spotify
from tests.views import VIEWS


def tour(app, validate=False):
    """Open every view. Each must show something, and each figure must be valid Plotly."""
    for address in VIEWS:
        parts = urlsplit(address)
        app.test.query_params.clear()
        app.test.query_params.update(parse_qsl(parts.query))
        app.go(parts.path)
        assert app.components or len(app.text) > 60, address
        for component in app.components.values() if validate else ():
            if "figure" in component:
                assert go.Figure(component["figure"]).data


def holdout_curve(app):
    return app.components["player"]["figure"]["data"][1]["y"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_view_works_for_every_algorithm(open_app, algorithm):
    tour(open_app(f"/?algorithm={algorithm}&iterations=3"), validate=algorithm in ("sgd", "bpmf"))


@pytest.mark.parametrize(
    "query",
    [
        "algorithm=sgd&eta=1",
        "data=lab&k=1&lam=0&test=0",
        "data=lab&lam=100&half_sweeps=true&patience=1&biases=true",
    ],
)
def test_every_view_works_at_the_edges(open_app, query):
    tour(open_app(f"/?{query}&iterations=3"))


@pytest.mark.parametrize(
    "content",
    [
        class_survey().to_csv(index=False),
        CSV,
        "user,item\na,x\n",
        "user,item\n" + "".join(f"{u},{i}\n" for u in range(9) for i in range(u, u + 6)),
    ],
    ids=["survey", "three pairs", "one pair", "all ones"],
)
@pytest.mark.parametrize("algorithm", ["als", "bpmf"])
def test_every_view_works_on_small_uploads(open_app, content, algorithm):
    app = (
        open_app(f"/data?view=own&algorithm={algorithm}&iterations=3")
        .drop({"a.csv": content})
        .click("Train on it")
    )
    tour(app)
    assert app.visit.source == "upload"


def test_the_page_shows_the_numbers_of_the_api(open_app, bundled):
    app = open_app("/").set("k", 8).set("lam", 0.01)
    run = mfdemo.train(bundled, k=8, lam=0.01)
    assert holdout_curve(app) == pytest.approx(run.history["holdout_rmse"].tolist(), rel=1e-4)
    lists = app.components["toplist"]
    names = [
        html.unescape(re.search('title="(.*?)"', lists["rows"][str(entry[0])])[1])
        for entry in lists["lists"]["20"]
    ]
    assert names == run.recommend(app.visit.listener, held_out=True)["name"].tolist()


def test_eta_is_disabled_under_als_with_the_reason(open_app):
    app = open_app("/")
    eta = app.test.select_slider(key="eta")
    assert eta.disabled and "ALS solves exactly" in eta.label
    assert not app.set("algorithm", "sgd").test.select_slider(key="eta").disabled


def test_presets_set_the_sliders_and_the_previous_run_stays(open_app):
    app = open_app("/")
    before = holdout_curve(app)
    app.click("Overfit")
    assert app.test.select_slider(key="lam").value == 0.001
    assert "mf-overfitting" in app.components["player"]["verdict"]
    assert app.components["player"]["figure"]["data"][3]["y"] == before
    assert "η = 0.02" in app.click("Diverge").components["player"]["verdict"]


def test_a_link_gives_the_same_numbers(open_app, bundled):
    app = open_app("/?algorithm=sgd&lam=0.123&seed=7&biases=true&order=predicted").set("k", 5)
    app.pick("Listener", app.test.main.selectbox[0].options[9])
    fresh = open_app("/?" + urlencode(app.test.query_params, doseq=True))
    assert fresh.visit.settings == DEFAULTS.but(
        algorithm="sgd", lam=0.123, seed=7, biases=True, k=5
    )
    assert fresh.visit.listener == bundled.listeners[9]
    assert holdout_curve(fresh) == holdout_curve(app)
    assert fresh.components["toplist"] == app.components["toplist"]


@pytest.mark.parametrize(
    "query",
    [
        "k=999",
        "k=two",
        "lam=nan",
        "lam=-1",
        "algorithm=svd",
        "data=mine",
        "holdout=0.9",
        "iterations=99999",
        "listener=nobody",
        "biases=perhaps",
        "lab_rank=0",
        "order=best",
    ],
)
def test_a_bad_value_in_a_link_falls_back_and_says_so(open_app, query):
    app = open_app(f"/?{query}&seed=3")
    assert app.visit.settings == DEFAULTS.but(seed=3)
    assert f"“{query.split('=')[1]}”" in app.text and "default" in app.text
    assert "default" not in app.click("Dismiss").text


def test_pinned_runs_are_listed_by_what_differs(open_app):
    app = open_app("/tune?view=compare&lam=0.15").click("Pin").set("algorithm", "sgd").click("Pin")
    app.set("lam", 0.01).set("along", "seconds")
    traces = app.components["comparison"]["figure"]["data"][::2]
    assert [trace["name"] for trace in traces] == [
        "ALS, λ = 0.15",
        "SGD, λ = 0.15",
        "SGD, λ = 0.01",
    ]
    assert "SGD, λ = 0.01 (not pinned)" in app.text


def test_the_test_score_stays_sealed_until_asked_for(open_app, bundled):
    app = open_app("/tune?view=test&lam=0.15")
    assert app.test.metric[2].value == "sealed"
    assert (
        app.click("Reveal the test score").test.metric[2].value
        == f"{mfdemo.train(bundled).test_rmse():.3f}"
    )
    assert app.set("lam", 0.1).test.metric[2].value == "sealed"
    assert "second holdout" in app.click("Reveal the test score").text


def test_cross_validation_adds_bands(open_app):
    app = open_app("/tune?view=k&data=lab&iterations=3").set("cv", True)
    assert [trace.get("fill") for trace in app.components["curve_k"]["figure"]["data"]].count(
        "toself"
    ) == 2


def test_identical_runs_are_computed_once_within_a_bound(open_app):
    first = open_app("/?seed=41")
    recording = memory.private().slots.pop("run")[1]
    open_app("/?seed=41&eta=0.5")
    assert isinstance(recording, Recording) and memory.private().slots["run"][1] is recording
    made = [weakref.ref(recording)]
    del recording
    for k in range(41, 65):
        first.set("k", k)
        made.append(weakref.ref(memory.private().slots["run"][1]))
    gc.collect()
    alive = [recording for reference in made if (recording := reference())]
    sides = {side for kept in alive for model in kept.kept().values() for side in model.sides}
    assert made[0]() is None and len(alive) > 5
    assert sum(side.nbytes for side in sides) <= memory.SHARED_BYTES


def test_lastfm_shows_its_licence_and_a_failed_download_keeps_the_data(
    open_app, monkeypatch, lastfm_archive
):
    monkeypatch.setenv("MFDEMO_CACHE", str(lastfm_archive.parent))

    def offline(report):
        raise mfdemo.DataError("Are you offline?")

    app = open_app("/?data=lastfm&listener=3&lam=0.05")
    assert "non-commercial" in app.text
    monkeypatch.setattr(lastfm, "download", offline)
    next(b for b in app.test.button if b.label.startswith("Accept")).click().run()
    assert "offline" in app.text and app.visit.source == "simulated"
    monkeypatch.setattr(
        lastfm, "download", lambda report: shutil.copy(lastfm_archive, lastfm.cached_path())
    )
    app.settle().click("Accept the licence and download")
    assert (app.visit.source, app.visit.listener, app.visit.settings.lam) == ("lastfm", "3", 0.05)


def test_add_yourself_from_picks_and_from_a_history(open_app):
    app = open_app("/recommend?view=you&algorithm=implicit")
    assert "most popular list" in app.text
    assert (
        app.pick("I play these a lot", ["Metallica", "Slayer", "Pantera"]).text.count("Metal") > 8
    )
    app.pick("I play these a lot", [])
    app.drop(
        {
            "h.json": spotify(
                *[("MILES DAVIS", 99_000)] * 9, ("john coltrane", 99_000), ("Odd Hal", 99_000)
            )
        }
    )
    assert "2 of your 3 artists" in app.text and app.text.count("Jazz") >= 4
    assert "Odd Hal" in app.test.text[0].value
    assert "most popular list" in app.click("Forget my history").text


def test_forgetting_a_history_leaves_no_copy(open_app):
    app = open_app("/data?view=own").drop({"h.json": spotify(("Prince", 99_000))})
    assert "1 of your 1 artists" in app.click("Get your list").text
    app.click("Forget my history")
    private = memory.private()
    assert (private.history, private.draft, private.slots.get("match")) == (None, None, None)


def test_the_toy_steps_through_both_solvers(open_app):
    app = open_app("/inside")
    assert "the artists are frozen" in app.text
    assert "the listeners are frozen" in app.click("Next step").text
    assert "the error is e =" in app.set("algorithm", "sgd").text
    for algorithm, update in (("bpmf", "gibbs"), ("implicit", "implicit")):
        assert (
            open_app(f"/inside?algorithm={algorithm}")
            .test.code[0]
            .value.startswith(f"def {update}(r, V, ")
        )


def test_the_app_opens_on_just_right_and_a_link_without_an_algorithm_means_als(
    open_app, lastfm_here
):
    app = open_app("/")
    assert app.test.button(key="preset_Just right").proto.type == "primary"
    assert "Well fitted" in app.components["player"]["verdict"]
    assert app.set("source", "lastfm").visit.settings.algorithm == "implicit"
    assert app.components["player"]["figure"]["layout"]["yaxis"]["title"]["text"].startswith("List")
    assert open_app("/?data=lastfm").visit.settings == DEFAULTS
    assert open_app("/?algorithm=pmf&lam=0.15").visit.settings.sigma_u == DEFAULTS.sigma_u


def test_no_trial_runs_before_the_first_point_is_sent(open_app, monkeypatch):
    app, trials, trained = open_app("/"), [], lesson_trials.trained
    monkeypatch.setattr(
        lesson_trials, "trained", lambda *given: trials.append(1) or trained(*given)
    )
    app.test.select_slider(key="lam").set_value(0.005)
    app.test.slider(key="k").set_value(7).run()
    assert holdout_curve(app) and not trials
    assert "mf-advice" in app.settle().components["player"]["verdict"] and trials


def test_the_list_starts_as_noise_and_its_line_follows_the_steps(open_app):
    shares = open_app("/").components["toplist"]["shares"]
    first, last = (list(map(int, re.findall(r"(\d+)%", shares[step]))) for step in ("0", "20"))
    assert first[0] < 20 and last[0] > 70 and first[1] == last[1] < 60
    second = open_app("/?order=expected").components["toplist"]["shares"]["20"]
    assert "second model: Implicit, k = 32, λ = 30" in second


def test_the_test_score_is_that_of_the_finished_run(open_app, bundled):
    app = open_app("/tune?view=test&algorithm=bpmf&k=64&iterations=60")
    app.test.session_state["more"] = True
    app.settle().test.number_input(key="seed").set_value(2)
    expected = mfdemo.train(bundled, "bpmf", k=64, iterations=60, seed=2).test_rmse()
    assert app.click("Reveal the test score").test.metric[2].value == f"{expected:.3f}"


def test_only_dislikes_get_a_request_for_a_like(open_app):
    app = (
        open_app("/data?view=own")
        .drop({"a.csv": class_survey().to_csv(index=False)})
        .click("Train on it")
    )
    app.go("/recommend").set("view_reasons", "you").pick("I like these not at all", ["Song 1"])
    assert "Nothing that you like is picked yet" in app.text


def test_clearing_pins_keeps_those_on_other_data(open_app):
    app = open_app("/tune?view=compare").click("Pin").set("source", "lab").click("Pin")
    assert len(app.click("Clear pins").visit.pins) == 1


def test_a_key_that_is_no_setting_gets_a_notice(open_app):
    assert (
        "“lambda” is not a setting, so it is ignored. Did you mean “lam”?"
        in open_app("/?lambda=1").text
    )


def test_the_folds_and_the_picks_outlast_a_reload(open_app):
    app = open_app("/tune?view=k&data=lab&iterations=2").set("cv", True)
    assert (
        open_app("/tune?" + urlencode(app.test.query_params, doseq=True))
        .test.toggle(key="cv")
        .value
    )
    app = open_app("/recommend?view=you").pick(
        "I play these often", ["Beyoncé / Beyonce", "Prince"]
    )
    again = open_app("/recommend?" + urlencode(app.test.query_params, doseq=True))
    assert (
        again.test.multiselect[1].value == ["Beyoncé / Beyonce", "Prince"]
        and again.text == app.text
    )


def test_early_stopping_that_never_fired_is_not_announced(open_app):
    assert open_app("/?lam=0.15&patience=20").components["player"]["ending"] == ""
    assert (
        open_app("/?lam=0.001&patience=3").components["player"]["ending"]
        == "Stopped at 9, kept step 6"
    )


def test_pmf_waits_behind_more(open_app):
    app = open_app("/")
    assert app.test.get_by_key("algorithm").options == ["ALS", "SGD", "Implicit", "More"]
    assert app.set("algorithm", "pmf").set("folded", "bpmf").visit.settings.algorithm == "bpmf"


def test_the_toy_keeps_its_step_on_another_page(open_app):
    app = open_app("/inside").click("Next step").click("Next step").go("/data").go("/inside")
    assert app.test.slider(key="toy_step").value == 3


def test_a_small_scale_keeps_its_decimals_and_its_lambda_curve(open_app):
    table = class_survey().set_index("listener") / 1000
    app = open_app("/data?view=own").drop({"a.csv": table.to_csv(float_format="%.4f")}).go("/")
    assert float(app.components["toplist"]["lists"]["20"][0][1]) > 0.003
    assert "overfits at" in app.go("/tune").text and "underfits at" in app.text
