"""The size and shape of a feature's effect, in the user's units."""

from typing import Any

import numpy as np
from scipy.special import expit, stdtrit

from report.analysis.evidence.adjustment import LogisticAdjustment, adjust
from report.analysis.evidence.basis import TESTED_CURVES, curves, unit_rows
from report.analysis.evidence.controls import Controls
from report.analysis.evidence.trial import Court
from report.linear.solvers import Array
from report.methods.exhibits import rounded
from report.results.verdict import Effect, Shape
from report.study.encoding import level_codes
from report.study.study import Study

MOST_LEVELS = 8


class PartialFit:
    """The outcome on one feature's centred columns, once the controls are allowed for.

    Its methods take row numbers, each standing for the feature's value in that row.
    """

    def __init__(self, court: Court, controls: Controls, columns: Array) -> None:
        self._court, self._columns = court, columns
        self._adjusted = adjust(controls, also=columns)
        self._slopes, self._errors = self._adjusted.slopes(columns)
        self._own = self._slopes @ columns

    @property
    def strength(self) -> float:
        return float(np.sum(self._adjusted.residuals(self._own[None]) ** 2))

    def levels(self, rows: Array) -> Array:
        """The average outcome if every row had this value, less the average as it is."""
        return self._moved(self._own[rows])

    def band(self, rows: Array) -> list[tuple[float, float]]:
        margins = self._margins(self._columns[:, rows].T)
        low, high = (rounded(self._moved(self._own[rows] + side * margins)) for side in (-1, 1))
        return list(zip(low, high, strict=True))

    def change(self, ends: Array, stretch: float = 1) -> tuple[float, float, float]:
        """From the first value to the second, between the ends of its 95% interval."""
        middle, step = self._own[ends].mean(), np.diff(self._own[ends])[0]
        margin = self._margins(np.diff(self._columns[:, ends]).T)[0]
        halves = (step + np.array([-margin, 0, margin])) * stretch / 2
        low, change, high = self._moved(middle + halves) - self._moved(middle - halves)
        return low, change, high

    def _moved(self, own: Array) -> Array:
        adjusted = self._adjusted
        if not isinstance(adjusted, LogisticAdjustment):
            return np.asarray(own * self._court.pool.unit)
        rest = adjusted.log_odds - self._own * adjusted.unit
        chances = expit(rest + own[:, None] * adjusted.unit).mean(axis=1)
        return np.asarray(chances - expit(adjusted.log_odds).mean())

    def _margins(self, contrasts: Array) -> Array:
        """Half of each contrast's 95% interval, from the most cautious variance."""
        left, errors = self._adjusted.residuals(self._columns), self._errors
        weights = contrasts @ np.linalg.pinv(left @ left.T, rcond=1e-12, hermitian=True) @ left
        textbook = np.sum(weights**2, axis=1) * (self._adjusted.noise or np.mean(errors**2))
        robust = self._court.dependence.covariances((weights * errors).T)
        variance = np.max([textbook, *(matrix.diagonal() for matrix, _ in robust)], axis=0)
        spare = max(self._adjusted.spare - len(left), 1)
        return np.asarray(stdtrit(spare, 0.975) * np.sqrt(variance * len(errors) / spare))


def estimate_effect(
    study: Study, court: Court, group: int, allowed_for: Array, form: str, shaped: bool
) -> Effect:
    encoder, pool = study.encoder, court.pool
    controls = Controls(pool, allowed_for)

    def terms(feature: int) -> Array:
        return unit_rows(study.matrix[pool.rows, encoder.terms_of(feature)].T)

    # Of a group, the feature that adds most speaks for it; a later one must add clearly more.
    feature, *others = study.groups[group]
    if others:
        members = [feature, *others][:12]
        strengths = [PartialFit(court, controls, terms(member)).strength for member in members]
        feature = members[int(np.argmax(np.array(strengths) >= 0.999 * max(strengths)))]
    name = encoder.features[feature]
    column = study.layout.frame[name].iloc[pool.rows]
    if levels := encoder.levels.get(name):
        codes = level_codes(column, levels)
        fields = _category(PartialFit(court, controls, terms(feature)), codes, levels, shaped)
    else:
        fields = _number(court, controls, column.to_numpy(), terms(feature), form, shaped)
    low, change, high = fields.pop("change")
    return Effect(column=name, change=change, low=low, high=high, outcome=pool.label, **fields)


def _number(
    court: Court, controls: Controls, values: Array, line: Array, form: str, shaped: bool
) -> dict[str, Any]:
    order = np.argsort(values, kind="stable")[: np.sum(~np.isnan(values))]

    def rows_at(shares: list[float] | Array) -> Array:
        picked = order[np.round(np.array(shares) * (len(order) - 1)).astype(int)]
        return np.asarray(picked[np.unique(values[picked], return_index=True)[1]])

    spans = (rows_at([low, 1 - low]) for low in (0.25, 0.05, 0))
    ends = next((span for span in spans if len(span) == 2), order[[0, -1]])
    grid = rows_at(np.linspace(0.05, 0.95, 19))
    grid = grid if len(grid) > 1 else ends
    count = TESTED_CURVES if len(values) >= 200 else 1 + 2 * (len(values) >= 80)
    flexible = np.vstack([line, curves(line, count)[0]])
    fit = PartialFit(court, controls, flexible if form == "curved" else line)

    turns = False
    if form == "curved":
        # A curve is called rising or falling only if it plainly is, from end to end.
        course, (low, change, high) = fit.levels(grid), fit.change(ends)
        turns = low * high <= 0 or (course[-1] - course[0]) * np.sign(change) < 0.7 * np.ptp(course)
        ends = grid[[course.argmin(), course.argmax()]] if turns else ends
    step = np.diff(values[ends])[0]
    start, end = _tidy(values[ends], step)
    change_of = fit.change(ends, (end - start) / step if step and form != "curved" else 1)
    direction = "curved" if turns else "up" if change_of[1] > 0 else "down"

    shape = None
    if shaped and form != "interaction":
        if form != "curved" and len(values) >= 200:
            # The other features may determine the curves, and leave only the line to be seen.
            freer = PartialFit(court, controls, flexible)
            fit = freer if np.ptp(freer.band(grid)) < 2 * np.ptp(fit.band(grid)) else fit
        at = _tidy(values[grid], np.ptp(values[grid]) / 20)
        shape = Shape(at=at, effect=rounded(fit.levels(grid)), band=fit.band(grid))
    direction = "depends" if form == "interaction" else direction
    return {"direction": direction, "start": start, "end": end, "change": change_of, "shape": shape}


def _category(fit: PartialFit, codes: Array, levels: list[str], shaped: bool) -> dict[str, Any]:
    present, rows, counts = np.unique(codes, return_index=True, return_counts=True)
    counts[present < 0] = 0
    # Rare levels are left out: their extremes are noise.
    common = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
    rows = rows[common[: max(2, np.sum(counts[common] >= max(5, 0.01 * len(codes))))]]
    rows = rows[np.argsort(fit.levels(rows), kind="stable")]
    names = [levels[code] for code in codes[rows]]
    shape = (
        Shape(at=names, effect=rounded(fit.levels(rows)), band=fit.band(rows)) if shaped else None
    )
    ends = {"start": names[0], "end": names[-1]}
    return {"direction": "varies", **ends, "change": fit.change(rows[[0, -1]]), "shape": shape}


def _tidy(values: Array, step: float) -> list[float]:
    """Rounded to the third digit of a step."""
    digits = 2 - int(np.floor(np.log10(abs(step) or 1)))
    return [round(value, digits) for value in values.tolist()]
