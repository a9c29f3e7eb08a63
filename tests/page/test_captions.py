"""Each sentence is read back against the chart beside it, over algorithms, penalties and data."""

import re

import numpy as np
import pytest

MODELS = [
    "algorithm=als", "algorithm=als&penalty=per_vector&lam=3", "algorithm=als&lam=0.001&k=32",
    "algorithm=sgd", "algorithm=sgd&penalty=per_vector&lam=3", "algorithm=pmf",
    "algorithm=pmf&solver=sgd", "algorithm=bpmf", "algorithm=implicit&k=16&alpha=20",
]  # fmt: skip
NUMBER = r"(\d[\d,]*\.?\d*(?:e-\d+)?)"


def figures(text, pattern):
    found = re.search(pattern.replace("#", NUMBER), text)
    assert found, (pattern, text)
    return [float(group.replace(",", "")) for group in found.groups()]


def traces(app, key):
    return app.components[key]["figure"]["data"]


def values(trace):
    return np.array(trace["y"], float)


def says_the_trend(text, subject, drawn):
    first, last = drawn[np.isfinite(drawn)][[0, -1]]
    if re.search(f"{subject} stays", text):
        return abs(last - first) <= 0.031 * first
    verb = "rises" if last > first else "falls"
    return figures(text, f"{subject} {verb} from # to #") == pytest.approx(
        [first, last], abs=1e-3, rel=2e-3
    )


def check_sweep(app, name, sign):
    [key] = [key for key in app.components if key.startswith("curve_") and key != "curve_quality"]
    x, (train, holdout) = traces(app, key)[0]["x"], (sign * values(t) for t in traces(app, key)[:2])
    [best] = figures(app.text, "is best at . = #")
    at = x.index(best)
    assert holdout[at] == np.nanmin(holdout)
    labels = app.components[key]["figure"]["layout"]["annotations"]
    claims = re.findall(
        r"(overfits|underfits|is still learning|diverges) at ([\d.e]+\d|\d)(?: to ([\d.]*\d))?",
        app.text,
    )
    assert len(claims) == sum(
        bool(re.search("fitting|learning|Diverged", n["text"])) for n in labels
    )
    for claim, low, high in claims:
        span = slice(x.index(float(low)), x.index(float(high or low)) + 1)
        if claim == "diverges":
            assert np.isnan(holdout[span]).all()
        else:
            assert (holdout[span] > holdout[at]).all()
            if name == "lam":
                assert (claim == "overfits") == (float(low) < best)
            elif claim != "overfits" or name == "k":
                closer = train[span] - train[at]
                assert (closer <= 0).all() if claim == "overfits" else (closer >= 0).all()
    top = app.components[key]["figure"]["layout"]["yaxis"]["range"][1]
    assert (np.nanmax(sign * holdout) > top) == any("off the chart" in n["text"] for n in labels)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("source", ["simulated", "lab", "lastfm"])
def test_every_caption_follows_its_chart(open_app, request, source, model):
    if source == "lastfm":
        request.getfixturevalue("lastfm_here")

    def view(path, name):
        return open_app(f"/{path}?view={name}&data={source}&{model}&iterations=5")

    app = view("tune", "k")
    settings = app.visit.settings
    method, sign = settings.method, settings.method.metric.sign
    check_sweep(app, "k", sign)
    if method.tuned:
        check_sweep(view("tune", "eta"), "eta", sign)
    if method.has_lambda:
        check_sweep(view("tune", "lam"), "lam", sign)
        app = view("why", "share")
        drawn = [trace for trace in traces(app, "share") if "name" in trace]
        less, full = (t["x"][0] for t in traces(app, "share") if "name" not in t)  # the two rings
        for trace, best in zip(drawn, (less, full), strict=True):
            assert sign * trace["y"][trace["x"].index(best)] == np.nanmin(sign * values(trace))
        moves = (
            "stays at"
            if less == full
            else f"{'falls' if full < less else 'rises'} from {less:g} to"
        )
        assert f"the best λ {moves} {full:g}," in app.text
    if not method.predicts_amounts:
        return

    app = view("why", "history")
    errors = values(traces(app, "history")[0])
    assert len(errors) == 1 or says_the_trend(app.text, "holdout error", errors)
    app = view("why", "fit")
    train, holdout = figures(app.text, r"(?s)Train: RMSE #.*Holdout: RMSE #")
    if "about as much" in app.text:
        assert holdout == pytest.approx(train, rel=0.06)
    else:
        assert figures(app.text, "are # times") == pytest.approx(
            [holdout / train], abs=0.06, rel=0.05
        )
    if method.has_lambda:
        app = view("why", "prior")
        noise, sigma, lam = figures(app.text, "#² / #² = #")
        given = np.prod(figures(app.text, "# × #")) if settings.per_play else settings.lambdas[0]
        assert [noise**2 / sigma**2, given] == pytest.approx([lam] * 2, rel=0.02)
        assert figures(traces(app, "prior_0")[1]["name"], "#") == pytest.approx([sigma], rel=0.05)
    else:
        app = view("why", "uncertainty")
        assert says_the_trend(app.text, "width", values(traces(app, "widths")[0]))


@pytest.mark.parametrize("query", ["", "&algorithm=implicit&k=8", "&data=lab&algorithm=sgd"])
def test_the_heat_map_names_its_best_cell(open_app, query):
    app = open_app(f"/tune?view=map&iterations=3{query}")
    [cells] = traces(app, "heat_map")
    losses = app.visit.settings.method.metric.sign * np.array(cells["z"], float)
    row, column = np.unravel_index(np.nanargmin(losses), losses.shape)
    best = cells["customdata"][row][column]
    assert figures(app.text, "best is k = #, λ = #, with") == [best["k"], best["lam"]]


def test_overfitted_runs_on_the_eta_curve_get_the_verdicts_word(open_app):
    text = open_app("/tune?view=eta&algorithm=sgd&lam=0&iterations=100").text
    assert re.search(r"still learning at 0.0001.*overfits at.*diverges at", text)


@pytest.mark.parametrize(
    "address", ["tune?view=lam", "tune?view=k", "tune?view=map", "why?view=share"]
)
def test_a_sweep_in_which_every_run_diverges_says_so(open_app, address):
    app = open_app(f"/{address}&algorithm=sgd&eta=100&iterations=3")
    assert "Every run of this sweep diverged" in app.text and not app.components


@pytest.mark.parametrize("lam", [0, 5, 100])
def test_the_live_curve_stays_on_its_chart(open_app, lam):
    figure = open_app(f"/?lam={lam}").components["player"]["figure"]
    assert max(figure["data"][1]["y"]) < figure["layout"]["yaxis"]["range"][1]
