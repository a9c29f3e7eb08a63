"""One step of training on a table small enough to check by hand."""

import numpy as np
import pandas as pd
import streamlit as st

from mfdemo.analysis import inside
from mfdemo.charts import matrices
from mfdemo.data.dataset import Data, DataError
from mfdemo.engine.arrays import Floats
from mfdemo.engine.settings import DEFAULTS, Settings
from mfdemo.engine.split import Split
from mfdemo.ui import components, memory, widgets
from mfdemo.ui.visit import Visit
from mfdemo.web import markup

_K, _ITERATIONS, _HOLDOUT = 2, 10, 0.12


def toy_settings(settings: Settings) -> Settings:
    """The sidebar's solver and penalty, on two factors."""
    kept = (
        "algorithm",
        "lam",
        "eta",
        "penalty",
        "lam_v",
        "solver",
        "sigma_u",
        "sigma_v",
        "sigma_r",
        "seed",
    )
    toy = DEFAULTS.but(k=_K, iterations=_ITERATIONS, holdout=_HOLDOUT, test=0)
    return toy.but(**{name: getattr(settings, name) for name in kept})


def page(visit: Visit) -> None:
    visit.view = None
    if visit.settings.algorithm == "bpmf":
        widgets.notice(
            "A Bayesian PMF draw is an ALS solve with noise added, so it has no step of its "
            "own to show."
        )
        st.button("Switch to ALS", on_click=visit.change, kwargs={"algorithm": "als"})
        return
    settings = toy_settings(visit.settings)
    controls = st.container(horizontal=True, vertical_alignment="center")
    editing = controls.toggle("Edit ratings", key="editing")
    picture = st.container()
    left, right = st.columns([72, 28])
    if editing:
        with left:
            _editor()
    data = inside.toy_data(st.session_state.get("toy_table", inside.TOY))
    split = data.split(settings.split)
    moves = memory.remember(
        "moves", (data.digest, settings), lambda: inside.moves(split, settings), shared=False
    )

    key, last = f"move_{settings.method}", max(len(moves) - 1, 1)
    st.session_state[key] = min(st.session_state.get(key, 1), last)

    def step(by: int) -> None:
        st.session_state[key] = min(max(st.session_state[key] + by, 0), last)

    with controls:
        st.button("Back", icon=":material/chevron_left:", on_click=step, args=(-1,))
        st.button(
            "Next step",
            icon=":material/chevron_right:",
            icon_position="right",
            type="primary",
            on_click=step,
            args=(1,),
        )
        position = min(
            st.slider("Step", 0, last, key=key, label_visibility="collapsed"), len(moves) - 1
        )
    move = moves[position]
    with picture:
        figure = matrices.factorization(data, split, move)
        components.chart(figure, "matrices", "R, U, V transposed and their product", 8, 0.58)
    with right:
        st.markdown(
            f"J = fit **{move.fit:.2f}** + penalty **{move.penalty:.2f}** = "
            f"**{move.fit + move.penalty:.2f}**"
        )
        components.chart(
            matrices.objective_parts(moves, position), "objective", "The objective", 8, 0.33
        )
    if editing:
        return
    with left:
        if move.solved:
            _als(move, data, split, settings)
        elif move.pair:
            _sgd(move, data, split, settings)
        else:
            widgets.lead(
                "The start: small random factors, with the first set so that every cell is "
                "near the average."
            )
        if position == len(moves) - 1 and move.iteration < settings.iterations:
            widgets.notice("The next step diverges. Lower η.", "error")
        st.caption(
            "Cells outlined in orange are held out. The solver, λ and η come from the "
            "sidebar, with k = 2. The ratings are invented."
        )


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


def _als(move: inside.Move, data: Data, split: Split, settings: Settings) -> None:
    listeners = move.solved == "listeners"
    names = (data.listeners if listeners else data.items).tolist()
    solved, frozen, X, x = (
        ("listener", "artists", "V_u", "u") if listeners else ("artist", "listeners", "U_i", "v")
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.lead(
            f"Sweep {move.iteration}: the {frozen} are frozen, so each {solved} is one small "
            "system. For"
        )
        row = names.index(
            st.selectbox("Row", names, label_visibility="collapsed", width=130, key=f"row_{solved}")
        )
    system = inside.equations(move, split, settings, row)
    gram = _under(_matrix(system.X.T @ system.X), rf"{X}^\top {X}")
    penalty = _under(f"{system.lam:.3g}", rf"\lambda_{X[-1]}")
    right = _under(_matrix(system.X.T @ system.y), rf"{X}^\top r")
    st.latex(
        rf"\Big({gram} + {penalty}\, I\Big)\, {x} = {right}"
        rf" \quad\Rightarrow\quad {x} = {_matrix(system.solution)}"
    )


def _sgd(move: inside.Move, data: Data, split: Split, settings: Settings) -> None:
    assert move.pair is not None
    listener, item, value = move.pair
    error, *vectors = inside.updates(move, split, settings)
    widgets.lead(
        f"Epoch {move.iteration}: {data.listeners[listener]} gave {data.names[item]} {value:g}. "
        f"The model said {value - error:.3f}, so the error is e = {error:.3f}."
    )
    rows = [
        [
            label,
            *(
                ", ".join(f"{x:{sign}z.3f}" for x in part)
                for part, sign in (
                    (u.before, ""),
                    (u.gradient, "+"),
                    (u.shrinkage, "+"),
                    (u.after, ""),
                )
            ),
        ]
        for label, u in zip(
            (f"u: {data.listeners[listener]}", f"v: {data.names[item]}"), vectors, strict=True
        )
    ]
    st.html(
        markup.table(["", "Before", "Gradient: η·e·other", "Shrinkage: −η·λ·own", "After"], rows)
    )
