"""mfdemo beside its peers: the same pairs, k and cores, in interleaved runs."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import product
from pathlib import Path

import numpy as np

import mfdemo
from benchmarks import inputs
from mfdemo.engine.model import Factors, Model, Side
from mfdemo.engine.split import Part, random_order
from mfdemo.recommend.lists import Audience

INPUTS = {
    "lastfm": inputs.lastfm,
    "movielens": inputs.movielens,
    "2m": lambda: mfdemo.load(inputs.simulated(2_000_000)),
}
CORES = os.cpu_count() or 1
LADDER = (1, 2, 3, 4, 6, 8, 12, 20, 40)  # the iteration counts tried on the way to an accuracy
LONGEST_FIT = 2  # seconds; a search goes no further up the ladder after a fit this long
ETAS = (0.01, 0.03)
SWEPT = np.geomspace(0.01, 1, 15).tolist()
PARTS = ("accuracy", "implicit", "sweeps", "libmf", "myfm")


@cache
def worker(library, threads):
    limits = dict.fromkeys(("OMP_NUM_THREADS", "LK_NUM_THREADS", "NUMBA_NUM_THREADS"), str(threads))
    limits |= dict.fromkeys(
        ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LK_NUM_BACKEND_THREADS"), "1"
    )
    limits["TQDM_DISABLE"] = "1"
    python = sys.executable if library == "mfdemo" else FLAGS.peers
    command = [python, "-W", "ignore", "-m", "benchmarks.contestants"]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=os.environ | limits
    )


@dataclass(frozen=True)
class Entry:
    library: str
    options: dict = field(default_factory=dict)
    threads: int = CORES

    def __str__(self):
        method = self.options.get("algorithm") or {True: "CG", False: "exact"}.get(
            self.options.get("cg"), ""
        )
        return f"{self.library} {method}".strip()

    def varied(self, **grid):
        combinations = (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))
        return [replace(self, options=self.options | options) for options in combinations]

    def ask(self, task, **arguments):
        time.sleep(0.02)  # let the last contestant's threads stop spinning
        process = worker(self.library, self.threads)
        request = {"task": task, "library": self.library, "threads": self.threads}
        print(json.dumps(request | self.options | arguments), file=process.stdin, flush=True)
        return json.loads(next(line for line in process.stdout if line.startswith("ANSWER"))[7:])


def interleaved(timers, rounds):
    """The median seconds of each (entry, timer), taking turns.

    Which thread count suits Cornac varies from run to run, so it gets the better of both.
    """
    turns = [
        (place, replace(entry, threads=threads), timer)
        for place, (entry, timer) in enumerate(timers)
        for threads in ({1, CORES} if entry.library == "cornac" else {entry.threads})
    ]
    times = np.median([[timer(entry) for _, entry, timer in turns] for _ in range(rounds)], axis=0)
    places = np.array([place for place, _, _ in turns])
    return [times[places == place].min() for place in range(len(timers))]


class Race:
    """One input and one k."""

    def __init__(self, name, run, path, k):
        self.name, self.run, self.common = name, run, {"path": path, "k": k}
        self.large = len(run.data) > 1_000_000
        self.rounds, self.extra = (3, 4) if self.large else (7, 20)
        self.lams = (0.03, 0.04, 0.06, 0.08) if self.large else (0.07, 0.1, 0.14, 0.2)

    def report(self, what, ours, theirs, peer, reached=""):
        print(
            f"{self.name:9} k={self.common['k']:<3} {what:15} mfdemo {1e3 * ours:9.2f} ms  "
            f"{peer!s:13}{1e3 * theirs:9.2f} ms  {theirs / ours:5.1f}×  {reached}",
            flush=True,
        )

    def seconds(self, entry, iterations, task="fit"):
        unscored = {"scored": False} if task == "fit" else {}
        return entry.ask(task, iterations=iterations, **unscored, **self.common)["seconds"]

    def per_iteration(self, entry):
        """A longer fit minus a shorter one, so that no library is charged for its set-up."""
        extra = self.extra * (4 if entry.library in ("mfdemo", "cornac", "libmf") else 1)
        return (self.seconds(entry, 1 + extra) - self.seconds(entry, 1)) / extra

    def best_threads(self, entry, task="fit"):
        counts = {"mfdemo": {CORES}, "surprise": {1}}.get(entry.library, {1, CORES})
        choices = [replace(entry, threads=n) for n in counts]
        for choice in choices:
            self.seconds(choice, 1, task)  # imports and compilation
        if len(choices) == 1 or entry.library == "cornac":
            return choices[0]
        timer = partial(self.seconds, iterations=self.extra // 2, task=task)
        times = interleaved([(choice, timer) for choice in choices], 1 if self.large else 5)
        return choices[np.argmin(times)]

    @property
    def ours(self):
        """ALS, and SGD."""
        lam = {"lam": self.lams[1]}
        stepping = {"algorithm": "sgd", **lam, "eta": 0.02, "biases": False}
        return Entry("mfdemo", {"algorithm": "als", **lam}), Entry("mfdemo", stepping)

    def per_pass(self, entry):
        return self.seconds(entry, 4 * self.extra, "sgd_passes") / (4 * self.extra)

    def iterations(self):
        lam = {"lam": self.lams[1]}
        stepping = {**lam, "eta": 0.02, "biases": False}
        entries = [
            self.ours[0],
            Entry("lenskit", lam),
            *(Entry("cmfrec", {**lam, "biases": False, "cg": cg}) for cg in (False, True)),
            self.ours[1],
            Entry("cornac", stepping),
            Entry("surprise", stepping),
        ]
        self.entries = entries = [self.best_threads(entry) for entry in entries]
        timers = [(entry, self.per_iteration) for entry in entries]
        timers.append((Entry("mfdemo"), self.per_pass))
        self.times = times = interleaved(timers, self.rounds)
        errors = [entry.ask("fit", iterations=5, **self.common)["error"] for entry in entries]
        errors.append(errors[4])
        exact = min((1, 2), key=times.__getitem__)
        rows = {
            "ALS iteration": (0, exact),
            "ALS against CG": (0, 3),
            "SGD pass": (7, 5),
            "SGD iteration": (4, 5),
            "SGD iteration ": (4, 6),
        }
        for what, (ours, theirs) in rows.items():
            reached = f"RMSE after 5: {errors[ours]:.4f} / {errors[theirs]:.4f}"
            self.report(what, times[ours], times[theirs], entries[theirs], reached)

    def climb(self, entry, measure):
        """(error, seconds, iterations, entry) up the ladder, until it stops paying."""
        found = []
        for iterations in LADDER:
            error, seconds = measure(entry, iterations)
            found.append((error if np.isfinite(error) else np.inf, seconds, iterations, entry))
            if seconds > LONGEST_FIT or (
                iterations >= 6 and not found[-1][0] < min(f[0] for f in found[:-2])
            ):
                break
        return found

    def soonest(self, found, goal, measure):
        """The two fastest fits that reach `goal`, which may lie between the rungs."""
        near = {}
        for fit in found:
            if fit[0] <= goal + 0.005 * abs(goal):
                near.setdefault(repr(fit[3]), []).append(fit)
        fits = []
        for rungs in sorted(near.values(), key=lambda rungs: rungs[0][1]):
            entry, known = rungs[0][3], {fit[2]: fit[:2] for fit in rungs}
            first = max((n for n in LADDER if n < min(known)), default=0) + 1
            last = min((n for n in LADDER if n > max(known)), default=LADDER[-1])
            for iterations in range(first, last + 1):
                error, seconds = known.get(iterations) or measure(entry, iterations)
                if error <= goal:
                    fits.append((error, seconds, iterations, entry))
                if error <= goal or any(seconds > 1.5 * fit[1] for fit in fits):
                    break
        return sorted(fits, key=lambda fit: fit[1])[:2]

    def to_equal_error(self, what, ours, theirs, task, measure):
        """Race to within 0.5% of the best error that both reach. Lower errors are better."""
        best = max(min(f[0] for f in found) for found in (ours, theirs))
        sides = [self.soonest(found, best + 0.005 * abs(best), measure) for found in (ours, theirs)]
        fits = [*sides[0], *sides[1]]
        times = interleaved(
            [(fit[3], partial(self.seconds, iterations=fit[2], task=task)) for fit in fits],
            self.rounds,
        )
        timed = list(zip(times, fits, strict=True))
        cut = len(sides[0])
        times, picks = zip(
            *(min(side, key=lambda pair: pair[0]) for side in (timed[:cut], timed[cut:])),
            strict=True,
        )
        reached = " / ".join(f"{abs(f[0]):.4f} by {f[3]} × {f[2]}" for f in picks)
        self.report(what, *times, picks[1][3], reached)

    def scored(self, entry, iterations):
        answer = entry.ask("fit", iterations=iterations, **self.common)
        return answer["error"], answer["seconds"]

    def search(self, entry, **grid):
        """Climb the ladder with every combination of these options."""
        return [fit for tried in entry.varied(**grid) for fit in self.climb(tried, self.scored)]

    @cached_property
    def our_fits(self):
        als, sgd = (self.best_threads(entry) for entry in self.ours)
        grid = {"lam": self.lams, "biases": (False, True)}
        return self.search(als, **grid) + self.search(sgd, **grid, eta=ETAS)

    def accuracy(self):
        found = {}
        for entry in self.entries:
            if entry.library == "mfdemo":
                continue
            grid = {"lam": self.lams, "biases": (False, True), "eta": ETAS}
            if entry.library in ("cornac", "surprise"):
                grid["biases"] = (True,)
            grid = {name: values for name, values in grid.items() if name in entry.options}
            found.setdefault(entry.library, []).extend(self.search(entry, **grid))
        for theirs in found.values():
            self.to_equal_error("To accuracy", self.our_fits, theirs, "fit", self.scored)

    def libmf(self):
        """Its η is AdaGrad's, so it has a range of its own."""
        options = {"lam": self.lams[1], "eta": 0.1, "centred": False, "bins": 20}
        choices = [self.best_threads(e) for e in Entry("libmf", options).varied(bins=(5, 20))]
        sgd = self.best_threads(self.ours[1])
        timers = [(entry, self.per_iteration) for entry in (sgd, *choices)]
        a_pass, iteration, *theirs = interleaved(
            [(Entry("mfdemo"), self.per_pass), *timers], self.rounds
        )
        peer = choices[np.argmin(theirs)]
        reached = "RMSE after 5: " + " / ".join(f"{self.scored(e, 5)[0]:.4f}" for e in (sgd, peer))
        self.report("SGD pass", a_pass, min(theirs), peer, reached)
        self.report("SGD iteration", iteration, min(theirs), peer, reached)
        found = self.search(peer, lam=self.lams, eta=(0.05, 0.1, 0.2), centred=(False, True))
        self.to_equal_error("To accuracy", self.our_fits, found, "fit", self.scored)

    def chains(self, entries):
        """(error, draws, entry) for every length of chain, up to the longest."""
        longest = 40 if self.large else 200
        return [
            (error, draws, replace(entry, options=entry.options | options))
            for entry in entries
            for draws, (error, options) in enumerate(
                entry.ask("chain", iterations=longest, **self.common), 1
            )
        ]

    def sample_to_equal_error(self, seed):
        """Each sampler's (seconds, error, draws, best error), within 0.5% of what both reach."""
        ours = [Entry("mfdemo", {"algorithm": "bpmf", "seed": seed})]
        theirs = Entry("myfm", {"seed": seed}, threads=1).varied(start=(0.03, 0.1, 0.3))
        sides = self.chains(ours), self.chains(theirs)
        bests = [min(fit[0] for fit in side) for side in sides]
        goal = 1.005 * max(bests)
        picks = [min((f for f in side if f[0] <= goal), key=lambda f: f[1]) for side in sides]
        errors = [self.scored(entry, draws)[0] for _, draws, entry in picks]
        assert max(errors) <= goal + 1e-6, "the timed fits must reach the mark themselves"
        timers = [(entry, partial(self.seconds, iterations=draws)) for _, draws, entry in picks]
        return interleaved(timers, 3), errors, [draws for _, draws, _ in picks], bests

    def myfm(self):
        """The draws that a sampler needs depend much on luck, so this is the mean of three."""
        races = [self.sample_to_equal_error(seed) for seed in range(3)]
        times, errors, draws, bests = np.mean(races, axis=0)
        reached = "{:.4f} / {:.4f} by {:.0f} / {:.0f} draws; at best {:.4f} / {:.4f}"
        self.report("BPMF to error", *times, "myfm", reached.format(*errors, *draws, *bests))

    def implicit(self):
        def measure(entry, iterations):
            # NDCG moves by about 1% with the random start, so average over three.
            return np.mean([once(entry, iterations, seed) for seed in range(3)], axis=0)

        def once(entry, iterations, seed):
            seconds = entry.ask("implicit_als", iterations=iterations, seed=seed, **self.common)[
                "seconds"
            ]
            with np.load(f"{self.common['path']}.factors.npz") as saved:
                factors = Factors(Side.of(saved["X"]), Side.of(saved["Y"]), saved["X"].shape[1])
            return -Audience.examined(self.run, Model.of(factors)).quality(most=3000).ndcg, seconds

        ours = self.climb(self.best_threads(Entry("mfdemo"), "implicit_als"), measure)
        peers = [
            self.best_threads(Entry("implicit", {"cg": cg}), "implicit_als") for cg in (True, False)
        ]
        self.to_equal_error(
            "Implicit to NDCG",
            ours,
            [f for peer in peers for f in self.climb(peer, measure)],
            "implicit_als",
            measure,
        )

    def sweeps(self):
        def seconds(entry):
            options = {name: value for name, value in entry.options.items() if name != "lam"}
            answer = replace(entry, options=options).ask(
                "sweep", lams=SWEPT, iterations=20, **self.common
            )
            return answer["seconds"]

        for what, ours, peers in (("ALS sweep", 0, (1, 2, 3)), ("SGD sweep", 4, (5, 6))):
            pair = self.entries[ours], self.entries[min(peers, key=self.times.__getitem__)]
            times = interleaved([(entry, seconds) for entry in pair], 1 if self.large else 3)
            self.report(what, *times, pair[1], self.swept_errors(pair))

    def swept_errors(self, entries):
        """From untimed fits, at the swept λ nearest to a good one."""
        lam = min(SWEPT, key=lambda lam: abs(lam - self.lams[1]))
        answers = (entry.ask("fit", lam=lam, iterations=20, **self.common) for entry in entries)
        return f"RMSE at λ = {lam:.2g}: " + " / ".join(f"{a['error']:.4f}" for a in answers)


