"""What the server sends before the first curve, and for how long a browser may keep it."""

import gzip
import re
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Mount
from starlette.testclient import TestClient

from mfdemo.render.assets import plotly_folder
from mfdemo.ui import delivery, files, internals
from mfdemo.ui.navigation import PAGES

PASSED_ON = "Streamlit answered"


@pytest.fixture(scope="module")
def client():
    routes = [Mount("/", PlainTextResponse(PASSED_ON))]
    with TestClient(Starlette(routes=routes, middleware=delivery.MIDDLEWARE)) as client:
        yield client


def announced(client):
    return re.findall(r'(?:src|href)="\.(/static/[^"]+\.(?:js|css))"', client.get("/").text)


def test_every_page_announces_its_scripts_and_is_never_kept(client):
    assert {f"/{files.plotly().name}", f"/{files.parts().name}"} < set(announced(client))
    for path in PAGES:
        answer = client.get(f"/{path}?lam=1")
        assert answer.text == client.get("/").text
        assert answer.headers["cache-control"] == "no-cache"


def test_scripts_are_compressed_kept_and_within_their_budget(client):
    sent = 0
    for path in announced(client):
        answer = client.get(path)
        assert answer.headers["content-encoding"] == "gzip"
        assert answer.headers["vary"] == "Accept-Encoding"
        assert "immutable" in answer.headers["cache-control"]
        assert answer.headers["content-type"].startswith(("text/javascript", "text/css"))
        assert int(answer.headers["content-length"]) == answer.num_bytes_downloaded
        sent += answer.num_bytes_downloaded
    assert sent < 2_300_000  # of 3.2 MB, which leaves room for the fonts and the websocket


@pytest.mark.parametrize("accepted", ["gzip, br", "identity", "gzip;q=0", ""])
def test_the_content_arrives_whole_in_an_encoding_that_was_offered(client, accepted):
    name, path = max(internals.scripts_and_styles().items(), key=lambda e: e[1].stat().st_size)
    answer = client.get(f"/{name}", headers={"accept-encoding": accepted})
    assert answer.content == path.read_bytes()
    assert ("content-encoding" in answer.headers) == (accepted == "gzip, br")


def test_a_crowd_costs_one_compression(monkeypatch):
    file, compress = files.File("a.js", bytes(5_000_000)), Mock(wraps=gzip.compress)
    monkeypatch.setattr(gzip, "compress", compress)
    with ThreadPoolExecutor(20) as pool:
        assert len(set(pool.map(files.File.compress, [file] * 20))) == 1
    assert compress.call_count == 1


def test_a_name_changes_with_the_content_and_an_old_one_is_not_found(client):
    old, same, new = (files.named_by_content("parts.js", text).name for text in (b"1", b"1", b"2"))
    assert old == same != new
    assert client.get(f"/{old}").status_code == 404


def test_all_else_is_left_to_streamlit(client):
    for path in ("/_stcore/health", "/static/js/none.js", "/static/js/%2e%2e/%2e%2e/index.html"):
        assert client.get(path).text == PASSED_ON
    assert client.post("/").text == PASSED_ON


def test_a_base_path_moves_every_address(client, monkeypatch):
    paths = ["/", "/tune", *announced(client)[:4]]
    monkeypatch.setattr(delivery.st, "get_option", {"server.baseUrlPath": "/course/"}.get)
    for path in paths:
        assert client.get(path).text == PASSED_ON != client.get(f"/course{path}").text


def test_plotly_gains_at_most_one_pair_of_brackets():
    original, served = (plotly_folder() / "plotly.min.js").read_bytes(), files.plotly().content
    assert len(served) - len(original) in (0, 2)
    assert served.translate(None, b"()") == original.translate(None, b"()")
