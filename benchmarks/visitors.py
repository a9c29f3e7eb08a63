"""Visitors who speak Streamlit's protocol as the page does, at far less cost than a browser."""

import asyncio
import json
from contextlib import asynccontextmanager
from time import monotonic

from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect


def data_of(component):
    return json.loads(component.json or component.mixed.json)


class Visitor:
    """Asks for more of a long job whenever the page would, and can move a slider at any time."""

    def __init__(self, socket, query, page):
        self.socket, self.query, self.page, self.page_hash = socket, query, page, ""
        self.widgets, self.pulse, self.player, self.progress = {}, None, {}, []
        self.new_curve, self.idle = asyncio.Event(), asyncio.Event()

    def _request(self):
        message = BackMsg()
        rerun = message.rerun_script
        rerun.query_string, rerun.page_script_hash = self.query, self.page_hash
        rerun.page_name = "" if self.page_hash else self.page
        return message, rerun.widget_states.widgets

    async def move(self, name=None, value=None):
        """Open the page, or move a slider. Returns the seconds until a new curve arrives."""
        (message, states), start = self._request(), monotonic()
        if name == "k":
            states.add(id=self.widgets[name]).double_array_value.data.append(value)
        elif name:
            states.add(id=self.widgets[name]).string_array_value.data.append(value)
        self.pulse = None
        self.new_curve.clear()
        self.idle.clear()
        await self.socket.send(message.SerializeToString())
        if not self.page:
            await asyncio.wait_for(self.new_curve.wait(), 60)
        return monotonic() - start

    async def _ask_for_more(self):
        await asyncio.sleep(0.01)
        if self.pulse:
            message, states = self._request()
            message.rerun_script.fragment_id, component = self.pulse
            states.add(id=component.id, json_value="{}")
            event = json.dumps([{"event": "more", "value": data_of(component)}])
            states.add(id=_make_trigger_id(component.id, "events"), json_trigger_value=event)
            await self.socket.send(message.SerializeToString())

    async def listen(self):
        async for received in self.socket:
            reply = ForwardMsg.FromString(received)
            kind = reply.WhichOneof("type")
            if kind == "delta":
                self._see(reply.delta.new_element, reply.delta.fragment_id)
            elif kind == "page_info_changed":
                self.query = reply.page_info_changed.query_string
            elif kind == "navigation":
                self.page_hash = reply.navigation.page_script_hash
            elif kind == "new_session":  # each run of the script, or of the pulse alone
                self.pulse = None
            elif kind == "script_finished" and reply.script_finished in _ENDED:
                if self.pulse:
                    await self._ask_for_more()
                else:
                    self.idle.set()

    def _see(self, element, fragment):
        kind = element.WhichOneof("type")
        assert kind != "exception", element.exception.message
        if kind == "slider":
            self.widgets[element.slider.id.split("-")[-1]] = element.slider.id
        elif kind == "progress":
            self.progress.append(element.progress.text)
        elif kind == "bidi_component":
            component = element.bidi_component
            if component.component_name == "mfdemo_pulse":
                self.pulse = fragment, component
            elif component.component_name == "mfdemo_player":
                before, self.player = self.player, data_of(component)
                if self.player["run"] != before.get("run"):
                    self.new_curve.set()

    @property
    def steps(self):
        return len(self.player["steps"]) - 1


_ENDED = ForwardMsg.FINISHED_SUCCESSFULLY, ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY


@asynccontextmanager
async def visiting(address, query, page=""):
    stream = address.replace("http", "ws") + "/_stcore/stream"
    how = {"origin": address, "max_size": None, "proxy": None, "open_timeout": 60}
    async with connect(stream, **how) as socket, asyncio.TaskGroup() as tasks:
        visitor = Visitor(socket, query, page)
        listening = tasks.create_task(visitor.listen())
        yield visitor
        listening.cancel()
