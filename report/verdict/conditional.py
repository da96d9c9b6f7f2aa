"""Tests whether some features add anything to all the others.

The controls are chosen twice without them, for the outcome and for the features themselves
(Belloni, Chernozhukov and Hansen 2014). The test is then on the product of the two sets of
residuals (Shah and Peters 2020), which stays valid if either regression is right.
"""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

import numpy as np
from scipy.special import chdtrc, chdtri

from report.linear.arrays import Index, Mask, Matrix, Vector
from report.verdict.adjustment import Adjustment, LogisticAdjustment, Response, adjust
from report.verdict.basis import directions, unit_rows
from report.verdict.controls import Controls
from report.verdict.design import OUTCOME, Kind
from report.verdict.flexible import FlexibleFit, misfit_inflation
from report.verdict.inputs import Inputs
from report.verdict.interactions import product_scores
from report.verdict.nuisance import BEND, CURVE, LINE, PRODUCT, NuisanceModel
from report.verdict.score import Score, score

NOTHING, CLEARLY = 0.05, 0.001
"""Above the first p, no form is worth naming. Below the second, a richer one is beyond doubt."""
GOOD_DEAL_MORE = 1.25
"""What a curve must explain, against the line, to be called one."""
MOST_WITH_CURVES = 3
MOST_FOR_OUTCOME, MOST_FOR_FEATURE = 20, 10
"""Controls that one test may add."""
SHARED_ROUNDS, OWN_ROUNDS, FEATURE_ROUNDS = 10, 3, 1
"""Of flexible fits: the outcome's with all features; the outcome's without those under test, which
goes on from there; and the features' own, which is a second safeguard."""
HOPELESS = 0.1
"""Rounds that each gain less than this share of what the features explain cannot undo them."""

Form = Literal["linear", "curved", "interaction"]


@dataclass(frozen=True)
class ConditionalTest:
    p: float
    score: Score
    controls: Index
    form: Form = "linear"
    partner: int | None = None
    determined_by: tuple[int, ...] | None = None
    """The other groups that fix these ones' values, if any do, so that no test can part them."""


