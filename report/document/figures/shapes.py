"""How the target moves with each variable, as small charts on a common scale."""

from collections.abc import Iterable, Iterator, Sequence

from markupsafe import Markup

from report.document import numbers, palette, sentences
from report.document.blocks import Block, Panel, Panels, Paragraph, Table, note, row
from report.document.charts import WIDEST, Axis, Chart, Line
from report.document.context import Context
from report.document.figures.bars import BarScale
from report.document.figures.packing import MOST_IN_ROW, even_width, side_by_side
from report.document.ruler import plain
from report.document.wording import capitalised
from report.results.verdict import Effect, Shape

COLOUR = palette.VERDICTS["confirmed"]
LEVEL_HEIGHT = 15
LEVELS_WIDTH = 46
"""In percent of the panel."""


def shapes(context: Context, effects: Sequence[Effect], height: float = 122) -> Iterator[Panels]:
    # Two and two look better than three and one.
    count = 2 if len(effects) == MOST_IN_ROW + 1 else MOST_IN_ROW
    for start in range(0, len(effects), count):
        beside = effects[start : start + count]
        width = even_width(max(len(beside), 2))
        tallest = max(height, LEVEL_HEIGHT * (most_levels(beside) - 1))
        yield side_by_side([_panel(context, effect, width, tallest) for effect in beside])


def most_levels(effects: Iterable[Effect]) -> int:
    """The lines that the longest chart of a category takes, its note included."""
    categories = (e.shape for e in effects if e.shape and e.direction == "varies")
    return max((len(shape.at) + bool(shape.omitted) for shape in categories), default=0)


def _panel(context: Context, effect: Effect, width: float, height: float) -> Panel:
    shape = _in_reported_units(effect)
    title, unit = _title(context, effect, shape), context.t("effects.axis", outcome=effect.outcome)
    if isinstance(shape.at[0], str):
        bars = _level_bars(context, effect, shape, width)
        return Panel(title, width, (Paragraph(unit, "axis"), *bars))
    name = plain((context.t.name(effect.column), context.t("effect.joint") if effect.joint else ""))
    x = Axis(name, "years" if effect.column in context.digest.years else "linear")
    y = Axis(plain(unit), reaches=_common_range(context))
    at = tuple(map(float, shape.at))
    line = Line(at, tuple(shape.effect), COLOUR, band=tuple(shape.band))
    return Panel(title, width, (Chart(plain(title), min(width, WIDEST), height, x, y, (line,)),))


def _in_reported_units(effect: Effect) -> Shape:
    assert effect.shape
    unit = sentences.effect_unit(effect)
    heights = [unit * height for height in effect.shape.effect]
    band = [(unit * low, unit * high) for low, high in effect.shape.band]
    return effect.shape.model_copy(update={"effect": heights, "band": band})


def _common_range(context: Context) -> tuple[float, float]:
    bands = (_in_reported_units(effect).band for effect in context.digest.shaped)
    ends = [end for band in bands for interval in band for end in interval]
    return min(ends), max(ends)


def _title(context: Context, effect: Effect, shape: Shape) -> Markup:
    """States what the chart shows."""
    t, heights = context.t, shape.effect
    lowest, highest = heights.index(min(heights)), heights.index(max(heights))
    kind: str = effect.direction
    if kind == "curved":
        kind = "dips" if highest in (0, len(heights) - 1) else "peaks"
    low, high = sentences.two_values(context, effect, shape.at[lowest], shape.at[highest])
    subject = t("effects.subject", outcome=effect.outcome)
    return capitalised(
        t(f"effects.title.{kind}", column=effect.column, subject=subject, low=low, high=high)
    )


def _level_bars(context: Context, effect: Effect, shape: Shape, width: float) -> list[Block]:
    t = context.t
    levels = t.names.fitted(map(str, shape.at), width * LEVELS_WIDTH / 100)
    scale = BarScale.spanning([*shape.effect, *(end for ends in shape.band for end in ends)])
    texts = numbers.aligned(shape.effect, 2, sign=True)
    rows = [
        row(level, scale.bar(height, COLOUR, ends), text)
        for level, height, ends, text in zip(levels, shape.effect, shape.band, texts, strict=True)
    ]
    # Points have at most three digits; the target's own units may have many.
    widths = (LEVELS_WIDTH, 0, 25 if effect.outcome is None else 14)
    table = Table((), tuple(reversed(rows)), "compact", widths, scrolls=False)
    return [table, *note(t("page.not_shown", count=shape.omitted) if shape.omitted else "")]
