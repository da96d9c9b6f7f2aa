"""Every model's scores on the training rows, the folds and the test rows."""

from dataclasses import dataclass

from report.document import numbers, sentences
from report.document.blocks import Cell, Figure, Row, Span, Table, heading_row, note, row
from report.document.context import Context
from report.document.wording import Wording
from report.results import Scored

PARTS = ("train", "cv", "test")
NAMES_WIDTH = 18.5
UNLISTED = ("median_error",)
"""Page one and scores.csv have it, and the table has no room."""


@dataclass(frozen=True)
class ScoreColumn:
    part: str
    metric: str
    cells: list[str]
    unit: str


def scores(context: Context) -> Figure:
    t, verdict = context.t, context.results.verdict
    models: dict[str, Scored] = {"baseline": context.results.baseline, **context.digest.ran}
    columns = _columns(list(models.values()))
    rows = tuple(
        row(
            sentences.method_name(context, name),
            *(column.cells[at] for column in columns),
            style="picked" if name == verdict.recommended else "",
        )
        for at, name in enumerate(models)
    )
    r2 = (getattr(model, part).get("r2") for model in models.values() for part in PARTS)
    negative = any(round(value, 3) < 0 for value in r2 if value is not None)
    best = sentences.method_name(context, verdict.best)
    return Figure(
        t("comparison.scores.title", best=best, baseline_best=verdict.best == "baseline"),
        (
            Table(_head(t, columns), rows, "scores snug", (NAMES_WIDTH,)),
            *note(t("comparison.scores.note", negative=negative)),
        ),
    )


def _columns(models: list[Scored]) -> list[ScoreColumn]:
    return [
        _column(models, part, metric)
        for part in PARTS
        for metric in dict.fromkeys(metric for model in models for metric in getattr(model, part))
        if metric not in UNLISTED
    ]


def _column(models: list[Scored], part: str, metric: str) -> ScoreColumn:
    """A metric is formatted over all three parts, so that it has the same decimals in each."""
    values = [getattr(model, each).get(metric) for each in PARTS for model in models]
    if metric in numbers.UNITLESS_METRICS:
        cells, unit = list(map(numbers.ratio, values)), ""
    else:
        cells, unit = numbers.column(values)
    start = PARTS.index(part) * len(models)
    return ScoreColumn(part, metric, cells[start : start + len(models)], unit)


def _head(t: Wording, columns: list[ScoreColumn]) -> tuple[Row, Row]:
    parts = [column.part for column in columns]
    spanners = (
        Cell(Span(t(f"part.{part}"), "spans"), span=parts.count(part))
        for part in dict.fromkeys(parts)
    )
    metrics = ((t.label("metric", column.metric), column.unit) for column in columns)
    return heading_row("", *spanners, style="spanner"), heading_row(t("column.method"), *metrics)
