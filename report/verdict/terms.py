"""The terms that an effect's fit needs where the features' effects do not just add up."""

from functools import cached_property, partial

import numpy as np

from report.linear.arrays import Index, Matrix, Vector
from report.study.study import Study
from report.verdict.adjustment import Adjustment, LogisticAdjustment, adjust
from report.verdict.basis import unit_rows
from report.verdict.conditional import SHARED_ROUNDS
from report.verdict.controls import Controls
from report.verdict.design import OUTCOME, Kind
from report.verdict.flexible import FlexibleFit
from report.verdict.inputs import INDEX, Inputs, Term, functions_of
from report.verdict.multiplicative import LogAdjustment, if_multiplied, log_means
from report.verdict.nuisance import NuisanceModel
from report.verdict.partial import Adjuster

CLOSE = 0.8
"""The correlation from which a feature cannot move far while the other stays."""


class EffectTerms:
    def __init__(self, study: Study, model: NuisanceModel, confirmed: list[int]) -> None:
        self._study, self._model, self._design = study, model, model.design
        self._confirmed = confirmed

    def lines(self, feature: int) -> Matrix:
        return unit_rows(self._design.terms[self._study.encoder.terms_of(feature)])

    @cached_property
    def additive(self) -> Controls:
        """Every feature's line, and the confirmed ones' curves."""
        design, always = self._design, self._model.always
        own = design.involving(self._confirmed) & (design.kind <= Kind.CURVE) & (not design.wide)
        columns = np.union1d(always[design.kind[always] < Kind.DETAIL], np.flatnonzero(own))
        return Controls(design, np.union1d(columns, design.of_kind(Kind.GIVEN, Kind.CALENDAR)))

    @property
    def multiply(self) -> bool:
        return self._additive_log_means is not None

    @cached_property
    def adjusted(self) -> Adjustment:
        """For the `additive` columns, on the scale on which they fit best."""
        start = self._additive_log_means
        return adjust(self.additive) if start is None else LogAdjustment(self.additive, None, start)

    @property
    def searched(self) -> list[Term]:
        """What the confirmed features need beyond their lines and curves."""
        return [] if self._design.lagged else self._search.terms

    def controls(self, tested: Index, groups: tuple[int, ...]) -> Controls:
        """A test chose its controls for a sum. A product needs the others' curves as well."""
        if not self.multiply:
            return Controls(self._design, tested)
        additive = self.additive.columns
        others = additive[~self._design.involving(groups)[additive]]
        lines = self._design.kind[others] < Kind.GIVEN
        return Controls(self._design, np.union1d(tested, others[lines]))

    def adjuster(self, controls: Controls, held: Matrix | None = None) -> Adjuster:
        """For an effect's fit, with `held` as further controls."""
        if self.multiply:
            product = LogAdjustment(controls, held, self._log_means)
            return lambda _: product
        return partial(plain_adjustment, controls, held)

    @cached_property
    def _additive_log_means(self) -> Vector | None:
        return if_multiplied(self.additive)

    @cached_property
    def _log_means(self) -> Vector:
        assert self._additive_log_means is not None
        if not self.searched:
            return self._additive_log_means
        return log_means(self.additive, self._search.basis)

    @cached_property
    def _search(self) -> FlexibleFit:
        inputs = Inputs.of(self._study, self._design, self._confirmed)
        fit = FlexibleFit(self.additive, inputs, sparing=True)
        # A curve of the weighted sum comes first, or many small terms would imitate it badly.
        index, *bounded = functions_of(INDEX, self.additive.fitted(self._design.values[OUTCOME])[0])
        square = index.times(index)
        fit.consider([square, square.times(index), *bounded], self.adjusted.unexplained)
        fit.grow(self.adjusted.unexplained, SHARED_ROUNDS)
        return fit

    def of_index(self, controls: Controls, feature: int) -> list[Term]:
        """Where effects do not just add up, they often grow or level off with the sum of the
        others. These terms allow for that whether or not a search would find them."""
        lines = self.lines(feature)
        if len(lines) > 1 or not self.searched or self.multiply:
            return []
        outcome, own = self._design.values[OUTCOME], controls.residuals(lines)
        rest = outcome - (own @ outcome.T) / max(np.sum(own**2), 1e-12) * lines
        index, *bounded = functions_of(INDEX, controls.fitted(rest)[0])
        line, *shapes = functions_of(feature, lines[0])
        # A cubic in the two, and a product of their ranks for where the cubic's tails mislead.
        square, own_square = index.times(index), line.times(line)
        products = [line.times(index), line.times(square), own_square.times(index)]
        products += [shape.times(other) for shape in shapes[:2] for other in bounded[:1]]
        return [*bounded, square, square.times(index), *products]

    def of_rival(self, feature: int) -> list[Term]:
        """Moving a feature alone takes rows far from any that the table has, if it acts together
        with one that moves closely with it, as latitude does with longitude. These products show
        whether the data can say what happens there."""
        numbers = range(len(self._study.encoder.numbers))
        joint = (term.parts for term in self.searched if feature in term.parts)
        others = sorted({at for parts in joint for at in parts if at in numbers} - {feature})
        if feature not in numbers or not others:
            return []
        closeness = np.abs(unit_rows(self._design.terms[others]) @ self.lines(feature)[0])
        if closeness.max() < CLOSE:
            return []
        pair = feature, others[int(closeness.argmax())]
        own, other = (functions_of(at, self._design.terms[at])[2:] for at in pair)
        return [one.times(two) for one in own for two in other] + other


def plain_adjustment(controls: Controls, held: Matrix | None, also: Matrix) -> Adjustment:
    """By least squares; for a class by a logistic fit, if its log odds have a finite estimate."""
    adjusted = adjust(controls, held, also)
    separated = isinstance(adjusted, LogisticAdjustment) and adjusted.separated
    return Adjustment(controls, held) if separated else adjusted
