"""Confirms families: sets of correlated features that must hold one that matters.

The features that were not confirmed singly are joined into a tree by their correlations. Each
branch is tested as a whole given everything outside it, from the top down, and the smallest
branches that pass are kept (Meinshausen 2008).
"""

from collections.abc import Iterator
from dataclasses import dataclass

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
) -> Iterator[Family]:
    """Among the groups `open_`. `rough` is every group's p given the confirmed ones alone."""
    discoveries = 1 + int(singles.confirmed.sum())

    def rate(p: float, groups: tuple[int, ...]) -> float:
        """A family has its members' parts of the error rate, as Benjamini and Hochberg set them."""
        part = FAMILIES_PART * min(1, discoveries * len(groups) / len(study.groups))
        return p / model.weight / part

    def smallest(branch: Branch) -> list[Family]:
        if len(branch.groups) < 2 or rough[list(branch.groups)].min() > SIGN_OF_LIFE:
            return []
        hypothesis = Hypothesis(model, branch.groups)
        first = hypothesis.test()
        if rate(first.p, branch.groups) > fdr:
            return []
        if below := [family for child in branch.children for family in smallest(child)]:
            return below
        others = singles.inputs(model).without(study.members(branch.groups))
        test = hypothesis.retest(first, others)
        q = rate(test.p, branch.groups)
        return [Family(branch.groups, model, test, q)] if q <= fdr else []

    found = [family for top in branches(study, open_) for family in smallest(top)]
    yield from found
    # Features that are each a curve of the other need not correlate, yet explain each other away.
    taken = [group for family in found for group in family.groups]
    rivals = np.setdiff1d(np.intersect1d(singles.explained_away, open_), taken)
    if len(rivals) <= MOST_WITH_CURVES:
        yield from smallest(Branch(tuple(rivals.tolist()), ()))
