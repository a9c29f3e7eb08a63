"""Dropping files on the page."""

import pytest

from mfdemo.ui import memory
from tests import awkward
from tests.layouts import CASES, CSV, PLAYS
from tests.samples import cells, class_survey

OWN = "/data?view=own"


def accepted(app):
    """One person's history feeds "Add yourself". Anything else becomes the data."""
    summary = memory.private().draft.data.summary
    assert summary in app.text and app.visit.source == "simulated"
    app.test.button(key="accept").click().run()
    return memory.private().history or app.visit.data


def draft(app):
    return memory.private().draft.data


def back_to_the_files(app):
    return app.go("/data").set("view_overview", "own")


@pytest.mark.parametrize("name", CASES)
def test_every_layout_through_the_upload(open_app, name):
    case = CASES[name]
    app = open_app(OWN).drop(case.files)
    assert case.note in app.text and "203.0.113.9" not in app.text
    assert cells(accepted(app)) == case.cells
    assert memory.private().history or "listener" not in app.test.query_params


@pytest.mark.parametrize("name", [*awkward.READ_AT_ONCE, *awkward.READ_AFTER_A_QUESTION])
def test_awkward_files_through_the_upload(open_app, reference, name):
    app = open_app(OWN)
    for path in awkward.paths(reference, name):
        app.test.file_uploader[0].upload(path.name, path.read_bytes())
    right, facts = awkward.READ_AFTER_A_QUESTION.get(name) or (None, awkward.READ_AT_ONCE[name])
    app.settle()
    if right is not None:
        app.test.button(key=f"answer_{right}").click().run()
    assert awkward.facts(accepted(app)) == facts


def test_a_question_shows_what_each_answer_gives_and_guesses_can_change(open_app):
    app = open_app(OWN).drop({"a.csv": "user,item,plays,rating\na,x,10,4\nb,y,2,1\n"})
    assert "a · x · 10" in app.text and "a · x · 4" in app.text
    assert cells(draft(app.pick("Value column", 3))) == {("a", "x"): 4, ("b", "y"): 1}
    assert draft(app.pick("The values are", "plays")).kind == "plays"
    assert ("x", "a") in cells(draft(app.pick("Listener column", 1)))
    assert "fewer than two columns" in app.pick("Separator", ";").text
    assert len(draft(app.pick("Separator", "none").pick("Value column", 3))) == 2


def test_a_bad_upload_leaves_the_data_and_runs_as_they_were(open_app):
    app = open_app(OWN).drop({"good.csv": CSV}).click("Train on it")
    back_to_the_files(app.go("/").click("Pin"))
    data, pins = app.visit.data, dict(app.visit.pins)
    assert "empty.csv is empty" in app.drop({"empty.csv": " "}).text
    assert (
        "is no table" in app.drop({"note.txt": "Dear all,\nrate these, please\nthanks, me\n"}).text
    )
    assert "good.csv" in app.click("Discard").text
    assert "bad.csv, row 3" in app.drop({"bad.csv": CSV.replace("40", "-4")}).text
    assert "Skip such rows" in app.text
    assert "2 listeners, 1 item, 2 play counts" in app.click("Choose").text
    assert app.visit.data is data and app.visit.pins == pins and len(pins) == 1


def test_one_file_can_be_removed_and_a_replacement_undone(open_app):
    app = open_app(OWN).drop({"a.csv": CSV}).click("Train on it")
    settings = app.visit.settings
    back_to_the_files(app).set("append", True).drop({"b.csv": CSV.replace("40", "-4")})
    app.drop({"c.csv": "listener,item,plays\ncy,Glass,9\n"})
    assert "b.csv, row 3" in app.text
    app.pick("These files", ["a.csv", "c.csv"]).click("Train on it")
    assert cells(app.visit.data) == PLAYS | {("cy", "Glass"): 9}
    back_to_the_files(app).click("Undo")
    assert (cells(app.visit.data), app.visit.settings) == (PLAYS, settings)
    assert app.pick("These files", []).visit.source == "simulated"
    assert cells(app.click("Undo").visit.data) == PLAYS


def test_a_reload_says_that_the_upload_is_gone(open_app):
    app = open_app("/?data=upload&k=1")
    assert "Drop your file again" in app.text
    assert (app.visit.source, app.visit.settings.k) == ("simulated", 16)


def test_a_file_that_differs_in_one_cell_gets_its_own_result(open_app):
    survey, curves = class_survey(), []
    for rating in (1, 5):
        survey.iloc[0, 1] = rating
        app = open_app(OWN).drop({"a.csv": survey.to_csv(index=False)}).click("Train on it")
        curves.append(app.go("/").components["player"]["figure"]["data"])
    assert curves[0] != curves[1]
    assert all(app.visit.data.digest not in repr(key) for key in memory._shared)


def test_names_join_later_and_the_filter_and_snippet_follow(open_app, tmp_path, monkeypatch):
    files = {
        "r.csv": "u,m,v\n1,1,2\n1,2,3\n1,3,1\n",
        "r (1).csv": "u,m,v\n2,1,3\n2,2,4\n2,4,2\n",
        "m.csv": "id,name\n1,Glass\n2,Tide\n",
    }
    app = open_app(OWN).drop({"r.csv": files["r.csv"]}).pick("Has a header row", False)
    app.pick("Has a header row", True).drop({"m.csv": files["m.csv"]})
    app.set("append", True).drop({"r.csv": files["r (1).csv"]})
    app.test.main.number_input[1].set_value(2)
    assert "Keeps 2 listeners, 2 items, 4 ratings (67%)" in app.settle().text
    data = app.click("Apply filter").click("Train on it").visit.data
    assert list(data.names) == ["Glass", "Tide"]

    for name, content in files.items():
        (tmp_path / name).write_text(content)
    code, namespace = app.go("/export").test.code[0].value, {}
    monkeypatch.chdir(tmp_path)
    with pytest.warns(UserWarning, match="no name"):
        exec(code, namespace)
    assert namespace["data"].digest == data.digest and "as 'r (1).csv'" in code
