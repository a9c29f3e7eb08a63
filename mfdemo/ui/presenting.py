"""The room that this browser has opened, if any."""

import os

import streamlit as st

from mfdemo.network import PUBLIC_URL, own_address
from mfdemo.room.registry import rooms
from mfdemo.room.room import Room
from mfdemo.room.routes import COOKIE


def secret() -> str | None:
    value = st.context.cookies.get(COOKIE)
    return value if isinstance(value, str) and value else None


def own_room() -> Room | None:
    return rooms.of(secret())


def public_address() -> str | None:
    """Where phones reach this server, or None if they can't."""
    if address := os.environ.get(PUBLIC_URL):
        return address
    host = st.get_option("server.address") or "0.0.0.0"
    if host in ("127.0.0.1", "localhost", "::1"):
        return None
    if host in ("0.0.0.0", "::"):
        host = own_address()
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    return f"{scheme}://{host}:{st.get_option('server.port')}"
