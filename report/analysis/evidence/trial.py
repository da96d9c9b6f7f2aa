"""Tests whether one group of features adds anything to all the others.

The controls are chosen twice without the group, for the outcome and for the group itself (Belloni,
Chernozhukov and Hansen 2014). The test is then on the product of the two sets of residuals (Shah
and Peters 2020), which stays valid if either regression is right.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincc, chdtrc

from report.analysis.dependence import Dependence
from report.analysis.evidence.basis import directions, unit_rows
from report.analysis.evidence.controls import Controls
from report.analysis.evidence.interactions import product_scores
from report.analysis.evidence.pool import Kind, Pool
from report.linear.solvers import Array

# How the error rate is shared among the shapes that are tried (a weighted Bonferroni bound).
WEIGHTS = {"line": 0.7, "bend": 0.1, "curve": 0.1, "product": 0.1}
SHAPES = {
    "line": [Kind.MAIN],
    "bend": [Kind.MAIN, Kind.BEND],
    "curve": [Kind.MAIN, Kind.REST, Kind.BEND, Kind.CURVE],
}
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
    """What all groups' trials share."""

    pool: Pool
    dependence: Dependence
    always: Array
    """Columns allowed for in every trial but their own group's."""
    factors: Array

    def try_group(self, group: int) -> Trial:
        pool = self.pool
        own = pool.involving(group)
        others = ~own & (pool.kind != Kind.OUTCOME)
        columns = np.flatnonzero(own & np.isin(pool.kind, SHAPES["curve"]))
        main = columns[pool.kind[columns] == Kind.MAIN]
        controls = Controls(pool, np.append(self.always[~own[self.always]], pool.lags(columns)))
        controls.extend(pool.outcomes, others, most=20)
        controls.extend(main, others, most=10)

        def attempt(tested: Array) -> Score:
            return self._score(controls, pool.values[tested])

        tested = {name: columns[np.isin(pool.kind[columns], at)] for name, at in SHAPES.items()}
        line = attempt(main)
        bent = attempt(tested["bend"]), attempt(tested["curve"])
        if min(score.p for score in bent) < min(line.p, 0.01):
            # The case rests on a curve, so whatever predicts the curves must be allowed for too.
            controls.extend(columns, others, most=10)
            line, bent = attempt(main), (attempt(tested["bend"]), attempt(tested["curve"]))
        product, partner = self._best_product(controls, main)
        scores = {"line": line, "bend": bent[0], "curve": bent[1], "product": product}
        p = min(1, *(scores[name].p / weight for name, weight in WEIGHTS.items()))

        # A richer form is named when it explains clearly, and a good deal, more than the line.
        curve = max(bent, key=lambda score: score.explained)
        curvature = columns[np.isin(pool.kind[columns], [Kind.BEND, Kind.CURVE])]
        form, score = "linear", line
        if curve.explained > 1.25 * line.explained:
            beyond = self._score(controls, pool.values[curvature], pool.values[main])
            if beyond.p < CLEARLY or curve.p / WEIGHTS["curve"] < line.p / WEIGHTS["line"]:
                form, score = "curved" if beyond.p < 0.05 else "linear", curve
        if product.explained > score.explained and product.p / WEIGHTS["product"] <= max(
            p, CLEARLY
        ):
            form, score = "interaction", product
        return Trial(p, score, form, partner if form == "interaction" else None, controls.columns)

    def _best_product(self, controls: Controls, main: Array) -> tuple[Score, int | None]:
        pool = self.pool
        own, partners = np.intersect1d(main, self.factors), np.setdiff1d(self.factors, main)
        if not len(own) or not len(partners):
            return Score(), None
        residuals = controls.residuals(pool.values[pool.outcomes])
        scores = product_scores(pool.values[own], pool.values[partners], residuals)
        left, right = np.unravel_index(scores.argmax(), scores.shape)
        pair = np.array([own[left], partners[right]])
        given = [pool.values[pair[1]]]
        if pool.lagged:
            given.append(pool.n * pool.values[pool.lags(pair)].prod(axis=0))
        product = unit_rows(pool.n * pool.values[pair].prod(axis=0)[None])
        score = self._score(controls, product, unit_rows(np.array(given)))
        corrected = Score(min(1, score.p * scores.size), score.explained, score.error)
        return corrected, int(pool.owners[pair[1], 0])

    def _score(self, controls: Controls, tested: Array, given: Array | None = None) -> Score:
        """The most cautious of the textbook test and those that allow for unequal variance and
        for dependent rows. The latter never rest on one row: each row also widens the error."""
        pool, spare = self.pool, controls.spare
        outcomes = pool.values[pool.outcomes]
        given = tested[:0] if given is None else given
        left = controls.residuals(np.vstack([given, tested, outcomes]))
        extra = directions(left[: len(given)])
        left -= left @ extra.T @ extra
        spare -= len(extra)
        x, remaining = directions(left[len(given) : -len(outcomes)]), left[-len(outcomes) :]
        y = directions(remaining)
        if not len(x) or not len(y) or spare <= max(len(x), len(y)) + 1:
            return Score()

        sums, count, rank = (x @ y.T).ravel(), len(x) * len(y), min(len(x), len(y))
        trace = sums @ sums  # Pillai's; with one outcome, the partial R² of the F test
        p = betaincc(count / 2, rank * (spare - max(len(x), len(y))) / 2, min(1, trace / rank))
        weakest = spare * trace
        terms = (x[:, None] * y).reshape(count, -1).T
        for covariance, _ in self.dependence.covariances(terms):
            covariance.flat[:: count + 1] += 1e-9 / pool.n
            statistic = sums @ np.linalg.solve(covariance, sums) * spare / pool.n
            p, weakest = max(p, chdtrc(count, statistic)), min(weakest, statistic)

        total = self._variance_to_explain()
        explained = np.sum((x @ remaining.T) ** 2) / total
        noise = (np.sum(remaining**2) / total - explained) / (spare - len(x))
        error = np.sqrt(max(noise, 0) * spare * trace / max(weakest, 1e-12))
        return Score(float(p), float(max(0, explained - len(x) * noise)), float(error))

    def _variance_to_explain(self) -> float:
        """All of it, or for a series what its previous value leaves."""
        pool = self.pool
        if not pool.lagged:
            return len(pool.outcomes)
        past = directions(pool.values[pool.lags(pool.outcomes)])
        return float(
            max(len(pool.outcomes) - np.sum((past @ pool.values[pool.outcomes].T) ** 2), 1e-12)
        )
