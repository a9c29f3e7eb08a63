"""Publishing the lecture, dragging its sliders, and opening it in the app."""

import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from playwright.sync_api import sync_playwright

from benchmarks import inputs
from benchmarks.page import show
from tests.browser.actions import open_page
from tests.server import launch, serving

# For each stop of each slider: milliseconds from its input event until that frame has been painted.
DRAG = """async (id) => {
  const times = [];
  for (const input of document.querySelectorAll(`#${id} .mf-slider input:enabled`)) {
    const start = input.value;
    for (const stop of [...Array(Math.min(Number(input.max) + 1, 30)).keys(), start]) {
      await new Promise(requestAnimationFrame);
      const before = performance.now();
      input.value = stop;
      input.dispatchEvent(new Event("input"));
      await new Promise((painted) => setTimeout(painted));
      times.push(performance.now() - before);
    }
  }
  return times;
}"""


def publish(name, path, *data):
    start = perf_counter()
    subprocess.run(
        [sys.executable, "-m", "mfdemo", "publish", path, *data], check=True, capture_output=True
    )
    print(
        f"Publish, {name}: {perf_counter() - start:.0f} s, {path.stat().st_size / 1e6:.1f} MB",
        flush=True,
    )


def drag(browser, path):
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.goto(path.as_uri())
    for address in page.evaluate("screens.map(screen => screen.id)"):
        page.wait_for_selector(f"#{address}[data-state=ready]:not(#play:not([data-complete]))")
        for button in page.locator(f"#{address} .mf-tell").all():
            button.click()
        if address == "play":
            page.get_by_role("button", name="SGD").last.click()
        if times := page.evaluate(DRAG, address):
            show(f"Slider → picture, {address}", times)
        page.keyboard.press("PageDown")
    page.close()


def in_the_app(browser, log):
    with serving(log) as (address, _):
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(address)
        page.wait_for_selector(".mf-player[data-state=finished]")
        start = perf_counter()
        open_page(page, "Lecture")
        page.frame_locator(".mf-frame").locator("#guess[data-state=ready]").wait_for()
        print(f"Lecture clicked → its first scene: {perf_counter() - start:.2f} s")
        for scene in ("play", "variance", "overfitting"):
            start = perf_counter()
            page.goto(f"{address}/lecture?view={scene}")
            page.frame_locator(".mf-frame").locator(
                f"#{scene}[data-state=ready] .main-svg"
            ).first.wait_for()
            print(f"A link to {scene}, with the page's load: {perf_counter() - start:.2f} s")


def main():
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder, browser = Path(name), launch(playwright)
        inputs.simulated(2_000_000).to_csv(folder / "large.csv", index=False)
        publish("bundled", folder / "lecture.html")
        publish(
            "Last.fm 2K", folder / "other.html", *inputs.reference().glob("lastfm-2k/*artists.dat")
        )
        publish("MovieLens 100K", folder / "other.html", inputs.reference() / "ml-100k/u.data")
        publish("2M simulated", folder / "other.html", folder / "large.csv")
        publish("the pitch on 2M simulated", folder / "other.html", folder / "large.csv", "--pitch")
        drag(browser, folder / "lecture.html")
        in_the_app(browser, folder / "log")


if __name__ == "__main__":
    main()
