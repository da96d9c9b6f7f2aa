"""Levels that are taken out of every column, in place of a column for each (fixed effects)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, eye_array

from report.linear.arrays import Index, Matrix, Vector

MOST_SWEEPS, SETTLED = 100, 1e-10


@dataclass(frozen=True)
class Partition:
    """Rows by their labels."""

    labels: Index

    @cached_property
    def _members(self) -> csr_array:
        """A row for each label that occurs, with ones at its members."""
        codes = np.unique(self.labels, return_inverse=True)[1]
        return csr_array(eye_array(codes.max() + 1).tocsr()[:, codes])

    @cached_property
    def sizes(self) -> Vector:
        return np.asarray(self._members.sum(axis=1))

    def means(self, values: Matrix) -> Matrix:
        """Each row of `values`, with every entry replaced by its label's mean."""
        return np.asarray((self._members @ values.T).T / self.sizes @ self._members)

    def between(self, values: Matrix) -> Matrix:
        """Rows whose inner products are those of the `means`, with an entry for each label."""
        return np.asarray((self._members @ values.T).T / np.sqrt(self.sizes))

    def likeness(self, values: Matrix) -> Vector:
        """For each centred row, how alike its entries of one label are (intraclass correlation)."""
        totals = np.maximum(np.einsum("ij,ij->i", values, values), 1e-300)
        shares = np.sum(self.between(values) ** 2, axis=1) / totals
        chance = len(self.sizes) / len(self.labels)
        return np.asarray(np.clip((shares - chance) / max(1 - chance, 1e-9), 0, 1))

    def design_effect(self, one: Vector, other: Vector) -> Matrix:
        """How many times too large a χ² is, between columns of these likenesses (Moulton)."""
        usual_size = np.sum(self.sizes**2) / len(self.labels)
        return np.asarray(1 + (usual_size - 1) * np.outer(one, other))


@dataclass(frozen=True)
class Absorbed:
    partitions: tuple[Partition, ...] = ()

    @property
    def count(self) -> int:
        return sum(len(partition.sizes) - 1 for partition in self.partitions)

    def swept(self, values: Matrix) -> Matrix:
        """Less each level's mean. Two sets of levels take turns until nothing changes."""
        for _ in range(MOST_SWEEPS if len(self.partitions) > 1 else len(self.partitions)):
            for partition in self.partitions:
                means = partition.means(values)
                values = values - means
            if np.abs(means).max(initial=0) < SETTLED:
                break
        return values
