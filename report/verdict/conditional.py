"""Tests whether one group of features adds anything to all the others.

The controls are chosen twice without the group, for the outcome and for the group itself (Belloni,
Chernozhukov and Hansen 2014). The test is then on the product of the two sets of residuals (Shah
and Peters 2020), which stays valid if either regression is right.
"""

from dataclasses import dataclass, replace

import numpy as np

from report.linear.arrays import Array
from report.study.dependence import Dependence
from report.verdict.adjustment import Adjustment, LogisticAdjustment, adjust
from report.verdict.basis import unit_rows
from report.verdict.controls import Controls
from report.verdict.design import OUTCOME, Design, Kind
from report.verdict.interactions import product_scores
from report.verdict.score import Score, score

# How the error rate is shared among the shapes that are tried (a weighted Bonferroni bound).
LINE, BEND, CURVE, PRODUCT = 0.7, 0.1, 0.1, 0.1
CLEARLY = 0.001


@dataclass(frozen=True)
class ConditionalTest:
    p: float
    score: Score
    form: str
    """linear, curved or interaction."""
    partner: int | None
    controls: Array
    determined: bool = False
    """Whether the other features fix this one's value, so that no test can part them."""


@dataclass(frozen=True)
class NuisanceModel:
    """What all groups' tests against one outcome share."""

    design: Design
    dependence: Dependence
    always: Array
    """Columns allowed for in every test but their own group's."""
    factors: Array

    def test_group(self, group: int) -> ConditionalTest:
        design, own = self.design, self.design.involving(group)

        def columns(*kinds: Kind) -> Array:
            return np.flatnonzero(own & np.isin(design.kind, kinds))

        main, rest = columns(Kind.MAIN), columns(Kind.REST)
        curvature = columns(Kind.BEND, Kind.CURVE)
        shapes = [main, columns(Kind.MAIN, Kind.BEND), np.r_[main, rest, curvature]]
        others, dates = ~own & (design.kind != Kind.OUTCOME), design.of_kind(Kind.CALENDAR)
        if len(dates) and Controls(design, dates).determine(main, 1e-3):
            others[dates] = False
        controls = Controls(
            design, np.append(self.always[others[self.always]], design.lags(shapes[2]))
        )
        controls.extend(OUTCOME, others, most=20)
        for predicted in (main, np.r_[main, rest[:20], curvature]):
            controls.extend(predicted, others, most=10)
            if controls.determine(main, 1e-8) and design.values[main].any():
                return ConditionalTest(
                    1, Score(), "linear", None, controls.columns, determined=True
                )
            adjusted = adjust(controls)
            if isinstance(adjusted, LogisticAdjustment) and adjusted.separated:
                return self._reverse_regression(controls, main)
            line, bend, curve = (self._score(adjusted, design.values[shape]) for shape in shapes)
            # If the case rests on a curve, whatever predicts the curves must be allowed for too.
            if min(bend.p / BEND, curve.p / CURVE) >= min(line.p / LINE, 0.1):
                break
        product, partner = self._best_product(adjusted, main)
        p = min(1, line.p / LINE, bend.p / BEND, curve.p / CURVE, product.p / PRODUCT)

        # A richer form is named only if it explains clearly, and a good deal, more than the line.
        form, best = "linear", line
        if p > 0.05:
            return ConditionalTest(p, best, form, None, controls.columns)
        richer = max(bend, curve, key=lambda shape: shape.explained)
        if richer.explained > 1.25 * line.explained:
            decisive = min(bend.p / BEND, curve.p / CURVE) < line.p / LINE
            beyond = self._score(
                adjusted, design.values[curvature], design.values[np.r_[main, rest]]
            )
            if beyond.p < (0.05 if decisive else CLEARLY):
                form, best = "curved", richer
            elif decisive:
                best = richer
        if product.explained > best.explained and product.p / PRODUCT <= max(p, CLEARLY):
            return ConditionalTest(p, product, "interaction", partner, controls.columns)
        return ConditionalTest(p, best, form, None, controls.columns)

    def _reverse_regression(self, controls: Controls, main: Array) -> ConditionalTest:
        """Where the controls all but separate the classes, no residuals are left to test. So ask
        instead whether the feature differs between the classes, given the controls. That leans on
        least squares being right, so the feature must differ the same way on its own too."""
        values = self.design.values[main]
        given, alone = Adjustment(controls), Adjustment(Controls(self.design, np.empty(0)))
        found = self._score(given, values)
        agree = given.slopes(values)[0] @ alone.slopes(values)[0] > 0
        p = max(found.p, self._score(alone, values).p) if agree else 1
        return ConditionalTest(p, found if agree else Score(), "linear", None, controls.columns)

    def _best_product(self, adjusted: Adjustment, main: Array) -> tuple[Score, int | None]:
        design = self.design
        own, partners = np.intersect1d(main, self.factors), np.setdiff1d(self.factors, main)
        if not len(own) or not len(partners):
            return Score(), None
        scores = product_scores(design.values[own], design.values[partners], adjusted.plain_outcome)
        left, right = np.unravel_index(scores.argmax(), scores.shape)
        pair = np.array([own[left], partners[right]])
        given = [design.values[pair[1]]]
        if design.lagged:
            given.append(design.n * design.values[design.lags(pair)].prod(axis=0))
        product = unit_rows(design.n * design.values[pair].prod(axis=0)[None])
        # Beyond both factors' lines, or a strong line could pass for an interaction.
        found = self._score(
            adjusted, product, np.vstack([unit_rows(np.array(given)), design.values[main]])
        )
        return replace(found, p=min(1, found.p * scores.size)), int(design.owners[pair[1], 0])

    def _score(self, adjusted: Adjustment, tested: Array, given: Array | None = None) -> Score:
        return score(adjusted, self.dependence, tested, given)
