"""An invented file of every known layout, with what it must read as."""

import gzip
import io
import json
from typing import NamedTuple

import pandas as pd

from tests.samples import spotify, zipped


class Case(NamedTuple):
    files: dict
    kind: str
    cells: dict
    note: str = ""  # what the notes must say; with none, there must be no notes
    merged: int = 0


def saved(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


A, B, MBID = "a" * 40, "b" * 40, "0a1b2c3d-0000-4000-8000-123456789abc"
PLAYS = {("ana", "Low Tide"): 3, ("ana", "Odd Hál"): 40, ("ben", "Low Tide"): 1}
CSV = "listener,item,plays\nana,Low Tide,3\nana,Odd Hál,40\nben,Low Tide,1\n"
FRAME = pd.read_csv(io.StringIO(CSV))
MOVIES = {("1", "Café (1990)"): 5, ("1", "Twin, The (1991)"): 3, ("2", "Café (1990)"): 4}
SCROBBLES = {("me", "The Paper Lanterns"): 2, ("me", "Odd Hal"): 1}
EXTENDED = json.dumps([
    {"ts": "2026-01-01T10:00:00Z", "ms_played": ms, "ip_addr": "203.0.113.9",
     "master_metadata_album_artist_name": artist, "master_metadata_track_name": artist and "t"}
    for artist, ms in [("Odd Hal", 90_000), (None, 900_000), ("Odd Hal", 10)]
])  # fmt: skip
LISTEN = '{"listened_at": 1, "track_metadata": {"artist_name": "%s", "track_name": "t"}}\n'

CASES = {
    "csv": Case({"a.csv": CSV}, "plays", PLAYS),
    "other names, in another order": Case(
        {
            "a.tsv": "Play Count\tARTIST\tUser_ID\n3\tLow Tide\tana\n40\tOdd "
            "Hál\tana\n1\tLow Tide\tben"
        },
        "plays",
        PLAYS,
    ),
    "xlsx": Case(
        {"a.xlsx": saved(lambda f: FRAME.to_excel(f, index=False, startrow=2))}, "plays", PLAYS
    ),
    "parquet": Case({"a.parquet": saved(FRAME.to_parquet)}, "plays", PLAYS),
    "gzip": Case({"a.csv.gz": gzip.compress(CSV.encode())}, "plays", PLAYS),
    "zip from a Mac": Case(
        {"a.zip": zipped({"d/a.csv": CSV, "__MACOSX/d/._a.csv": b"\0\1", "README.txt": "hi"})},
        "plays",
        PLAYS,
        "README.txt is not a table",
    ),
    "a pandas index column": Case({"a.csv": FRAME.to_csv()}, "plays", PLAYS),
    "no value column": Case(
        {"a.csv": "user,artist\nana,x\nana,x\nben,y\n"},
        "plays",
        {("ana", "x"): 2, ("ben", "y"): 1},
        merged=1,
    ),
    "Last.fm 2K": Case(
        {
            "user_artists.dat": "userID\tartistID\tweight\r\n2\t51\t900\r\n2\t52\t4\r\n3\t53\t7\r\n",
            "artists.dat": 'id\tname\turl\tpictureURL\n51\t"Odd" '
            'Hal\tu\tp\n52\t"Open\tu\t\n53\tShut"\tu\tp\n',
        },
        "plays",
        {("2", '"Odd" Hal'): 900, ("2", '"Open'): 4, ("3", 'Shut"'): 7},
    ),
    "Last.fm 360K": Case(
        {
            "plays.tsv": f'{A}\t{MBID}\t"odd" hal\t12\n{A}\t\tlow '
            f'tide\t5\n{B}\t{MBID}\n{B}\t{MBID}\t"odd" hal\t9\n{B}\t\ta\tb\t3\n'
        },
        "plays",
        {(A, '"odd" hal'): 12, (A, "low tide"): 5, (B, '"odd" hal'): 9},
        "(has no item): row 3",
    ),
    "Last.fm 1K": Case(
        {
            "log.tsv": f"user_1\t2009-05-04T23:08:57Z\t{MBID}\tOdd "
            f'Hal\t\t"Hi\nuser_1\t2009-05-04T23:18:57Z\t\tOdd Hal\t{MBID}\tLo\n'
            f'user_2\t2009-05-05T13:00:00Z\t{MBID}\tLow Tide\t\t12" mix\n'
        },
        "plays",
        {("user_1", "Odd Hal"): 2, ("user_2", "Low Tide"): 1},
        merged=1,
    ),
    "Million Song": Case(
        {
            "triplets.txt": f"{A}\tSOAAA1\t1\n{A}\tSOBBB2\t2\n{B}\tSOAAA1\t5\n",
            "songs.csv": "song_id,title,release,artist_name,year\nSOAAA1,Glass,R,Odd "
            "Hal,0\nSOAAA1,Glass "
            "again,R,Odd Hal,0\nSOBBB2,Tide,R,Low,1999\n",
        },
        "plays",
        {(A, "Glass"): 1, (A, "Tide"): 2, (B, "Glass"): 5},
    ),
    "MovieLens 100K": Case(
        {
            "u.data": "1\t10\t5\t881250949\n1\t11\t3\t881250950\n2\t10\t4\t881250951\n",
            "u.item": "10|Café (1990)|01-Jan-1990||http://x.invalid/a|0|1\n11|Twin, The "
            "(1991)|01-Jan-1991||http://x.invalid/b|1|0\n".encode("latin-1"),
        },
        "ratings",
        MOVIES,
    ),
    "MovieLens 1M": Case(
        {
            "ratings.dat": "1::10::5::978300000\n1::11::3::978300001\n2::10::4::978300002\n",
            "movies.dat": "10::Café (1990)::Drama|Comedy\n11::Twin, The (1991)::Drama|War\n".encode(
                "latin-1"
            ),
        },
        "ratings",
        MOVIES,
    ),
    "MovieLens latest": Case(
        {
            "ml.zip": zipped(
                {
                    "ml/ratings.csv": "userId,movieId,rating,timestamp\n1,10,5.0,964982703\n1,11,3.0,964982704\n2,10,4.0,964982705\n",
                    "ml/movies.csv": "movieId,title,genres\n10,Café "
                    '(1990),Drama|War\n11,"Twin, The '
                    '(1991)",Drama|War\n',
                    "ml/tags.csv": "userId,movieId,tag,timestamp\n1,10,funny,964982703\n",
                }
            )
        },
        "ratings",
        MOVIES,
        "tags.csv adds no pairs or names",
    ),
    "listeners as rows": Case(
        {"a.csv": "user,paper lanterns,odd hal\n33,1,0\n42,0,1\n51,1,1\n"},
        "plays",
        {
            ("33", "paper lanterns"): 1,
            ("42", "odd hal"): 1,
            ("51", "paper lanterns"): 1,
            ("51", "odd hal"): 1,
        },
    ),
    "items as rows": Case(
        {"a.csv": ',"Ana","Ben"\n"Low Tide",,2\n"Glass",0,4.5\n'},
        "ratings",
        {("Ben", "Low Tide"): 2, ("Ana", "Glass"): 0, ("Ben", "Glass"): 4.5},
    ),
    "Google Form": Case(
        {
            "a.csv": 'Timestamp,Email Address,Your nickname,"Rate these\t [Low Tide]",Rate these '
            "[Glass],Comments\n"
            "9/2/2026 10:01:12,a@example.invalid,owl,5 - Love it,Never heard,\n"
            '9/2/2026 10:02:12,b@example.invalid,owl,1 - Hate it,3,"2 thumbs,\nup"\n'
        },
        "ratings",
        {("owl", "Low Tide"): 5, ("owl (2)", "Low Tide"): 1, ("owl (2)", "Glass"): 3},
        "Never heard",
    ),
    "Google Form, full and anonymous": Case(
        {
            "a.csv": "Timestamp,Rate [Low Tide],Rate [Glass]\n9/2/2026 10:01:12,0,2\n9/2/2026 "
            "10:01:12,4,5\n"
        },
        "ratings",
        {
            ("Respondent 1", "Low Tide"): 0,
            ("Respondent 1", "Glass"): 2,
            ("Respondent 2", "Low Tide"): 4,
            ("Respondent 2", "Glass"): 5,
        },
    ),
    "Spotify account data": Case(
        {
            "StreamingHistory_music_0.json": spotify(
                ("Odd Hal", 30_000), ("Odd Hal", 29_999), ("Unknown Artist", 99_000)
            ),
            "StreamingHistory_music_1.json": spotify(("Odd Hal", 80_000), ("Low Tide", 80_000)),
        },
        "plays",
        {("Listener", "Odd Hal"): 2, ("Listener", "Low Tide"): 1},
        "under 30 seconds",
        1,
    ),
    "Spotify, two classmates": Case(
        {
            "ana.zip": zipped(
                {
                    "MyData/StreamingHistory0.json": spotify(("x", 50_000)),
                    "MyData/Playlist1.json": '{"playlists": []}',
                }
            ),
            "ben.zip": zipped({"MyData/StreamingHistory0.json": spotify(("y", 50_000))}),
        },
        "plays",
        {("ana", "x"): 1, ("ben", "y"): 1},
        "Playlist1.json holds no listens",
    ),
    "Spotify extended": Case(
        {
            "me.zip": zipped(
                {
                    "Spotify Extended Streaming "
                    "History/Streaming_History_Audio_2026_0.json": EXTENDED,
                    "ReadMeFirst.pdf": "%PDF",
                }
            )
        },
        "plays",
        {("me", "Odd Hal"): 1},
        "podcast",
    ),
    "scrobbles, no header": Case(
        {
            "me.csv": "\ufeffThe Paper Lanterns,Glasshouse,Low Tide,\nThe Paper "
            "Lanterns,,Low Tide,31 "
            "Jan 2021 12:34\nOdd Hal,A,B,31 Jan 2021 12:38\n"
        },
        "plays",
        SCROBBLES,
        merged=1,
    ),
    "scrobbles, uts": Case(
        {
            "me.csv": "uts,utc_time,artist,artist_mbid,album,album_mbid,track,track_mbid\n"
            + "".join(
                f'1612096440,"31 Jan 2021, 12:34",{a},,,,T,\n'
                for a in ("The Paper Lanterns", "Odd Hal", "The Paper Lanterns")
            )
        },
        "plays",
        SCROBBLES,
        merged=1,
    ),
    "scrobbles, semicolons": Case(
        {
            "x.csv": "\ufeffArtist;Album;AlbumId;Track;Date#me\n"
            + "".join(
                f'"{a}";"";"";"T";"1612096440000"\n'
                for a in ("The Paper Lanterns", "Odd Hal", "The Paper Lanterns")
            )
        },
        "plays",
        SCROBBLES,
        merged=1,
    ),
    "ListenBrainz": Case(
        {
            "me.zip": zipped(
                {
                    "user.json": '{"user_id": 1}',
                    "feedback.jsonl": LISTEN % "Loved",
                    "pinned_recording.jsonl": LISTEN % "Pinned",
                    "listens/2025/12.jsonl": LISTEN % "The Paper Lanterns" + LISTEN % "Odd Hal",
                    "listens/2026/1.jsonl": LISTEN % "The Paper Lanterns",
                }
            )
        },
        "plays",
        SCROBBLES,
        "feedback.jsonl holds no listens",
        merged=1,
    ),
    "ids that look like numbers": Case(
        {
            "a.csv": "listener,item,plays\n"
            + "".join(f"{x},{x},2\n" for x in ("007", "7", "1e3", "NA", "null", "9007199254740993"))
        },
        "plays",
        {(x, x): 2 for x in ("007", "7", "1e3", "NA", "null", "9007199254740993")},
    ),
    "repeated plays": Case(
        {"a.csv": "user,item,plays\na,x,3\nb,x,1\na,x,4\n"},
        "plays",
        {("a", "x"): 7, ("b", "x"): 1},
        merged=1,
    ),
    "repeated ratings": Case(
        {"a.csv": "user,item,rating\na,x,4\nb,x,1\na,x,3\n"},
        "ratings",
        {("a", "x"): 3, ("b", "x"): 1},
        merged=1,
    ),
    "zero and negative ratings": Case(
        {"a.csv": "user,item,rating\na,x,0\nb,x,-2\n"}, "ratings", {("a", "x"): 0, ("b", "x"): -2}
    ),
}
