"""scikit-learn is the oracle, on seeded problems where it is right."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn import ensemble, feature_selection, linear_model, metrics
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.forest import excess_error
from tests.tables import as_classes, exhibit, linear_table, quick


def problem(seed, rows, columns):
    """Correlated features in unlike units, some with gaps."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1))
    y = x[:, :4] @ rng.normal(size=4) + rng.normal(size=rows)
    x = x * 10.0 ** rng.integers(-2, 4, columns) + rng.normal(size=columns)
    x[:, :3][rng.random((rows, 3)) < 0.1] = np.nan
    return pd.DataFrame(x).add_prefix("x").assign(y=3 * y + 10)


def oracle(frame, results, *steps):
    """The same pipeline fitted on the same training rows, and the test rows."""
    test = results.predictions.query("part == 'test'").index
    train = frame.drop(test)
    pipeline = make_pipeline(SimpleImputer(), StandardScaler(), *steps)
    return pipeline.fit(train.drop(columns="y"), train.y), frame.drop(columns="y").loc[test]


def least_squares():
    return linear_model.LinearRegression(tol=1e-12)


CASES = {
    "full": ({}, lambda: [least_squares()]),
    "ridge": ({"alpha": 7}, lambda: [linear_model.Ridge(7)]),
    "lasso": ({"alpha": 0.3}, lambda: [linear_model.Lasso(0.3, tol=1e-12, max_iter=10**5)]),
    "elastic_net": (
        {"alpha": 0.4, "l1_ratio": 0.3},
        lambda: [linear_model.ElasticNet(0.4, l1_ratio=0.3, tol=1e-12, max_iter=10**5)],
    ),
    "rfe": (
        {"n_features": 4, "step": 3},
        lambda: [feature_selection.RFE(least_squares(), n_features_to_select=4, step=3)],
    ),
    "select_from_model": (
        {"threshold": "median", "max_features": 5},
        lambda: [
            feature_selection.SelectFromModel(least_squares(), threshold="median", max_features=5),
            least_squares(),
        ],
    ),
}


@pytest.mark.parametrize("shape", [(120, 12), (2000, 8), (50, 80)])
@pytest.mark.parametrize("seed", range(3))
def test_regression(seed, shape):
    frame = problem(seed, *shape)
    results = quick(frame, methods=list(CASES), **{name: case[0] for name, case in CASES.items()})
    for name, (_, steps) in CASES.items():
        pipeline, test = oracle(frame, results, *steps())
        expected, actual, method = (
            pipeline.predict(test),
            frame.y[test.index],
            results.methods[name],
        )
        assert results.predictions[name][test.index].to_numpy() == approx(expected, abs=1e-5), name
        assert method.test == approx(
            {
                "r2": metrics.r2_score(actual, expected),
                "rmse": metrics.root_mean_squared_error(actual, expected),
                "mae": metrics.mean_absolute_error(actual, expected),
                "median_error": metrics.median_absolute_error(actual, expected),
            },
            rel=1e-5,
        )
        whole = test.dropna()
        by_hand = method.intercept + whole @ pd.Series(method.coefficients)
        assert by_hand.to_numpy() == approx(pipeline.predict(whole), abs=1e-5)


@pytest.mark.filterwarnings("ignore:'C' was deprecated")  # by scikit-learn 1.10; 1.9 has no other
@pytest.mark.parametrize(
    ("rows", "columns", "count"), [(300, 6, 2), (300, 6, 3), (60, 70, 2), (400, 90, 5)]
)
def test_classification(rows, columns, count):
    frame = as_classes(problem(1, rows, columns), count)
    options = {"ridge": {"alpha": 5}, "lasso": {"alpha": 0.03}}
    options["elastic_net"] = {"alpha": 0.05, "l1_ratio": 0.5}
    results = quick(frame, methods=["full", "lars", *options], **options)
    n, saga = results.split.train_rows, {"solver": "saga", "max_iter": 10**5, "random_state": 0}
    models = {
        "ridge": {"C": 1 / 5, "max_iter": 10**4},
        "lasso": {"C": 1 / (0.03 * n), "l1_ratio": 1, **saga},
        "elastic_net": {"C": 1 / (0.05 * n), "l1_ratio": 0.5, **saga},
    } | ({"full": {"C": np.inf}} if rows > 10 * columns else {})
    for name, settings in models.items():
        model = linear_model.LogisticRegression(tol=1e-9, **settings)
        pipeline, test = oracle(frame, results, model)
        chances, actual = pipeline.predict_proba(test), frame.y[test.index]
        ranked = chances[:, 1] if count == 2 else chances
        assert results.methods[name].test == approx(
            {
                "accuracy": metrics.accuracy_score(actual, pipeline.predict(test)),
                "auc": metrics.roc_auc_score(actual, ranked, multi_class="ovr"),
                "log_loss": metrics.log_loss(actual, chances),
            },
            rel=1e-3,
        ), name
    assert (results.methods["lars"].status, results.failed) == ("skipped", [])


