"""The lesson plan, as data."""

import re
from urllib.parse import parse_qsl, urlsplit

from mfdemo.paths import ROOT
from mfdemo.ui import link

TEXT = (ROOT / "docs/lesson.md").read_text(encoding="utf-8")
LINKS = dict(re.findall(r"\[([^]]+)\]\(http://localhost:8501(/[^)]*)\)", TEXT))
SCENES = re.findall(r"\[([^]]+)\]\(http://localhost:8501/lecture\?view=(\w+)\)", TEXT)


def settings_of(title):
    linked, complaints = link.read(dict(parse_qsl(urlsplit(LINKS[title]).query)))
    assert not complaints
    return linked.settings


def says(phrase):
    return phrase in " ".join(TEXT.split())
