"""All that mfdemo knows about file layouts: column names, and the shapes of values."""

import re
from dataclasses import dataclass


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def plain(name: str) -> str:
    """A column name without case, spacing or punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


# Column names for each role, most telling first.
LISTENER = _words(
    "listener listenerid user userid uid username usersha1 userhash customer customerid student "
    "studentid person personid respondent participant member memberid reviewer reviewerid rater "
    "critic account accountid profile visitorid listenername studentname personname users listeners"
)
PERSON = _words("name yourname nickname pseudonym alias fullname firstname email emailaddress id")
ITEM_ID = _words(
    "itemid iid songid movieid filmid artistid trackid albumid bookid productid isbn asin"
)
ITEM = _words("item items itemname product movie film book")
ARTIST = _words("artist artists artistname band bandname performer")
SONG = _words("song songs songname songtitle track trackname tracktitle title album")
PLAYS = _words(
    "plays playcount playcounts count counts listens listencount scrobbles streams weight "
    "timesplayed numplays nplays totalplays numberofplays views clicks frequency"
)
RATING = _words("rating ratings stars score rate grade vote bookrating overall")
VALUE = _words("value values amount n")
TIME = _words(
    "timestamp time date datetime uts utctime ts endtime playedat starttime completiontime"
)
NAME = _words("title name itemname artistname artist songname trackname moviename")
SUMMARY = _words("total totals sum average avg mean grandtotal")
SURNAME = _words("lastname surname familyname")
FORM_TIMES = _words("timestamp starttime completiontime")
NOT_VALUES = _words("year age duration length msplayed rank position index zip zipcode")

KEY = (*ITEM_ID, "id")
ALL_VALUES = PLAYS + RATING + VALUE
ALL_NAMES = frozenset(LISTENER + PERSON + ITEM_ID + ITEM + ARTIST + SONG + ALL_VALUES + TIME)

# Answers in a wide table that mean "no value".
NO_ANSWER = ("", *_words("na nan null none neverheard neverheardofit notheard dontknow skip"))

SHAPES = {
    "stamp": r"\d{9,10}|\d{13}",
    "number": r"[-+−]?[\d.,]*\d([eE][-+]?\d+)?",
    "mbid": r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}",
    "hash": r"[\da-f]{40}",
    "time": r"(\d{1,4}[-/. ](\d{1,2}|[A-Za-z]{3,9})[-/. ]\d{2,4}|[A-Za-z]{3,9} \d\d?, \d{4})"
    r"([T ,]+\d\d?:\d\d.*)?",
}


@dataclass(frozen=True)
class Headerless:
    """A file with no header: a pattern over its columns' shapes, and each column's role."""

    shapes: str
    form: str
    roles: str
    kind: str | None = None
    noun: str = "item"


_ANY = r"\w+"
# Last.fm 360K and 1K, MovieLens, Million Song, scrobbles, two names files, and plain triples.
HEADERLESS = (
    Headerless(
        f"{_ANY} (mbid|blank) {_ANY} number", "pairs", "listener - item value", "plays", "artist"
    ),
    Headerless(
        f"{_ANY} time (mbid|blank) {_ANY} (mbid|blank) {_ANY}",
        "pairs",
        "listener - - item",
        "plays",
        "artist",
    ),
    Headerless(f"{_ANY} {_ANY} number (stamp|time)", "pairs", "listener item value"),
    Headerless(f"hash {_ANY} number", "pairs", "listener item value", "plays"),
    Headerless(f"text {_ANY} text (time|blank)", "history", "item", "plays", "artist"),
    Headerless(f"number text (time|blank) blank {_ANY}( number)*", "names", "item value"),
    Headerless("number text text", "names", "item value"),
    Headerless(f"{_ANY} {_ANY} number", "pairs", "listener item value"),
    Headerless(f"{_ANY} {_ANY}( stamp| time)?", "pairs", "listener item", "plays"),
)

# Public archives hold more tables than the one that matters: main file → its names file.
ARCHIVES = {
    "user_artists.dat": "artists.dat",
    "u.data": "u.item",
    "ratings.dat": "movies.dat",
    "ratings.csv": "movies.csv",
}

# Public sets whose terms must be passed on, by their main file.
CREDITS = {
    "user_artists.dat": "Last.fm 2K is made available for non-commercial use. For commercial use, "
    "contact Last.fm. Credit: Last.fm (www.last.fm), and Cantador, Brusilovsky and Kuflik, "
    "HetRec 2011.",
    "u.data": "MovieLens 100K is for non-commercial use. Credit: GroupLens; Harper and Konstan.",
}

# Listening histories in JSON: where the artist is, and where the milliseconds played are.
HISTORY_KEYS = (
    (("artistName",), "msPlayed"),
    (("master_metadata_album_artist_name",), "ms_played"),
    (("track_metadata", "artist_name"), None),
)
NOT_LISTENS = ("feedback.jsonl", "pinned_recording.jsonl", "user.json")
UNKNOWN_ARTIST = "Unknown Artist"
SHORTEST_PLAY_MS = 30_000
# File names that come from the service, not from the person.
EXPORT_NAMES = r"(?i)(streaming_?history|endsong)[^/]*$|(^|/)listens/.*$"
EXPORT_FOLDERS = r"(?i)(^|/)(MyData|Spotify (Account Data|Extended Streaming History))(?=/|$)"
