"""A quantity, fitted by least squares and judged by its squared error."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from report.errors import UserError
from report.linear.arrays import Array, Index, Matrix, Vector
from report.linear.squares import Squares
from report.results import Scores
from report.results.exhibits import Exhibit
from report.targets import diagnostics
from report.targets.base import BaselineName, History, Target, steps_of


class Number(Target):
    task, error_metric, error_power, plain_metric = "regression", "rmse", 0.5, "median_error"
    reducible = True
    # Measurement error alone leaves more than a thousandth of almost any real variance.
    leak_share, suspicious_share, too_good_share = 0.001, 0.02, 0.001

    @classmethod
    def suits(cls, column: pd.Series, distinct: int) -> bool:
        return distinct > 2 if column.dtype.kind == "f" else bool(steps_of(column))

    @classmethod
    def read(cls, column: pd.Series, weights: Vector) -> Self:
        if steps := steps_of(column):
            places = pd.Index(steps).get_indexer(pd.Index(column))
            return cls(str(column.name), np.where(places < 0, np.nan, places + 1), weights)
        if column.dtype.kind != "f":
            raise UserError(
                f"The target {column.name!r} holds text, so it needs --task classification."
            )
        return cls(str(column.name), column.to_numpy(), weights)

    def learned_from(self, train: Index) -> Self:
        center = float(self.values[train].mean())
        # Dividing by the largest deviation first keeps the squares from overflowing.
        size = np.abs(self.values[train] - center).max()
        scale = float(np.std((self.values[train] - center) / size) * size)
        return replace(self, center=center, scale=scale)

    def encode(self, values: Vector) -> Matrix:
        return (values[:, None] - self.center) / self.scale

    def decode(self, predicted: Matrix) -> Vector:
        return predicted[:, 0] * self.scale + self.center

    def columns(self, model: str, predicted: Matrix) -> dict[str, Any]:
        return {model: self.decode(predicted)}

    def actual(self, rows: Index) -> Vector:
        return self.values[rows]

    @property
    def quantity(self) -> Vector:
        return self.values

    def solver(self, design: Matrix, y: Matrix, weights: Vector, n: int, exact: bool) -> Squares:
        # The rows are reduced, and their weights went into the reduction.
        intercept = design[:, :1]
        mean = float(np.vdot(intercept, y)) / n
        return Squares(design[:, 1:], (y - intercept * mean)[:, 0], mean, n, exact)

    def from_scores(self, scores: Matrix) -> Matrix:
        return scores

    def penalty_range(self, terms: int, n: int) -> tuple[float, float]:
        # A standardised term's covariance with the target is at most the target's deviation.
        # The depths are glmnet's: less deep where terms outnumber rows.
        return self.scale, 100 if terms >= n else 10_000

    def features_per_split(self, features: int) -> int:
        return round(features / 3)

    def losses(self, predicted: Matrix, y: Matrix) -> Vector:
        return (predicted - y)[:, 0] ** 2

    def linear_losses(self, scores: Array, y: Matrix) -> Matrix:
        return np.asarray((scores[..., 0] - y) ** 2)

    def metrics(self, predicted: Matrix, rows: Index) -> Scores:
        y, weights, loss = self.y[rows, 0], self.weights[rows], self.mean_loss(predicted, rows)
        variance = np.average((y - np.average(y, weights=weights)) ** 2, weights=weights)
        misses = np.abs(predicted[:, 0] - y) * self.scale
        return {
            "r2": 1 - loss / float(variance) if np.ptp(y) else None,
            "rmse": self.error(loss),
            "mae": float(np.average(misses, weights=weights)),
            "median_error": float(diagnostics.quantiles(misses, [0.5], weights)[0]),
        }

    def diagnostics(self, predicted: Matrix, rows: Index) -> list[Exhibit]:
        values, actual = self.decode(predicted), self.values[rows]
        return [
            *diagnostics.density(values, actual),
            *diagnostics.calibration(values, actual, self.weights[rows]),
            diagnostics.residuals(actual - values, self.weights[rows]),
        ]

    def baseline_name(self, history: History) -> BaselineName:
        return "no_change" if history.persistent or history.of_changes else "mean"

    def baseline(self, history: History, train: Index, rows: Index) -> Matrix:
        if history.of_changes:
            return self.encode(np.zeros(len(rows)))
        if history.persistent:
            previous = history.previous[rows]
            return np.where(previous[:, None] < 0, np.nan, self.y[previous])
        return np.full((len(rows), 1), np.average(self.y[train, 0], weights=self.weights[train]))
