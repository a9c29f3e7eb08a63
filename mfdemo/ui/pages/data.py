"""What the data looks like, and where it comes from."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from mfdemo.data.laboratory import Laboratory
from mfdemo.engine.spec import specs_of
from mfdemo.render.charts import diagnostics as charts
from mfdemo.ui import actions, components, widgets
from mfdemo.ui.visit import Visit


def overview(visit: Visit, above: float = 20.5) -> None:
    data = visit.data
    widgets.lead(f"{data.about.title}. {data.about.source}")
    figures = {
        "Listeners": f"{len(data.listeners):,}",
        f"{data.words.item.capitalize()}s": f"{len(data.items):,}",
        "Play counts" if data.kind == "plays" else "Ratings": f"{len(data):,}",
        "Cells filled": f"{100 * data.density:.3g}%",
    }
    for column, (label, value) in zip(st.columns(4), figures.items(), strict=True):
        column.metric(label, value)
    tail, spread = visit.remember(
        "overview",
        data.digest,
        lambda: (
            charts.long_tail(data.pairs.item_counts, data.words.item),
            charts.value_spread(data),
        ),
    )
    left, right = st.columns(2)
    with left:
        widgets.title(f"Listeners for each {data.words.item}")
        components.chart(tail, "tail", "Listeners for each item", above)
    with right:
        widgets.title("The spread of values")
        components.chart(spread, "spread", "Histogram of values", above)


def _change_lab(name: str, value: Any) -> None:
    actions.update(lab=replace(actions.current().lab, **{name: value}))
    actions.use_source("lab")


def laboratory(visit: Visit) -> None:
    specs = specs_of(Laboratory)
    for column, (name, spec) in zip(
        st.columns(len(specs), gap="medium"), specs.items(), strict=True
    ):
        with column:
            value, write = getattr(visit.lab, name), partial(_change_lab, name)
            widgets.control(name, spec, value, write, f"lab_{name}")
    if visit.source != "lab":
        widgets.lead(
            "A simulated table whose true rank and noise you choose, so you can see whether "
            "a model finds them."
        )
        st.button(
            "Use the laboratory data", type="primary", on_click=actions.use_source, args=("lab",)
        )
        return
    overview(visit, 26.5)
    widgets.page_link("tune", "Compare the k curve with the true rank", view="k")
