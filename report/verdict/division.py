"""How the target's variation divides, over all outcomes and scopes, and which pairs are drawn."""

from functools import cached_property

import numpy as np

from report.linear.arrays import Index, Matrix, Vector
from report.results.verdict import Interaction, Time
from report.study.study import Study
from report.verdict import context
from report.verdict.basis import directions, unit_rows
from report.verdict.crosstabs import cross
from report.verdict.decisions import Decision
from report.verdict.effects import Estimator
from report.verdict.importance import Importance, Player
from report.verdict.nuisance import NuisanceModel
from report.verdict.pairs import is_clear

STRONG = 0.05
"""A feature that explains this much alone must never be shown as nothing."""
MOST_MEASURED, MOST_RESTATING = 100, 8
WORTH_DRAWING = 0.01
MOST_DRAWN = 4


class Division:
    def __init__(
        self, study: Study, models: list[NuisanceModel], decisions: list[Decision]
    ) -> None:
        self._study, self._models, self._decisions = study, models, decisions
        confirmed = sorted(one.groups for one in decisions if one.status == "confirmed")
        self._players = {
            model: [groups for groups in confirmed if groups[0] in model.scope.groups]
            for model in models
        }
        self._parts = {model: Importance(study, model, self._players[model]) for model in models}

    @cached_property
    def importance(self) -> dict[Player, float]:
        """Of the confirmed."""
        total = {groups: 0.0 for players in self._players.values() for groups in players}
        for model, part in self._parts.items():
            for groups, share in zip(self._players[model], part.shares, strict=False):
                total[groups] += self._weight(model) * float(share)
        return total

    @cached_property
    def alone(self) -> dict[Player, float]:
        """Of the confirmed, and of the leaders among the others that are related at all."""
        related = [one for one in self._decisions if one.reason != "unrelated"]
        related.sort(key=lambda one: (one.status != "confirmed", -_rough_strength(one)))
        return {
            one.groups: sum(
                self._weight(model) * part.alone(one.groups)
                for model, part in self._parts.items()
                if model.scope is one.model.scope
            )
            for one in related[: len(self.importance) + MOST_MEASURED]
        }

    @cached_property
    def restates(self) -> dict[Player, list[Player]]:
        """For the strong among the others: the confirmed that say what they say."""
        others = [one for one in self._decisions if one.status != "confirmed"]
        others.sort(key=lambda one: -self.alone.get(one.groups, 0))
        return {
            one.groups: self._parts[one.model].restated(one.groups)
            for one in others[:MOST_RESTATING]
            if self.alone.get(one.groups, 0) >= STRONG
        }

    def paired(self, model: NuisanceModel) -> list[int]:
        return [feature for pair in self._parts[model].pairs for feature in pair.features]

    def background(self) -> float:
        """What is no feature's: the levels of groups or, in a series, the longer past."""
        first, last = self._in_scope(0), self._in_scope(-1)
        given = sum(self._weight(model) * self._parts[model].given for model in last)
        if first == last or last[0].design.lagged:
            return given
        # The levels were absorbed. What the features that describe the groups explain is theirs.
        levels = sum(self._weight(model) * (1 - model.design.portion) for model in last)
        theirs = sum(self._weight(model) * self._parts[model].shares.sum() for model in first)
        return given + max(0, levels - float(theirs))

    def time(self, rows: Index) -> Time | None:
        study, models = self._study, self._in_scope(0)
        patterns: dict[str, float] = {}
        alone = 0.0
        for model in models:
            y = unit_rows(study.target.observed(model.outcome)[rows])
            shown = context.calendar(study.layout, rows, y)
            if model.design.lagged:
                # A series that drifts seems to have seasons. True ones show in its changes too.
                later, values = model.design.rows, study.target.observed(model.outcome)
                changes = values[later] - values[study.layout.previous[later]]
                real = {"trend", *context.calendar(study.layout, later, changes)}
                shown = {name: pattern for name, pattern in shown.items() if name in real}
            for name, pattern in shown.items():
                patterns[name] = patterns.get(name, 0) + self._weight(model) * _explained(
                    pattern, y
                )
            if shown:
                alone += self._weight(model) * _explained(
                    directions(np.vstack([*shown.values()])), y
                )
        if not patterns or study.history.of_changes:
            return None
        importance = sum(self._weight(model) * self._parts[model].shares[-1] for model in models)
        patterns = dict(sorted(patterns.items(), key=lambda item: -item[1]))
        return Time(column=study.layout.time, importance=importance, alone=alone, patterns=patterns)

    def interactions(
        self, ranked: list[Decision], estimators: dict[NuisanceModel, Estimator]
    ) -> list[Interaction]:
        """The strong pairs; then those of the decisions `ranked` that rest on an interaction."""
        study, wanted = self._study, []
        for model in dict.fromkeys(one.model for one in ranked):
            # Where effects multiply, or move a chance, any two seem to interact in a plain sum.
            wanted += [
                (model, pair.features)
                for pair in self._parts[model].pairs
                if pair.gain >= WORTH_DRAWING and is_clear(model, estimators[model].additive, pair)
            ]
        for one in ranked:
            if one.reason == "interaction" and one.test and one.test.partner is not None:
                own, partner = (study.groups[at][0] for at in (one.groups[0], one.test.partner))
                wanted.append((one.model, (own, partner)))

        drawn: dict[frozenset[int], Interaction] = {}
        for model, pair in wanted:
            design, key = model.design, frozenset(study.group_of[list(pair)].tolist())
            if key not in drawn and len(drawn) < MOST_DRAWN and not design.lagged:
                y = study.target.observed(model.outcome)[design.rows]
                if found := cross(study, design.rows, pair, y, design.label):
                    drawn[key] = found
        return list(drawn.values())

    def _in_scope(self, at: int) -> list[NuisanceModel]:
        return [model for model in self._models if model.scope is self._models[at].scope]

    def _weight(self, model: NuisanceModel) -> float:
        """Of three or more classes, each counts by the variance of its zeros and ones."""
        return self._variances[model.outcome] / sum(self._variances.values())

    @cached_property
    def _variances(self) -> dict[int, float]:
        y = self._study.target.y
        return {m.outcome: float(y[m.design.rows, m.outcome].var()) or 1 for m in self._in_scope(0)}


def _rough_strength(decision: Decision) -> float:
    design = decision.model.design
    return round(
        float(np.sum(design.with_outcome[design.owners[:, 0] == decision.groups[0]] ** 2)), 9
    )


def _explained(pattern: Matrix, y: Vector) -> float:
    """Adjusted R², on orthonormal rows."""
    left = 1 - float(np.sum((pattern @ y) ** 2))
    return max(0, 1 - left * (len(y) - 1) / (len(y) - 1 - len(pattern)))
