"""The command, the data's hash and the versions that give these numbers again."""

from collections.abc import Iterator

from report.document.blocks import Block, Box, LineBreak, Paragraph, Strong, spaced
from report.document.command import command_line
from report.document.context import Context


def reproduce(context: Context) -> Iterator[Block]:
    t, results = context.t, context.results
    source, provenance = results.data.source, results.provenance
    versions = ", ".join(f"{name} {version}" for name, version in provenance.versions.items())
    hashed = spaced(Strong(t("reproduce.hash")), source.sha256)
    seed = spaced(Strong(t("reproduce.seed")), str(provenance.seed))
    made_with = spaced(Strong(t("reproduce.versions")), versions)
    blocks = (
        Paragraph(t("reproduce.intro", named=source.name, market=results.market)),
        Paragraph(command_line(results), "command"),
        Paragraph((hashed, " · ", seed, LineBreak(), made_with), "note hash"),
    )
    yield Box(blocks, "whole")
