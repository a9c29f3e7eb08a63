import re

import pytest

from mfdemo.engine.settings import NAMES
from mfdemo.paths import ROOT

PAGES = [ROOT / "README.md", ROOT / "data/README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("name", ["README.md", "docs/api.md", "docs/homework.md"])
def test_the_examples_run(name, capsys):
    examples = re.findall(r"(?s)```python\n(.*?)```", (ROOT / name).read_text(encoding="utf-8"))
    exec("".join(examples), {})
    assert "holdout_rmse" in capsys.readouterr().out


def test_every_setting_is_documented():
    text = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert [name for name in NAMES if f"`{name}`" not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_files_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
