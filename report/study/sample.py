"""A set of training rows, imputed and standardised on its own, as a method receives it."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from report.linear.arrays import Index, Mask, Matrix, Vector, row_blocks
from report.study.caps import BLOCK_ROWS, SEARCH_ROWS, subsample
from report.study.models import LinearModel, Scaling, Selection
from report.study.splits import Part
from report.study.study import Study
from report.targets.base import Solver

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
Purpose = Literal["fold", "resample", "final"]


class Stack(NamedTuple):
    """Rows as a solver takes them. Their weights average one."""

    matrix: Matrix
    """[1, terms, marks for gaps, y]; or, where `reduced`, any matrix with the same weighted sums
    of squares and products."""
    weights: Vector
    n: int
    """How many rows of the table it stands for."""
    reduced: bool


class Sampler:
    """Hands out samples, and scores models on other training rows."""

    def __init__(self, study: Study, spread: Map = map) -> None:
        self._study, self._spread = study, spread
        self._factors: dict[int, Matrix] = {}
        if study.target.reducible:
            # The R factor of [1 X y] has the rows' sums of squares, and R factors stack.
            train = study.plan.train
            self._factors = dict(zip(train, spread(self._factor, train), strict=True))

    def sample(self, part: Part, purpose: Purpose) -> "Sample":
        stack = self._stack(part, None if purpose == "final" else SEARCH_ROWS)
        return Sample(
            self._study, stack, purpose, part, self._spread if purpose == "final" else map
        )

    def losses(self, part: Part, selections: Sequence[Selection]) -> Vector:
        """Each selection's mean loss on these rows."""
        study, target = self._study, self._study.target
        linear = [model for model in selections if isinstance(model, LinearModel)]
        if len(linear) < len(selections):
            rows = study.plan.rows(part)
            matrix = study.encoded(rows)
            return np.array([target.mean_loss(study.predict(s, matrix), rows) for s in selections])
        # All the linear models at once, side by side.
        coefficients = linear[0].scaling.for_encoded_rows(np.hstack([m.coef for m in linear]))
        stack = self._stack(part, SEARCH_ROWS)
        design, y = np.split(stack.matrix, [len(coefficients)], axis=1)
        scores = (design @ coefficients).reshape(len(y), len(linear), -1)
        return np.asarray(stack.weights @ target.linear_losses(scores, y) / stack.n)

    def _stack(self, part: Part, most: int | None) -> Stack:
        """Rows that can be reduced all count. Of others, at most `most` do."""
        rows, weights = self._study.plan.rows(part), self._study.target.weights
        if not self._factors:
            rows = rows if most is None else subsample(rows, most)
            return Stack(self._rows(rows), weights[rows] / weights[rows].mean(), len(rows), False)
        matrix = np.vstack(
            [self._factors[c] if c in self._factors else self._factor(c) for c in part]
        )
        matrix /= np.sqrt(weights[rows].mean())
        return Stack(matrix, np.ones(len(matrix)), len(rows), True)

    def _rows(self, rows: Index) -> Matrix:
        """[1, encoded rows, y], column-major."""
        study, encoder, y = self._study, self._study.encoder, self._study.target.y
        end = 1 + len(encoder.terms) + len(encoder.gappy)
        matrix = np.ones((len(rows), end + y.shape[1]), order="F")
        for block in row_blocks(len(rows), BLOCK_ROWS):
            matrix[block, 1:end] = study.encoded(rows[block])
        matrix[:, end:] = y[rows]
        return matrix

    def _factor(self, chunk: int) -> Matrix:
        rows = self._study.plan.chunks[chunk]
        block = self._rows(rows)
        block *= np.sqrt(self._study.target.weights[rows, None])
        return np.asarray(np.linalg.qr(block, mode="r")) if len(block) > block.shape[1] else block


