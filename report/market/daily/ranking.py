"""Ranks a watch-list by evidence of skill, allowing for the number of targets tried."""

from collections.abc import Sequence
from dataclasses import dataclass

from report.market.daily.ledger import Entry


@dataclass(frozen=True)
class Ranked:
    entry: Entry
    q: float
    """The lowest false-discovery rate at which its skill would be accepted."""
    skilled: bool


def rank(entries: Sequence[Entry], tried: int, fdr: float) -> list[Ranked]:
    """Benjamini–Hochberg over `tried` targets; one without a report counts as p = 1."""
    from scipy.stats import false_discovery_control

    ordered = sorted(entries, key=lambda entry: (entry.p, entry.ticker))
    rates = false_discovery_control([entry.p for entry in ordered] + [1.0] * (tried - len(ordered)))
    return [
        Ranked(entry, q, q <= fdr and entry.forecast.skilled)
        for entry, q in zip(ordered, rates.ravel().tolist(), strict=False)
    ]
