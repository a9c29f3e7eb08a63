"""One step of training on a table small enough to check by hand."""

from typing import Any

import streamlit as st

from mfdemo.data.dataset import Data, DataError
from mfdemo.engine.settings import Settings
from mfdemo.engine.split import Split
from mfdemo.lessons import inside
from mfdemo.render import arithmetic
from mfdemo.render.charts import matrices
from mfdemo.render.markup import parts
from mfdemo.ui import actions, components, memory, widgets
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
            _editor(visit)
    data = inside.toy_data(inside.edited(visit.toy_edits))
    try:
        split = inside.toy_split(data, settings)
    except DataError as error:  # another seed holds out other cells
        with picture:
            widgets.notice(f"{error} Edit the ratings, or reset them.", "error")
        return
    key = data.digest, settings
    moves = memory.remember("moves", key, lambda: inside.moves(split, settings), shared=False)
    with controls:
        position = _stepper(visit, len(moves) - 1)
    move, objectives = moves[position][0], [(marks.fit, marks.penalty) for _, marks in moves]
    with picture:
        table, curve = st.columns([76, 24])
    with table:
        figure = matrices.factorization(data, split, move, settings.method.predicts_amounts)
        components.chart(figure, "matrices", "R, U, V transposed and their product", 8, 0.56)
        for n, half in enumerate(matrices.halves(figure, len(data.items))):
            components.chart(half, f"half_{n}", ("R", "U, V transposed and their product")[n])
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
            _half_sweep(move, data, split, settings)
        elif isinstance(move, inside.Visit):
            _visit(move, data, split, settings)
        else:
            widgets.lead("The start: random factors, before any update.")
        if position == len(moves) - 1 and move.iteration < settings.iterations:
            widgets.notice("The next step diverges. Lower η.", "error")
        st.caption(_footnote(settings))


def _stepper(visit: Visit, last: int) -> int:
    position = min(visit.toy_step, last)

    def go(to: int) -> None:
        actions.update(toy_step=min(max(to, 0), last))

    st.button("Back", icon=":material/chevron_left:", on_click=go, args=(position - 1,))
    icon: dict[str, Any] = {"icon": ":material/chevron_right:", "icon_position": "right"}
    st.button("Next step", type="primary", on_click=go, args=(position + 1,), **icon)
    st.slider(
        "Step",
        0,
        max(last, 1),
        label_visibility="collapsed",
        **widgets.bound("toy_step", position, go),
    )
    return position


def _editor(visit: Visit) -> None:
    """Each edit is checked and taken into the visit, and the editor starts again from that."""
    key = f"toy_editor_{st.session_state.setdefault('toy_turn', 0)}"

    def use(edits: dict[tuple[int, str], float | None]) -> None:
        st.session_state["toy_turn"] += 1
        try:
            inside.toy_split(
                inside.toy_data(inside.edited(edits)), inside.toy_settings(visit.settings)
            )
        except DataError as error:
            st.session_state["toy_problem"] = f"{error} That edit is undone."
        else:
            st.session_state["toy_problem"] = ""
            actions.update(toy_edits=edits)

    def take() -> None:
        rows = st.session_state[key]["edited_rows"].items()
        use(
            {
                **visit.toy_edits,
                **{(row, artist): x for row, cells in rows for artist, x in cells.items()},
            }
        )

    columns = dict.fromkeys(inside.TOY.columns, st.column_config.NumberColumn(width=62))
    columns["_index"] = st.column_config.Column(disabled=True)
    with st.container(key="toy_editor"):
        table = inside.edited(visit.toy_edits)
        st.data_editor(
            table, key=key, on_change=take, row_height=26, placeholder="", column_config=columns
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        problem = st.session_state.get("toy_problem")
        hint = "Type in a cell to rate, or delete it to leave it empty."
        widgets.notice(problem or hint, "error" if problem else "info")
        st.button("Reset", on_click=use, args=({},), disabled=not visit.toy_edits)


def _half_sweep(move: inside.HalfSweep, data: Data, split: Split, settings: Settings) -> None:
    names = (data.listeners, data.items)[move.side].tolist()
    frozen = ("artists", "listeners")[move.side]
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.lead(f"Sweep {move.iteration}: the {frozen} are frozen. Solve for")
        name = st.selectbox("Row", names, label_visibility="collapsed", width=130, key=frozen)
    st.latex(arithmetic.equations(move, names.index(name), split, settings))


def _visit(move: inside.Visit, data: Data, split: Split, settings: Settings) -> None:
    (u, v), listener, item = move.before, data.listeners[move.listener], data.names[move.item]
    widgets.lead(
        f"Epoch {move.iteration}: {listener} gave {item} {move.value:g}. The model said "
        f"{u @ v:.4f}, so the error is e = {move.value - u @ v:.4f}."
    )
    for_u, for_v = arithmetic.visit_rows(move, split, settings)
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
