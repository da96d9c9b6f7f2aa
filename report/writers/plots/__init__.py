"""Draws a document's charts with matplotlib. Importing this takes a third of a second."""

import logging
from collections.abc import Iterable

from report.document.charts import Chart
from report.writers.plots.drawing import figure
from report.writers.plots.style import report_style
from report.writers.plots.svg import as_svg

log = logging.getLogger("report.writers")


def drawn(charts: Iterable[Chart], lang: str) -> dict[Chart, str]:
    """Each chart as SVG. One that cannot be drawn, as a plug-in's may not, is empty."""
    pictures = {}
    with report_style():
        for chart in dict.fromkeys(charts):
            try:
                pictures[chart] = as_svg(figure(chart, lang))
            except Exception as error:
                log.warning("The chart “%s” could not be drawn: %r", chart.description, error)
                log.debug("Traceback", exc_info=error)
                pictures[chart] = ""
    return pictures
