"""Sets figures side by side, each as wide as its content needs. Sizes are in CSS pixels."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from report.render import numbers
from report.render.charts import grid, lines
from report.render.fonts import Fonts
from report.render.wording import Wording
from report.results.exhibits import Exhibit

PAGE, GUTTER = 672, 24
CELL_TEXT_SIZE = 10.2
LONGEST_NAME = 128


@dataclass(frozen=True)
class Place:
    exhibit: Exhibit
    width: float
    panel: str = ""
    leaders: int = 0
    """How many of a table's rows are shown."""
    names: float = 0
    """The width of the column that names them."""
    columns: tuple[float, ...] = ()
    """The least width of each column of numbers."""


def rows(fonts: Fonts, t: Wording, exhibits: Iterable[Exhibit]) -> list[list[Place]]:
    """As many to a row as fit, and then widened to fill it."""
    packed: list[list[Place]] = []
    for place in (place for exhibit in exhibits for place in _places(fonts, t, exhibit)):
        if packed and len(packed[-1]) < 3 and _spare([*packed[-1], place]) >= 0:
            packed[-1].append(place)
        else:
            packed.append([place])
    if len(packed) > 1 and len(packed[-1]) == 1:
        # Two and two look better than three and one, and a square cannot fill a row.
        *_, before, (last,) = packed
        square = last.exhibit.kind == "curves" and last.exhibit.square
        if len(before) > (1 if square else 2) and _spare([before[-1], last]) >= 0:
            packed[-1].insert(0, before.pop())
    return [_widened(row) for row in packed]


def even_width(count: int) -> int:
    return (PAGE - GUTTER * (count - 1)) // count


def _spare(row: list[Place]) -> float:
    return PAGE - GUTTER * (len(row) - 1) - sum(place.width for place in row)


def _widened(row: list[Place]) -> list[Place]:
    """Equal widths where those will do, so that the rows line up."""
    even, extra = even_width(len(row)), _spare(row) / len(row)
    equal = all(place.width <= even for place in row)
    widths = [even if equal else int(place.width + extra) for place in row]
    return [
        replace(place, width=width, names=place.names + (width - place.width) / 4)
        for place, width in zip(row, widths, strict=True)
    ]


def _places(fonts: Fonts, t: Wording, exhibit: Exhibit) -> Iterator[Place]:
    """Each figure at its least width, leaving out columns and panels with nothing to show."""

    def widest(texts: Iterable[str]) -> float:
        return min(LONGEST_NAME, max(fonts.width(text, CELL_TEXT_SIZE) for text in texts))

    def known(values: list[float | None]) -> int:
        return len(values) - values.count(None)

    if exhibit.kind == "curves":
        for panel, curves in exhibit.panels.items():
            if any(known(line.y) > 1 for line in curves):
                labels = min(0.9 * widest(line.name for line in curves), lines.LONGEST_LABEL)
                yield Place(exhibit, 176 + labels * (len(curves) > 3), panel)
    elif exhibit.kind == "matrix":
        if exhibit.values:
            shown = grid.grid(exhibit)
            cells = [cell.text for row in shown.cells for cell in row] + shown.columns
            names = min(widest(shown.rows) + 6, 90)
            width = names + len(shown.columns) * (min(widest(cells), 60) + 9)
            yield Place(exhibit, min(max(width, 170), PAGE), names=max(names, 40))
    elif exhibit.labels:
        # "And one more" would take that one's place, so a list is cut by at least two.
        leaders = 9 if exhibit.labels[10:] else 10
        names = max(widest(exhibit.labels[:leaders]), 44) + 2
        series = exhibit.series if exhibit.kind == "bars" else exhibit.columns
        series = {key: values for key, values in series.items() if known(values)}
        if exhibit.kind == "bars":
            columns = [max(72, 150 / len(exhibit.series))] * len(exhibit.series)
        else:
            exhibit = exhibit.model_copy(update={"columns": series})
            columns = [
                8 + max(30, widest(t.label("series", key).split()), 1.1 * widest(cells))
                for key, values in series.items()
                for cells in [numbers.mixed(values[:leaders])]
            ]
        if columns:
            yield Place(exhibit, min(names + sum(columns), PAGE), "", leaders, names, (*columns,))
