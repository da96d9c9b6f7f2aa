"""The full model's table: coefficients, 95% intervals, z and VIF."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from statsmodels.stats.outliers_influence import variance_inflation_factor

from tests.statistics.support import design, in_unlike_units, training_rows
from tests.tables import as_classes, exhibit, linear_table, quick


def mixed_table(rows):
    frame = linear_table(rows, 6, noise=2).eval("x3 = x0 + x1 + x3 / 3")
    return in_unlike_units(frame).assign(kind=np.resize(list("pqrq"), rows))


def printed(results):
    table = exhibit(results, "full", "coefficients")
    return pd.DataFrame(table.columns, table.labels, dtype=float), table.facts


def vifs(x):
    factors = [variance_inflation_factor(x.to_numpy(), at) for at in range(1, x.shape[1])]
    return pd.Series(factors, x.columns[1:])


def assert_table(results, expected, vif):
    table, facts = printed(results)
    expected = expected.loc[expected.z.abs().sort_values(ascending=False).index]
    pd.testing.assert_frame_equal(table, expected, rtol=1e-4, atol=1e-5)
    clear, high = (expected.low * expected.high > 0).sum(), (vif > 10).sum()
    assert 0 < clear < len(expected) and high > 0
    assert facts == {"clear": clear, "total": len(expected), "undetermined": 0, "high_vif": high}


def table_of(fit, vif):
    low, high = fit.conf_int().T.to_numpy()
    columns = {"coefficient": fit.params, "low": low, "high": high, "z": fit.tvalues, "vif": vif}
    return pd.DataFrame(columns, fit.params.index).drop("const")


@pytest.mark.parametrize("rows", [60, 7000])
def test_least_squares_has_student_intervals(rows):
    frame = mixed_table(rows)
    results = quick(frame)
    train = training_rows(frame, results)
    vif = vifs(design(train))
    assert_table(results, table_of(sm.OLS(train.y, design(train)).fit(), vif), vif)


def test_a_logistic_fit_has_wald_intervals():
    frame = as_classes(mixed_table(400))
    results = quick(frame)
    train = training_rows(frame, results)
    fit, vif = sm.Logit(train.y == "b", design(train)).fit(disp=False), vifs(design(train))
    assert_table(results, table_of(fit, vif), vif)
    assert results.methods["full"].intercept == approx(fit.params["const"], rel=1e-4)


def test_a_multinomial_fit_measures_each_class_against_the_mean_of_all():
    frame = as_classes(mixed_table(500), 3)
    results = quick(frame)
    train = training_rows(frame, results)
    x = design(train)
    fit = sm.MNLogit(train.y.to_numpy(), x.to_numpy()).fit(disp=False)
    # statsmodels measures each class against the first.
    centring = np.kron((np.eye(3) - 1 / 3)[:, 1:], np.eye(x.shape[1]))
    slopes = centring @ fit.params.ravel("F")
    errors = np.sqrt(np.diag(centring @ fit.cov_params() @ centring.T))
    low, high = stats.norm.interval(0.95, slopes, errors)
    vif, terms = vifs(x), np.tile(x.columns, 3)
    expected = pd.DataFrame(
        {"coefficient": slopes, "low": low, "high": high, "z": slopes / errors},
        [f"{term} → {name}" for name in "abc" for term in x],
    ).assign(vif=vif.reindex(terms).to_numpy())
    assert_table(results, expected[terms != "const"], vif)


def test_terms_that_determine_each_other_get_no_interval_and_leave_the_others_theirs():
    frame = linear_table(80, 4).eval("total = x2 + x3")
    results = quick(frame)
    train, (table, facts) = training_rows(frame, results), printed(results)
    x = design(train, "total")
    expected = table_of(sm.OLS(train.y, x).fit(), vifs(x)).loc[["x0", "x1"]]
    pd.testing.assert_frame_equal(table[:2], expected, rtol=1e-4)
    assert table[2:].drop(columns="coefficient").isna().all(axis=None)
    assert facts["undetermined"] == 3
