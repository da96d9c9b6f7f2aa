"""Two variables that act together: two lines, a small table of averages, or a map."""

from collections import defaultdict
from itertools import pairwise
from typing import Any

from markupsafe import Markup

from report.document import palette, sentences
from report.document.blocks import Block, Cell, Panel, Table, heading_row, note, row
from report.document.charts import WIDEST, Axis, Chart, Line, Shading
from report.document.context import Context
from report.document.ruler import plain
from report.document.wording import capitalised
from report.results.verdict import Interaction, Map, Side
from report.scales import scale_order

COLOURS = (palette.MIDDLE, palette.VERDICTS["confirmed"])
SHADES, PALEST = 7, 0.08
LEVELS_WIDTH = 34


def interaction_panel(context: Context, pair: Interaction, width: float, height: float) -> Panel:
    if pair.map:
        return _map(context, pair, pair.map, width, height)
    t, subject = context.t, sentences.subject(context, pair.outcome)
    title = capitalised(t("interaction.title", column=pair.column, partner=pair.partner))
    blocks: list[Block]
    if isinstance(pair.at[0], str):
        blocks = [_table(context, pair, width)]
    else:
        lines = tuple(
            Line(
                tuple(map(float, pair.at)),
                tuple(side.means),
                colour,
                plain(_name(context, pair, side)),
            )
            for side, colour in zip(pair.sides, COLOURS, strict=True)
        )
        y = Axis(
            plain(t("interaction.axis", subject=subject)), "percent" if pair.outcome else "linear"
        )
        x = sentences.axis_of(context, pair.column)
        blocks = [Chart(plain(title), min(width, WIDEST), height, x, y, lines)]
    return Panel(title, width, (*blocks, *note(_finding(context, pair))))


def _name(context: Context, pair: Interaction, side: Side) -> Markup:
    if isinstance(side.level, str):
        return context.t(
            "interaction.level", partner=pair.partner, level=context.t.name(side.level)
        )
    low, high = (
        end if end is None else sentences.value(context, pair.partner, end) for end in side.level
    )
    level = low
    if low is None or high is None:
        level = context.t("interaction.from" if low else "interaction.up_to", value=low or high)
    return context.t("interaction.level", partner=pair.partner, level=level)


def _finding(context: Context, pair: Interaction) -> Markup:
    """The two steps, where the lines part at one value; or else where they are furthest apart."""
    t, (other, one, *_) = context.t, pair.sides
    names = {"one": _name(context, pair, one), "other": _name(context, pair, other)}
    if pair.cut is not None and one.step is not None and other.step is not None:
        steps = [
            sentences.change(context, step, pair.outcome, 3) for step in (one.step, other.step)
        ]
        cut = sentences.value(context, pair.column, pair.cut)
        return t("interaction.step", column=pair.column, cut=cut, steps=steps, **names)
    known: list[tuple[Any, float, float]] = [
        (at, first, second)
        for at, first, second in zip(pair.at, one.means, other.means, strict=True)
        if first is not None and second is not None
    ]
    at, *means = max(known, key=lambda point: abs(point[1] - point[2]))
    place = t.name(at) if isinstance(at, str) else sentences.value(context, pair.column, at)
    texts = sentences.averages(means, pair.outcome)
    return t("interaction.gap", column=pair.column, at=place, means=texts, **names)


def _table(context: Context, pair: Interaction, width: float) -> Table:
    t, levels = context.t, list(map(str, pair.at))
    names = t.names.fitted(levels, width * LEVELS_WIDTH / 100)
    texts = sentences.averages([mean for side in pair.sides for mean in side.means], pair.outcome)
    order = scale_order(levels) or range(len(levels))
    rows = tuple(row(names[at], *texts[at :: len(levels)]) for at in order)
    corner = t("interaction.axis", subject=sentences.subject(context, pair.outcome))
    head = heading_row(corner, *(Cell(_name(context, pair, side), "name") for side in pair.sides))
    return Table((head,), rows, "compact", (LEVELS_WIDTH,), scrolls=False)


def _map(context: Context, pair: Interaction, surface: Map, width: float, height: float) -> Panel:
    t, across, up = context.t, surface.x_edges, surface.y_edges
    cells = [
        (mean, (left, bottom, right, top))
        for (bottom, top), means in zip(pairwise(up), surface.means, strict=True)
        for (left, right), mean in zip(pairwise(across), means, strict=True)
        if mean is not None
    ]
    low, high = min(cells)[0], max(cells)[0]
    by_shade = defaultdict(list)
    for mean, box in cells:
        by_shade[round(SHADES * (mean - low) / (high - low or 1))].append(box)
    shadings = tuple(
        Shading(palette.tint(palette.DEEP, PALEST + (1 - PALEST) * shade / SHADES), tuple(boxes))
        for shade, boxes in sorted(by_shade.items())
    )
    subject = sentences.subject(context, pair.outcome)
    title = capitalised(t("interaction.map", subject=subject))
    x = Axis(plain(t.name(pair.column)), reaches=(across[0], across[-1]))
    y = Axis(plain(t.name(pair.partner)), reaches=(up[0], up[-1]))
    chart = Chart(plain(title), min(width, 1.7 * height), height, x, y, (), shadings)
    key = t("interaction.shades", means=sentences.averages([low, high], pair.outcome))
    return Panel(title, width, (chart, *note(key)))
