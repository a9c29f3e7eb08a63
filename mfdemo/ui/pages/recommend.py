"""The lists, their reasons, and the evidence that they are good."""

import streamlit as st

from mfdemo.analysis import evidence
from mfdemo.analysis.contrast import contrast
from mfdemo.analysis.jobs import KEPT_BYTES
from mfdemo.analysis.run import Run
from mfdemo.analysis.sweeps import SAMPLED_LISTENERS
from mfdemo.charts import lists
from mfdemo.ui import components, widgets
from mfdemo.ui.pages.reasons import add_yourself, explain
from mfdemo.ui.pages.taste_map import taste_map
from mfdemo.ui.visit import Visit
from mfdemo.web import markup


def page(visit: Visit) -> None:
    widgets.views(
        visit,
        {
            "reasons": ("Reasons", _reasons),
            "you": ("Add yourself", add_yourself),
            "side": ("Side by side", _side_by_side),
            "evidence": ("Evidence", _evidence),
            "taste": ("Taste map", taste_map),
        },
    )


def _pickers(visit: Visit, run: Run) -> None:
    left, right = st.columns([3, 2])
    with left:
        widgets.listener_picker(visit)
    with right:
        widgets.order_picker(visit)
    st.html(markup.history_line(run.audience, visit.listener_number, 5))


@widgets.with_run
def _reasons(visit: Visit, run: Run) -> None:
    _pickers(visit, run)
    explain(run, run.audience, visit.listener_number, visit.list_order)


@widgets.with_run
def _side_by_side(visit: Visit, run: Run) -> None:
    _pickers(visit, run)
    order, listener = visit.list_order, visit.listener_number
    columns = visit.remember(
        "contrast",
        (run.data.digest, run.settings.split, order),
        lambda: [
            (
                column,
                evidence.list_quality(column.audience, [column.order], most=SAMPLED_LISTENERS)[
                    column.order
                ],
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
            widgets.title(f"{name}: {top.hits.sum()} hit{'s' * int(top.hits.sum() != 1)}")
            st.html(markup.short_list(top, run.data))
            if quality.listeners:
                st.caption(f"Over all listeners, {quality.hit_rate:.0%} get a hit.")
    st.caption(markup.hit_means(run.data))


@widgets.with_run
def _evidence(visit: Visit, run: Run) -> None:
    most = evidence.affordable_listeners(run.data)
    with st.spinner("Ranking every item for every listener"):
        quality = visit.remember(
            "evidence",
            visit.key_of(run.settings),
            lambda: evidence.list_quality(run.audience, most=most),
        )
    widgets.lead(evidence.in_a_sentence(quality, visit.list_order, run.data))
    components.chart(
        lists.evidence(quality, run.data), "evidence", "List quality for each order", 19.5
    )
    widgets.notice(evidence.RMSE_IS_NOT_QUALITY)
    counted = quality["popular"].listeners
    st.caption(
        f"Over {'an even sample of' if counted == most else 'all'} {counted:,} listeners "
        "with something held out, and every "
        f"{run.data.words.item} that they have not {run.data.words.verb}. Recall is the "
        "share of held-out "
        "items found; NDCG also rewards finding them near the top; coverage is the share of "
        "the catalogue on any list."
    )
