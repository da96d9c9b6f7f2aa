"""Tests whether one group of features adds anything to all the others.

The controls are chosen twice without the group, for the outcome and for the group itself (Belloni,
Chernozhukov and Hansen 2014). The test is then on the product of the two sets of residuals (Shah
and Peters 2020), which stays valid if either regression is right.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betaincc, chdtrc

from report.analysis.dependence import Dependence
from report.analysis.evidence.adjustment import Adjustment, adjust
from report.analysis.evidence.basis import directions, unit_rows
from report.analysis.evidence.controls import Controls
from report.analysis.evidence.interactions import product_scores
from report.analysis.evidence.pool import OUTCOME, Kind, Pool
from report.linear.solvers import Array

# How the error rate is shared among the shapes that are tried (a weighted Bonferroni bound).
LINE, BEND, CURVE, PRODUCT = 0.7, 0.1, 0.1, 0.1
CLEARLY = 0.001


@dataclass(frozen=True)
class Score:
    p: float = 1
    explained: float = 0
    """The share of the outcome's variance that the tested columns add, less what chance adds."""
    error: float = 0
    """The standard error of that share's square root."""


@dataclass(frozen=True)
class Trial:
    p: float
    score: Score
    form: str
    """linear, curved or interaction."""
    partner: int | None
    controls: Array


@dataclass(frozen=True)
class Court:
    """What all groups' trials against one outcome share."""

    pool: Pool
    dependence: Dependence
    always: Array
    """Columns allowed for in every trial but their own group's."""
    factors: Array

    def try_group(self, group: int) -> Trial:
        pool, own = self.pool, self.pool.involving(group)
        others = ~own & (pool.kind != Kind.OUTCOME)

        def columns(*kinds: Kind) -> Array:
            return np.flatnonzero(own & np.isin(pool.kind, kinds))

        main, curvature = columns(Kind.MAIN), columns(Kind.BEND, Kind.CURVE)
        shapes = [main, columns(Kind.MAIN, Kind.BEND), np.r_[main, columns(Kind.REST), curvature]]
        controls = Controls(pool, np.append(self.always[~own[self.always]], pool.lags(shapes[2])))
        controls.extend(OUTCOME, others, most=20)
        for predicted in (main, shapes[2]):
            controls.extend(predicted, others, most=10)
            adjusted = adjust(controls)
            line, bend, curve = (self._score(adjusted, pool.values[shape]) for shape in shapes)
            # If the case rests on a curve, whatever predicts the curves must be allowed for too.
            if min(bend.p / BEND, curve.p / CURVE) >= min(line.p / LINE, 0.1):
                break
        product, partner = self._best_product(adjusted, main)
        p = min(1, line.p / LINE, bend.p / BEND, curve.p / CURVE, product.p / PRODUCT)

        # A richer form is named only if it explains clearly, and a good deal, more than the line.
        form, score = "linear", line
        if p > 0.05:
            return Trial(p, score, form, None, controls.columns)
        richer = max(bend, curve, key=lambda score: score.explained)
        if richer.explained > 1.25 * line.explained:
            decisive = min(bend.p / BEND, curve.p / CURVE) < line.p / LINE
            beyond = self._score(adjusted, pool.values[curvature], pool.values[main])
            if beyond.p < (0.05 if decisive else CLEARLY):
                form, score = "curved", richer
            elif decisive:
                score = richer
        if product.explained > score.explained and product.p / PRODUCT <= max(p, CLEARLY):
            return Trial(p, product, "interaction", partner, controls.columns)
        return Trial(p, score, form, None, controls.columns)

    def _best_product(self, adjusted: Adjustment, main: Array) -> tuple[Score, int | None]:
        pool = self.pool
        own, partners = np.intersect1d(main, self.factors), np.setdiff1d(self.factors, main)
        if not len(own) or not len(partners):
            return Score(), None
        scores = product_scores(pool.values[own], pool.values[partners], adjusted.plain_outcome)
        left, right = np.unravel_index(scores.argmax(), scores.shape)
        pair = np.array([own[left], partners[right]])
        given = [pool.values[pair[1]]]
        if pool.lagged:
            given.append(pool.n * pool.values[pool.lags(pair)].prod(axis=0))
        product = unit_rows(pool.n * pool.values[pair].prod(axis=0)[None])
        score = self._score(adjusted, product, unit_rows(np.array(given)))
        return replace(score, p=min(1, score.p * scores.size)), int(pool.owners[pair[1], 0])

    def _score(self, adjusted: Adjustment, tested: Array, given: Array | None = None) -> Score:
        """The most cautious of the textbook test and those that allow for unequal variance and
        for dependent rows. The latter never rest on one row: each row also widens the error."""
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
            p, weakest = chdtrc(count, explained / noise), explained / noise  # Rao's score test
        else:
            p = betaincc(count / 2, (spare - count) / 2, min(1, explained / left))  # the F test
            noise, weakest = max(left - explained, 0) / (spare - count), spare * explained / left
        textbook = weakest
        for covariance, _ in self.dependence.covariances((x * y).T):
            covariance.flat[:: count + 1] += 1e-9 * left / len(y)
            statistic = sums @ np.linalg.solve(covariance, sums) * spare / len(y)
            p, weakest = max(p, chdtrc(count, statistic)), min(weakest, statistic)

        total = self.pool.unforeseen
        error = np.sqrt(noise / total * textbook / max(weakest, 1e-12))
        return Score(float(p), float(max(0, explained - count * noise) / total), float(error))
