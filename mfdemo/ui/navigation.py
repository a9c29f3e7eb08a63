"""The pages, and the views of each. Their names here are their names in a link."""

from functools import partial

from mfdemo.ui.pages import (
    compare,
    data,
    diagnose,
    export,
    inside,
    own_data,
    reasons,
    recommend,
    taste_map,
    train,
    tune,
)  # fmt: skip
from mfdemo.ui.visit import View

Views = dict[str | None, tuple[str, View]]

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
    "sizes": ("Factor sizes", diagnose.sizes),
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
PAGES: dict[str, tuple[str, Views]] = {
    "train": ("Train", {None: ("", train.page)}),
    "tune": ("Tune", _TUNE),
    "why": ("Why it overfits", _WHY),
    "recommend": ("Recommend", _RECOMMEND),
    "inside": ("Inside a step", {None: ("", inside.page)}),
    "data": ("Data", _DATA),
    "export": ("Take away", {None: ("", export.page)}),
    "present": ("Present", {None: ("", train.presenter_page)}),
}
