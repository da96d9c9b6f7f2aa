"""The size and shape of a feature's effect, in the user's units."""

from typing import Literal

import numpy as np
from scipy.special import stdtrit

from report.analysis.evidence.basis import TESTED_CURVES, curves, unit_rows
from report.analysis.evidence.controls import Controls
from report.analysis.evidence.trial import Court, Trial
from report.linear.solvers import Array
from report.methods.exhibits import rounded
from report.results.verdict import Effect, Shape
from report.study.encoding import level_codes
from report.study.study import Study

MOST_LEVELS = 8
Direction = Literal["up", "down", "curved", "varies", "depends"]


class PartialFit:
    """The outcome on some columns, once the controls are allowed for."""

    def __init__(self, study: Study, court: Court, controls: Controls, columns: Array) -> None:
        y = study.y[court.pool.rows].T
        self.court, self.unit, self.spare = court, study.y_scale, controls.spare - len(columns)
        self.x = controls.residuals(columns - columns.mean(axis=1, keepdims=True))
        left = controls.residuals(y - y.mean(axis=1, keepdims=True))
        self.inverse = np.linalg.pinv(self.x @ self.x.T, rcond=1e-10, hermitian=True)
        self.slopes = self.inverse @ self.x @ left.T
        self.errors = left - self.slopes.T @ self.x

    def changes(self, contrasts: Array) -> Array:
        """For each contrast of the columns' values, the change in each outcome."""
        return np.asarray(contrasts @ self.slopes * self.unit)

    def margins(self, contrasts: Array, outcome: int) -> Array:
        """Half of each change's 95% interval, from the most cautious variance."""
        weights, errors = contrasts @ self.inverse @ self.x, self.errors[outcome]
        textbook = np.sum(weights**2, axis=1) * np.mean(errors**2)
        robust = self.court.dependence.covariances((weights * errors).T)
        variance = np.max([textbook, *(matrix.diagonal() for matrix, _ in robust)], axis=0)
        spare = max(self.spare, 1)
        return np.asarray(
            stdtrit(spare, 0.975) * np.sqrt(variance * len(errors) / spare) * self.unit
        )


def estimate_effect(study: Study, court: Court, group: int, trial: Trial, shaped: bool) -> Effect:
    """Of a group, the feature that adds most speaks for it."""
    encoder, rows = study.encoder, court.pool.rows
    controls = Controls(court.pool, trial.controls)

    def terms(feature: int) -> Array:
        return unit_rows(study.matrix[rows, encoder.terms_of(feature)].T)

    def left_by(feature: int) -> float:
        fit = PartialFit(study, court, controls, terms(feature))
        return float(f"{np.sum(fit.errors**2) / max(fit.spare, 1):.7g}")

    members = study.groups[group]
    feature = min(members, key=left_by) if len(members) > 1 else members[0]
    name = encoder.features[feature]
    if name in encoder.levels:
        return _category(study, court, controls, name, shaped)
    return _number(study, court, controls, name, terms(feature), trial.form, shaped)


