"""A projector and three phones, behind a real nginx on loopback."""

import io
import os
import re
import shutil
import subprocess
import sys

import pytest
import zxingcpp
from PIL import Image
from playwright.sync_api import expect

import mfdemo
from mfdemo.paths import ROOT
from tests.browser.actions import click_slider, holdout, idle, open_page, wait_for
from tests.server import free_port, serving
from tests.views import VIEWS

HOST = "class.localhost"  # Chromium sends every *.localhost to loopback
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def proxied(tmp_path):
    """The public address of a server behind the nginx set-up of docs/classroom.md."""
    if not shutil.which("nginx"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not on PATH")
    port, log = free_port(), tmp_path / "log"
    command = sys.executable, "-m", "mfdemo", "--public-url", f"http://{HOST}:{port}"
    with serving(log, command) as (address, _):
        text = (ROOT / "docs/classroom.md").read_text(encoding="utf-8")
        site = re.search(r"(?s)```nginx\n(.*?)```", text)[1].replace(
            "listen 80", f"listen 127.0.0.1:{port}"
        )
        site = site.replace("http://127.0.0.1:8501", address).replace("class.example.org", HOST)
        folders = "".join(
            f"{kind}_temp_path {tmp_path};"
            for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        settings = f"daemon off; master_process off; pid {tmp_path}/pid; events {{}}"
        (tmp_path / "nginx.conf").write_text(
            f"{settings} http {{ access_log off; {folders} {site} }}"
        )
        with subprocess.Popen(["nginx", "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as nginx:
            try:
                while not (tmp_path / "pid").exists():
                    assert nginx.poll() is None
                yield f"http://{HOST}:{port}"
            finally:
                nginx.terminate()
    assert "Traceback" not in log.read_text()


@pytest.fixture
def new_phone(browser):
    contexts, faults = [], []

    def open_address(address):
        contexts.append(browser.new_context(**PHONE))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(address)
        return page

    yield open_address
    for context in contexts:
        context.close()
    assert not faults


def rate(phone, *values):
    """Returns {item: rating}."""
    given = {}
    for value in values:
        given[phone.locator("#item").inner_text()] = value
        phone.locator(f"#stars [value='{value}']").tap()
    return given


def saved(projector, folder):
    with projector.expect_download() as download:
        projector.get_by_role("button", name="Save").click()
    download.value.save_as(folder / "room.csv")
    return mfdemo.load(folder / "room.csv").table


def test_a_projector_and_three_phones(visit, proxied, new_phone, tmp_path):
    projector = visit("/room", proxied)
    projector.get_by_role("button", name="Open a room").click()
    expect(projector.locator(".mf-invitation img")).to_be_visible()
    [code] = zxingcpp.read_barcodes(Image.open(io.BytesIO(projector.screenshot())))
    typed = "http://" + projector.locator(".mf-invitation p").inner_text()
    assert code.text.startswith(f"{typed}#") and typed.startswith(f"{proxied}/r/")
    ana, ben, cy = phones = [
        new_phone(address) for address in (code.text, code.text, typed.lower())
    ]
    for phone in phones:
        expect(phone.locator("#item")).not_to_be_empty()
    counts = projector.locator(".st-key-page .mf-title")
    given = [rate(phone, 5, 1, 4, 2) for phone in phones]
    expect(counts).to_contain_text("3 listeners, 12 ratings")

    # An undo, a "don't know", a dropped connection with a reload after it, and a lost reply.
    ana.get_by_role("button", name="Undo").tap()
    ana.get_by_role("button", name="Don't know it").tap()
    given[0].popitem()
    ben.route("**/r/sync", lambda route: route.abort())
    given[1] |= rate(ben, 3, 3)
    expect(ben.locator("#status")).to_contain_text("No connection")
    ben.reload()
    expect(ben.locator("#count")).to_have_text("6 answered")
    ben.unroute("**/r/sync")
    cy.route(
        "**/r/sync",
        lambda route: (
            route.fetch(url=route.request.url.replace(HOST, "127.0.0.1")),
            route.abort(),
        ),
        times=1,
    )
    given[2] |= rate(cy, 5)
    projector.reload()
    expect(counts).to_contain_text("3 listeners, 14 ratings")
    table, handles = (
        saved(projector, tmp_path),
        [phone.locator("#handle").inner_text() for phone in phones],
    )
    for handle, expected in zip(handles, given, strict=True):
        assert dict(table[table["listener"] == handle][["item", "value"]].values) == expected

    # Another browser, from the same address and with the same link, has no room.
    stranger = visit("/room?data=room", proxied)
    expect(stranger.get_by_role("button", name="Open a room")).to_be_visible()
    [secret] = [c["value"] for c in projector.context.cookies() if c["name"] == "mfdemo_presenter"]
    assert secret not in projector.content() + projector.url + projector.evaluate("document.cookie")
    assert typed[-7:] not in stranger.content()

    projector.get_by_role("button", name="Rehearse").click()
    expect(counts).to_contain_text("40 simulated")
    expect(projector.locator(".mf-bet")).to_contain_text("simulated), the tuned model is")
    rate(ana, 4, 2)
    expect(ana.locator("#rate .reveal")).to_contain_text("Overfitted model")
    rate(ana, *[3, 5] * 7)
    expect(ana.locator("#results li")).to_have_count(5)
    expect(ana.locator("#twin")).to_contain_text("Your taste twin is")
    assert not set(ana.locator("#results li span b").all_inner_texts()) & given[0].keys()

    projector.get_by_role("button", name="Use as the data").click()
    projector.get_by_role("link", name="Train on it").click()
    wait_for(projector, "finished")
    click_slider(projector, "lam", 0)
    expect(ana.locator("#note")).to_contain_text("λ = 0")
    expect(projector.locator(".mf-verdict")).to_contain_text("Overfitting")
    second_tab = projector.context.new_page()
    second_tab.goto(f"{proxied}/?data=room&lam=0.5")
    expect(ana.locator("#note")).to_contain_text("λ = 0.5")
    for _ in range(3):  # each answer redraws both tabs
        rate(cy, 2)
        projector.wait_for_timeout(2500)
        assert "λ = 0.5" in ana.locator("#note").inner_text()
    second_tab.close()
    projector.get_by_text("Freeze").click()
    projector.wait_for_timeout(1500)
    idle(projector)
    wait_for(projector, "finished")
    run = projector.locator(".mf-player").get_attribute("data-run")
    rate(ben, 1, 1, 1)
    projector.wait_for_timeout(5000)
    assert projector.locator(".mf-player").get_attribute("data-run") == run and holdout(projector)
    projector.get_by_text("Freeze").click()
    expect(projector.locator(".mf-player")).not_to_have_attribute("data-run", run)

    cy.get_by_role("button", name="Delete my answers").tap()
    expect(cy.locator("#ended")).to_contain_text("deleted")
    open_page(projector, "Room")
    assert handles[2] not in set(saved(projector, tmp_path)["listener"])
    projector.get_by_role("button", name="Close").click()
    projector.get_by_role("button", name="Close the room").click()
    expect(projector.get_by_role("button", name="Open a room")).to_be_visible()
    expect(ana.locator("#ended")).to_contain_text("has closed")


def test_on_loopback_the_page_says_how_to_let_phones_in_and_names_stay_text(visit, new_phone):
    page = visit("/room")
    expect(page.get_by_text("mfdemo --classroom")).to_be_visible()
    names = [f"<img src=x> **{n}**" for n in range(5)]
    page.get_by_role("textbox").fill("\n".join(names))
    page.get_by_role("button", name="Open a room").click()
    phone = new_phone(
        page.get_by_role("link", name="Join from this computer").get_attribute("href")
    )
    expect(phone.locator("#item")).to_contain_text("<img src=x>")
    expect(page.locator(".st-key-room_table")).to_contain_text(names[0])
    phone.locator("#stars [value='3']").dblclick()
    expect(phone.locator("#count")).to_have_text("1 answered")
    rate(phone, 4, 5)
    expect(phone.locator("#results")).to_be_visible()


CUT_SHORT = """() => [...document.querySelectorAll('[data-testid=stMain], [data-testid=stMain] *')]
  .filter(box => !box.closest('svg, .js-plotly-plot, .katex-mathml, .mf-unseen, input')
    && !box.closest('[data-testid=stSlider]')
    && box.clientWidth > 1 && box.scrollWidth > box.clientWidth + 2
    && getComputedStyle(box).overflowX !== 'visible')
  .map(box => box.className + ': ' + box.textContent.slice(0, 40))"""


def test_at_390_px_nothing_is_cut_short_and_lambda_is_beside_its_chart(new_phone, server):
    page, found = new_phone(server.address), {}
    for path in [*VIEWS, "/inside?algorithm=sgd", "/room?"]:
        page.goto(f"{server.address}{path}&iterations=3&lam=0.001")
        idle(page)
        expect(page.get_by_test_id("stSkeleton")).to_have_count(0)
        page.wait_for_timeout(300)
        found[path] = page.evaluate(CUT_SHORT)
    assert {path: boxes for path, boxes in found.items() if boxes} == {}

    page.goto(server.address)
    wait_for(page, "finished")
    slider, chart = (
        page.locator(part).bounding_box() for part in (".st-key-near_lam", ".nsewdrag")
    )
    assert 0 < slider["y"] < chart["y"] and chart["y"] + chart["height"] < 844
    click_slider(page, "near_lam", 0.1)
    expect(page.locator(".mf-verdict")).to_contain_text("Overfitting")
    session = page.context.new_cdp_session(page)
    for kind, up in [("touchStart", 0), *(("touchMove", n) for n in range(20, 200, 20))]:
        points = [{"x": chart["x"] + 50, "y": chart["y"] + 100 - up}]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.wait_for_function("document.querySelector('[data-testid=stMain]').scrollTop > 50")
