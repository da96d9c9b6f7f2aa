"""How the target moves with each variable, as small charts on a common scale."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from report.document import palette, sentences
from report.document.blocks import (
    Block,
    Cell,
    Panel,
    Panels,
    Paragraph,
    Table,
    heading_row,
    note,
    row,
)
from report.document.charts import WIDEST, Axis, Chart, Line
from report.document.context import Context
from report.document.figures.bars import BarScale
from report.document.figures.interactions import interaction_panel
from report.document.figures.packing import MOST_IN_ROW, even_width, side_by_side
from report.document.ruler import plain
from report.document.wording import capitalised
from report.results.verdict import Effect, Interaction, Shape
from report.scales import scale_order

COLOUR = palette.VERDICTS["confirmed"]
MOST_LEVELS = 8
LEVELS_WIDTH = 42
"""In percent of the panel."""


def shapes(
    context: Context, shown: Sequence[Effect | Interaction], height: float = 130
) -> Iterator[Panels]:
    # Two and two look better than three and one.
    count = 2 if len(shown) == MOST_IN_ROW + 1 else MOST_IN_ROW
    for start in range(0, len(shown), count):
        beside = shown[start : start + count]
        width = even_width(max(len(beside), 2))
        yield side_by_side([_panel(context, one, width, height) for one in beside])


def _panel(context: Context, effect: Effect | Interaction, width: float, height: float) -> Panel:
    if isinstance(effect, Interaction):
        return interaction_panel(context, effect, width, height)
    t, shape = context.t, _levelled(effect)
    title = _title(context, effect, shape)
    unit = t("effects.axis", outcome=effect.outcome, relative=shape.average is None)
    if isinstance(shape.at[0], str):
        bars = _level_bars(context, effect, shape, width)
        return Panel(title, width, (Paragraph(unit, "axis"), *bars))
    x = sentences.axis_of(context, effect.column, t("effect.joint") if effect.joint else "")
    y = Axis(plain(unit), "percent" if effect.outcome else "linear", _common_range(context))
    at, has_raw = tuple(map(float, shape.at)), sum(mean is not None for mean in shape.raw) > 1
    label = plain(t("effects.adjusted")) if has_raw else ""
    lines = [Line(at, tuple(shape.effect), COLOUR, label, tuple(shape.band))]
    if has_raw:
        lines.append(Line(at, tuple(shape.raw), palette.SOFT, plain(t("effects.raw")), dashed=True))
    chart = Chart(plain(title), min(width, WIDEST), height, x, y, tuple(lines))
    return Panel(title, width, (chart, *note(_raw_ends(context, effect))))


def _raw_ends(context: Context, effect: Effect) -> Markup:
    if not effect.raw:
        return Markup()
    start, end = sentences.two_values(context, effect.column, effect.start, effect.end)
    means = sentences.averages(effect.raw, effect.outcome)
    return context.t("effects.raw_ends", means=means, start=start, end=end)


def _levelled(effect: Effect) -> Shape:
    """The shape as the target's own values, where its average is known."""
    assert effect.shape
    average = effect.shape.average

    def level(departure: float) -> float:
        if average is None:
            return departure
        return min(max(average + departure, 0), 1) if effect.outcome else average + departure

    band = [(level(low), level(high)) for low, high in effect.shape.band]
    return effect.shape.model_copy(
        update={"effect": [*map(level, effect.shape.effect)], "band": band}
    )


def _common_range(context: Context) -> tuple[float, float]:
    curves = (one for one in context.digest.charted if isinstance(one, Effect))
    drawn = [_levelled(effect) for effect in curves if effect.direction != "varies"]
    ends = [end for shape in drawn for part in (*shape.band, shape.raw) for end in part]
    known = [end for end in ends if end is not None]
    return min(known), max(known)


def _title(context: Context, effect: Effect, shape: Shape) -> Markup:
    """States what the chart shows."""
    t, heights = context.t, shape.effect
    lowest, highest = heights.index(min(heights)), heights.index(max(heights))
    kind: str = effect.direction
    if kind == "curved":
        kind = "dips" if highest in (0, len(heights) - 1) else "peaks"
    low, high = sentences.two_values(context, effect.column, shape.at[lowest], shape.at[highest])
    subject = sentences.subject(context, effect.outcome)
    facts = {"column": effect.column, "dated": effect.column in context.digest.dates}
    return capitalised(t(f"effects.title.{kind}", subject=subject, low=low, high=high, **facts))


def _level_bars(context: Context, effect: Effect, shape: Shape, width: float) -> list[Block]:
    t, count = context.t, len(shape.at)
    levels = list(map(str, shape.at))
    names = t.names.fitted(levels, width * LEVELS_WIDTH / 100)
    scale = BarScale.spanning([*shape.effect, *(end for ends in shape.band for end in ends)])
    texts = sentences.averages([*shape.effect, *shape.raw], effect.outcome)
    order = scale_order(levels) or _extremes(count)
    omitted = shape.omitted + count - len(order)
    rows = (
        row(names[at], scale.bar(shape.effect[at], COLOUR, shape.band[at]), *texts[at::count])
        for at in order
    )
    words = (Cell(t("effects.adjusted"), span=2), t("effects.raw"))
    head = (heading_row("", *words),) if shape.raw else ()
    # A chance has at most three digits; the target's own units may have many.
    widths = (LEVELS_WIDTH, 0, *[23 if effect.outcome is None else 16] * (len(texts) // count))
    table = Table(head, tuple(rows), "compact", widths, scrolls=False)
    return [table, *note(t("page.not_shown", count=omitted) if omitted else "")]


def _extremes(count: int) -> list[int]:
    """From the highest level down; of many, without those in the middle."""
    order, half = list(reversed(range(count))), MOST_LEVELS // 2
    return order if count <= MOST_LEVELS else order[:half] + order[-half:]
