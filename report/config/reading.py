"""`[read]`: overrides for each decision of the file reader."""

from report.config.section import Section


class ReadOptions(Section):
    encoding: str | None = None
    sheet: str | None = None
