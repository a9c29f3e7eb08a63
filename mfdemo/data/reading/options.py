"""What a user can say about a file, and where each option has a meaning."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

from mfdemo.data.dataset import DataError
from mfdemo.data.reading.tables import WIDE, Layout, Options

ROLES = {
    "pairs": ("listener", "item", "value"),
    "listeners_as_rows": ("listener",),
    "items_as_rows": ("item",),
    "history": ("item", "value"),
    "names": ("item", "value"),
}
_ALLOWED: dict[str, Any] = {  # a type, or the values themselves
    **dict.fromkeys(ROLES["pairs"], object),
    **dict.fromkeys(("header", "zero_is_blank", "skip_bad_rows"), (True, False)),
    **dict.fromkeys(("person", "separator", "encoding"), str),
    **{"form": (*ROLES, "ignore"), "kind": ("plays", "ratings"), "decimal": (".", ",")},
    **{"not_rated": Real, "only": Mapping} | dict.fromkeys(("without", "keep"), list | tuple | set),
}


def check(options: Options) -> None:
    for name, value in options.items():
        if (allowed := _ALLOWED.get(name)) is None:
            raise ValueError(f"load has no option {name!r}. It takes {', '.join(_ALLOWED)}.")
        if not (value in allowed if isinstance(allowed, tuple) else isinstance(value, allowed)):
            wanted = getattr(allowed, "__name__", f"one of {allowed}")
            raise ValueError(f"{name} must be {wanted}, not {value!r}.")
    try:
        "a".encode(options.get("encoding", "utf-8"))
    except LookupError:
        raise ValueError(f"There is no encoding {options['encoding']!r}.") from None


def column_named(column: Any, columns: Sequence[str], file: str) -> int | None:
    if column not in (None, *columns, *range(len(columns))):
        raise DataError(f"{file} has no column {column!r}. It has {', '.join(columns[:20])}.")
    return columns.index(column) if column in columns else column


def that_apply(layout: Layout) -> set[str]:
    """The options that mean something for a file that is read in this way."""
    wide, pairs = layout.form in WIDE, layout.form != "names"
    groups = {
        ("form", "header", *ROLES[layout.form]): True,
        ("separator", "encoding"): layout.separator,
        ("kind", "skip_bad_rows"): pairs,
        ("decimal", "zero_is_blank", "not_rated"): wide or (pairs and layout.value is not None),
        ("without", "keep") if wide else ("only",): pairs,
        ("person",): layout.form == "history",
    }
    return {name for names, apply in groups.items() if apply for name in names}
