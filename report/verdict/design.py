"""The design matrix, from which tests take what they test and what they allow for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from report.linear.arrays import Array
from report.verdict.absorbed import Absorbed, Partition
from report.verdict.basis import unit_rows


class Kind(IntEnum):
    OUTCOME = 0
    MAIN = 1
    REST = 2
    """What a group's other features, gaps and rare levels add to its typical feature."""
    BEND = 3
    CURVE = 4
    DETAIL = 5
    PRODUCT = 6
    GIVEN = 7
    """No feature, yet always allowed for: the outcome's past, time, a few groups' own levels."""
    CALENDAR = 8
    """Allowed for too, except against a feature that only restates the date."""


OUTCOME = np.array([0])


@dataclass(frozen=True)
class Design:
    """Each column of the data is stored as a row, centred and of length one (or zero)."""

    rows: Array
    """The rows of the frame that it covers."""
    label: str | None
    """The class that the outcome marks, if it is one."""
    logistic: bool
    """Whether the outcome is a class's zeros and ones, with no levels absorbed."""
    absorbed: Absorbed
    clusters: Partition | None
    """Rows that depend on each other, where their levels are not absorbed."""
    portion: float
    """The share of the target's variance that the outcome holds in this scope."""
    unit: float
    """The outcome's length in the target's own unit."""
    mean: float
    """Its mean, in the same unit."""
    terms: Array
    """The encoder's terms, with their gaps filled."""
    values: Array
    raw: Array
    """The features' columns before any levels were absorbed. Products are made of these."""
    kind: Array
    owners: Array
    """For each column, the two groups that it is made from, or -1."""
    earlier: Array
    """For each column, the column that holds its value one row earlier, or -1."""

    @property
    def n(self) -> int:
        return len(self.rows)

    @property
    def freedom(self) -> int:
        return self.n - 1 - self.absorbed.count

    @cached_property
    def wide(self) -> bool:
        """Whether there are too few rows to allow for every feature's line."""
        lines = self.values[self.of_kind(Kind.MAIN, Kind.REST)].any(axis=1).sum()
        return bool(lines > (self.freedom + 1) / 2)

    @property
    def lagged(self) -> bool:
        return bool(self.earlier[0] >= 0)

    @property
    def unforeseen(self) -> float:
        """The share of the outcome's variance that its previous value leaves."""
        return max(
            1 - float(np.sum((self.values[self.lags(OUTCOME)] @ self.values[0]) ** 2)), 1e-12
        )

    @cached_property
    def with_outcome(self) -> Array:
        """Each column's correlation with the outcome."""
        return np.asarray(self.values @ self.values[0])

    @cached_property
    def owners_with_lags(self) -> Array:
        """`owners`, where a column's earlier value belongs to the same groups."""
        owners, lagged = self.owners.copy(), self.earlier >= 0
        owners[self.earlier[lagged]] = self.owners[lagged]
        return owners

    @cached_property
    def _gram(self) -> Array | dict[int, Array]:
        """All inner products; or, with very many columns, the rows asked for so far."""
        return self.values @ self.values.T if len(self.values) <= 2500 else {}

    @cached_property
    def _likeness(self) -> Array:
        return np.zeros(0) if self.clusters is None else self.clusters.likeness(self.values)

    def design_effects(self, targets: Array) -> Array | int:
        """For each target and column, how many times too large clustering makes their χ²."""
        if self.clusters is None:
            return 1
        return self.clusters.design_effect(self._likeness[targets], self._likeness)

    def of_kind(self, *kinds: Kind) -> Array:
        return np.flatnonzero(np.isin(self.kind, kinds))

    def involving(self, groups: Sequence[int]) -> Array:
        return np.asarray(np.isin(self.owners, groups).any(axis=1))

    def lags(self, columns: Array) -> Array:
        earlier = self.earlier[columns]
        return np.asarray(earlier[earlier >= 0])

    def products(self, columns: Array) -> Array:
        """These columns' inner products with every column."""
        known = self._gram
        if not isinstance(known, dict):
            return np.asarray(known[columns])
        if new := [column for column in columns.tolist() if column not in known]:
            known.update(zip(new, self.values[new] @ self.values.T, strict=True))
        return np.array([known[c] for c in columns.tolist()]).reshape(-1, len(self.values))

    def with_products(self, pairs: Array) -> "Design":
        """The design with the products of these pairs of columns, and their lags if it has any."""
        count, start = len(pairs), len(self.values)
        owners = self.owners[pairs, 0]
        earlier = np.full(count, -1)
        if self.lagged:
            pairs = np.vstack([pairs, self.earlier[pairs]])
            owners = np.vstack([owners, np.full_like(owners, -1)])
            earlier = np.concatenate([start + count + np.arange(count), earlier])
        products = self.n * self.raw[pairs[:, 0]] * self.raw[pairs[:, 1]]
        new = unit_rows(self.absorbed.swept(products))
        return replace(
            self,
            values=np.vstack([self.values, new]),
            kind=np.concatenate([self.kind, np.full(len(new), Kind.PRODUCT)]),
            owners=np.vstack([self.owners, owners]),
            earlier=np.concatenate([self.earlier, earlier]),
        )
