"""The terms that an effect's fit needs where the features' effects do not just add up."""

from functools import cached_property

import numpy as np

from report.linear.arrays import Matrix
from report.study.study import Study
from report.verdict.adjustment import adjust
from report.verdict.basis import unit_rows
from report.verdict.conditional import SHARED_ROUNDS
from report.verdict.controls import Controls
from report.verdict.design import OUTCOME, Kind
from report.verdict.flexible import FlexibleFit
from report.verdict.inputs import INDEX, Inputs, Term, functions_of
from report.verdict.nuisance import NuisanceModel

CLOSE = 0.8
"""The correlation from which a feature cannot move far while the other stays."""


class EffectTerms:
    def __init__(self, study: Study, model: NuisanceModel, confirmed: list[int]) -> None:
        self._study, self._model, self._design = study, model, model.design
        self._confirmed = confirmed

    def lines(self, feature: int) -> Matrix:
        return unit_rows(self._design.terms[self._study.encoder.terms_of(feature)])

    @cached_property
    def searched(self) -> list[Term]:
        """What the confirmed features need beyond their lines and curves."""
        design, always = self._design, self._model.always
        if design.lagged:
            return []
        own = design.involving(self._confirmed) & (design.kind <= Kind.CURVE) & (not design.wide)
        additive = np.union1d(always[design.kind[always] < Kind.DETAIL], np.flatnonzero(own))
        controls = Controls(design, np.union1d(additive, design.of_kind(Kind.GIVEN, Kind.CALENDAR)))
        fit = FlexibleFit(controls, Inputs.of(self._study, design, self._confirmed), sparing=True)
        unexplained, outcome = adjust(controls).unexplained, design.values[OUTCOME]
        # A curve of the weighted sum comes first, or many small terms would imitate it badly.
        index, *bounded = functions_of(INDEX, controls.fitted(outcome)[0])
        square = index.times(index)
        fit.consider([square, square.times(index), *bounded], unexplained)
        fit.grow(unexplained, SHARED_ROUNDS)
        return fit.terms

    def of_index(self, controls: Controls, feature: int) -> list[Term]:
        """Where effects do not just add up, they often grow with the sum of the others, as when
        they multiply. These terms allow for that whether or not a search would find them."""
        lines = self.lines(feature)
        if len(lines) > 1 or not self.searched:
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