@pytest.mark.parametrize("classes", [False, True])
def test_a_table_too_large_to_keep_encoded_gives_the_same_results(classes, monkeypatch):
    frame = problem(0, 150, 6).assign(kind=list("abc") * 50)
    frame = as_classes(frame) if classes else frame
    kept = quick(frame, methods="lasso,forest")
    monkeypatch.setattr("report.study.study.MOST_CELLS_KEPT", 0)
    streamed = quick(frame, methods="lasso,forest")
    pd.testing.assert_frame_equal(streamed.predictions, kept.predictions)
    assert streamed.verdict.confirmed == kept.verdict.confirmed


def test_each_fold_imputes_scales_and_selects_for_itself():
    frame = problem(5, 150, 10)
    rows = frame.assign(date=pd.bdate_range("2020-01-01", periods=150))
    results = quick(rows, holdout=0, methods="rfe", rfe=CASES["rfe"][0])
    predicted, x = results.predictions["rfe"], frame.drop(columns="y")
    first = predicted.index[0]
    pipeline = make_pipeline(SimpleImputer(), StandardScaler(), *CASES["rfe"][1]())
    expected = pipeline.fit(x[:first], frame.y[:first]).predict(x[first : first + 15])
    assert predicted.to_numpy()[:15] == approx(expected)


def test_settings_left_out_are_tuned_and_given_ones_are_kept():
    methods = quick(
        linear_table(), methods="rfe,elastic_net", elastic_net={"l1_ratio": 0.7}
    ).methods
    assert methods["rfe"].tuned == ["n_features"]
    assert methods["rfe"].selected[:2] == ["x0", "x1"]
    assert methods["elastic_net"].tuned == ["alpha"]
    assert methods["elastic_net"].settings["l1_ratio"] == 0.7


def test_forest_is_as_accurate_as_scikit_learns():
    frame = linear_table(600).eval("y = y + 2 * x2 * x3")
    results = quick(frame, methods="forest")
    forest = ensemble.RandomForestRegressor(200, max_features=2, min_samples_leaf=3, random_state=0)
    pipeline, test = oracle(frame, results, forest)
    expected = metrics.root_mean_squared_error(frame.y[test.index], pipeline.predict(test))
    assert results.methods["forest"].test["rmse"] == approx(expected, rel=0.03)
    assert set(results.methods["forest"].selected[:4]) == {"x0", "x1", "x2", "x3"}


def test_forest_permutes_copies_together_and_is_not_fooled_by_many_levels():
    frame, rng = linear_table(600), np.random.default_rng(11)
    copies = {f"copy{n}": frame.x0 + 0.01 * rng.normal(size=600) for n in range(4)}
    frame = frame.assign(**copies, label=[f"level {n}" for n in rng.integers(20, size=600)])
    results = quick(frame, methods="forest")
    bars = exhibit(results, "forest", "forest_importance")
    assert bars.labels[0].endswith("(+4)") and bars.labels[1] == "x1"
    assert "label" not in results.methods["forest"].selected


@pytest.mark.slow
@pytest.mark.parametrize("table", ["california_housing.csv", "loan_data.csv.gz"])
def test_a_tall_tables_smaller_forest_is_nearly_as_good(data, table):
    assert excess_error(table) < 0.03
