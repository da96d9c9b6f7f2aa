"""Shares out what is left of page one below the words. It knows only heights, in pixels."""

from collections.abc import Iterable
from dataclasses import dataclass

from report.document.leaders import ByStatus, in_order

CONFIRMED_BEFORE_CHARTS = 4
"""No chart may push one of this many leading confirmed variables off the page."""
ROOMY_PADDING = 4.5
"""What a row of the table grows by where the page has room to spare."""
MOST_GROWTH = 60
"""What the charts may grow by before they outweigh the table."""


@dataclass(frozen=True)
class Candidate:
    """One choice of rows for the table of verdicts."""

    leaders: ByStatus
    height: float


@dataclass(frozen=True)
class Wishes:
    """What the page would show below the table, given room."""

    confirmed: int
    shapes: int
    shapes_height: float
    gains: bool
    gains_height: float


@dataclass(frozen=True)
class Plan:
    leaders: ByStatus
    shapes: int
    """How many effects are charted."""
    gains: bool
    """Whether the methods' gains are."""
    roomy: bool
    growth: int
    """What the effects' charts grow by, to fill the page."""


def plan_page(room: float, candidates: Iterable[Candidate], wishes: Wishes) -> Plan:
    """`candidates` grow in length. The first is taken even if it runs over."""
    table = _longest_table(room, candidates, wishes)
    spare = room - table.height

    shapes = wishes.shapes if spare >= wishes.shapes_height else 0
    if shapes:
        spare -= wishes.shapes_height
    gains = wishes.gains and spare >= wishes.gains_height
    if gains:
        spare -= wishes.gains_height
    padding = ROOMY_PADDING * len(in_order(table.leaders))
    roomy = spare > padding
    if roomy:
        spare -= padding
    return Plan(table.leaders, shapes, gains, roomy, growth=int(min(spare, MOST_GROWTH)))


def _longest_table(room: float, candidates: Iterable[Candidate], wishes: Wishes) -> Candidate:
    """Adds rows until they would run over, or take the place of a chart that still fits."""
    longer = iter(candidates)
    table = next(longer)
    for candidate in longer:
        chart = _chart_before_more_rows(table, wishes)
        reserved = chart if table.height + chart <= room else 0
        if candidate.height + reserved > room:
            break
        table = candidate
    return table


def _chart_before_more_rows(table: Candidate, wishes: Wishes) -> float:
    """The height of the chart that says more than further rows would, or 0."""
    if not wishes.confirmed:
        return wishes.gains_height if wishes.gains else 0
    leading = min(wishes.confirmed, CONFIRMED_BEFORE_CHARTS)
    shown = len(table.leaders["confirmed"]) >= leading
    return wishes.shapes_height if wishes.shapes and shown else 0
