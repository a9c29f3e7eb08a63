import csv
import gzip
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as some

import mfdemo
from mfdemo.data.ids import numbered
from mfdemo.data.reading import limits
from mfdemo.data.reading.options import ROLES
from mfdemo.data.reading.tables import File
from mfdemo.data.template import TEMPLATE
from mfdemo.data.upload import Upload
from tests.layouts import CASES, CSV, EXTENDED, FRAME, PLAYS, saved
from tests.samples import AWKWARD_NAMES, awkward_plays, cells, from_rows, spotify, zipped

HEADER = "listener,item,plays\n"


@pytest.mark.parametrize("name", CASES)
def test_every_layout(load, name):
    case = CASES[name]
    data = load(case.files)
    assert (cells(data), data.kind, data.merged) == (case.cells, case.kind, case.merged)
    assert case.note in " ".join(data.notes) and bool(data.notes) == bool(case.note)


SAVED_AGAIN = {
    "semicolons": CSV.replace(",", ";"),
    "bars": CSV.replace(",", "|"),
    "Windows": CSV.replace("\n", "\r\n").encode("cp1252"),
    "old Mac line ends": CSV.replace("\n", "\r"),
    "Unicode text": CSV.replace(",", "\t").encode("utf-16"),
    "byte-order mark": "\ufeff" + CSV,
    "title and empty rows": "Plays, autumn term\n\n" + CSV.replace("\nben", "\n\n,,\nben") + "\n\n",
    "Excel's hint": "sep=;\n" + CSV.replace(",", ";"),
    "spaces": CSV.replace(",", " , "),
    "spaces before quotes": CSV.replace(",Low Tide", ', "Low Tide"'),
    "empty columns": "".join(f",{line},,\n" for line in CSV.splitlines()),
    "trailing separators on rows only": HEADER + CSV.removeprefix(HEADER).replace("\n", ",\n"),
    "all quoted": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "accents as two characters, and hard spaces": CSV.replace("á", "a\u0301").replace(
        "w T", "w\xa0T", 1
    ),
    "tabs, with a line break in a cell": CSV.replace(",", "\t")
    .replace("Tide\t3", 'Tide\t3\t"a\nb"')
    .replace("plays", "plays\tnote"),
    "no header": CSV.removeprefix(HEADER),
    "unknown names": CSV.replace("listener,item,plays", "wer,was,anzahl"),
}


