"""An exhibit of lines, as a chart for each of its panels."""

from collections.abc import Iterator
from functools import partial

from report.document import palette
from report.document.blocks import Panel
from report.document.charts import LABEL_SIZE, MOST_IN_LEGEND, WIDEST, Axis, Chart, Line, Mark
from report.document.context import Context
from report.document.figures.captions import Captions
from report.document.figures.packing import Flexible
from report.document.ruler import plain, text_width
from report.results import exhibits

NARROWEST, HEIGHT, SQUARE_HEIGHT = 176, 136, 150
MOST_LINES = 8
LONGEST_LABEL = 108


def curves(context: Context, exhibit: exhibits.Curves, colour: str) -> Iterator[Flexible]:
    for panel, stored in exhibit.panels.items():
        drawable = [line for line in stored if any(y is not None for y in line.y)]
        if not any(len(line.y) - line.y.count(None) > 1 for line in drawable):
            continue
        lines = _lines(context, drawable[:MOST_LINES], context.digest.colours.get(panel, colour))
        labels = max(text_width(line.label, LABEL_SIZE) for line in lines)
        least = NARROWEST + (labels if len(lines) > MOST_IN_LEGEND else 0)
        left_out = exhibit.omitted + len(drawable) - len(lines)
        build = partial(_panel, Captions(context.t, exhibit, panel), exhibit, lines, left_out)
        yield Flexible(least, build, stretches=not exhibit.square)


def _lines(context: Context, stored: list[exhibits.Line], colour: str) -> tuple[Line, ...]:
    labels = context.t.names.fitted(_labels(context, stored), LONGEST_LABEL, LABEL_SIZE)
    in_turn = (colour, palette.INK, palette.MIDDLE)
    lines = []
    for at, (line, label) in enumerate(zip(stored, labels, strict=True)):
        of_method = None if line.literal else context.digest.colours.get(line.name)
        ordinary = palette.SOFT if line.dashed and at else in_turn[at % len(in_turn)]
        x, y, band = tuple(line.x), tuple(line.y), tuple(line.band or ())
        lines.append(Line(x, y, of_method or ordinary, label, band, line.dashed))
    return tuple(lines)


def _labels(context: Context, stored: list[exhibits.Line]) -> list[str]:
    """A lone line of ours needs no name: the axis says what it is."""
    if len(stored) == 1 and not stored[0].literal:
        return [""]
    return [
        one.name if one.literal else plain(context.t.label("series", one.name)) for one in stored
    ]


def _panel(
    words: Captions, exhibit: exhibits.Curves, lines: tuple[Line, ...], left_out: int, width: float
) -> Panel:
    shares, chosen = exhibit.percent_axes, exhibit.chosen_x
    x = Axis(
        plain(words["x"]), "log" if exhibit.log_x else "percent" if "x" in shares else "linear"
    )
    y = Axis(plain(words["y"]), "percent" if "y" in shares else "linear")
    mark = None if chosen is None else Mark(chosen, plain(words.t("page.chosen", value=chosen)))
    height = SQUARE_HEIGHT if exhibit.square else HEIGHT
    chart = Chart(
        plain(words.title), min(width, WIDEST), height, x, y, lines, (), mark, exhibit.square
    )
    return Panel(words.title, width, (chart, *words.note(left_out)))
