"""Paired comparisons of models on the same unseen rows, and the choice of one to recommend."""

from dataclasses import dataclass
from math import expm1

import numpy as np
from scipy.special import stdtr, stdtrit

from report.analysis.dependence import Dependence, dependence
from report.linear.solvers import Array
from report.results.verdict import Difference
from report.study.sample import row_losses
from report.study.study import Study

# One side of a 95% interval, so that "better" and the interval shown beside it always agree.
LEVEL = 0.025


@dataclass(frozen=True)
class Judge:
    """Compares predictions for one set of rows."""

    study: Study
    rows: Array
    known: Array
    """Which of them every model, the baseline too, has a prediction for."""
    dependence: Dependence

    @classmethod
    def on(cls, study: Study, rows: Array, baseline: Array) -> "Judge":
        known = ~np.isnan(baseline[:, 0])
        return cls(study, rows, known, dependence(study.layout, study.plan.units, rows[known]))

    def losses(self, predicted: Array) -> Array:
        return row_losses(self.study, predicted[self.known], self.study.y[self.rows[self.known]])

    def standard_error(self, values: Array) -> tuple[float, float]:
        """Of the mean of one value a row, with its degrees of freedom."""
        errors = [
            (float(np.sqrt(way.covariance[0, 0] * (1 + 1 / freedom))) / len(values), freedom)
            for way in self.dependence.pieces((values - values.mean())[:, None])
            if (freedom := len(way.sums) / way.overlap - 1) > 0
        ]
        return max(errors, key=lambda e: e[0] * stdtrit(e[1], 1 - LEVEL), default=(np.inf, 1))

    def compare(self, predicted: Array, other: Array) -> Difference:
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
        power = 0.5 if self.study.task == "regression" else 1
        low, gain, high = (-expm1(min(power * (log_ratio + m), 700)) for m in (margin, 0, -margin))
        return Difference(gain=gain, low=low, high=high, p=p, better=p < LEVEL, worse=p > 1 - LEVEL)


def recommend(
    judge: Judge, predictions: dict[str, Array], sizes: dict[str, float]
) -> tuple[str, str, list[str]]:
    """The smallest model within one standard error of the best, the best, and all that close.

    The error is that of the paired difference, since the rows' own difficulty is shared.
    """
    losses = {name: judge.losses(predicted) for name, predicted in predictions.items()}
    # Rounded, so that equal models are told apart by their order and not by rounding error.
    means = {name: float(f"{loss.mean():.7g}") for name, loss in losses.items()}
    best = min(means, key=means.__getitem__)
    close = [
        name
        for name, loss in losses.items()
        if means[name] - means[best] <= judge.standard_error(loss - losses[best])[0] + 1e-20
    ]
    return min(close, key=lambda name: (sizes[name], means[name])), best, close
