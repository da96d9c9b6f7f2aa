"""Finds subtotals by arithmetic alone: the whole column must consist of runs, each with its sum."""

from typing import NamedTuple

import numpy as np

from report.tables.cells import Floats

ROUNDING = 2e-3
"""Published parts are rounded, so they may miss their total by this share."""
MOST_COPIES = 10
"""With this many more totals of one part than of several, the rows merely resemble each other."""


class Run(NamedTuple):
    total: int
    end: int
    parts: int
    """How many parts are not zero."""


def leading_totals(values: Floats, depth: int) -> list[int]:
    """The places of the totals, if each stands before its parts, `depth` levels deep."""
    sums: list[int] = []
    # A total of one part is no evidence, since any row may equal the next.
    copies: list[int] = []
    start = 0
    while start < len(values):
        if not (runs := _runs_from(values, start, depth)) or len(copies) > len(sums) + MOST_COPIES:
            return []
        for run in runs:
            (sums if run.parts > 1 else copies).append(run.total)
        start = runs[0].end
    # Nor is one sum over and over, which a design such as 1, 2, 3 gives.
    different = len(set(values[sums]))
    return sums + copies if different > max(1, len(copies), len(sums) / 2) else []


def _runs_from(values: Floats, start: int, depth: int) -> list[Run]:
    """The run whose total stands at `start`, then the runs within it; or none, if it is no sum."""
    if not values[start] > 0:
        return []
    inner: list[Run] = []
    at, left, parts = start + 1, float(values[start]), 0
    while at < len(values):
        part = float(np.nan_to_num(values[at]))
        if abs(left - part) > abs(left):  # a part brings the sum nearer to the total
            break
        left, parts = left - part, parts + (part != 0)
        if depth == 1:
            at += 1
        elif within := _runs_from(values, at, depth - 1):
            inner += within
            at = within[0].end
        else:
            return []
    return [Run(start, at, parts), *inner] if abs(left) <= ROUNDING * values[start] else []
