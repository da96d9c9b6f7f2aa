"""Takes the controls' part out of the outcome and out of any other column."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit

from report.linear.arrays import Array
from report.linear.logistic import Logistic
from report.study.dependence import Pieces
from report.verdict.controls import Controls
from report.verdict.design import OUTCOME

UNDETERMINED = 1e-9
"""The share of a combination of columns that the controls must leave for it to be estimated."""
RIDGE = 0.25
"""As for one imagined row. It keeps a fit that separates the classes finite."""


class Response(NamedTuple):
    """What a flexible fit is to explain, beside the controls."""

    values: Array
    noise: Array | None = None
    """Each row's variance against the average, where theory gives it."""


class Adjustment:
    """For a quantity, by least squares.

    `extra` are further controls: orthonormal rows, of which the others explain nothing.
    """

    noise: float | None = None
    """The variance of the outcome's residual in any one direction, where theory gives it."""

    def __init__(self, controls: Controls, extra: Array | None = None) -> None:
        self.controls = controls
        self.extra = np.empty((0, controls.design.n)) if extra is None else extra
        self.spare = controls.spare - len(self.extra)
        self.outcome = self.plain_outcome = self.residuals(controls.design.values[OUTCOME])[0]

    def inflation(self, pieces: Pieces, spare: int) -> float:
        """What makes up for the variance that the fit has taken out of the residuals. For sums
        over clusters, the degrees of freedom are counted in clusters."""
        design = self.controls.design
        by_rows = design.n / spare
        if design.clusters is None or len(pieces.sums) != len(design.clusters.sizes):
            return by_rows
        return max(by_rows, len(pieces.sums) / max(len(pieces.sums) - self._cluster_leverage, 1))

    @cached_property
    def _cluster_leverage(self) -> float:
        clusters = self.controls.design.clusters
        extra = np.sum(clusters.between(self.extra) ** 2) if clusters else 0
        return 1 + self.controls.cluster_leverage() + float(extra)

    @property
    def unexplained(self) -> Response:
        return Response(self.controls.design.values[OUTCOME][0])

    def residuals(self, values: Array) -> Array:
        left = self.controls.residuals(values)
        return np.asarray(left - left @ self.extra.T @ self.extra) if len(self.extra) else left

    def slopes(self, left: Array) -> tuple[Array, Array]:
        """Of some columns in a fit with the controls, given their residuals; and that fit's."""
        values, vectors = np.linalg.eigh(left @ left.T)
        known = vectors[:, values > UNDETERMINED]
        slopes = known @ (left @ self.outcome @ known / values[values > UNDETERMINED])
        return slopes, self.outcome - slopes @ left


class LinkedAdjustment(Adjustment, ABC):
    """For a mean that is a curve of the columns' sum, by weighted least squares on that sum."""

    unit: float
    """What the sum moves by for one unit of the outcome."""

    def _weigh(self, controls: Controls, extra: Array | None, weights: Array) -> None:
        self.controls = controls
        self.extra = np.empty((0, controls.design.n)) if extra is None else extra
        self.spare = controls.spare - len(self.extra)
        self.roots = np.sqrt(weights / weights.mean())
        self._known = _with_intercept(controls, extra) * self.roots
        gram = self._known @ self._known.T
        self._root = cho_factor(gram + 1e-11 * np.eye(len(gram)), check_finite=False)

    def residuals(self, values: Array) -> Array:
        weighted = values * self.roots
        slopes = cho_solve(self._root, self._known @ weighted.T, check_finite=False)
        return np.asarray(weighted - slopes.T @ self._known)

    @property
    def unexplained(self) -> Response:
        """On the outcome itself, least squares would spend its terms on the link's curve."""
        return Response(self.plain_outcome, self.roots**2)

    @abstractmethod
    def predictor(self, errors: Array) -> Array:
        """Each row's sum, in the fit that leaves these residuals."""

    @abstractmethod
    def mean_and_slope(self, predictor: Array) -> tuple[Array, Array]:
        """The curve and its derivative, in the target's unit."""


class LogisticAdjustment(LinkedAdjustment):
    """For a class, by a logistic fit. A straight line through 0s and 1s would leave an S-shaped
    error, which any feature that tracks the others could seem to explain.

    `also` are columns to fit beside the controls without being taken out.
    """

    def __init__(self, controls: Controls, extra: Array | None, also: Array | None) -> None:
        design, known = controls.design, _with_intercept(controls, extra)
        fitted = known if also is None else np.vstack([known, also])
        y = (design.values[OUTCOME][0] > 0).astype(float)
        fit = Logistic(fitted.T * np.sqrt(design.n), y[:, None], exact=False)
        coef = fit.fit(None, 0, RIDGE / design.n, None).coef[:, 0]
        self._fit, self._coef = fit, coef
        self._log_odds, self._slopes = fit.design @ coef, coef[len(known) :] * np.sqrt(design.n)
        chances = expit(self._log_odds)
        weights = np.maximum(chances * (1 - chances), 1e-9)
        self.separated = weights.mean() < 0.15 * y.var() or weights.sum() < len(known) / 2
        self._information = float(weights.sum())
        self._weigh(controls, extra, weights)
        self.unit = np.sqrt(design.n * y.var()) / weights.mean()
        self.outcome = self.residuals(((y - chances) / weights / self.unit)[None])[0]
        self.plain_outcome = y - chances
        self.noise = 1 / (weights.mean() * self.unit**2)

    def slopes(self, left: Array) -> tuple[Array, Array]:
        return self._slopes / self.unit, self.outcome

    def predictor(self, errors: Array) -> Array:
        return np.asarray(self._log_odds)

    def mean_and_slope(self, predictor: Array) -> tuple[Array, Array]:
        chances = expit(predictor)
        return chances, chances * (1 - chances)

    @cached_property
    def _crowding(self) -> float:
        """The likelihood ratio runs high by about the controls' effective number over the rows'
        worth, where a row with even chances is worth one (Sur, Chen and Candès 2019)."""
        hessian = self._known @ self._known.T * self._information
        controls = np.trace(np.linalg.solve(hessian + RIDGE * np.eye(len(hessian)), hessian))
        return float(1 + controls / (4 * self._information))

    def likelihood_ratio(self, residuals: Array) -> float:
        """The χ² for adding the columns of which these are the residuals."""
        fit, coef = self._fit, self._coef
        columns = (residuals / self.roots).T * np.sqrt(fit.n)
        wider = Logistic(np.c_[fit.design, columns], fit.y, exact=False)
        start = np.append(coef, np.zeros(len(residuals)))[:, None]
        found = wider.fit(None, 0, RIDGE / fit.n, start).coef
        return max(0, _penalised(wider, start) - _penalised(wider, found)) / self._crowding


def _with_intercept(controls: Controls, extra: Array | None) -> Array:
    design, more = controls.design, [] if extra is None else [extra]
    return np.vstack([np.full(design.n, design.n**-0.5), design.values[controls.columns], *more])


def _penalised(fit: Logistic, coef: Array) -> float:
    return float(fit.deviance(coef) + RIDGE * np.sum(coef[1:] ** 2))


def adjust(controls: Controls, extra: Array | None = None, also: Array | None = None) -> Adjustment:
    if controls.design.logistic:
        return LogisticAdjustment(controls, extra, also)
    return Adjustment(controls, extra)
