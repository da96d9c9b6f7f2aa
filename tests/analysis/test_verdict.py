import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit

import report
from benchmarks import calibration
from benchmarks.families import FAMILIES
from tests.tables import (
    confirmed,
    dated,
    evidence,
    exhibit,
    found,
    linear_table,
    quick,
    roles,
)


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
    frame = linear_table(400, 8, noise=1e3)
    results = quick(frame.assign(**frame[["x0", "x1", "y"]].cumsum()))
    assert (results.split.kind, results.baseline.name) == ("time", "no_change")
    assert found(results, "undated_series") and not confirmed(results)


def test_a_feature_and_its_square_are_judged_together():
    results = quick(linear_table(400).eval("square = x2 ** 2\ny = y + square"))
    assert sorted(evidence(results, "square").columns) == ["square", "x2"]
    assert confirmed(results) == {"x0", "x1", "x2", "square"}
    assert found(results, "near_duplicates")[0].facts["kind"] == "derived"


def test_a_feature_that_others_determine_gets_no_wild_effect():
    rng = np.random.default_rng(0)
    frame = linear_table(700).assign(weekday=list("MTWRFSU") * 100, holiday=rng.random(700) < 0.1)
    frame["working"] = (~frame.weekday.isin(["S", "U"])).astype(float)
    results = quick(frame.eval("y = y + 3 * working"))
    effects = [entry.effect for entry in results.verdict.features if entry.effect]
    assert max(abs(effect.change) for effect in effects) < 4
    assert evidence(results, "working").status == "confirmed"


def test_a_series_effect_is_for_a_typical_step():
    frame = linear_table(300).cumsum()
    effect = evidence(quick(dated(frame)), "x0").effect
    assert effect.end - effect.start == approx(0.67, abs=0.15)
    assert effect.change == approx(2 * (effect.end - effect.start), rel=0.1)


def test_a_column_that_restates_the_date_can_be_confirmed():
    frame = dated(linear_table(300))
    frame["friday"] = (frame.date.dt.day_of_week == 4).astype(float)
    assert "friday" in confirmed(quick(frame.eval("y = y + friday")))


def test_a_birthday_is_not_time():
    frame = linear_table()
    frame["since"] = pd.Timestamp("2020-01-01") - pd.to_timedelta((40 + 5 * frame.x0) * 365, "D")
    results = quick(frame)
    assert (results.split.kind, confirmed(results)) == ("random", {"x0", "since", "x1"})


def test_being_blank_is_an_effect_of_its_own():
    frame = linear_table(600)
    blank = frame.x5 > 0.7
    frame = frame.assign(x2=frame.x2.mask(blank), y=frame.y + 2 * blank).drop(columns="x5")
    effect = evidence(quick(frame), "x2").effect
    assert (effect.end, effect.change) == ("(missing)", approx(2, abs=0.3))


def test_every_level_of_a_large_category_is_allowed_for():
    rng = np.random.default_rng(0)
    level, means = rng.integers(60, size=600), rng.normal(size=60)
    frame = linear_table(600).assign(area=[f"area {number}" for number in level])
    results = quick(frame.assign(x2=frame.x2 + means[level], y=frame.y + 2 * means[level]))
    assert confirmed(results) == {"x0", "x1", "area"}
    shape = evidence(results, "area").effect.shape
    assert len(shape.at) == 12 and shape.omitted > 0


def test_a_few_groups_are_given_levels_of_their_own():
    shop, rng = np.arange(400) % 6, np.random.default_rng(0)
    frame = linear_table(400).assign(shop=shop)
    frame = frame.assign(x2=frame.x2 + rng.normal(size=6)[shop] * 3, y=frame.y + 3 * shop)
    assert confirmed(quick(frame, group="shop")) == {"x0", "x1"}


def test_a_small_table_can_confirm_a_strong_effect():
    assert confirmed(quick(linear_table(30, 4, noise=0.3))) == {"x0", "x1"}


def test_classes_that_lie_far_apart_confirm_their_features():
    frame = linear_table(300, 20).assign(y=["a", "b"] * 150)
    frame.loc[frame.y == "a", ["x0", "x1", "x2", "x3"]] += 2
    assert confirmed(quick(frame)) == {"x0", "x1", "x2", "x3"}


def test_a_mistyped_target_is_named_and_hides_nothing():
    frame = linear_table(400)
    frame.loc[17, "y"] = 5000
    results = quick(frame)
    assert confirmed(results) == {"x0", "x1"}
    assert found(results, "outliers")[0].facts == {"rows": 1, "row": 18}


def test_samsung_table(data):
    results = report.analyze(data / "tables/samsung_next_close.csv", "sam_next")
    pair = ["WonDol_c", "WonDol_o"]
    assert pair in [finding.columns for finding in found(results, "near_duplicates")]
    assert pair in [finding.columns for finding in found(results, "one_row")]
    assert not confirmed(results) and not found(results, "leak")
    assert not any(method.versus_baseline.better for method in results.methods.values())


@pytest.mark.slow
def test_loans_lead_with_the_borrowers_score(data):
    assert quick(data / "tables/loan3000.csv", "outcome").verdict.confirmed[0] == ["borrower_score"]
    results = quick(data / "tables/loan_data.csv.gz", "outcome")
    assert results.verdict.confirmed[0] == ["borrower_score"]
    assert roles(results).items() >= {("status", "leak"), ("row names", "identifier")}


@pytest.mark.slow
def test_the_forest_ranks_loans_as_the_book_does(data):
    frame = pd.read_csv(data / "tables/loan_data.csv.gz", index_col=0)
    results = quick(frame, "outcome", methods="forest")
    forest, ranked = results.methods["forest"], exhibit(results, "forest", "forest_importance")
    # The book's run is unseeded, so its leaders are compared and not their exact order.
    assert ranked.labels[0] == "borrower_score"
    assert set(ranked.labels[1:5]) == {"grade", "term", "payment_inc_ratio", "annual_inc"}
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


def test_a_date_that_is_blank_for_a_reason_is_a_variable():
    frame = dated(linear_table(400))
    frame["cancelled"] = (frame.date + pd.Timedelta(days=3)).where(frame.pop("x0") > 0)
    frame["shipped"] = frame.date + pd.to_timedelta(np.arange(400) % 4, "D")
    results = quick(frame)
    assert "cancelled" in confirmed(results) and roles(results)["shipped"] == "date"
