"""The average outcome if every row had one value of a feature, and its error (g-computation).

Every term that holds the feature is a function of it times a function of the others. So setting
the feature to its value in some row is taking that row's first factor, and rows stand for values.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from scipy.special import stdtrit

from report.linear.arrays import Index, Matrix, Vector
from report.study.dependence import Dependence
from report.verdict.adjustment import UNDETERMINED, Adjustment, LinkedAdjustment
from report.verdict.flexible import misfit_inflation
from report.verdict.score import satterthwaite

MOST_LEVERAGE = 0.9

Adjuster = Callable[[Matrix], Adjustment]
"""Allows for the controls, in a fit that has these columns too."""


@dataclass(frozen=True)
class Estimates:
    values: Vector
    influence: Matrix
    """A row for each value: its error is this times the outcome's noise, by the delta method."""
    unknowable: Matrix
    """A row for each value: its loadings on what the data cannot estimate."""
    disagreement: Vector
    """Each value less a simpler model's."""

    def between(self, start: int, end: int) -> "Estimates":
        return Estimates(*((part[end] - part[start])[None] for part in vars(self).values()))

    def take(self, places: Index) -> "Estimates":
        return Estimates(*(part[places] for part in vars(self).values()))

    @property
    def identified(self) -> bool:
        return bool(np.abs(self.unknowable).max(initial=0) < 1e-4)


class PartialFit:
    """The outcome on the terms `own` × `other`, once the controls are allowed for.

    Where terms were chosen from the data, `simpler` gives the fit without them. Half of the gap
    between the two counts as one more standard error.
    """

    def __init__(
        self,
        adjuster: Adjuster,
        dependence: Dependence,
        own: Matrix,
        other: Matrix | None = None,
        simpler: "Callable[[], PartialFit] | None" = None,
    ) -> None:
        self._dependence, n = dependence, own.shape[1]
        self._simpler = simpler and cache(simpler)
        self._other = np.ones_like(own) if other is None else other
        lengths = (own * self._other).std(axis=1, keepdims=True) * np.sqrt(n)
        self._own = own / np.where(lengths > 0, lengths, np.inf)
        self._columns = self._own * self._other
        centred = self._columns - self._columns.mean(axis=1, keepdims=True)

        self._adjusted = adjuster(centred)
        self._design = self._adjusted.controls.design
        self._left = self._adjusted.residuals(centred)
        self._slopes, self._errors = self._adjusted.slopes(self._left)
        values, vectors = np.linalg.eigh(self._left @ self._left.T)
        known = values > UNDETERMINED
        self._inverse = vectors[:, known] / values[known] @ vectors[:, known].T
        self._unknown, self._rank = vectors[:, ~known], int(known.sum())
        self._spare = max(self._adjusted.spare - self._rank, 1)
        self._plain: PartialFit | None = None
        self._trust = 1.0

    @property
    def strength(self) -> float:
        return float(np.sum((self._slopes @ self._left) ** 2))

    def shrunk_to(self, plain: "PartialFit") -> "PartialFit":
        """Drawn towards a fit with fewer terms, by as much as its further terms look like noise
        (empirical Bayes, as for a smoothing spline). Its errors are the posterior's."""
        noise = self._adjusted.noise or np.sum(self._errors**2) / self._spare
        further = (self.strength - plain.strength) / max(noise, 1e-300)
        shrunk = copy(self)
        shrunk._plain, shrunk._trust = plain, 1 - (self._rank - plain._rank) / max(further, 1e-9)
        return shrunk if shrunk._trust > 0 else plain

    def at(self, rows: Index) -> Estimates:
        """For each row's value, against the average as it is; in the target's unit."""
        free = self.unshrunk(rows)
        if self._simpler:
            free = replace(free, disagreement=free.values - self._simpler().unshrunk(rows).values)
        if self._plain is None:
            return free
        plain = self._plain.unshrunk(rows)
        return replace(
            free,
            values=plain.values + self._trust * (free.values - plain.values),
            influence=plain.influence + self._trust**0.5 * (free.influence - plain.influence),
        )

    def unshrunk(self, rows: Index) -> Estimates:
        """As this fit alone has it."""
        moves = self._own[:, rows].T * self._other.mean(axis=1) - self._columns.mean(axis=1)
        unknowable = moves @ self._unknown * np.sqrt(self._design.n)
        if isinstance(self._adjusted, LinkedAdjustment):
            values, influence = self._through_link(self._adjusted, rows)
        else:
            moves = moves * self._design.unit
            values, influence = moves @ self._slopes, moves @ self._inverse @ self._left
        return Estimates(values, influence, unknowable, np.zeros(len(rows)))

    def margins(self, estimates: Estimates, rivals: float = 1) -> Vector:
        """Half of each 95% interval, from the most cautious variance. Where the estimate was picked
        among `rivals`, the interval holds for all of them at once (Bonferroni)."""
        weights, errors, spare = estimates.influence, self._errors, self._spare
        level, inflation = 1 - 0.025 / rivals, len(errors) / spare
        noise = self._adjusted.noise or np.mean(errors**2)
        widest = stdtrit(spare, level) * np.sqrt(np.sum(weights**2, axis=1) * noise * inflation)
        errors = self._unfitted_errors
        ways = (self._dependence.pieces(terms.T) for terms in (weights * errors, weights**2))
        for pieces, shares in zip(*ways, strict=True):
            freedom = np.clip(satterthwaite(shares), 1, spare)
            error = np.sqrt(
                np.sum(pieces.sums**2, axis=0) * self._adjusted.inflation(pieces, spare)
            )
            widest = np.maximum(widest, stdtrit(freedom, level) * error)
        if self._simpler:
            widest = widest * misfit_inflation(len(errors)) ** 0.5
        return np.asarray(np.hypot(widest, estimates.disagreement))

    @cached_property
    def _unfitted_errors(self) -> Vector:
        """Terms that fit a few rows leave those rows no residual (MacKinnon and White's HC3)."""
        extra, own = self._adjusted.extra, self._inverse @ self._left
        leverage = np.einsum("ij,ij->j", extra, extra) + np.einsum("ij,ij->j", own, self._left)
        return np.asarray(self._errors / (1 - np.minimum(leverage, MOST_LEVERAGE)))

    def _through_link(self, adjusted: LinkedAdjustment, rows: Index) -> tuple[Vector, Matrix]:
        n, own, slopes = self._design.n, self._own[:, rows].T, self._slopes * adjusted.unit
        predictor = adjusted.predictor(self._errors)
        now, slope_now = adjusted.mean_and_slope(predictor)
        moved = predictor - slopes @ self._columns + own * slopes @ self._other
        then, slope = adjusted.mean_and_slope(moved)
        # An error in any coefficient moves both means, by the slopes of the link's curve.
        gap = (slope - slope_now) / adjusted.roots / n
        through_controls = gap - adjusted.residuals(gap / adjusted.roots)
        direct = (own * (slope @ self._other.T) - slope @ self._columns.T) / n
        influence = (direct + gap @ self._left.T) @ self._inverse @ self._left + through_controls
        return np.mean(then - now, axis=1), influence * adjusted.unit
