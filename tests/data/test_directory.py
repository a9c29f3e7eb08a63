import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as some

from mfdemo.data.directory import Directory

TEXTS = some.text("ab0é坂", min_size=1, max_size=20) | some.just("x" * 300)


@given(known=some.lists(TEXTS, min_size=1, unique=True), others=some.lists(TEXTS))
@pytest.mark.parametrize("dtype", [object, "string[python]", "string[pyarrow]", "category"])
def test_many_texts_are_found_as_a_dict_finds_them(dtype, known, others):
    asked = ((known + others) * 1100)[:1100]
    places = {text: n for n, text in enumerate(known)}
    found = Directory(pd.Index(known)).numbers_of(pd.Series(asked, dtype=dtype)[3:])
    assert found.tolist() == [places.get(text, -1) for text in asked[3:]]


@pytest.mark.parametrize("known", [["3", "007", "a", "0"], ["-4", "3", "9" * 18, "9" * 19], ["a"]])
@pytest.mark.parametrize("dtype", [np.int64, "Int64", object, str])
def test_many_numbers_are_found_as_their_text_is(known, dtype):
    asked = [3, 7, 0, -4, -1, 4, int("9" * 18), 2**62] * 200
    found = Directory(pd.Index(known)).numbers_of(pd.Series(asked).astype(dtype))
    assert found.tolist() == [known.index(str(n)) if str(n) in known else -1 for n in asked]


def test_among_many_ids_the_odd_ones_still_follow_the_rule():
    asked = ["a", " a ", "Jose\u0301", 2.0, 2, None, np.nan, "", "?"] * 8000
    found = Directory(pd.Index(["2", "a", "Jos\u00e9"])).numbers_of(asked)
    assert found.tolist() == [1, 1, 2, 0, 0, -1, -1, -1, -1] * 8000
