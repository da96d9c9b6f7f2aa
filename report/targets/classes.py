"""Two or more classes, fitted by logistic regression and judged by the log loss.

Two classes are encoded as one 0/1 column, for the second; more have a column each.
"""

import re
from math import isqrt
from typing import Any, Self

import numpy as np
import pandas as pd

from report.errors import UserError
from report.labels import alphabetical, folded
from report.linear.arrays import Array, Index, Matrix, Vector
from report.linear.logistic import Logistic, log_losses, probabilities
from report.results import Scores
from report.results.exhibits import Exhibit
from report.targets import diagnostics
from report.targets.base import BaselineName, History, Target, steps_of

MOST_CLASSES = 50
LEAST_CHANCE = 1e-15
"""Keeps the loss of a confident miss finite, as scikit-learn's log loss does."""
UNSEEN_ROWS = 1e-6
"""What a class counts for in training rows that lack it, so that it is never impossible."""
DENIALS = {
    *("0", "-1", "no", "n", "false", "down", "negative", "neg", "nein", "non"),
    *("아니오", "아니요", "없음", "무", "いいえ", "否"),
}
NEGATION = re.compile(r"(?i)(not?|non|never|did ?n.?t|did not)[\W_]")
RARE = 0.2


class Classes(Target):
    task, error_metric, error_power, plain_metric = "classification", "log_loss", 1, "accuracy"
    reducible = False
    # Looser than for a number, since a few mislabelled rows leave a percent unexplained.
    leak_share, suspicious_share, too_good_share = 0.01, 0.05, 0.02

    @classmethod
    def suits(cls, column: pd.Series, distinct: int) -> bool:
        return distinct == 2 if column.dtype.kind == "f" else not steps_of(column)

    @classmethod
    def read(cls, column: pd.Series, weights: Vector) -> Self:
        distinct, numbers = column.dropna().unique(), column.dtype.kind == "f"
        if len(distinct) > min(MOST_CLASSES, max(2, column.count() / 2)):
            raise UserError(
                f"The target {column.name!r} has {len(distinct):,} different values in "
                f"{column.count():,} rows, too many to treat as classes (at most {MOST_CLASSES}). "
                "If it is a quantity, it must be read as numbers: see `featreport inspect`."
            )
        levels = sorted(distinct) if numbers else sorted(distinct, key=alphabetical)
        codes = pd.Index(levels).get_indexer(pd.Index(column))
        labels = [f"{level + 0:.15g}" if numbers else level for level in levels]
        values, event = np.where(codes < 0, np.nan, codes), _event(labels, codes)
        return cls(str(column.name), values, weights, labels, labels, event)

    def encode(self, values: Vector) -> Matrix:
        count = len(self.labels)
        return np.asarray(values[:, None] == np.arange(count == 2, count), dtype=float)

    def decode(self, predicted: Matrix) -> Vector:
        return predicted[:, -1]

    def columns(self, model: str, predicted: Matrix) -> dict[str, Any]:
        likeliest = self._labelled(all_classes(predicted).argmax(axis=1))
        return {model: likeliest, f"{model} probability": predicted.max(axis=1)}

    def actual(self, rows: Index) -> Any:
        return self._labelled(self.values[rows])

    @property
    def strata(self) -> Vector:
        return self.values

    def indicators(self, rows: Index) -> Matrix:
        return np.asarray(self.values[rows, None] == np.arange(len(self.labels)), dtype=float)

    def outcome(self, column: int) -> str:
        return self.classes[self.event if len(self.classes) == 2 else column]

    def explained(self, column: int) -> Vector:
        return self.y[:, column] if self.event else 1 - self.y[:, column]

    def solver(self, design: Matrix, y: Matrix, weights: Vector, n: int, exact: bool) -> Logistic:
        return Logistic(design, y, exact, weights)

    def from_scores(self, scores: Matrix) -> Matrix:
        return probabilities(scores)[0]

    def penalty_range(self, terms: int, n: int) -> tuple[float, float]:
        # A 0/1 column's deviation is at most a half. With three or more classes each term has a
        # coefficient a class, and overfits sooner.
        unknowns = terms * (2 * len(self.labels) if len(self.labels) > 2 else 1)
        return 0.5, 100 if unknowns >= n else 1000

    def features_per_split(self, features: int) -> int:
        return isqrt(features)

    @property
    def boosting_objective(self) -> dict[str, Any]:
        count = len(self.labels)
        return (
            {"objective": "multiclass", "num_class": count}
            if count > 2
            else {"objective": "binary"}
        )

    def forest_prior(self, y: Matrix) -> Vector:
        """The classes' shares, with half a row added to each (Jeffreys' prior)."""
        return np.asarray((y.sum(axis=0) + 0.5) / (len(y) + len(self.labels) / 2))

    def losses(self, predicted: Matrix, y: Matrix) -> Vector:
        right = 1 - np.abs(predicted - y)[:, 0] if y.shape[1] == 1 else (predicted * y).sum(axis=1)
        return np.asarray(-np.log(np.maximum(right, LEAST_CHANCE)))

    def linear_losses(self, scores: Array, y: Matrix) -> Matrix:
        return log_losses(scores, y[:, None])

    def tree_errors(self, predicted: Array, y: Matrix) -> Array:
        """1 where the likeliest class is wrong."""
        if y.shape[1] == 1:
            return np.asarray((predicted > 0.5) != y, dtype=float)[..., 0]
        return np.asarray(predicted.argmax(axis=-1) != y.argmax(axis=-1), dtype=float)

    def checked(self, predicted: Any, rows: int) -> Matrix:
        chances = super().checked(predicted, rows)
        if chances.min(initial=0) < -1e-6 or chances.max(initial=0) > 1 + 1e-6:
            raise ValueError("predict gave numbers that are no probabilities")
        return chances

    def metrics(self, predicted: Matrix, rows: Index) -> Scores:
        return self._scores(predicted, rows, self._auc(predicted, rows))

    def fold_metrics(self, predicted: list[Matrix], rows: list[Index]) -> Scores:
        """AUC is the mean of the folds', since their probabilities differ in level."""
        auc = _mean(list(map(self._auc, predicted, rows)))
        return self._scores(np.vstack(predicted), np.concatenate(rows), auc)

    def diagnostics(self, predicted: Matrix, rows: Index) -> list[Exhibit]:
        seen = (
            all_classes(predicted),
            self.values[rows].astype(int),
            self.weights[rows],
            self.classes,
        )
        shown = [*diagnostics.roc(*seen, self.event), diagnostics.confusion(*seen)]
        if len(self.classes) > 2:
            return shown
        # Finding the common class is no feat, whichever is the event.
        sought = (
            self.event if np.mean(self.values[rows] == self.event) < 1 - RARE else 1 - self.event
        )
        chances, happened, weights = seen[0], seen[1][:, None] == np.arange(2), seen[2]
        gains = diagnostics.gains(chances[:, sought], happened[:, sought], weights)
        calibration = diagnostics.chance_calibration(
            chances[:, self.event], happened[:, self.event], weights
        )
        return [*_of(gains, self.classes[sought]), *_of(calibration, self.outcome(0)), *shown]

    def baseline_name(self, history: History) -> BaselineName:
        return "no_change" if history.persistent and not history.of_changes else "majority"

    def baseline(self, history: History, train: Index, rows: Index) -> Matrix:
        count, label = len(self.labels), np.nan_to_num(self.values).astype(int)
        sizes = np.bincount(label[train], self.weights[train], count) + UNSEEN_ROWS
        shares = sizes / sizes.sum()
        chances = np.tile(shares, (len(rows), 1))
        if self.baseline_name(history) == "no_change":
            # How often each class has followed each class, starting from one row of the shares.
            previous = history.previous
            followed, known = train[previous[train] >= 0], previous[rows] >= 0
            moves = np.tile(shares, (count, 1))
            np.add.at(moves, (label[previous[followed]], label[followed]), self.weights[followed])
            chances[known] = (moves / moves.sum(axis=1)[:, None])[label[previous[rows[known]]]]
        return chances[:, -self.y.shape[1] :]

    def _scores(self, predicted: Matrix, rows: Index, auc: float | None) -> Scores:
        right = all_classes(predicted).argmax(axis=1) == self.values[rows]
        accuracy = float(np.average(right, weights=self.weights[rows]))
        return {"accuracy": accuracy, "auc": auc, "log_loss": self.mean_loss(predicted, rows)}

    def _auc(self, predicted: Matrix, rows: Index) -> float | None:
        """With three or more classes, the mean of each against the rest."""
        from sklearn.metrics import auc, roc_curve

        weights = self.weights[rows] if np.ptp(self.weights[rows]) else None
        return _mean(
            [
                auc(*roc_curve(inside, chances, sample_weight=weights, drop_intermediate=False)[:2])
                for inside, chances in zip(self.y[rows].T > 0, predicted.T, strict=True)
                if inside.any() and not inside.all()
            ]
        )

    def _labelled(self, codes: Array) -> "pd.Categorical[str]":
        return pd.Categorical.from_codes(codes.astype(int), categories=pd.Index(self.labels))


def _event(labels: list[str], codes: Index) -> int:
    """Of two classes: the one opposite a "no", or else the rarer."""
    if len(labels) != 2:
        return 1
    denials = [folded(label) in DENIALS or bool(NEGATION.match(label)) for label in labels]
    if sum(denials) == 1:
        return denials.index(False)
    return int(np.sum(codes == 1) <= np.sum(codes == 0))


def _of(exhibits: list[Exhibit], outcome: str) -> list[Exhibit]:
    return [one.model_copy(update={"facts": one.facts | {"outcome": outcome}}) for one in exhibits]


def all_classes(chances: Matrix) -> Matrix:
    """A column for every class, where two classes are stored as one."""
    return np.hstack([1 - chances, chances]) if chances.shape[1] == 1 else chances


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None