def main():
    with tempfile.TemporaryDirectory() as folder:
        for name in FLAGS.inputs:
            run, path = (
                mfdemo.train(INPUTS[name](), iterations=0, test=0),
                str(Path(folder) / f"{name}.npz"),
            )
            arrays = {}
            # Shuffled once, since Cornac and Surprise visit the pairs in the order given.
            split = run.split
            order = random_order(len(run.data), 0)
            shuffled = run.data.pairs.take(order[split.parts[order] == Part.TRAIN])
            for part, pairs in (("train", shuffled), ("holdout", split.holdout)):
                columns = (
                    pairs.listeners.astype(int),
                    pairs.items.astype(int),
                    pairs.values.astype(float),
                )
                arrays |= {
                    f"{part}_{n}": c
                    for n, c in zip(("listener", "item", "rating"), columns, strict=True)
                }
            np.savez(path, **arrays)
            for k in FLAGS.k:
                race = Race(name, run, path, k)
                if not FLAGS.also or {"accuracy", "sweeps"} & set(FLAGS.also):
                    race.iterations()
                for part in FLAGS.also:
                    getattr(race, part)()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, help="the Python that has the peers")
    parser.add_argument("--inputs", nargs="+", default=list(INPUTS), choices=INPUTS)
    parser.add_argument("--k", nargs="+", type=int, default=[16, 20, 64])
    parser.add_argument("--also", nargs="*", default=PARTS, choices=PARTS)
    FLAGS = parser.parse_args()
    main()
