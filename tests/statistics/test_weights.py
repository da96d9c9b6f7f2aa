"""A row of weight k counts as k rows, in each kind of target's fit, loss, metrics and baseline."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn import metrics

from report import pipeline
from report.config.load import load_config
from report.tables import from_frame
from tests.tables import as_classes, linear_table

WEIGHTS = np.random.default_rng(2).integers(1, 9, 300).astype(float)


def weighted(frame):
    settings = {"data.target": "y", "study.methods": "full", "study.resamples": 0}
    config = load_config(None, settings)
    dataset = from_frame(frame, config.read)
    results = pipeline.analyze(replace(dataset, weights=frame.assign(w=WEIGHTS).w), config)
    test = results.predictions.query("part == 'test'")
    return results, test, frame.index.difference(test.index)


def test_a_number():
    frame = linear_table(300, 3)
    results, test, train = weighted(frame)
    design = sm.add_constant(frame.drop(columns="y"))
    fit = sm.WLS(frame.y[train], design.loc[train], WEIGHTS[train]).fit()
    full, weights = results.methods["full"], WEIGHTS[test.index]
    assert [full.intercept, *full.coefficients.values()] == pytest.approx(list(fit.params))
    scored = {"y_true": test.actual, "y_pred": test.full, "sample_weight": weights}
    assert full.test["rmse"] == pytest.approx(metrics.root_mean_squared_error(**scored))
    assert full.test["mae"] == pytest.approx(metrics.mean_absolute_error(**scored))
    assert full.test["r2"] == pytest.approx(metrics.r2_score(**scored))
    (calibration,) = (shown for shown in results.diagnostics if shown.key == "calibration")
    bias = np.average(test.full - test.actual, weights=weights)
    assert calibration.facts["bias"] == pytest.approx(bias)
    average = np.average(frame.y[train], weights=WEIGHTS[train])
    assert test.baseline.to_numpy() == pytest.approx(average)


def test_classes():
    frame = as_classes(linear_table(300, 3, noise=2))
    results, test, train = weighted(frame)
    design, event = sm.add_constant(frame.drop(columns="y")), (frame.y == "b").astype(float)
    family = sm.families.Binomial()
    fit = sm.GLM(event[train], design.loc[train], family, freq_weights=WEIGHTS[train]).fit()
    full = results.methods["full"]
    assert [full.intercept, *full.coefficients.values()] == pytest.approx(list(fit.params), 1e-4)
    seen, weights = (event[test.index], fit.predict(design.loc[test.index])), WEIGHTS[test.index]
    expected = {
        "log_loss": metrics.log_loss(*seen, sample_weight=weights),
        "auc": metrics.roc_auc_score(*seen, sample_weight=weights),
        "accuracy": metrics.accuracy_score(seen[0], seen[1] > 0.5, sample_weight=weights),
    }
    assert full.test == pytest.approx(expected, 1e-4)
    confusion = np.array(results.diagnostics[-1].values)
    assert confusion.trace() / confusion.sum() == pytest.approx(expected["accuracy"])
