"""The items as a map."""

from dataclasses import replace
from typing import Any

import streamlit as st

from mfdemo.recommend import taste_map as maps
from mfdemo.recommend.lists import Audience
from mfdemo.render import markup
from mfdemo.render.charts import lists
from mfdemo.render.markup import parts
from mfdemo.runs import Trained
from mfdemo.ui import components, pickers, sizes, waiting, widgets
from mfdemo.ui.progress import with_run
from mfdemo.ui.visit import Visit


@with_run
def taste_map(visit: Visit, run: Trained) -> None:
    data, counts, labels = run.data, run.split.train.item_counts, pickers.item_labels(visit)
    left, right = st.columns([68, 32], gap="medium")
    with left:
        body = st.container()
    position = chosen = run.position
    if len(run.curve) > 1:
        position = left.select_slider(
            "Step",
            range(len(run.curve)),
            chosen,
            format_func=lambda at: f"step {run.curve[at].iteration:g}",
            label_visibility="collapsed",
            key=f"map_step_{hash(visit.key)}",
        )
    model = visit.recording().kept().get(position)
    if model is None:
        with waiting.working("Training again to that step", sizes.trials(data, run.settings)):
            model = next(model for at, model in visit.recording().replay() if at == position)
    vectors = maps.item_vectors(model)
    reference = maps.main_axes(maps.item_vectors(run.model), counts)
    points = maps.aligned(vectors, reference, counts)

    key = f"similar_{data.digest[:8]}"

    def pick(point: dict[str, Any]) -> None:
        for label, item in labels.items():
            if item == point.get("item"):
                st.session_state[key] = label

    with right:
        pickers.listener(visit)
        item = labels[st.selectbox("Similar to", list(labels), key=key, filter_mode="contains")]
        st.html(
            parts.paragraph(markup.names(maps.similar(vectors, item, counts)[0], data), "history")
        )
        for name, ends in zip(
            (("Left", "Right"), ("Bottom", "Top")), maps.axis_ends(points, counts), strict=True
        ):
            widgets.title("First axis" if name[0] == "Left" else "Second axis")
            for side, items in zip(name, ends, strict=True):
                st.html(parts.paragraph(markup.names(items, data), "history", side))
        st.caption(
            "This run's vectors, flattened to two numbers each. Click a dot for its neighbours."
        )
    with body:
        audience, listener = replace(Audience.of(run), model=model), visit.listener_number
        played = audience.heard.of(listener)[0][:300]
        suggested = audience.top(listener, visit.list_order).items
        figure = lists.taste_map(points, maps.best_known(counts), played, suggested, data)
        components.chart(figure, "taste_map", "Taste map", 12.3, on_click=pick)
