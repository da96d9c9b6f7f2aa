"""Sorts the features into confirmed, uncertain and no evidence.

These are significance tests, which carry their own error control and feed no model, so they use
every row.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import false_discovery_control

from report.analysis.evidence.controls import Controls
from report.analysis.evidence.court import convene, screen
from report.analysis.evidence.effects import estimate_effect
from report.analysis.evidence.pool import Kind, Pool
from report.analysis.evidence.score import Score
from report.analysis.evidence.trial import Court, Trial
from report.linear.solvers import Array
from report.results.verdict import Evidence
from report.study.study import Study, thin

ALL_TRIED_UP_TO = 100
MOST_EFFECTS, MOST_SHAPES = 60, 6
# Of the features that reach this false-discovery rate, most are still real.
SUGGESTIVE = 0.25
STATUSES = ["confirmed", "uncertain", "no_evidence"]


@dataclass(frozen=True)
class Ruling:
    group: int
    status: str
    reason: str
    p: float
    q: float
    p_beyond: float
    """Given the confirmed features alone."""
    court: Court
    trial: Trial | None
    settled: Array
    """The confirmed features' columns."""

    @property
    def score(self) -> Score:
        return self.trial.score if self.trial else Score()

    def place(self) -> tuple[int, float, float]:
        """By status, then by the share explained; a share lost in its own error does not count."""
        clear = self.status == "confirmed" or self.score.explained > (1.96 * self.score.error) ** 2
        share = round(self.score.explained, 10) if clear else 0
        return (
            STATUSES.index(self.status),
            -share,
            self.p_beyond if self.reason == "entangled" else self.p,
        )


def weigh_evidence(study: Study, fdr: float, returns: bool) -> dict[str, Any]:
    """The fields of the verdict that speak of features."""
    # Each feature brings a dozen curves, so a very large table is tested on a sample of its rows.
    rows = thin(study.layout.rows, int(np.clip(1_500_000 // len(study.groups), 10_000, 100_000)))
    # Each of three or more classes is tested against the rest, with a share of the error rate.
    sizes = np.abs(study.y[rows]).sum(axis=0)
    outcomes = np.argsort(-sizes, kind="stable")
    outcomes = outcomes[: max(1, np.sum(sizes[outcomes] >= 5))]
    courts = [convene(study, rows, outcome, returns) for outcome in outcomes.tolist()]
    rulings = _rule(study, courts, sizes[outcomes] / sizes[outcomes].sum(), fdr)
    rulings.sort(key=Ruling.place)
    features = [_evidence(study, ruling, rank) for rank, ruling in enumerate(rulings)]
    return {
        "features": features,
        "confirmed": [entry.columns for entry in features if entry.status == "confirmed"],
        "fdr": fdr,
        "rows": max(court.pool.n for court in courts),
        "lagged": any(court.pool.lagged for court in courts),
    }


def _rule(study: Study, courts: list[Court], weights: Array, fdr: float) -> list[Ruling]:
    count = len(study.groups)

    def screens(allowed_for: list[Array]) -> Array:
        """A row an outcome, a column a group."""
        pairs = zip(courts, allowed_for, strict=True)
        return np.array([screen(Controls(court.pool, columns), count) for court, columns in pairs])

    def combined(p: Array) -> Array:
        return np.asarray(np.minimum(1, (p / weights[:, None]).min(axis=0)))

    by_outcome = screens([court.always for court in courts])
    trials: dict[tuple[int, int], Trial] = {}
    for group in _worth_trying(combined(by_outcome), fdr).tolist():
        for at, court in enumerate(courts):
            trials[at, group] = court.try_group(group)
            by_outcome[at, group] = trials[at, group].p
    p = combined(by_outcome)
    q = false_discovery_control(p)  # Benjamini and Hochberg
    tried = np.isin(np.arange(count), [group for _, group in trials])
    confirmed = tried & (q <= fdr)

    settled = [_settled(court, np.flatnonzero(confirmed)) for court in courts]
    beyond = screens(settled)
    related = false_discovery_control(combined(screens([np.empty(0)] * len(courts)))) <= fdr
    unexplained = false_discovery_control(combined(beyond)) <= fdr
    rulings = []
    for group in range(count):
        at = int((by_outcome[:, group] / weights).argmin())
        if confirmed[group]:
            status, reason = "confirmed", trials[at, group].form
            if reason == "linear" and study.groups[group][0] >= len(study.encoder.numbers):
                reason = "category"
        elif tried[group] and q[group] <= max(SUGGESTIVE, 2 * fdr):
            status, reason = "uncertain", "suggestive"
        elif (related[group] and unexplained[group]) or (
            tried[group] and trials[at, group].determined
        ):
            status, reason, at = "uncertain", "entangled", int(beyond[:, group].argmin())
        else:
            status, reason = "no_evidence", "redundant" if related[group] else "unrelated"
        rulings.append(
            Ruling(
                group=group,
                status=status,
                reason=reason,
                p=p[group],
                q=q[group],
                p_beyond=beyond[at, group],
                court=courts[at],
                trial=trials.get((at, group)),
                settled=settled[at],
            )
        )
    return rulings


def _worth_trying(rough: Array, fdr: float) -> Array:
    """All groups; or of many, the leaders and any other that could come near the bar."""
    if len(rough) <= ALL_TRIED_UP_TO:
        return np.arange(len(rough))
    near = np.sum(false_discovery_control(rough) <= max(2 * SUGGESTIVE, 2 * fdr))
    return np.argsort(rough, kind="stable")[: max(near, 20)]


def _settled(court: Court, confirmed: Array) -> Array:
    """The model's columns that come from confirmed features alone, or from the past."""
    pool = court.pool
    lines = np.flatnonzero(np.isin(pool.owners[:, 0], confirmed) & (pool.kind == Kind.MAIN))
    known = np.isin(pool.owners[court.always], [*confirmed, -1]).all(axis=1)
    return np.union1d(court.always[known], lines)


def _evidence(study: Study, ruling: Ruling, rank: int) -> Evidence:
    names, group, trial = study.encoder.features, ruling.group, ruling.trial
    effect, others = None, []
    if rank < MOST_EFFECTS:
        others = _others(ruling.court.pool, group, ruling.reason, trial)
        if ruling.reason == "entangled":
            # Beside its rivals the effect is undetermined, so it is given without them.
            effect = estimate_effect(study, ruling.court, group, ruling.settled, "linear", False)
    if trial and ruling.status != "no_evidence" and ruling.reason != "entangled":
        shaped = ruling.status == "confirmed" and rank < MOST_SHAPES
        effect = estimate_effect(study, ruling.court, group, trial.controls, trial.form, shaped)
    members = [names[feature] for feature in study.groups[group]]
    root, margin = np.sqrt(ruling.score.explained), 1.96 * ruling.score.error
    return Evidence.model_validate(
        {
            "columns": sorted(members, key=lambda name: not effect or name != effect.column),
            "status": ruling.status,
            "reason": ruling.reason,
            "others": [names[study.groups[other][0]] for other in others],
            "p": ruling.p,
            "q": ruling.q,
            "share": min(1, root) ** 2,
            "share_interval": (np.clip(root - margin, 0, 1) ** 2, min(1, root + margin) ** 2),
            "effect": effect,
        }
    )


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
    shared = np.bincount(owner[rivals], overlap[rivals], group + 1)
    leaders = np.argsort(-shared, kind="stable")[:2]
    return list(leaders[shared[leaders] > max(0.1, 20 / pool.n)].tolist())
