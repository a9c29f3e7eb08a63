"""One HTML file that opens offline and prints well."""

from mfdemo.engine.settings import SPECS
from mfdemo.lessons import sweeps
from mfdemo.lessons.contrast import contrast
from mfdemo.lessons.labels import shown_value
from mfdemo.lessons.verdict import verdict
from mfdemo.recommend import quality
from mfdemo.recommend.lists import Audience, order_label
from mfdemo.recommend.reasons import reasons
from mfdemo.render.assets import asset, plotly_folder
from mfdemo.render.charts import curves, lists
from mfdemo.render.charts.style import Figure
from mfdemo.render.charts.sweeps import error_curve
from mfdemo.render.markup import templates
from mfdemo.runs import Trained

_SWEEP_PAIRS = 300_000  # above this, a λ curve would keep the download waiting


def report(run: Trained, listener: int, order: str, code: str) -> str:
    data, audience = run.data, Audience.of(run)
    top = audience.top(listener, order)
    found = quality.list_quality(audience, most=quality.affordable_listeners(data))
    settings = {
        name: value for name, value in run.settings.in_effect().items() if value is not None
    }
    return templates.get_template("report.html").render(
        data=data,
        verdict=verdict(run),
        learning=curves.learning_curve(run),
        audience=audience,
        listener=listener,
        top=top,
        why=reasons(audience, run.settings, listener, top.items, order),
        order=order_label(order, data),
        columns=contrast(run, order),
        quality=f"{quality.in_a_sentence(found, order, data)} {quality.RMSE_IS_NOT_QUALITY}",
        evidence=lists.evidence(found, data),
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
    baselines = run.split.baseline_errors
    return error_curve("lam", values, points, settings.lambdas[0], baselines, data.about)
