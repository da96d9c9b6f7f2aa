"""Finds pairs of features that act together, in any shape: their bins are crossed, and the cells'
means are compared with an additive fit (after Lou, Caruana, Gehrke and Hooker 2013)."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from report.linear.arrays import Index, Mask, Vector
from report.study.study import Study
from report.verdict.adjustment import Adjustment
from report.verdict.basis import unit_rows
from report.verdict.bins import binned, is_category, values_of
from report.verdict.controls import Controls
from report.verdict.nuisance import NuisanceModel
from report.verdict.score import score

MOST_FEATURES, MOST_TRIED = 16, 8
LEAST_GAIN = 0.002
CLEARLY = 0.001
"""The p that a pair needs, after Bonferroni's bound over all the pairs."""
PRIOR_ROWS = 3
"""A cell's mean is drawn towards zero as if by so many rows."""
STRETCHES = 20


@dataclass(frozen=True)
class Pair:
    features: tuple[int, int]
    surface: Vector
    """For each row, its cell's mean in the other half of the rows, so that it fits no noise."""
    gain: float
    """The share of the outcome's variance that it adds."""


def find_pairs(
    study: Study, model: NuisanceModel, additive: Controls, features: list[int]
) -> list[Pair]:
    """Among `features`, which have the most important first. The strongest pair comes first."""
    design, adjusted, half = model.design, Adjustment(additive), _half(study, model)
    bins = {
        at: binned(values_of(study, at, design.rows), is_category(study, at)) + 1
        for at in features[:MOST_FEATURES]
    }

    def tried(pair: tuple[int, int], left: Vector) -> Pair:
        surface = _surface(bins[pair[0]], bins[pair[1]], left, half)
        return Pair(pair, surface, max(0, float(surface @ left)) ** 2)

    left, found = adjusted.outcome, list[Pair]()
    candidates = sorted(
        (tried(pair, left) for pair in combinations(bins, 2)), key=lambda p: -p.gain
    )
    for candidate in candidates[:MOST_TRIED]:
        # A pair that only stands in for an earlier one has nothing left to explain.
        pair = tried(candidate.features, left)
        if pair.gain >= LEAST_GAIN and is_clear(model, adjusted, pair, len(candidates)):
            found.append(pair)
            left = left - (pair.surface @ left) * pair.surface
    return found


def is_clear(model: NuisanceModel, adjusted: Adjustment, pair: Pair, rivals: int = 1) -> bool:
    return score(adjusted, model.dependence, pair.surface[None]).p * rivals < CLEARLY


def _half(study: Study, model: NuisanceModel) -> Mask:
    """Half of the rows. Clusters stay whole, and so do stretches of a series."""
    n, dependence = model.design.n, model.dependence
    units = min(dependence.clusterings, key=np.max, default=np.arange(n))
    if not dependence.clusterings and study.layout.ordered and dependence.moments is not None:
        units = dependence.moments * STRETCHES // (dependence.moments.max() + 1)
    return np.asarray(np.random.default_rng(0).permutation(units.max() + 1)[units] % 2 == 0)


def _surface(one: Index, other: Index, left: Vector, half: Mask) -> Vector:
    for codes in (one, other):  # what either does alone is no interaction
        left = left - (np.bincount(codes, left) / np.maximum(np.bincount(codes), 1))[codes]
    cells = 2 * (one * (other.max() + 1) + other) + half
    count = int(cells.max()) + 2
    means = np.bincount(cells, left, count) / (np.bincount(cells, minlength=count) + PRIOR_ROWS)
    return np.asarray(unit_rows(means[cells ^ 1][None])[0])
