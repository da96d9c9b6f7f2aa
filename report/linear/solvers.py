"""The two numerical steps that least squares and logistic fits share."""

from typing import NamedTuple

import numpy as np

from report.linear.arrays import Array


class Fit(NamedTuple):
    coef: Array
    """The intercept's row, then a row a term; one column, or one for each of 3+ classes."""
    converged: bool = True
    separated: bool = False
    """Whether the classes all but separate, so that a ridge had to be added."""


def solve_positive(matrix: Array, right: Array, ridge: float) -> Array:
    """Solves (matrix + ridge·I) b = right, for a positive semi-definite matrix."""
    from scipy.linalg.lapack import dposv

    shifted = np.array(matrix, order="F")
    shifted.flat[:: len(matrix) + 1] += ridge
    _, solution, failed = dposv(shifted, right, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("the matrix is not positive definite")
    return np.asarray(solution)


def descend(
    x: Array,
    y: Array,
    gram: Array | None,
    xy: Array,
    l1: float,
    l2: float,
    start: Array,
    tolerance: float,
    sweeps: int,
) -> tuple[Array, bool]:
    """Minimises ½‖y − xb‖² + l1‖b‖₁ + ½·l2‖b‖² by coordinate descent. x is column-major."""
    # Imported here, so that a config can be checked without loading scikit-learn.
    from sklearn.linear_model import enet_path

    _, coef, _, used = enet_path(
        x,
        y,
        l1_ratio=l1 / (l1 + l2),
        alphas=np.array([(l1 + l2) / len(x)]),
        precompute=False if gram is None else gram,
        Xy=xy,
        coef_init=start.copy(),
        check_input=False,
        return_n_iter=True,
        tol=tolerance,
        max_iter=sweeps,
    )
    # The copy of a kept term sits exactly on the threshold, and may be left a rounding error.
    return np.where(np.abs(coef[:, 0]) > 1e-13, coef[:, 0], 0), used[0] < sweeps
