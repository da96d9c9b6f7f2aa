"""Least squares, plain and penalised, at a cost that does not depend on the number of rows."""

import numpy as np

from report.linear.arrays import Array, row_blocks
from report.linear.solvers import Fit, descend, solve_positive

# Lets a search step through exactly collinear terms; far below any real eigenvalue's effect.
JITTER = 1e-10
# Singular values under this share of the largest are rounding error.
RANK_CUTOFF = 1e-13


class Squares:
    """`x` and `y` are centred, and may be any rotation of the n rows, such as their R factor."""

    def __init__(self, x: Array, y: Array, mean: float, n: int, exact: bool) -> None:
        self.x, self.y, self.mean, self.n, self.exact = np.asfortranarray(x), y, mean, n, exact
        self.xy = x.T @ y
        self.gram = x.T @ x if x.shape[1] <= len(x) else None

    def fit(self, terms: Array | None, l1: float, l2: float, start: Array | None) -> Fit:
        """Minimises RSS/2n + l1‖b‖₁ + ½·l2‖b‖²; `terms` restricts a fit that has no l1."""
        coef = np.zeros((1 + self.x.shape[1], 1))
        coef[0] = self.mean
        slopes, converged = coef[1:, 0], True
        if l1:
            first = slopes if start is None else start[1:, 0]
            loose = 5e-4 if self.gram is None else 1e-4
            tolerance, sweeps = (1e-10, 50_000) if self.exact else (loose, 1000)
            slopes[:], converged = descend(
                self.x, self.y, self.gram, self.xy, l1 * self.n, l2 * self.n, first,
                tolerance, sweeps,
            )  # fmt: skip
        elif terms is None:
            slopes[:] = self._solve(slice(None), l2)
        elif len(terms):
            slopes[terms] = self._solve(terms, l2)
        return Fit(coef, converged)

    def correlations(self) -> Array:
        """Of each standardised term with y, as one column."""
        return np.asarray(self.xy[:, None] / np.sqrt(self.n * max(float(self.y @ self.y), 1e-300)))

    def loss(self, coef: Array) -> float:
        """The mean squared error."""
        return float(np.sum((self.y - self.x @ coef[1:, 0]) ** 2) / self.n)

    def deviance(self, coef: Array) -> float:
        """−2 log-likelihood, with y in its standardised unit."""
        return float(self.n * (np.log(2 * np.pi * max(self.loss(coef), 1e-300)) + 1))

    def freedom(self, coef: Array, l2: float) -> float:
        """Effective parameters: 1 + Σ d²/(d² + n·l2) over the active terms' singular values."""
        values = np.linalg.svd(self.x[:, coef[1:, 0] != 0], compute_uv=False)
        values = values[values > RANK_CUTOFF * values.max(initial=0)]
        return float(1 + np.sum(values**2 / (values**2 + self.n * l2)))

    def standard_errors(self, coef: Array) -> tuple[Array, float]:
        """Classical errors of the full fit's slopes, and their degrees of freedom."""
        spare = self.n - self.freedom(coef, 0)
        variance = self.loss(coef) / spare if spare >= 1 else np.nan
        return np.sqrt(inflation(self.x, self.n) * variance)[:, None], spare

    def gram_column(self, term: int) -> Array:
        return np.asarray(self.x.T @ self.x[:, term] if self.gram is None else self.gram[term])

    def _solve(self, terms: Array | slice, l2: float) -> Array:
        if self.exact and not l2:
            return np.asarray(np.linalg.lstsq(self.x[:, terms], self.y, rcond=RANK_CUTOFF)[0])
        ridge = self.n * max(l2, JITTER)
        if self.gram is not None:
            return solve_positive(self.gram[terms][:, terms], self.xy[terms], ridge)
        x = self.x[:, terms]
        if x.shape[1] <= len(x):
            return solve_positive(x.T @ x, self.xy[terms], ridge)
        return np.asarray(x.T @ solve_positive(x @ x.T, self.y, ridge))


def inflation(x: Array, n: int) -> Array:
    """Each standardised term's VIF; infinite where the other terms determine it."""
    if len(x) > 20 * x.shape[1]:
        x = np.vstack([np.linalg.qr(x[block], mode="r") for block in row_blocks(len(x))])
    _, values, vectors = np.linalg.svd(x, full_matrices=False)
    kept = values > RANK_CUTOFF * values.max(initial=0)
    estimable = np.sum(vectors[kept] ** 2, axis=0) > 1 - 1e-8
    factors = n * np.sum((vectors[kept] / values[kept, None]) ** 2, axis=0)
    return np.where(estimable, factors, np.inf)
