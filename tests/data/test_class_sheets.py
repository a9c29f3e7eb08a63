"""Wide tables and forms, as classes really make them."""

import pytest

import mfdemo
from tests.samples import cells, class_survey


@pytest.mark.parametrize("text", ["x,y,user\n1,2,33\n,4,42\n", ",,33,42\n,x,1,\n,y,2,4\n"])
def test_a_wide_table_need_not_start_with_its_labels(load, text):
    assert cells(load({"a.csv": text})) == {("33", "x"): 1, ("33", "y"): 2, ("42", "y"): 4}


def test_a_song_may_be_named_like_a_column(load):
    songs = ["Time", "Stars", "Track", *"ABCDE"]
    data = load({"a.csv": f"student,{','.join(songs)}\nana{',3' * 8}\nben{',4' * 8}\n"})
    assert (list(data.items), len(data), data.kind) == (songs, 16, "ratings")
    assert cells(load({"b.csv": "user,artist,year\na,x,1999\n"})) == {("a", "x"): 1}


def test_a_forms_other_questions_are_not_items(load):
    header = "Timestamp,How old are you?,Rate Low Tide,Rate Glass,Rate Odd Hal,Year of study\n"
    form = {"a.csv": header + "9/2/2026 10:01:12,21,1,2,3,1\n9/2/2026 10:02:12,19,5,4,,2\n"}
    data = load(form, without=["Year of study"])
    assert list(data.items) == ["Low Tide", "Glass", "Odd Hal"]
    assert "How old are you?, Year of study" in data.notes[0]


def test_a_timestamp_need_not_come_first(load):
    form = "Rate [x],Rate [y],Comments,Mood,Name,Timestamp\n1,2,,,owl,9/2/2026 10:01:12\n"
    assert cells(load({"a.csv": form})) == {("owl", "x"): 1, ("owl", "y"): 2}
    log = "u,m,v,timestamp\n1,10,4,964982703\n1,11,3,964982704\n"
    assert cells(load({"b.csv": log})) == {("1", "10"): 4, ("1", "11"): 3}


def test_an_anonymous_microsoft_form(load):
    header = "ID,Start time,Completion time,Email,Name,Glass,Tide\n"
    data = load({"a.csv": header + "1,9/2/26 10:01,9/2/26 10:02,anonymous,,4,2\n"})
    assert cells(data) == {("Respondent 1", "Glass"): 4, ("Respondent 1", "Tide"): 2}
    with pytest.raises(mfdemo.DataError, match="“Love” has no number"):
        load({"b.csv": "Timestamp,Rate [a],Rate [b]\n9/2/2026 10:01:12,Love,Meh\n"})


def test_students_who_share_a_first_name_are_different_people(load):
    rows = "Ana,K,1,2\nAna,L,3,4\nAna,L,5,1\n"
    data = load({"a.csv": "First name,Last name,x,y\n" + rows})
    assert (list(data.listeners), data.merged) == (["Ana K", "Ana L", "Ana L (2)"], 0)


def test_a_full_sheet_of_ratings_uses_zero_for_not_heard(load):
    sheet = class_survey()
    data = load({"a.csv": sheet.fillna(0).to_csv(index=False)})
    assert (data.kind, cells(data)) == ("ratings", cells(mfdemo.load(sheet)))
    assert "0 is taken as not heard" in data.notes[0]


def test_a_typing_slip_is_reported_and_does_not_turn_ratings_into_plays(load):
    sheet = class_survey()
    sheet.iloc[3, 2] = 55
    data = load({"a.csv": sheet.to_csv(index=False)})
    assert data.kind == "ratings" and "row 5, column “Song 1”: kept the rating 55" in data.notes[0]
