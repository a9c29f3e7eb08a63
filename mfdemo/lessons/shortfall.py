"""Why a run's lists lose to a popularity chart, and whether implicit ALS would do better."""

from dataclasses import dataclass

from mfdemo.engine.algorithms import implicit
from mfdemo.engine.settings import Settings
from mfdemo.lessons.presets import tuning
from mfdemo.lessons.trials import Work, trained
from mfdemo.recommend.lists import OWN, Audience
from mfdemo.recommend.quality import of_popularity
from mfdemo.runs import Trained


@dataclass(frozen=True)
class Shortfall:
    reason: str
    switch: Settings | None = None  # only if a trial of it beat the chart
    offer: str = ""


def shortfall(run: Trained, order: str = OWN) -> Work[Shortfall | None]:
    """None unless fewer listeners get a hit than from the chart."""
    chart = of_popularity(run.split).hit_rate

    def tuned_hit_rate(settings: Settings, order: str) -> Work[tuple[Settings, float]]:
        right = (yield from tuning(run.data, settings)).right.settings
        return right, Audience.of((yield from trained(run.data, right))).quality(order).hit_rate

    ours = Audience.of(run).quality(order)
    if not round(ours.hit_rate, 2) < round(chart, 2):
        return None
    amounts, words = run.settings.method.predicts_amounts, run.data.words
    if ours.ndcg > of_popularity(run.split).ndcg:
        reason = "The lists win on NDCG, but their hits are spread over fewer listeners."
    elif (yield from tuned_hit_rate(run.settings, order))[1] >= chart:
        reason = "The settings are to blame: under Just right, the lists don't lose."
    elif amounts:
        how = "how much an" if words.item[0] in "aeiou" else "how much a"
        reason = f"This model learns {how} {words.item} is {words.liked}, not whether it is chosen."
    else:
        reason = "Even tuned, it finds too little in who chose what to beat the chart."
    if not amounts:
        return Shortfall(reason)
    other = run.settings.but(algorithm=implicit.RECORD.name)
    switch, hit_rate = yield from tuned_hit_rate(other, OWN)
    if hit_rate <= chart:
        return Shortfall(reason)
    return Shortfall(reason, switch, f"Switch to implicit ALS → {hit_rate:.0%}")
