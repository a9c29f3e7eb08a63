"""DataFrames with typed columns, against pandas' own grouping."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as some

import mfdemo

IDS = some.integers(-3, 6) | some.sampled_from([-(2**63), 2**63 - 1, 10**12])


@given(
    rows=some.lists(some.tuples(IDS, some.integers(-100, 100), some.integers(1, 5)), min_size=1),
    item_type=some.sampled_from(["int8", "int64", "Int32", "int64[pyarrow]", "category", "str"]),
    value=some.sampled_from(["plays", "rating"]),
)
def test_ids_keep_their_order_and_repeats_merge(rows, item_type, value):
    frame = pd.DataFrame(rows * 2 + rows[::-1], columns=["listener", "item", value])
    expected = frame.groupby(["listener", "item"], sort=False)[value]
    expected = expected.sum() if value == "plays" else expected.last()
    data = mfdemo.load(frame.astype({"item": item_type}))
    assert data.table.to_numpy().tolist() == [[str(u), str(i), v] for (u, i), v in expected.items()]
    assert data.merged == len(frame) - len(expected)
    assert data.listeners.tolist() == [str(u) for u in frame["listener"].unique()]


def test_nan_is_a_blank_in_any_column():
    rows = [(1, 1, 3), (np.nan, 1, 4), (2, np.nan, 5), (2, 2, np.nan), (np.nan,) * 3, (2, 1, 1)]
    with pytest.warns(match="no listener.*row 2.*no item.*row 3.*no value.*row 4"):
        data = mfdemo.load(pd.DataFrame(rows, columns=["listener", "item", "rating"]))
    assert data.table.to_numpy().tolist() == [["1", "1", 3], ["2", "1", 1]]


def test_the_data_does_not_share_memory_with_the_frame():
    frame = pd.DataFrame({"listener": [1, 1], "item": [1, 2], "rating": [3.0, 4.0]})
    data = mfdemo.load(frame)
    frame.loc[0, "rating"] = 9.0
    assert data.values.tolist() == [3, 4]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", ["float64", "float32", "Float64", "Sparse[float64]", ">f8"])
def test_the_blanks_of_a_wide_frame_are_no_answers_and_no_complaint(dtype):
    rows = np.array([[5, np.nan, 1], [np.nan, 2, 4], [3, 4, np.nan]])
    frame = pd.DataFrame(rows, ["ann", "bob", "cy"], ["Abba", "Blur", "Cher"]).astype(dtype)
    data = mfdemo.load(frame)
    assert data.values.tolist() == [5, 3, 2, 4, 1, 4] and not data.notes


@pytest.mark.parametrize(
    "items",
    [pd.period_range("2020-01", periods=2, freq="M"), pd.interval_range(0, 2), [1j, 2j]],
    ids=["periods", "intervals", "complex"],
)
def test_an_unusual_column_is_read_as_text(items):
    data = mfdemo.load(pd.DataFrame({"listener": "ann", "item": items, "rating": [3, 4]}))
    assert data.items.tolist() == [str(item) for item in items]


@pytest.mark.parametrize("column", ["listener", "item"])
def test_a_missing_integer_id_skips_its_row(column):
    frame = pd.DataFrame({"listener": [1, 1, 2], "item": [7, 8, 9], "rating": [3.0, 4.0, 5.0]})
    frame = frame.astype({column: "Int64"})
    frame.loc[1, column] = pd.NA
    with pytest.warns(UserWarning, match=f"has no {column}"):
        table = mfdemo.load(frame).table
    assert table.to_numpy().tolist() == [["1", "7", 3.0], ["2", "9", 5.0]]
    assert pd.api.types.is_string_dtype(table["item"])
