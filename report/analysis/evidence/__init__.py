"""Sorts the features into confirmed, uncertain and no evidence.

These are significance tests, which carry their own error control and feed no model, so they use
every row.
"""

from typing import Any

import numpy as np
from scipy.stats import false_discovery_control

from report.analysis.evidence.controls import Controls
from report.analysis.evidence.court import convene, screen
from report.analysis.evidence.effects import estimate_effect
from report.analysis.evidence.pool import Kind, Pool
from report.analysis.evidence.trial import Score, Trial
from report.linear.solvers import Array
from report.results.verdict import Evidence
from report.study.study import Study

ALL_TRIED_UP_TO = 100
MOST_EFFECTS, MOST_SHAPES = 100, 6
# Of the features that reach this false-discovery rate, most are still real.
SUGGESTIVE = 0.25
STATUSES = ["confirmed", "uncertain", "no_evidence"]


def weigh_evidence(study: Study, fdr: float, returns: bool) -> dict[str, Any]:
    """The fields of the verdict that speak of features."""
    court, p = convene(study, returns)
    pool, count = court.pool, len(study.groups)
    trials = {group: court.try_group(group) for group in _worth_trying(p, fdr).tolist()}
    p[list(trials)] = [trial.p for trial in trials.values()]
    q = false_discovery_control(p)  # Benjamini and Hochberg
    confirmed = [group for group in trials if q[group] <= fdr]

    alone = Controls(pool, np.empty(0))
    settled = np.isin(pool.owners, [*confirmed, -1]).all(axis=1) & (pool.owners[:, 0] >= 0)
    lags = pool.lags(np.flatnonzero(settled | (pool.kind <= Kind.MAIN))) if pool.lagged else []
    known = [*np.intersect1d(court.always, np.flatnonzero(settled)), *pool.of_kind(Kind.PAST)]
    known += [*np.intersect1d(court.always, lags)]
    related = false_discovery_control(screen(alone, count)) <= fdr
    unexplained = false_discovery_control(screen(Controls(pool, np.array(known)), count)) <= fdr

    def judge(group: int) -> tuple[str, str]:
        if group in confirmed:
            category = study.groups[group][0] >= len(study.encoder.numbers)
            form = trials[group].form
            return "confirmed", "category" if category and form == "linear" else form
        if group in trials and q[group] <= max(SUGGESTIVE, 2 * fdr):
            return "uncertain", "suggestive"
        if related[group] and unexplained[group]:
            return "uncertain", "entangled"
        return "no_evidence", "redundant" if related[group] else "unrelated"

    def score(group: int) -> Score:
        return trials[group].score if group in trials else Score()

    rulings = [judge(group) for group in range(count)]
    order = sorted(
        range(count),
        key=lambda g: (STATUSES.index(rulings[g][0]), -round(score(g).explained, 10), p[g]),
    )
    names, features = study.encoder.features, []
    for rank, group in enumerate(order):
        (status, reason), effect, others = rulings[group], None, []
        if status != "no_evidence" and rank < MOST_EFFECTS:
            trial = trials[group] = trials.get(group) or court.try_group(group)
            shaped = status == "confirmed" and rank < MOST_SHAPES
            effect = estimate_effect(study, court, group, trial, shaped)
        if rank < MOST_EFFECTS:
            others = _others(pool, group, reason, trials.get(group))
        members = [names[feature] for feature in study.groups[group]]
        root, margin = np.sqrt(score(group).explained), 1.96 * score(group).error
        features.append(
            Evidence.model_validate(
                {
                    "columns": sorted(members, key=lambda m: not effect or m != effect.column),
                    "status": status,
                    "reason": reason,
                    "others": [names[study.groups[other][0]] for other in others],
                    "p": p[group],
                    "q": q[group],
                    "share": min(1, root**2),
                    "share_interval": (max(0, root - margin) ** 2, min(1, root + margin) ** 2),
                    "effect": effect,
                }
            )
        )
    return {
        "features": features,
        "confirmed": [entry.columns for entry in features if entry.status == "confirmed"],
        "fdr": fdr,
        "rows": pool.n,
        "lagged": pool.lagged,
    }


def _worth_trying(rough: Array, fdr: float) -> Array:
    """All groups; or of many, the leaders and any other that could come near the bar."""
    if len(rough) <= ALL_TRIED_UP_TO:
        return np.arange(len(rough))
    near = np.sum(false_discovery_control(rough) <= max(2 * SUGGESTIVE, 2 * fdr))
    return np.argsort(rough, kind="stable")[: max(near, 20)]


def _others(pool: Pool, group: int, reason: str, trial: Trial | None) -> list[int]:
    """An interaction's partner, or the groups that this one overlaps most."""
    if trial and trial.partner is not None and reason in ("interaction", "suggestive"):
        return [trial.partner]
    if reason not in ("entangled", "redundant"):
        return []
    owner = pool.owners[:, 0]
    main = np.flatnonzero((owner == group) & (pool.kind == Kind.MAIN))
    overlap = np.sum(pool.products(main) ** 2, axis=0) / max(len(main), 1)
    rivals = (owner >= 0) & (owner != group) & (pool.kind < Kind.DETAIL)
    shared = np.bincount(owner[rivals], overlap[rivals], owner.max() + 1)
    leaders = np.argsort(-shared, kind="stable")[:2]
    return list(leaders[shared[leaders] > max(0.1, 20 / pool.n)].tolist())
