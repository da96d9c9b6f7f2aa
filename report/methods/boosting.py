"""Gradient-boosted trees (Friedman 2001), by LightGBM, stopped once held-back rows stop gaining."""

from dataclasses import dataclass
from math import isqrt
from typing import Any

import numpy as np
from pydantic import Field, PositiveInt

from report.linear.arrays import Index, Matrix, Vector
from report.methods.base import Method, Outcome, Setting
from report.methods.exhibits import ranked_bars
from report.results.exhibits import Curves, Exhibit, line
from report.study.caps import SEARCH_ROWS
from report.study.encoding import Encoder
from report.study.sample import Sample

PATIENCE = 10
MOST_FEATURES = 150
"""Of a wider table, the trees see those that correlate most with the target."""
MOST_CELLS = 5_000_000
REFIT_ROWS = 5000
"""Up to this size the rows that were held back are missed, so the trees are grown again on all."""
QUICK = {"learning_rate": 0.25, "most_trees": 40, "leaves": 15}
QUICK_ROWS = 4000
LEAST_GAIN = 0.01
"""Trees split on noise too, so a feature counts as selected from this share of the gain."""


class Boosting(Method):
    position = 9

    learning_rate: float = Field(default=0.1, gt=0, le=1)
    most_trees: PositiveInt = 200
    leaves: int = Field(default=31, ge=2, le=1024)

    def skip(self, sample: Sample) -> str | None:
        try:
            import lightgbm  # noqa: F401
        except OSError:
            return "no_openmp"
        return None

    def select(self, sample: Sample, grid: list[Setting]) -> list["BoostedTrees"]:
        if sample.purpose == "resample":
            return [quick_fit(sample)]
        affordable = MOST_CELLS // min(len(sample.features), MOST_FEATURES)
        rows = max(affordable, SEARCH_ROWS) if sample.purpose == "final" else SEARCH_ROWS
        return [_grow(sample, self, rows, refit=sample.size <= REFIT_ROWS)]

    def explain(self, outcome: Outcome) -> list[Exhibit]:
        sample, model = outcome.sample, outcome.selection
        errors = sample.target.error(model.held_back_losses)
        counts = np.unique(np.geomspace(1, len(errors), 30).round().astype(int))
        facts = {
            "trees": model.trees,
            "subsample": model.rows if model.rows < sample.size else None,
            "screened": len(model.features) if len(model.features) < len(sample.features) else None,
        }
        return [
            ranked_bars(
                "boosting_gain",
                sample.features,
                {"gain": 100 * model.gain},
                {},
                chosen=model.strength > 0,
                threshold=100 * LEAST_GAIN,
            ),
            Curves(
                key="early_stopping",
                facts=facts,
                panels={"": [line("held_back", counts, errors[counts - 1])]},
                chosen_x=model.trees,
            ),
        ]


@dataclass(frozen=True)
class BoostedTrees:
    booster: Any
    encoder: Encoder
    features: Index
    """Those that the trees could split on."""
    trees: int
    rows: int
    held_back_losses: Vector
    """After each tree."""

    def predict(self, matrix: Matrix) -> Matrix:
        x = _columns(self.encoder, matrix, self.features)
        return np.asarray(self.booster.predict(x, num_threads=1)).reshape(len(x), -1)

    @property
    def gain(self) -> Vector:
        """Each feature's share of the fall in loss at the splits."""
        gain = np.zeros(len(self.encoder.features))
        gain[self.features] = self.booster.feature_importance("gain")
        return gain / (gain.sum() or 1)

    @property
    def strength(self) -> Vector:
        gain = self.gain
        return np.where(gain >= LEAST_GAIN, gain, 0)


def quick_fit(sample: Sample, features: Index | None = None) -> BoostedTrees:
    """A lighter model, for work that takes many fits."""
    return _grow(sample, Boosting.model_validate(QUICK), QUICK_ROWS, False, features)


def _grow(
    sample: Sample, method: Boosting, rows: int, refit: bool, features: Index | None = None
) -> BoostedTrees:
    import lightgbm

    (matrix, y), weights, held = sample.table(rows), sample.weights(rows), sample.held_back(rows)
    features = _screened(sample.encoder, matrix, y) if features is None else features
    x, labels = _columns(sample.encoder, matrix, features), sample.target.boosting_labels(y)
    options = _options(sample, method, len(y))
    categories = np.flatnonzero(features >= len(sample.encoder.numbers)).tolist()
    every = lightgbm.Dataset(
        x, labels, weight=weights, categorical_feature=categories, params=options
    )
    fitted, watched = (every.subset(np.flatnonzero(part).tolist()) for part in (~held, held))

    history: dict[str, dict[str, list[float]]] = {}
    watch: list[Any] = [
        lightgbm.early_stopping(PATIENCE, verbose=False),
        lightgbm.record_evaluation(history),
    ]
    booster = lightgbm.train(options, fitted, method.most_trees, [watched], callbacks=watch)
    (losses,), trees = history["valid_0"].values(), booster.best_iteration
    if refit:
        booster = lightgbm.train(options, every, trees)
    return BoostedTrees(booster, sample.encoder, features, trees, len(y), np.array(losses))


def _options(sample: Sample, method: Boosting, rows: int) -> dict[str, Any]:
    """LightGBM's own defaults suit thousands of rows, so a small table gets smaller ones."""
    fewest = int(np.clip(rows // 20, 2, 20))
    return sample.target.boosting_objective | {
        "learning_rate": method.learning_rate,
        "num_leaves": method.leaves,
        "min_data_in_leaf": fewest,
        "min_data_per_group": fewest,
        "cat_smooth": fewest / 2,
        "cat_l2": fewest / 2,
        "max_bin": int(np.clip(2 * isqrt(rows), 15, 255)),
        "min_data_in_bin": 1,
        "lambda_l2": 1,
        "feature_pre_filter": False,
        "seed": sample.seed[0] % 2**31,
        # Ours is the one level of parallelism, and one thread adds up in one order.
        "num_threads": 1,
        "force_col_wise": True,
        "verbosity": -1,
    }


def _screened(encoder: Encoder, matrix: Matrix, y: Matrix) -> Index:
    if len(encoder.features) <= MOST_FEATURES:
        return np.arange(len(encoder.features))
    x = matrix[:, : len(encoder.terms)] - matrix[:, : len(encoder.terms)].mean(axis=0)
    by_term = np.sum((x.T @ y) ** 2, axis=1) / np.maximum(np.sum(x**2, axis=0), 1e-12)
    strength = np.maximum.reduceat(by_term, encoder.starts).round(9)
    return np.sort(np.argsort(-strength, kind="stable")[:MOST_FEATURES])


def _columns(encoder: Encoder, matrix: Matrix, features: Index) -> Matrix:
    """One column a feature: numbers with their gaps, and categories as level numbers."""
    x, gappy = np.empty((len(matrix), len(features)), np.float32), encoder.gappy.tolist()
    for at, feature in enumerate(features.tolist()):
        is_number = feature < len(encoder.numbers)
        x[:, at] = (
            matrix[:, feature].clip(-1e30, 1e30) if is_number else encoder.level_of(matrix, feature)
        )
        if feature in gappy:
            x[matrix[:, len(encoder.terms) + gappy.index(feature)] > 0, at] = np.nan
    return x
