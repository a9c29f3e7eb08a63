"""Values → Plotly figures.

Figures are plain dicts in Plotly's schema, since building `go.Figure` objects would take longer
than training. The tests validate each one with Plotly.
"""
