import os
import zipfile
from pathlib import Path

import pytest
from hypothesis import settings

import mfdemo
from mfdemo import publish
from mfdemo.data.laboratory import Laboratory
from tests.samples import class_survey

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def empty_download_cache(tmp_path_factory):
    os.environ["MFDEMO_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def reference():
    folder = Path(os.environ.get("MFDEMO_REFERENCE_DATA", "unset"))
    if not (folder / "lastfm-2k").is_dir():
        pytest.skip("set MFDEMO_REFERENCE_DATA to a folder with lastfm-2k/ and ml-100k/")
    return folder


@pytest.fixture(scope="session")
def bundled():
    return mfdemo.load()


@pytest.fixture(scope="session")
def lastfm(reference):
    folder = reference / "lastfm-2k"
    return mfdemo.load([folder / "user_artists.dat", folder / "artists.dat"]).core(10, 5)


@pytest.fixture(scope="session")
def movielens(reference):
    return mfdemo.load([reference / "ml-100k/u.data", reference / "ml-100k/u.item"])


@pytest.fixture(scope="session")
def lab():
    return Laboratory().simulate()


@pytest.fixture(scope="session")
def small(bundled):
    """A few hundred of the bundled listeners."""
    return mfdemo.load(bundled.table.head(9000).rename(columns={"value": "plays"}))


@pytest.fixture(scope="session")
def survey():
    return mfdemo.load(class_survey())


@pytest.fixture
def lastfm_archive(small, tmp_path):
    """Simulated plays, packed as the real Last.fm 2K archive is."""
    path = tmp_path / "archive.zip"
    pairs = zip(small.pair_listeners, small.pair_items, small.values, strict=True)
    with zipfile.ZipFile(path, "w") as archive:
        plays = "".join(f"{u}\t{i}\t{value:.0f}\r\n" for u, i, value in pairs)
        archive.writestr("user_artists.dat", "userID\tartistID\tweight\r\n" + plays)
        names = "".join(f"{n}\t{name}\tu\tp\n" for n, name in enumerate(small.names))
        archive.writestr("artists.dat", "id\tname\turl\tpictureURL\n" + names)
        archive.writestr("user_friends.dat", "userID\tfriendID\n1\t2\n")
        archive.writestr("readme.txt", "Invented for a test.")
    return path


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """A folder with the lecture and the pitch, as the command writes them."""
    folder = tmp_path_factory.mktemp("published")
    publish.main([str(folder / "lecture.html")])
    publish.main([str(folder / "pitch.html"), "--pitch"])
    return folder