def _number(
    study: Study, court: Court, controls: Controls, name: str, line: Array, form: str, shaped: bool
) -> Effect:
    values = study.layout.frame[name].to_numpy()[court.pool.rows]
    order = np.argsort(values, kind="stable")[: np.sum(~np.isnan(values))]

    def rows_at(shares: list[float] | Array) -> Array:
        picked = order[np.round(np.array(shares) * (len(order) - 1)).astype(int)]
        return np.asarray(picked[np.unique(values[picked], return_index=True)[1]])

    spans = (rows_at([low, 1 - low]) for low in (0.25, 0.05, 0))
    ends = next(span for span in spans if len(span) == 2)
    grid = rows_at(np.linspace(0.05, 0.95, 19))
    grid = grid if len(grid) > 1 else ends
    count = TESTED_CURVES if len(values) >= 200 else 1 + 2 * (len(values) >= 80)
    flexible = np.vstack([line, curves(line, count)[0]])
    columns = flexible if form == "curved" else line
    fit = PartialFit(study, court, controls, columns)

    course = fit.changes(columns[:, grid].T)
    outcome = int(np.ptp(course, axis=0).argmax())
    course = course[:, outcome]
    turns = abs(course[-1] - course[0]) < 0.7 * np.ptp(course)
    if turns:
        ends = grid[[course.argmin(), course.argmax()]]
    contrast = (columns[:, ends[1]] - columns[:, ends[0]])[None]
    start, end = _tidy(values[ends], values[ends[1]] - values[ends[0]])
    if form != "curved":
        contrast = contrast * (end - start) / (values[ends[1]] - values[ends[0]])
    change, margin = fit.changes(contrast)[0, outcome], fit.margins(contrast, outcome)[0]

    direction: Direction = "curved" if turns else "up" if change > 0 else "down"
    if form == "interaction":
        direction = "depends"
    shape = None
    if shaped and form != "interaction":
        if form != "curved" and len(values) >= 200:
            fit, columns = PartialFit(study, court, controls, flexible), flexible
        at = _tidy(values[grid], np.ptp(values[grid]) / 20)
        shape = _shape(at, fit, columns[:, grid].T, outcome)
    return _effect(study, name, direction, (start, end), change, margin, outcome, shape)


def _category(study: Study, court: Court, controls: Controls, name: str, shaped: bool) -> Effect:
    levels = study.encoder.levels[name]
    codes = level_codes(study.layout.frame[name], levels)[court.pool.rows]
    dummies = (codes == np.arange(len(levels))[:, None]).astype(float)
    counts = dummies.sum(axis=1)
    fit = PartialFit(study, court, controls, dummies[1:] / np.sqrt(len(codes)))
    # Each level against the average row. Rare levels are left out: their extremes are noise.
    contrasts = (np.eye(len(levels)) - counts / len(codes))[:, 1:] / np.sqrt(len(codes))
    common = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
    common = common[: max(2, np.sum(counts[common] >= max(5, 0.01 * len(codes))))]
    course = fit.changes(contrasts[common])
    outcome = int(np.ptp(course, axis=0).argmax())
    common = common[np.argsort(course[:, outcome], kind="stable")]
    contrast = (contrasts[common[-1]] - contrasts[common[0]])[None]
    change, margin = fit.changes(contrast)[0, outcome], fit.margins(contrast, outcome)[0]
    names = [levels[level] for level in common]
    shape = _shape(names, fit, contrasts[common], outcome) if shaped else None
    return _effect(study, name, "varies", (names[0], names[-1]), change, margin, outcome, shape)


def _tidy(values: Array, step: float) -> list[float]:
    """Rounded to the third digit of a step."""
    digits = 2 - int(np.floor(np.log10(abs(step))))
    return [round(value, digits) for value in values.tolist()]


def _shape(at: list[float] | list[str], fit: PartialFit, contrasts: Array, outcome: int) -> Shape:
    effect, margin = fit.changes(contrasts)[:, outcome], fit.margins(contrasts, outcome)
    band = list(zip(rounded(effect - margin), rounded(effect + margin), strict=True))
    return Shape(at=at, effect=rounded(effect), band=band)


def _effect(
    study: Study,
    name: str,
    direction: Direction,
    ends: tuple[float, float] | tuple[str, str],
    change: float,
    margin: float,
    outcome: int,
    shape: Shape | None,
) -> Effect:
    classes = study.layout.classes
    limit = 1 if classes else np.inf
    low, change, high = np.clip([change - margin, change, change + margin], -limit, limit)
    return Effect(
        column=name,
        direction=direction,
        start=ends[0],
        end=ends[1],
        change=change,
        low=low,
        high=high,
        outcome=classes[outcome - study.y.shape[1]] if classes else None,
        shape=shape,
    )
