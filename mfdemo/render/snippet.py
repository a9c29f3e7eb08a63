"""Python that reproduces a run."""

from mfdemo.engine.settings import DEFAULTS
from mfdemo.recommend.lists import default_order
from mfdemo.runs import Trained

_ALWAYS = ("algorithm", "k", "lam", "eta", "iterations", "seed")


def snippet(run: Trained, loading: str, listener: int, order: str) -> str:
    """`loading` is code that sets `data`."""
    arguments = ", ".join(
        f"{name}={value!r}"
        for name, value in run.settings.in_effect().items()
        if name in _ALWAYS or value != getattr(DEFAULTS, name)
    )
    training = f"run = mfdemo.train(data, {arguments})"
    if run.diverged:
        training = (
            f"try:\n    {training}\nexcept mfdemo.Diverged as error:\n    print(error)\n    run "
            "= error.run"
        )
    ordering = "" if order == default_order(run.data) else f", order={order!r}"
    return (
        f"import mfdemo\n{loading}\n{training}\nprint(run.history.tail())\n"
        f"print(run.recommend({run.data.listeners[listener]!r}{ordering}))\n"
    )
