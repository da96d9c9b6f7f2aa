"""The size and shape of a feature's effect, in the user's units."""

from typing import Any

import numpy as np
from scipy.special import expit, stdtrit

from report.linear.arrays import Array
from report.results.exhibits import rounded
from report.results.verdict import Effect, Shape
from report.study.encoding import MISSING, OTHER, level_codes
from report.study.study import Study
from report.verdict.adjustment import Adjustment, LogisticAdjustment, adjust
from report.verdict.basis import TESTED_CURVES, curves, unit_rows
from report.verdict.conditional import NuisanceModel
from report.verdict.controls import Controls

MOST_LEVELS = 12


class PartialFit:
    """The outcome on one feature's centred columns, once the controls are allowed for.

    Its methods take row numbers, each standing for the feature's value in that row.
    """

    def __init__(self, nuisance: NuisanceModel, controls: Controls, columns: Array) -> None:
        self._court, self._columns = nuisance, columns
        self._adjusted = adjust(controls, also=columns)
        if isinstance(self._adjusted, LogisticAdjustment) and self._adjusted.separated:
            self._adjusted = Adjustment(controls)  # log odds have no finite estimate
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
            return np.asarray(own * self._court.design.unit)
        rest = adjusted.log_odds - self._own * adjusted.unit
        chances = expit(rest + own[:, None] * adjusted.unit).mean(axis=1)
        return np.asarray(chances - expit(adjusted.log_odds).mean())

    def _margins(self, contrasts: Array) -> Array:
        """Half of each contrast's 95% interval, from the most cautious variance."""
        left, errors = self._adjusted.residuals(self._columns), self._errors
        weights = contrasts @ np.linalg.pinv(left @ left.T, rcond=1e-12, hermitian=True) @ left
        textbook = np.sum(weights**2, axis=1) * (self._adjusted.noise or np.mean(errors**2))
        robust = self._court.dependence.pieces((weights * errors).T)
        variance = np.max([textbook, *(way.covariance.diagonal() for way in robust)], axis=0)
        spare = max(self._adjusted.spare - len(left), 1)
        return np.asarray(stdtrit(spare, 0.975) * np.sqrt(variance * len(errors) / spare))


def estimate_effect(
    study: Study, nuisance: NuisanceModel, group: int, allowed_for: Array, form: str, shaped: bool
) -> Effect | None:
    """None where the controls fix the feature's value."""
    encoder, design = study.encoder, nuisance.design
    controls = Controls(design, allowed_for)

    def terms(feature: int) -> Array:
        return unit_rows(design.terms[encoder.terms_of(feature)])

    # Of a group, the feature that adds most speaks for it; a later one must add clearly more.
    feature, *others = study.groups[group]
    if others:
        members = [feature, *others][:30]
        strengths = [PartialFit(nuisance, controls, terms(member)).strength for member in members]
        feature = members[int(np.argmax(np.array(strengths) >= 0.999 * max(strengths)))]
    if np.sum(controls.residuals(terms(feature)) ** 2) < 1e-6:
        return None
    name = encoder.features[feature]
    column = study.layout.frame[name].iloc[design.rows]
    if levels := encoder.levels.get(name):
        codes = level_codes(column, levels)
        fit = PartialFit(nuisance, controls, terms(feature))
        fields = _category(fit, codes, encoder.level_names[name], shaped)
    elif blank := _blank_matters_more(nuisance, controls, column.isna().to_numpy(), terms(feature)):
        fields = _category(blank, column.isna().to_numpy(dtype=int), [OTHER, MISSING], shaped)
    elif design.lagged:
        steps = (
            column.to_numpy()
            - study.layout.frame[name].to_numpy()[study.layout.previous[design.rows]]
        )
        fields = _step(PartialFit(nuisance, controls, terms(feature)), column.to_numpy(), steps)
    else:
        fields = _number(nuisance, controls, column.to_numpy(), terms(feature), form, shaped)
    limit = 1 if design.binary else np.inf
    low, change, high = np.clip(fields.pop("change"), -limit, limit)
    return Effect(column=name, change=change, low=low, high=high, outcome=design.label, **fields)


