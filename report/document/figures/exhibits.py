"""Shows any exhibit by its kind, so that a plug-in's needs no code here."""

from collections.abc import Iterable, Iterator

from report.document.blocks import Panels
from report.document.context import Context
from report.document.figures.curves import curves
from report.document.figures.density import density
from report.document.figures.grid import grid
from report.document.figures.packing import Flexible, packed
from report.document.figures.ranked_bars import ranked_bars
from report.document.figures.ranked_table import ranked_table
from report.results.exhibits import Exhibit


def exhibits(context: Context, shown: Iterable[Exhibit], colour: str) -> list[Panels]:
    return packed(figure for exhibit in shown for figure in _figures(context, exhibit, colour))


def _figures(context: Context, exhibit: Exhibit, colour: str) -> Iterator[Flexible]:
    """None where there is nothing to show, and several where it has panels."""
    match exhibit.kind:
        case "curves":
            return curves(context, exhibit, colour)
        case "density":
            return density(context.t, exhibit, colour)
        case "matrix":
            return grid(context.t, exhibit)
        case "bars":
            return ranked_bars(context, exhibit, colour)
        case "table":
            return ranked_table(context, exhibit)
