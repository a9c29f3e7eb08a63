import html
import json
import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from benchmarks import inputs
from mfdemo.ui import memory, visit


class App:
    """AppTest, which also keeps long jobs going as the browser's pulse would."""

    def __init__(self, address):
        self.test = AppTest.from_string(
            "from mfdemo.ui.main import main\nmain()", default_timeout=120
        )
        parts = urlsplit(address)
        self.test.query_params.update(parse_qsl(parts.query))
        self.go(parts.path)

    def go(self, path):
        self.test._page_hash = calc_hash(path.strip("/") or "train")
        return self.settle()

    def settle(self):
        for _ in range(500):
            self.test.run()
            assert not self.test.exception
            if "pulse" not in self.components:
                return self
        raise AssertionError("a job never finished")

    def set(self, key, value):
        self.test.get_by_key(key).set_value(value)
        return self.settle()

    def pick(self, label, value):
        next(
            box for box in [*self.test.selectbox, *self.test.multiselect] if box.label == label
        ).set_value(value)
        return self.settle()

    def click(self, label):
        next(button for button in self.test.button if button.label == label).click()
        return self.settle()

    def drop(self, files):
        for name, content in files.items():
            self.test.file_uploader[0].upload(
                name, content.encode() if isinstance(content, str) else content
            )
        return self.settle()

    @property
    def visit(self):
        return self.test.session_state["visit"]

    @property
    def components(self):
        found = self.test.get("bidi_component")
        return {
            node.proto.id.split("-", 2)[2]: json.loads(node.proto.json or node.proto.mixed.json)
            for node in found
        }

    @property
    def text(self):
        bodies = [
            node.proto.body for node in self.test.get("html") if "<style>" not in node.proto.body
        ]
        plain = [html.unescape(re.sub("<[^>]+>", "", body)) for body in bodies]
        return "\n".join(plain + [caption.value for caption in self.test.caption])


@pytest.fixture
def open_app(monkeypatch):
    # Every AppTest has the same session id, so each test gets its private store from here.
    store = memory.Private()
    monkeypatch.setattr(memory, "private", lambda: store)
    visit.lastfm_data.cache_clear()
    return App


@pytest.fixture
def lastfm_here(reference, tmp_path, monkeypatch):
    inputs.cache_lastfm(tmp_path)
    monkeypatch.setenv("MFDEMO_CACHE", str(tmp_path))
