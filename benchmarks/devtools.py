"""Chromium with a profile on disk, driven by its DevTools protocol alone.

Playwright's contexts keep no compiled scripts between visits, as a visitor's browser does. It also
turns on the script inspector, which makes Chromium parse Plotly three more times.
"""

import json
import os
import subprocess
import tempfile
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from websockets.sync.client import connect

from tests.server import find_chromium

FLAGS = (
    "--headless",
    "--no-first-run",
    "--disable-gpu",
    "--disable-extensions",
    "--disable-component-update",
    "--disable-background-networking",
    "--window-size=1366,768",
    "--remote-debugging-port=0",
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),  # root needs it
)


class Connection:
    """To the browser, or to one of its tabs."""

    def __init__(self, socket):
        self._socket, self._numbers, self._events = socket, count(1), []

    def call(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := self._receive()).get("id") != number:
            self._events.append(message)
        return message["result"]

    def next_event(self):
        event = self._events.pop(0) if self._events else self._receive()
        return event["method"], event["params"]

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        return answer["result"]["value"]

    def _receive(self):
        return json.loads(self._socket.recv(timeout=60))


@contextmanager
def new_browser():
    """Yields a function that opens a tab. The profile is new, so nothing is cached."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [find_chromium(), *FLAGS, f"--user-data-dir={profile}", "about:blank"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            try:
                port, path = _address(process, Path(profile) / "DevToolsActivePort")
                with connect(f"ws://127.0.0.1:{port}{path}") as socket:
                    yield lambda: _tab(Connection(socket), port)
            finally:
                process.terminate()


def _address(process, note):
    while not (note.exists() and len(lines := note.read_text().split()) == 2):
        assert process.poll() is None, "Chromium did not start"
        time.sleep(0.05)
    return lines


@contextmanager
def _tab(browser, port):
    target = browser.call("Target.createTarget", url="about:blank")["targetId"]
    with connect(f"ws://127.0.0.1:{port}/devtools/page/{target}", max_size=None) as socket:
        time.sleep(1)  # for the browser to finish starting it
        yield Connection(socket)
    browser.call("Target.closeTarget", targetId=target)
