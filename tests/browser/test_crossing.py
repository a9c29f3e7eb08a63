"""A click counts, even when it crosses other messages on a slow network."""

from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.actions import click_slider, idle, wait_for


class Line:
    """One direction of the page's websocket, which can be held up."""

    def __init__(self, page):
        self.page, self.held, self.free, self.deliver = page, None, False, None

    def send(self, message):
        if self.held is None or self.free:
            self.free = False
            self.deliver(message)
        else:
            self.held.append(message)

    def hold(self, after_the_first=False):
        self.held, self.free = [], after_the_first

    def wait_for(self, found):
        for _ in range(1200):
            if found(self.held):
                return
            self.page.wait_for_timeout(50)
        raise AssertionError("the message never came")

    def release(self):
        messages, self.held = self.held, None
        for message in messages:
            self.deliver(message)


@pytest.fixture
def slow_visit(visit):
    """Open an address. Returns the page, its line to the server, and the line back.

    The first is held after the opening request, so a long job waits for the test.
    """

    def open_page(path):
        lines = []

        def connect(page):
            up, down = Line(page), Line(page)
            lines.extend([up, down])
            up.hold(after_the_first=True)

            def join(browser_end):
                server_end = browser_end.connect_to_server()
                up.deliver, down.deliver = server_end.send, browser_end.send
                browser_end.on_message(lambda message: up.send(message))
                server_end.on_message(lambda message: down.send(message))

            page.route_web_socket("**/_stcore/stream", join)

        return visit(path, prepare=connect), *lines

    return open_page


def settings_in(address):
    return dict(parse_qsl(urlsplit(address).query))


def with_a_pulse_behind(action, up, down):
    """Send the action's request and a pulse from before it, one straight after the other."""
    up.wait_for(lambda held: len(held) >= 1)
    down.hold()
    up.release()
    down.wait_for(lambda held: any(b"mfdemo_pulse" in message for message in held))
    up.hold()
    action()
    up.wait_for(lambda held: len(held) >= 1)
    down.release()
    up.wait_for(lambda held: len(held) >= 2)
    up.release()


def test_a_long_sweep_can_be_cancelled_and_continued(slow_visit):
    page, *lines = slow_visit("/tune?view=k&algorithm=bpmf&iterations=200&seed=9")
    cancel = page.get_by_role("button", name="Cancel")
    expect(cancel).to_be_visible()
    with_a_pulse_behind(cancel.click, *lines)
    expect(page.get_by_text("Cancelled after")).to_be_visible()
    idle(page)
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_text("Cancelled after")).to_be_hidden()


def test_a_late_pulse_does_not_undo_a_preset(slow_visit):
    page, *lines = slow_visit("/?algorithm=bpmf&k=64&iterations=200&seed=9")
    with_a_pulse_behind(page.get_by_role("button", name="Just right").click, *lines)
    expect(page.locator(".mf-verdict")).to_contain_text("Well fitted")
    assert settings_in(page.url).items() >= {"algorithm": "bpmf", "iterations": "60"}.items()


def test_a_second_slider_moved_before_the_answer_keeps_both_changes(slow_visit):
    page, up, down = slow_visit("/?iterations=3")
    up.release()
    wait_for(page, "finished")
    idle(page)
    down.hold()
    click_slider(page, "k", 0.9)
    down.wait_for(lambda held: any(b"&k=" in message for message in held))
    click_slider(page, "lam", 0.9)
    down.release()
    page.wait_for_url(lambda address: float(settings_in(address).get("lam", 0)) > 1)
    assert int(settings_in(page.url)["k"]) > 50
