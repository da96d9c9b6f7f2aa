"""One name for each column, from a header of several rows."""

from collections import Counter
from itertools import accumulate

from report.tables.log import Log
from report.tables.names import tidy
from report.tables.survey import Row


def column_names(
    row: Row, above: list[Row], below: list[Row], used: list[int], log: Log
) -> tuple[list[str], int]:
    """The names, and how many of the rows above, which come nearest first, are part of them."""
    width = max([len(row), *(at + 1 for other in below for at, cell in enumerate(other) if cell)])
    names, *others = (_padded(other, width) for other in (row, *above, *below))
    over, under = others[: len(above)], others[len(above) :]
    unnamed = [at for at in used if at < width and not names[at]]
    # Merged cells leave a row with blanks that only another row fills.
    fillers = (depth for depth, other in enumerate(over, 1) if _fills_blanks(other, unnamed))
    takes_above = max(fillers, default=0)
    if takes_above or any(other[at] for other in under for at in unnamed if at):
        names, joined = _stacked([*over[:takes_above][::-1], names, *under]), takes_above
        log.note("joined_names")
    else:
        names, joined = _told_apart(names[: len(row)], over, under, log)
    for other in under:
        # pandas writes the first column's name on a row of its own, below stacked names.
        if other[0] and not any(other[1:]) and (not names[0] or len(under) > 1 or over):
            names[0] = other[0]
    return names, joined


def _padded(row: Row, width: int) -> list[str]:
    return [tidy(cell) for cell in row[:width]] + [""] * (width - len(row))


def _fills_blanks(upper: Row, unnamed: list[int]) -> bool:
    """A title with a date beside it may also stand over a first column that has no name."""
    headings = {cell for cell in upper if cell and not cell.endswith(":")}
    return any(upper[at] in headings for at in unnamed) and len(headings) > 2


def _stacked(levels: list[Row]) -> list[str]:
    """Each column's headings from the top down, as far as it takes to tell it from the others."""
    paths: list[tuple[str, ...]] = [()] * len(levels[0])
    for depth, level in enumerate(levels):
        shared = Counter(paths)
        lower = [any(cells) for cells in zip(*levels[depth + 1 :], [""] * len(level), strict=True)]
        heading, before = "", paths.copy()
        for at, cell in enumerate(level):
            # A heading spans the blanks after it, if they have headings of their own further down.
            spans = lower[at] and lower[at - 1] and before[at] == before[at - 1]
            heading = cell or (heading if spans else "")
            if heading and (not paths[at] or shared[paths[at]] > 1) and heading not in paths[at]:
                paths[at] += (heading,)
    return [" ".join(path) for path in paths]


def carried(last: str, cell: str) -> str:
    """A merged cell has its text in its first column only."""
    return cell or last


def _told_apart(names: Row, over: list[Row], under: list[Row], log: Log) -> tuple[Row, int]:
    """Names that repeat take on what stands under them, such as a ticker, or else over them."""
    joined = 0
    for depth, other in [*((0, row) for row in under), *enumerate(over, 1)]:
        counts = Counter(names)
        parts = list(accumulate(other, carried)) if depth else other
        longer = [
            " ".join((part, name) if depth else (name, part)).strip()
            if name and counts[name] > 1
            else name
            for name, part in zip(names, parts, strict=False)
        ]
        if len(set(longer)) > len(counts):
            names, joined = longer, depth
            log.note("joined_names")
    return names, joined
