"""Real plays: Last.fm 2K. Its licence is non-commercial, so it is downloaded on request."""

import os
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import platformdirs

from mfdemo.data.dataset import About, Data, DataError
from mfdemo.data.loading import load as load_files
from mfdemo.data.reading.words import CREDITS

URL = "https://files.grouplens.org/datasets/hetrec2011/hetrec2011-lastfm-2k.zip"
SHA256 = "6738f48195667ff03caaab4d32ca9a3133d8cc026b7c3cdaf6ce1010e913c59c"
SIZE = 2_589_075
LICENCE = CREDITS["user_artists.dat"]
ABOUT = About(
    "Last.fm 2K",
    "Real plays, cut to listeners with 10 or more artists and artists with 5 or more "
    f"listeners. {LICENCE}",
    "artist",
    credit=LICENCE,
)
CODE = "\ndata = mfdemo.datasets.lastfm()  # for non-commercial use"


def cached_path() -> Path:
    folder = os.environ.get("MFDEMO_CACHE") or platformdirs.user_cache_dir("mfdemo")
    return Path(folder) / "hetrec2011-lastfm-2k.zip"


class _Progress:
    """What pooch expects of a progress bar."""

    def __init__(self, report: Callable[[float], object]) -> None:
        self.report, self.total, self.done = report, SIZE, 0

    def update(self, size: int) -> None:
        before, self.done = self.done, min(self.done + size, SIZE)
        if self.done * 50 // SIZE > before * 50 // SIZE:
            self.report(self.done / SIZE)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        self.report(1.0)


def download(report: Callable[[float], object] = lambda share: None) -> None:
    """Fetch, verify and cache the archive. A failed download leaves nothing behind."""
    import pooch

    path = cached_path()
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=_Progress(report), timeout=20)
    try:
        pooch.retrieve(URL, f"sha256:{SHA256}", path.name, path.parent, downloader=downloader)
    except OSError as error:  # which includes every error of the requests library
        cause = _cause(error)
    except ValueError:
        cause = "the file does not match its checksum, so it was thrown away."
    else:
        return
    by_hand = f"To download it by hand, save {URL} in the folder {path.parent}."
    raise DataError(f"Last.fm 2K could not be downloaded: {cause} {by_hand}")


def _cause(error: OSError) -> str:
    from requests import exceptions

    if isinstance(error, exceptions.SSLError):
        return "its server's certificate has expired or is not trusted, or the secure link failed."
    if isinstance(error, exceptions.HTTPError) and error.response is not None:
        code = error.response.status_code
        meaning = {403: "access is refused", 404: "the file is not there"}.get(code, "an error")
        return f"its server answered {code}: {meaning}."
    if isinstance(error, exceptions.ReadTimeout | exceptions.ChunkedEncodingError):
        return "its server stopped answering."
    if isinstance(error, exceptions.RequestException):
        return "its server can't be reached. Are you offline?"
    return f"it can't be saved ({error.strerror})."


def load() -> Data:
    with warnings.catch_warnings(action="ignore"):  # that its tags and friends are left out
        return replace(load_files(cached_path()).core(10, 5), about=ABOUT, notes=())
