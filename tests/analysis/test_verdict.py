import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit

import report
from benchmarks import calibration
from benchmarks.families import FAMILIES
from tests.tables import confirmed, dated, evidence, found, linear_table, quick, roles


def test_effects_are_in_the_users_units():
    frame = linear_table(2000).assign(kind=["low", "mid", "high", "mid"] * 500)
    frame["y"] = 100 * (frame.y + frame.x2**2 + frame.kind.map({"low": 0, "mid": 1, "high": 3}))
    results = quick(frame.assign(x0=frame.x0 * 10))
    rising, falling, bowl, kind = (evidence(results, n).effect for n in ["x0", "x1", "x2", "kind"])
    assert (rising.direction, falling.direction, bowl.direction) == ("up", "down", "curved")
    assert rising.low < 20 * (rising.end - rising.start) < rising.high
    assert rising.change == approx(20 * (rising.end - rising.start), rel=0.03)
    assert bowl.change == approx(100 * (bowl.end**2 - bowl.start**2), rel=0.1)
    assert (kind.start, kind.end, kind.change) == ("low", "high", approx(300, rel=0.05))
    expected = [100 * (at**2 - 1) for at in bowl.shape.at]
    assert bowl.shape.effect == approx(expected, abs=20)


def test_an_effect_on_a_class_is_a_change_in_its_probability():
    frame = linear_table(5000)
    chance = expit(2 * frame.x0 + frame.x1)
    frame["y"] = np.where(np.random.default_rng(11).random(5000) < chance, "yes", "no")
    effect = evidence(quick(frame), "x0").effect
    true = np.mean(expit(2 * effect.end + frame.x1) - expit(2 * effect.start + frame.x1))
    assert (effect.outcome, effect.change) == ("yes", approx(true, abs=0.02))


def test_adding_nothing_is_told_apart_from_unrelated():
    frame = linear_table(500).eval("shadow = x0 + x5 / 2").drop(columns="x5")
    results = quick(frame)
    assert (evidence(results, "shadow").reason, evidence(results, "shadow").others) == (
        "redundant",
        ["x0"],
    )
    assert evidence(results, "x3").reason == "unrelated"


@pytest.mark.parametrize(("true", "columns"), [("x0 ** 2", {"x0"}), ("x0 * x1", {"x0", "x1"})])
def test_a_stand_in_for_a_curve_or_product_is_not_confirmed(true, columns):
    frame = linear_table(600, 8).eval(f"stand_in = {true} + x6 / 2\ny = {true} + x7 / 2")
    assert confirmed(quick(frame.drop(columns=["x6", "x7"]))) == columns


def test_near_duplicates_are_confirmed_as_a_group():
    results = quick(linear_table().eval("twin = x0 + x5 / 20").drop(columns="x5"))
    assert sorted(results.verdict.confirmed[0]) == ["twin", "x0"]
    assert found(results, "near_duplicates")[0].columns == ["twin", "x0"]


def test_a_rare_feature_beside_a_rare_class_is_not_confirmed_by_chance():
    frame = linear_table(1000).assign(flag=[1] * 25 + [0] * 975, y=["no"] * 950 + ["yes"] * 50)
    assert not confirmed(quick(frame))


def test_noise_is_a_normal_result():
    results = report.analyze(linear_table(300, 10, noise=1e6), "y")
    verdict = results.verdict
    assert (verdict.confirmed, verdict.recommended, verdict.beats_baseline) == (
        [],
        "baseline",
        False,
    )


def test_the_recommended_model_is_small_and_beats_the_baseline():
    results = report.analyze(linear_table(300, 20), "y")
    method = results.methods[results.verdict.recommended]
    assert {"x0", "x1"} <= set(method.selected) and len(method.selected) <= 4
    assert results.verdict.beats_baseline
    gain = 1 - method.test["rmse"] / results.baseline.test["rmse"]
    assert method.versus_baseline.low < method.versus_baseline.gain == approx(gain)
    assert method.frequency["x0"] == 1 and method.stability > 0.5


def test_two_trends_do_not_explain_each_other():
    trend = np.linspace(0, 20, 300)
    tables = (linear_table(300, seed=seed).eval("y = x5").drop(columns="x5") for seed in range(20))
    trending = (dated(frame.assign(x0=frame.x0 + trend, y=frame.y + trend)) for frame in tables)
    assert sum("x0" in confirmed(quick(frame)) for frame in trending) <= 1


def test_undated_random_walks_are_treated_as_a_series():
    results = quick(FAMILIES["random_walks"](np.random.default_rng(0)).frame.drop(columns="date"))
    assert (results.split.kind, results.baseline.name) == ("time", "no_change")
    assert found(results, "undated_series") and not confirmed(results)


def test_samsung_table(data):
    results = report.analyze(data / "tables/samsung_next_close.csv", "sam_next")
    pair = ["WonDol_c", "WonDol_o"]
    assert pair in [finding.columns for finding in found(results, "near_duplicates")]
    assert pair in [finding.columns for finding in found(results, "one_row")]
    assert not confirmed(results) and not found(results, "leak")
    assert not any(method.versus_baseline.better for method in results.methods.values())


def test_loans_lead_with_the_borrowers_score(data):
    assert quick(data / "tables/loan3000.csv", "outcome").verdict.confirmed[0] == ["borrower_score"]
    results = quick(data / "tables/loan_data.csv.gz", "outcome")
    assert results.verdict.confirmed[0] == ["borrower_score"]
    assert roles(results).items() >= {("status", "leak"), ("row names", "identifier")}


@pytest.mark.slow
def test_the_forest_ranks_loans_as_the_book_does(data):
    frame = pd.read_csv(data / "tables/loan_data.csv.gz", index_col=0)
    forest = quick(frame, "outcome", methods="forest").methods["forest"]
    assert forest.selected[:3] == ["borrower_score", "grade", "term"]
    assert 1 - forest.test["accuracy"] == approx(0.34, abs=0.015)


POWERFUL = ["independent", "correlated", "curved", "classification", "wide"]


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
def test_calibration(family):
    false, power = calibration.rates(family, "featreport", runs=60)
    assert false <= 0.10
    assert family not in POWERFUL or power >= 0.90


@pytest.mark.slow
@pytest.mark.parametrize("walk", [calibration.walk_levels, calibration.walk_prices])
def test_random_walks_show_no_skill(walk):
    skill, anything = calibration.walk_rates(walk, runs=40)
    assert skill <= 0.05 and anything <= 0.10
