"""What the checks found, and what to do about it."""

from collections import defaultdict
from collections.abc import Iterator

from report.document import sentences
from report.document.blocks import Block, Box, LineBreak, Paragraph, Strong, joined, spaced
from report.document.context import Context
from report.results.verdict import Finding

MOST_PRINTED_ALIKE = 5


def checks(context: Context) -> Iterator[Block]:
    findings, warnings = context.results.findings, len(context.digest.warnings)
    intro = context.t("checks.intro", warnings=warnings, notes=len(findings) - warnings)
    yield Paragraph(intro, "lead-in")
    # Findings that say the same of different columns share a box.
    alike = defaultdict(list)
    for found in findings:
        alike[found.severity, sentences.finding(context, found, "title")].append(found)
    yield from (_box(context, group) for group in alike.values())


def _box(context: Context, alike: list[Finding]) -> Box:
    t, first = context.t, alike[0]
    shown = alike if context.screen else alike[:MOST_PRINTED_ALIKE]
    title = Strong(sentences.finding(context, first, "title"))
    texts = (sentences.finding(context, found, "text") for found in shown)
    body = joined(LineBreak() if len(alike) > 1 else " ", (title, *texts))
    left_out = len(alike) - len(shown)
    blocks = [Paragraph(spaced(body, t("checks.more", count=left_out) if left_out else ""))]
    if advice := sentences.finding(context, first, "advice"):
        blocks.append(Paragraph(spaced(t("checks.advice"), advice), "soft"))
    return Box(tuple(blocks), "warning" if first.severity == "warning" else "remark")