def _blank_matters_more(
    nuisance: NuisanceModel, controls: Controls, blank: Array, line: Array
) -> PartialFit | None:
    """The fit on being blank, if that explains more than the number's value does."""
    if not 5 <= blank.sum() <= len(blank) - 5:
        return None
    gap = unit_rows(blank[None].astype(float))
    fit = PartialFit(nuisance, controls, gap)
    both = PartialFit(nuisance, controls, np.vstack([gap, line, curves(line, TESTED_CURVES)[0]]))
    return fit if fit.strength > both.strength / 2 else None


def _number(
    nuisance: NuisanceModel, controls: Controls, values: Array, line: Array, form: str, shaped: bool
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
    fit = PartialFit(nuisance, controls, flexible if form == "curved" else line)

    turns = False
    if form == "curved":
        # A curve is called rising or falling only if it plainly is, from end to end.
        course, (low, change, high) = fit.levels(grid), fit.change(ends)
        rising = course * np.sign(change)
        setback = np.max(np.maximum.accumulate(rising) - rising)
        turns = low * high <= 0 or setback > 0.3 * np.ptp(course)
        ends = grid[[course.argmin(), course.argmax()]] if turns else ends
    step = np.diff(values[ends])[0]
    start, end = _tidy(values[ends], step)
    change_of = fit.change(ends, (end - start) / step if step and form != "curved" else 1)
    direction = "curved" if turns else "up" if change_of[1] > 0 else "down"

    shape = None
    if shaped and form != "interaction":
        if form != "curved" and len(values) >= 200:
            # The other features may determine the curves, and leave only the line to be seen.
            freer = PartialFit(nuisance, controls, flexible)
            fit = freer if np.ptp(freer.band(grid)) < 2 * np.ptp(fit.band(grid)) else fit
        at = _tidy(values[grid], np.ptp(values[grid]) / 20)
        shape = Shape(at=at, effect=rounded(fit.levels(grid)), band=fit.band(grid))
    direction = "depends" if form == "interaction" else direction
    return {"direction": direction, "start": start, "end": end, "change": change_of, "shape": shape}


def _step(fit: PartialFit, values: Array, steps: Array) -> dict[str, Any]:
    """A series' slope is learned from its changes, so it is stated for a typical change."""
    moves = np.abs(steps[np.nan_to_num(steps) != 0])
    step = float(np.median(moves)) if len(moves) else float(np.nanstd(values))
    middle = np.nanquantile(values, 0.5, method="lower")
    middle -= step * (middle == np.nanmax(values))
    start, end = _tidy(np.array([middle, middle + step]), step)
    ends = np.array([np.nanargmin(values), np.nanargmax(values)])
    change = fit.change(ends, (end - start) / (np.diff(values[ends])[0] or 1))
    direction = "up" if change[1] > 0 else "down"
    return {"direction": direction, "start": start, "end": end, "change": change}


def _category(fit: PartialFit, codes: Array, levels: list[str], shaped: bool) -> dict[str, Any]:
    present, rows, counts = np.unique(codes, return_index=True, return_counts=True)
    counts[present < 0] = 0
    # Rare levels are left out: their extremes are noise.
    common = np.argsort(-counts, kind="stable")
    rows = rows[common[: max(2, np.sum(counts >= max(5, 0.01 * len(codes))))]]
    rows = rows[np.argsort(fit.levels(rows), kind="stable")]
    if len(rows) > MOST_LEVELS:
        rows = np.r_[rows[: MOST_LEVELS // 2], rows[-MOST_LEVELS // 2 :]]
    names, shape = [levels[code] for code in codes[rows]], None
    if shaped:
        effects, omitted = rounded(fit.levels(rows)), len(levels) - len(rows)
        shape = Shape(at=names, effect=effects, band=fit.band(rows), omitted=omitted)
    ends = {"start": names[0], "end": names[-1]}
    return {"direction": "varies", **ends, "change": fit.change(rows[[0, -1]]), "shape": shape}


def _tidy(values: Array, step: float) -> list[float]:
    """Rounded to the third digit of a step."""
    digits = 2 - int(np.floor(np.log10(abs(step) or 1)))
    return [round(value, digits) for value in values.tolist()]
