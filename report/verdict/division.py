"""How the target's variation divides over all its outcomes, and which pairs are drawn."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from report.linear.arrays import Index
from report.results.verdict import Interaction, Sets, Time
from report.study.study import Study
from report.verdict.crosstabs import cross
from report.verdict.decisions import Decision
from report.verdict.effects import Estimator
from report.verdict.importance import Importance, Player
from report.verdict.nuisance import NuisanceModel
from report.verdict.pairs import is_clear
from report.verdict.seasons import time_shares

STRONG = 0.05
"""A feature that explains this much alone must never be shown as nothing."""
MOST_MEASURED, MOST_RESTATING = 100, 8
WORTH_DRAWING = 0.01
MOST_DRAWN = 4


class Division:
    """Whatever comparison a feature was judged on, its share is of the variation over all rows."""

    def __init__(
        self, study: Study, models: list[NuisanceModel], decisions: list[Decision], rows: Index
    ) -> None:
        self._study, self._decisions = study, decisions
        self._players = sorted(one.groups for one in decisions if one.status == "confirmed")
        self._models = {m.outcome: m for m in models if m.scope is models[0].scope}
        self._patterns = {
            at: time_shares(study.layout, rows, study.target.explained(at), model.design.lagged)
            for at, model in self._models.items()
        }
        self._parts = {
            at: Importance(study, model, self._players, bool(self._patterns[at]))
            for at, model in self._models.items()
        }
        # Of three or more classes, each counts by the variance of its zeros and ones.
        variances = {at: float(study.target.y[rows, at].var()) or 1 for at in self._models}
        self._weights = {at: one / sum(variances.values()) for at, one in variances.items()}

    @cached_property
    def importance(self) -> dict[Player, float]:
        """Of the confirmed."""
        shares = sum(self._weights[at] * part.shares.players for at, part in self._parts.items())
        return dict(zip(self._players, np.ravel(shares).tolist(), strict=True))

    @cached_property
    def alone(self) -> dict[Player, float]:
        """Of the confirmed, and of the leaders among the others that are related at all."""
        related = [one for one in self._decisions if one.reason != "unrelated"]
        related.sort(key=lambda one: (one.status != "confirmed", -_rough_strength(one)))
        return {
            one.groups: sum(
                self._weights[at] * p.alone(one.groups) for at, p in self._parts.items()
            )
            for one in related[: len(self._players) + MOST_MEASURED]
        }

    @cached_property
    def restates(self) -> dict[Player, list[Player]]:
        """For the strong among the others: the confirmed that say what they say."""
        others = [one for one in self._decisions if one.status != "confirmed"]
        others.sort(key=lambda one: -self.alone.get(one.groups, 0))
        return {
            one.groups: self._parts[one.model.outcome].restated(one.groups)
            for one in others[:MOST_RESTATING]
            if self.alone.get(one.groups, 0) >= STRONG
        }

    def paired(self, outcome: int) -> list[int]:
        return [feature for pair in self._parts[outcome].pairs for feature in pair.features]

    @property
    def past(self) -> float:
        return self._mean(lambda part: part.past)

    @property
    def sets(self) -> Sets | None:
        share, columns = (
            self._mean(lambda part: part.shares.sets),
            next(iter(self._parts.values())).sets,
        )
        return Sets(columns=list(columns), importance=share) if share else None

    @property
    def time(self) -> Time | None:
        patterns: dict[str, float] = {}
        for at, shares in self._patterns.items():
            for name, share in shares.items():
                patterns[name] = patterns.get(name, 0) + self._weights[at] * share
        if not patterns or self._study.history.of_changes:
            return None
        return Time(
            column=self._study.layout.time,
            importance=self._mean(lambda part: part.shares.time),
            patterns=dict(sorted(patterns.items(), key=lambda item: -item[1])),
        )

    def interactions(
        self, ranked: list[Decision], estimator: Callable[[NuisanceModel], Estimator]
    ) -> list[Interaction]:
        """The strong pairs; then those of the decisions `ranked` that rest on an interaction."""
        study, wanted = self._study, []
        for at in dict.fromkeys(one.model.outcome for one in ranked):
            model = self._models[at]
            # Where effects multiply, or move a chance, any two seem to interact in a plain sum.
            wanted += [
                (model, pair.features)
                for pair in self._parts[at].pairs
                if pair.gain >= WORTH_DRAWING and is_clear(model, estimator(model).additive, pair)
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

    def _mean(self, figure: Callable[[Importance], float]) -> float:
        return sum(self._weights[at] * figure(part) for at, part in self._parts.items())


def _rough_strength(decision: Decision) -> float:
    design = decision.model.design
    own = design.with_outcome[design.owners[:, 0] == decision.groups[0]]
    return round(float(own @ own), 9)
