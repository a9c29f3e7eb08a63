"""One step of training on a table small enough to check by hand."""

from typing import Any

import pandas as pd
import streamlit as st

from mfdemo.data.dataset import Data, DataError
from mfdemo.engine.settings import Settings
from mfdemo.lessons import inside
from mfdemo.render import arithmetic
from mfdemo.render.charts import matrices
from mfdemo.render.markup import parts
from mfdemo.ui import components, memory, widgets
from mfdemo.ui.visit import Visit


def page(visit: Visit) -> None:
    settings = inside.toy_settings(visit.settings)
    update = settings.method.textbook
    if update not in inside.WALKS:
        widgets.lead("This update has no walk through the toy table, so here is its code alone.")
        st.code(arithmetic.source(update))
        return
    controls = st.container(horizontal=True, vertical_alignment="center")
    editing = controls.toggle("Edit ratings", key="editing")
    picture = st.container()
    left, right = st.columns([57, 43])
    if editing:
        with left:
            _editor()
    data = inside.toy_data(st.session_state.get("toy_table", inside.TOY))
    split = data.split(settings.split)
    key = data.digest, settings
    moves = memory.remember("moves", key, lambda: inside.moves(split, settings), shared=False)
    with controls:
        position = _stepper(f"move_{update.__name__}", len(moves) - 1)
    move, objectives = moves[position][0], [(marks.fit, marks.penalty) for _, marks in moves]
    with picture:
        table, curve = st.columns([76, 24])
    with table:
        figure = matrices.factorization(data, split, move, settings.method.predicts_amounts)
        components.chart(figure, "matrices", "R, U, V transposed and their product", 8, 0.56)
    with curve:
        fit, penalty = objectives[position]
        st.markdown(f"J = fit **{fit:.2f}** + penalty **{penalty:.2f}** = **{fit + penalty:.2f}**")
        figure = matrices.objective_parts(objectives, position)
        components.chart(figure, "objective", "The objective", 14, 0.56)
    with right, st.container(key="textbook"):
        st.code(arithmetic.source(update), wrap_lines=True)
    if editing:
        return
    with left:
        if isinstance(move, inside.HalfSweep):
            _half_sweep(move, data, settings)
        elif isinstance(move, inside.Visit):
            _visit(move, data, settings)
        else:
            widgets.lead("The start: random factors, before any update.")
        if position == len(moves) - 1 and move.iteration < settings.iterations:
            widgets.notice("The next step diverges. Lower η.", "error")
        st.caption(_footnote(settings))


def _stepper(key: str, last: int) -> int:
    def step(by: int) -> None:
        st.session_state[key] = min(max(st.session_state.get(key, 1) + by, 0), last)

    step(0)
    st.button("Back", icon=":material/chevron_left:", on_click=step, args=(-1,))
    icon: dict[str, Any] = {"icon": ":material/chevron_right:", "icon_position": "right"}
    st.button("Next step", type="primary", on_click=step, args=(1,), **icon)
    return min(st.slider("Step", 0, max(last, 1), key=key, label_visibility="collapsed"), last)


def _editor() -> None:
    column = st.column_config.NumberColumn(min_value=-10, max_value=10, width=80)
    # An editor forgets its edits when its page is left, so it restarts from the last table.
    if "toy_editor" not in st.session_state:
        st.session_state["toy_start"] = st.session_state.get("toy_table", inside.TOY)
    table: pd.DataFrame = st.data_editor(
        st.session_state["toy_start"],
        key="toy_editor",
        row_height=28,
        placeholder="",
        column_config={
            **dict.fromkeys(inside.TOY.columns, column),
            "_index": st.column_config.Column(disabled=True),
        },
    )
    try:
        inside.toy_data(table)
    except DataError as error:
        widgets.notice(f"{error} The last complete table is shown.", "error")
    else:
        st.session_state["toy_table"] = table
        st.caption("Type in a cell to rate, or delete it to leave it empty.")


def _half_sweep(move: inside.HalfSweep, data: Data, settings: Settings) -> None:
    names = (data.listeners, data.items)[move.side].tolist()
    frozen = ("artists", "listeners")[move.side]
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.lead(f"Sweep {move.iteration}: the {frozen} are frozen. Solve for")
        name = st.selectbox("Row", names, label_visibility="collapsed", width=130, key=frozen)
    st.latex(arithmetic.equations(move, names.index(name), data.split(settings.split), settings))


def _visit(move: inside.Visit, data: Data, settings: Settings) -> None:
    (u, v), listener, item = move.before, data.listeners[move.listener], data.names[move.item]
    widgets.lead(
        f"Epoch {move.iteration}: {listener} gave {item} {move.value:g}. The model said "
        f"{u @ v:.4f}, so the error is e = {move.value - u @ v:.4f}."
    )
    for_u, for_v = arithmetic.visit_rows(move, data.split(settings.split), settings)
    header = ["", "λ/n", "Before", "+ η·e·other", "− η·(λ/n)·own", "After"]
    st.html(parts.table(header, [["u", *for_u], ["v", *for_v]]))


def _footnote(settings: Settings) -> str:
    words = (
        "Orange cells are held out, and the ratings are invented. The sidebar applies, with k = 2"
    )
    if settings.method.predicts_amounts:
        return f"{words} and no biases."
    return (
        f"{words} and λ ÷ {inside.WHETHER_SHRINK} = {settings.lam:g}. Here 1 means “rated at all”."
    )
