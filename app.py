"""Run with `streamlit run app.py`."""

import streamlit as st

from mfdemo.room import routes
from mfdemo.ui import delivery, door
from mfdemo.ui.main import main
from mfdemo.ui.server import lifespan

middleware = [*routes.MIDDLEWARE, *delivery.MIDDLEWARE, *door.MIDDLEWARE]
app = st.App(main, routes=routes.ROUTES, middleware=middleware, lifespan=lifespan)
