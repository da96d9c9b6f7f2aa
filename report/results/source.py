"""Where the data came from, and what the reader decided on the way."""

from report.results.record import Facts, Record


class Decision(Record):
    code: str
    columns: list[str] = []
    facts: Facts = {}


class Source(Record):
    name: str
    """A file's name without its folder, a sample's name, a ticker, or empty for a DataFrame."""
    sha256: str
    decisions: list[Decision] = []
