"""Sets figures side by side, each as wide as its content needs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from report.document.blocks import PAGE_WIDTH, Panel, Panels
from report.document.ruler import text_lines

GUTTER = 24
MOST_IN_ROW = 3
TITLE_SIZE = 10.7


@dataclass(frozen=True)
class Flexible:
    """A figure that has yet to be given its width."""

    least: float
    panel: Callable[[float], Panel]
    stretches: bool = True
    """Whether it can make use of a whole row. A square cannot."""


def even_width(count: int) -> int:
    return (PAGE_WIDTH - GUTTER * (count - 1)) // count


def side_by_side(panels: Sequence[Panel]) -> Panels:
    lines = max(text_lines(panel.title, TITLE_SIZE, panel.width) for panel in panels)
    return Panels(tuple(panels), lines)


def packed(figures: Iterable[Flexible]) -> list[Panels]:
    """In their order, as many to a row as fit, and then widened to fill it."""
    rows: list[list[Flexible]] = []
    for figure in figures:
        if rows and len(rows[-1]) < MOST_IN_ROW and _spare([*rows[-1], figure]) >= 0:
            rows[-1].append(figure)
        else:
            rows.append([figure])
    if len(rows) > 1 and _wants_company(rows[-1], rows[-2]):
        rows[-1].insert(0, rows[-2].pop())
    return list(map(_widened, rows))


def _wants_company(last: list[Flexible], before: list[Flexible]) -> bool:
    """Two and two look better than three and one, and a square should not stand alone."""
    can_give = len(before) > (2 if last[0].stretches else 1)
    return len(last) == 1 and can_give and _spare([before[-1], *last]) >= 0


def _spare(row: list[Flexible]) -> float:
    return PAGE_WIDTH - GUTTER * (len(row) - 1) - sum(figure.least for figure in row)


def _widened(row: list[Flexible]) -> Panels:
    """Equal widths where those will do, so that the rows line up."""
    even, extra = even_width(len(row)), _spare(row) / len(row)
    equal = all(figure.least <= even for figure in row)
    return side_by_side([one.panel(even if equal else int(one.least + extra)) for one in row])
