"""`recommend_all` and `predict`, beside the peers. It prints two Markdown tables.

python -m benchmarks.serving --peers .venv-peers/bin/python [--inputs small] [--rounds 3]

Only warm calls are timed, in turns, and the median is shown.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import mfdemo
from benchmarks import inputs

CORES = os.cpu_count() or 1
PAIRS = 1_000_000
# These answer one pair at a time, so they get a tenth of the pairs, and ten times the seconds.
ONE_BY_ONE = ("surprise", "cornac")
MODELS = (("implicit", 64), ("als", 16), ("als", 64))


@cache
def simulated():
    return mfdemo.load(inputs.simulated(2_000_000))


INPUTS = {
    "small": {"Last.fm 2K": inputs.lastfm, "MovieLens 100K": inputs.movielens},
    "large": {"Simulated, 2M ratings": simulated},
}


class Peers:
    """A process in the peers' environment."""

    def __init__(self, python, folder, blas_threads):
        limits = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), str(blas_threads))
        command = [python, "-W", "ignore", str(Path(__file__).with_name("serving_peers.py"))]
        self.path = Path(folder) / f"job-{blas_threads}.npz"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(command, **pipes, text=True, env=os.environ | limits)

    def prepare(self, peer, arrays, **options):
        """The peer's answer. `seconds` then times the same call."""
        np.savez(self.path, **arrays)
        self.seconds(peer=peer, path=str(self.path), threads=CORES, **options)
        return np.load(f"{self.path}.answer.npy")

    def seconds(self, **request):
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return float(next(line for line in self.process.stdout if line.startswith("ANSWER"))[7:])


def race(call, peers, rounds):
    """Our median seconds, and that of the quickest of these processes."""

    def ours():
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    def rested(timer):
        time.sleep(0.1)  # let the last contestant's threads stop spinning
        return timer()

    timers = [ours, *(process.seconds for process in peers)]
    medians = np.median([[rested(timer) for timer in timers] for _ in range(rounds)], axis=0)
    return medians[0], medians[1:].min()


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def figures(ours, theirs):
    return f"{1000 * ours:,.1f} ms", f"{1000 * theirs:,.1f} ms", f"{theirs / ours:,.1f}×"


def lists(name, data, peers, rounds):
    for algorithm, k in MODELS:
        run = mfdemo.train(data, algorithm, k=k, iterations=6, holdout=0, test=0)
        job = {"listeners": data.pair_listeners, "items": data.pair_items}
        for side, factors in (("U", run.listener_factors), ("V", run.item_factors)):
            job[side] = np.ascontiguousarray(factors, np.float32)
        ours = run.recommend_all(progress=False)["score"].to_numpy().reshape(-1, 10)
        for process in peers:  # scores, and not items, which may tie
            np.testing.assert_allclose(ours, process.prepare("implicit", job, n=10), 1e-4, 1e-5)
        seconds = race(lambda run=run: run.recommend_all(progress=False), peers, rounds)
        shape = f"{len(data.listeners):,} × {len(data.items):,}"
        row(f"{name} ({shape})", f"{algorithm}, k = {k}", *figures(*seconds))


def predictions(name, data, names, process, rounds, k=16):
    asked = np.random.default_rng(0).integers(len(data), size=PAIRS)
    numbers = data.table.astype({"listener": int, "item": int}).rename(columns={"value": "rating"})
    numbers["rating"] = data.pairs.values
    texts = numbers.assign(
        listener="listener-" + numbers["listener"].astype(str),
        item="item-" + numbers["item"].astype(str),
    )
    for kind, known in (("integers", numbers), ("text", texts)):
        run = mfdemo.train(mfdemo.load(known), k=k, biases=True, iterations=2, holdout=0, test=0)
        job = {column: np.array(known[column].tolist()) for column in known} | {"asked": asked}
        forms = {kind: known.take(asked)}
        if kind == "text":  # as pandas 2 holds text, and as the peers get it
            as_objects = {side: job[side].astype(object) for side in ("listener", "item")}
            forms["text, as objects"] = pd.DataFrame(as_objects, dtype=object).take(asked)
        truth = known["rating"].to_numpy()[asked]
        for peer in names:
            most = PAIRS // 10 if peer in ONE_BY_ONE else PAIRS
            require_predictions(process.prepare(peer, job, k=k, most=most), truth[:most], peer)
            for form, pairs in forms.items():

                def predict(run=run, pairs=pairs):
                    return run.predict(pairs["listener"], pairs["item"])

                require_predictions(predict(), truth, "mfdemo")
                ours, theirs = race(predict, [process], rounds if peer == "cmfrec" else 1)
                label = f"{peer} (from a tenth)" if peer in ONE_BY_ONE else peer
                row(name, form, label, *figures(ours, theirs * PAIRS / most))


def require_predictions(answer, truth, who):
    """A number for each pair, which beats the mean: so the ids were found."""
    assert answer.shape == truth.shape, who
    assert np.sqrt(np.mean((answer - truth) ** 2)) < 0.95 * truth.std(), who


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, help="the Python that has the peers")
    parser.add_argument("--inputs", nargs="+", choices=list(INPUTS), default=list(INPUTS))
    parser.add_argument("--only", choices=["lists", "predict"])
    parser.add_argument("--rounds", type=int, default=3)
    flags = parser.parse_args()
    chosen = {name: load() for size in flags.inputs for name, load in INPUTS[size].items()}
    with tempfile.TemporaryDirectory() as folder:
        # implicit gets whichever number of BLAS threads suits it better.
        peers = [Peers(flags.peers, folder, threads) for threads in sorted({1, CORES})]
        if flags.only != "predict":
            row("Top ten for everyone", "Model", "mfdemo", "implicit", "Ratio")
            row(*["---"] * 5)
            for name, data in chosen.items():
                lists(name, data, peers, flags.rounds)
            print()
        if flags.only != "lists":
            row("A million predictions, k = 16", "Ids", "Peer", "mfdemo", "Peer's time", "Ratio")
            row(*["---"] * 6)
            for name, data in chosen.items():
                # The others are far behind cmfrec, so one input is enough to show it.
                others = ("lenskit", *ONE_BY_ONE) if name == "MovieLens 100K" else ()
                predictions(name, data, ("cmfrec", *others), peers[0], flags.rounds)
        for process in peers:
            process.process.communicate()


if __name__ == "__main__":
    main()
