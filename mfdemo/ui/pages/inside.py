"""One step of training on a table small enough to check by hand."""

import inspect
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from mfdemo.data.dataset import Data, DataError
from mfdemo.engine.settings import Settings
from mfdemo.kernels.arrays import Floats
from mfdemo.lessons import inside
from mfdemo.render.charts import matrices
from mfdemo.render.markup import parts
from mfdemo.ui import actions, components, widgets
from mfdemo.ui.visit import Visit


def page(visit: Visit) -> None:
    settings = inside.toy_settings(visit.settings)
    update = settings.method.textbook
    if update not in inside.WALKS:
        widgets.lead(f"{settings.method.brief} each vector: an ALS solve, with noise added.")
        st.code(inspect.getsource(update))
        st.button("Switch to ALS", on_click=partial(actions.change, algorithm="als"))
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
    moves = inside.moves(split, settings)
    with controls:
        position = _stepper(f"move_{update.__name__}", len(moves) - 1)
    move, objectives = moves[position], [inside.objective(m, split, settings) for m in moves]
    with picture:
        table, curve = st.columns([76, 24])
    with table:
        figure = matrices.factorization(data, split, move)
        components.chart(figure, "matrices", "R, U, V transposed and their product", 8, 0.54)
    with curve:
        fit, penalty = objectives[position]
        st.markdown(f"J = fit **{fit:.2f}** + penalty **{penalty:.2f}** = **{fit + penalty:.2f}**")
        figure = matrices.objective_parts(objectives, position)
        components.chart(figure, "objective", "The objective", 14, 0.54)
    with right, st.container(key="textbook"):
        st.code(inspect.getsource(update), wrap_lines=True)
    if editing:
        return
    with left:
        if isinstance(move, inside.HalfSweep):
            _half_sweep(move, data)
        elif isinstance(move, inside.Visit):
            _visit(move, data, settings)
        else:
            widgets.lead("The start: small random factors, set to predict about the average.")
        if position == len(moves) - 1 and move.iteration < settings.iterations:
            widgets.notice("The next step diverges. Lower η.", "error")
        st.caption(
            "Cells outlined in orange are held out. The solver, λ and η come from the "
            "sidebar, with k = 2. The ratings are invented."
        )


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


def _matrix(values: Floats, digits: int = 2) -> str:
    rows = np.atleast_2d(values.T).T
    return (
        r"\begin{bmatrix}"
        + r"\\".join("&".join(f"{x:.{digits}f}" for x in row) for row in rows)
        + r"\end{bmatrix}"
    )


def _under(value: str, label: str) -> str:
    return rf"\underbrace{{{value}}}_{{{label}}}"


def _half_sweep(move: inside.HalfSweep, data: Data) -> None:
    names = (data.listeners, data.items)[move.side].tolist()
    sides = ("listener", "artists", "V_u", "u"), ("artist", "listeners", "U_i", "v")
    solved, frozen, X, x = sides[move.side]
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.lead(f"Sweep {move.iteration}: the {frozen} are frozen. Solve for")
        name = st.selectbox("Row", names, label_visibility="collapsed", width=130, key=solved)
    (A, b, u), lam = move.systems[names.index(name)], move.lambdas[names.index(name)]
    gram = _under(_matrix(A - lam * np.eye(len(A))), rf"{X}^\top {X}")
    penalty, right = _under(f"{lam:.3g}", rf"\lambda_{X[-1]}"), _under(_matrix(b), rf"{X}^\top r")
    st.latex(rf"\Big({gram} + {penalty}\, I\Big)\, {x} = {right} \Rightarrow {x} = {_matrix(u)}")


def _visit(move: inside.Visit, data: Data, settings: Settings) -> None:
    (u, v), listener, item = move.before, data.listeners[move.listener], data.names[move.item]
    e = move.value - u @ v
    widgets.lead(
        f"Epoch {move.iteration}: {listener} gave {item} {move.value:g}. "
        f"The model said {u @ v:.3f}, so the error is e = {e:.3f}."
    )
    rows = []
    for label, own, other, after in (
        (f"u: {listener}", u, v, move.U[move.listener]),
        (f"v: {item}", v, u, move.V[move.item]),
    ):
        gradient = settings.eta * e * other
        terms = own, gradient, after - own - gradient, after
        rows.append([label, *(", ".join(f"{x:z.3f}" for x in term) for term in terms)])
    st.html(parts.table(["", "Before", "+ η·e·other", "− η·λ·own", "After"], rows))
