import json
import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.model_selection import cross_val_score

import report
from tests.tables import as_classes, linear_table, quick


def test_results_as_frames_and_in_a_notebook():
    results = quick(linear_table(), methods="full,lasso")
    assert results.features.loc["x0", "verdict"] == "confirmed"
    assert results.scores.loc[("lasso", "test"), "rmse"] == results.methods["lasso"].test["rmse"]
    assert results.coefficients.loc["x1", "full"] == approx(-1, abs=0.2)
    assert "x0" in repr(results)
    assert results._repr_html_().startswith("<iframe")


@pytest.mark.parametrize("method", ["lasso", "forest"])
def test_the_estimator_takes_raw_columns_and_gives_the_reported_predictions(method, tmp_path):
    frame = linear_table().assign(
        code=["005930", "000660", "NA", "035420"] * 50, flag=[True, False] * 100
    )
    frame["y"] += 3 * (frame.code == "NA") + 2 * (frame.code == "005930") + frame.flag
    frame.loc[::7, "x0"] = np.nan
    frame.to_csv(tmp_path / "table.csv", index=False)
    results = quick(tmp_path / "table.csv", methods=method)
    reported = results.predictions.query("part == 'test'")[method]
    estimator = pickle.loads(pickle.dumps(results.estimator))
    for raw in (frame, pd.read_csv(tmp_path / "table.csv")):
        assert estimator.predict(raw.loc[reported.index].iloc[:, ::-1]) == approx(
            reported.to_numpy()
        )
    with pytest.raises(report.UserError, match="needs the column 'x0'"):
        estimator.predict(frame.drop(columns="x0"))


@pytest.mark.parametrize("labels", [["no", "yes"], [0, 1], [False, True], ["a", "b", "c"]])
def test_the_classifier_speaks_the_users_labels_and_can_be_refitted(labels):
    frame = as_classes(linear_table(), len(labels))
    x, y = frame.drop(columns="y"), frame.y.map(dict(zip("abc", labels, strict=False)))
    estimator = quick(x.assign(y=y), methods="ridge").estimator
    assert estimator.classes_.tolist() == labels
    assert estimator.predict_proba(x).sum(axis=1) == approx(1)
    assert cross_val_score(estimator, x, y, cv=3).mean() > 0.25 + 1 / len(labels)


def test_the_estimator_reads_numbers_as_the_study_did():
    plain = linear_table().assign(x0=lambda frame: (frame.x0 * 1e3 + 1e4).round(1))
    written = plain.assign(x0=plain.x0.map("${:,}".format))
    estimator = quick(written).estimator
    assert estimator.predict(written[:5]) == approx(estimator.predict(plain[:5]))


def test_the_users_frame_is_left_alone():
    frame = linear_table().set_axis(range(500, 700))
    before = frame.copy()
    quick(frame)
    pd.testing.assert_frame_equal(frame, before)


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "results.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(report.UserError, match="Upgrade featreport"):
        report.load(tmp_path / "results.json")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"holdot": 0.2}, "did you mean 'holdout'"),
        ({"laso": {"alpha": 1}}, "did you mean 'lasso'"),
        ({"rfe": {"n_features": 99}, "methods": "rfe"}, "has 6 features"),
        ({"drop": "y"}, "dropped, and also asked for"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(report.UserError, match=message):
        quick(linear_table(), **options)
