"""A matrix as a shaded table that fits its column."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from report.document import numbers
from report.document.blocks import (
    PAGE_WIDTH,
    Cell,
    Panel,
    Span,
    Table,
    heading_row,
    note,
    row,
)
from report.document.figures.captions import Captions
from report.document.figures.packing import Flexible
from report.document.figures.ranking import NAMES_GAIN, widest
from report.document.ruler import plain
from report.document.wording import Wording
from report.results.exhibits import Matrix

SHADES = 4
MOST_EACH_WAY = 9
MOST_ROOMY_ROWS = 4
NARROWEST = 170
NAMES_RANGE, WIDEST_CELL, CELL_PADDING = (40, 90), 60, 9


@dataclass(frozen=True)
class Excerpt:
    """The part of a matrix that is shown."""

    rows: list[str]
    columns: list[str]
    cells: list[list[Cell]]
    unit: str
    turned: bool
    """Whether rows and columns have changed places, so that the longer side runs down."""
    omitted: int


def grid(t: Wording, matrix: Matrix) -> Iterator[Flexible]:
    if not matrix.values:
        return
    part = excerpt(matrix)
    texts = [plain(str(cell.content)) for cells in part.cells for cell in cells]
    cell_width = min(widest([*texts, *map(t.names.whole, part.columns)]), WIDEST_CELL)
    names_width = widest(map(t.names.whole, part.rows)) + 6
    names_width = min(max(names_width, NAMES_RANGE[0]), NAMES_RANGE[1])
    needed = names_width + len(part.columns) * (cell_width + CELL_PADDING)
    least = min(max(needed, NARROWEST), PAGE_WIDTH)
    yield Flexible(least, partial(_panel, Captions(t, matrix), part, names_width, least))


def excerpt(matrix: Matrix) -> Excerpt:
    turned = len(matrix.columns) > len(matrix.rows)
    if turned:
        matrix = _transposed(matrix)
    down, across = _rows_and_columns(matrix)
    values = {(at, column): matrix.values[at][column] for at in down for column in across}
    cells, unit = _shaded(values, matrix.chosen)
    return Excerpt(
        rows=[numbers.brief(matrix.rows[at]) for at in down],
        columns=[numbers.brief(matrix.columns[at]) for at in across],
        cells=[[cells[at, column] for column in across] for at in down],
        unit=unit,
        turned=turned,
        omitted=len(matrix.rows) - len(down),
    )


def _transposed(matrix: Matrix) -> Matrix:
    turned = {
        "rows": matrix.columns,
        "columns": matrix.rows,
        "values": [list(line) for line in zip(*matrix.values, strict=True)],
        "chosen": matrix.chosen and matrix.chosen[::-1],
    }
    return matrix.model_copy(update=turned)


def _rows_and_columns(matrix: Matrix) -> tuple[list[int], list[int]]:
    """Those nearest the chosen cell; of a table of classes, the commonest; or else the first."""
    rows, columns = range(len(matrix.rows)), range(len(matrix.columns))
    if matrix.chosen:
        down, across = matrix.chosen
        return _lowest([abs(at - down) for at in rows]), _lowest(
            [abs(at - across) for at in columns]
        )
    if matrix.rows == matrix.columns:
        commonest = _lowest([-sum(filter(None, line)) for line in matrix.values])
        return commonest, commonest
    return list(rows[:MOST_EACH_WAY]), list(columns[:MOST_EACH_WAY])


def _lowest(ranks: list[float]) -> list[int]:
    return sorted(sorted(range(len(ranks)), key=ranks.__getitem__)[:MOST_EACH_WAY])


def _shaded(
    values: dict[tuple[int, int], float | None], chosen: tuple[int, int] | None
) -> tuple[dict[tuple[int, int], Cell], str]:
    known = [value for value in values.values() if value is not None] or [0]
    low, span = min(known), max(known) - min(known) or 1
    close_together = span < abs(low) / 10
    texts, unit = numbers.column(values.values(), digits=4 if close_together else 3)
    cells = {}
    for (at, value), text in zip(values.items(), texts, strict=True):
        shade = 0 if value is None else round(SHADES * (value - low) / span)
        cells[at] = Cell(text, "chosen" if at == chosen else f"h{shade}")
    return cells, unit


def _panel(words: Captions, part: Excerpt, names_width: float, least: float, width: float) -> Panel:
    t, count = words.t, len(part.columns)
    names_width += NAMES_GAIN * (width - least)
    down, across = ("columns", "rows") if part.turned else ("rows", "columns")
    # A heading may take two lines.
    headings = t.names.fitted(part.columns, 2 * (width - names_width) / count - 12)
    head = (
        heading_row("", Cell(Span(words[across], "spans"), span=count), style="spanner"),
        heading_row(words[down], *(Cell(heading, "name") for heading in headings)),
    )
    names = t.names.fitted(part.rows, names_width)
    rows = tuple(row(name, *cells) for name, cells in zip(names, part.cells, strict=True))
    style = "heat compact" if len(rows) > MOST_ROOMY_ROWS else "heat"
    table = Table(head, rows, style, (round(100 * names_width / width, 1),))
    unit = note(t("page.unit", unit=part.unit) if part.unit else "")
    return Panel(words.title, width, (table, *unit, *words.note(part.omitted)))
