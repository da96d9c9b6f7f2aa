"""Scores on training rows and folds, BIC, and the baseline's scores."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from sklearn import metrics
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import PredefinedSplit, TimeSeriesSplit, cross_val_predict

from tests.statistics.support import design, held_out, in_unlike_units, on_folds, training_rows
from tests.tables import as_classes, dated, linear_table, quick


def number_scores(actual, predicted):
    predicted = np.broadcast_to(predicted, len(actual))
    return {
        "r2": metrics.r2_score(actual, predicted),
        "rmse": metrics.root_mean_squared_error(actual, predicted),
        "mae": metrics.mean_absolute_error(actual, predicted),
        "median_error": metrics.median_absolute_error(actual, predicted),
    }


def class_scores(actual, chances):
    classes = np.unique(actual)
    chances = np.broadcast_to(chances, (len(actual), len(classes)))
    ranked = chances[:, 1] if len(classes) == 2 else chances
    return {
        "accuracy": metrics.accuracy_score(actual, classes[chances.argmax(axis=1)]),
        "auc": metrics.roc_auc_score(actual, ranked, multi_class="ovr"),
        "log_loss": metrics.log_loss(actual, chances),
    }


@pytest.fixture(scope="module")
def numbers():
    frame = in_unlike_units(linear_table())
    options = {"rfe": {"n_features": 2}, "ridge": {"alpha": 40}, "lasso": {"alpha": 2}}
    results = quick(frame, methods=["full", *options], **options)
    return frame, training_rows(frame, results), results


@pytest.mark.parametrize("name", ["full", "rfe"])
def test_training_scores_and_bic_are_those_of_least_squares(numbers, name):
    _, train, results = numbers
    method = results.methods[name]
    fit = sm.OLS(train.y, sm.add_constant(train[method.selected])).fit()
    assert method.train == approx(number_scores(train.y, fit.fittedvalues) | {"bic": fit.bic})


def test_an_equation_is_scored_on_all_its_training_rows_however_many():
    frame = linear_table(6000, 2)
    fit = sm.OLS(frame.y, design(frame)).fit()
    assert quick(frame, holdout=0).methods["full"].train["r2"] == approx(fit.rsquared)


def bic(residuals, parameters):
    n = len(residuals)
    return n * np.log(2 * np.pi * np.mean(residuals**2)) + n + parameters * np.log(n)


def test_ridges_bic_counts_the_trace_of_its_hat_matrix(numbers):
    _, train, results = numbers
    x = train.drop(columns="y")
    x = ((x - x.mean()) / x.std(ddof=0)).to_numpy()
    trace = np.trace(x @ np.linalg.solve(x.T @ x + 40 * np.eye(6), x.T))
    residuals = train.y - Ridge(40).fit(x, train.y).predict(x)
    assert results.methods["ridge"].train["bic"] == approx(bic(residuals, 1 + trace))


def test_lassos_bic_counts_the_terms_that_it_keeps(numbers):
    _, train, results = numbers
    lasso = results.methods["lasso"]
    slopes = pd.Series(lasso.coefficients)
    residuals = train.y - lasso.intercept - train[slopes.index] @ slopes
    assert 0 < np.count_nonzero(slopes) < 6
    assert lasso.train["bic"] == approx(bic(residuals, 1 + np.count_nonzero(slopes)))


def test_fold_scores_pool_rows_that_each_model_had_not_seen(numbers):
    _, train, results = numbers
    # Each fold has a baseline of its own, which tells the folds apart.
    folds = pd.factorize(on_folds(results).baseline)[0]
    x, split = train.drop(columns="y"), PredefinedSplit(folds)
    assert np.bincount(folds).tolist() == [28] * 5
    predicted = cross_val_predict(LinearRegression(tol=1e-12), x, train.y, cv=split)
    assert results.methods["full"].cv == approx(number_scores(train.y, predicted))
    means = [train.y[folds != fold].mean() for fold in folds]
    assert results.baseline.cv == approx(number_scores(train.y, means))


def test_the_mean_baseline_knows_only_the_training_rows(numbers):
    _, train, results = numbers
    assert results.baseline.name == "mean"
    assert results.baseline.train == approx(number_scores(train.y, train.y.mean()))
    assert results.baseline.test == approx(number_scores(held_out(results).actual, train.y.mean()))


def test_no_change_predicts_the_previous_value():
    frame = dated(linear_table().assign(y=lambda frame: 50 + 3 * frame.y.cumsum()))
    results, before = quick(frame), frame.y.shift()
    assert results.baseline.name == "no_change"
    parts = {"train": range(1, 140), "cv": range(40, 140), "test": range(140, 200)}
    for part, rows in parts.items():
        expected = number_scores(frame.y[rows], before[rows])
        assert getattr(results.baseline, part) == approx(expected), part


@pytest.mark.parametrize("count", [2, 3])
def test_training_scores_and_bic_of_classes_are_those_of_maximum_likelihood(count):
    frame = as_classes(in_unlike_units(linear_table(300, 3, noise=2)), count)
    results = quick(frame)
    train = training_rows(frame, results)
    fit = sm.MNLogit(train.y, design(train)).fit(disp=False)
    expected = class_scores(train.y, fit.predict()) | {"bic": fit.bic}
    assert results.methods["full"].train == approx(expected, rel=1e-5)


@pytest.mark.parametrize("cuts", [[1], [-2, 1.5]])
def test_the_majority_baseline_gives_the_training_shares(cuts):
    frame = linear_table(300, 3, noise=2)
    frame["y"] = np.array(list("abc"))[np.digitize(frame.y, cuts)]
    results = quick(frame)
    train = training_rows(frame, results)
    shares = train.y.value_counts(normalize=True).sort_index().to_numpy()
    assert results.baseline.name == "majority"
    assert results.baseline.train == approx(class_scores(train.y, shares))
    assert results.baseline.test == approx(class_scores(frame.y.drop(train.index), shares))


def test_no_change_for_classes_gives_how_often_each_followed_the_last():
    moves = np.random.default_rng(0).choice(3, 300, p=[0.8, 0.15, 0.05])
    frame = dated(linear_table(300, 3).assign(y=np.array(list("abc"))[moves.cumsum() % 3]))
    results, train = quick(frame), frame.y[:210]
    # One imagined row, shared out as the classes are, keeps any move from being impossible.
    counts = pd.crosstab(train.shift(), train) + train.value_counts(normalize=True)
    chances = counts.div(counts.sum(axis=1), axis=0).loc[frame.y.shift()[210:]]
    assert results.baseline.name == "no_change"
    assert results.baseline.test == approx(class_scores(frame.y[210:], chances.to_numpy()))


def test_auc_on_the_folds_is_the_mean_of_the_folds_and_the_other_scores_are_pooled():
    results = quick(dated(as_classes(linear_table(300, 3, noise=2))))
    rows = on_folds(results)
    chance = rows["full probability"].to_numpy()
    folds = [valid - 60 for _, valid in TimeSeriesSplit(5, test_size=30).split(range(210))]
    auc = np.mean([metrics.roc_auc_score(rows.actual.iloc[at], chance[at]) for at in folds])
    pooled = class_scores(rows.actual.astype(str), np.c_[1 - chance, chance])
    assert results.methods["full"].cv == approx(pooled | {"auc": auc})
