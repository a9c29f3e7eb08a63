"""A lecture hall on one server, on loopback: one real browser and many websocket visitors.

All arrive within 10 seconds. Each moves a slider about every 10 seconds, to settings of their own.
"""

import argparse
import asyncio
import random
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from time import monotonic

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from benchmarks import inputs
from benchmarks.page import drag, open_lastfm
from benchmarks.visitors import visiting
from mfdemo.engine.settings import SPECS
from tests.server import launch, serving

LAMBDAS = [f"{lam:.4g}" for lam in SPECS["lam"].ladder[1:25]]


@dataclass
class Hall:
    address: str
    end: float
    arrivals: list = field(default_factory=list)
    moves: list = field(default_factory=list)
    steps: list = field(default_factory=list)  # that each curve had by its visitor's next move
    whole: list = field(default_factory=list)  # whether that was all of them
    heavy: list = field(default_factory=list)  # the draws or cells of each heavy visitor


async def student(hall, number):
    rng = random.Random(number)
    await asyncio.sleep(rng.uniform(0, 10))
    algorithm, now = rng.choice(["als", "als", "sgd"]), {"k": 16, "lam": "0.15"}
    query = f"algorithm={algorithm}&iterations={20 + number % 100}&seed={number % 3}"
    async with visiting(hall.address, f"data=lastfm&{query}") as visitor:
        hall.arrivals.append(await visitor.move())
        while (pause := rng.uniform(7, 13)) < hall.end - monotonic():
            await asyncio.sleep(pause)
            hall.steps.append(visitor.steps)
            hall.whole.append(visitor.player["done"])
            name, stops = rng.choice([("k", range(1, 65)), ("lam", LAMBDAS)])
            now[name] = rng.choice([stop for stop in stops if stop != now[name]])
            hall.moves.append(await visitor.move(name, now[name]))


async def keep_busy(hall, queries, page, work_done):
    """One heavy job after another, until the end."""
    done = 0
    for query in queries:
        async with visiting(hall.address, f"data=lastfm&{query}", page) as visitor:
            await visitor.move()
            with suppress(TimeoutError):
                await asyncio.wait_for(visitor.idle.wait(), hall.end - monotonic())
            done += work_done(visitor)
        if monotonic() >= hall.end:
            break
    assert done > 0, "the heavy work never ran"
    hall.heavy.append(done)


def bpmf(hall):
    for first in range(100, 110):
        queries = (f"algorithm=bpmf&k=64&iterations=200&seed={n}" for n in count(first, 10))
        yield keep_busy(hall, queries, "", lambda visitor: visitor.steps)


def heat_map(hall):
    queries = (f"view=map&iterations=200&seed={seed}" for seed in count(100))
    yield keep_busy(hall, queries, "tune", lambda v: int(re.search(r"\d+", v.progress[-1])[0]))


SCENES = {
    "100": (100, lambda hall: (), ""),
    "200": (200, lambda hall: (), ""),
    "bpmf": (90, bpmf, "draws of Bayesian PMF"),
    "map": (99, heat_map, "cells of the largest heat map"),
}


def summary(waits):
    return (
        f"{len(waits)}, median {np.median(waits):.2f} s, 95% within "
        f"{np.quantile(waits, 0.95):.2f} s, slowest {max(waits):.2f} s"
    )


def measure(scene, seconds, browser, folder, flags):
    visitors, heavy, unit = SCENES[scene]
    with serving(folder / "log", flags=flags, MFDEMO_CACHE=str(folder)) as (address, server):
        page, process = open_lastfm(browser, address), psutil.Process(server.pid)
        hall, sizes, in_browser = Hall(address, monotonic() + seconds), [], []

        async def everyone():
            tasks = [*(student(hall, n) for n in range(visitors - 1)), *heavy(hall)]
            running = asyncio.gather(*tasks, return_exceptions=True)
            while not running.done():
                sizes.append(process.memory_info().rss)
                await asyncio.sleep(0.25)
            return list(filter(None, running.result()))

        with ThreadPoolExecutor(1) as pool:
            clients = pool.submit(asyncio.run, everyone())
            while hall.end - monotonic() > 10:
                page.wait_for_timeout(8_000)
                in_browser.append(drag(page, "k", (0.1 + 0.37 * len(in_browser)) % 1) / 1e3)
            errors = clients.result()
        page.close()
    print(f"\n{scene}: {visitors} visitors for {seconds} s")
    print(f"  all first points: {summary(hall.arrivals + hall.moves)}")
    print(f"  on arrival: {summary(hall.arrivals)}\n  after a move: {summary(hall.moves)}")
    print(f"  in the real browser: {summary(in_browser)}")
    print(
        f"  by the next move: {np.mean(hall.whole):.0%} of curves whole; steps: median "
        f"{np.median(hall.steps):.0f}, fewest {min(hall.steps)}"
    )
    if unit:
        print(f"  meanwhile: {sum(hall.heavy)} {unit}")
    failures = len(errors) + (folder / "log").read_text().count("Traceback")
    print(f"  most memory {max(sizes) / 1e6:.0f} MB; {failures} errors", *map(repr, errors[:3]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to the server.")
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=list(SCENES))
    parser.add_argument("--seconds", type=int, default=90)
    options, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        inputs.cache_lastfm(Path(name))
        for scene in options.scenes:
            measure(scene, options.seconds, launch(playwright), Path(name), flags)
