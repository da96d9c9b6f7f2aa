"""Paired comparisons of two models' losses on the same unseen rows."""

from dataclasses import dataclass
from math import expm1

import numpy as np
from scipy.special import stdtr, stdtrit

from report.linear.arrays import Index, Mask, Matrix, Vector
from report.results.verdict import Difference
from report.study.dependence import Dependence, dependence
from report.study.study import Study

# One side of a 95% interval, so that "better" and the interval shown beside it always agree.
LEVEL = 0.025


@dataclass(frozen=True)
class PairedTest:
    """Compares predictions for one set of rows."""

    study: Study
    rows: Index
    known: Mask
    """Which of them every model, the baseline too, has a prediction for."""
    dependence: Dependence

    @classmethod
    def on(cls, study: Study, rows: Index, baseline: Matrix) -> "PairedTest":
        known = ~np.isnan(baseline[:, 0])
        return cls(study, rows, known, dependence(study.layout, study.plan.units, rows[known]))

    def losses(self, predicted: Matrix) -> Vector:
        """Each row's, times its weight, so that their plain mean is the weighted one."""
        target, rows = self.study.target, self.rows[self.known]
        weights = target.weights[rows] / (target.weights[rows].mean() if len(rows) else 1)
        return target.losses(predicted[self.known], target.y[rows]) * weights

    def standard_error(self, values: Vector) -> tuple[float, float]:
        """Of the mean of one value a row, with its degrees of freedom."""
        errors = [
            (float(np.sqrt(way.covariance[0, 0] * (1 + 1 / freedom))) / len(values), freedom)
            for way in self.dependence.pieces((values - values.mean())[:, None])
            if (freedom := len(way.sums) / way.overlap - 1) > 0
        ]
        return max(errors, key=lambda e: e[0] * stdtrit(e[1], 1 - LEVEL), default=(np.inf, 1))

    def compare(self, predicted: Matrix, other: Matrix) -> Difference:
        """Diebold and Mariano's test: a paired t test whose variance respects time and groups."""
        own, theirs = self.losses(predicted), self.losses(other)
        if len(own) < 2 or not theirs.any():
            return Difference(gain=None, low=None, high=None, p=1, better=False, worse=False)
        mean, reference = float(np.mean(theirs - own)), float(theirs.mean())
        error, freedom = self.standard_error(theirs - own)
        # Differences of rounding size are no evidence, however regular.
        p = float(stdtr(freedom, -mean / max(error, 1e-6 * reference)))
        # The interval is for the errors' ratio, on a log scale, with the test's own t statistic.
        log_ratio = float(np.log(max(1 - mean / reference, 1e-300)))
        scale = abs(log_ratio / mean) if log_ratio else 1 / reference
        margin = error * scale * float(stdtrit(freedom, 1 - LEVEL))
        power = self.study.target.error_power
        low, gain, high = (-expm1(min(power * (log_ratio + m), 700)) for m in (margin, 0, -margin))
        return Difference(gain=gain, low=low, high=high, p=p, better=p < LEVEL, worse=p > 1 - LEVEL)
