"""One HTML file that opens offline and prints well."""

from mfdemo.engine.settings import SPECS
from mfdemo.lessons import sweeps
from mfdemo.lessons.contrast import contrast
from mfdemo.lessons.labels import shown_value
from mfdemo.lessons.trials import finished
from mfdemo.lessons.verdict import judge
from mfdemo.recommend import quality
from mfdemo.recommend.lists import ORDERS, POPULAR, Audience
from mfdemo.recommend.reasons import reasons
from mfdemo.render.assets import asset, plotly_folder
from mfdemo.render.charts import curves, lists
from mfdemo.render.charts.style import Figure
from mfdemo.render.charts.sweeps import holdout_curve
from mfdemo.render.markup import templates
from mfdemo.runs import Trained

_SWEEP_PAIRS = 300_000  # above this, a λ curve would keep the download waiting


def report(run: Trained, listener: int, order: str, code: str) -> str:
    data, audience = run.data, Audience.of(run)
    top = audience.top(listener, order)
    found = quality.of_every_order(run)
    settings = {
        name: value for name, value in run.settings.in_effect().items() if value is not None
    }
    return templates.get_template("report.html").render(
        data=data,
        verdict=finished(judge(run)),
        learning=curves.learning_curve(run),
        audience=audience,
        listener=listener,
        top=top,
        why=reasons(audience, listener, top),
        order=ORDERS[order],
        columns=finished(contrast(run, order)),
        quality=quality.in_a_sentence(found[order], found[POPULAR], data),
        evidence=lists.evidence(found),
        lambdas=_lambda_curve(run),
        settings=[f"{SPECS[name].label}: {shown_value(name, settings[name])}" for name in settings],
        code=code,
        styles=asset("parts.css") + asset("report.css"),
        plotly=(plotly_folder() / "plotly.min.js").read_text(encoding="utf-8"),
        plot=asset("plot.js"),
    )


def _lambda_curve(run: Trained) -> Figure | None:
    data, settings = run.data, run.settings
    if sweeps.why_not("lam", settings) or len(data) > _SWEEP_PAIRS:
        return None
    values = sweeps.usual_values("lam", settings, data)
    points = sweeps.swept(data, settings, [{"lam": lam} for lam in values], cv=False)
    return holdout_curve("lam", values, points, data, settings)
