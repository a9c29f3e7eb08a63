"""The lists, their reasons, and the evidence that they are good."""

import streamlit as st

from mfdemo.english import counted
from mfdemo.lessons.contrast import contrast
from mfdemo.lessons.sweeps import SAMPLED_LISTENERS
from mfdemo.recommend.lists import Audience
from mfdemo.recommend.quality import (
    RMSE_IS_NOT_QUALITY,
    affordable_listeners,
    in_a_sentence,
    list_quality,
)
from mfdemo.render import markup
from mfdemo.render.charts import lists
from mfdemo.render.markup import parts
from mfdemo.runs import Trained
from mfdemo.ui import components, pickers, widgets
from mfdemo.ui.jobs import KEPT_BYTES
from mfdemo.ui.progress import with_run
from mfdemo.ui.visit import Visit


@with_run
def side_by_side(visit: Visit, run: Trained) -> None:
    pickers.listener_and_order(visit, run)
    order, listener = visit.list_order, visit.listener_number
    columns = visit.remember(
        "contrast",
        (run.data.digest, run.settings.split, order),
        lambda: [
            (
                column,
                list_quality(column.audience, [column.order], most=SAMPLED_LISTENERS)[column.order],
            )
            for column in contrast(run, order)
        ],
        size=KEPT_BYTES,
    )
    for place, ((name, audience, its_order), quality) in zip(
        st.columns(3, gap="medium"), columns, strict=True
    ):
        top = audience.top(listener, its_order)
        with place:
            widgets.title(f"{name}: {counted(int(top.hits.sum()), 'hit')}")
            st.html(parts.short_list(top, run.data))
            if quality.listeners:
                st.caption(f"Over all listeners, {quality.hit_rate:.0%} get a hit.")
    st.caption(markup.hit_means(run.data))


@with_run
def evidence(visit: Visit, run: Trained) -> None:
    most = affordable_listeners(run.data)
    with st.spinner("Ranking every item for every listener"):
        quality = visit.remember(
            "evidence", visit.key, lambda: list_quality(Audience.of(run), most=most)
        )
    widgets.lead(in_a_sentence(quality, visit.list_order, run.data))
    components.chart(
        lists.evidence(quality, run.data), "evidence", "List quality for each order", 19.5
    )
    widgets.notice(RMSE_IS_NOT_QUALITY)
    listeners = quality["popular"].listeners
    st.caption(
        f"Over {'an even sample of' if listeners == most else 'all'} {listeners:,} listeners "
        "with something held out, and every "
        f"{run.data.words.item} that they have not {run.data.words.verb}. Recall is the "
        "share of held-out "
        "items found; NDCG also rewards finding them near the top; coverage is the share of "
        "the catalogue on any list."
    )
