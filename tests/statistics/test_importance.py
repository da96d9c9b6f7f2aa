"""Shapley shares, interactions and the other figures of page one, each by another route."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx

from report.verdict.shapley import Game
from tests.documents import page_text
from tests.statistics.support import design, held_out, in_unlike_units, shops, with_drawn_classes
from tests.tables import dated, evidence, linear_table, quick

HBAT = {
    "SalesFImage": 0.1831, "ProdQual": 0.1720, "CompRes": 0.1007, "ProdLine": 0.0966,
    "DelSpeed": 0.0857, "OrdBilling": 0.0672, "Ecom": 0.0422, "Advertising": 0.0268,
    "ComPricing": 0.0185, "WartyClaim": 0.0064, "TechSup": 0.0027,
}  # fmt: skip


def r_squared(frame, names):
    return sm.OLS(frame.y, sm.add_constant(frame[list(names)])).fit().rsquared if names else 0


def lines(frame):
    """The last column is the outcome."""
    owners = np.arange(frame.shape[1] - 1).repeat(2).reshape(-1, 2)
    return Game(frame.corr().to_numpy(), owners, np.ones(len(owners)), len(frame) - 1)


def test_shares_of_lines_are_the_published_ones(data):
    frame = pd.read_csv(data / "tables/hbat.csv")[[*HBAT, "Satisfaction"]]
    assert lines(frame).shares() == approx(list(HBAT.values()), abs=5e-5)


def test_importance_is_the_mean_gain_over_all_orders():
    frame = in_unlike_units(linear_table(400, 4).eval("y = y + 0.7 * x2"))
    results, names = quick(frame), ["x0", "x1", "x2"]
    for name in names:
        before = [order[: order.index(name)] for order in permutations(names)]
        gains = [r_squared(frame, [*some, name]) - r_squared(frame, some) for some in before]
        assert evidence(results, name).importance == approx(np.mean(gains), rel=1e-6)
    assert evidence(results, "x3").importance == 0
    shares = [entry.importance for entry in results.verdict.features]
    assert shares == sorted(shares, reverse=True)
    assert f"Unexplained {1 - r_squared(frame, names):.0%}" in page_text(results, sections=())


def test_sampled_orders_come_near_the_exact_shares():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(500, 12)) + rng.normal(size=(500, 1)))
    game = lines(frame.assign(y=frame @ np.linspace(0, 1, 12) + rng.normal(size=500)))
    assert game.shares() == approx(game._exact(), abs=0.002)
    assert game.shares().sum() == approx(game.explained(np.arange(12))[-1])


def test_a_pure_interaction_is_shared_evenly_and_drawn():
    frame = linear_table(2000, 3, noise=0).assign(kind=np.resize(["a", "b"], 2000))
    frame["y"] = frame.x0 * np.where(frame.kind == "a", -1, 1) + 0.5 * frame.x2.to_numpy()[::-1]
    results = quick(frame)
    assert [evidence(results, name).importance for name in ("x0", "kind")] == approx(
        [0.4] * 2, abs=0.02
    )
    (pair,) = results.verdict.interactions
    for side in pair.sides:
        rows = frame[frame.kind == side.level]
        assert side.step == approx(
            rows.y[rows.x0 >= pair.cut].mean() - rows.y[rows.x0 < pair.cut].mean()
        )
        assert side.means == approx(np.array(pair.at) * (-1 if side.level == "a" else 1), abs=0.25)


@pytest.mark.parametrize("kind", ["sum", "product", "chance"])
def test_effects_that_add_on_their_own_scale_do_not_interact(kind):
    frame = linear_table(3000, 3)
    if kind == "product":
        frame["y"] = np.exp(frame.y / 3)
    if kind == "chance":
        frame = with_drawn_classes(frame, 2 * frame.x0 - frame.x1 - 2)
    assert quick(frame).verdict.interactions == []


def test_a_stand_in_is_shown_with_what_it_restates():
    frame = linear_table(500)
    frame["echo"] = frame.x0 + 0.6 * frame.x5.to_numpy()[::-1]
    results = quick(frame)
    echo = evidence(results, "echo")
    assert (echo.restates, echo.alone) == (["x0"], approx(r_squared(frame, ["echo"]), abs=0.01))
    assert f"Explains {echo.alone:.0%} alone, but mostly restates x0" in page_text(results)


def test_effects_that_multiply_are_given_in_percent():
    frame = linear_table(3000, 3)
    counts = np.random.default_rng(0).poisson(np.exp(1 + 0.5 * frame.x0 - 0.4 * frame.x1))
    results = quick(frame.assign(y=counts))
    effect = evidence(results, "x0").effect
    x = sm.add_constant(frame.drop(columns="y"))
    fit = sm.GLM(counts, x, sm.families.Poisson()).fit(cov_type="HC3")
    start, end = (fit.predict(x.assign(x0=at)).mean() for at in (effect.start, effect.end))
    assert (effect.change, effect.relative) == approx((end - start, end / start - 1), rel=0.02)
    slope = (effect.end - effect.start) * (start + end) / 2
    assert effect.high - effect.change == approx(1.96 * fit.bse["x0"] * slope, rel=0.4)
    assert f"({effect.relative:+.0%})" in page_text(results, sections=())
    assert evidence(quick(frame.assign(y=frame.y + 20)), "x0").effect.relative is None


def test_raw_averages_stand_beside_the_adjusted():
    frame = linear_table(900, 2).assign(
        size=lambda f: pd.cut(f.x0 + f.x1.to_numpy()[::-1], [-9, -0.5, 0.5, 9], labels=[*"abc"])
    )
    frame["y"] += 2 * (frame["size"] == "b")
    results = quick(frame)
    shape, effect = evidence(results, "size").effect.shape, evidence(results, "x1").effect
    assert shape.raw == approx(frame.groupby("size").y.mean()[shape.at].tolist(), rel=1e-5)
    tails = frame.x1 <= effect.start + 5e-4, frame.x1 >= effect.end - 5e-4
    assert effect.raw == approx([frame.y[tail].mean() for tail in tails], abs=0.02)
    assert shape.average == approx(frame.y.mean())


def test_time_gets_its_share():
    frame = dated(linear_table(600, 2))
    frame["y"] += 8 * (frame.date.dt.day_of_week == 4)
    results = quick(frame)
    weekdays = pd.get_dummies(frame.date.dt.day_of_week, drop_first=True, dtype=float)
    fit = sm.OLS(frame.y, sm.add_constant(weekdays)).fit()
    time = results.verdict.time
    assert time.patterns == {"weekday": approx(fit.rsquared_adj)}
    both, days = frame.join(weekdays), list(weekdays)
    before = [[], [], ["x0"], ["x1"], ["x0", "x1"], ["x0", "x1"]]
    gains = [r_squared(both, some + days) - r_squared(both, some) for some in before]
    assert time.importance == approx(np.mean(gains), abs=0.003)
    text = page_text(results, sections=())
    assert "date (time), x0 and x1 have confirmed links" in text and "day of the week" in text


def test_the_groups_own_levels_get_what_no_variable_explains():
    frame = shops(np.random.default_rng(0), 60, 10)
    results = quick(frame, group="shop")
    fit = sm.OLS(frame.y, design(frame, "x1", "size", "rent")).fit()
    features = sum(entry.importance for entry in results.verdict.features)
    assert results.verdict.sets.importance + features == approx(fit.rsquared_adj, abs=0.005)
    assert evidence(results, "size").importance == approx(r_squared(frame, ["size"]), abs=0.02)


@pytest.mark.parametrize("count", [10, 40])
def test_groups_that_add_nothing_take_no_credit(count):
    rng, shop = np.random.default_rng(1), np.repeat(np.arange(count), 400 // count)
    level, move = rng.normal(size=count)[shop], rng.normal(size=400)
    frame = pd.DataFrame({"rent": 2 * level + 0.9 * move, "x": move + 0.5 * rng.normal(size=400)})
    frame["y"] = frame.rent + frame.x + 0.5 * rng.normal(size=400)
    results = quick(frame.assign(shop=[f"s{at}" for at in shop]), group="shop")
    total = sum(entry.importance for entry in results.verdict.features)
    assert (results.verdict.sets, total) == (
        None,
        approx(r_squared(frame, ["rent", "x"]), abs=0.01),
    )


@pytest.mark.parametrize("seed", range(3))
def test_the_luck_of_a_panels_dates_is_no_pattern_in_time(seed):
    rng, months = np.random.default_rng(seed), pd.date_range("2020-01", periods=36, freq="MS")
    frame = pd.MultiIndex.from_product([months, [*"abcdefghijklmnopqrst"]]).to_frame(
        False, ["date", "firm"]
    )
    frame["x"] = rng.normal(size=720)
    frame["y"] = frame.x + rng.normal(size=36).repeat(20) + rng.normal(size=720)
    verdict = quick(frame, group="firm").verdict
    assert verdict.time is None and verdict.sets.importance > 0.15


def test_no_extreme_row_is_published():
    frame = linear_table(600, 3)
    frame["bonus"] = np.where(np.arange(600) < 14, 800_000 + 9_000 * np.arange(600), 0.0)
    frame["y"] += 1.5 * frame.x0 * frame.x1 + frame.bonus / 100_000
    results = quick(frame)
    assert evidence(results, "bonus").effect.end == approx(frame.bonus[:14].median(), rel=0.01)
    low, high = results.verdict.interactions[0].sides
    assert (low.level[0], high.level[1]) == (None, None)


@pytest.mark.parametrize(
    ("common", "rare", "event"),
    [
        ("stay", "leave", "leave"),
        ("no", "yes", "yes"),
        ("yes", "no", "yes"),
        ("1", "0", "1"),
        ("Died", "Not died", "Died"),
    ],
)
def test_effects_speak_of_the_event_and_lift_of_the_rare_class(common, rare, event):
    frame = linear_table(1500, 2)
    frame = with_drawn_classes(frame, 2 * frame.x0 - 3.5)
    results = quick(frame.assign(y=frame.y.map({"no": common, "yes": rare})))
    effect = evidence(results, "x0").effect
    assert (results.data.event, effect.outcome, effect.change > 0) == (event, event, event == rare)
    assert abs(effect.change) > 0.25  # between the plain quartiles it is 0.1

    test, second = held_out(results), list(results.data.classes)[1]
    score = test["full probability"] * (1 if second == rare else -1)
    top = test.actual[score.nlargest(len(test) // 10).index]
    gains = next(shown for shown in results.diagnostics if shown.key == "gains")
    assert gains.facts["top_tenth"] == approx((top == rare).sum() / (test.actual == rare).sum())
    calibration = next(shown for shown in results.diagnostics if shown.key == "chance_calibration")
    chance = test["full probability"].mean()
    assert calibration.facts["expected"] == approx(chance if second == event else 1 - chance)
    assert calibration.facts["actual"] == approx(np.mean(test.actual == event))
    assert "predicted correctly, against" not in page_text(results, sections=())


def test_how_few_variables_are_enough():
    frame = linear_table(1000, 8)
    results = quick(frame)
    enough, rows = results.verdict.enough, results.predictions.query("part == 'cv'")
    assert (enough.columns, enough.sizes) == (["x0", "x1"], [0, 1, 2, 3, 4])
    assert enough.errors[0] == approx(results.baseline.cv["rmse"])
    assert enough.error_with_all == approx(np.sqrt(np.mean((rows.full - rows.actual) ** 2)))
    two = quick(frame[["x0", "x1", "y"]]).methods["full"].cv["rmse"]
    assert enough.errors[2] == approx(two)
    gains = enough.errors[0] ** 2 - np.array([two, min(*enough.errors, enough.error_with_all)]) ** 2
    assert enough.share == approx(gains[0] / gains[1])
