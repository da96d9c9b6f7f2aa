"""The recommended model: why it was chosen, its equation, and how it errs."""

from collections.abc import Iterator
from dataclasses import replace

from markupsafe import Markup

from report.document import numbers, palette, sentences
from report.document.blocks import (
    Block,
    Box,
    Cell,
    Details,
    Figure,
    Paragraph,
    Strong,
    Table,
    Text,
    heading_row,
    joined,
    note,
    row,
    spaced,
)
from report.document.context import Context
from report.document.figures.exhibits import exhibits
from report.results import MethodResult
from report.results.exhibits import Curves, line
from report.results.verdict import Enough

LEADING_TERMS, MOST_TERMS = 12, 14
"""An equation of over `MOST_TERMS` is cut to its leading ones."""
MOST_PRINTED_CLASSES = 8
TERMS_WIDTH = 28
GLUE = "\N{NO-BREAK SPACE}"


def model(context: Context) -> Iterator[Block]:
    results, digest, t = context.results, context.digest, context.t
    chosen = digest.ran.get(results.verdict.recommended)
    if chosen:
        yield Paragraph(_why(context, chosen), "lead-in")
        yield from _written_out(context, chosen)
    else:
        yield Paragraph(t("model.baseline", ran=len(digest.ran), shown=results.diagnostics))
    auc = digest.unseen(chosen or results.baseline).get("auc")
    colour = digest.colours[results.verdict.recommended] if chosen else palette.SOFT
    enough = results.verdict.enough
    shown = [_enough_chart(enough), *results.diagnostics] if enough else results.diagnostics
    yield from exhibits(replace(context, t=t.knowing(auc=auc)), shown, colour)


def _enough_chart(enough: Enough) -> Curves:
    ends = [0, enough.sizes[-1]]
    with_all = line("with_all", ends, [enough.error_with_all] * 2, dashed=True)
    count = len(enough.columns)
    return Curves(
        key="enough",
        facts={
            "count": count,
            "tried": ends[1],
            "share": enough.share,
            "by_trees": enough.by_trees,
        },
        panels={"": [line("with_leading", enough.sizes, enough.errors), with_all]},
        chosen_x=count or None,
    )


def _why(context: Context, chosen: MethodResult) -> Text:
    t, verdict = context.t, context.results.verdict
    choice = t(
        "model.choice",
        method=sentences.method_name(context, verdict.recommended),
        kept=len(chosen.selected),
        best=sentences.method_name(context, verdict.best),
        is_best=verdict.best == verdict.recommended,
    )
    cost = verdict.versus_full
    return spaced(
        choice,
        t("model.cost", **dict(cost)) if cost and cost.gain is not None else "",
        sentences.equation(context),
        "" if verdict.beats_baseline else t("model.unproven"),
    )


def _written_out(context: Context, chosen: MethodResult) -> Iterator[Block]:
    t, terms = context.t, _terms(context, chosen)
    leading = terms[:LEADING_TERMS] if len(terms) > MOST_TERMS else terms
    levels = [term for term in terms if term not in context.digest.status]
    units = t("model.note", levels=levels, by_class=chosen.by_class)
    if chosen.by_class:
        yield _by_class(context, chosen, terms if context.screen else leading, len(terms), units)
    elif chosen.intercept is None:
        yield Paragraph(t("model.no_equation", strongest=context.digest.strongest(chosen)))
    else:
        rest = len(terms) - len(leading)
        yield Box((_equation(context, chosen, leading, rest), *note(units)), "whole")
        if rest and context.screen:
            whole = _equation(context, chosen, terms, rest=0)
            yield Details(t("page.all", count=len(terms)), (whole,))


def _terms(context: Context, chosen: MethodResult) -> list[str]:
    """The terms that a linear model uses, those of its strongest variable first."""
    rank = {name: place for place, name in enumerate(chosen.selected)}
    owner = {term: column.name for column in context.results.data.columns for term in column.terms}
    tables = chosen.by_class.values() or [chosen.coefficients]
    used = dict.fromkeys(term for table in tables for term, value in table.items() if value)
    places = {term: rank.get(owner.get(term, term), len(rank)) for term in used}
    return sorted(places, key=places.__getitem__)


def _equation(context: Context, chosen: MethodResult, terms: list[str], rest: int) -> Paragraph:
    t, products = context.t, []
    for term in terms:
        value = chosen.coefficients[term]
        name = t.name(term) if term in context.digest.status else ("[", t.name(term), "]")
        sign, size = "−" if value < 0 else "+", numbers.number(abs(value), 4)
        products.append(joined(GLUE, (sign, size, "×", Strong(name))))
    more = t("model.more", count=rest) if rest else ""
    start = t("model.left"), "=", numbers.number(chosen.intercept, 4)
    return Paragraph(spaced(*start, *products, more), "equation")


def _by_class(
    context: Context, chosen: MethodResult, terms: list[str], total: int, units: Markup
) -> Figure:
    t = context.t
    classes = list(chosen.by_class)[: None if context.screen else MOST_PRINTED_CLASSES]
    head = heading_row(t("column.term"), *(Cell(t.name(name)) for name in classes))
    intercepts = (numbers.number(chosen.intercepts.get(name)) for name in classes)
    rows = [row(t("model.intercept"), *intercepts)]
    for term in terms:
        values = (numbers.number(chosen.by_class[name][term]) for name in classes)
        rows.append(row(t.name(term), *values))
    missing = total - len(terms) + len(chosen.by_class) - len(classes)
    small_print = note(units, t("page.left_out", count=missing, file="results.json"))
    table = Table((head,), tuple(rows), "snug", (TERMS_WIDTH,))
    return Figure(t("model.by_class"), (table, *small_print), may_break=True)
