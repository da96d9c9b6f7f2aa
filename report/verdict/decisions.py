"""Gives every group of features, or the family that it is in, a status and a reason."""

from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
from scipy.stats import false_discovery_control

from report.linear.arrays import Index, Mask, Matrix
from report.results.verdict import Reason, Status
from report.study.study import Study
from report.verdict.adjustment import Adjustment
from report.verdict.conditional import ConditionalTest
from report.verdict.controls import Controls
from report.verdict.design import Kind
from report.verdict.families import Family, tested_families
from report.verdict.nuisance import NuisanceModel
from report.verdict.posterior import likely_families
from report.verdict.score import Score, score
from report.verdict.selection import ALL_TESTED_UP_TO, SUGGESTIVE, Selection, screens, select


@dataclass(frozen=True)
class Decision:
    groups: tuple[int, ...]
    status: Status
    reason: Reason
    p: float
    q: float
    model: NuisanceModel
    test: ConditionalTest | None
    p_beyond: float = 1
    """Given the confirmed features alone."""

    @property
    def score(self) -> Score:
        return self.test.score if self.test else Score()

    def place(self) -> tuple[int, float, float]:
        """By status, then by the share explained; a share lost in its own error does not count."""
        clear = self.status == "confirmed" or self.score.explained > (1.96 * self.score.error) ** 2
        share = round(self.score.explained, 10) if clear else 0
        p = self.p_beyond if self.reason == "entangled" else self.p
        return get_args(Status).index(self.status), -share, p


def decide(study: Study, models: list[NuisanceModel], fdr: float) -> list[Decision]:
    """By status, and then by the strength of the evidence."""
    singles = select(study, models, fdr)
    alone = np.flatnonzero(singles.confirmed).tolist()
    families = _families(study, models, singles, fdr)
    confirmed = alone + [group for family in families for group in family.groups]

    decisions = [_confirmed_alone(study, singles, group) for group in alone]
    decisions += [_confirmed_family(study, family) for family in families]
    decisions += _not_confirmed(study, models, singles, confirmed, fdr)
    return sorted(decisions, key=Decision.place)


def settled_columns(model: NuisanceModel, confirmed: list[int]) -> Index:
    """The model's columns that come from confirmed features alone, or from the past."""
    design = model.design
    lines = np.flatnonzero(np.isin(design.owners[:, 0], confirmed) & (design.kind == Kind.MAIN))
    known = np.isin(design.owners[model.always], [*confirmed, -1]).all(axis=1)
    return np.union1d(model.always[known], lines)


def _families(
    study: Study, models: list[NuisanceModel], singles: Selection, fdr: float
) -> list[Family]:
    found: list[Family] = []
    taken = np.flatnonzero(singles.confirmed).tolist()
    settled = [settled_columns(model, taken) for model in models]
    for model, columns, rough in zip(models, settled, screens(study, models, settled), strict=True):
        open_ = np.setdiff1d(model.scope.groups, taken)
        if not len(open_):
            continue
        if not model.design.wide:
            new = tested_families(study, model, singles, open_, rough, fdr)
        elif not model.design.lagged and rough[open_].min() < 1 / len(rough):
            new = list(likely_families(study, model, columns, open_, fdr))
        else:
            new = []
        found += new
        taken = taken + [group for family in new for group in family.groups]
    return found


def _confirmed_alone(study: Study, singles: Selection, group: int) -> Decision:
    test = singles.tests[group]
    p, q, model = singles.p[group], singles.q[group], singles.models[group]
    return Decision((group,), "confirmed", _form(study, group, test), p, q, model, test)


def _confirmed_family(study: Study, family: Family) -> Decision:
    groups, test = family.groups, family.test
    reason = "family" if len(groups) > 1 else _form(study, groups[0], test)
    return Decision(groups, "confirmed", reason, test.p, family.q, family.model, test)


def _form(study: Study, group: int, test: ConditionalTest) -> Reason:
    is_category = study.groups[group][0] >= len(study.encoder.numbers)
    return "category" if is_category and test.form == "linear" else test.form


def _not_confirmed(
    study: Study, models: list[NuisanceModel], singles: Selection, confirmed: list[int], fdr: float
) -> list[Decision]:
    # A feature that is related only across clusters must not be said to have no link at all.
    related, _ = _adds_to(study, models, [np.empty(0, int)] * len(models), fdr, anywhere=True)
    settled = [settled_columns(model, confirmed) for model in models]
    unexplained, beyond = _adds_to(study, models, settled, fdr)
    decisions = []
    for group in np.setdiff1d(np.arange(len(study.groups)), confirmed).tolist():
        test, p, q = singles.tests.get(group), singles.p[group], singles.q[group]
        reason: Reason = "redundant" if related[group] else "unrelated"
        found = Decision((group,), "no_evidence", reason, p, q, singles.models[group], test)
        if test and q <= max(SUGGESTIVE, 2 * fdr):
            found = replace(found, status="uncertain", reason="suggestive")
        elif (related[group] and unexplained[group]) or (test and test.determined_by is not None):
            p_beyond = float(beyond[:, group].min())
            found = replace(found, status="uncertain", reason="entangled", p_beyond=p_beyond)
        decisions.append(found)
    return decisions


def _adds_to(
    study: Study,
    models: list[NuisanceModel],
    allowed_for: list[Index],
    fdr: float,
    anywhere: bool = False,
) -> tuple[Mask, Matrix]:
    """Which groups add to these columns, and the p-values. The leaders get a robust test too."""
    table = screens(study, models, allowed_for, anywhere)
    rough = table.min(axis=0)
    passing = np.sum(false_discovery_control(rough) <= fdr)
    leaders = np.argsort(rough, kind="stable")[: min(passing, ALL_TESTED_UP_TO)]
    for at, (model, columns) in enumerate(zip(models, allowed_for, strict=True)):
        design, adjusted = model.design, Adjustment(Controls(model.design, columns))
        for group in leaders[table[at, leaders] <= fdr].tolist():
            own = design.involving((group,)) & (design.kind <= Kind.CURVE)
            shapes = (design.values[own & (design.kind == Kind.MAIN)], design.values[own])
            robust = min(2 * score(adjusted, model.dependence, shape).p for shape in shapes)
            table[at, group] = min(1, max(table[at, group], robust / model.weight))
    return false_discovery_control(table.min(axis=0)) <= fdr, table
