"""Each method's reduction in error against the baseline."""

from report.document import numbers, palette, sentences
from report.document.blocks import Cell, Figure, Row, Swatch, Table, heading_row, note, row
from report.document.context import Context
from report.document.figures.bars import BarScale
from report.results import MethodResult

WIDTHS = (21, 12, 23, 8, 18)
SCALE_REACHES = 0.05
"""A trifle must not fill the width."""
WORST_SHOWN = -1
"""Twice the baseline's error. A worse loss would squeeze the other bars to nothing."""


def gains(context: Context) -> Figure:
    digest, t = context.digest, context.t
    differences = [m.versus_baseline for m in digest.ran.values() if m.versus_baseline]
    ends = (end for one in differences for end in (one.gain, one.low, one.high))
    whole = BarScale.spanning([*ends, SCALE_REACHES])
    scale = BarScale(max(whole.low, WORST_SHOWN), min(whole.high, 1))
    head = heading_row(
        t("column.method"),
        t("column.kept"),
        Cell(t("comparison.gains.axis"), "text", span=2),
        t("column.interval"),
        Cell(t("column.judgement"), "text"),
    )
    rows = (_row(context, name, method, scale) for name, method in context.results.methods.items())
    negative = any((one.low or 0) < 0 for one in differences)
    return Figure(
        t("comparison.gains.title", winners=len(digest.winners), ran=len(digest.ran)),
        (
            Table((head,), tuple(rows), "gains snug", WIDTHS),
            *note(t("comparison.gains.note", chosen=digest.recommends_model, negative=negative)),
        ),
    )


def _row(context: Context, name: str, method: MethodResult, scale: BarScale) -> Row:
    t, colour, gain = context.t, context.digest.colours[name], method.versus_baseline
    label = Swatch(colour), sentences.method_name(context, name)
    style = "picked" if name == context.results.verdict.recommended else ""
    if method.status != "ran" or not gain:
        return row(label, "", Cell(t(f"judgement.{method.status}"), "text soft", 4), style=style)
    low, high = numbers.percent(gain.low, 1), numbers.percent(gain.high, 1)
    judgement = "better" if gain.better else "worse" if gain.worse else "unclear"
    return row(
        label,
        numbers.number(len(method.selected)),
        scale.bar(gain.gain, palette.bar_colour(colour), (gain.low, gain.high)),
        numbers.percent(gain.gain, 1),
        Cell(t("page.range", low=low, high=high), "soft"),
        Cell(t(f"judgement.{judgement}"), "text"),
        style=style,
    )
