"""The table as it was read: its rows, the reader's decisions, and each column's use."""

from collections.abc import Iterator

from report.document import numbers
from report.document.blocks import (
    Block,
    Box,
    Cell,
    Paragraph,
    Row,
    Table,
    Text,
    heading_row,
    note,
    row,
    spaced,
)
from report.document.context import Context
from report.document.wording import Wording
from report.results import Column, Data

MOST_PRINTED = 14
MOST_CLASSES, MOST_PLAIN = 12, 9
"""How many are named before "and N more"."""
PRINTED_WIDTHS = (32, 25, 0, 9)


def data(context: Context) -> Iterator[Block]:
    t, table = context.t, context.results.data
    yield Paragraph(_overview(t, table), "lead-in")
    if context.screen:
        yield _table(t, [_row(t, column) for column in table.columns], widths=())
        return
    # Paper lists the columns of which there is something to say, and gives the rest one row.
    notable = _notable(table.columns)
    rows = [_row(t, column) for column in notable[:MOST_PRINTED]]
    if plain := [t.names.whole(column.name) for column in table.columns if _is_plain(column)]:
        rows.append(row(t.listed(plain, MOST_PLAIN), t("role.feature"), t("kind.number"), "0"))
    yield _table(t, rows, PRINTED_WIDTHS)
    yield from note(t("page.left_out", count=len(notable[MOST_PRINTED:]), file="results.json"))


def _overview(t: Wording, table: Data) -> Text:
    intro = t(
        "data.intro",
        source=table.source.name,
        rows=table.rows,
        columns=len(table.columns),
        gaps=any(column.used and column.missing for column in table.columns),
    )
    lost = t("data.left_out", no_target=table.rows_without_target, no_time=table.rows_without_time)
    counts = [t("data.class", **{"class": name}, rows=rows) for name, rows in table.classes.items()]
    classes = t("data.classes", counts=t.listed(counts, MOST_CLASSES)) if counts else ""
    decisions = (
        t.label("decision", decision.code, columns=decision.columns, **decision.facts)
        for decision in table.source.decisions
    )
    return spaced(intro, lost, classes, *decisions)


def _is_plain(column: Column) -> bool:
    return column.used and column.kind == "number" and not column.missing


def _notable(columns: list[Column]) -> list[Column]:
    """Those left out, then those with most gaps, then the other categories."""
    notable = (column for column in columns if not _is_plain(column))
    return sorted(notable, key=lambda column: (column.used, -column.missing if column.used else 0))


def _row(t: Wording, column: Column) -> Row:
    if column.levels:
        kind = t("data.levels", levels=column.levels, reference=column.reference)
    else:
        kind = t(f"kind.{column.kind}")
    use = t(f"role.{column.role}")
    return row(t.names.whole(column.name), use, kind, numbers.number(column.missing))


def _table(t: Wording, rows: list[Row], widths: tuple[float, ...]) -> Box:
    use, kind = Cell(t("column.use"), "text"), Cell(t("column.kind"), "text")
    head = heading_row(t("column.column"), use, kind, t("column.missing"))
    return Box((Table((head,), tuple(rows), "snug worded", widths, name="columns"),), "long")
