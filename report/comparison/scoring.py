"""Predictions of the methods and the baseline, and their scores."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from report.fitting.runner import Run
from report.fitting.workers import Workers
from report.linear.arrays import Index, Matrix, row_blocks
from report.results import Scores
from report.study.caps import PREVIEW_ROWS, subsample
from report.study.models import LinearModel, Selection
from report.study.study import Study

ROWS_A_JOB = 8192


@dataclass(frozen=True)
class Predicted:
    """In the layout of `Target.y`. NaN where "no change" has no earlier value to go on."""

    train_rows: Index
    train: Matrix
    cv: Matrix
    test: Matrix


def validation_rows(study: Study) -> Index:
    return np.concatenate([study.plan.rows(fold.valid) for fold in study.plan.folds])


def predict_methods(study: Study, runs: list[Run], workers: Workers) -> dict[str, Predicted]:
    """For the runs that are still alive afterwards."""
    plan, some_rows = study.plan, subsample(study.train, PREVIEW_ROWS)
    # A forest's score on its own training rows says little, and is slow to get from all of them.
    linear = [run for run in runs if isinstance(run.final, LinearModel)]
    others = [run for run in runs if not isinstance(run.final, LinearModel)]
    parts = [
        ("train", study.train, [(run, run.final) for run in linear]),
        ("train", some_rows, [(run, run.final) for run in others]),
        *(
            ("cv", plan.rows(fold.valid), [(run, run.fold_models[at]) for run in runs])
            for at, fold in enumerate(plan.folds)
        ),
        ("test", plan.test, [(run, run.final) for run in runs]),
    ]

    def predict(
        job: tuple[str, Index, list[tuple[Run, Selection]]],
    ) -> dict[tuple[str, str], Matrix]:
        part, rows, models = job
        matrix, made = study.encoded(rows), {}
        for run, model in models:
            with run.isolated():
                made[run.name, part] = study.predict(model, matrix)
        return made

    jobs = [
        (part, rows[block], models)
        for part, rows, models in parts
        for block in row_blocks(len(rows), ROWS_A_JOB)
    ]
    pieces: dict[tuple[str, str], list[Matrix]] = defaultdict(lambda: [study.target.y[:0]])
    for made in workers.map(predict, jobs, stage="Scoring"):
        for key, values in made.items():
            pieces[key].append(values)
    return {
        run.name: Predicted(
            study.train if isinstance(run.final, LinearModel) else some_rows,
            *(np.vstack(pieces[run.name, part]) for part in ("train", "cv", "test")),
        )
        for run in runs
        if run.alive
    }


def predict_baseline(study: Study) -> Predicted:
    plan, train = study.plan, study.train

    def guess(fitted: Index, rows: Index) -> Matrix:
        return study.target.baseline(study.history, fitted, rows)

    folds = [guess(plan.rows(fold.train), plan.rows(fold.valid)) for fold in plan.folds]
    return Predicted(train, guess(train, train), np.vstack(folds), guess(train, plan.test))


def score_parts(study: Study, predicted: Predicted) -> dict[str, Scores]:
    target, fold_rows = study.target, [study.plan.rows(fold.valid) for fold in study.plan.folds]
    by_fold = np.split(predicted.cv, np.cumsum([len(rows) for rows in fold_rows[:-1]]))
    folds = [known(values, rows) for values, rows in zip(by_fold, fold_rows, strict=True)]
    train, test = (
        known(predicted.train, predicted.train_rows),
        known(predicted.test, study.plan.test),
    )
    return {
        "train": target.metrics(*train) if len(train[1]) else {},
        "cv": target.fold_metrics(*map(list, zip(*folds, strict=True)))
        if any(len(rows) for _, rows in folds)
        else {},
        "test": target.metrics(*test) if len(test[1]) else {},
    }


def known(predicted: Matrix, rows: Index) -> tuple[Matrix, Index]:
    """Only the rows that have a prediction."""
    has = ~np.isnan(predicted[:, 0])
    return predicted[has], rows[has]
