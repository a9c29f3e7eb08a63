"""One move on the toy table, written out so that a student can repeat it."""

import ast
import inspect
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from mfdemo.engine import textbook
from mfdemo.engine.objective import penalties_of
from mfdemo.engine.settings import Settings
from mfdemo.engine.split import Split
from mfdemo.kernels.arrays import Floats
from mfdemo.lessons.inside import HalfSweep, Visit


def source(update: Callable[..., Any]) -> str:
    """A function's code, with the types left out of its first line."""
    code = inspect.getsource(update)
    [function] = ast.parse(code).body
    assert isinstance(function, ast.FunctionDef)
    names = ", ".join(inspect.signature(update).parameters)
    body = code.splitlines()[function.body[0].lineno - 1 :]
    return "\n".join([f"def {function.name}({names}):", *body])


def _matrix(values: Floats, figures: int) -> str:
    cells = [[_plain(x, figures) for x in row] for row in np.atleast_2d(values.T).T]
    return r"\begin{bmatrix}" + r"\\".join(map("&".join, cells)) + r"\end{bmatrix}"


def _plain(x: float, figures: int) -> str:
    return re.sub(r"e\+?(-?)0?(\d+)", r"{\\cdot}10^{\1\2}", f"{x:z.{figures}g}")


def _under(value: str, label: str) -> str:
    return rf"\underbrace{{{value}}}_{{{label}}}"


def figures_needed(system: textbook.System) -> int:
    """The fewest significant figures of A and b that give u to three."""
    exact = np.linalg.lstsq(system.A, system.b)[0]
    for figures in range(4, 8):
        rounded = np.vectorize(lambda x, n=figures: float(f"{x:.{n}g}"))
        again = np.linalg.lstsq(rounded(system.A), rounded(system.b))[0]
        if np.abs(again - exact).max() <= 2e-3 * np.abs(exact).max():
            break
    return figures


def equations(move: HalfSweep, row: int, split: Split, settings: Settings) -> str:
    """In LaTeX."""
    system, (X, x, index) = move.systems[row], (("V", "u", "u"), ("U", "v", "i"))[move.side]
    (A, b, u), n, update = system, figures_needed(system), settings.method.textbook
    left, right = _under(_matrix(A, n), "A"), _under(_matrix(b, n), "b")
    result = f"{x} = {_matrix(u, 3)}"
    if update is textbook.gibbs:
        centre = _under(_matrix(np.linalg.solve(A, b), 3), r"A^{-1} b")
        spread = _under(_matrix(np.linalg.inv(A), 3), "A^{-1}")
        return rf"{x} \sim N\Big({centre}, {spread}\Big) \Rightarrow {result}"
    if update is textbook.als:
        lam = penalties_of(split.train, settings)[move.side].rows[row]
        count = (split.train.listener_counts, split.train.item_counts)[move.side][row]
        worked = rf"{settings.lam:g} \times {count}" if settings.per_play else _plain(lam, n)
        label = rf"\lambda \cdot n_{index}" if settings.per_play else rf"\lambda_{index}"
        gram = _under(_matrix(A - lam * np.eye(len(A)), n), rf"{X}_{index}^\top {X}_{index}")
        left = rf"\Big({gram} + {_under(worked, label)}\, I\Big)"
        right = _under(_matrix(b, n), rf"{X}_{index}^\top r_{index}")
    return rf"{left}\, {x} = {right} \Rightarrow {result}"


def visit_rows(move: Visit, split: Split, settings: Settings) -> list[list[str]]:
    """For u and for v: its share of λ, then before + gradient + shrinkage = after."""
    (u, v), train, rows = move.before, split.train, []
    for_listeners, for_items = penalties_of(train, settings)
    for own, other, after, lam, n in (
        (
            u,
            v,
            move.U[move.listener],
            for_listeners.rows[move.listener],
            train.listener_counts[move.listener],
        ),
        (v, u, move.V[move.item], for_items.rows[move.item], train.item_counts[move.item]),
    ):
        gradient = settings.eta * (move.value - u @ v) * other
        share = f"{lam:.4g} / {n}" if lam / n <= 1 / settings.eta else "1 / η, the cap"
        terms = own, gradient, after - own - gradient, after
        rows.append([share, *(", ".join(f"{x:z.4f}" for x in term) for term in terms)])
    return rows
