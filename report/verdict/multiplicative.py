"""Effects that multiply, as on prices and counts: a log link, fitted by Poisson's equations, which
hold for any amount that cannot be negative (Gourieroux, Monfort and Trognon 1984)."""

import numpy as np

from report.linear.arrays import Matrix, Vector
from report.verdict.adjustment import Adjustment, LinkedAdjustment
from report.verdict.basis import unit_rows
from report.verdict.controls import Controls
from report.verdict.design import OUTCOME, Design

CLEARLY_BETTER = 2
"""In standard errors. Short of it the two fits agree, and a sum is the plainer."""
LEAST_RATIO = 2
"""Between high and low fitted means. Over a narrower range, as of a rating, a product is a sum."""
RIDGE = 0.1
"""In rows. It keeps finite the fit of a level whose amounts are all zero."""


class LogAdjustment(LinkedAdjustment):
    """One step of Newton's method from `start`, the log means of a like fit. From a consistent
    start, one step is as good as all (Le Cam 1956)."""

    def __init__(self, controls: Controls, extra: Matrix | None, start: Vector) -> None:
        design, means = controls.design, np.exp(start)
        self._weigh(controls, extra, means)
        self.unit = design.unit / design.mean / means.mean()
        self.plain_outcome = relative_amounts(design) - means
        self._working = start + self.plain_outcome / means
        self._ceiling = np.log(relative_amounts(design).max())
        self.outcome = self.residuals(self._working[None] / self.unit)[0]

    def predictor(self, errors: Vector) -> Vector:
        return np.asarray(self._working - errors / self.roots * self.unit)

    def mean_and_slope(self, predictor: Vector) -> tuple[Vector, Vector]:
        # Far from the rows that it was fitted on, an exponential runs away.
        mean = self.controls.design.mean * np.exp(np.minimum(predictor, self._ceiling))
        return mean, mean


def relative_amounts(design: Design) -> Vector:
    """The outcome as multiples of its mean."""
    return np.asarray(1 + design.values[OUTCOME][0] * design.unit / design.mean)


def log_means(controls: Controls, extra: Matrix | None = None) -> Vector:
    """Of the relative amounts, fitted on these columns."""
    from sklearn.linear_model import PoissonRegressor

    design = controls.design
    x = np.vstack([design.values[controls.columns], *([] if extra is None else [extra])])
    x = x.T * np.sqrt(design.n)
    model = PoissonRegressor(alpha=RIDGE / design.n, solver="newton-cholesky", tol=1e-5)
    model.fit(x, relative_amounts(design).clip(0))
    return np.asarray(x @ model.coef_ + model.intercept_)


def if_multiplied(controls: Controls) -> Vector | None:
    """The `log_means`, if these columns fit clearly better as factors than as a sum."""
    design = controls.design
    plain = not (design.label or design.lagged or design.wide or design.absorbed.partitions)
    if not plain or design.mean <= 0 or not len(controls.columns):
        return None
    amounts = relative_amounts(design)
    if amounts.min() < -1e-9 or not _bends_upwards(controls):
        return None
    start = log_means(controls)
    if np.ptp(np.quantile(start, [0.05, 0.95])) < np.log(LEAST_RATIO):
        return None
    # Each fit is least squares under the weights 1 ÷ mean, so neither has an advantage.
    roots = np.exp(-start / 2)
    x = np.vstack([np.ones(design.n), design.values[controls.columns]]) * roots
    as_sum = amounts * roots - np.linalg.lstsq(x @ x.T, x @ (amounts * roots))[0] @ x
    gains = as_sum**2 - ((amounts - np.exp(start)) * roots) ** 2
    return start if _is_clearly_positive(gains) else None


def _bends_upwards(controls: Controls) -> bool:
    """Tukey's (1949) test of a sum, which is far cheaper than the other fit."""
    plain, outcome = Adjustment(controls), controls.design.values[OUTCOME]
    square = plain.residuals(unit_rows(controls.fitted(outcome) ** 2))[0]
    return _is_clearly_positive(square * plain.outcome)


def _is_clearly_positive(terms: Vector) -> bool:
    return bool(terms.sum() > CLEARLY_BETTER * np.sqrt(np.sum(terms**2)))
