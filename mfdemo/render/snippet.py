"""Python that reproduces a run."""

from mfdemo.engine.settings import defaults_for
from mfdemo.recommend.lists import OWN
from mfdemo.runs import Trained

_ALWAYS = ("algorithm", "k", "lam", "eta", "alpha", "iterations", "seed")


def snippet(run: Trained, loading: str, listener: int | None, order: str) -> str:
    """`loading` is code that sets `data`. With no listener, it names nobody."""
    arguments = ", ".join(
        f"{name}={value!r}"
        for name, value in run.settings.in_effect().items()
        if name in _ALWAYS or value != defaults_for(run.settings.algorithm)[name]
    )
    training = f"run = mfdemo.train(data, {arguments})"
    if run.diverged:
        training = (
            f"try:\n    {training}\nexcept mfdemo.Diverged as error:\n    print(error)\n    run "
            "= error.run"
        )
    ordering = "" if order == OWN else f", order={order!r}"
    who = "data.listeners[0]" if listener is None else repr(run.data.listeners[listener])
    call = f"run.recommend({who}{ordering}"
    return (
        f"import mfdemo\n{loading}\n{training}\nprint(run.history.tail())\n"
        f"print({call}, held_out=True))  # the Train page's list\n"
        f"print({call}))  # only what they don't know yet\n"
    )