@pytest.mark.parametrize("name", SAVED_AGAIN)
def test_a_file_as_people_save_it_reads_like_a_clean_one(load, name):
    data = load({"a.csv": SAVED_AGAIN[name]})
    assert (cells(data), data.kind, data.notes) == (PLAYS, "plays", ())


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("user;item;rating\na;x;4,5\nb;x;3\n", [4.5, 3]),
        ('user,item,plays\na,x,"1,234"\nb,x,3\n', [1234, 3]),
        ("user;item;plays\na;x;1.234\nb;x;3\n", [1234, 3]),
        ("user;item;plays\na;x;1 234 567\nb;x;3\n", [1234567, 3]),
        ("user,item,rating\na,x,3.125\nb,x,−2\n", [3.125, -2]),
        ("user,item,plays\na,x,1.2E+03\nb,x,3.0\n", [1200, 3]),
        ("user,item,rating\na,x,4 stars\nb,x,1 - Poor\n", [4, 1]),
    ],
)
def test_numbers_as_people_write_them(load, text, values):
    assert load({"a.csv": text}).values.tolist() == values


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER + "a,x,1\n\nb,x,-3\n", "row 4: the value “-3” is negative"),
        (HEADER + "a,x,1\nb,x,inf\n", "row 3: the value “inf” is not a finite number"),
        (HEADER + "a,x,many\nb,x,1\n", "row 2: the value “many” is not a finite number"),
        (HEADER + "a,x,1e30\n", "row 2: the value “1e30” is too large"),
        (HEADER + "a,x,1.234\nb,x,3\n", "row 2: “1.234” could be a fraction or thousands"),
        (HEADER + 'a,x,1\nb,"y,2\nc,z,3\n', "row 3: a quotation mark"),
        (HEADER + "a,x,1\n" * 6 + ",x,1\n" * 5, "row 8: it has no listener, as do 4 more"),
        ("user,x,y,z\na,1,2,3\nb,2,oops,1\n", "row 3, column “y”: the value “oops”"),
        ("user,item,plays,rating\na,x,10,4\n", "value='rating' for 1 listener"),
        ("user,item,mood\na,x,happy\n", "opinions in words"),
        ("a,b,c,d,e\nf,g,h,i,j\n", "it has no header"),
        (HEADER, "no rows of data"),
        ("", "is empty"),
        ("hello\n", "fewer than two columns"),
        ("id,name\n1,Low Tide\n", "only names"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "is not a table"),
        (zipped({"a.csv": CSV})[:60], "damaged"),
        (gzip.compress(CSV.encode())[:30], "damaged"),
        (b"PAR1 nonsense", "damaged Parquet"),
        (zipped({"xl/workbook.xml": "<"}), "damaged workbook"),
        ('[{"artistName": "x",\n "msPlayed": }]', "line 2: broken JSON"),
        ('[{"a": 1}]', "holds no listens"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_bad_file_is_named_with_the_row_and_the_cause(load, content, message):
    with pytest.raises(mfdemo.DataError) as caught:
        load({"bad.csv": content})
    assert "bad.csv" in str(caught.value) and message in str(caught.value)


def test_a_first_row_with_no_listener_is_not_a_header(load):
    data = load({"u.data": "\t10\t5\t881250949\n1\t11\t3\t881250950\n2\t10\t4\t881250951\n"})
    assert cells(data) == {("1", "11"): 3, ("2", "10"): 4} and "row 1" in data.notes[0]


@pytest.mark.parametrize("name", CASES)
def test_any_layout_can_be_chosen_for_any_file(name):
    files = CASES[name].files.items()
    upload = Upload.of([File(n, c.encode() if isinstance(c, str) else c) for n, c in files])
    table = next(iter(upload.reading.used))
    for form in [*ROLES, "ignore"]:
        for header in (True, False):
            chosen = upload.choose(table, "form", form).choose(table, "header", header)
            assert chosen.reading.problem or len(chosen.data)


def test_no_row_is_dropped_silently(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(HEADER + "a,x,1\nb,x,\nc,Earth, Wind,3\n" + HEADER + "d,x,oops\ne,x,2\n")
    with pytest.warns(UserWarning) as caught:
        data = mfdemo.load(path, skip_bad_rows=True)
    assert list(data.listeners) == ["a", "e"]
    for part in ("(has no value): row 3", "columns): row 4", "header): row 5", "number): row 6"):
        assert part in str(caught[0].message)


def test_each_guess_can_be_changed(load):
    both = {"a.csv": "user,item,plays,rating\na,x,10,4\n"}
    assert (load(both, value="rating").kind, load(both, value="rating").values[0]) == ("ratings", 4)
    assert cells(load(both, listener="item", item=0, value=None)) == {("x", "a"): 1}
    wide = {"w.csv": "user,x,y\na,1,0\nb,0,3\n"}
    assert cells(load(wide, form="items_as_rows")) == {("x", "a"): 1, ("y", "b"): 3}
    assert len(load(wide, zero_is_blank=False)) == 4
    assert load({"d.csv": HEADER + "a,x,1.234\n"}, decimal=",").values[0] == 1234
    assert cells(load({"h.csv": "who,what\na,x\na,x\n"}, header=True)) == {("a", "x"): 2}
    with pytest.raises(mfdemo.DataError, match="no column 'nope'"):
        load(both, value="nope")
    with pytest.raises(ValueError, match="kind must be"):
        load(both, kind="stars")


def test_titles_that_repeat_stay_different_items(load):
    data = load(
        {
            "r.csv": "userId,movieId,rating\n1,10,4\n1,11,2\n",
            "m.csv": "movieId,title\n10,Twin\n11,Twin\n",
        }
    )
    assert (list(data.items), list(data.names)) == (["10", "11"], ["Twin", "Twin"])


def test_classmates_files_with_one_name_are_different_people(load):
    name, other = "StreamingHistory_music_0.json", "StreamingHistory_music_1.json"
    contents = [(name, "x"), (other, "y"), (name, "z")]
    upload = Upload.of([File(n, spotify((artist, 40_000)).encode()) for n, artist in contents])
    assert set(cells(upload.data)) == {("Listener", "x"), ("Listener", "y"), ("Listener 2", "z")}
    assert list(
        upload.choose(upload.reading.files[2].name, "person", "Listener").data.listeners
    ) == ["Listener"]
    folders = load({f"{who}/{name}": spotify(("x", 40_000)) for who in ("ana", "ben")})
    assert list(folders.listeners) == ["ana", "ben"]


def test_only_the_artist_is_kept_from_an_extended_history():
    (file,) = Upload.of([File("a.json", EXTENDED.encode())]).reading.files
    assert not file.content
    assert file.grid.rows(0, 9) == [("Odd Hal", "90000"), ("", "900000"), ("Odd Hal", "10")]


def test_a_workbook_gives_its_first_table_and_its_names(load):
    def write(buffer):
        with pd.ExcelWriter(buffer) as book:
            pd.DataFrame({"user": ["a"], "item_id": [7], "rating": [4.5]}).to_excel(
                book, sheet_name="one", index=False
            )
            pd.DataFrame({"id": [7], "name": ["Glass"]}).to_excel(
                book, sheet_name="names", index=False
            )
            FRAME.to_excel(book, sheet_name="old", index=False)

    data = load({"a.xlsx": saved(write)})
    assert cells(data) == {("a", "Glass"): 4.5} and "sheet old adds no pairs" in data.notes[0]


def test_plays_and_ratings_do_not_mix(load):
    with pytest.raises(mfdemo.DataError, match="can't be mixed"):
        load({"a.csv": CSV, "b.csv": "user,item,rating\na,x,3\n"})


def test_awkward_names_and_the_template_are_read_as_typed(load):
    assert set(load({"a.csv": awkward_plays().to_csv(index=False)}).items) == set(AWKWARD_NAMES)
    assert load({"t.csv": TEMPLATE}).summary == "5 listeners, 6 items, 22 ratings"


def test_data_frames_of_any_column_type():
    frame = pd.DataFrame(
        {
            "listener": np.array([9007199254740993, 7]),
            "item": pd.Categorical(["x", "y"]),
            "rating": pd.array([1, 2], dtype="Int8"),
            "other": [[1], {"a": 2}],
        }
    )
    assert cells(mfdemo.load(frame)) == {("9007199254740993", "x"): 1, ("7", "y"): 2}
    mixed = pd.DataFrame({"listener": [1, "1", "b"], "item": "x", "plays": [3, "4", 1.0]})
    assert cells(mfdemo.load(mixed)) == {("1", "x"): 7, ("b", "x"): 1}
    with pytest.raises(mfdemo.DataError, match="row 2"):
        from_rows([("a", "x", 1), ("b", "x", np.inf)])
    with pytest.raises(mfdemo.DataError, match="can't be opened"):
        mfdemo.load("no-such-file.csv")


def test_load_keeps_sparse_rows_and_core_repeats_until_stable():
    block = [(u, i, 1) for u in "ab" for i in "xy"]
    data = from_rows([*block, ("c", "x", 1), ("c", "z", 1), ("d", "z", 1)])
    assert len(data) == 7
    assert set(cells(data.core(2, 2))) == {row[:2] for row in block}
    with pytest.raises(mfdemo.DataError, match="Nothing is left"):
        data.core(3, 3)


def test_one_changed_cell_changes_the_digest(bundled):
    values = bundled.values.copy()
    values[41_234] += 1
    assert replace(bundled, values=values).digest != bundled.digest == mfdemo.load().digest


@pytest.mark.parametrize(
    ("limit", "files"),
    [
        ({"FILE_MB": 0}, {"a.csv": CSV}),
        ({"PAIRS": 1000}, {"a.csv": HEADER + "a,x,1\n" * 2000}),
        ({"PAIRS": 5}, {"a.csv": CSV, "b.csv": CSV}),
        ({"PAIRS": 2}, {"a.parquet": saved(FRAME.to_parquet)}),
        ({"UNPACKED_MB": 1}, {"a.zip": zipped({"a.csv": "0" * 2_000_000})}),
        ({"UNPACKED_MB": 1}, {"a.gz": gzip.compress(b"0" * 2_000_000) + gzip.compress(b"0")}),
        (
            {},
            {
                "a.zip": zipped(
                    {"b.zip": zipped({"c.zip": zipped({"d.zip": zipped({"e.csv": CSV})})})}
                )
            },
        ),
    ],
)
def test_input_past_a_limit_is_refused_with_advice(load, monkeypatch, limit, files):
    for name, value in limit.items():
        monkeypatch.setattr(limits, name, value)
    with pytest.raises(mfdemo.DataError, match=r"over the limit.*(Keep some|plain CSV)"):
        load(files)


ids = some.text("ab7é,;\t\"' |0", min_size=1, max_size=6).map(str.strip).filter(bool)


@given(
    rows=some.lists(some.tuples(ids, ids, some.integers(1, 10**6)), min_size=1, max_size=12),
    separator=some.sampled_from(",;\t"),
    encoding=some.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_whatever_a_csv_writer_writes_is_read_back(rows, separator, encoding):
    buffer, expected = io.StringIO(), {}
    csv.writer(buffer, delimiter=separator).writerows([("listener", "item", "plays"), *rows])
    for listener, item, plays in rows:
        expected[listener, item] = expected.get((listener, item), 0) + plays
    assert cells(Upload.of([File("a.csv", buffer.getvalue().encode(encoding))]).data) == expected


@given(some.lists(some.text("ab\0é", max_size=19), max_size=60), some.integers(0, 60))
def test_texts_are_numbered_as_a_dictionary_would(texts, cut):
    numbers, distinct = numbered(pa.chunked_array([texts[:cut], texts[cut:]], pa.string()))
    assert distinct.to_pylist() == list(dict.fromkeys(texts))
    assert distinct.take(numbers).to_pylist() == texts


def test_a_large_file_reads_like_pandas_and_a_stray_quote_swallows_nothing(load):
    numbers = np.arange(150_000)
    frame = pd.DataFrame(
        {
            "user": numbers.astype(str),
            "item": [f"Bänd, {n % 977}" for n in numbers],
            "plays": numbers % 50 + 1,
        }
    )
    text = frame.to_csv(index=False)
    assert load({"a.csv": text}).table.to_numpy().tolist() == frame.to_numpy().tolist()
    plain = text.replace('"', "").replace("d, ", "d ")
    with pytest.raises(mfdemo.DataError, match="row 90,002: a quotation mark"):
        load(
            {
                "a.csv": plain.replace("\n90000,", '\n90000,"').replace(
                    "\n90005,Bänd 121", '\n90005,"Bänd 121"'
                )
            }
        )


def test_damaged_files_give_data_or_a_data_error():
    rng, outcomes = np.random.default_rng(0), set()
    for case in CASES.values():
        for name, content in case.files.items():
            for _ in range(12):
                damaged = bytearray(content.encode() if isinstance(content, str) else content)
                for at in rng.integers(len(damaged), size=3):
                    damaged[at : at + rng.integers(9)] = (
                        rng.choice(list(b',\n"\t;0a\xff'), 1).astype("u1").tobytes()
                    )
                try:
                    upload = Upload.of([File(name, bytes(damaged))])
                except mfdemo.DataError:
                    outcomes.add("refused")
                    continue
                outcomes.add("asked" if upload.reading.answers else "refused")
                outcomes.add("refused" if upload.reading.problem else "read")
                assert upload.reading.problem or np.isfinite(upload.data.values).all()
    assert outcomes == {"refused", "asked", "read"}


@pytest.mark.parametrize("odd", ["7", "007", "-0", "+7", "-7", "0x7", "0xFFFFF", "7.0", "1234567"])
def test_an_id_stays_as_typed_among_many_plain_numbers(load, odd):
    ids = [*map(str, range(20_000)), odd]
    data = load({"a.csv": HEADER + "".join(f"{name},x,1\n" for name in ids)})
    assert data.listeners.tolist() == list(dict.fromkeys(ids))
