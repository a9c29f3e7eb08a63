"""A list with its reasons, for a known listener or for the visitor."""

from functools import partial

import streamlit as st

from mfdemo.data.dataset import Data
from mfdemo.data.reading.tables import File
from mfdemo.data.upload import one_history
from mfdemo.recommend import newcomer
from mfdemo.recommend.lists import POPULAR, Audience, nothing_left
from mfdemo.recommend.reasons import reasons
from mfdemo.render import markup
from mfdemo.render.markup import parts
from mfdemo.runs import Trained
from mfdemo.ui import actions, memory, pickers, uploads, widgets
from mfdemo.ui.progress import mention_shortfall, with_run
from mfdemo.ui.visit import Visit


def explain(run: Trained, audience: Audience, listener: int, order: str) -> None:
    data, top = run.data, audience.top(listener, order)
    if not len(top.items):
        widgets.notice(nothing_left(data))
        return
    why = reasons(audience, listener, top)
    st.html(parts.explained_list(top, why, data))
    st.caption(markup.reasons_note(run, top, why))


@with_run
def for_a_listener(visit: Visit, run: Trained) -> None:
    pickers.listener_and_history(visit, run)
    explain(run, Audience.of(run), visit.listener_number, visit.list_order)
    mention_shortfall(visit, run)


@with_run
def add_yourself(visit: Visit, run: Trained) -> None:
    data, labels = run.data, pickers.item_labels(visit)
    ask = "I play" if data.kind == "plays" else "I like"
    picks: dict[int, float] = {}
    *places, own = st.columns([3, 3, 3, 2], vertical_alignment="bottom")
    label_of = {item: label for label, item in labels.items()}

    def choose(level: int, chosen: list[str]) -> None:
        actions.update(picks={**actions.current().picks, level: tuple(map(labels.get, chosen))})

    for n, (place, level) in enumerate(zip(places, newcomer.LEVELS[data.kind], strict=True)):
        items = [item for item in dict.fromkeys(visit.picks.get(n, ())) if item in label_of]
        chosen = [label_of[item] for item in items]
        place.multiselect(
            f"{ask} these {level}",
            list(labels),
            placeholder=f"Choose {data.words.item}s",
            filter_mode="contains",
            **widgets.bound(
                f"picks_{n}_{data.digest[:8]}", chosen, partial(choose, n), default=chosen
            ),
        )
        picks = dict.fromkeys(items, newcomer.amount_of(level, run)) | picks
    with own.popover("Use my history", width="stretch"):
        uploads.drop_zone("Your Spotify, Last.fm or ListenBrainz export", "history", _read_history)
    uploads.show_problem("history")
    picks = _from_history(data) | picks

    audience = newcomer.fold_in(run, picks, visit.list_order)
    if reason := newcomer.why_popular(run, picks):
        widgets.notice(reason)
        st.html(parts.short_list(audience.top(0, POPULAR), data))
        return
    explain(run, audience, 0, visit.list_order)
    mention_shortfall(visit, run)


def _read_history(files: list[File]) -> None:
    memory.private().history = one_history(files)


def _forget_history() -> None:
    private = memory.private()
    private.history = None
    private.slots.pop("match", None)
    if private.draft and private.draft.is_one_history:  # it came in through the Data page
        private.draft = None


def _from_history(data: Data) -> dict[int, float]:
    private = memory.private()
    history = private.history
    if history is None:
        return {}
    match = memory.remember(
        "match", (history, data.digest), lambda: newcomer.match_history(history, data), shared=False
    )
    total, missed = len(history.items), match.unmatched
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.notice(f"{total - len(missed):,} of your {total:,} artists are in this data.")
        with st.popover(f"{len(missed):,} not matched"):
            st.text("\n".join([*history.notes, *missed[:500]]) or "Every artist matched.")
        st.button("Forget my history", on_click=_forget_history)
    return match.picks