@dataclass(frozen=True)
class Hypothesis:
    """That none of these groups adds anything: one group, or a family of them."""

    model: NuisanceModel
    groups: tuple[int, ...]

    def test(self) -> ConditionalTest:
        design, main = self.model.design, self._columns(Kind.MAIN)
        richer = np.r_[main, self._columns(Kind.REST)[:MOST_FOR_OUTCOME], self._curvature()]
        allowed = self._allowed_controls()
        lags = design.lags(self._columns(Kind.MAIN, Kind.REST, Kind.BEND, Kind.CURVE))
        controls = Controls(design, np.append(self.model.always[allowed[self.model.always]], lags))
        controls.extend(OUTCOME, allowed, MOST_FOR_OUTCOME)
        # If the case rests on a curve, whatever predicts the curves must be allowed for too.
        for predicted in (main, richer):
            controls.extend(predicted, allowed, MOST_FOR_FEATURE)
            if controls.determine(main, 1e-8) and design.values[main].any():
                return ConditionalTest(
                    1, Score(), controls.columns, determined_by=controls.owners(main)
                )
            adjusted = adjust(controls)
            if _is_separated(adjusted):
                return self._reverse_regression(adjusted)
            line, bend, curve = (self._score(adjusted, shape) for shape in self._shapes())
            if min(bend.p / BEND, curve.p / CURVE) >= min(line.p / LINE, 2 * NOTHING):
                break
        return self._conclusion(adjusted, line, bend, curve)

    def retest(self, first: ConditionalTest, others: Inputs) -> ConditionalTest:
        """Beside flexible fits on `others`, of the outcome and of what seemed to explain it.

        A feature that only stands in for a rule, a ratio or a product of others fails here.
        """
        controls = Controls(self.model.design, first.controls)
        index, adjusted = controls.fitted(controls.design.values[OUTCOME])[0], adjust(controls)
        fit = FlexibleFit(controls, others.with_index(index))
        apparent = self._apparent_effect(controls, adjusted)
        for gained in islice(fit.rounds(adjusted.unexplained), OWN_ROUNDS):
            if gained < HOPELESS * _share_left(apparent, adjusted.plain_outcome, fit.basis):
                break
        if not fit.terms:
            return first
        fit.grow(Response(apparent), FEATURE_ROUNDS)
        adjusted = adjust(controls, fit.basis)
        if _is_separated(adjusted):
            second = self._reverse_regression(adjusted)
        else:
            scores = (self._score(adjusted, shape) for shape in self._shapes())
            second = self._conclusion(adjusted, *scores)
        statistic = chdtri(1, max(second.p, 1e-300)) / misfit_inflation(controls.design.n)
        return replace(second, p=max(first.p, float(chdtrc(1, statistic))))

    def _columns(self, *kinds: Kind) -> Index:
        design = self.model.design
        return np.flatnonzero(design.involving(self.groups) & np.isin(design.kind, kinds))

    def _curvature(self) -> Index:
        """A large family has so many lines that its curves would only dilute the test."""
        return self._columns(Kind.BEND, Kind.CURVE)[
            : None if len(self.groups) <= MOST_WITH_CURVES else 0
        ]

    def _shapes(self) -> tuple[Matrix, Matrix, Matrix]:
        """From the plainest to the richest. A family's plainest is what its members share."""
        values, main = self.model.design.values, self._columns(Kind.MAIN)
        richest = values[np.r_[main, self._columns(Kind.REST), self._curvature()]]
        if len(self.groups) > 1:
            return directions(values[main])[:1], values[main], richest
        return values[main], values[self._columns(Kind.MAIN, Kind.BEND)], richest

    def _allowed_controls(self) -> Mask:
        """Every other column; but not the calendar, against a feature that restates the date."""
        design = self.model.design
        allowed = ~design.involving(self.groups) & (design.kind != Kind.OUTCOME)
        dates = design.of_kind(Kind.CALENDAR)
        if len(dates) and Controls(design, dates).determine(self._columns(Kind.MAIN), 1e-3):
            allowed[dates] = False
        return np.asarray(allowed)

    def _apparent_effect(self, controls: Controls, adjusted: Adjustment) -> Vector:
        own = directions(controls.residuals(self._shapes()[-1]))
        return np.asarray(own @ adjusted.plain_outcome @ own)

    def _conclusion(
        self, adjusted: Adjustment, line: Score, bend: Score, curve: Score
    ) -> ConditionalTest:
        """One p for all the shapes, by a weighted Bonferroni bound, and the form to report."""
        product, partner = self._best_product(adjusted)
        p = min(1, line.p / LINE, bend.p / BEND, curve.p / CURVE, product.p / PRODUCT)
        found = ConditionalTest(p, line, adjusted.controls.columns)
        if p > NOTHING:
            return found
        richer = max(bend, curve, key=lambda shape: shape.explained)
        if richer.explained > GOOD_DEAL_MORE * line.explained:
            decisive = min(bend.p / BEND, curve.p / CURVE) < line.p / LINE
            if self._curvature_alone(adjusted).p < (NOTHING if decisive else CLEARLY):
                found = replace(found, form="curved", score=richer)
            elif decisive:
                found = replace(found, score=richer)
        if product.explained > found.score.explained and product.p / PRODUCT <= max(p, CLEARLY):
            return replace(found, form="interaction", score=product, partner=partner)
        return found

    def _curvature_alone(self, adjusted: Adjustment) -> Score:
        values, lines = self.model.design.values, self._columns(Kind.MAIN, Kind.REST)
        return self._score(adjusted, values[self._curvature()], values[lines])

    def _reverse_regression(self, adjusted: Adjustment) -> ConditionalTest:
        """Where the controls all but separate the classes, no residuals are left to test. So ask
        instead whether the feature differs between the classes, given the controls. That leans on
        least squares being right, so the feature must differ the same way on its own too."""
        controls = adjusted.controls
        given = Adjustment(controls, adjusted.extra)
        alone = Adjustment(Controls(controls.design, np.empty(0, int)))
        shared, lines, _ = self._shapes()
        shapes = [(shared, LINE), (lines, 1 - LINE)] if len(self.groups) > 1 else [(shared, 1)]
        best = ConditionalTest(1, Score(), controls.columns)
        for values, part in shapes:
            found = self._score(given, values)
            p = max(found.p, self._score(alone, values).p) / part
            one, other = (fit.slopes(fit.residuals(values))[0] for fit in (given, alone))
            if one @ other > 0 and p < best.p:
                best = ConditionalTest(p, found, controls.columns)
        return best

    def _best_product(self, adjusted: Adjustment) -> tuple[Score, int | None]:
        design, main, factors = self.model.design, self._columns(Kind.MAIN), self.model.factors
        own, partners = np.intersect1d(main, factors), np.setdiff1d(factors, main)
        if not len(own) or not len(partners):
            return Score(), None
        scores = product_scores(design.raw[own], design.raw[partners], adjusted.plain_outcome)
        left, right = np.unravel_index(scores.argmax(), scores.shape)
        pair = np.array([own[left], partners[right]])
        given = [design.values[pair[1]]]
        if design.lagged:
            given.append(design.n * design.raw[design.lags(pair)].prod(axis=0))
        product = unit_rows(design.n * design.raw[pair].prod(axis=0)[None])
        # Beyond both factors' lines, or a strong line could pass for an interaction.
        lines = np.vstack([unit_rows(np.array(given)), design.values[main]])
        found = self._score(adjusted, product, lines)
        return replace(found, p=min(1, found.p * scores.size)), int(design.owners[pair[1], 0])

    def _score(self, adjusted: Adjustment, tested: Matrix, given: Matrix | None = None) -> Score:
        return score(adjusted, self.model.dependence, tested, given)


def searched(model: NuisanceModel, inputs: Inputs) -> Inputs:
    """With the terms that the outcome needs beyond the features' own lines and curves."""
    controls = Controls(model.design, model.always[model.design.kind[model.always] != Kind.PRODUCT])
    fit = FlexibleFit(controls, inputs)
    fit.grow(adjust(controls).unexplained, SHARED_ROUNDS)
    return replace(inputs, found=fit.terms)


def _share_left(effect: Vector, outcome: Vector, basis: Matrix) -> float:
    """The share of what `basis` leaves of the outcome that the effect still explains."""
    x, y = (row - basis @ row @ basis for row in (effect, outcome))
    return float((x @ y) ** 2) / max(float((x @ x) * (y @ y)), 1e-300)


def _is_separated(adjusted: Adjustment) -> bool:
    return isinstance(adjusted, LogisticAdjustment) and adjusted.separated
