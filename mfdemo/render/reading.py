"""Words for the ways of reading a file."""

from typing import Any

from mfdemo.data.reading.tables import Options

FORMS = {
    "pairs": "A row for each listener and item",
    "listeners_as_rows": "A row for each listener",
    "items_as_rows": "A row for each item",
    "history": "One person's plays or ratings",
    "names": "Names of the items",
    "ignore": "Leave this file out",
}
SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space"}
SEPARATORS |= {"::": "::", "<SEP>": "<SEP>"}
ENCODINGS = {
    "utf-8": "UTF-8",
    "windows-1252": "Western (Windows-1252)",
    "windows-1251": "Cyrillic (Windows-1251)",
    "gb18030": "Chinese (GB 18030)",
    "shift_jis": "Japanese (Shift JIS)",
    "windows-1250": "Central European (Windows-1250)",
    "mac_roman": "Old Mac",
}


def in_words(options: Options) -> str:
    return " ".join(f"{_one(name, value)}." for name, value in options.items())


def _one(name: str, value: Any) -> str:
    match name:
        case "form":
            return FORMS[value]
        case "encoding":
            return ENCODINGS[value]
        case "zero_is_blank":
            return "0 means not rated" if value else "0 is a real rating"
        case "not_rated":
            return f"{value} means not rated" if value else "Every value is real"
        case "only":
            return "".join(f"Only where {c} is “{text}”" for c, text in value.items()) or "All rows"
        case "decimal":
            return f"The decimal mark is a {'point' if value == '.' else 'comma'}"
        case "skip_bad_rows":
            return "Skip such rows"
        case "kind":
            return f"These are {value} too"
    return f"{name.capitalize()}: {value}" if value else f"No {name} column"
