"""The test of whether some columns' residuals go with the outcome's."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincc, chdtrc, fdtrc

from report.linear.arrays import Array
from report.study.dependence import Dependence, Pieces
from report.verdict.adjustment import Adjustment, LogisticAdjustment
from report.verdict.basis import directions

MANY_PIECES, FEWEST_FOR_WALD = 200, 4
FINE_TAIL = 0.1
"""Below this p, a class's test is worth a second logistic fit."""


@dataclass(frozen=True)
class Score:
    p: float = 1
    explained: float = 0
    """The share of the outcome's variance that the tested columns add, less what chance adds."""
    error: float = 0
    """The standard error of that share's square root."""


def score(
    adjusted: Adjustment, dependence: Dependence, tested: Array, given: Array | None = None
) -> Score:
    """The most cautious of the textbook test and those that allow for unequal variance and for
    dependent rows."""
    x, y, spare = adjusted.residuals(tested), adjusted.outcome, adjusted.spare
    if given is not None:
        extra = directions(adjusted.residuals(given))
        x, y, spare = x - x @ extra.T @ extra, y - y @ extra.T @ extra, spare - len(extra)
    x = directions(x)
    count, sums, left = len(x), x @ y, y @ y
    if not count or left < 1e-10 or spare <= count + 1:
        return Score()

    explained = sums @ sums
    if noise := adjusted.noise:
        p = chdtrc(count, explained / noise)  # Rao's score test
        # Rao's is too bold where a skewed feature meets a rare class; the likelihood ratio is not.
        if p < FINE_TAIL and given is None and isinstance(adjusted, LogisticAdjustment):
            p = chdtrc(count, adjusted.likelihood_ratio(x))
    else:
        p = betaincc(count / 2, (spare - count) / 2, min(1, explained / left))  # the F test
        noise = max(left - explained, 0) / (spare - count)

    leverage = np.sum(x**2, axis=0)
    unexplained = (y - sums @ x) / np.sqrt(np.maximum(1 - leverage, 1e-9))
    design, widest = adjusted.controls.design, noise
    ways = (dependence.pieces(terms.T) for terms in (x * y, x * unexplained, x**2))
    for way, (null, fitted, weights) in enumerate(zip(*ways, strict=True)):
        inflation = adjusted.inflation(null, spare)
        # A class's variance follows from its mean, so single rows need no robust test.
        if way or not adjusted.noise:
            p = max(p, _robust(sums, null, fitted, weights, inflation))
        widest = max(widest, sums @ fitted.covariance @ sums / max(explained, 1e-300) * inflation)

    total = design.unforeseen / max(design.portion, 1e-12)
    return Score(
        float(p), float(max(0, explained - count * noise) / total), float(np.sqrt(widest / total))
    )


def satterthwaite(weights: Pieces) -> Array:
    """For each column, how many equal and independent pieces its squared weights are worth."""
    shares = weights.sums / np.maximum(weights.sums.sum(axis=0), 1e-300)
    return np.asarray(1 / np.maximum(np.sum(shares**2, axis=0), 1e-300) / weights.overlap)


def _robust(sums: Array, null: Pieces, fitted: Pieces, weights: Pieces, inflation: float) -> float:
    """The score form; or with few pieces, where a strong effect would widen its own error until
    nothing could show, Wald's form on the fit's residuals. The outcome has no say in the choice."""
    count = len(sums)
    freedom = satterthwaite(weights).min() - count
    if len(null.sums) / null.overlap >= MANY_PIECES or freedom < FEWEST_FOR_WALD:
        return float(chdtrc(count, _squared_length(sums, null) / inflation))
    statistic = _squared_length(sums, fitted) / inflation * freedom / (freedom + count)
    return float(fdtrc(count, freedom, statistic / count))


def _squared_length(sums: Array, pieces: Pieces) -> float:
    covariance = pieces.covariance
    covariance.flat[:: len(sums) + 1] += 1e-10 * covariance.trace() + 1e-300
    return float(sums @ np.linalg.solve(covariance, sums))
