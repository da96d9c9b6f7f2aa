"""Confirms families: sets of correlated features that must hold one that matters.

The features that were not confirmed singly are joined into a tree by their correlations. Each
branch is tested as a whole given everything outside it, from the top down, and the smallest
branches that pass are kept (Meinshausen 2008).
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.cluster.hierarchy import ClusterNode, linkage, to_tree
from scipy.spatial.distance import squareform

from report.linear.arrays import Index, Vector
from report.study.overlap import shared_variance
from report.study.study import Study
from report.verdict.conditional import MOST_WITH_CURVES, ConditionalTest, Hypothesis
from report.verdict.nuisance import NuisanceModel
from report.verdict.selection import Selection

KINSHIP = 0.4
"""The least mean correlation between a family's two halves. Any looser set means nothing."""
MOST_GROUPS = 25
FAMILIES_PART = 0.5
"""Of the error rate. The single tests, being cautious, use about the other half."""
SIGN_OF_LIFE = 0.05
"""A branch is tested only if some member's rough p, given the confirmed features, is below this."""


@dataclass(frozen=True)
class Family:
    groups: tuple[int, ...]
    model: NuisanceModel
    test: ConditionalTest
    q: float


@dataclass(frozen=True)
class Branch:
    groups: tuple[int, ...]
    children: tuple["Branch", ...]


def branches(study: Study, groups: Index) -> list[Branch]:
    """The largest sets that could be called a family, and the groups that are in none."""
    if len(groups) < 2:
        return [Branch((group,), ()) for group in groups.tolist()]
    leads = np.array([study.groups[group][0] for group in groups])
    distance = 1 - np.sqrt(shared_variance(study.encoder, study.variation, leads).clip(0, 1))
    root = to_tree(linkage(squareform(distance.round(5), checks=False), "average"))

    def branch(node: ClusterNode) -> Branch:
        halves = tuple(branch(half) for half in (node.left, node.right) if half)
        return Branch(tuple(sorted(groups[node.pre_order()].tolist())), halves)

    found, nodes = [], [root]
    while nodes:
        node = nodes.pop()
        if node.dist <= 1 - KINSHIP and node.count <= MOST_GROUPS:
            found.append(branch(node))
        else:
            nodes += filter(None, (node.left, node.right))
    return found


def tested_families(
    study: Study, model: NuisanceModel, singles: Selection, open_: Index, rough: Vector, fdr: float
) -> list[Family]:
    """Among the groups `open_`. `rough` is every group's p given the confirmed ones alone."""

    @cache
    def first(groups: tuple[int, ...]) -> ConditionalTest:
        return Hypothesis(model, groups).test()

    @cache
    def second(groups: tuple[int, ...]) -> ConditionalTest:
        others = singles.inputs(model).without(study.members(groups))
        return Hypothesis(model, groups).retest(first(groups), others)

    def smallest(branch: Branch, discoveries: int) -> list[Family]:
        # A family has its members' parts of the error rate, as Benjamini and Hochberg set them.
        groups = branch.groups
        part = model.weight * FAMILIES_PART * min(1, discoveries * len(groups) / len(study.groups))
        if len(groups) < 2 or rough[list(groups)].min() > SIGN_OF_LIFE:
            return []
        if first(groups).p / part > fdr:
            return []
        if below := [one for child in branch.children for one in smallest(child, discoveries)]:
            return below
        q = second(groups).p / part
        return [Family(groups, model, second(groups), q)] if q <= fdr else []

    def passing(expected: int) -> list[Family]:
        """What a family leaves of its branch may form others, so the rest are joined anew."""
        found, left = list[Family](), open_
        while True:
            tops = branches(study, left) + _rivals(singles, left)
            new = (smallest(top, int(singles.confirmed.sum()) + expected) for top in tops)
            if not (more := next(filter(None, new), None)):
                return found
            found += more
            left = np.setdiff1d(left, [group for family in more for group in family.groups])

    # Each family that is found lowers the bar for the next, as each single feature does.
    found: list[Family] = []
    while len(more := passing(len(found) + 1)) > len(found):
        found = more
    return found


def _rivals(singles: Selection, open_: Index) -> list[Branch]:
    """Sets that need not correlate, yet hide each other: features that each explain the other
    away, and a feature with those that fix it, as the weekday does "working day"."""
    sets = [set(singles.explained_away).intersection(open_.tolist())]
    sets += [{group, *(test.determined_by or ())} for group, test in singles.tests.items()]
    usable = (one for one in sets if 1 < len(one) <= MOST_WITH_CURVES and one <= set(open_))
    return [Branch(tuple(sorted(one)), ()) for one in usable]
