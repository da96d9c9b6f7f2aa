"""Takes the controls' part out of the outcome and out of any other column."""

import numpy as np
from scipy.special import expit

from report.linear.arrays import Array
from report.linear.logistic import Logistic
from report.verdict.controls import Controls
from report.verdict.design import OUTCOME


class Adjustment:
    """For a quantity, by least squares."""

    noise: float | None = None
    """The variance of the outcome's residual in any one direction, where theory gives it."""

    def __init__(self, controls: Controls) -> None:
        self.controls, self.spare = controls, controls.spare
        self.outcome = self.plain_outcome = self.residuals(controls.design.values[OUTCOME])[0]

    def residuals(self, values: Array) -> Array:
        return self.controls.residuals(values)

    def slopes(self, columns: Array) -> tuple[Array, Array]:
        """The columns' slopes in a fit with the controls, and that fit's residuals."""
        left = self.residuals(columns)
        slopes = np.linalg.lstsq(left.T, self.outcome, rcond=1e-6)[0]
        return slopes, self.outcome - slopes @ left


class LogisticAdjustment(Adjustment):
    """For a class, by a logistic fit. A straight line through 0s and 1s would leave an S-shaped
    error, which any feature that tracks the others could seem to explain.

    `also` are columns to fit beside the controls without being taken out.
    """

    def __init__(self, controls: Controls, also: Array | None = None) -> None:
        design, self.controls, self.spare = controls.design, controls, controls.spare
        known = np.vstack([np.full(design.n, design.n**-0.5), design.values[controls.columns]])
        fitted = known if also is None else np.vstack([known, also])
        y = (design.values[OUTCOME][0] > 0).astype(float)
        # A light ridge, as for one imagined row, keeps a fit that separates the classes finite.
        fit = Logistic(fitted.T * np.sqrt(design.n), y[:, None], exact=False)
        coef = fit.fit(None, 0, 0.25 / design.n, None).coef[:, 0]
        self.log_odds, self._slopes = fit.design @ coef, coef[len(known) :] * np.sqrt(design.n)
        chances = expit(self.log_odds)
        weights = np.maximum(chances * (1 - chances), 1e-9)
        self.separated = weights.mean() < 0.15 * y.var() or weights.sum() < len(known) / 2
        self._roots = np.sqrt(weights / weights.mean())
        self._known = known * self._roots
        self._inverse = np.linalg.pinv(self._known @ self._known.T, rcond=1e-11, hermitian=True)
        self.unit = np.sqrt(design.n * y.var()) / weights.mean()
        """Log odds for one unit of the outcome."""
        self.outcome = self.residuals(((y - chances) / weights / self.unit)[None])[0]
        self.plain_outcome = y - chances
        self.noise = 1 / (weights.mean() * self.unit**2)

    def residuals(self, values: Array) -> Array:
        weighted = values * self._roots
        return np.asarray(weighted - weighted @ self._known.T @ self._inverse @ self._known)

    def slopes(self, columns: Array) -> tuple[Array, Array]:
        return self._slopes / self.unit, self.outcome


def adjust(controls: Controls, also: Array | None = None) -> Adjustment:
    return LogisticAdjustment(controls, also) if controls.design.binary else Adjustment(controls)
