"""One HTML file that opens offline and prints well."""

import json

from mfdemo import web
from mfdemo.analysis import evidence, sweeps
from mfdemo.analysis.contrast import contrast
from mfdemo.analysis.labels import shown_value
from mfdemo.analysis.ranking import order_label
from mfdemo.analysis.reasons import reasons
from mfdemo.analysis.run import Run
from mfdemo.analysis.verdict import verdict
from mfdemo.charts import curves, lists
from mfdemo.charts import sweeps as sweep_charts
from mfdemo.charts.style import Figure
from mfdemo.engine.settings import SPECS
from mfdemo.web import markup
from mfdemo.web.markup import Html, tag

_SWEEP_PAIRS = 300_000  # above this, a λ curve would keep the download waiting
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)


def report(run: Run, listener: int, order: str, code: str) -> str:
    data, figures = run.data, []

    def chart(figure: Figure) -> Html:
        figures.append(figure)
        return Html('<div class="mf-figure" data-still="1"></div>')

    def section(title: str, *content: str) -> Html:
        return tag("section", tag("h2", title), *content)

    top = run.audience.top(listener, order)
    why = reasons(run.audience, run.settings, listener, top.items, order)
    quality = evidence.list_quality(run.audience, most=evidence.affordable_listeners(data))
    settings = [
        f"{SPECS[name].label}: {shown_value(name, value)}"
        for name, value in run.settings.in_effect().items()
        if value is not None
    ]
    sections = [
        tag("h1", "Recommender report"),
        tag(
            "p",
            f"{data.about.title}: {data.summary}. {data.about.source}",
            *(f" {note}" for note in data.notes),
        ),
        markup.verdict_box(verdict(run)),
        section(
            "How the model learned",
            tag(
                "p",
                "Holdout error is measured on data that the model never saw. The gap "
                "between it and train error is what was memorised.",
            ),
            chart(curves.learning_curve(run)),
        ),
        section(
            f"Recommended for {data.listeners[listener]}",
            markup.history_line(run.audience, listener, 6),
            markup.explained_list(top, why, data),
            tag("p", f"Order: {order_label(order, data).lower()}. {markup.hit_means(data)}"),
        ),
        section(
            "What overfitting would cost",
            tag(
                "div",
                *(
                    tag(
                        "div",
                        tag("b", title),
                        markup.short_list(audience.top(listener, column_order), data),
                    )
                    for title, audience, column_order in contrast(run, order)
                ),
                css="mf-columns",
            ),
        ),
        section(
            "How good the lists are, for everyone",
            tag(
                "p", evidence.in_a_sentence(quality, order, data), " ", evidence.RMSE_IS_NOT_QUALITY
            ),
            chart(lists.evidence(quality, data)),
        ),
    ]
    if not sweeps.why_not("lam", run.settings) and len(data) <= _SWEEP_PAIRS:
        values = sweeps.usual_values("lam", run.settings, data)
        points = [
            p for p in sweeps.points(data, run.settings, [{"lam": lam} for lam in values]) if p
        ]
        curve = sweep_charts.error_curve(
            "lam", values, points, run.settings.lambdas[0], run.split.baseline_errors, data.about
        )
        sections.append(section("Error at other values of λ", chart(curve)))
    sections.append(section("Settings", tag("p", " · ".join(settings)), tag("pre", code)))

    plotly = (web.plotly_folder() / "plotly.min.js").read_text(encoding="utf-8")
    payload = json.dumps(figures).replace("<", "\\u003c")
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Recommender '
        "report</title>"
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<style>{web.asset('parts.css')}{web.asset('report.css')}</style></head>"
        f"<body>{''.join(sections)}<script>{plotly}</script><script>{web.asset('plot.js')}"
        f"const figures = {payload};"
        'document.querySelectorAll(".mf-figure").forEach((box, n) => draw(box, figures[n]));'
        "</script></body></html>"
    )
