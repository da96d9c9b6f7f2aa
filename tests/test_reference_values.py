"""Published and independently reproduced values, through the Python API."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import report
from report.linear.lar import least_angle
from report.linear.squares import Squares
from tests.tables import exhibit, quick

AS_POSTED = {
    "methods": "full,rfe,select_from_model",
    "rfe": {"n_features": 5, "step": 3},
    "select_from_model": {"threshold": "median", "max_features": 5},
}


@pytest.fixture(scope="module")
def shuffled(data):
    path = data / "tables/samsung_next_close.csv"
    return quick(path, "sam_next", split="shuffle", seed=3, **AS_POSTED)


@pytest.mark.parametrize(
    ("name", "selected", "rmse", "r2", "bic"),
    [
        ("full", None, (1067.962, 1267.691), (0.974, 0.956), 5340.995),
        (
            "rfe",
            "WonDol_o WonDol_c sam_o sam_h sam_l",
            (1119.037, 1293.202),
            (0.972, 0.955),
            5266.7,
        ),
        (
            "select_from_model",
            "ki_l WonDol_o WonDol_c sam_o sam_h",
            (1202.948, 1369.618),
            (0.968, 0.949),
            5311.530,
        ),
    ],
)
def test_samsung_shuffled(shuffled, name, selected, rmse, r2, bic):
    method = shuffled.methods[name]
    assert set(method.selected) == set(selected.split()) if selected else len(method.selected) == 23
    assert (method.train["rmse"], method.test["rmse"]) == approx(rmse, abs=1e-3)
    assert (method.train["r2"], method.test["r2"]) == approx(r2, abs=5e-4)
    assert method.train["bic"] == approx(bic, abs=1e-3)


def test_samsung_shuffled_loses_to_no_change(shuffled):
    assert shuffled.baseline.name == "no_change"
    assert shuffled.baseline.test["rmse"] == approx(1217.140, abs=1e-3)
    assert shuffled.baseline.test["r2"] == approx(0.960, abs=5e-4)
    assert "shuffled_time" in [finding.code for finding in shuffled.findings]


def test_samsung_in_time_order(data):
    results = quick(data / "tables/samsung_next_close.csv", "sam_next", **AS_POSTED)
    assert (results.split.train_rows, results.split.test_rows) == (310, 133)
    assert results.baseline.test["rmse"] == approx(1588.492, abs=1e-3)
    errors = [method.test["rmse"] for method in results.methods.values()]
    assert errors == approx([1762.227, 1647.137, 1702.412], abs=1e-3)


def test_shrinkage_example():
    methods = report.analyze("shrinkage", methods="elastic_net,lasso,lars", resamples=0).methods
    expected = {
        "elastic_net": [0, 29.76652443, 68.9069331, 0.08349011, 0],
        "lasso": [0, 30.3600565, 71.62485811, 0, 0],
        "lars": [0, 31.37110492, 72.70696923, 0, 0],
    }
    for name, values in expected.items():
        assert list(methods[name].coefficients.values()) == approx(values, abs=1e-3)


def test_prostate(data):
    frame = pd.read_csv(data / "tables/prostate.csv")
    features = frame.columns[1:9]
    frame[features] = (frame[features] - frame[features].mean()) / frame[features].std()
    results = quick(
        frame, "lpsa", split_column="train", methods="full,lasso", lasso={"alpha": 0.2092}
    )
    full, lasso = results.methods.values()
    assert [full.intercept, *full.coefficients.values()] == approx(
        [2.465, 0.680, 0.263, -0.141, 0.210, 0.305, -0.288, -0.021, 0.267], abs=6e-4
    )
    table = exhibit(results, "full", "coefficients")
    z = dict(zip(table.labels, table.columns["z"], strict=True))
    assert [z[name] for name in features] == approx(
        [5.37, 2.75, -1.40, 2.06, 2.47, -1.87, -0.15, 1.74], abs=6e-3
    )
    assert [lasso.intercept, *lasso.coefficients.values()] == approx(
        [2.468, 0.533, 0.169, 0, 0.002, 0.094, 0, 0, 0], abs=1e-3
    )
    assert full.test["rmse"] ** 2 == approx(0.521, abs=6e-4)
    assert results.baseline.test["rmse"] ** 2 == approx(1.057, abs=6e-4)


def test_lars_on_diabetes(data):
    path = data / "tables/diabetes_efron.csv"
    results = quick(path, holdout=0, methods="lars", lars={"n_features": 10})
    order, paths = exhibit(results, "lars", "entry_order"), exhibit(results, "lars", "lars_path")
    assert " ".join(order.labels) == "bmi ltg map hdl sex glu tc tch ldl age"
    assert (paths.facts["lasso_steps"], paths.facts["dropped"]) == (12, ["hdl"])
    lars = results.methods["lars"]
    assert lars.train["r2"] == approx(0.5177, abs=5e-5)
    assert np.abs(list(lars.coefficients.values())).sum() == approx(3460.00, abs=5e-3)
    for lines in paths.panels.values():
        assert lines[0].x[-1] * np.sqrt(442) == approx(3460.00, abs=0.02)


@pytest.mark.slow
def test_lars_on_california(data):
    frame = pd.read_csv(data / "tables/california_housing.csv").dropna().iloc[:, :-1]
    results = quick(frame, "median_house_value", holdout=0, methods="lars", lars={"n_features": 8})
    assert " ".join(exhibit(results, "lars", "entry_order").labels) == (
        "median_income housing_median_age latitude households total_bedrooms longitude "
        "population total_rooms"
    )
    assert results.methods["lars"].train["r2"] == approx(0.6369, abs=5e-5)


@pytest.mark.parametrize("seed", range(30))
def test_lars_keeps_its_angles_and_ends_at_least_squares(seed):
    rng = np.random.default_rng(seed)
    rows, count = rng.integers(10, 80), rng.integers(2, 40)
    x = rng.normal(size=(rows, 1)).cumsum(axis=0) + rng.normal(size=(rows, count)) * 0.1
    x[:, -1] = x[:, 0] if seed % 3 == 0 else x[:, -1]
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    y = x @ rng.normal(size=count) + rng.normal(size=rows)
    y -= y.mean()
    active, left = [], y @ y
    for term, slopes in least_angle(Squares(x, y, 0, rows, exact=True)):
        active.append(term)
        residual = y - x @ slopes
        correlations = np.abs(x.T @ residual)
        assert correlations[active] == approx(correlations.max(), abs=1e-6 * rows)
        assert residual @ residual <= left + 1e-9
        left = residual @ residual
    assert left == approx(np.sum((y - x @ np.linalg.lstsq(x, y)[0]) ** 2), abs=1e-6)


@pytest.mark.parametrize(
    "name", ["Norris", "Pontius", "Longley", "Filip", *(f"Wampler{n}" for n in range(1, 6))]
)
def test_nist_to_seven_digits(data, name):
    text = (data / f"tables/nist/{name}.dat").read_text()
    certified = [float(value) for value in re.findall(r"^\s*B\d+\s+(\S+)", text, re.MULTILINE)]
    values = np.loadtxt(text.rpartition("Data:")[2].splitlines()[1:])
    x = values[:, 1:] if name == "Longley" else values[:, 1:] ** np.arange(1, len(certified))
    frame = pd.DataFrame(x).add_prefix("x")
    full = quick(frame.assign(y=values[:, 0]), holdout=0, keep=list(frame)).methods["full"]
    assert [full.intercept, *full.coefficients.values()] == approx(certified, rel=1e-7, abs=0)


def test_hitters(data):
    kept = ["AtBat", "Hits", "Walks", "CRBI", "Division", "PutOuts", "Salary"]
    results = quick(pd.read_csv(data / "tables/Hitters.csv")[kept], "Salary", holdout=0)
    full = results.methods["full"]
    assert results.data.rows == 263
    assert full.intercept == approx(91.5117981)
    assert full.coefficients == approx(
        {
            "AtBat": -1.8685892,
            "Hits": 7.6043976,
            "Walks": 3.6976468,
            "CRBI": 0.6430169,
            "Division=W": -122.9515338,
            "PutOuts": 0.2643076,
        }
    )
