"""Chooses the two values between which an effect is stated, and the points of its chart."""

from dataclasses import dataclass
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from report.linear.arrays import Index, Vector
from report.results.exhibits import rounded
from report.results.verdict import Shape
from report.study.encoding import MISSING, OTHER
from report.verdict.bins import cell_means
from report.verdict.partial import Estimates, PartialFit

MOST_CHARTED_LEVELS = 12
FEWEST_IN_LEVEL, RAREST_LEVEL = 5, 0.01
"""The extremes of rarer levels are noise."""
MOST_WHOLE_LEVELS, ROWS_PER_WHOLE_LEVEL = 31, 15
"""A number with so few, well-filled values, such as the hour, gets an estimate for each."""
GRID = np.linspace(0.05, 0.95, 19)
FEWEST_RAW_POINTS, ROWS_A_RAW_POINT = 4, 100
SETBACK = 0.3
"""A curve turns if it goes back by more than this share of its range."""

Fields = dict[str, Any]
"""Of an `Effect`."""


@dataclass(frozen=True)
class Request:
    observed: Vector
    """The outcome, in the target's unit."""
    weights: Vector
    """What each row counts for where quantiles are taken."""
    form: str
    shaped: bool = False
    rivals: float = 1
    """How many others the feature was picked among."""
    multiply: bool = False
    curves: bool = True


def whole_levels(values: Vector) -> Vector:
    """A number's values, if it has few and all are well filled; or else none."""
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    whole = len(levels) <= MOST_WHOLE_LEVELS and (counts >= ROWS_PER_WHOLE_LEVEL).all()
    return levels if whole else levels[:0]


def usual_margin(fit: PartialFit, values: Vector) -> float:
    """Of the change from quartile to quartile. It is infinite if that cannot be estimated."""
    change = fit.unshrunk(_quartiles(values, np.ones(len(values)))).between(0, 1)
    return float(fit.margins(change)[0]) if change.identified else np.inf


def of_values(fit: PartialFit, values: Vector, request: Request) -> Fields | None:
    """From quartile to quartile; or if it surely turns, from its lowest point to its highest."""
    if np.isnan(values).all():
        return None
    ends, grid = _quartiles(values, request.weights), _grid(values, request.weights)
    at_ends, rivals = fit.at(ends), request.rivals
    change = at_ends.between(0, 1)
    if not change.identified or values[ends[0]] == values[ends[1]]:
        return None
    course = fit.at(grid) if request.shaped or request.form == "curved" else None
    if course is not None and not course.between(0, -1).identified:
        course = None
    direction = "up" if change.values[0] > 0 else "down"
    if course is not None and request.form == "curved" and _turns(fit, course, change):
        lowest, highest = int(course.values.argmin()), int(course.values.argmax())
        swing, picks = course.between(lowest, highest), rivals * comb(len(grid), 2)
        if swing.values[0] > fit.margins(swing, picks)[0]:
            ends, change, direction, rivals = grid[[lowest, highest]], swing, "curved", picks
            at_ends = course.take(np.array([lowest, highest]))
    start, end = _tidy(values[ends], np.ptp(values[ends]))
    fields = _interval(fit, change, rivals) | {"start": start, "end": end}
    if request.multiply:
        fields["relative"] = _relative(at_ends.values, request)
    tails = (values <= values[ends[0]], values >= values[ends[1]])
    if direction != "curved" and min(map(np.sum, tails)) >= FEWEST_IN_LEVEL:
        fields["raw"] = tuple(request.observed[tail].mean() for tail in tails)
    if request.form == "interaction":
        return fields | {"direction": "depends"}
    if course is not None and request.shaped:
        at, nearest = _tidy(values[grid], np.ptp(values[ends])), _raw_points(values, values[grid])
        fields["shape"] = _shape(fit, course, at, request.observed, nearest)
    return fields | {"direction": direction}


