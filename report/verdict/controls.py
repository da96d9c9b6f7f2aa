"""Chooses the columns that a test must allow for, by stepwise regression on inner products."""

import numpy as np
from scipy.linalg import cho_solve, solve_triangular
from scipy.linalg.lapack import dpstrf
from scipy.special import chdtri

from report.linear.arrays import Array
from report.verdict.design import Design, Kind

NOTHING_LEFT = 1e-9
# The chance of taking in any needless control, of each kind of column.
ENTRY_LEVEL = 0.05


class Controls:
    """A set of columns, and what is left of every other column once they are allowed for."""

    def __init__(self, design: Design, columns: Array) -> None:
        self.design = design
        self._gathered: tuple[Array, Array] | None = None
        self._reset(np.unique(columns).astype(int))

    @property
    def spare(self) -> int:
        """The residual degrees of freedom."""
        return self.design.freedom - len(self.columns)

    def residuals(self, values: Array) -> Array:
        """What is left of these centred rows."""
        values = self.design.absorbed.swept(values)
        if not len(self.columns):
            return values
        chosen, root = self._chosen()
        slopes = cho_solve((root, True), chosen @ values.T, check_finite=False)
        return np.asarray(values - slopes.T @ chosen)

    def fitted(self, values: Array) -> Array:
        """What the controls explain of these centred rows."""
        return np.asarray(values - self.residuals(values))

    def coordinates(self, values: Array) -> Array:
        """Of each row (a column each), along orthonormal axes that span the controls."""
        if not len(self.columns):
            return np.empty((0, len(values)))
        chosen, root = self._chosen()
        return solve_triangular(root, chosen @ values.T, lower=True, check_finite=False)

    def cluster_leverage(self) -> float:
        """How many of the clusters' degrees of freedom the controls take."""
        if self.design.clusters is None or not len(self.columns):
            return 0
        chosen, root = self._chosen()
        between = self.design.clusters.between(chosen)
        return float(np.sum(solve_triangular(root, between, lower=True, check_finite=False) ** 2))

    def determine(self, columns: Array, tolerance: float) -> bool:
        """Whether next to nothing is left of any of these columns."""
        return bool(np.all(self._left[columns] < tolerance))

    def owners(self, columns: Array) -> tuple[int, ...]:
        """The groups whose columns have a part in the fit of these."""
        chosen, root = self._chosen()
        slopes = cho_solve((root, True), chosen @ self.design.values[columns].T)
        owners = np.unique(self.design.owners[self.columns[np.abs(slopes).max(axis=1) > 1e-3]])
        return tuple(owners[owners >= 0].tolist())

    def statistics(self, targets: Array) -> Array:
        """For each column (and target), a χ² with one degree of freedom for adding it alone."""
        cross = self.design.products(targets) - self._parts[:, targets].T @ self._parts
        left = np.where(self._left > NOTHING_LEFT, self._left, np.inf)
        shares = cross**2 / left / left[targets, None]
        return np.asarray(-(self.spare - 1.5) * np.log1p(-np.minimum(shares, 1 - 1e-15)))

    def losses(self, targets: Array) -> Array:
        """For each control (and target), the same χ² for taking it away."""
        root = self._parts[:, self.columns].T
        inverse = solve_triangular(root, np.eye(len(root)), lower=True, check_finite=False)
        rise = (self._parts[:, targets].T @ inverse) ** 2 / np.sum(inverse**2, axis=0)
        left = np.maximum(self._left[targets, None], NOTHING_LEFT)
        return np.asarray((self.spare - 0.5) * np.log1p(rise / left))

    def extend(self, targets: Array, allowed: Array, most: int, patience: int = 0) -> None:
        """Takes in the allowed columns that clearly help to predict any of the targets.

        With `patience`, it goes that many steps past the last clear one and then prunes, since
        among thousands of columns a true one may stand out only once the others are in.
        """
        kinds = self.design.kind
        rivals = np.maximum(np.bincount(kinds[allowed], minlength=len(Kind)), 20) * len(targets)
        bars = np.where(allowed, chdtri(1, ENTRY_LEVEL / rivals)[kinds], np.inf)
        before, misses = self.columns, 0
        for _ in range(min(most, self.spare // 3)):
            statistics = self.statistics(targets) / self.design.design_effects(targets)
            margins = statistics.max(axis=0, initial=0) - bars
            best = int(margins.argmax())
            misses = 0 if margins[best] > 0 else misses + 1
            if misses > patience or not margins[best] > -bars[best]:
                break
            self._add(best)
        if patience:
            self._prune(targets, bars, before)

    def _prune(self, targets: Array, bars: Array, kept: Array) -> None:
        """Drops the weakest in turn, and keeps the best set on the way (an extended BIC). Stopping
        at the first strong one would keep chance columns that prop each other up."""
        best, gained, most = self.columns, 0.0, 0.0
        while (free := ~np.isin(self.columns, kept)).any():
            margins = np.where(free, self.losses(targets).max(axis=0) - bars[self.columns], np.inf)
            gained -= margins.min()
            self._reset(np.delete(self.columns, margins.argmin()))
            if gained > most:
                best, most = self.columns, gained
        self._reset(best)

    def _chosen(self) -> tuple[Array, Array]:
        """The controls' values and Cholesky factor. Gathering them costs more than using them."""
        if self._gathered is None:
            root = np.asfortranarray(self._parts[:, self.columns].T)
            self._gathered = self.design.values[self.columns], root
        return self._gathered

    def _reset(self, columns: Array) -> None:
        products = self.design.products(columns)
        if len(columns):
            # Pivoted Cholesky, which leaves out columns that the others determine.
            root, pivots, rank, _ = dpstrf(products[:, columns], tol=NOTHING_LEFT, lower=True)
            kept = pivots[:rank] - 1
            columns, products = columns[kept], products[kept]
            if rank:
                products = solve_triangular(
                    root[:rank, :rank], products, lower=True, check_finite=False
                )
        self.columns, self._parts, self._gathered = columns, products, None
        self._left = 1 - np.einsum("ij,ij->j", products, products)

    def _add(self, column: int) -> None:
        part = self.design.products(np.array([column]))[0] - self._parts[:, column] @ self._parts
        part /= np.sqrt(part[column])
        self.columns, self._gathered = np.append(self.columns, column), None
        self._parts = np.vstack([self._parts, part])
        self._left = self._left - part**2
