"""The files beside the reference data that an earlier reader got wrong, and their right results."""

# name → listeners, items, pairs, the sum of the values if they are plays, and the first item
READ_AT_ONCE = {
    "form_bracket_title.csv": (3, 6, 18, None, "Glass Harbour"),
    "form_no_timestamp.csv": (3, 3, 7, None, "Glass Harbour"),
    "form_favourite_first.csv": (3, 3, 8, None, "Low Tide"),
    "form_empty_name.csv": (3, 3, 8, None, "Low Tide"),
    "running_number.csv": (12, 4, 48, None, "Low Tide"),
    "quoted_semicolons.csv": (6, 4, 24, None, "Low Tide"),
    "recbole.*": (4, 4, 8, None, "Glass Harbour"),
    "corner_users_as_rows.csv": (3, 4, 9, None, "film1"),
    "ml/*": (4, 4, 8, None, "Glass Harbour"),
    "games/*": (4, 4, 8, 6078, "Moon Miner"),
    "anime_kaggle/*": (4, 4, 8, None, "Glass Harbour"),
    "alias/*": (3, 3, 5, 4343, "The Otters"),
    "lastfm1k_header.tsv": (1, 2, 2, 7, "The Otters"),
    "scrobbles_month_hour.csv": (1, 2, 2, 3, "The Otters"),
    "apple_music.csv": (1, 2, 2, 3, "The Otters"),
    "exportify.csv": (1, 2, 2, 3, "The Otters"),
    "two_people/*/*": (2, 2, 2, 6, "The Otters"),
    "letterboxd_ratings.csv": (1, 3, 3, None, "Glass Harbour"),
    "two_header_rows.csv": (2, 3, 6, None, "Glass Harbour"),
}
# name → the place of the right answer, and then the same
READ_AFTER_A_QUESTION = {
    "zero_is_unrated.csv": (0, (3, 3, 3, None, "000000001X")),
    "steam_behaviour.csv": (1, (3, 2, 4, 365, "Moon Miner")),
    "one_stray_byte.csv": (0, (3, 4, 10, 476, "Björk")),
    "goodreads.csv": (0, (1, 2, 2, None, "Glass Harbour")),
    "jester_99.csv": (0, (5, 6, 23, None, "column 2")),
}
REFUSED = "note.txt", "adjacency.txt"


def paths(reference, pattern):
    return sorted((reference.parent / "inputs").glob(pattern))


def facts(data):
    plays = round(data.values.sum()) if data.kind == "plays" else None
    return len(data.listeners), len(data.items), len(data), plays, data.names[0]
