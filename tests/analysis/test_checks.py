import numpy as np
import pytest

import report
from benchmarks.families import FAMILIES
from tests.tables import as_classes, dated, found, linear_table, quick


@pytest.mark.parametrize("seed", range(3))
def test_a_clean_table_gets_no_warning(seed):
    findings = report.analyze(linear_table(400, 8, seed), "y").findings
    assert [finding.code for finding in findings if finding.code != "tie"] == []


def test_parts_of_the_target_are_named():
    frame = linear_table().eval("y = x0 + x1 + x2")
    frame.loc[::10, "x1"] = np.nan
    (finding,) = found(quick(frame), "leak")
    assert (finding.facts["kind"], set(finding.columns)) == ("sum", {"x0", "x1", "x2"})


def test_rounded_parts_with_a_slip_are_named():
    frame = linear_table().eval("y = x0 - x1").round(2)
    frame.loc[3, "y"] += 2
    assert set(found(quick(frame), "leak")[0].columns) == {"x0", "x1"}


def test_suspiciously_good_columns_are_named():
    (alone,) = found(
        quick(linear_table().eval("close = y + x5 / 5").drop(columns="x5")), "suspicious"
    )
    assert alone.columns == ["close"]
    (together,) = found(quick(linear_table(noise=0.02)), "suspicious")
    assert together.columns == ["x0", "x1"]


def test_trending_levels_lose_to_no_change():
    results = quick(FAMILIES["random_walks"](np.random.default_rng(0)).frame)
    codes = {finding.code for finding in results.findings}
    assert codes >= {"trending", "loses_to_baseline", "negative_r2", "drift"}
    assert "shuffled_time" not in codes


def test_shuffled_time():
    assert found(quick(dated(linear_table()), split="shuffle"), "shuffled_time")[0].columns == [
        "date"
    ]
    mixed = dated(linear_table()).assign(part=["train", "test"] * 100)
    assert found(quick(mixed, split_column="part"), "shuffled_time")


def test_drift_names_the_column():
    frame = dated(linear_table())
    frame.loc[140:, "x4"] += 3
    assert found(quick(frame), "drift")[0].columns == ["x4"]


def test_few_rows_overfit():
    results = quick(linear_table(45, 20))
    assert found(results, "few_rows")[0].facts["rows"] == 45
    assert found(results, "overfitting")[0].facts["methods"] == ["full"]


def test_a_coefficient_that_rests_on_one_row():
    frame = linear_table().eval("twin = x2")
    frame.loc[7, ["twin", "y"]] += [0.01, 30]
    results = quick(frame, holdout=0)
    (finding,) = found(results, "one_row")
    assert (finding.columns, finding.facts["row"]) == (["twin", "x2"], 8)
    assert ["twin", "x2"] not in map(sorted, results.verdict.confirmed)


def test_classes_that_separate_exactly():
    results = quick(as_classes(linear_table(noise=0)))
    assert found(results, "not_converged")[0].facts == {"kind": "separated", "methods": ["full"]}


def test_interchangeable_features_give_unstable_selections():
    frame, rng = linear_table(200, 30), np.random.default_rng(7)
    common = rng.normal(size=200)
    frame = frame.mul(0.5).add(common, axis=0).assign(y=common + rng.normal(size=200))
    results = report.analyze(frame, "y", methods="rfe", rfe={"n_features": 5})
    assert found(results, "unstable_selection")[0].facts["stability"] < 0.4


def test_a_tie_names_what_the_rival_does_without():
    # Each feature alone predicts about as well; x2 makes the full model favour the other one.
    frame = linear_table(400).eval("y = x0 + x1 + x5\nx2 = x0 + x2 / 2").drop(columns="x5")
    one = {"rfe": {"n_features": 1}, "select_from_model": {"threshold": 0, "max_features": 1}}
    runs = (quick(frame, methods=list(one), seed=seed, **one) for seed in range(20))
    results = next(run for run in runs if found(run, "tie"))
    (tie,) = found(results, "tie")
    chosen, rival = (results.methods[n] for n in [tie.facts["method"], *tie.facts["methods"]])
    assert tie.columns == chosen.selected != rival.selected


def test_whole_numbers_may_be_classes():
    frame = linear_table().assign(y=lambda frame: frame.y.clip(-1, 1).round())
    assert found(quick(frame), "few_values")[0].facts == {"values": 3}
    assert quick(frame, task="classification").data.classes.keys() == {"-1", "0", "1"}
