"""The evidence for each variable, and which methods kept it."""

from collections.abc import Iterator

from report.document.blocks import Block, Paragraph
from report.document.context import Context
from report.document.figures.evidence import evidence_table
from report.document.figures.selections import selections
from report.document.leaders import in_order, leaders
from report.results.verdict import Evidence

FEWEST_PRINTED, MOST_PRINTED = 11, 16
WITHOUT_EVIDENCE = 4
"""Paper spends few rows on variables of which there is nothing to say."""


def features(context: Context) -> Iterator[Block]:
    verdict = context.results.verdict
    intro = context.t(
        "features.intro",
        fdr=verdict.fdr,
        rows=verdict.rows,
        sampled=context.digest.sampled,
        lagged=verdict.lagged,
    )
    shown = verdict.features if context.screen else _printed(context)
    yield Paragraph(intro, "lead-in")
    yield evidence_table(context, shown)
    if context.digest.ran:
        yield selections(context, shown)


def _printed(context: Context) -> list[Evidence]:
    by_status = context.digest.by_status
    wanted = len(by_status["confirmed"]) + len(by_status["uncertain"]) + WITHOUT_EVIDENCE
    return in_order(leaders(by_status, min(max(wanted, FEWEST_PRINTED), MOST_PRINTED)))
