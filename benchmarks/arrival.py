"""The wait for the first curve, on Last.fm 2K: after the command, and over a slow network."""

import argparse
import tempfile
import time
from base64 import b64decode
from pathlib import Path
from statistics import median

from benchmarks import inputs
from benchmarks.devtools import new_browser
from tests.server import serving

BYTES_A_SECOND = 10_000_000 / 8
NETWORK = {"latency": 40, "downloadThroughput": BYTES_A_SECOND, "uploadThroughput": BYTES_A_SECOND}
VISITS = ("First visit", "Second visit", "Third visit")
SIGNAL = "data:,drawn"
# Notes the time after the frame that first shows a point, and says so among the network's events.
WATCH = f"""new MutationObserver((_, observer) => {{
  if (!document.querySelector(".mf-player[data-run] .scatterlayer .point")) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => {{
    window.drawn = performance.now();
    fetch("{SIGNAL}");
  }}));
}}).observe(document, {{ subtree: true, attributeFilter: ["data-run"] }})"""
IS_THE_CURVE = """document.querySelector(".mf-plot").clientHeight > 200
  && Number.isFinite(document.querySelector(".mf-plot").data[1].y[0])
  && document.querySelector("[data-testid=stSidebar]").innerHTML.includes("Last.fm")"""


def visit(tab, address):
    """(seconds, bytes) up to the first curve. A download that has begun by then counts in full."""
    tab.call("Page.enable")
    tab.call("Network.enable")
    tab.call("Page.addScriptToEvaluateOnNewDocument", source=WATCH)
    tab.call("Page.navigate", url=f"{address}/?data=lastfm")
    received, under_way, drawn = 0, set(), False
    while under_way or not drawn:
        method, event = tab.next_event()
        if method == "Network.requestWillBeSent" and not drawn:
            drawn = event["request"]["url"] == SIGNAL
            if event["request"]["url"].startswith("http"):
                under_way.add(event["requestId"])
        elif method == "Network.webSocketFrameReceived" and not drawn:
            received += len(b64decode(event["response"]["payloadData"]))
        elif method == "Network.loadingFinished" and event["requestId"] in under_way:
            under_way.remove(event["requestId"])
            received += event["encodedDataLength"]
        elif method == "Network.loadingFailed":
            assert event["requestId"] not in under_way, event["errorText"]
    time.sleep(0.5)  # the sidebar may be drawn after the curve
    assert tab.evaluate(IS_THE_CURVE)
    return tab.evaluate("drawn") / 1000, received


def start(folder, environment):
    """Seconds from the command to the first curve, in a browser that has never seen the app."""
    with new_browser() as new_tab, new_tab() as tab:
        begun = time.time()
        with serving(folder / "log", **environment) as (address, _):
            visit(tab, address)
            return tab.evaluate("performance.timeOrigin + drawn") / 1000 - begun


def slow_visits(address):
    """One visitor's, each in a new tab."""
    with new_browser() as new_tab:
        for _ in VISITS:
            with new_tab() as tab:
                tab.call("Network.enable")
                tab.call("Network.emulateNetworkConditions", offline=False, **NETWORK)
                yield visit(tab, address)


def show(what, seconds, downloaded=""):
    print(f"| {what} | {median(seconds):.2f} s | {max(seconds):.2f} s | {downloaded} |", flush=True)


def main(rounds):
    print("| To the first curve | Median | Slowest | Most downloaded |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        inputs.cache_lastfm(folder)
        empty = [
            {"MFDEMO_CACHE": name, "NUMBA_CACHE_DIR": str(folder / f"kernels{number}")}
            for number in range(rounds)
        ]
        show("The very first start", [start(folder, environment) for environment in empty])
        with serving(folder / "log", **empty[0]) as (address, _):
            with new_browser() as new_tab, new_tab() as tab:
                visit(tab, address)  # the lecturer's own
            visitors = [list(slow_visits(address)) for _ in range(rounds)]
        show("A later start", [start(folder, empty[0]) for _ in range(rounds)])
    for what, results in zip(VISITS, zip(*visitors, strict=True), strict=True):
        seconds, received = zip(*results, strict=True)
        show(f"{what}, at 10 Mbit/s and 40 ms", seconds, f"{max(received) / 1e6:.3f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    main(parser.parse_args().rounds)
