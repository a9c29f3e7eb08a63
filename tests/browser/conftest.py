import os
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.server import find_chromium, launch, serving

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    if not find_chromium():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Chromium is not on PATH; install it, or set CHROMIUM to its path")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    log = tmp_path_factory.mktemp("server") / "log"
    with serving(log) as (address, process):
        yield SimpleNamespace(address=address, process=process, log=log)
    assert "Traceback" not in log.read_text()


@pytest.fixture
def visit(browser, server):
    """Open an address as a new visitor. Script errors and requests to other hosts fail the test."""
    contexts, faults = [], []

    def open_page(path="/", base=server.address, prepare=None, **options):
        contexts.append(browser.new_context(viewport={"width": 1366, "height": 768}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error.message))
        own = (base, "data:", "blob:", "file:")
        page.on(
            "request", lambda request: request.url.startswith(own) or faults.append(request.url)
        )
        if prepare:
            prepare(page)
        page.goto(base + path)
        page.wait_for_selector(".st-key-page:visible, .mf-frame")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
