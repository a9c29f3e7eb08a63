"""The pages, and the views of each. Their names here are their names in a link."""

from functools import partial
from typing import NamedTuple

from mfdemo.render.lecture.contents import SCENES
from mfdemo.ui.pages import (
    compare,
    data,
    diagnose,
    export,
    inside,
    lecture,
    own_data,
    reasons,
    recommend,
    room,
    taste_map,
    train,
    tune,
)  # fmt: skip
from mfdemo.ui.visit import View

Views = dict[str | None, tuple[str, View]]


class Page(NamedTuple):
    title: str
    views: Views
    group: str = ""
    whole_screen: bool = False  # with no sidebar, and no row of views
    listed: bool = True
    with_lambda: bool = False  # on a phone, where the sidebar would cover the chart


_DEEPER = "Look deeper"
_LECTURE: Views = {scene.address: (scene.title, lecture.page) for scene in SCENES}
_TUNE: Views = {
    "lam": ("λ curve", partial(tune.curve, "lam")),
    "k": ("k curve", partial(tune.curve, "k")),
    "eta": ("η or α curve", partial(tune.curve, "eta")),
    "map": ("k × λ map", tune.heat_map),
    "compare": ("Compare runs", compare.runs),
    "test": ("Sealed test", compare.sealed_test),
}
_WHY: Views = {
    "fit": ("Predicted and actual", diagnose.fit),
    "history": ("Short histories", diagnose.history),
    "share": ("More data", diagnose.share),
    "prior": ("λ as a belief", diagnose.prior),
    "uncertainty": ("Uncertainty", diagnose.uncertainty),
}
_RECOMMEND: Views = {
    "reasons": ("Reasons", reasons.for_a_listener),
    "you": ("Add yourself", reasons.add_yourself),
    "side": ("Side by side", recommend.side_by_side),
    "evidence": ("Evidence", recommend.evidence),
    "taste": ("Taste map", taste_map.taste_map),
}
_DATA: Views = {
    "overview": ("This data", data.overview),
    "own": ("Bring your own", own_data.own_data),
    "lab": ("Laboratory", data.laboratory),
}
PAGES = {
    "train": Page("Train", {None: ("", train.page)}),
    "lecture": Page("Lecture", _LECTURE, whole_screen=True),
    "room": Page("Room", {None: ("", room.page)}),
    "recommend": Page("Recommend", _RECOMMEND, with_lambda=True),
    "data": Page("Data", _DATA),
    "export": Page("Take away", {None: ("", export.page)}),
    "tune": Page("Tune", _TUNE, _DEEPER, with_lambda=True),
    "why": Page("Why it overfits", _WHY, _DEEPER, with_lambda=True),
    "inside": Page("Inside a step", {None: ("", inside.page)}, _DEEPER, with_lambda=True),
    "present": Page("Present", {None: ("", train.presenter_page)}, whole_screen=True, listed=False),
}
# Views that a scene does better: (page, view) → the scene's address.
MOVED = {("why", "sizes"): "factors"}
