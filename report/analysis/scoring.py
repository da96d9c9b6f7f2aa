"""Predictions of the methods and the baseline, and their scores."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

import numpy as np

from report.analysis.runner import Run
from report.analysis.workers import Workers
from report.linear.solvers import Array, row_blocks
from report.results import Scores
from report.study.models import LinearModel, Selection
from report.study.sample import row_losses
from report.study.study import Study, thin

BaselineName = Literal["mean", "majority", "no_change"]
MOST_TRAINING_ROWS = 5000


@dataclass(frozen=True)
class Predicted:
    """In the layout of `Study.y`. NaN where "no change" has no earlier value to go on."""

    train_rows: Array
    train: Array
    cv: Array
    test: Array


def validation_rows(study: Study) -> Array:
    return np.concatenate([study.plan.rows(fold.valid) for fold in study.plan.folds])


def predict_methods(study: Study, runs: list[Run], workers: Workers) -> dict[str, Predicted]:
    """For the runs that are still alive afterwards."""
    plan, glimpse = study.plan, thin(study.train, MOST_TRAINING_ROWS)
    # A forest's score on its own training rows says little, and is slow to get from all of them.
    linear = [run for run in runs if isinstance(run.final, LinearModel)]
    others = [run for run in runs if not isinstance(run.final, LinearModel)]
    parts = [
        ("train", study.train, [(run, run.final) for run in linear]),
        ("train", glimpse, [(run, run.final) for run in others]),
        *(
            ("cv", plan.rows(fold.valid), [(run, run.fold_models[at]) for run in runs])
            for at, fold in enumerate(plan.folds)
        ),
        ("test", plan.test, [(run, run.final) for run in runs]),
    ]

    def predict(
        job: tuple[str, Array, list[tuple[Run, Selection]]],
    ) -> dict[tuple[str, str], Array]:
        part, rows, models = job
        matrix, made = study.encoded(rows), {}
        for run, model in models:
            with run.isolated():
                made[run.name, part] = study.predict(model, matrix)
        return made

    jobs = [
        (part, rows[block], models)
        for part, rows, models in parts
        for block in row_blocks(len(rows), 8192)
    ]
    pieces: dict[tuple[str, str], list[Array]] = defaultdict(
        lambda: [np.empty((0, study.y.shape[1]))]
    )
    for made in workers.map(predict, jobs, stage="Scoring"):
        for key, values in made.items():
            pieces[key].append(values)
    return {
        run.name: Predicted(
            study.train if isinstance(run.final, LinearModel) else glimpse,
            *(np.vstack(pieces[run.name, part]) for part in ("train", "cv", "test")),
        )
        for run in runs
        if run.alive
    }


def name_baseline(study: Study, returns: bool) -> BaselineName:
    if study.task == "classification":
        return "no_change" if study.persistent and not returns else "majority"
    return "no_change" if study.persistent or returns else "mean"


def baseline_guess(study: Study, returns: bool, train: Array, rows: Array) -> Array:
    """What can be said of these rows with no features at all."""
    y, previous = study.y, study.layout.previous
    if study.task == "regression":
        if returns:
            return np.full((len(rows), 1), -study.y_center / study.y_scale)
        if study.persistent:
            return np.where(previous[rows, None] < 0, np.nan, y[previous[rows]])
        return np.full((len(rows), 1), y[train].mean())
    count, label = len(study.layout.classes), np.nan_to_num(study.layout.y).astype(int)
    shares = (np.bincount(label[train], minlength=count) + 1e-6) / (len(train) + 1e-6 * count)
    chances = np.tile(shares, (len(rows), 1))
    if name_baseline(study, returns) == "no_change":
        # How often each class has followed each class.
        followed, known = train[previous[train] >= 0], previous[rows] >= 0
        moves = np.tile(shares, (count, 1))
        np.add.at(moves, (label[previous[followed]], label[followed]), 1)
        chances[known] = (moves / moves.sum(axis=1, keepdims=True))[label[previous[rows[known]]]]
    return chances[:, -y.shape[1] :]


def predict_baseline(study: Study, returns: bool) -> Predicted:
    plan, train = study.plan, study.train
    folds = [
        baseline_guess(study, returns, plan.rows(f.train), plan.rows(f.valid)) for f in plan.folds
    ]
    on_train, on_test = (baseline_guess(study, returns, train, rows) for rows in (train, plan.test))
    return Predicted(train, on_train, np.vstack(folds), on_test)


def score_parts(study: Study, predicted: Predicted) -> dict[str, Scores]:
    return {
        "train": score(study, predicted.train, predicted.train_rows),
        "cv": score_folds(study, predicted.cv),
        "test": score(study, predicted.test, study.plan.test),
    }


def score_folds(study: Study, predicted: Array) -> Scores:
    """Pooled over the folds' rows; but AUC by fold, since folds' probabilities differ in level."""
    scores = score(study, predicted, validation_rows(study))
    if "auc" in scores:
        rows = [study.plan.rows(fold.valid) for fold in study.plan.folds]
        parts = np.split(all_classes(predicted), np.cumsum([len(part) for part in rows[:-1]]))
        aucs = [_auc(p, study.layout.y[r]) for p, r in zip(parts, rows, strict=True)]
        scores["auc"] = _mean([auc for auc in aucs if auc is not None])
    return scores


def score(study: Study, predicted: Array, rows: Array) -> Scores:
    known = ~np.isnan(predicted[:, 0])
    predicted, y = predicted[known], study.y[rows[known]]
    if not len(y):
        return {}
    loss = float(row_losses(study, predicted, y).mean())
    if study.task == "regression":
        return {
            "r2": 1 - loss / float(y.var()) if np.ptp(y) else None,
            "rmse": loss**0.5 * study.y_scale,
            "mae": float(np.abs(predicted - y).mean()) * study.y_scale,
        }
    chances, labels = all_classes(predicted), study.layout.y[rows]
    accuracy = float(np.mean(chances.argmax(axis=1) == labels))
    return {"accuracy": accuracy, "auc": _auc(chances, labels), "log_loss": loss}


def all_classes(chances: Array) -> Array:
    """A column for every class, where two classes are stored as one."""
    return np.hstack([1 - chances, chances]) if chances.shape[1] == 1 else chances


def _auc(chances: Array, labels: Array) -> float | None:
    """The Mann–Whitney form; with 3+ classes, the mean of each class against the rest."""
    areas = []
    for label in range(chances.shape[1] == 2, chances.shape[1]):
        inside, outside = (np.sort(chances[(labels == label) == side, label]) for side in (1, 0))
        if len(inside) and len(outside):
            below = np.searchsorted(outside, inside) + np.searchsorted(outside, inside, "right")
            areas.append(float(below.mean() / 2 / len(outside)))
    return _mean(areas)


def _mean(values: list[float]) -> float | None:
    return float(np.mean(values)) if values else None
