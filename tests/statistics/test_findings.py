"""The numbers that warnings and notes quote."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from pytest import approx
from sklearn import metrics
from statsmodels.stats.stattools import durbin_watson

from tests.statistics.support import design, held_out, on_folds, training_rows
from tests.tables import dated, found, linear_table, quick


def facts(results, code):
    (finding,) = found(results, code)
    return finding.facts


def test_a_suspicious_column_is_quoted_with_its_r2():
    frame = linear_table().eval("close = y + x5 / 5").drop(columns="x5")
    results = quick(frame)
    train = training_rows(frame, results)
    assert facts(results, "suspicious")["explained"] == approx(train.close.corr(train.y) ** 2)


def test_a_suspicious_model_is_quoted_with_its_share_of_the_baselines_squared_error():
    results = quick(linear_table(noise=0.05))
    rows = on_folds(results)
    own, baseline = (metrics.mean_squared_error(rows.actual, rows[n]) for n in ("full", "baseline"))
    assert 1 - facts(results, "suspicious")["explained"] == approx(own / baseline)


def test_near_duplicates_are_quoted_with_their_lowest_correlation():
    frame = linear_table().eval("a = x0 + x4 / 9\nb = x5 / 7 - x0").drop(columns=["x4", "x5"])
    results = quick(frame)
    lowest = training_rows(frame, results)[["a", "b", "x0"]].corr().abs().min(axis=None)
    assert facts(results, "near_duplicates")["correlation"] == approx(lowest)


def test_overfitting_and_a_negative_r2_quote_the_scores():
    frame = linear_table(45, 20, noise=10)
    results = quick(frame)
    train, folds, test = training_rows(frame, results), on_folds(results), held_out(results)
    errors = facts(results, "overfitting")
    assert errors["train"] == approx(np.sqrt(sm.OLS(train.y, design(train)).fit().ssr / len(train)))
    assert errors["cv"] == approx(metrics.root_mean_squared_error(folds.actual, folds.full))
    assert facts(results, "negative_r2")["lowest"] == approx(
        metrics.r2_score(test.actual, test.full)
    )


def test_one_rows_share_is_of_what_the_other_columns_leave_of_the_term():
    frame = linear_table()
    frame.loc[7, "x3"] = 40
    left = sm.OLS(frame.x3, design(frame, "x3")).fit().resid
    expected = {"row": 8, "share": left[7] ** 2 / np.sum(left**2)}
    assert facts(quick(frame, holdout=0), "one_row") == approx(expected)


def test_drift_is_the_lesser_move_of_mean_and_median_in_training_deviations():
    frame = linear_table()
    frame.loc[140:, "x4"] += 3
    train, test = frame.x4[:140], frame.x4[140:]
    move = min(test.mean() - train.mean(), test.median() - train.median())
    assert facts(quick(dated(frame)), "drift")["shift"] == approx(move / train.std(ddof=0))


def test_a_trends_autocorrelation_is_durbin_and_watsons():
    frame = linear_table(400, 2).cumsum()
    train = frame.y[:280]
    left = 1 - facts(quick(dated(frame)), "trending")["autocorrelation"]
    assert left == approx(durbin_watson(train - train.mean()) / 2, rel=0.02)


def test_copies_and_rows_without_a_target_are_counted():
    frame = linear_table()
    frame = pd.concat([frame, frame[:7], frame[:2]], ignore_index=True)
    frame.loc[100:129, "y"] = np.nan
    results = quick(frame)
    assert facts(results, "duplicate_rows") == {"rows": 9}
    expected = {"count": 30, "rows": 209, "no_target": 30, "no_time": 0}
    assert facts(results, "rows_left_out") == expected


def test_rare_classes_are_those_under_20_rows():
    labels = np.repeat(list("abcd"), [149, 20, 19, 12])
    results = quick(linear_table(200, 2).assign(y=np.random.default_rng(0).permutation(labels)))
    assert facts(results, "rare_class") == {"classes": ["d", "c"], "fewest": 12}
