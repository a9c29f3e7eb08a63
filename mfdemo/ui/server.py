"""What runs as long as the server does."""

import asyncio
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Timer

import streamlit as st

from mfdemo.room.registry import rooms
from mfdemo.ui import memory


async def _tidy_up() -> None:
    while True:
        await asyncio.sleep(1)
        rooms.expire()
        memory.see_who_left()


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    # Streamlit opens no browser for an app that has routes of its own.
    if not st.get_option("server.headless"):
        address = f"http://localhost:{st.get_option('server.port')}"
        Timer(0.3, webbrowser.open, [address]).start()
    tidying = asyncio.create_task(_tidy_up())
    yield
    tidying.cancel()
