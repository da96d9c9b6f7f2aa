"""Keeps score: sums up how the settled forecasts did."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from report.market.daily.ledger import Entry
from report.results.market import Changes, Track


def track_record(entries: Sequence[Entry]) -> dict[Literal["live", "backfilled"], Track]:
    settled = [entry for entry in entries if entry.outcome is not None]
    kinds: dict[Literal["live", "backfilled"], bool] = {"live": True, "backfilled": False}
    return {
        kind: _track(chosen)
        for kind, live in kinds.items()
        if (chosen := [entry for entry in settled if entry.live == live])
    }


def changes(previous: Entry, confirmed: Sequence[str]) -> Changes:
    return Changes(
        since=previous.forecast.session,
        entered=[name for name in confirmed if name not in previous.confirmed],
        left=[name for name in previous.confirmed if name not in confirmed],
    )


def _track(entries: Sequence[Entry]) -> Track:
    errors, moves, calls, covered = [], [], [], 0
    for entry in entries:
        forecast, close = entry.forecast, entry.outcome
        assert close is not None
        errors.append(100 * (close - forecast.value) / forecast.base)
        moves.append(100 * (close - forecast.base) / forecast.base)
        covered += forecast.low <= close <= forecast.high
        lean = forecast.value - forecast.base
        if forecast.probability_up is not None:
            lean = forecast.probability_up - 0.5
        if lean and moves[-1]:
            calls.append(lean * moves[-1] > 0)
    return Track(
        forecasts=len(entries),
        error=math.sqrt(fmean(error**2 for error in errors)),
        no_change_error=math.sqrt(fmean(move**2 for move in moves)),
        calls=len(calls),
        hits=sum(calls),
        covered=covered,
    )
