"""Fitted models, in a form that can be applied to any encoded rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from report.linear.arrays import Array
from report.study.encoding import Encoder
from report.targets import Target


class Selection(Protocol):
    """What a method returns: a model, and the features that it selected."""

    @property
    def strength(self) -> Array:
        """For each feature, how much the model leans on it; zero if it is not selected."""

    def predict(self, matrix: Array) -> Array:
        """For encoded rows, in the layout of `Target.y`; for classes, probabilities."""


def strengths(selection: Selection, features: int) -> Array:
    """The selection's strengths, refused unless there is a number for each feature."""
    strength = np.asarray(selection.strength, dtype=float)
    if strength.shape != (features,) or np.isnan(strength).any():
        raise ValueError(f"strength must hold one number for each of the {features} features")
    return strength


def strongest_first(strength: Array) -> Array:
    """Features by falling strength. Copies tie, and must not be ordered by rounding error."""
    return np.argsort(-np.log(np.maximum(strength, 1e-300)).round(4), kind="stable")


@dataclass(frozen=True)
class Scaling:
    """How one sample standardised the encoded terms. A constant term has an infinite scale."""

    encoder: Encoder
    target: Target
    mean: Array
    scale: Array
    standardize: bool

    @cached_property
    def spread(self) -> Array:
        """Each term's standard deviation in the data's own units."""
        return np.asarray(self.scale * self.encoder.scale)

    def for_encoded_rows(self, coef: Array) -> Array:
        """Coefficients restated for [1, encoded rows], with gaps filled by the sample's mean."""
        slopes = coef[1:] / self.scale[:, None]
        gappy = self.encoder.gappy
        filled = slopes[gappy] * self.mean[gappy, None]
        return np.concatenate([coef[:1] - self.mean @ slopes, slopes, filled])

    def strength(self, coef: Array) -> Array:
        """|b| for a number; for a category, the standard deviation of its levels' effects."""
        numbers = len(self.encoder.numbers)
        slopes = coef[1:] if self.standardize else coef[1:] / self.spread[:, None]
        variance = slopes[:numbers] ** 2
        if self.encoder.levels:
            effects = (coef[1:] / self.spread[:, None])[numbers:]
            shares = (self.encoder.center + self.encoder.scale * self.mean)[numbers:, None]
            starts = self.encoder.starts[numbers:] - numbers
            squares = np.add.reduceat(shares * effects**2, starts)
            means = np.add.reduceat(shares * effects, starts)
            variance = np.concatenate([variance, np.maximum(squares - means**2, 1e-12 * squares)])
        return np.asarray(np.sqrt(np.abs(variance.sum(axis=1))))


@dataclass(frozen=True)
class LinearModel:
    coef: Array
    """On the sample's standardised terms, after the intercept's row."""
    scaling: Scaling
    l2: float = 0
    converged: bool = True
    shrunken: bool = True
    """False for a plain fit, which has an `l2` only if it would separate the classes."""

    @property
    def strength(self) -> Array:
        return self.scaling.strength(self.coef)

    def predict(self, matrix: Array) -> Array:
        weights = self.scaling.for_encoded_rows(self.coef)
        return self.scaling.target.from_scores(matrix @ weights[1:] + weights[0])

    def in_own_units(self) -> tuple[Array, Array]:
        """The intercepts and the slopes, for the columns as the user has them."""
        encoder, target = self.scaling.encoder, self.scaling.target
        weights = self.scaling.for_encoded_rows(self.coef) * target.scale
        slopes = weights[1 : len(self.coef)] / encoder.scale[:, None]
        return target.center + weights[0] - encoder.center @ slopes, slopes
