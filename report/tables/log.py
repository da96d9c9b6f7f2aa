"""The record of what the reader decided."""

from dataclasses import dataclass, field

from report.results.record import Facts
from report.results.source import Decision

MOST_MARKS = 8


@dataclass
class _Entry:
    columns: list[str] = field(default_factory=list)
    count: int = 0
    marks: set[str] = field(default_factory=set)


class Log:
    """Gathers decisions; the same one taken in many columns is kept once, with summed counts."""

    def __init__(self) -> None:
        self._entries: dict[tuple[str, tuple[tuple[str, str | int], ...]], _Entry] = {}

    def note(
        self,
        code: str,
        column: str | None = None,
        *,
        count: int | None = None,
        marks: frozenset[str] = frozenset(),
        **facts: str | int,
    ) -> None:
        """Record a decision, unless it touched nothing. Reports are forwarded: pass no cell."""
        if count == 0:
            return
        entry = self._entries.setdefault((code, tuple(facts.items())), _Entry())
        entry.count += int(count or 0)
        entry.marks |= marks
        if column is not None:
            entry.columns.append(column)

    def adopt(self, other: "Log") -> None:
        for key, theirs in other._entries.items():
            entry = self._entries.setdefault(key, _Entry())
            entry.columns += theirs.columns
            entry.count += theirs.count
            entry.marks |= theirs.marks

    def decisions(self) -> list[Decision]:
        decisions = []
        for (code, given), entry in self._entries.items():
            facts: Facts = dict(given)
            if entry.count:
                facts["count"] = entry.count
            if entry.marks:
                facts["marks"] = sorted(entry.marks)[:MOST_MARKS]
            columns = list(dict.fromkeys(entry.columns))
            decisions.append(Decision(code=code, columns=columns, facts=facts))
        return decisions
