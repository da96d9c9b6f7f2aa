"""How the methods were judged, and how each did."""

from collections.abc import Iterator

from report.document.blocks import Block, Paragraph, spaced
from report.document.context import Context
from report.document.figures.gains import gains
from report.document.figures.scores import scores


def comparison(context: Context, with_gains: bool) -> Iterator[Block]:
    results, t = context.results, context.t
    design = t("comparison.design", **dict(results.split))
    yield Paragraph(spaced(design, t(f"baseline.{results.baseline.name}.about")), "lead-in")
    if with_gains:
        yield gains(context)
    yield scores(context)
