"""Finds the products of two features that matter, without forming all of them."""

import numpy as np

from report.linear.arrays import Array
from report.verdict.design import Design, Kind

MOST_FACTORS = 150
MOST_LEVELS = 6
CLEAR = 3.0


def choose_factors(design: Design, residuals: Array, p_values: Array) -> Array:
    """The columns that may be multiplied. Of very many, those with a sign of an effect on the
    outcome or on its spread, which is how a pure interaction shows in one factor."""
    mains = design.of_kind(Kind.MAIN)
    mains = mains[design.owners[mains, 0] >= 0]
    # A large category enters by its leading directions, each of which mixes all its levels.
    owners = design.owners[mains, 0]
    mains = mains[np.arange(len(mains)) - np.searchsorted(owners, owners) < MOST_LEVELS]
    room = min(MOST_FACTORS, design.n // 3)
    if len(mains) > room:
        by_spread = np.argsort(-(design.raw[mains] ** 2 @ residuals**2), kind="stable")
        by_effect = np.argsort(p_values[design.owners[mains, 0]], kind="stable")
        mains = mains[np.union1d(by_effect[: room // 2], by_spread[: room // 2])]
    return np.asarray(mains)


def product_scores(left: Array, right: Array, residuals: Array) -> Array:
    """For each pair of rows, the |z| of their product against the residuals."""
    weighted = left * residuals
    spread = np.sqrt(weighted**2 @ (right**2).T)
    return np.asarray(np.abs(weighted @ right.T) / np.where(spread > 0, spread, np.inf))


def promising_pairs(design: Design, factors: Array, residuals: Array) -> Array:
    """Pairs whose product tracks the outcome's residuals, or tracks a third feature, which could
    otherwise stand in for it."""
    x, group = design.raw[factors], design.owners[factors, 0]
    apart = group[:, None] < group
    pairs = _leaders(product_scores(x, x, residuals) * apart, 30, CLEAR)
    some = np.ascontiguousarray(x[:, :: 1 + design.n // 1000], dtype=np.float32) * design.n**0.5
    for third, own in zip(some, group, strict=True):
        others = apart & (group != own) & (group[:, None] != own)
        pairs += _leaders(product_scores(some, some, third) * others, 2, CLEAR + 1)
    return np.take(factors, np.unique(np.array(pairs, dtype=int).reshape(-1, 2), axis=0))


def _leaders(scores: Array, most: int, least: float) -> list[list[int]]:
    pairs = np.argwhere(scores > least)
    return list(pairs[np.argsort(-scores[scores > least], kind="stable")[:most]].tolist())
