"""A matrix as a shaded table that fits its column."""

from dataclasses import dataclass

from report.render import numbers
from report.results.exhibits import Matrix

SHADES = 4
MOST = 9


@dataclass(frozen=True)
class Cell:
    text: str
    shade: int
    chosen: bool


@dataclass(frozen=True)
class Grid:
    rows: list[str]
    columns: list[str]
    cells: list[list[Cell]]
    unit: str
    turned: bool
    """Whether rows and columns have changed places."""
    omitted: int


def grid(matrix: Matrix) -> Grid:
    """At most MOST rows and columns: those nearest the chosen cell, or else the heaviest."""
    rows, columns, values, chosen = matrix.rows, matrix.columns, matrix.values, matrix.chosen
    if turned := len(columns) > len(rows):
        rows, columns, chosen = columns, rows, chosen and chosen[::-1]
        values = [list(line) for line in zip(*values, strict=True)]

    if chosen:
        down = _first([abs(at - chosen[0]) for at in range(len(rows))])
        across = _first([abs(at - chosen[1]) for at in range(len(columns))])
    elif rows == columns:
        down = across = _first([-sum(filter(None, line)) for line in values])
    else:
        down, across = _first([0] * len(rows)), _first([0] * len(columns))

    shown = {(row, column): values[row][column] for row in down for column in across}
    known = [value for value in shown.values() if value is not None] or [0]
    low, span = min(known), max(known) - min(known) or 1
    texts, unit = numbers.column(shown.values(), digits=3 + (span < abs(low) / 10))
    cells = {
        at: Cell(text, 0 if value is None else round(SHADES * (value - low) / span), at == chosen)
        for (at, value), text in zip(shown.items(), texts, strict=True)
    }
    return Grid(
        rows=[numbers.brief(rows[at]) for at in down],
        columns=[numbers.brief(columns[at]) for at in across],
        cells=[[cells[row, column] for column in across] for row in down],
        unit=unit,
        turned=turned,
        omitted=len(rows) - len(down),
    )


def _first(ranks: list[float]) -> list[int]:
    return sorted(sorted(range(len(ranks)), key=ranks.__getitem__)[:MOST])
