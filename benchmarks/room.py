"""300 simulated phones on loopback, with a real browser as the projector."""

import asyncio
import json
import random
import secrets
import tempfile
import threading
from pathlib import Path
from time import monotonic
from urllib.parse import urlsplit

import numpy as np
from playwright.sync_api import sync_playwright

import mfdemo
from tests.server import launch, serving

PHONES, JOIN_SECONDS, EVERY, ANSWERS, LISTING_FROM = 300, 15, 3, 25, 20
DRAWN = """document.querySelector(".st-key-room_table .mf-chart")
  ?.data?.[0].z.flat().filter(Boolean).length ?? 0"""


async def post(port, name, body):
    """A new connection each time, as after a phone's screen has slept."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    content = json.dumps(body).encode()
    head = f"POST /r/{name} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
    writer.write(f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content)
    header = await reader.readuntil(b"\r\n\r\n")
    length = int(header.lower().split(b"content-length:")[1].split()[0])
    reply = await reader.readexactly(length)
    writer.close()
    assert header.startswith(b"HTTP/1.1 200"), reply
    return json.loads(reply)


async def phone(port, code, joins, confirmations, given):
    await asyncio.sleep(random.uniform(0, JOIN_SECONDS))
    token = secrets.token_hex(16)
    room = await post(port, "join", {"token": token, "code": code})
    joins.append(joined := monotonic())
    for number, item in enumerate(room["order"][:ANSWERS], 1):
        await asyncio.sleep(joined + EVERY * number - monotonic())
        value, start = random.randint(1, 5), monotonic()
        taps = [[number, item, value]]
        reply = await post(
            port, "sync", {"token": token, "taps": taps, "list": number >= LISTING_FROM}
        )
        assert reply["heard"] == number and (number < LISTING_FROM or reply["list"])
        confirmations.append((monotonic(), monotonic() - start))
        given[room["handle"], room["items"][item]] = value


def main():
    joins, confirmations, given, lags = [], [], {}, []
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder, page = (
            Path(name),
            launch(playwright).new_page(viewport={"width": 1366, "height": 768}),
        )
        with serving(folder / "log") as (address, _):
            page.goto(f"{address}/room")
            page.get_by_role("button", name="Open a room").click(timeout=90_000)
            link = urlsplit(
                page.get_by_role("link", name="Join from this computer").get_attribute("href")
            )

            async def everyone():
                code = link.path.split("/")[-1]
                await asyncio.gather(
                    *(phone(link.port, code, joins, confirmations, given) for _ in range(PHONES))
                )

            start, crowd = monotonic(), threading.Thread(target=asyncio.run, args=(everyone(),))
            crowd.start()
            while crowd.is_alive():
                page.wait_for_timeout(200)
                shown = page.evaluate(DRAWN)
                # How long ago the oldest answer that is not in the picture was confirmed.
                lags.append(
                    monotonic() - confirmations[shown][0] if shown < len(confirmations) else 0
                )
            with page.expect_download() as download:
                page.get_by_role("button", name="Save").click()
            download.value.save_as(folder / "room.csv")
            table, bet = (
                mfdemo.load(folder / "room.csv").table,
                page.locator(".mf-bet p").inner_text(),
            )
    kept = {(listener, item): value for listener, item, value in table.itertuples(index=False)}
    waits = 1e3 * np.array([wait for _, wait in confirmations])
    print(f"{len(joins)} phones joined within {max(joins) - start:.1f} s")
    print(f"{len(waits):,} of {PHONES * ANSWERS:,} answers confirmed")
    median, most, slowest = np.quantile(waits, [0.5, 0.95, 1])
    print(f"Median {median:.0f} ms, 95% within {most:.0f} ms, slowest {slowest:.0f} ms")
    print(f"The projector's lag: median {np.median(lags):.1f} s, at most {max(lags):.1f} s")
    print(f"The saved file {'equals' if kept == given else 'DIFFERS FROM'} what was sent. {bet}")


if __name__ == "__main__":
    main()
