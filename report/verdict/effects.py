"""Estimates each feature's effect, from one fit that serves the sentence and the chart."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
import pandas as pd

from report.linear.arrays import Index, Matrix
from report.results.verdict import Effect
from report.study.encoding import MISSING, OTHER, level_codes
from report.study.study import Study
from report.verdict import contrasts
from report.verdict.adjustment import adjust
from report.verdict.basis import TESTED_CURVES, curves, directions, unit_rows
from report.verdict.conditional import SHARED_ROUNDS, ConditionalTest
from report.verdict.controls import Controls
from report.verdict.design import OUTCOME, Kind
from report.verdict.flexible import INDEX, FlexibleFit, Inputs, Term, functions_of
from report.verdict.nuisance import NuisanceModel
from report.verdict.partial import PartialFit

MOST_MEMBERS = 30
FEWEST_BLANKS = 5
CLOSE = 0.8
CURVES_BY_ROWS = ((200, TESTED_CURVES), (80, 3), (0, 1))
"""From how many rows a number gets how many curves beside its line."""
COST_OF_CURVES, COST_OF_RIVAL = 12, 3
"""How many times wider an interval may get, with curves or with a close rival's products, before
the data is taken to have nothing to say of them. A skewed feature's line is learned from its tail,
so even sound curves are several times less precise."""

Fitter = Callable[[Matrix], PartialFit]


class Estimator:
    """The effects against one outcome, in one scope."""

    def __init__(self, study: Study, model: NuisanceModel, confirmed: list[int]) -> None:
        self._study, self._model, self._design = study, model, model.design
        self._confirmed = confirmed

    def effect(
        self, groups: tuple[int, ...], test: ConditionalTest, shaped: bool, rivals: float
    ) -> Effect | None:
        """With all other features held fixed, the rest of its family too. None if they fix it.

        `rivals` is how many features it was picked among, by luck that also inflates it.
        """
        controls = Controls(self._design, test.controls)
        members = self._members(groups)
        feature = self._speaker(controls, members)
        fitter = partial(self._fitter, controls, feature, members)
        terms = self._index_terms(controls, feature)
        searched = [term for term in self._flexible_terms if INDEX not in term.parts]
        simpler = fitter(terms if searched else []) if terms or searched else None
        request = contrasts.Request(test.form, shaped, rivals * min(len(members), MOST_MEMBERS))
        effect = self._effect(feature, controls, fitter(terms + searched, simpler), request)
        if effect is None or not (more := self._rival_terms(feature)):
            return effect
        careful = self._effect(feature, controls, fitter(terms + searched + more, simpler), request)
        return careful if careful and _width(careful) < COST_OF_RIVAL * _width(effect) else None

    def _fitter(
        self,
        controls: Controls,
        feature: int,
        members: list[int],
        terms: list[Term],
        simpler: Fitter | None = None,
    ) -> Fitter:
        """Given some functions of the feature, it fits them and the terms that hold it."""
        held = self._held_fixed(controls, feature, members, terms)
        alone = [term.parts[feature] for term in terms if feature in term.parts]
        rest = [_without(term, feature) for term in terms if feature in term.parts]

        def fit(functions: Matrix) -> PartialFit:
            own, other = np.vstack([functions, *alone]), np.vstack([np.ones_like(functions), *rest])
            rival = partial(simpler, functions) if simpler else None
            return PartialFit(controls, self._model.dependence, own, other, held, rival)

        return fit

    def joint_effect(
        self, groups: tuple[int, ...], test: ConditionalTest, shaped: bool, rivals: float
    ) -> Effect | None:
        """Of the member that speaks for a family, with the others following it as they do."""
        controls, members = Controls(self._design, test.controls), self._members(groups)
        feature = self._speaker(controls, members)
        terms = [term for term in self._flexible_terms if term.parts.keys().isdisjoint(members)]
        terms = [term for term in terms if INDEX not in term.parts]
        fitter = self._fitter(controls, feature, [feature], terms)
        effect = self._effect(
            feature, controls, fitter, contrasts.Request(test.form, shaped, rivals)
        )
        return effect.model_copy(update={"joint": True}) if effect else None

    def rough_effect(self, groups: tuple[int, ...], allowed_for: Index) -> Effect | None:
        """Of the line alone, with only these columns held fixed."""
        controls = Controls(self._design, allowed_for)
        feature = self._speaker(controls, self._members(groups))
        fitter = partial(PartialFit, controls, self._model.dependence)
        return self._effect(feature, controls, fitter, contrasts.Request("linear", curves=False))

    @cached_property
    def _flexible_terms(self) -> list[Term]:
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
        index, *bounded = functions_of(INDEX, (outcome - controls.residuals(outcome))[0])
        square = index.times(index)
        fit.consider([square, square.times(index), *bounded], unexplained)
        fit.grow(unexplained, SHARED_ROUNDS)
        return fit.terms

    def _members(self, groups: tuple[int, ...]) -> list[int]:
        return [feature for group in groups for feature in self._study.groups[group]]

    def _lines(self, feature: int) -> Matrix:
        return unit_rows(self._design.terms[self._study.encoder.terms_of(feature)])

    def _speaker(self, controls: Controls, members: list[int]) -> int:
        """The member that adds most speaks for its family; a later one must add clearly more."""
        if len(members) == 1:
            return members[0]
        outcome = controls.residuals(self._design.values[OUTCOME])[0]
        spans = (directions(controls.residuals(self._lines(one))) for one in members[:MOST_MEMBERS])
        strengths = np.array([np.sum((span @ outcome) ** 2) for span in spans])
        return members[int(np.argmax(strengths >= 0.999 * strengths.max()))]

    def _index_terms(self, controls: Controls, feature: int) -> list[Term]:
        """Where effects do not just add up, they often grow with the sum of the others, as when
        they multiply. These terms allow for that whether or not a search would find them."""
        lines = self._lines(feature)
        if len(lines) > 1 or not self._flexible_terms:
            return []
        outcome, own = self._design.values[OUTCOME], controls.residuals(lines)
        rest = outcome - (own @ outcome.T) / max(np.sum(own**2), 1e-12) * lines
        index, *bounded = functions_of(INDEX, (rest - controls.residuals(rest))[0])
        line, *shapes = functions_of(feature, lines[0])
        # A cubic in the two, and a product of their ranks for where the cubic's tails mislead.
        square, own_square = index.times(index), line.times(line)
        products = [line.times(index), line.times(square), own_square.times(index)]
        products += [shape.times(other) for shape in shapes[:2] for other in bounded[:1]]
        return [*bounded, square, square.times(index), *products]

    def _rival_terms(self, feature: int) -> list[Term]:
        """Moving a feature alone takes rows far from any that the table has, if it acts together
        with one that moves closely with it, as latitude does with longitude. These products show
        whether the data can say what happens there."""
        numbers = range(len(self._study.encoder.numbers))
        joint = (term.parts for term in self._flexible_terms if feature in term.parts)
        others = sorted({at for parts in joint for at in parts if at in numbers} - {feature})
        if feature not in numbers or not others:
            return []
        closeness = np.abs(unit_rows(self._design.terms[others]) @ self._lines(feature)[0])
        if closeness.max() < CLOSE:
            return []
        pair = feature, others[int(closeness.argmax())]
        own, other = (functions_of(at, self._design.terms[at])[2:] for at in pair)
        return [one.times(two) for one in own for two in other] + other

    def _held_fixed(
        self, controls: Controls, feature: int, members: list[int], terms: list[Term]
    ) -> Matrix:
        """What the other members and the flexible terms without it add to the controls."""
        others = [self._lines(member) for member in members if member != feature]
        without_it = [term.values for term in terms if feature not in term.parts]
        rows = np.vstack([np.empty((0, self._design.n)), *others, *without_it])
        return directions(controls.residuals(unit_rows(rows)))

    def _effect(
        self, feature: int, controls: Controls, fitter: Fitter, request: contrasts.Request
    ) -> Effect | None:
        encoder, design = self._study.encoder, self._design
        name, lines = encoder.features[feature], self._lines(feature)
        column = self._study.layout.frame[name].iloc[design.rows]
        if levels := encoder.levels.get(name):
            codes, names = level_codes(column, levels), encoder.level_names[name]
            found = contrasts.of_levels(fitter(lines), codes, names, request)
        elif blank := self._blank_if_it_matters_more(controls, column, lines):
            gaps = np.asarray(column.isna(), dtype=int)
            found = contrasts.of_levels(blank, gaps, [OTHER, MISSING], request)
        elif design.lagged:
            before = self._study.layout.frame[name].iloc[self._study.layout.previous[design.rows]]
            values = column.to_numpy()
            found = contrasts.of_step(fitter(lines), values, values - before.to_numpy())
        else:
            fit = self._curved_fit(fitter, column.to_numpy(), lines, request)
            found = contrasts.of_values(fit, column.to_numpy(), request)
        if found is None:
            return None
        limit = np.inf if design.label is None else 1
        ends = {key: float(np.clip(found[key], -limit, limit)) for key in ("low", "change", "high")}
        return Effect.model_validate(found | ends | {"column": name, "outcome": design.label})

    def _curved_fit(
        self, fitter: Fitter, values: Matrix, line: Matrix, request: contrasts.Request
    ) -> PartialFit:
        if not request.curves:
            return fitter(line)
        count = next(count for rows, count in CURVES_BY_ROWS if len(values) >= rows)
        levels = contrasts.whole_levels(values)
        shapes = values == levels[1:-1, None] if len(levels) > 2 else curves(line, count)[0]
        curved = fitter(np.vstack([line, shapes[shapes.any(axis=1)]]))
        margin = contrasts.usual_margin(curved, values)
        if not shapes.any() or (request.form == "curved" and np.isfinite(margin)):
            return curved
        straight = fitter(line)
        affordable = COST_OF_CURVES * contrasts.usual_margin(straight, values)
        if margin >= affordable:
            return straight
        # Where the effects are known not to add up, a line is no likelier than a curve.
        return curved if self._flexible_terms else curved.shrunk_to(straight)

    def _blank_if_it_matters_more(
        self, controls: Controls, column: pd.Series, line: Matrix
    ) -> PartialFit | None:
        """The fit on being blank, if that explains more than the number's value does."""
        blank = column.isna().to_numpy()
        if not FEWEST_BLANKS <= blank.sum() <= len(blank) - FEWEST_BLANKS:
            return None
        fitter = partial(PartialFit, controls, self._model.dependence)
        gap = blank[None].astype(float)
        alone, both = fitter(gap), fitter(np.vstack([gap, line, curves(line, TESTED_CURVES)[0]]))
        return alone if alone.strength > both.strength / 2 else None


def _without(term: Term, feature: int) -> Matrix:
    others = [part for at, part in term.parts.items() if at != feature]
    return np.asarray(np.prod([np.ones_like(term.values), *others], axis=0))


def _width(effect: Effect) -> float:
    return effect.high - effect.low
