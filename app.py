"""Run with `streamlit run app.py`."""

import streamlit as st

from mfdemo.room import routes
from mfdemo.ui.main import main
from mfdemo.ui.server import lifespan

app = st.App(main, routes=routes.ROUTES, middleware=routes.MIDDLEWARE, lifespan=lifespan)
