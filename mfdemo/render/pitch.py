"""The pitch: four screens for people who will never hear of RMSE, and a technical appendix."""

from dataclasses import replace

from mfdemo.engine.ranking import exam
from mfdemo.engine.settings import DEFAULTS
from mfdemo.lessons import captions, limits, sweeps
from mfdemo.lessons.labels import in_full
from mfdemo.lessons.presets import tuning
from mfdemo.lessons.shortfall import shortfall
from mfdemo.lessons.trials import Work, trained
from mfdemo.lessons.verdict import judge
from mfdemo.recommend import quality
from mfdemo.recommend.lists import Audience
from mfdemo.recommend.reasons import reasons
from mfdemo.render import markup
from mfdemo.render.charts import curves, lists
from mfdemo.render.charts.sweeps import holdout_curve
from mfdemo.render.deck import deck
from mfdemo.render.privacy import without_ids
from mfdemo.render.snippet import snippet
from mfdemo.runs import Trained

_SWEEP_PAIRS = 300_000  # above this, a λ curve would keep the download waiting
_UNNAMED = "\ndata = mfdemo.load(...)  # the author's files"


def pitch(
    run: Trained, listener: int, order: str, loading: str, keep_ids: bool = False
) -> Work[str]:
    """`loading` is Python that sets `data`."""
    audience, data, settings = Audience.of(run), run.data, run.settings
    shown = data if keep_ids else without_ids(data, [listener])
    top = audience.top(listener, order)
    why = reasons(audience, listener, top)
    charts = [("How the model learned", "", curves.learning_curve(run))]
    charts.append(
        ("List quality, under each order", "", lists.evidence(quality.of_every_order(run)))
    )
    if settings.method.has_lambda and len(data) <= _SWEEP_PAIRS:
        values = sweeps.usual_values("lam", settings, data)
        points = sweeps.swept(data, settings, [{"lam": lam} for lam in values], cv=False)
        figure = holdout_curve("lam", values, points, data, settings)
        charts.append(("Other values of λ", captions.sweep("lam", points, settings), figure))
    hidden = shown is not data
    return deck(
        "pitch.html",
        {},
        data=shown,
        run=run,
        audience=audience,
        listener=listener,
        top=top,
        why=why,
        ours=audience.quality(order),
        popular=quality.of_popularity(run.split),
        sampled=exam(run.split).sampled,
        shortfall=(yield from shortfall(run, order)),
        rivals=(yield from _tuned_and_overfitted(run)),
        stars=limits.stars(run, order),
        newcomers=(yield from limits.newcomers(run, order)),
        verdict=(yield from judge(run)),
        charts=charts,
        settings=in_full(settings),
        order=order,
        order_note=markup.order_note(run, order),
        second_note=markup.second_model_note(run),
        reasons_note=markup.reasons_note(run, top, why) if len(top.items) else "",
        code=snippet(run, _UNNAMED if hidden else loading, None if hidden else listener, order),
    )


def _tuned_and_overfitted(run: Trained) -> Work[list[Audience]]:
    """Of the run's own algorithm or, if no λ overfits that, of ALS. Empty if none does either."""
    for settings in (run.settings, replace(run.settings, algorithm=DEFAULTS.algorithm)):
        presets = (yield from tuning(run.data, settings)).presets
        if "Overfit" in presets:
            right = yield from trained(run.data, presets["Just right"])
            over = yield from trained(run.data, presets["Overfit"])
            return [Audience.examined(right), Audience.examined(over)]
    return []
