"""What the names of columns and files suggest. The cells are weighed against it."""

import re
from enum import Enum
from functools import lru_cache

from mfdemo.english import unaccented

Role = Enum(
    "Role",
    "LISTENER PERSON SURNAME ITEM_ID ITEM ARTIST SONG ID PLAYS RATING VALUE PLAYED TIME TOTAL FACT",
)
ITEMS = Role.ITEM_ID, Role.ITEM, Role.ARTIST, Role.SONG
VALUES = Role.PLAYS, Role.RATING, Role.VALUE
KINDS = {Role.PLAYS: "plays", Role.RATING: "ratings"}

_NAMES = {
    Role.LISTENER: "listener user uid usersha1 userhash customer client student person player u "
    "respondent participant member reviewer rater critic account profile visitor reader viewer "
    "cust usuario utilisateur nutzer benutzer utente kunde cliente 用户 пользователь",
    Role.PERSON: "name nickname pseudonym alias fullname firstname email emailaddress id nombre "
    "first nom prenom nome vorname naam имя 姓名 名前",
    Role.SURNAME: "lastname surname familyname last",
    Role.ITEM_ID: "iid isbn asin sku",
    Role.ITEM: "item product movie film book game anime show joke place business restaurant course "
    "recipe beer pelicula filme produto producto produit libro livre 电影 商品 фильм",
    Role.ARTIST: "artist band performer artista artiste kunstler interpret",
    Role.SONG: "song track title album cancion chanson titre titel titulo musica",
    Role.PLAYS: "play playcount count listen listencount scrobble stream weight timesplayed nplay "
    "played view click frequency hours minutes playtime quantity reproducciones",
    Role.RATING: "rating star score rate grade vote overall note nota bewertung calificacion "
    "puntuacion valoracion voto 评分 оценка рейтинг",
    Role.VALUE: "value amount n",
    Role.PLAYED: "msplayed playedms millisecondsplayed playdurationmilliseconds",
    Role.TIME: "timestamp time date datetime uts utctime ts endtime playedat starttime",
    Role.TOTAL: "total totalpoint totalscore sum average avg mean grandtotal",
    Role.FACT: "year month day weekday hour age howoldareyou gender sex occupation country genre "
    "category tag duration durationms length runtime rank position index no nr zip zipcode price "
    "popularity danceability energy loudness tempo valence acousticness speechiness liveness",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_ID = {"id", "ids", "idx", "index", "key", "code", "no", "number", "uuid", "mbid"}
_FILLERS = {"name", "s", "my", "your", "title", "of", "num", "the", *_ID}
_NOT_OWN = {"average", "avg", "mean", "date", "imdb", "helpful", "since", "duration", "ms"}

# Answers in a wide table that mean "no value".
NO_ANSWER = re.compile(r"(?i)\W*(n/?a|nan|null|none|skip|(never|not|don.?t|haven.?t) .*)?\W*")
# The parts of a history's name and folders that come from the service, not from the person.
_OF_THE_SERVICE = re.compile(
    r"(?i)(streaming_?history|endsong)([_ -]*(music|audio|video|podcast|\d+))*|(^|/)listens/.*"
    r"|(^|/)(\d+( \(\d+\))?(?=\.jsonl)|ratings|diary|reviews|apple[ _]music[^/.]*|goodreads_\w+"
    r"|MyData|Spotify (Account Data|Extended Streaming History))(?=[/.]| \(|$)"
)
# Public sets whose terms must be passed on, by their main file.
CREDITS = {
    "user_artists.dat": "Last.fm 2K is made available for non-commercial use. For commercial use, "
    "contact Last.fm. Credit: Last.fm (www.last.fm), and Cantador, Brusilovsky and Kuflik, "
    "HetRec 2011.",
    "u.data": "MovieLens 100K is for non-commercial use. Credit: GroupLens; Harper and Konstan.",
}


def words_of(name: str) -> list[str]:
    """userID, user_id:token, USERID and "User Id" are all user and id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|:(token|float)\w*$", " ", unaccented(name))
    words = re.findall(r"[^\W_]+", spaced.casefold())
    joined = [re.fullmatch(r"(\w+?)(id|name|title)", word) for word in words]
    parts = (m.groups() if m and _known(m[1]) else [w] for w, m in zip(words, joined, strict=True))
    return [word for part in parts for word in part]


def _known(word: str) -> Role | None:
    return _ROLES.get(word) or _ROLES.get(word.removesuffix("s") if word[2:] else "")


@lru_cache(1000)
def role_of(name: str) -> Role | None:
    """By the whole name, by what is left without the likes of "id", or by a word for a value."""
    words = words_of(name)
    if role := _known("".join(words)):
        return role
    role = _known("".join(word for word in words if word not in _FILLERS) or "".join(words[-1:]))
    if _ID & {*words} and role not in (Role.LISTENER, Role.PLAYS, Role.FACT):
        is_item = role in ITEMS and not (role is Role.SONG and {"no", "number"} & {*words})
        return Role.ITEM_ID if is_item else Role.ID if "id" in words else None
    if role or len(words) > 3:
        return role
    inside = {_known(word) for word in words}
    kinds = [role for role in KINDS if role in inside and words[0] != "rate"]
    return Role.FACT if kinds[1:] or (kinds and _NOT_OWN & {*words}) else next(iter(kinds), None)


def owner(file: str, last_heading: str) -> str:
    """Whose history a file is: the names of it and its folders, less what the service chose."""
    if last_heading.startswith("Date#"):  # as Last.fm's export is signed
        return last_heading.removeprefix("Date#")
    place = re.sub(r"(?i)\.(zip|jsonl?|[ct]sv|txt|xlsx)(?=/|$)", "", _OF_THE_SERVICE.sub("", file))
    place = re.sub(r" \((\d+)\)", lambda copy: f" {int(copy[1]) + 1}", place).strip("/_- ")
    return place if place and not place.isdigit() else f"Listener {place}".strip()
