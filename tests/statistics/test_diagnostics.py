"""How the recommended model errs on the test rows."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from sklearn import metrics

from tests.statistics.support import design, held_out, in_unlike_units, training_rows
from tests.tables import as_classes, linear_table, quick


def diagnostic(results, key):
    return next(shown for shown in results.diagnostics if shown.key == key)


@pytest.fixture(scope="module", params=[(100, 6, 5), (400, 10, 11)], ids=["small", "large"])
def numbers(request):
    rows, bands, bins = request.param
    results = quick(in_unlike_units(linear_table(rows)))
    return results, held_out(results), bands, bins


def test_calibration_gives_the_mean_and_the_middle_80_percent_of_each_band(numbers):
    results, rows, count, _ = numbers
    shown, bands = diagnostic(results, "calibration"), rows.groupby(pd.qcut(rows.full, count))
    actual, ideal = shown.panels[""]
    assert actual.x == approx(bands.full.mean().tolist(), rel=1e-5)
    assert actual.y == approx(bands.actual.mean().tolist(), rel=1e-5)
    assert np.ravel(actual.band) == approx(bands.actual.quantile([0.1, 0.9]).tolist(), rel=1e-5)
    assert ideal.x == ideal.y == [actual.x[0], actual.x[-1]]
    assert shown.facts == approx({"bias": (rows.full - rows.actual).mean(), "rows": len(rows)})


def test_residuals_are_counted_in_bins_about_zero_with_the_tails_folded_in(numbers):
    results, rows, _, bins = numbers
    shown, errors = diagnostic(results, "residuals"), (rows.actual - rows.full).to_numpy()
    half, most = np.quantile(np.abs(errors), [0.5, 0.9])
    assert shown.facts == approx({"half_within": half, "most_within": most, "rows": len(rows)})
    (line,) = shown.panels[""]
    tail = max(2, len(errors) // 100)
    reach = np.abs(np.sort(errors)[[tail, -1 - tail]]).max()
    assert line.x == approx(np.linspace(-reach, reach, 2 * bins + 1)[1::2], rel=1e-5, abs=1e-9)
    nearest = np.abs(errors[:, None] - line.x).argmin(axis=1)
    assert line.y == approx(np.bincount(nearest, minlength=bins) / len(rows), rel=1e-5)


@pytest.fixture(scope="module", params=[2, 3])
def classes(request):
    frame = as_classes(linear_table(400, 3, noise=2), request.param)
    results = quick(frame)
    train, test = training_rows(frame, results), frame.loc[held_out(results).index]
    chances = sm.MNLogit(train.y, design(train)).fit(disp=False).predict(design(test))
    return results, test.y, chances.set_axis(list("abc")[: request.param], axis=1)


def test_the_confusion_matrix_has_a_row_for_each_true_class(classes):
    results, actual, chances = classes
    shown = diagnostic(results, "confusion")
    expected = metrics.confusion_matrix(actual, chances.idxmax(axis=1))
    assert (expected != expected.T).any()
    assert (shown.values, shown.rows) == (expected.tolist(), list(chances))
    assert shown.facts == {"right": expected.trace(), "rows": len(actual)}


def test_roc_curves_lie_on_scikit_learns_and_keep_their_area(classes):
    results, actual, chances = classes
    shown = diagnostic(results, "roc")
    *curves, diagonal = shown.panels[""]
    assert sorted(curve.name for curve in curves) == (list("abc") if "c" in chances else ["b"])
    assert (diagonal.x, diagonal.y, shown.omitted) == ([0, 1], [0, 1], 0)
    for curve in curves:
        false, true, _ = metrics.roc_curve(actual == curve.name, chances[curve.name])
        distances = np.hypot(np.subtract.outer(curve.x, false), np.subtract.outer(curve.y, true))
        assert distances.min(axis=1).max() < 1e-5
        assert metrics.auc(curve.x, curve.y) == approx(metrics.auc(false, true), abs=0.01)


def test_of_many_classes_the_six_commonest_get_a_roc_curve():
    frame = linear_table(400, 2)
    cuts = np.cumsum([0, 20, 80, 70, 25, 60, 55, 50, 40]) / 400
    frame["y"] = pd.qcut(frame.y, cuts, labels=list("abcdefgh")).astype(str)
    shown = diagnostic(quick(frame), "roc")
    assert [line.name for line in shown.panels[""] if line.literal] == list("bcefgh")
    assert shown.omitted == 2
