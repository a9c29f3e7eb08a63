"""A file is read right, or we ask."""

import ast
import pickle
import re
import warnings

import numpy as np
import pandas as pd
import pytest

import mfdemo
from mfdemo.data.reading import read
from mfdemo.data.reading.questions import Doubt, Question
from mfdemo.data.reading.tables import File
from tests import awkward
from tests.layouts import CASES, CSV, FRAME, PLAYS, saved
from tests.samples import cells, class_survey, spotify, zipped
from tests.tables import random_table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
RATED = "user,item,rating\n" + "".join(f"u{n % 7},i{n % 9},{{{n % 5}}}\n" for n in range(60))


def suggestions(error):
    """The options in a message, as a user would copy them."""
    calls = [
        ast.parse(f"f({text})").body[0].value for text in re.findall(r"pass (.*?) for ", str(error))
    ]
    return [{word.arg: ast.literal_eval(word.value) for word in call.keywords} for call in calls]


def test_no_random_table_comes_back_wrong():
    asked = 0
    for seed in range(600):
        table = random_table(seed)
        reading = read([File("a.csv", table.content)], {}, {})
        if reading.problem:
            asked += 1
            tried = (read(reading.files, {}, answer.options).data for answer in reading.answers)
            assert table.cells in map(cells, tried), seed
        else:
            assert (cells(reading.data), reading.data.kind) == (table.cells, table.kind), seed
    assert asked < 30


@pytest.mark.parametrize("name", awkward.READ_AT_ONCE)
def test_awkward_files_are_read_right(reference, name):
    assert awkward.facts(mfdemo.load(awkward.paths(reference, name))) == awkward.READ_AT_ONCE[name]


@pytest.mark.parametrize("name", awkward.READ_AFTER_A_QUESTION)
def test_every_suggested_option_gives_what_the_message_says(reference, name):
    files, (right, facts) = awkward.paths(reference, name), awkward.READ_AFTER_A_QUESTION[name]
    with pytest.raises(Question) as caught:
        mfdemo.load(files)
    results = [mfdemo.load(files, **options) for options in suggestions(caught.value)]
    assert all(data.summary in str(caught.value) for data in results)
    assert awkward.facts(results[right]) == facts
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize("name", awkward.REFUSED)
def test_what_is_no_table_gets_no_suggestion(reference, name):
    with pytest.raises(mfdemo.DataError, match="is no table") as caught:
        mfdemo.load(awkward.paths(reference, name))
    assert not suggestions(caught.value)


@pytest.mark.parametrize(
    ("scale", "option"),
    [
        ((0, 0, 0, 7, 9), {"zero_is_blank": True}),
        ((-1, 1, 2, 4, 5), {"not_rated": -1}),
        ((99, -4.5, 2, 4, 8), {"not_rated": 99}),
        ((9, 1, 2, 4, 5), {"not_rated": 9}),
    ],
)
def test_a_code_for_not_rated_is_asked_about(load, scale, option):
    files = {"a.csv": RATED.format(*scale)}
    with pytest.raises(Question) as caught:
        load(files)
    assert caught.value.doubt is Doubt.NOT_RATED and suggestions(caught.value)[0] == option
    assert set(load(files, **option).values) == set(scale) - {scale[0]}
    assert set(load(files, **suggestions(caught.value)[1]).values) == set(scale)


@pytest.mark.parametrize(
    "scale", [(0, 1, 2, 3, 4), (-1, 0, 1, 1, 0), (99, 80, 70, 100, 5), (0, 1) * 3]
)
def test_a_value_that_continues_its_scale_is_a_rating(load, scale):
    assert set(load({"a.csv": RATED.format(*scale)}).values) == set(scale)


def test_no_plays_is_not_heard_and_letter_case_is_mentioned(load):
    data = load({"a.csv": CSV + "ben,Odd Hál,0\nBen,Low Tide,2\n"})
    assert cells(data) == PLAYS | {("Ben", "Low Tide"): 2}
    assert (
        "row 5" in data.notes[0] and "“ben” and “Ben” differ only in letter case" in data.notes[1]
    )


@pytest.mark.parametrize("summary", ["sum", "mean"])
def test_totals_are_known_by_their_values_in_any_language(load, summary):
    sheet = class_survey().set_index("listener").rename_axis("Wer")
    expected = cells(mfdemo.load(sheet))
    sheet["Ergebnis"] = sheet.agg(summary, axis=1)
    sheet.loc["Ergebnis"] = sheet.agg(summary)
    sheet.insert(0, "Zeitpunkt", [f"{n + 1}.10.2026 10:01" for n in range(25)] + [""])
    data = load({"a.csv": sheet.round(2).to_csv(sep=";", decimal=",")})
    assert cells(data) == expected and "row of totals" in data.notes[0]