def of_step(fit: PartialFit, values: Vector, steps: Vector) -> Fields | None:
    """A series' slope is learned from its changes, so it is stated for a typical change."""
    moves = np.abs(steps[np.nan_to_num(steps) != 0])
    step = float(np.median(moves)) if len(moves) else float(np.nanstd(values))
    middle = float(np.nanquantile(values, 0.5, method="lower"))
    middle -= step * (middle == np.nanmax(values))
    start, end = _tidy(np.array([middle, middle + step]), step)
    rows = np.array([np.nanargmin(np.abs(values - at)) for at in (start, end)])
    rows = rows if np.ptp(values[rows]) else np.array([np.nanargmin(values), np.nanargmax(values)])
    change = fit.at(rows).between(0, 1)
    if not change.identified:
        return None
    stretch = (end - start) / (np.ptp(values[rows]) or 1)
    fields = {key: value * stretch for key, value in _interval(fit, change).items()}
    return fields | {
        "direction": "up" if fields["change"] > 0 else "down",
        "start": start,
        "end": end,
    }


def of_levels(fit: PartialFit, codes: Index, names: list[str], request: Request) -> Fields | None:
    """From the lowest well-filled level to the highest, of those that can be compared."""
    present, rows, counts = np.unique(codes, return_index=True, return_counts=True)
    counts[present < 0] = 0
    common = np.argsort(-counts, kind="stable")
    common = common[: max(2, np.sum(counts >= max(FEWEST_IN_LEVEL, RAREST_LEVEL * len(codes))))]
    estimates = fit.at(rows[common])
    comparable = _comparable(estimates, counts[common])
    if len(comparable) < 2:
        return None
    order = comparable[np.argsort(estimates.values[comparable], kind="stable")]
    levels, rivals = [names[code] for code in present[common]], request.rivals * comb(len(order), 2)
    start, end = _two_levels(fit, estimates, order, levels, rivals)
    fields = _interval(fit, estimates.between(start, end), rivals)
    if request.multiply:
        fields["relative"] = _relative(estimates.values[[start, end]], request)
    if len(order) > MOST_CHARTED_LEVELS:
        order = np.r_[order[: MOST_CHARTED_LEVELS // 2], order[-MOST_CHARTED_LEVELS // 2 :]]
    shown = [levels[at] for at in order]
    if request.shaped:
        places = pd.Index(present[common[order]]).get_indexer(pd.Index(codes))
        shape = _shape(fit, estimates.take(order), shown, request.observed, places)
        fields["shape"] = shape.model_copy(update={"omitted": len(names) - len(shown)})
    return fields | {"direction": "varies", "start": levels[start], "end": levels[end]}


def _two_levels(
    fit: PartialFit, estimates: Estimates, order: Index, levels: list[str], rivals: float
) -> tuple[int, int]:
    """The lowest and highest real level. Only if they differ by nothing clear, and gaps or pooled
    levels do, are those set against the commonest real one."""

    def is_clear(start: int, end: int) -> bool:
        change = estimates.between(start, end)
        return bool(abs(change.values[0]) > fit.margins(change, rivals)[0])

    real = [at for at in order.tolist() if levels[at] not in (MISSING, OTHER)]
    if not real:
        return int(order[0]), int(order[-1])
    if len(real) == len(order) or (len(real) > 1 and is_clear(real[0], real[-1])):
        return real[0], real[-1]
    gaps = np.abs(estimates.values - estimates.values[min(real)])
    furthest = max((at for at in order.tolist() if at not in real), key=gaps.__getitem__)
    if len(real) == 1 or is_clear(min(real), furthest):
        return min(real), furthest
    return real[0], real[-1]


def _comparable(estimates: Estimates, counts: Index) -> Index:
    """The levels that differ only in ways the data can estimate. Another column may determine a
    level, as "no phone" does "no second line"; of such sets, the one with most rows."""
    gaps = np.abs(estimates.unknowable[:, None] - estimates.unknowable).max(axis=2, initial=0)
    alike = gaps < 1e-4
    return np.flatnonzero(alike[np.argmax((alike @ counts) * (alike.sum(axis=1) > 1))])


def _interval(fit: PartialFit, change: Estimates, rivals: float = 1) -> Fields:
    size, margin = float(change.values[0]), float(fit.margins(change, rivals)[0])
    return {"low": size - margin, "change": size, "high": size + margin}


def _relative(departures: Vector, request: Request) -> float | None:
    """The last mean against the first, where they are given against the average."""
    start, end = (request.observed.mean() + departures)[[0, -1]]
    return float(end / start - 1) if start > 0 else None


def _shape(fit: PartialFit, course: Estimates, at: Any, observed: Vector, points: Index) -> Shape:
    """`points` has each row's place in `at`, or -1."""
    margins = fit.margins(course)
    band = zip(rounded(course.values - margins), rounded(course.values + margins), strict=True)
    return Shape(
        at=at,
        effect=rounded(course.values),
        band=list(band),
        average=float(observed.mean()),
        raw=[*rounded(cell_means(points, observed, len(at), FEWEST_IN_LEVEL))],
    )


def _raw_points(values: Vector, grid: Vector) -> Index:
    """For plain averages, each value's point of the grid. A small table uses only some points."""
    count = max(FEWEST_RAW_POINTS, len(values) // ROWS_A_RAW_POINT)
    if count >= len(grid) or len(whole_levels(values)):
        return _nearest(values, grid)
    used = ((np.arange(count) + 0.5) * len(grid) / count).astype(int)
    return np.asarray(np.append(used, -1)[_nearest(values, grid[used])])


def _nearest(values: Vector, grid: Vector) -> Index:
    """Each value's nearest point; -1 for gaps, and beyond half a step past either end."""
    steps = np.diff(grid)
    edges = np.r_[grid[0] - steps[0] / 2, grid[:-1] + steps / 2, grid[-1] + steps[-1] / 2]
    places = np.searchsorted(edges, values) - 1
    return np.where(places < len(grid), places, -1)


def _turns(fit: PartialFit, course: Estimates, change: Estimates) -> bool:
    """A curve is called rising or falling only if it plainly is, from end to end."""
    rising = course.values * np.sign(change.values[0])
    setback = np.max(np.maximum.accumulate(rising) - rising)
    unclear = abs(change.values[0]) <= fit.margins(change)[0]
    return bool(np.ptp(course.values) and (unclear or setback > SETBACK * np.ptp(course.values)))


def _rows_at(values: Vector, weights: Vector, shares: Vector) -> Index:
    """Rows whose values are these quantiles, each value once."""
    order = np.argsort(values, kind="stable")[: np.sum(~np.isnan(values))]
    middles = np.cumsum(weights[order]) - weights[order] / 2
    places = np.interp(middles[0] + shares * np.ptp(middles), middles, np.arange(len(order)))
    picked = order[np.round(places.round(6)).astype(int)]
    return np.asarray(picked[np.unique(values[picked], return_index=True)[1]])


def _quartiles(values: Vector, weights: Vector) -> Index:
    """Where they agree, a wider pair; and where that does too, as for a rare flag, the usual
    value and the median of the others."""
    for low in (0.25, 0.05):
        ends = _rows_at(values, weights, np.array([low, 1 - low]))
        if len(ends) == 2:
            return ends
    unusual = np.where(values == values[ends[0]], np.nan, values)
    if np.isnan(unusual).all():
        return ends[[0, 0]]
    ends = np.append(ends, _rows_at(unusual, weights, np.array([0.5])))
    return np.asarray(ends[np.argsort(values[ends])])


def _grid(values: Vector, weights: Vector) -> Index:
    if len(levels := whole_levels(values)):
        return np.array([np.argmax(values == level) for level in levels])
    grid = _rows_at(values, weights, GRID)
    return grid if len(grid) > 1 else _quartiles(values, weights)


def _tidy(values: Vector, step: float | np.floating) -> list[float]:
    """Rounded to the fourth digit of a step."""
    digits = 3 - int(np.floor(np.log10(abs(float(step)) or 1)))
    return [round(value, digits) for value in values.tolist()]
