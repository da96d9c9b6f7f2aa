"""The test of whether some columns' residuals go with the outcome's."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincc, chdtrc, fdtrc

from report.linear.arrays import Array
from report.study.dependence import Dependence, Pieces
from report.verdict.adjustment import Adjustment
from report.verdict.basis import directions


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
    else:
        p = betaincc(count / 2, (spare - count) / 2, min(1, explained / left))  # the F test
        noise = max(left - explained, 0) / (spare - count)

    leverage = np.sum(x**2, axis=0)
    unexplained = (y - sums @ x) / np.sqrt(np.maximum(1 - leverage, 1e-9))
    inflation, widest = len(y) / spare, noise
    ways = (dependence.pieces(terms.T) for terms in (x * y, x * unexplained, x**2))
    for null, fitted, weights in zip(*ways, strict=True):
        robust = float(chdtrc(count, _squared_length(sums, null) / inflation))
        if not adjusted.noise:
            robust = min(robust, _wald(sums, fitted, weights, inflation))
        p = max(p, robust)
        widest = max(widest, sums @ fitted.covariance @ sums / max(explained, 1e-300) * inflation)

    total = adjusted.controls.design.unforeseen
    return Score(
        float(p), float(max(0, explained - count * noise) / total), float(np.sqrt(widest / total))
    )


def _wald(sums: Array, fitted: Pieces, weights: Pieces, inflation: float) -> float:
    """Under the null's variance a strong effect widens its own error, so that a small table could
    show nothing. This uses the fit's residuals, and pays with the degrees of freedom that the
    pieces' weights leave (Satterthwaite's): none if one row carries the effect."""
    count, shares = len(sums), weights.sums / weights.sums.sum(axis=0)
    freedom = 1 / np.sum(shares**2, axis=0).max() / weights.overlap - count
    if freedom < 1:
        return 1
    statistic = _squared_length(sums, fitted) / inflation * freedom / (freedom + count)
    return float(fdtrc(count, freedom, statistic / count))


def _squared_length(sums: Array, pieces: Pieces) -> float:
    covariance = pieces.covariance
    covariance.flat[:: len(sums) + 1] += 1e-10 * covariance.trace() + 1e-300
    return float(sums @ np.linalg.solve(covariance, sums))
