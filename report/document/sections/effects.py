"""The charts of the confirmed effects that page one had no room for."""

from collections.abc import Iterator

from report.document.blocks import Block, Paragraph
from report.document.context import Context
from report.document.figures.shapes import shapes


def effects(context: Context, shown_before: int) -> Iterator[Block]:
    digest = context.digest
    if left := digest.charted[shown_before:]:
        counts = {"shown": len(digest.charted), "confirmed": len(digest.confirmed)}
        yield Paragraph(context.t("effects.intro", earlier=shown_before, **counts), "lead-in")
        yield from shapes(context, left)
