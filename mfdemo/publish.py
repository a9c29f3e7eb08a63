"""`mfdemo publish`: the lecture, or the pitch, as one file that needs no installation."""

import argparse
import sys
import warnings
from dataclasses import replace
from pathlib import Path

from mfdemo.data import lastfm
from mfdemo.data.dataset import Data, DataError
from mfdemo.data.loading import load
from mfdemo.engine.algorithms import ALGORITHMS
from mfdemo.engine.settings import defaults_for
from mfdemo.kernels.cores import one_blas_thread
from mfdemo.lessons.presets import preset, suited_algorithm
from mfdemo.lessons.trials import finished
from mfdemo.recommend.lists import OWN
from mfdemo.render.lecture.contents import building
from mfdemo.render.lecture.material import LISTENERS, Material, examples
from mfdemo.render.pitch import pitch
from mfdemo.render.privacy import revealed
from mfdemo.runs import train_to_end


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mfdemo publish", description="Write the lecture, or the pitch, as one HTML file."
    )
    add = parser.add_argument
    add("file", type=Path, metavar="FILE.html", help="what to write")
    add(
        "data",
        nargs="*",
        metavar="DATA",
        help="your own files, in place of the simulated listeners",
    )
    add("--lastfm", action="store_true", help="use Last.fm 2K, once the app has downloaded it")
    add("--pitch", action="store_true", help="write the pitch, in place of the lecture")
    add(
        "--algorithm",
        choices=ALGORITHMS,
        help="the pitch's model, if not the one that suits the data",
    )
    add("--keep-ids", action="store_true", help="show listeners' own ids, and your files' names")
    add("--credit", default="", help="your data's source and licence, to be shown in the file")
    return parser


def main(arguments: list[str]) -> None:
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    if options.file.suffix.lower() not in (".html", ".htm"):
        parser.error(
            f"the file to write comes first, and must end in .html: {options.file} does not"
        )
    if not options.file.absolute().parent.is_dir():
        parser.error(f"there is no folder {options.file.parent}")
    if options.lastfm and options.data:
        parser.error("give either --lastfm or your own files")
    if options.algorithm and not options.pitch:
        parser.error("--algorithm needs --pitch")
    try:
        data = _data(options)
        print(revealed(data, 1 if options.pitch else LISTENERS, options.keep_ids), flush=True)
        with one_blas_thread:
            page = _pitch(data, options) if options.pitch else _lecture(data, options.keep_ids)
        size = options.file.write_bytes(page.encode())
    except DataError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{options.file} can't be written: {error.strerror}.")
    except KeyboardInterrupt:
        sys.exit("\nStopped. Nothing was written.")
    print(f"Wrote {options.file} ({size / 1e6:.1f} MB).")


def _data(options: argparse.Namespace) -> Data:
    if options.lastfm and not lastfm.cached_path().exists():
        raise DataError("Last.fm 2K is not downloaded yet. Choose it once in the app, under Data.")
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        data = lastfm.load() if options.lastfm else load(options.data or None)
    for note in data.notes:
        print(note)
    credit = f"{data.about.credit} {options.credit}".strip()
    return replace(data, about=replace(data.about, credit=credit))


def _lecture(data: Data, keep_ids: bool) -> str:
    print("Tuning…", end="", flush=True)
    for result in building(Material.of(data, keep_ids)):
        if isinstance(result, float):
            print(f"\rComputing the runs: {result:.0%}", end="", flush=True)
    print()
    return str(result)


def _pitch(data: Data, options: argparse.Namespace) -> str:
    [listener] = examples(data, 1)
    print("Tuning…", flush=True)
    algorithm = options.algorithm or suited_algorithm(data)
    run = train_to_end(data, preset("Just right", data, defaults_for(algorithm)))
    print("Measuring the lists…", flush=True)
    names = [Path(file).name for file in options.data]  # a folder can give away a user's name
    loading = lastfm.CODE if options.lastfm else f"\ndata = mfdemo.load({names or ''})"
    return finished(pitch(run, listener, OWN, loading, options.keep_ids))
