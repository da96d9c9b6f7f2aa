"""Restates the decisions in the user's names, with each one's share and effect."""

from functools import cache

import numpy as np

from report.results.verdict import Effect, Evidence, Interaction
from report.study.study import Study
from report.verdict.decisions import Decision, settled_columns
from report.verdict.design import Kind
from report.verdict.division import Division
from report.verdict.effects import Estimator
from report.verdict.nuisance import NuisanceModel

MOST_EFFECTS, MOST_SHAPES = 60, 6
BEYOND_LUCK = 1e-6
"""With a q below this, a feature would have been confirmed in almost any sample."""
NOTABLE_OVERLAP = 0.1
"""The squared correlation from which another feature is named as a rival."""


def describe(
    study: Study, decisions: list[Decision], division: Division
) -> tuple[list[Evidence], list[Interaction]]:
    """In the order of page one."""
    decisions = sorted(decisions, key=lambda decision: _place(decision, division))
    leaders = [one for one in decisions if one.status == "confirmed"]
    confirmed = [group for one in leaders for group in one.groups]

    @cache
    def estimator_of(model: NuisanceModel) -> Estimator:
        return Estimator(study, model, confirmed, division.paired(model.outcome))

    features: dict[tuple[int, ...], Evidence] = {}
    for rank, decision in enumerate(decisions):
        estimator, leading = estimator_of(decision.model), rank < MOST_EFFECTS
        groups, effect, joint = decision.groups, None, None
        if decision.status == "confirmed":
            effect, joint = _effects(study, estimator, decision, rank < MOST_SHAPES, len(confirmed))
        elif decision.reason == "suggestive" and decision.test:
            effect = estimator.rough_effect(groups, decision.test.controls)
        elif decision.reason == "entangled" and leading:
            # Beside its rivals the effect is undetermined, so it is given without them.
            effect = estimator.rough_effect(groups, settled_columns(decision.model, confirmed))
        found = _evidence(study, decision, effect, joint, _others(decision) if leading else [])
        parts = {
            "importance": division.importance.get(groups, 0.0),
            "alone": division.alone.get(groups),
            "restates": [features[one].columns[0] for one in division.restates.get(groups, ())],
        }
        features[groups] = found.model_copy(update=parts)
    return list(features.values()), division.interactions(leaders[:MOST_SHAPES], estimator_of)


def _place(decision: Decision, division: Division) -> tuple[int, float]:
    """The confirmed by importance; then those that restate them, by what they explain alone. The
    rest keep the order of their evidence."""
    if decision.status == "confirmed":
        return 0, -round(division.importance[decision.groups], 9)
    if division.restates.get(decision.groups):
        return 1, -round(division.alone[decision.groups], 9)
    return 2, 0


def _effects(
    study: Study, estimator: Estimator, decision: Decision, shaped: bool, confirmed: int
) -> tuple[Effect | None, Effect | None]:
    """Its own; and where that says nothing because others move with it, the joint one."""
    assert decision.test
    # One that only just passed was probably lucky, so its interval must hold among all that were
    # tried (Benjamini and Yekutieli 2005).
    tried = len(decision.model.scope.groups)
    rivals = max(1, tried / confirmed) if decision.q > BEYOND_LUCK else 1
    effect = estimator.effect(decision.groups, decision.test, shaped, rivals)
    is_alone = len(study.members(decision.groups)) == 1
    if is_alone or (effect and effect.is_clear):
        return effect, None
    joint = estimator.joint_effect(decision.groups, decision.test, shaped, rivals)
    return effect, joint if effect is None or (joint and joint.is_clear) else None


def _evidence(
    study: Study, decision: Decision, effect: Effect | None, joint: Effect | None, others: list[int]
) -> Evidence:
    names = study.encoder.features
    members = [names[feature] for feature in study.members(decision.groups)]
    # The share's root is a semi-partial correlation, whose error is about symmetric.
    root, margin = np.sqrt(decision.score.explained), 1.96 * decision.score.error
    speaker = next((one.column for one in (joint, effect) if one), None)
    return Evidence(
        columns=sorted(members, key=lambda name: name != speaker),
        status=decision.status,
        reason=decision.reason,
        others=[names[study.groups[other][0]] for other in others],
        scope=decision.model.scope.name,
        p=decision.p,
        q=decision.q,
        share=min(1, root) ** 2,
        share_interval=(np.clip(root - margin, 0, 1) ** 2, min(1, root + margin) ** 2),
        effect=effect,
        joint_effect=joint,
    )


def _others(decision: Decision) -> list[int]:
    """An interaction's partner, or the groups that this one overlaps most."""
    test, design = decision.test, decision.model.design
    if (
        test
        and test.partner is not None
        and decision.reason in ("interaction", "family", "suggestive")
    ):
        return [test.partner]
    if decision.reason not in ("entangled", "redundant"):
        return []
    (group,), owner = decision.groups, design.owners[:, 0]
    main = np.flatnonzero((owner == group) & (design.kind == Kind.MAIN))
    overlap = np.sum(design.products(main) ** 2, axis=0) / max(len(main), 1)
    rivals = (owner >= 0) & (owner != group) & (design.kind < Kind.DETAIL)
    shared = np.bincount(owner[rivals], overlap[rivals], group + 1)
    leaders = np.argsort(-shared, kind="stable")[:2]
    return list(leaders[shared[leaders] > max(NOTABLE_OVERLAP, 20 / design.n)].tolist())
