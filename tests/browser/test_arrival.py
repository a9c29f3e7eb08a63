"""From the command to the first curve."""

import os
import signal
import sys
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.actions import holdout, wait_for
from tests.server import serving

FETCHED = """performance.getEntriesByType("resource").map(({ name, transferSize }) =>
  [name, transferSize])"""


def test_the_first_screen_needs_no_script_that_the_page_did_not_announce(visit):
    page = visit()
    wait_for(page, "finished")
    announced = page.request.get(page.url).text()
    scripts = [urlsplit(name).path for name, _ in page.evaluate(FETCHED) if name.endswith(".js")]
    assert scripts and [path for path in scripts if path not in announced] == []
    assert sum(size for _, size in page.evaluate(FETCHED)) < 3_000_000


def test_the_page_recovers_if_plotly_fails_to_arrive_once(visit):
    def lose_plotly(page):
        page.route("**/plotly.min.js", lambda route: route.abort(), times=1)

    wait_for(visit(prepare=lose_plotly), "finished")


def test_under_a_base_path(visit, tmp_path):
    command = sys.executable, "-m", "mfdemo", "--server.baseUrlPath=course"
    with serving(tmp_path / "log", command, base="/course") as (address, _):
        page = visit("", address)
        wait_for(page, "finished")
        page.goto(f"{address}/lecture?view=lambda")
        expect(
            page.frame_locator(".mf-frame").locator(".scatterlayer:visible").first
        ).to_be_visible()


def test_on_the_very_first_start_any_algorithm_can_be_opened(visit, tmp_path):
    with serving(tmp_path / "log", NUMBA_CACHE_DIR=str(tmp_path / "kernels")) as (address, _):
        page = visit("/?algorithm=sgd&k=64&biases=1", address)
        wait_for(page, "finished")
        assert holdout(page)[-1] < holdout(page)[0]
    assert "Traceback" not in (tmp_path / "log").read_text()


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_stopping_the_very_first_start_leaves_no_process(browser, tmp_path, how):
    log = tmp_path / "log"
    with serving(log, NUMBA_CACHE_DIR=str(tmp_path / "kernels")) as (address, server):
        [helper] = psutil.Process(server.pid).children()
        helper.suspend()  # so that the visitor is sure to be kept waiting
        with browser.new_page() as page:
            page.goto(address)
            expect(page.get_by_text("The first start compiles it")).to_be_visible()
            server.send_signal(getattr(signal, how))
            try:
                server.wait(30)
            finally:
                helper.resume()
    while helper.is_running() and helper.status() != psutil.STATUS_ZOMBIE:
        psutil.wait_procs([helper], timeout=0.2)
    assert not list(tmp_path.rglob("sgd.*.nbc"))  # it ended at once, and not after its work
    assert "Traceback" not in log.read_text()
