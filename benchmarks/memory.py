"""Large simulated uploads in Chromium: the server keeps to its budget, and work ends on request."""

import argparse
import re
import resource
import signal
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from benchmarks import inputs
from tests.browser.actions import click_slider, open_page
from tests.server import launch, serving

REFUSED = ".mf-notice:has-text('--memory')"
TRAINED = ".mf-player[data-state=finished]"


@contextmanager
def capped_server(folder, gigabytes):
    """Past the cap, memory can't be had. It counts what is only reserved too, so it is higher."""
    with serving(folder / "log", flags=[f"--memory={gigabytes}"]) as (address, server):
        cap = int((gigabytes + 1.5) * 1e9)
        resource.prlimit(server.pid, resource.RLIMIT_DATA, (cap, cap))
        yield address, server
        status = Path(f"/proc/{server.pid}/status").read_text()
        peak = int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e9
        start = perf_counter()
        server.send_signal(signal.SIGINT)
        server.wait(120)
    errors = (folder / "log").read_text().count("Traceback")
    waited = perf_counter() - start
    print(f"  peak {peak:.2f} GB of {gigabytes}; Ctrl-C took {waited:.1f} s; {errors} errors")


def drop(browser, address, path, query=""):
    page = browser.new_context(viewport={"width": 1366, "height": 768}).new_page()
    page.set_default_timeout(90_000)
    page.goto(f"{address}/data?view=own{query}")
    page.locator("input[type=file]").set_input_files(path)
    return page


def outcome(page, success):
    page.wait_for_selector(f"{success}, {REFUSED}")
    return "done" if page.locator(success).count() else page.locator(REFUSED).first.inner_text()


def five_uploads(browser, folder, gigabytes):
    inputs.simulated(10_000_000).to_csv(path := folder / "ten-million.csv", index=False)
    print("Five uploads of 10 million pairs at once, each then trained:")
    with capped_server(folder, gigabytes) as (address, _):
        pages = [drop(browser, address, path) for _ in range(5)]
        read = [outcome(page, ".st-key-accept") for page in pages]
        for page, result in zip(pages, read, strict=True):
            if result == "done":
                page.get_by_role("button", name="Train on it").click()
                result = f"read; training: {outcome(page, '.mf-player[data-run]')}"
            print(f"  {result}")
        assert "done" in read, "nothing was read"


def seconds_until_idle(server):
    process, start = psutil.Process(server.pid), perf_counter()
    while process.cpu_percent(0.25) > 20:
        pass
    return perf_counter() - start


def many_items(browser, folder, gigabytes):
    table = inputs.simulated(2_000_000)
    table["item"] = np.random.default_rng(0).permutation(len(table)) % 500_000
    table.to_csv(path := folder / "many-items.csv", index=False)

    def trained(address):
        page = drop(browser, address, path)
        page.get_by_role("button", name="Train on it").click()
        page.wait_for_selector(TRAINED)
        return page

    def build_lists(page):
        open_page(page, "Take away")
        page.get_by_role("button", name="Build the lists").click()
        page.wait_for_selector("progress[aria-label='Building the lists'][value]")

    print("2 million pairs with 500,000 items:")
    with capped_server(folder, gigabytes) as (address, server):
        page = trained(address)
        open_page(page, "Recommend")
        start = perf_counter()
        page.get_by_text("Side by side").click()
        page.wait_for_selector(".st-key-body_side .mf-list")
        print(f"  Side by side shows its first lists after {perf_counter() - start:.1f} s")
        build_lists(page)
        page.close()
        print(f"  the lists stop {seconds_until_idle(server):.1f} s after the tab closes")
        page = trained(address)
        page.locator(".st-key-k input[type=range]").press("End")
        page.wait_for_url("**&k=64&**")
        click_slider(page, "iterations", 0.1)
        page.wait_for_url(re.compile(r"iterations=[12]\d&"))
        page.locator(".st-key-algorithm").get_by_text("More").click()
        page.get_by_text("Bayesian PMF", exact=True).click()
        page.wait_for_url("**algorithm=bpmf&k=64**")
        page.wait_for_timeout(2000)
        print(f"  Bayesian PMF at k = 64: {outcome(page, TRAINED)}")
        if page.locator(TRAINED).count():
            page.wait_for_timeout(20_000)  # for its trials
            print("  then:", *page.locator(REFUSED).all_inner_texts() or ["its trials run"])
        page.locator(".st-key-algorithm").get_by_text("ALS", exact=True).click()
        page.wait_for_url("**algorithm=als&**")
        build_lists(page)  # so that Ctrl-C comes in the middle


if __name__ == "__main__":
    if sys.platform != "linux":
        sys.exit("This benchmark reads and caps memory in ways that only Linux has.")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", type=float, default=4)
    gigabytes = parser.parse_args().memory
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        for scene in (five_uploads, many_items):
            scene(browser := launch(playwright), Path(name), gigabytes)
            browser.close()
