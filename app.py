"""Run with `streamlit run app.py`."""

from mfdemo.ui.main import main

main()
