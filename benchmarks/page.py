"""How fast the page answers, in Chromium, on Last.fm 2K."""

import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import psutil
from playwright.sync_api import sync_playwright

from benchmarks import inputs
from tests.browser import actions
from tests.server import launch, serving

# Milliseconds from the next release of the mouse until the frame after `done` first holds.
STOPWATCH = """(done) => {
  window.stopwatch = new Promise((resolve) => addEventListener("pointerup", (event) => {
    const finished = new Function(`return ${done}`);
    (function look() {
      if (finished()) setTimeout(() => resolve(performance.now() - event.timeStamp));
      else if (performance.now() - event.timeStamp > 20000) resolve(20000);
      else requestAnimationFrame(look);
    })();
  }, { once: true, capture: true }));
}"""
FIRST_CHARTS = {
    "Tune": ".st-key-curve_lam .scatterlayer .point",
    "Why it overfits": ".st-key-fit_Train .scatterlayer .point",
    "Recommend": ".mf-reasons",
    "Inside a step": ".st-key-matrices .heatmaplayer image",
    "Data": ".st-key-tail .scatterlayer .trace",
    "Train": ".mf-player[data-run]",
}


def clocked(page, done, action):
    page.evaluate(STOPWATCH, done)
    action()
    return page.evaluate("stopwatch")


def drag(page, key, share):
    """Milliseconds from releasing a slider to the first point of the new curve."""
    run = page.locator(".mf-player").get_attribute("data-run")
    track = page.locator(f".st-key-{key}").bounding_box()
    thumb = page.locator(f".st-key-{key} div:has(> div > input[type=range])").bounding_box()
    middle = thumb["y"] + thumb["height"] / 2
    page.mouse.move(thumb["x"] + thumb["width"] / 2, middle)
    page.mouse.down()
    page.mouse.move(track["x"] + 8 + share * (track["width"] - 16), middle, steps=3)
    return clocked(
        page, f"document.querySelector('.mf-player').dataset.run !== '{run}'", page.mouse.up
    )


def show(what, times):
    print(f"{what:42} median {median(times):6.0f} ms   slowest {max(times):6.0f} ms", flush=True)


def open_lastfm(browser, address):
    page = browser.new_context(viewport={"width": 1366, "height": 768}).new_page()
    page.goto(f"{address}/?data=lastfm")
    page.wait_for_selector(".mf-player[data-run]", timeout=90_000)
    return page


def interactions(page):
    times = []
    for key, shares in (
        ("lam", (0.2, 0.7, 0.3, 0.45, 0.1, 0.6)),
        ("k", (0.05, 1, 0.5, 0.8, 0.35, 0.25)),
    ):
        for share in shares:
            page.wait_for_timeout(1200)
            times.append(drag(page, key, share))
    show("Slider released → first point", times)

    times = []
    for listener in ("1003", "1204", "1505", "1606", "1707"):
        page.wait_for_timeout(800)
        page.get_by_role("combobox", name="Listener").click()
        page.keyboard.type(listener)
        done = f"document.querySelector('.mf-top').dataset.listener === '{listener}'"
        times.append(clocked(page, done, page.get_by_role("option", name=listener).click))
    show("Another listener → their list", times)

    visits, curves = {title: [] for title in FIRST_CHARTS}, []
    for share in (0.24, 0.22, 0.2):
        drag(page, "k", share)  # so that nothing below is already computed
        for title, chart in FIRST_CHARTS.items():
            page.wait_for_timeout(1000)
            start = perf_counter()
            visits[title].append(
                clocked(
                    page,
                    f"document.querySelector('{chart}')",
                    lambda title=title: actions.open_page(page, title),
                )
            )
            if title == "Tune":
                page.wait_for_function(
                    "document.querySelector('.st-key-curve_lam').textContent.includes('best')"
                )
                curves.append(1e3 * (perf_counter() - start))
    for title, times in visits.items():
        show(f"{title} → its first chart", times)
    show("The whole λ curve", curves)


def idle_cpu(page, server):
    actions.wait_for(page, "finished")
    page.wait_for_timeout(2000)
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")

    def used():
        metrics = {m["name"]: m["value"] for m in session.send("Performance.getMetrics")["metrics"]}
        return sum(psutil.Process(server.pid).cpu_times()[:2]), metrics["TaskDuration"]

    before = used()
    page.wait_for_timeout(10_000)
    on_server, in_page = (after - first for first, after in zip(before, used(), strict=True))
    print(f"Idle for 10 s: server {on_server:.2f} s of CPU, page {in_page:.2f} s")


def main():
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder, browser = Path(name), launch(playwright)
        inputs.cache_lastfm(folder)
        environment = {"MFDEMO_CACHE": name, "NUMBA_CACHE_DIR": str(folder / "kernels")}
        for label in ("first start, compiling", "later start"):
            start = perf_counter()
            with serving(folder / "log", (sys.executable, "-m", "mfdemo"), **environment) as (
                address,
                server,
            ):
                page = open_lastfm(browser, address)
                print(f"Command → first curve, {label}: {perf_counter() - start:.1f} s", flush=True)
                if label == "later start":
                    interactions(page)
                    idle_cpu(page, server)
                page.close()


if __name__ == "__main__":
    main()
