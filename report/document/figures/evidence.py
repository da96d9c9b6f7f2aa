"""The table of verdicts in full: each variable's reason, effect, interval and q."""

from report.document import numbers, palette, sentences
from report.document.blocks import (
    Cell,
    Figure,
    Paragraph,
    Row,
    Swatch,
    Table,
    Text,
    heading_row,
    joined,
    note,
    row,
)
from report.document.context import Context
from report.results.verdict import Effect, Evidence

MOST_UNBROKEN_ROWS = 8
MOST_PRINTED_MEMBERS = 4
WIDTHS_WITH_EFFECTS, WIDTHS_WITHOUT = (21, 0, 17, 8.5, 18, 7, 7), (36, 0, 7, 7)

EffectCells = dict[str, list[Cell]]
"""By the first column of the evidence."""


def evidence_table(context: Context, shown: list[Evidence]) -> Figure:
    t, digest, verdict = context.t, context.digest, context.results.verdict
    effects, unit = _effect_cells(context, shown)
    rows = tuple(_row(context, evidence, effects) for evidence in shown)
    widths = () if context.screen else WIDTHS_WITH_EFFECTS if effects else WIDTHS_WITHOUT
    table = Table((_head(context, effects, unit),), rows, "snug", widths, name="evidence")
    left_out = t("page.left_out", count=len(verdict.features) - len(shown), file="features.csv")
    title = t(
        "features.evidence.title",
        confirmed=len(digest.confirmed),
        uncertain=len(digest.by_status["uncertain"]),
        rest=len(digest.by_status["no_evidence"]),
    )
    notes: tuple[Paragraph, ...] = (
        *note(() if context.screen else _key(context), left_out),
        *note(
            t("features.evidence.note", lagged=verdict.lagged) if effects else "",
            t("features.evidence.own"),
        ),
    )
    return Figure(title, (table, *notes), may_break=len(shown) > MOST_UNBROKEN_ROWS)


def _effect_cells(context: Context, shown: list[Evidence]) -> tuple[EffectCells, str]:
    """Where variables cannot be told apart, "the others held fixed" means nothing."""
    sized = {
        e.columns[0]: e.stated_effect for e in shown if e.stated_effect and e.reason != "entangled"
    }
    values = [
        value * sentences.effect_unit(effect)
        for effect in sized.values()
        for value in (effect.change, effect.low, effect.high)
    ]
    texts, unit = numbers.column(values, sign=True)
    cells = {}
    for at, (name, effect) in enumerate(sized.items()):
        change, low, high = texts[3 * at : 3 * at + 3]
        interval = context.t("page.range", low=low, high=high)
        contrast = _contrast(context, effect)
        cells[name] = [Cell(contrast, "text soft"), Cell(change), Cell(interval, "soft")]
    return cells, unit


def _contrast(context: Context, effect: Effect) -> Text:
    t, outcome = context.t, sentences.outcome_to_name(context, effect)
    ends = sentences.two_values(context, effect.column, effect.start, effect.end)
    return (
        joined(" → ", map(t.name, ends)),
        t("effect.joint") if effect.joint else "",
        t("effect.outcome", outcome=outcome) if outcome else "",
    )


def _head(context: Context, effects: EffectCells, unit: str) -> Row:
    t = context.t
    cells = [Cell(t("column.variable"))]
    if context.screen:
        cells.append(Cell(t("column.verdict"), "text"))
    cells.append(Cell(t("column.reason"), "text"))
    if effects:
        cells.append(Cell(t("column.across"), "text"))
        cells += [Cell((t("column.effect"), unit)), Cell(t("column.interval"))]
    return heading_row(*cells, t("column.own"), "q")


def _row(context: Context, evidence: Evidence, effects: EffectCells) -> Row:
    t, reason = context.t, sentences.reason(context, evidence)
    limit = None if context.screen else MOST_PRINTED_MEMBERS
    cells = [Cell(t.listed(map(t.names.whole, evidence.columns), limit), evidence.status)]
    if context.screen:
        cells.append(Cell(t(f"status.{evidence.status}"), "text"))
    if not effects or evidence.columns[0] in effects:
        cells += [Cell(reason, "text"), *effects.get(evidence.columns[0], ())]
    elif context.screen:
        # A table that can be sorted needs a cell in every column.
        cells += [Cell(reason, "text"), Cell(""), Cell(""), Cell("")]
    else:
        cells.append(Cell(reason, "text", span=4))
    return row(*cells, numbers.share(evidence.share), numbers.probability(evidence.q))


def _key(context: Context) -> Text:
    """On paper the verdict is a stripe of colour, to save a column."""
    return tuple(
        (Swatch(colour), context.t(f"status.{status}"), "\N{EN SPACE}")
        for status, colour in palette.VERDICTS.items()
        if context.digest.by_status[status]
    )
