"""What a kind of target must be able to do, so that no other code asks which kind it has."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from report.linear.arrays import Array, Index, Matrix, Vector
from report.linear.logistic import Logistic
from report.linear.squares import Squares
from report.results import Scores
from report.results.exhibits import Exhibit
from report.scales import rating_steps

BaselineName = Literal["mean", "majority", "no_change"]
Solver = Squares | Logistic
MOST_STEPS = 50
"""No scale has so many, so the rest need not be read."""


def steps_of(column: pd.Series) -> list[str]:
    """A rating scale's answers, which count as 1, 2, 3 and so on; none for any other column."""
    return (
        []
        if column.dtype.kind == "f"
        else rating_steps(list(column.dropna().unique()[:MOST_STEPS]))
    )


@dataclass(frozen=True)
class History:
    """What a baseline may know of the rows before."""

    previous: Index
    """For every row, the latest row whose target was known by then, or -1."""
    persistent: bool
    """Whether the previous value predicts the target better than its average does."""
    of_changes: bool
    """Whether the target is itself a change, so that "no change" predicts zero."""


@dataclass(frozen=True)
class Target(ABC):
    """Models fit and predict `y`, the encoded target. Losses and metrics are weighted means."""

    task: ClassVar[str]
    """Its name in `--task` and in `results.json`."""
    error_metric: ClassVar[str]
    """The metric by which models are compared: the mean loss to `error_power`, times `scale`."""
    error_power: ClassVar[float]
    plain_metric: ClassVar[str]
    """The metric that page one gives a reader."""
    reducible: ClassVar[bool]
    """Whether the solver needs only the rows' sums of squares, so that an R factor can stand in."""
    leak_share: ClassVar[float]
    suspicious_share: ClassVar[float]
    """With `leak_share`: the variance that one column leaves when it is taken to give the target
    away, and when it nearly does."""
    too_good_share: ClassVar[float]
    """The share of the baseline's loss below which a whole model is suspect."""

    name: str
    values: Vector
    """For every row of the table: a number or a class's number; NaN where there is none."""
    weights: Vector
    labels: list[str] = field(default_factory=list)
    """Its classes, if it has any, as the table spells them."""
    classes: list[str] = field(default_factory=list)
    """What a report may call each of them."""
    event: int = 1
    """Of two classes, the one that a report speaks of."""
    center: float = 0
    scale: float = 1

    # Encoding

    @classmethod
    def suits(cls, column: pd.Series, distinct: int) -> bool:
        """Whether a column is of this kind when no task is given."""
        return False

    @classmethod
    @abstractmethod
    def read(cls, column: pd.Series, weights: Vector) -> Self: ...

    def learned_from(self, train: Index) -> Self:
        """With whatever the encoding learns from the training rows."""
        return self

    def without_rows(self) -> Self:
        """All that a method or a stored estimator may keep of it."""
        return replace(self, values=np.empty(0), weights=np.empty(0))

    @cached_property
    def y(self) -> Matrix:
        return self.encode(self.values)

    @abstractmethod
    def encode(self, values: Vector) -> Matrix: ...

    @abstractmethod
    def decode(self, predicted: Matrix) -> Vector:
        """One number a row: in the target's own unit, or the last class's probability."""

    @abstractmethod
    def columns(self, model: str, predicted: Matrix) -> dict[str, Any]:
        """A model's columns in `predictions.csv`."""

    @abstractmethod
    def actual(self, rows: Index) -> Any:
        """These rows' targets, as the table has them."""

    @property
    def quantity(self) -> Vector | None:
        """The values, if they can be added and subtracted. Trends and sums need that."""
        return None

    @property
    def strata(self) -> Vector | None:
        """For every row, a number whose shares every split must keep."""
        return None

    def indicators(self, rows: Index) -> Matrix:
        """What a single column would have to explain to give the target away."""
        return self.values[rows, None]

    def outcome(self, column: int) -> str | None:
        """The class that a column of `y` tells of."""
        return None

    def explained(self, column: int) -> Vector:
        """A column of `y`; where it tells of a class, with ones for that class."""
        return self.y[:, column]

    def observed(self, column: int) -> Vector:
        """The same in the target's own unit."""
        return self.explained(column) * self.scale + self.center

    # Solver

    @abstractmethod
    def solver(self, design: Matrix, y: Matrix, weights: Vector, n: int, exact: bool) -> Solver:
        """`design` starts with the intercept's column. `exact` is for the final fit."""

    @abstractmethod
    def from_scores(self, scores: Matrix) -> Matrix:
        """A linear model's predictions, from its linear predictor."""

    @abstractmethod
    def penalty_range(self, terms: int, n: int) -> tuple[float, float]:
        """An L1 penalty that leaves no term, and how many times smaller one barely acts."""

    @abstractmethod
    def features_per_split(self, features: int) -> int:
        """How many a forest's tree tries by default (Breiman 2001)."""

    @property
    def boosting_objective(self) -> dict[str, Any]:
        """LightGBM's options for the same loss as `losses`."""
        return {"objective": "regression"}

    def boosting_labels(self, y: Matrix) -> Vector:
        return y[:, 0] if y.shape[1] == 1 else np.asarray(y.argmax(axis=1))

    def forest_prior(self, y: Matrix) -> Vector | None:
        """What votes as one more tree, where a forest must call nothing impossible."""
        return None

    # Loss

    @abstractmethod
    def losses(self, predicted: Matrix, y: Matrix) -> Vector:
        """One a row."""

    @abstractmethod
    def linear_losses(self, scores: Array, y: Matrix) -> Matrix:
        """The same from linear predictors (rows × models × outputs), with a column a model."""

    def tree_errors(self, predicted: Array, y: Matrix) -> Array:
        """What a forest counts out of bag, along the last axis."""
        return np.asarray((predicted - y)[..., 0] ** 2)

    def mean_loss(self, predicted: Matrix, rows: Index) -> float:
        return float(np.average(self.losses(predicted, self.y[rows]), weights=self.weights[rows]))

    def error(self, loss: Any) -> Any:
        """A mean loss as `error_metric`."""
        return loss**self.error_power * self.scale

    def checked(self, predicted: Any, rows: int) -> Matrix:
        """A model's predictions, refused if they break the contract, as a plug-in's may."""
        predicted, shape = np.asarray(predicted, dtype=float), (rows, self.y.shape[1])
        if predicted.shape != shape:
            raise ValueError(f"predict gave the shape {predicted.shape}, not {shape}")
        if not np.isfinite(predicted).all():
            raise FloatingPointError("some predictions are not finite")
        return np.asarray(predicted)

    # Metrics and baseline

    @abstractmethod
    def metrics(self, predicted: Matrix, rows: Index) -> Scores: ...

    def fold_metrics(self, predicted: list[Matrix], rows: list[Index]) -> Scores:
        """Pooled over the folds' rows."""
        return self.metrics(np.vstack(predicted), np.concatenate(rows))

    @abstractmethod
    def diagnostics(self, predicted: Matrix, rows: Index) -> list[Exhibit]:
        """How a model errs on these unseen rows. Summaries only: a report holds no table rows."""

    @abstractmethod
    def baseline_name(self, history: History) -> BaselineName: ...

    @abstractmethod
    def baseline(self, history: History, train: Index, rows: Index) -> Matrix:
        """What can be said of `rows` with no features at all; NaN where nothing can."""
