"""A class on one server, on loopback: one real browser and many websocket visitors.

Each moves a slider about every 10 seconds, to settings of their own.
"""

import argparse
import asyncio
import json
import random
import tempfile
import threading
from pathlib import Path
from time import monotonic, sleep

import numpy as np
import psutil
from playwright.sync_api import sync_playwright
from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from benchmarks import inputs
from benchmarks.page import drag, open_lastfm
from mfdemo.engine.settings import SPECS
from tests.server import launch, serving


def data_of(component):
    return json.loads(component.json or component.mixed.json)


class Visitor:
    """Speaks Streamlit's protocol as the page does, including asking for more of a long job."""

    def __init__(self, socket, query, page=""):
        self.socket, self.query, self.page = socket, query, page
        self.widgets, self.run, self.pulse = {}, None, None

    async def rerun(self, change=None):
        """Run the script once. Returns the seconds until a new curve arrived, if one did."""
        message, start, waited = BackMsg(), monotonic(), None
        message.rerun_script.query_string, message.rerun_script.page_name = self.query, self.page
        if change:
            name, value = change
            state = message.rerun_script.widget_states.widgets.add(id=self.widgets[name])
            (state.double_array_value if name == "k" else state.string_array_value).data.append(
                value
            )
        elif self.pulse:
            message.rerun_script.fragment_id, component = self.pulse
            message.rerun_script.widget_states.widgets.add(id=component.id, json_value="{}")
            message.rerun_script.widget_states.widgets.add(
                id=_make_trigger_id(component.id, "events"),
                json_trigger_value=json.dumps([{"event": "more", "value": data_of(component)}]),
            )
        await self.socket.send(message.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(await asyncio.wait_for(self.socket.recv(), 60))
            element = reply.delta.new_element
            assert not element.HasField("exception"), element.exception.message
            if reply.HasField("page_info_changed"):
                self.query = reply.page_info_changed.query_string
            if element.HasField("slider"):
                self.widgets[element.slider.id.split("-")[-1]] = element.slider.id
            component = element.bidi_component
            if component.component_name == "mfdemo_pulse":
                self.pulse = reply.delta.fragment_id, component
            if component.component_name == "mfdemo_player":
                run = data_of(component)["run"]
                if run != self.run:
                    self.run, waited = run, monotonic() - start
            if reply.HasField("new_session"):  # each run of the script, or of the pulse alone
                self.pulse = None
            finished = reply.WhichOneof("type") == "script_finished"
            if finished and reply.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                return waited

    async def finish(self, deadline):
        while self.pulse and monotonic() < deadline:
            await asyncio.sleep(0.01)
            await self.rerun()


def socket_to(address):
    return connect(
        address.replace("http", "ws") + "/_stcore/stream", origin=address, max_size=None, proxy=None
    )


async def student(address, number, end, waits):
    rng = random.Random(number)
    await asyncio.sleep(rng.uniform(0, 10))
    async with socket_to(address) as socket:
        algorithm, iterations = rng.choice(["als", "als", "sgd"]), 20 + number
        visitor = Visitor(
            socket, f"data=lastfm&algorithm={algorithm}&iterations={iterations}&seed={number % 3}"
        )
        await visitor.rerun()
        while (next_move := monotonic() + rng.uniform(7, 13)) < end:
            await visitor.finish(next_move)
            await asyncio.sleep(next_move - monotonic())
            change = rng.choice(
                [("k", rng.randint(1, 64)), ("lam", f"{rng.choice(SPECS['lam'].ladder[1:25]):.4g}")]
            )
            if (waited := await visitor.rerun(change)) is not None:
                waits.append((monotonic(), waited))


async def heat_maps(address, start, end):
    """The largest heat map that the page offers, again and again."""
    await asyncio.sleep(start - monotonic())
    for seed in range(100, 200):
        if monotonic() >= end:
            return
        async with socket_to(address) as socket:
            visitor = Visitor(socket, f"view=map&data=lastfm&iterations=200&seed={seed}", "tune")
            await visitor.rerun()
            assert visitor.pulse
            await visitor.finish(end)


def summary(waits):
    return (
        f"{len(waits)} moves, median {np.median(waits):.2f} s, 95% within "
        f"{np.quantile(waits, 0.95):.2f} s, slowest {max(waits):.2f} s"
    )


def main(visitors, seconds):
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder, browser = Path(name), launch(playwright)
        inputs.cache_lastfm(folder)
        with serving(folder / "log", MFDEMO_CACHE=name) as (address, server):
            page, process = open_lastfm(browser, address), psutil.Process(server.pid)
            before, waits, in_browser, sizes, errors = process.memory_info().rss, [], [], [], []
            heavy = monotonic() + seconds
            end = heavy + seconds / 5

            async def everyone():
                tasks = [student(address, n, end, waits) for n in range(visitors - 1)]
                running = asyncio.gather(
                    *tasks, heat_maps(address, heavy, end), return_exceptions=True
                )
                while not running.done():
                    sizes.append(process.memory_info().rss)
                    await asyncio.sleep(0.5)
                errors.extend(filter(None, running.result()))

            clients = threading.Thread(target=lambda: asyncio.run(everyone()))
            clients.start()
            for move in range(int((end - monotonic()) / 10) - 1):
                page.wait_for_timeout(10_000)
                in_browser.append(drag(page, "k", (0.1 + 0.37 * move) % 1) / 1e3)
            clients.join()
            page.close()
            sleep(5)
            print(
                f"{visitors} visitors for {seconds} s: "
                f"{summary([w for at, w in waits if at < heavy])}"
            )
            print(f"Then with a heat map running: {summary([w for at, w in waits if at >= heavy])}")
            print(f"The real browser, throughout: {summary(in_browser)}")
            print(
                f"Server memory: {before / 1e6:.0f} MB before, {max(sizes) / 1e6:.0f} MB at "
                f"most, {process.memory_info().rss / 1e6:.0f} MB after"
            )
            print(
                f"Errors: {len(errors) + (folder / 'log').read_text().count('Traceback')}",
                *map(repr, errors),
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=30)
    parser.add_argument("--seconds", type=int, default=300)
    main(**vars(parser.parse_args()))
