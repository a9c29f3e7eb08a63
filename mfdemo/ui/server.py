"""What runs as long as the server does."""

import asyncio
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Timer

import streamlit as st

from mfdemo.room.registry import rooms


async def _expire_rooms() -> None:
    while True:
        await asyncio.sleep(60)
        rooms.expire()


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    # Streamlit opens no browser for an app that has routes of its own.
    if not st.get_option("server.headless"):
        address = f"http://localhost:{st.get_option('server.port')}"
        Timer(0.3, webbrowser.open, [address]).start()
    expiring = asyncio.create_task(_expire_rooms())
    yield
    expiring.cancel()