def test_an_empty_row_and_a_second_submission_are_reported(load):
    rows = "1/5/26 10:00,Ana,1,2\n1/5/26 10:01,Ben,,\n1/5/26 10:02,Ana,3,4\n1/5/26 10:03,Cy,5,1\n"
    notes = " ".join(load({"a.csv": "Timestamp,Name,x,y\n" + rows}).notes)
    assert "“Ana” and “Ana (2)”" in notes and "left out Ben" in notes


def test_a_folder_reads_like_its_zip_and_leaves_out_copies_and_other_peoples_names(load, tmp_path):
    files = {
        "plays.csv": "user,item,plays\n1,1,30\n1,2,4\n2,1,7\n3,3,1\n3,1,2\n3,2,2\n",
        "train.csv": "user,item,plays\n1,1,30\n1,2,4\n2,1,7\n3,3,1\n3,1,2\n",
        "users.csv": "id,name\n1,Ana\n2,Ben\n3,Cy\n",
        "catalogue.csv": "id,name\n1,Glass\n2,Tide\n",
        "friends.csv": "user,friend\n1,2\n1,3\n",
        "about.pdf": "%PDF",
        ".DS_Store": "\0",
    }
    load({f"set/{name}": text for name, text in files.items()})
    zipped_up, folder = load({"set.zip": zipped(files)}), mfdemo.load(tmp_path / "set")
    expected = {("1", "Glass"): 30, ("1", "Tide"): 4, ("2", "Glass"): 7, ("3", "3"): 1}
    expected |= {("3", "Glass"): 2, ("3", "Tide"): 2}
    assert cells(folder) == cells(zipped_up) == expected
    assert all(name in folder.notes[0] for name in ("train", "users", "friends", "about.pdf"))


def test_an_answer_for_one_of_several_files_names_it(load):
    files = {"r.csv": RATED.format(0, 0, 0, 7, 9), "n.csv": "id,title\ni1,Glass\ni2,Tide\n"}
    with pytest.raises(Question) as caught:
        load(files)
    data = load(files, **suggestions(caught.value)[0])
    assert cells(data) == cells(load(files, zero_is_blank=True)) and "Glass" in data.names
    assert cells(data) == cells(load(files, per_file=[{"zero_is_blank": True}, {}]))


LISTEN = '{"listened_at": 1, "track_metadata": {"artist_name": "x"}}\n'
SCROBBLES = '[{"track": [{"artist": {"#text": "x"}, "name": "t", "image": [{"size": "s"}]}]}]'


@pytest.mark.parametrize(
    ("files", "people"),
    [
        (
            {f"StreamingHistory_{who}.json": spotify(("x", 4e4)) for who in ("ana", "s1", "s2")},
            ["ana", "s1", "s2"],
        ),
        ({"StreamingHistory0.json": spotify(("x", 4e4)), "Read Me.pdf": "%PDF"}, ["Listener"]),
        ({"1.jsonl": LISTEN, "12.jsonl": LISTEN, "1 (1).jsonl": LISTEN}, ["Listener"]),
        (
            {"c.zip": zipped({"ana.json": SCROBBLES, "ben.json": spotify(("x", 4e4))})},
            ["c/ana", "c/ben"],
        ),
    ],
)
def test_whose_history_a_file_is(load, files, people):
    assert list(load(files).listeners) == people


def test_json_records_of_pairs_are_a_table(load):
    assert cells(load({"a.json": FRAME.to_json(orient="records", lines=True)})) == PLAYS


def test_a_slice_of_the_million_song_files(load):
    files = CASES["Million Song"].files | {
        "songs.csv": "",
        "tracks.txt": "TR1<SEP>SOAAA1<SEP>Hal<SEP>Glass\n",
    }
    assert (
        "Glass"
        in load(files, per_file={"tracks.txt": {"form": "names", "item": 1, "value": 3}}).names
    )


def test_a_separator_and_an_encoding_can_be_given(load):
    assert cells(load({"a.txt": CSV.replace(",", "~")}, separator="~")) == PLAYS
    files = {"a.csv": CSV.replace("Odd Hál", "Кино и время").encode("cp1251")}
    with pytest.raises(Question, match="Кино и время"):
        load(files)
    assert "Кино и время" in load(files, encoding="cp1251").names
    with pytest.raises(ValueError, match="no encoding 'klingon'"):
        load(files, encoding="klingon")


@pytest.mark.parametrize(
    ("content", "option"),
    [
        (CSV, {"without": ["plays"]}),
        (CSV, {"person": "Ana"}),
        ("user,item\na,x\n", {"zero_is_blank": True}),
        (saved(FRAME.to_parquet), {"separator": ";"}),
        (saved(FRAME.to_excel), {"encoding": "utf-8"}),
    ],
    ids=lambda value: str(value) if isinstance(value, dict) else "",
)
def test_an_option_that_does_nothing_is_an_error(load, content, option):
    with pytest.raises(mfdemo.DataError, match=f"{next(iter(option))} does nothing for a"):
        load({"a": content}, **option)


