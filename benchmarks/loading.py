"""Reading large files, training on 10 million pairs, and scoring all listeners."""

import multiprocessing
import resource
import sys
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from time import perf_counter

import pandas as pd

import mfdemo
from benchmarks import inputs
from mfdemo.recommend import newcomer
from mfdemo.recommend.quality import of_every_order
from mfdemo.recommend.reasons import reasons
from tests.costly import COSTLY

MEMORY_CAP = 1_500_000_000


def timed(work):
    start = perf_counter()
    work()
    return perf_counter() - start


def peak_mb():
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def load_and_train(path):
    mfdemo.train(mfdemo.load(pd.read_csv(path, nrows=99)), iterations=1)
    start = perf_counter()
    data = mfdemo.load(path)
    loaded, loading_peak = perf_counter() - start, peak_mb()
    run = mfdemo.train(data, k=32, iterations=4)
    run.recommend(data.listeners[0])
    iteration = (run.curve[-1].seconds - run.curve[1].seconds) / 3
    return (
        f"load {loaded:.2f} s, peak {loading_peak:.0f} MB; ALS k = 32 {iteration:.3f} s per "
        f"iteration, peak with a list {peak_mb():.0f} MB"
    )


def under_a_cap(path):
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    warnings.simplefilter("ignore")
    start = perf_counter()
    try:
        outcome = mfdemo.load(path).summary
    except mfdemo.DataError as error:
        outcome = str(error)
    return f"{perf_counter() - start:.1f} s, peak {peak_mb():.0f} MB: {outcome}"


def against_pandas(name, path):
    rounds = [
        (timed(lambda: mfdemo.load(path)), timed(lambda: pd.read_csv(path))) for _ in range(6)
    ]
    ours, theirs = map(median, zip(*rounds[1:], strict=True))
    print(
        f"2M rows, {name}: mfdemo.load {ours:.3f} s, read_csv {theirs:.3f} s, "
        f"{ours / theirs:.2f}× its time"
    )


def scoring():
    data = inputs.lastfm()
    for algorithm in ("als", "bpmf"):
        run = mfdemo.train(data, algorithm, iterations=100)

        def add_a_listener(run=run):
            you = newcomer.fold_in(run, {3: 500, 40: 90, 77: 2000})
            reasons(you, 0, you.top(0))

        everyone = median(timed(lambda run=run: of_every_order(run)) for _ in range(7))
        one = median(timed(add_a_listener) for _ in range(21))
        print(
            f"Last.fm 2K, {algorithm}: all listeners, four orders {1e3 * everyone:.0f} ms; "
            f"fold-in with list and reasons {1e3 * one:.1f} ms"
        )


def main():
    scoring()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "ratings.csv"
        frame = inputs.simulated(2_000_000)
        named = frame.assign(
            listener="user_" + frame["listener"].astype(str),
            item="Bänd, " + frame["item"].astype(str),
        )
        for name, table in (("numeric ids", frame), ("quoted names", named)):
            table.to_csv(path, index=False)
            against_pandas(name, path)
        for millions in (2, 5, 10):
            inputs.simulated(millions * 1_000_000).to_csv(path, index=False)
            print(f"{millions}M rows: {in_new_process(load_and_train, path)}", flush=True)
        print(f"10M rows under a {MEMORY_CAP / 1e9} GB cap, {in_new_process(under_a_cap, path)}")
        with path.open("a") as file:
            file.write("1,1,1\n" * 3_000_000)
        print(f"13M rows under the same cap, {in_new_process(under_a_cap, path)}")
        for name, (make, _) in COSTLY.items():
            size = (path := Path(folder) / name).write_bytes(make())
            print(f"{name}, {size / 1e6:.2f} MB, {in_new_process(under_a_cap, path)}")


if __name__ == "__main__":
    if sys.platform != "linux":
        sys.exit("This benchmark reads and caps memory in ways that only Linux has.")
    main()
