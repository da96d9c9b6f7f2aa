"""A set of training rows, imputed and standardised on its own, as a method receives it."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np

from report.linear.logistic import Logistic, log_losses
from report.linear.solvers import Array, row_blocks
from report.linear.squares import Squares
from report.study.models import LinearModel, Scaling, Selection
from report.study.splits import Part
from report.study.study import Study, thin

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
Purpose = Literal["fold", "resample", "final"]

# Logistic fits cannot be compressed, so on a very tall table the searches see a sample.
SEARCH_ROWS = 30_000


class Sampler:
    """Hands out samples, and scores models on other training rows."""

    def __init__(self, study: Study, spread: Map = map) -> None:
        self._study, self._spread = study, spread
        self._factors: dict[int, Array] = {}
        if study.task == "regression":
            # The R factor of [1 X y] has the rows' sums of squares, and R factors stack.
            train = study.plan.train
            self._factors = dict(zip(train, spread(self._factor, train), strict=True))

    def sample(self, part: Part, purpose: Purpose) -> "Sample":
        rows = self._study.plan.rows(part)
        fitted = rows if purpose == "final" or self._factors else thin(rows, SEARCH_ROWS)
        stacked = self._stack(part, fitted)
        spread = self._spread if purpose == "final" else map
        return Sample(self._study, rows, stacked, len(fitted), purpose, part, spread)

    def losses(self, part: Part, selections: Sequence[Selection]) -> Array:
        """Each selection's mean squared error or log loss on these rows."""
        study = self._study
        rows = study.plan.rows(part)
        linear = [model for model in selections if isinstance(model, LinearModel)]
        if len(linear) < len(selections):
            matrix, y = study.encoded(rows), study.y[rows]
            predicted = (study.predict(selection, matrix) for selection in selections)
            return np.array([row_losses(study, values, y).mean() for values in predicted])
        weights = linear[0].scaling.weights(np.hstack([model.coef for model in linear]))
        stacked = self._stack(part, thin(rows, SEARCH_ROWS))
        scores, y = stacked[:, : len(weights)] @ weights, stacked[:, len(weights) :]
        if self._factors:
            return np.asarray(np.sum((scores - y) ** 2, axis=0) / len(rows))
        by_model = scores.reshape(len(y), len(linear), -1)
        return np.asarray(log_losses(by_model, y[:, None]).mean(axis=0))

    def _stack(self, part: Part, rows: Array) -> Array:
        if not self._factors:
            return self._rows(rows)
        return np.vstack(
            [self._factors[c] if c in self._factors else self._factor(c) for c in part]
        )

    def _rows(self, rows: Array) -> Array:
        """[1, encoded rows, y], column-major."""
        study, encoder = self._study, self._study.encoder
        end = 1 + len(encoder.terms) + len(encoder.gappy)
        stacked = np.ones((len(rows), end + study.y.shape[1]), order="F")
        for block in row_blocks(len(rows), 32_768):
            stacked[block, 1:end] = study.encoded(rows[block])
        stacked[:, end:] = study.y[rows]
        return stacked

    def _factor(self, chunk: int) -> Array:
        block = self._rows(self._study.plan.chunks[chunk])
        return np.asarray(np.linalg.qr(block, mode="r")) if len(block) > block.shape[1] else block


def row_losses(study: Study, predicted: Array, y: Array) -> Array:
    """Squared errors, or log losses."""
    if study.task == "regression":
        return np.asarray((predicted - y)[:, 0] ** 2)
    right = 1 - np.abs(predicted - y)[:, 0] if y.shape[1] == 1 else np.sum(predicted * y, axis=1)
    return np.asarray(-np.log(np.maximum(right, 1e-15)))


class Sample:
    """All that a method sees of the data."""

    def __init__(
        self,
        study: Study,
        rows: Array,
        stacked: Array,
        n: int,
        purpose: Purpose,
        part: Part,
        spread: Map,
    ) -> None:
        self._study, self._rows = study, rows
        self.n, self.purpose = n, purpose
        self.spread = spread
        """A `map` that may use other cores."""
        self.seed = [study.seed, *part]
        self.encoder, self.groups, self.classes = study.encoder, study.groups, study.layout.classes
        self.features, self.y_scale = study.encoder.features, study.y_scale

        terms, gappy = len(self.encoder.terms), self.encoder.gappy
        ones, x, gaps, y = np.split(stacked, np.cumsum([1, terms, len(gappy)]), axis=1)
        known = np.full(terms, float(n))
        known[gappy] -= (ones.T @ gaps)[0]
        mean = (ones.T @ x)[0] / np.maximum(known, 1)
        x -= mean if self.classes else ones * mean  # in place: `stacked` is this sample's own
        x[:, gappy] += gaps * mean[gappy]
        scale = np.sqrt(np.einsum("ij,ij->j", x, x) / n)
        scale[scale <= 1e-11 * (1 + np.abs(mean))] = np.inf
        x /= scale
        self.scaling = Scaling(self.encoder, mean, scale, study.standardize, bool(self.classes))
        self._ones, self._y = ones, y
        self.problem = self._problem(stacked[:, : 1 + terms])
        """The solver for this sample's standardised terms."""

    def fit(self, features: Array | None = None, start: LinearModel | None = None) -> LinearModel:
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
            coef, converged, _ = problem.fit(None, l1 / self.y_scale, l2, coef)
            models.append(LinearModel(coef * unit, self.scaling, l2, converged))
        return models

    def bic(self, model: LinearModel) -> float:
        """−2 log-likelihood + k·ln n, where k counts effective parameters and the intercept."""
        freedom = (self._penalised[0] if model.l2 else self.problem).freedom(model.coef, model.l2)
        if not freedom < self.n:
            return np.nan
        unit = 2 * self.n * np.log(self.y_scale)
        return float(self.problem.deviance(model.coef) + unit + freedom * np.log(self.n))

    def table(self, most: int | None = None) -> tuple[Array, Array]:
        """Encoded rows and their targets, for a method that is not linear."""
        rows = self._rows if most is None else thin(self._rows, most)
        return self._study.encoded(rows), self._study.y[rows]

    @property
    def size(self) -> int:
        """How many rows `table` can give."""
        return len(self._rows)

    @cached_property
    def _penalised(self) -> tuple[Squares | Logistic, Array | float]:
        """Without standardising, penalties act on coefficients in the data's own units."""
        if self.scaling.standardize:
            return self.problem, 1.0
        unit = np.nan_to_num(self.scaling.spread, posinf=0)
        return self._problem(np.c_[self._ones, self.problem.x * unit]), np.append(1, unit)[:, None]

    def _problem(self, design: Array) -> Squares | Logistic:
        exact = self.purpose == "final"
        if self.classes:
            return Logistic(design, self._y, exact)
        mean = float(np.vdot(self._ones, self._y)) / self.n
        return Squares(design[:, 1:], (self._y - self._ones * mean)[:, 0], mean, self.n, exact)