def test_matrices_are_read_with_positions_as_ids():
    dense = np.array([[5, np.nan, 1], [np.nan, 2, 4]])
    expected = {("0", "0"): 5, ("0", "2"): 1, ("1", "1"): 2, ("1", "2"): 4}
    with warnings.catch_warnings(action="error"):
        assert (
            cells(mfdemo.load(dense)) == cells(mfdemo.load(np.ma.masked_invalid(dense))) == expected
        )
    with pytest.raises(mfdemo.DataError, match="two dimensions"):
        mfdemo.load(np.ones(3))
    sparse = pytest.importorskip("scipy.sparse")
    for make in (sparse.csr_matrix, sparse.coo_array, sparse.dok_array):
        data = mfdemo.load(make(np.nan_to_num(dense)), kind="plays")
        assert (cells(data), data.kind) == (expected, "plays")


def test_a_column_of_mostly_words_is_still_an_item_and_titles_show_the_way_round(load):
    rows = "".join(
        f"1/5/26 10:0{n},P{n},{n + 1},2E+00,{'I missed it' if n else 4}\n" for n in range(4)
    )
    assert list(load({"a.csv": "Timestamp,Name,x,y,z\n" + rows}).items) == ["x", "y", "z"]
    table = ",The Glass Harbour,Year of the Crab,Tide\nAna,1,,3\nBen,4,5,\n"
    assert list(load({"b.csv": table}).listeners) == ["Ana", "Ben"]


@pytest.mark.parametrize(
    ("text", "items", "pairs"),
    [
        ("user,artist,track_number,plays/a,Queen,1,10/a,Abba,1,20/b,Queen,7,30", "Queen Abba", 3),
        ("user,song,artist_id,rating/a,Glass,1,4/a,Salt,1,2/b,Glass,1,3", "Glass Salt", 3),
        ("user,Hit,Glass,Salt/a,120,3,1/b,45,1,7/c,300,2,1", "Hit Glass Salt", 9),
        ("name,Rock,Pop,Country/a,1,2,5/b,4,3,1/c,2,5,3", "Rock Pop Country", 9),
        ("name,Glass,Salt,Ember/a,1,2,1/b,2,,3/c,3,2,4", "Glass Salt Ember", 8),
        (
            "name,Up,Jaws,Game,Stars/a,1,2,3,4/b,1,3,3,5/c,2,3,1,4/d,1,5,3,4",
            "Up Jaws Game Stars",
            16,
        ),
    ],
)
def test_a_heading_alone_does_not_decide(load, text, items, pairs):
    data = load({"a.csv": text.replace("/", "\n")})
    assert (list(data.items), len(data)) == (items.split(), pairs)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("user,song,rating,date/a,x,good,2020-01-02/a,y,bad,2020-01-03", "“good” is not a finite"),
        ("co,kto,ile/Low Tide,Ana,3/Tin Farm,Ana,2/Low Tide,Ben,5/Tin Farm,Cy,1", "several ways"),
        ("Dear class/please rate/the songs/please hurry", "prose"),
        ("Name,x,y,z/a,Love,Meh,Meh/b,Meh,Love,Love/c,Meh,Meh,Love", "Put one first"),
        ("user,song,rating/a,£zy,3/a,D¿em,2/b,£zy,5", "Łzy"),
    ],
)
def test_a_doubtful_table_is_not_read_in_silence(load, text, message):
    with pytest.raises(mfdemo.DataError, match=message):
        load({"a.csv": text.replace("/", "\n").encode("cp1252")})


def test_a_column_that_was_left_out_can_be_brought_back(load):
    files = {"a.csv": "user,Hit,x,y\na,20,3,1\nb,45,1,7\nc,30,2,1\n"}
    assert "left out the columns Hit" in load(files).notes[0]
    assert (list(load(files, keep=["Hit"]).items), load(files, keep=["Hit"]).notes) == (
        ["Hit", "x", "y"],
        (),
    )


def test_parts_of_the_pairs_and_of_the_names_are_joined(load):
    data = load({
        "a.csv": "user,movieId,rating\nana,1,4\nana,2,3\n",
        "b.csv": "ben,1,2\nben,3,5\n",
        "roster.csv": "id,name\n1,Ana\n2,Ben\n3,Cy\n",
        "m1.csv": "movieId,title\n1,Glass\n",
        "m2.csv": "movieId,title\n2,Tide\n3,Salt\n",
    })  # fmt: skip
    assert (len(data), list(data.names)) == (4, ["Glass", "Tide", "Salt"])
    assert "names from m1.csv" in data.about.source
    flags = pd.DataFrame([[True, False], [True, True]], ["ana", "ben"], ["x", "y"])
    assert set(cells(mfdemo.load(flags.rename_axis("user")))) == {
        ("ana", "x"),
        ("ben", "x"),
        ("ben", "y"),
    }
