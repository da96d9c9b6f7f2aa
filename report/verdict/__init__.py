"""Sorts the features into confirmed, uncertain and no evidence.

These are significance tests, which carry their own error control and feed no model, so they use
every row.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import false_discovery_control

from report.linear.arrays import Array
from report.results.verdict import Evidence
from report.study.caps import subsample, verdict_rows
from report.study.study import Study
from report.verdict.conditional import ConditionalTest, NuisanceModel
from report.verdict.controls import Controls
from report.verdict.design import Design, Kind
from report.verdict.effects import estimate_effect
from report.verdict.nuisance import fit_nuisance_model, screen
from report.verdict.score import Score

ALL_TESTED_UP_TO = 100
MOST_EFFECTS, MOST_SHAPES = 60, 6
# Of the features that reach this false-discovery rate, most are still real.
SUGGESTIVE = 0.25
STATUSES = ["confirmed", "uncertain", "no_evidence"]


@dataclass(frozen=True)
class Decision:
    group: int
    status: str
    reason: str
    p: float
    q: float
    p_beyond: float
    """Given the confirmed features alone."""
    nuisance: NuisanceModel
    test: ConditionalTest | None
    confirmed_columns: Array
    """The confirmed features' columns."""

    @property
    def score(self) -> Score:
        return self.test.score if self.test else Score()

    def place(self) -> tuple[int, float, float]:
        """By status, then by the share explained; a share lost in its own error does not count."""
        clear = self.status == "confirmed" or self.score.explained > (1.96 * self.score.error) ** 2
        share = round(self.score.explained, 10) if clear else 0
        return (
            STATUSES.index(self.status),
            -share,
            self.p_beyond if self.reason == "entangled" else self.p,
        )


def decide_features(study: Study, fdr: float) -> dict[str, Any]:
    """The fields of the verdict that speak of features."""
    rows = subsample(study.layout.rows, verdict_rows(len(study.groups)))
    # Each of three or more classes is tested against the rest, with a share of the error rate.
    sizes = np.abs(study.target.y[rows]).sum(axis=0)
    outcomes = np.argsort(-sizes, kind="stable")
    outcomes = outcomes[: max(1, np.sum(sizes[outcomes] >= 5))]
    nuisances = [fit_nuisance_model(study, rows, outcome) for outcome in outcomes.tolist()]
    decisions = _decide(study, nuisances, sizes[outcomes] / sizes[outcomes].sum(), fdr)
    decisions.sort(key=Decision.place)
    features = [_evidence(study, decision, rank) for rank, decision in enumerate(decisions)]
    return {
        "features": features,
        "confirmed": [entry.columns for entry in features if entry.status == "confirmed"],
        "fdr": fdr,
        "rows": max(nuisance.design.n for nuisance in nuisances),
        "lagged": any(nuisance.design.lagged for nuisance in nuisances),
    }


def _decide(
    study: Study, nuisances: list[NuisanceModel], weights: Array, fdr: float
) -> list[Decision]:
    count = len(study.groups)

    def screens(allowed_for: list[Array]) -> Array:
        """A row an outcome, a column a group."""
        pairs = zip(nuisances, allowed_for, strict=True)
        return np.array(
            [screen(Controls(nuisance.design, columns), count) for nuisance, columns in pairs]
        )

    def combined(p: Array) -> Array:
        return np.asarray(np.minimum(1, (p / weights[:, None]).min(axis=0)))

    by_outcome = screens([nuisance.always for nuisance in nuisances])
    tests: dict[tuple[int, int], ConditionalTest] = {}
    for group in _worth_testing(combined(by_outcome), fdr).tolist():
        for at, nuisance in enumerate(nuisances):
            tests[at, group] = nuisance.test_group(group)
            by_outcome[at, group] = tests[at, group].p
    p = combined(by_outcome)
    q = false_discovery_control(p)  # Benjamini and Hochberg
    tried = np.isin(np.arange(count), [group for _, group in tests])
    confirmed = tried & (q <= fdr)

    confirmed_columns = [
        _confirmed_columns(nuisance, np.flatnonzero(confirmed)) for nuisance in nuisances
    ]
    beyond = screens(confirmed_columns)
    related = false_discovery_control(combined(screens([np.empty(0)] * len(nuisances)))) <= fdr
    unexplained = false_discovery_control(combined(beyond)) <= fdr
    decisions = []
    for group in range(count):
        at = int((by_outcome[:, group] / weights).argmin())
        if confirmed[group]:
            status, reason = "confirmed", tests[at, group].form
            if reason == "linear" and study.groups[group][0] >= len(study.encoder.numbers):
                reason = "category"
        elif tried[group] and q[group] <= max(SUGGESTIVE, 2 * fdr):
            status, reason = "uncertain", "suggestive"
        elif (related[group] and unexplained[group]) or (
            tried[group] and tests[at, group].determined
        ):
            status, reason, at = "uncertain", "entangled", int(beyond[:, group].argmin())
        else:
            status, reason = "no_evidence", "redundant" if related[group] else "unrelated"
        decisions.append(
            Decision(
                group=group,
                status=status,
                reason=reason,
                p=p[group],
                q=q[group],
                p_beyond=beyond[at, group],
                nuisance=nuisances[at],
                test=tests.get((at, group)),
                confirmed_columns=confirmed_columns[at],
            )
        )
    return decisions


