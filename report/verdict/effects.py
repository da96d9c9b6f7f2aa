"""Estimates each feature's effect, from one fit that serves the sentence and the chart."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
import pandas as pd

from report.linear.arrays import Index, Matrix, Vector
from report.results.verdict import Effect
from report.study.encoding import MISSING, OTHER, level_codes
from report.study.study import Study
from report.verdict import contrasts
from report.verdict.adjustment import Adjustment
from report.verdict.basis import TESTED_CURVES, curves, directions, normal_scores, unit_rows
from report.verdict.conditional import ConditionalTest
from report.verdict.controls import Controls
from report.verdict.design import OUTCOME, Kind
from report.verdict.inputs import INDEX, Term
from report.verdict.nuisance import NuisanceModel
from report.verdict.partial import PartialFit
from report.verdict.terms import EffectTerms, plain_adjustment

MOST_MEMBERS = 30
FEWEST_BLANKS = 5
CURVES_BY_ROWS = ((200, TESTED_CURVES), (80, 3), (0, 1))
"""From how many rows a number gets how many curves beside its line."""
AFFORDABLE = 3
"""How many times wider an interval may get, with curves or with a close rival's products, before
the data is taken to have nothing to say of them."""

Fitter = Callable[[Matrix], PartialFit]


class Estimator:
    """The effects against one outcome, in one scope."""

    def __init__(
        self, study: Study, model: NuisanceModel, confirmed: list[int], paired: list[int]
    ) -> None:
        """`paired` are the features that act together with another, the strongest first."""
        self._paired = paired
        self._study, self._model, self._design = study, model, model.design
        self._terms = EffectTerms(study, model, confirmed)
        self._observed = study.target.observed(model.outcome)[model.design.rows]

    @property
    def additive(self) -> Adjustment:
        return self._terms.adjusted

    def effect(
        self, groups: tuple[int, ...], test: ConditionalTest, shaped: bool, rivals: float
    ) -> Effect | None:
        """With all other features held fixed, the rest of its family too. None if they fix it.

        `rivals` is how many features it was picked among, by luck that also inflates it.
        """
        controls = self._terms.controls(test.controls, groups)
        members = self._study.members(groups)
        feature = self._speaker(controls, members, test.form)
        fitter = partial(self._fitter, controls, feature, members)
        terms = self._terms.of_index(controls, feature)
        searched = [term for term in self._terms.searched if INDEX not in term.parts]
        simpler = fitter(terms if searched else []) if terms or searched else None
        request = self._request(test.form, shaped, rivals * min(len(members), MOST_MEMBERS))
        effect = self._effect(feature, controls, fitter(terms + searched, simpler), request)
        if effect is None or not (more := self._terms.of_rival(feature)):
            return effect
        careful = self._effect(feature, controls, fitter(terms + searched + more, simpler), request)
        return careful if careful and _width(careful) < AFFORDABLE * _width(effect) else None

    def _fitter(
        self,
        controls: Controls,
        feature: int,
        members: list[int],
        terms: list[Term],
        simpler: Fitter | None = None,
    ) -> Fitter:
        """Given some functions of the feature, it fits them and the terms that hold it."""
        adjuster = self._terms.adjuster(
            controls, self._held_fixed(controls, feature, members, terms)
        )
        alone = [term.parts[feature] for term in terms if feature in term.parts]
        rest = [_without(term, feature) for term in terms if feature in term.parts]

        def fit(functions: Matrix) -> PartialFit:
            own, other = np.vstack([functions, *alone]), np.vstack([np.ones_like(functions), *rest])
            rival = partial(simpler, functions) if simpler else None
            return PartialFit(adjuster, self._model.dependence, own, other, rival)

        return fit

    def joint_effect(
        self, groups: tuple[int, ...], test: ConditionalTest, shaped: bool, rivals: float
    ) -> Effect | None:
        """Of the member that speaks for a family, with the others following it as they do."""
        controls, members = self._terms.controls(test.controls, groups), self._study.members(groups)
        feature = self._speaker(controls, members, test.form)
        terms = [term for term in self._terms.searched if term.parts.keys().isdisjoint(members)]
        terms = [term for term in terms if INDEX not in term.parts]
        fitter = self._fitter(controls, feature, [feature], terms)
        effect = self._effect(feature, controls, fitter, self._request(test.form, shaped, rivals))
        return effect.model_copy(update={"joint": True}) if effect else None

    def rough_effect(self, groups: tuple[int, ...], allowed_for: Index) -> Effect | None:
        """Of the line alone, with only these columns held fixed."""
        controls = Controls(self._design, allowed_for)
        feature = self._speaker(controls, self._study.members(groups), "linear")
        request = contrasts.Request(self._observed, self._weights, "linear", curves=False)
        return self._effect(feature, controls, self._plain_fitter(controls), request)

    def _request(self, form: str, shaped: bool, rivals: float) -> contrasts.Request:
        multiply = self._terms.multiply
        return contrasts.Request(self._observed, self._weights, form, shaped, rivals, multiply)

    @cached_property
    def _weights(self) -> Vector:
        """For a class, rows count so that it weighs as much as the rest. Quantiles then lie where
        its chance moves, and not among the many rows where it is next to nil."""
        if self._design.label is None:
            return np.ones(self._design.n)
        share = self._observed.mean()
        return np.asarray(np.where(self._observed > 0, 1 - share, share))

    def _plain_fitter(self, controls: Controls) -> Fitter:
        adjuster = partial(plain_adjustment, controls, None)
        return partial(PartialFit, adjuster, self._model.dependence)

    def _speaker(self, controls: Controls, members: list[int], form: str) -> int:
        """The member that speaks for its family is strong both beside the others and alone. A
        later one must be clearly stronger."""
        if len(members) == 1:
            return members[0]
        if form == "interaction" and (paired := [at for at in self._paired if at in members]):
            return paired[0]
        strengths = np.ones(len(members[:MOST_MEMBERS]))
        for given in (controls, Controls(self._design, self._design.of_kind(Kind.GIVEN))):
            outcome = given.residuals(self._design.values[OUTCOME])[0]
            for at, member in enumerate(members[:MOST_MEMBERS]):
                span = directions(given.residuals(self._terms.lines(member)))
                strengths[at] *= np.sum((span @ outcome) ** 2)
        return members[int(np.argmax(strengths >= 0.999 * strengths.max()))]

    def _held_fixed(
        self, controls: Controls, feature: int, members: list[int], terms: list[Term]
    ) -> Matrix:
        """What the other members and the flexible terms without it add to the controls."""
        others = [self._terms.lines(member) for member in members if member != feature]
        without_it = [term.values for term in terms if feature not in term.parts]
        rows = np.vstack([np.empty((0, self._design.n)), *others, *without_it])
        return directions(controls.residuals(unit_rows(rows)))

    def _effect(
        self, feature: int, controls: Controls, fitter: Fitter, request: contrasts.Request
    ) -> Effect | None:
        encoder, design = self._study.encoder, self._design
        name, lines = encoder.features[feature], self._terms.lines(feature)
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
        if not shapes.any() or request.form == "curved":
            return curved
        straight = fitter(line)
        # A skewed feature's line is learned from its tail, so its rank is the fair comparison.
        ranked = fitter(normal_scores(line[0])[None])
        plain, free = (contrasts.usual_margin(fit, values) for fit in (ranked, curved))
        if free >= AFFORDABLE * plain:
            return straight
        # Where the effects are known not to add up, a line is no likelier than a curve.
        return curved if self._terms.searched else curved.shrunk_to(straight)

    def _blank_if_it_matters_more(
        self, controls: Controls, column: pd.Series, line: Matrix
    ) -> PartialFit | None:
        """The fit on being blank, if that explains more than the number's value does."""
        blank = column.isna().to_numpy()
        if not FEWEST_BLANKS <= blank.sum() <= len(blank) - FEWEST_BLANKS:
            return None
        fitter = self._plain_fitter(controls)
        gap = blank[None].astype(float)
        alone, both = fitter(gap), fitter(np.vstack([gap, line, curves(line, TESTED_CURVES)[0]]))
        return alone if alone.strength > both.strength / 2 else None


def _without(term: Term, feature: int) -> Matrix:
    others = [part for at, part in term.parts.items() if at != feature]
    return np.asarray(np.prod([np.ones_like(term.values), *others], axis=0))


def _width(effect: Effect) -> float:
    return effect.high - effect.low
