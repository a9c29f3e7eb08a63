"""The items as a map."""

from dataclasses import replace
from typing import Any

import streamlit as st

from mfdemo.analysis import taste_map as maps
from mfdemo.analysis.run import Run
from mfdemo.charts import lists
from mfdemo.ui import components, widgets
from mfdemo.ui.pages.reasons import item_labels
from mfdemo.ui.visit import Visit
from mfdemo.web import markup
from mfdemo.web.markup import tag

_VECTORS = {"run": "This run's factors", "chance": "The chance model's"}


@widgets.with_run
def taste_map(visit: Visit, run: Run) -> None:
    data, counts, labels = run.data, run.split.train.item_counts, item_labels(visit)
    left, right = st.columns([68, 32], gap="medium")
    with left:
        body = st.container()
        choice, scrubber = st.columns(2, vertical_alignment="center")
    # Where the amounts are mostly volume, who played what says more about taste.
    informative = run.step.holdout_rmse < min(run.split.baseline_errors)
    whose = choice.segmented_control(
        "Vectors",
        list(_VECTORS),
        default="run" if informative else "chance",
        required=True,
        format_func=_VECTORS.__getitem__,
        label_visibility="collapsed",
        key=f"vectors_{data.digest[:8]}",
    )
    position = chosen = run.position
    if whose == "run" and len(run.scores) > 1:
        position = scrubber.select_slider(
            "Step",
            range(len(run.scores)),
            chosen,
            format_func=lambda at: f"step {run.scores[at].iteration:g}",
            label_visibility="collapsed",
            key=f"map_step_{hash(visit.key_of(run.settings))}",
        )
    model = visit.recording().model_at(position)
    vectors = maps.item_vectors(model) if whose == "run" else run.split.chance.Y
    reference = maps.main_axes(maps.item_vectors(run.model) if whose == "run" else vectors, counts)
    points = maps.aligned(vectors, reference, counts)

    key = f"similar_{data.digest[:8]}"

    def pick(point: dict[str, Any]) -> None:
        for label, item in labels.items():
            if item == point.get("item"):
                st.session_state[key] = label

    with right:
        widgets.listener_picker(visit)
        item = labels[st.selectbox("Similar to", list(labels), key=key, filter_mode="contains")]
        st.html(
            tag(
                "p",
                markup.names(maps.similar(vectors, item, counts)[0], data),
                css="mf-history mf-similar",
            )
        )
        for name, ends in zip(
            (("Left", "Right"), ("Bottom", "Top")), maps.axis_ends(points, counts), strict=True
        ):
            widgets.title("First axis" if name[0] == "Left" else "Second axis")
            for side, items in zip(name, ends, strict=True):
                st.html(
                    tag("p", tag("b", f"{side}: "), markup.names(items, data), css="mf-history")
                )
        st.caption(
            "Each vector is flattened to two numbers. Close together means liked by the "
            "same people. Click a dot for its neighbours."
        )
    with body:
        audience, listener = replace(run.audience, model=model), visit.listener_number
        played = audience.heard.of(listener)[0][:300]
        suggested = audience.top(listener, visit.list_order).items
        figure = lists.taste_map(points, maps.best_known(counts), played, suggested, data)
        components.chart(figure, "taste_map", "Taste map", 12.3, on_click=pick)
