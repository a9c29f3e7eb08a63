import ast
import inspect
import os
import re

import nbformat
import pytest
from nbclient import NotebookClient

import mfdemo
from homework import checks, solutions
from mfdemo.paths import ROOT

FOLDER = ROOT / "homework"
SOLUTIONS = inspect.getsource(solutions)
CHECKS = {
    "my_als": checks.als,
    "my_sgd": checks.sgd,
    "best_lambda": checks.best_lambda,
    "top_items": checks.top_items,
    "new_vector": checks.new_vector,
}


@pytest.fixture
def notebook():
    return nbformat.read(FOLDER / "homework.ipynb", as_version=4)


def exercises(notebook):
    cells = [cell for cell in notebook.cells if "exercise" in cell.metadata.get("tags", ())]
    return {ast.parse(cell.source).body[0].name: cell for cell in cells}


def test_the_notebook_runs_with_the_solutions_in_place(notebook, monkeypatch):
    for name, cell in exercises(notebook).items():
        signature = f"def {name}{inspect.signature(getattr(solutions, name))}:"
        assert cell.source.startswith(signature)
        cell.source = f"from solutions import {name}"
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    NotebookClient(notebook, timeout=180, resources={"metadata": {"path": FOLDER}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert "".join(output.get("text", "") for output in outputs).count("Correct") == len(CHECKS)
    assert (
        sum("application/vnd.plotly.v1+json" in output.get("data", ()) for output in outputs) == 3
    )


def test_the_notebook_gives_no_answer_away(notebook):
    assert list(exercises(notebook)) == list(CHECKS)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    for name, cell in exercises(notebook).items():
        exec(cell.source, namespace := {})
        with pytest.raises(NotImplementedError):
            CHECKS[name](namespace[name])


def test_the_homework_uses_documented_names_only(notebook):
    cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    code = "\n".join([*cells, SOLUTIONS, inspect.getsource(checks)])
    assert not re.search(r"from mfdemo|import mfdemo\.|\._", code)
    assert set(re.findall(r"mfdemo\.(\w+)", code)) <= set(mfdemo.__all__)
    docs = "".join((ROOT / "docs" / page).read_text("utf-8") for page in ("api.md", "homework.md"))
    used = re.findall(r"\b(?:run|best|implicit|trained|data|pairs|datasets)\.(\w+)", code)
    assert [name for name in set(used) if f".{name}" not in docs] == []


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("my_als", "lam * len(r)", "lam"),
        ("my_als", "[its], settings.lam", "[its], 0.05"),
        ("my_als", "range(len(V))", "range(len(V) - 1)"),
        ("my_als", "range(len(U))", "range(0)"),
        ("my_sgd", "U[u].copy(), V[i].copy()", "U[u], V[i]"),
        ("my_sgd", " - lam * old_v", ""),
        ("my_sgd", "r - old_u @ old_v", "old_u @ old_v - r"),
        ("my_sgd", "in pairs:", "in sorted(pairs):"),
        ("my_sgd", "settings.eta,", "2 * settings.eta,"),
        ("best_lambda", "holdout_rmse", "train_rmse"),
        ("best_lambda", ".idxmin()", ".idxmax()"),
        ("best_lambda", ".idxmin()", ".min()"),
        ("best_lambda", "np.geomspace(0.001, 1, 25)", "[0.1]"),
        ("top_items", ".drop(known)", ""),
        ("top_items", "run.data.table", "run.train_set"),
        ("top_items", "nlargest(n)", "nsmallest(n)"),
        ("top_items", "nlargest(n)", "nlargest(10)"),
        ("top_items", ".index.tolist()", ".tolist()"),
        ("top_items", ".index.tolist()", ".index[::-1]"),
        ("new_vector", "np.log1p(", "np.array("),
        ("new_vector", "np.log1p(", "np.log("),
        ("new_vector", "lam * len(r)", "lam"),
        ("new_vector", "run.settings.lam)", "0.1)"),
        ("new_vector", "run.settings.lam)", "np.nan)"),
    ],
)
def test_a_check_fails_on_a_likely_slip(name, right, wrong):
    assert SOLUTIONS.count(right) == 1
    exec(SOLUTIONS.replace(right, wrong), namespace := {})
    with pytest.raises(AssertionError):
        CHECKS[name](namespace[name])
