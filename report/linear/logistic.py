"""Binary and multinomial logistic fits by proximal Newton steps (Lee, Sun and Saunders 2014)."""

from typing import Any

import numpy as np

from report.linear.arrays import Array, Vector, row_blocks
from report.linear.solvers import Fit, descend, solve_positive
from report.linear.squares import inflation

# Keeps the optimum finite when a class, or a level of a category, can be separated exactly.
LEAST_RIDGE = 1e-7
# Makes a step solvable along directions that change no probability; moves no optimum.
DAMPING = 1e-9
MOST_STEPS = 100
MOST_FACTORED = 400


def probabilities(scores: Array) -> tuple[Array, Array]:
    """From log odds on the last axis: the probabilities, and the log of their normaliser."""
    binary = scores.shape[-1] == 1
    top = np.maximum(scores, 0) if binary else scores.max(axis=-1, keepdims=True)
    odds = np.exp(scores - top)
    total = odds + np.exp(-top) if binary else odds.sum(axis=-1, keepdims=True)
    return odds / total, top + np.log(total)


def log_losses(scores: Array, y: Array) -> Array:
    return np.asarray(probabilities(scores)[1][..., 0] - np.sum(scores * y, axis=-1))


class Logistic:
    """`design` starts with a column of ones. `y` has one 0/1 column for two classes, else one a
    class. The rows' `weights` average one."""

    def __init__(self, design: Array, y: Array, exact: bool, weights: Vector | None = None) -> None:
        self.weights = np.ones((len(y), 1)) if weights is None else weights[:, None]
        self._weighted_y = y * self.weights
        self.design = np.asfortranarray(design)
        self.x, self.y, self.n, self.exact = self.design[:, 1:], y, len(y), exact
        self._last: tuple[Array, Array, Array, float] | None = None
        self._curvature: tuple[Array, Array, Array] | None = None

    def fit(self, terms: Array | None, l1: float, l2: float, start: Array | None) -> Fit:
        """Minimises mean log loss + l1‖b‖₁ + ½·l2‖b‖²; `terms` restricts a fit that has no l1."""
        fit = self._fit(terms, l1, l2, start)
        if fit.separated:
            # The likelihood has no top worth the name; scikit-learn's default ridge gives one.
            return self._fit(terms, 0, 1 / self.n, start)._replace(separated=True)
        return fit

    def _fit(self, terms: Array | None, l1: float, l2: float, start: Array | None) -> Fit:
        allowed = np.full((self.design.shape[1], self.y.shape[1]), terms is None)
        allowed[0] = True
        if terms is not None:
            allowed[1 + terms] = True
        coef = self._null() if start is None else start * allowed
        if not l1 and allowed[1:, 0].sum() > self.n:
            return self._fit_in_row_space(np.flatnonzero(allowed[1:, 0]), l2, coef)
        if start is not None and self.loss(coef) > np.log(max(2, self.y.shape[1])):
            coef = self._null()  # dropping a term has left a start worse than a guess
        return self._newton(coef, allowed, l1, l2)

    def correlations(self) -> Array:
        """Of each standardised term with each column of y."""
        centred = self.y - self._weighted_y.mean(axis=0)
        spread = np.sum(self.weights * centred**2, axis=0).clip(1e-300)
        return np.asarray(self.x.T @ (self.weights * centred) / np.sqrt(self.n * spread))

    def loss(self, coef: Array) -> float:
        return self._evaluate(coef)[2]

    def deviance(self, coef: Array) -> float:
        return 2 * self.n * self.loss(coef)

    def freedom(self, coef: Array, l2: float) -> float:
        """Free parameters; a shrunken fit has no such count. One class is the reference."""
        free = np.minimum(np.count_nonzero(coef, axis=1), max(1, coef.shape[1] - 1))
        return np.nan if l2 else float(free.sum())

    def standard_errors(self, coef: Array) -> tuple[Array, float]:
        """Wald errors of the full fit's slopes."""
        if coef.size >= self.n:
            return np.full_like(coef[1:], np.nan), np.inf
        hessian = self._hessian(self._evaluate(coef)[1], np.ones_like(coef, dtype=bool))
        variances = np.linalg.pinv(hessian, rcond=1e-12, hermitian=True).diagonal() / self.n
        errors = np.sqrt(np.abs(variances)).reshape(coef.shape)[1:]
        return np.where(np.isfinite(inflation(self.x, self.n))[:, None], errors, np.nan), np.inf

    def _null(self) -> Array:
        coef = np.zeros((self.design.shape[1], self.y.shape[1]))
        counts = self._weighted_y.sum(axis=0) + 1e-3
        odds = np.log(counts)
        coef[0] = odds - (np.log(self.n + 2e-3 - counts) if len(odds) == 1 else odds.mean())
        return coef

    def _evaluate(self, coef: Array) -> tuple[Array, Array, float]:
        """Scores, probabilities and mean loss. A path's next fit starts where the last ended."""
        if self._last is None or not np.array_equal(coef, self._last[0]):
            scores = self.design @ coef
            chances, normaliser = probabilities(scores)
            loss = (np.vdot(normaliser, self.weights) - np.vdot(scores, self._weighted_y)) / self.n
            self._last = coef, scores, chances, float(loss)
        return self._last[1:]

    def _newton(self, coef: Array, allowed: Array, l1: float, l2: float) -> Fit:
        plain, l2 = not l1 and not l2, max(l2, LEAST_RIDGE)

        def penalty(coef: Array) -> float:
            return float(l1 * np.abs(coef[1:]).sum() + l2 / 2 * np.sum(coef[1:] ** 2))

        for _ in range(MOST_STEPS):
            scores, chances, loss = self._evaluate(coef)
            gradient = self.design.T @ (chances * self.weights - self._weighted_y) / self.n
            gradient[1:] += l2 * coef[1:]
            working = _working_set(coef, gradient, l1) if l1 else allowed
            if not l1 and chances.shape[1] > 1 and working.sum() > MOST_FACTORED:
                step = self._conjugate_step(chances, gradient, working, l2)
            else:
                hessian = self._recent_hessian(scores, chances, working, allowed)
                step = np.zeros_like(coef)
                step[working] = self._step(hessian, gradient[working], coef[working], l1, l2)
            before = loss + penalty(coef)
            while (gain := before - self.loss(coef + step) - penalty(coef + step)) < -1e-14:
                step /= 2
            coef = coef + step
            chances = self._evaluate(coef)[1]
            if plain and np.sum(chances * (1 - chances)) < allowed[1:, 0].sum() / 2:
                return Fit(coef, separated=True)
            # A search stops once a step gains under a tenth of a unit of log-likelihood.
            if gain < (1e-10 if self.exact else 0.1 / self.n):
                return Fit(coef)
        return Fit(coef, converged=False)

    def _step(self, hessian: Array, gradient: Array, coef: Array, l1: float, l2: float) -> Array:
        """The move to the minimum of the quadratic model. The intercepts come first."""
        from scipy.linalg import solve_triangular

        free = self.y.shape[1]
        hessian.flat[free * (len(coef) + 1) :: len(coef) + 1] += l2
        if not l1 or len(coef) == free:
            return -solve_positive(hessian, gradient, DAMPING)
        # The intercepts carry no penalty, so they are solved out and a plain lasso remains.
        cross = hessian[:free, free:]
        solved = solve_positive(hessian[:free, :free], np.c_[gradient[:free], cross], DAMPING)
        gram = hessian[free:, free:] - cross.T @ solved[:, 1:]
        gram.flat[:: len(gram) + 1] += DAMPING
        xy = gram @ coef[free:] - gradient[free:] + cross.T @ solved[:, 0]
        root = np.linalg.cholesky(gram)
        y = solve_triangular(root, xy, lower=True, check_finite=False)
        tolerance, sweeps = (1e-11, 5000) if self.exact else (1e-4, 200)
        slopes, _ = descend(root.T, y, gram, xy, l1, 0, coef[free:], tolerance, sweeps)
        move = slopes - coef[free:]
        return np.concatenate([-solved[:, 0] - solved[:, 1:] @ move, move])

    def _conjugate_step(self, chances: Array, gradient: Array, working: Array, l2: float) -> Array:
        """With many classes the Hessian is too large to form, but its products are cheap."""
        from scipy.sparse.linalg import LinearOperator, cg

        def curvature(flat: Array) -> Array:
            move = flat.reshape(working.shape)
            weighted = chances * (self.design @ move)
            weighted -= chances * weighted.sum(axis=1, keepdims=True)
            product = self.design.T @ (weighted * self.weights) / self.n + DAMPING * move
            product[1:] += l2 * move[1:]
            return np.asarray(product * working).ravel()

        operator: Any = LinearOperator  # its stubs leave out this documented form
        hessian = operator((working.size, working.size), curvature, dtype=float)
        step, _ = cg(hessian, -(gradient * working).ravel(), rtol=0.05, maxiter=100)
        return np.asarray(step).reshape(working.shape)

    def _recent_hessian(
        self, scores: Array, chances: Array, working: Array, allowed: Array
    ) -> Array:
        """The Hessian is the costly part, and a search reuses it while the scores move little."""
        known = self._curvature
        if (
            self.exact
            or known is None
            or (working & ~known[1]).any()
            or np.abs(scores - known[0]).mean() > 0.15
        ):
            covered = allowed if allowed.sum() <= 3 * working.sum() else working
            known = self._curvature = scores, covered, self._hessian(chances, covered)
        wanted = working[known[1]]
        return np.asarray(known[2][wanted][:, wanted])

    def _hessian(self, chances: Array, covered: Array) -> Array:
        """H[jk, lm] = mean of xⱼ·xₗ·(pₖ·[k = m] − pₖ·pₘ), over the covered coefficients."""
        terms, classes = np.nonzero(covered)
        hessian = np.zeros((len(terms), len(terms)))
        for block in row_blocks(self.n):
            columns, chance = self.design[block].T[terms], chances[block].T
            weights = self.weights[block].T
            if len(chance) == 1:
                columns *= np.sqrt(weights * chance * (1 - chance))
                hessian += columns @ columns.T
                continue
            columns *= np.sqrt(weights)
            weighted = columns * chance[classes]
            hessian -= weighted @ weighted.T
            for own in (np.flatnonzero(classes == k) for k in range(len(chance))):
                hessian[np.ix_(own, own)] += weighted[own] @ columns[own].T
        return hessian / self.n

    def _fit_in_row_space(self, terms: Array, l2: float, start: Array) -> Fit:
        """With more terms than rows, a ridge solution lies in the span of the rows."""
        x = self.x[:, terms]
        values, vectors = np.linalg.eigh(x @ x.T)
        kept = values > 1e-10 * values[-1]
        lengths, vectors = np.sqrt(values[kept]), vectors[:, kept]
        first = np.vstack([start[:1], vectors.T @ (x @ start[1 + terms]) / lengths[:, None]])
        design = np.c_[np.ones(self.n), vectors * lengths]
        small = Logistic(design, self.y, self.exact, self.weights[:, 0])._fit(None, 0, l2, first)
        coef = np.zeros_like(start)
        coef[0], coef[1 + terms] = small.coef[0], x.T @ (vectors / lengths @ small.coef[1:])
        return small._replace(coef=coef)


def _working_set(coef: Array, gradient: Array, l1: float) -> Array:
    """The intercepts, the non-zero coefficients, and the zeros that most want to move."""
    pull = np.where(coef == 0, np.abs(gradient), 0)
    room = max(50, int(np.count_nonzero(coef)))
    bar = np.partition(pull, -room, axis=None)[-room] if pull.size > room else 0
    working = (coef != 0) | (pull > max(l1, bar))
    working[0] = True
    return np.asarray(working)