def _worth_testing(rough: Array, fdr: float) -> Array:
    """All groups; or of many, the leaders and any other that could come near the bar."""
    if len(rough) <= ALL_TESTED_UP_TO:
        return np.arange(len(rough))
    near = np.sum(false_discovery_control(rough) <= max(2 * SUGGESTIVE, 2 * fdr))
    return np.argsort(rough, kind="stable")[: max(near, 20)]


def _confirmed_columns(nuisance: NuisanceModel, confirmed: Array) -> Array:
    """The model's columns that come from confirmed features alone, or from the past."""
    design = nuisance.design
    lines = np.flatnonzero(np.isin(design.owners[:, 0], confirmed) & (design.kind == Kind.MAIN))
    known = np.isin(design.owners[nuisance.always], [*confirmed, -1]).all(axis=1)
    return np.union1d(nuisance.always[known], lines)


def _evidence(study: Study, decision: Decision, rank: int) -> Evidence:
    names, group, test = study.encoder.features, decision.group, decision.test
    effect, others = None, []
    if rank < MOST_EFFECTS:
        others = _others(decision.nuisance.design, group, decision.reason, test)
        if decision.reason == "entangled":
            # Beside its rivals the effect is undetermined, so it is given without them.
            effect = estimate_effect(
                study, decision.nuisance, group, decision.confirmed_columns, "linear", False
            )
    if test and decision.status != "no_evidence" and decision.reason != "entangled":
        shaped = decision.status == "confirmed" and rank < MOST_SHAPES
        effect = estimate_effect(study, decision.nuisance, group, test.controls, test.form, shaped)
    members = [names[feature] for feature in study.groups[group]]
    root, margin = np.sqrt(decision.score.explained), 1.96 * decision.score.error
    return Evidence.model_validate(
        {
            "columns": sorted(members, key=lambda name: not effect or name != effect.column),
            "status": decision.status,
            "reason": decision.reason,
            "others": [names[study.groups[other][0]] for other in others],
            "p": decision.p,
            "q": decision.q,
            "share": min(1, root) ** 2,
            "share_interval": (np.clip(root - margin, 0, 1) ** 2, min(1, root + margin) ** 2),
            "effect": effect,
        }
    )


def _others(design: Design, group: int, reason: str, test: ConditionalTest | None) -> list[int]:
    """An interaction's partner, or the groups that this one overlaps most."""
    if test and test.partner is not None and reason in ("interaction", "suggestive"):
        return [test.partner]
    if reason not in ("entangled", "redundant"):
        return []
    owner = design.owners[:, 0]
    main = np.flatnonzero((owner == group) & (design.kind == Kind.MAIN))
    overlap = np.sum(design.products(main) ** 2, axis=0) / max(len(main), 1)
    rivals = (owner >= 0) & (owner != group) & (design.kind < Kind.DETAIL)
    shared = np.bincount(owner[rivals], overlap[rivals], group + 1)
    leaders = np.argsort(-shared, kind="stable")[:2]
    return list(leaders[shared[leaders] > max(0.1, 20 / design.n)].tolist())