class Sample:
    """All that a method sees of the data."""

    def __init__(
        self, study: Study, stack: Stack, purpose: Purpose, part: Part, spread: Map
    ) -> None:
        self._study, self._stack, self._rows = study, stack, study.plan.rows(part)
        self.n, self.purpose = stack.n, purpose
        self.spread = spread
        """A `map` that may use other cores."""
        self.seed = [study.seed, *part]
        self.encoder, self.groups, self.features = (
            study.encoder,
            study.groups,
            study.encoder.features,
        )
        self.target = study.target.without_rows()
        self.classes = self.target.classes

        mean, scale = _standardise(stack, len(self.encoder.terms), self.encoder.gappy)
        self.scaling = Scaling(self.encoder, self.target, mean, scale, study.standardize)
        self.problem = self._solver(stack.matrix[:, : 1 + len(mean)])
        """The solver for this sample's standardised terms."""

    def fit(self, features: Mask | None = None, start: LinearModel | None = None) -> LinearModel:
        """Least squares, or a logistic fit, on the features that a mask marks (default: all)."""
        terms = None if features is None else np.flatnonzero(features[self.encoder.owner])
        coef, converged, separated = self.problem.fit(terms, 0, 0, start.coef if start else None)
        l2 = separated / self.n
        return LinearModel(coef, self.scaling, l2, converged, shrunken=False)

    def shrink(self, penalties: Iterable[tuple[float, float]]) -> list[LinearModel]:
        """Fits with each (λ1, λ2), on scikit-learn's elastic net scale, each from the last."""
        problem, unit = self._penalised
        models, coef = [], None
        for l1, l2 in penalties:
            coef, converged, _ = problem.fit(None, l1 / self.target.scale, l2, coef)
            models.append(LinearModel(coef * unit, self.scaling, l2, converged))
        return models

    def bic(self, model: LinearModel) -> float:
        """−2 log-likelihood + k·ln n, where k counts effective parameters and the intercept."""
        freedom = (self._penalised[0] if model.l2 else self.problem).freedom(model.coef, model.l2)
        if not freedom < self.n:
            return np.nan
        unit = 2 * self.n * np.log(self.target.scale)
        return float(self.problem.deviance(model.coef) + unit + freedom * np.log(self.n))

    def table(self, most: int | None = None) -> tuple[Matrix, Matrix]:
        """Encoded rows and their targets, for a method that is not linear."""
        rows = subsample(self._rows, most or self.size)
        return self._study.encoded(rows), self._study.target.y[rows]

    def weights(self, most: int | None = None) -> Vector:
        """Of the rows that `table` gives."""
        return self._study.target.weights[subsample(self._rows, most or self.size)]

    def held_back(self, most: int | None = None) -> Mask:
        """A sixth of the rows that `table` gives, on which a method may check itself: the latest
        where rows are split in time order, and otherwise whole groups."""
        plan, rows = self._study.plan, subsample(self._rows, most or self.size)
        if plan.forward:
            return np.arange(len(rows)) >= len(rows) * 5 // 6
        return np.asarray(pd.factorize(plan.units[rows])[0] % 6 == 0)

    @property
    def size(self) -> int:
        """How many rows `table` can give."""
        return len(self._rows)

    @cached_property
    def _penalised(self) -> tuple[Solver, Matrix | float]:
        """Without standardising, penalties act on coefficients in the data's own units."""
        if self.scaling.standardize:
            return self.problem, 1.0
        unit = np.nan_to_num(self.scaling.spread, posinf=0)
        design = np.c_[self._stack.matrix[:, :1], self.problem.x * unit]
        return self._solver(design), np.append(1, unit)[:, None]

    def _solver(self, design: Matrix) -> Solver:
        y = self._stack.matrix[:, -self._study.target.y.shape[1] :]
        return self.target.solver(design, y, self._stack.weights, self.n, self.purpose == "final")


def _standardise(stack: Stack, terms: int, gappy: Index) -> tuple[Vector, Vector]:
    """Fills gaps with the mean, centres and scales, all in place. Gives each term's mean and scale.

    A sum over the rows is a product with the intercept's column, which also holds once reduced.
    """
    ones, x, gaps, _ = np.split(stack.matrix, np.cumsum([1, terms, len(gappy)]), axis=1)
    summing = ones[:, 0] * stack.weights
    known = np.full(terms, float(stack.n))
    known[gappy] -= summing @ gaps
    mean = summing @ x / np.maximum(known, 1)
    x -= ones * mean if stack.reduced else mean
    x[:, gappy] += gaps * mean[gappy]
    scale = np.sqrt(np.einsum("ij,ij,i->j", x, x, stack.weights) / stack.n)
    scale[scale <= 1e-11 * (1 + np.abs(mean))] = np.inf  # constant, but for rounding error
    x /= scale
    return mean, scale
