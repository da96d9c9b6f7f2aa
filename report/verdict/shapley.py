"""Shapley shares of R²: what each player adds, averaged over the orders in which they could join
(Lindeman, Merenda and Gold 1980)."""

from dataclasses import dataclass
from math import comb

import numpy as np
from scipy.linalg.lapack import dpotrf

from report.linear.arrays import Index, Matrix, Vector

MOST_EXACT = 11
OPERATIONS = 5e9
FEWEST_ORDERS, MOST_ORDERS = 20, 400
"""With 400 orders, a share of 10% is known to about 0.2 points."""
RIDGE = 1e-9


@dataclass(frozen=True)
class Game:
    gram: Matrix
    """Inner products of the columns and, last, of the outcome, whose length is one."""
    owners: Index
    """For each column, the two players that it needs. Most need the same one twice."""
    costs: Vector
    """The degrees of freedom that each column stands for."""
    freedom: int

    @property
    def players(self) -> int:
        return int(self.owners.max(initial=-1)) + 1

    def shares(self) -> Vector:
        """They add up to what all the players explain."""
        affordable = OPERATIONS / len(self.gram) ** 3
        if self.players <= MOST_EXACT and 2**self.players <= 8 * affordable:
            return self._exact()
        return self._sampled(int(np.clip(affordable, FEWEST_ORDERS, MOST_ORDERS)))

    def explained(self, order: Index) -> Vector:
        """R² as each of these players joins. Every degree of freedom beyond one a player pays for
        what chance would explain, or a category of many levels would lead on noise alone."""
        place = np.full(self.players, len(order))
        place[order] = np.arange(len(order))
        joins = place[self.owners].max(axis=1)
        counts = np.cumsum(np.bincount(joins, minlength=len(order))[: len(order)])
        used = np.append(np.argsort(joins, kind="stable")[: counts[-1]], len(joins))
        part = self.gram.take(used, 0).take(used, 1)
        part.flat[:: len(used) + 1] += RIDGE
        root, _ = dpotrf(part, lower=True, clean=False, overwrite_a=True)
        r2 = np.append(0, np.cumsum(root[-1, :-1] ** 2))[counts]
        spent = np.append(0, np.cumsum(self.costs[used[:-1]]))[counts]
        further = np.maximum(spent - np.arange(1, len(order) + 1), 0)
        return np.asarray(1 - (1 - r2) * self.freedom / np.maximum(self.freedom - further, 1))

    def _exact(self) -> Vector:
        sets, each = np.arange(2**self.players), np.arange(self.players)
        holds = (sets[:, None] >> each) & 1 > 0
        worth = np.array([0, *(self.explained(each[members])[-1] for members in holds[1:])])
        ways = np.array([self.players * comb(self.players - 1, size) for size in each])
        shares = np.zeros(self.players)
        for player in each:
            without = sets[~holds[:, player]]
            gains = worth[without | 1 << player] - worth[without]
            shares[player] = np.sum(gains / ways[holds[without].sum(axis=1)])
        return shares

    def _sampled(self, count: int) -> Vector:
        """Going first is worth most, so each player does so equally often: each random order is
        used in all its rotations."""
        rng, total = np.random.default_rng(0), np.zeros(self.players)
        rounds = max(1, count // self.players)
        starts = np.unique(np.linspace(0, self.players, count, endpoint=False).astype(int))
        for _ in range(rounds):
            shuffled = rng.permutation(self.players)
            for order in (np.roll(shuffled, -start) for start in starts):
                total[order] += np.diff(self.explained(order), prepend=0)
        return total / (rounds * len(starts))
