"""Ranks a watch-list by evidence of skill, allowing for the number of targets tried."""

from collections.abc import Sequence
from dataclasses import dataclass

from report.daily.ledger import Entry


@dataclass(frozen=True)
class Ranked:
    entry: Entry
    q: float
    """The lowest false-discovery rate at which its skill would be accepted."""
    skilled: bool


def rank(entries: Sequence[Entry], tried: int, fdr: float) -> list[Ranked]:
    """Benjamini–Hochberg over `tried` targets; one without a report counts as p = 1."""
    ordered = sorted(entries, key=lambda entry: (entry.p, entry.ticker))
    ranked, q = [], 1.0
    for place, entry in reversed(list(enumerate(ordered, start=1))):
        q = min(q, entry.p * max(tried, len(entries)) / place)
        ranked.append(Ranked(entry, q, q <= fdr and entry.forecast.method != "baseline"))
    return ranked[::-1]
