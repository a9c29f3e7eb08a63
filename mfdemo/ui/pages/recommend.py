"""The lists, their reasons, and the evidence that they are good."""

from functools import partial

import streamlit as st

from mfdemo.engine.ranking import exam
from mfdemo.english import counted
from mfdemo.lessons.contrast import at_hand, contrast
from mfdemo.recommend import quality
from mfdemo.recommend.lists import ORDERS, POPULAR
from mfdemo.render import markup
from mfdemo.render.charts import lists
from mfdemo.render.markup import parts
from mfdemo.runs import Trained
from mfdemo.ui import components, pickers, widgets
from mfdemo.ui.progress import awaited, mention_shortfall, with_run
from mfdemo.ui.visit import Visit


@with_run
def side_by_side(visit: Visit, run: Trained) -> None:
    pickers.listener_and_history(visit, run)
    order, listener = visit.list_order, visit.listener_number
    key = visit.key, order
    ours, chart = visit.worked_out("own_columns", key, "Ranking", partial(at_hand, run, order))
    found = awaited(
        "contrast", key, "Training the other models", partial(contrast, run, order), visit
    )
    columns = found[0] if found else [ours, None, None, chart]
    whom = "sampled" if exam(run.split).sampled else "all"
    for place, column in zip(st.columns(len(columns), gap="medium"), columns, strict=True):
        if column is None:
            place.caption("Another model is being trained…")
            continue
        top = column.audience.top(listener, column.order)
        with place:
            widgets.title(f"{column.title}: {counted(int(top.hits.sum()), 'hit')}")
            st.html(parts.paragraph(column.settings, "settings") + parts.short_list(top, run.data))
            if column.quality.listeners:
                st.caption(f"{column.quality.hit_rate:.0%} of {whom} listeners get a hit.")
    st.caption(f"{markup.hit_means(run.data)} {markup.order_note(run, order)}")
    mention_shortfall(visit, run)


@with_run
def evidence(visit: Visit, run: Trained) -> None:
    order, most = visit.list_order, quality.affordable_listeners(run.data)
    rank = partial(quality.against_popularity, run, order)
    found = visit.worked_out("evidence", (visit.key, order), "Ranking for every listener", rank)
    st.html(
        parts.paragraph(quality.in_a_sentence(found[order], found[POPULAR], run.data), "headline")
    )
    if not (listeners := found[order].listeners):
        return
    st.html(parts.bars([(ORDERS[each], found[each].hit_rate, each == order) for each in found]))
    whom = "an even sample of" if listeners == most else "all"
    note = markup.order_note(run, order)
    st.caption(f"Over {whom} {listeners:,} listeners with something to find. {note}")
    mention_shortfall(visit, run)
    more = st.expander("More measures, and other orders", key="measures", on_change="rerun")
    if more.open:
        with more:
            every = partial(quality.of_every_order, run)
            found = visit.worked_out("orders", visit.key, "Ranking under every order", every)
            components.chart(lists.evidence(found), "evidence", "List quality for each order", 26)
            st.caption(
                "Recall is the share of held-out items found; NDCG also rewards finding them near "
                "the top; coverage is the share of the catalogue on any list. "
                + markup.second_model_note(run)
            )
