"""Long work can be cancelled and ends with its visitor. An upload outlives a lost connection."""

import signal
import sys

import psutil
from playwright.sync_api import expect

from tests.browser.actions import drop, idle, open_page, wait_for
from tests.samples import class_survey
from tests.server import serving

SLOW = "/?algorithm=bpmf&k=64&iterations=200&seed=%d"


def comes_to_rest(process):
    return any(psutil.Process(process.pid).cpu_percent(0.5) < 15 for _ in range(10))


def test_training_can_be_cancelled_and_continued(visit, server):
    page = visit(SLOW % 41)
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled: ")).to_be_visible()
    idle(page)
    assert comes_to_rest(server.process)
    expect(page.locator(".mf-verdict")).to_contain_text("Cancelled before the verdict")
    page.get_by_role("button", name="Continue").click()
    expect(page.locator(".mf-busy progress")).to_be_visible()
    page.close()
    assert comes_to_rest(server.process)


def test_a_build_ends_on_cancel_on_leaving_and_on_ctrl_c(visit, tmp_path):
    with serving(tmp_path / "log") as (address, process):

        def building():
            page = visit("/export?data=lab", address)
            page.get_by_role("button", name="Build the lecture").click()
            expect(page.get_by_role("progressbar", name="Building the lecture")).to_be_visible()
            return page

        page = building()
        page.get_by_role("button", name="Cancel").click()
        expect(page.locator(".mf-busy")).to_have_count(0)
        assert comes_to_rest(process)
        expect(page.get_by_role("button", name="Build the lecture")).to_be_visible()
        open_page(page := building(), "Train")
        wait_for(page, "finished")
        building().close()
        assert comes_to_rest(process)
        building()
        process.send_signal(signal.SIGINT)
        process.wait(10)
    assert "Traceback" not in (tmp_path / "log").read_text()


def test_an_upload_outlives_a_lost_connection_and_its_loss_is_said(visit, tmp_path):
    line = {"up": True}

    def connect(socket):
        if line["up"]:
            line["ends"] = socket, socket.connect_to_server()
        else:
            socket.close()

    def lose_the_connection(seconds):
        line["up"] = False
        for end in line.pop("ends"):
            end.close()
        page.wait_for_timeout(1000 * seconds)
        line["up"] = True
        while "ends" not in line:
            page.wait_for_timeout(100)
        page.wait_for_selector("[data-test-connection-state=CONNECTED]")

    with serving(tmp_path / "log", flags=["--server.disconnectedSessionTTL=9"]) as (address, _):
        page = visit("/data?view=own", address, lambda p: p.route_web_socket("**/stream", connect))
        drop(page, "class.csv", class_survey().to_csv(index=False))
        expect(page.get_by_text("until 9 seconds after")).to_be_visible()
        expect(page.get_by_role("button", name="Train on it")).to_be_visible()
        lose_the_connection(1.5)
        page.get_by_role("button", name="Train on it").click()
        wait_for(page, "finished")
        expect(page.locator(".mf-top")).to_contain_text("Song")
        idle(page)
        lose_the_connection(11)
        open_page(page, "Recommend")
        expect(page.get_by_text("so this is not your data")).to_be_visible()


def test_a_file_that_a_full_server_cannot_take_is_refused_with_the_reason(visit, tmp_path):
    nearly_full = """
from mfdemo.launcher import main
from mfdemo.ui import budget
taken = budget.record(budget.total() - budget.OWN_BYTES - 100_000)
main()
"""
    with serving(tmp_path / "log", (sys.executable, "-c", nearly_full)) as (address, _):
        page = visit("/data?view=own", address)
        drop(page, "large.csv", "user,item,plays\n" + "a,x,1\n" * 200_000)
        expect(page.get_by_role("alert").filter(has_text="--memory")).to_be_visible()
        drop(page, "small.csv", "user,item,plays\na,x,1\nb,x,2\n")
        expect(page.get_by_text("2 listeners, 1 item")).to_be_visible()
    assert "Traceback" not in (tmp_path / "log").read_text()
