"""Effects, their 95% intervals and their shapes, against regressions by statsmodels.

With these seeds no curve or product is taken in as a control by chance.
"""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from scipy.special import expit

from tests.statistics.support import design, echoing, in_unlike_units, with_drawn_classes
from tests.tables import dated, evidence, linear_table, quick


class Regression:
    """Least squares, with each interval from the largest of several variances."""

    def __init__(self, y, x, **dependence):
        self.x, self.fit = x, sm.OLS(y, x).fit()
        self.covariances = {"textbook": self.fit.cov_params(), "robust": self.fit.cov_HC1}
        for kind, options in dependence.items():
            fit = sm.OLS(y, x).fit(cov_type=kind, cov_kwds=options | {"use_correction": False})
            self.covariances[kind] = fit.cov_params() * len(y) / self.fit.df_resid

    def contrast(self, moves):
        """The interval's low end, the change, its high end, and the variance that was largest."""
        moves = pd.Series(moves).reindex(self.x.columns, fill_value=0).to_numpy()
        variances = {kind: moves @ matrix @ moves for kind, matrix in self.covariances.items()}
        widest, change = max(variances, key=variances.get), moves @ self.fit.params
        margin = stats.t.ppf(0.975, self.fit.df_resid) * np.sqrt(variances[widest])
        return change - margin, change, change + margin, widest

    def assert_effect(self, effect, moves=None):
        *expected, widest = self.contrast(moves or {effect.column: effect.end - effect.start})
        assert [effect.low, effect.change, effect.high] == approx(expected)
        return widest

    def assert_shape(self, shape, terms, rows):
        """Each point is one row's terms against their means."""
        moves = (self.x[terms] - self.x[terms].mean()).loc[rows]
        expected = np.array([self.contrast(move)[:3] for _, move in moves.iterrows()])
        assert shape.effect == approx(expected[:, 1], rel=1e-5)
        assert np.array(shape.band) == approx(expected[:, ::2], rel=1e-5)


def rows_at(values, shares):
    return [values.index[values == values.quantile(share, "nearest")][0] for share in shares]


GRID = np.linspace(0.05, 0.95, 19)


def test_a_numbers_effect_is_its_slope_from_quartile_to_quartile():
    frame = in_unlike_units(linear_table(161, 4, seed=2))
    results, regression, widest = quick(frame), Regression(frame.y, design(frame)), set()
    for name, direction in {"x0": "up", "x1": "down"}.items():
        effect, quartiles = evidence(results, name).effect, frame[name].quantile([0.25, 0.75])
        assert [effect.start, effect.end] == approx(quartiles.tolist(), abs=np.ptp(quartiles) / 200)
        assert effect.direction == direction
        widest.add(regression.assert_effect(effect))
    assert widest == {"textbook", "robust"}


@pytest.mark.parametrize("ones", [20, 6])
def test_a_flag_whose_quartiles_agree_goes_from_0_to_1(ones):
    frame = linear_table(160, 3, seed=2).assign(flag=1.0 * (np.arange(160) * 7 % 160 < ones))
    frame["y"] += 4 * frame.flag
    effect = evidence(quick(frame), "flag").effect
    assert (effect.start, effect.end) == (0, 1)
    Regression(frame.y, design(frame)).assert_effect(effect)


def test_a_lines_shape_is_its_slope_about_the_mean():
    frame = in_unlike_units(linear_table(161, 4))
    shape, rows = evidence(quick(frame), "x0").effect.shape, rows_at(frame.x0, GRID)
    assert shape.at == approx(frame.x0[rows].tolist(), abs=0.005)
    Regression(frame.y, design(frame)).assert_shape(shape, ["x0"], rows)


def with_curves(x, name, cosines):
    """The square, and cosines of the rank."""
    angle = np.pi * (x[name].rank() - 0.5) / len(x)
    curves = {"square": x[name] ** 2} | {
        f"cos{k + 1}": np.cos((k + 1) * angle) for k in range(cosines)
    }
    return x.assign(**curves), [name, *curves]


@pytest.mark.parametrize(("rows", "cosines"), [(61, 0), (121, 2), (241, 4)])
def test_a_curve_that_turns_goes_from_its_lowest_point_to_its_highest(rows, cosines):
    frame = linear_table(rows, 3).eval("y = y + 3 * x2 ** 2")
    effect, grid = evidence(quick(frame), "x2").effect, rows_at(frame.x2, GRID)
    x, terms = with_curves(design(frame), "x2", cosines)
    regression = Regression(frame.y, x)
    regression.assert_shape(effect.shape, terms, grid)
    course = x.loc[grid, terms] @ regression.fit.params[terms]
    start, end = x.loc[course.idxmin(), terms], x.loc[course.idxmax(), terms]
    assert effect.direction == "curved"
    assert (effect.start, effect.end) == approx((start.x2, end.x2), abs=0.005)
    regression.assert_effect(effect, dict(end - start))


@pytest.mark.parametrize(("sign", "direction"), [(1, "up"), (-1, "down")])
def test_a_curve_that_keeps_its_direction_goes_from_quartile_to_quartile(sign, direction):
    frame = linear_table(241, 3).eval(f"y = y + {sign} * (2.5 * x2 + x2 ** 2)")
    entry = evidence(quick(frame), "x2")
    x, terms = with_curves(design(frame), "x2", 4)
    start, end = rows_at(frame.x2, [0.25, 0.75])
    assert (entry.reason, entry.effect.direction) == ("curved", direction)
    Regression(frame.y, x).assert_effect(
        entry.effect, dict(x.loc[end, terms] - x.loc[start, terms])
    )


def test_with_rows_enough_a_lines_shape_is_free_to_bend():
    frame = linear_table(241, 3)
    shape = evidence(quick(frame), "x0").effect.shape
    x, terms = with_curves(design(frame), "x0", 4)
    Regression(frame.y, x).assert_shape(shape, terms, rows_at(frame.x0, GRID))


def test_a_categorys_effect_runs_from_its_lowest_common_level_to_its_highest():
    kind = pd.Series(["t"] * 4 + list("pqrs") * 24)
    frame = linear_table(100, 3).assign(kind=kind)
    frame["y"] += kind.map({"p": 0, "q": 2, "r": -1.5, "s": 1, "t": 4})
    effect, regression = evidence(quick(frame), "kind").effect, Regression(frame.y, design(frame))
    assert (effect.start, effect.end) == ("r", "q")
    assert (effect.shape.at, effect.shape.omitted) == (list("rpsq"), 1)
    regression.assert_effect(effect, {"kind=q": 1, "kind=r": -1})
    rows = [kind.tolist().index(level) for level in "rpsq"]
    regression.assert_shape(effect.shape, [f"kind={level}" for level in "qrst"], rows)


def test_a_level_under_one_percent_of_the_rows_is_no_end_of_an_effect():
    kind = pd.Series(["t"] * 7 + ["u"] * 9 + list("pq") * 392)
    frame = linear_table(800, 2).assign(kind=kind)
    frame["y"] += kind.map({"p": 0, "q": 1, "t": 4, "u": -3})
    effect = evidence(quick(frame), "kind").effect
    assert (effect.start, effect.end, effect.shape.omitted) == ("u", "q", 1)


def test_a_product_has_no_one_direction_and_no_shape():
    frame = linear_table(160, 3, seed=2).eval("y = y + 3 * x1 * x2")
    effect = evidence(quick(frame), "x2").effect
    assert (effect.direction, effect.shape) == ("depends", None)


def test_of_near_duplicates_the_one_that_adds_most_gives_the_effect():
    # `a` lies between the other two, and so is the group's typical member.
    frame = linear_table(160, 4, noise=0.3).eval("a = x0 + x2 / 8\nb = a + x3 / 8")
    frame = frame.drop(columns=["x2", "x3"])
    effect = evidence(quick(frame), "x0").effect
    assert effect.column == "x0"
    Regression(frame.y, design(frame, "a", "b")).assert_effect(effect)


@pytest.mark.parametrize("count", [15, 60])
def test_many_groups_widen_the_interval_to_the_clustered_one(count):
    shop = np.repeat(np.arange(count), 240 // count)
    frame = linear_table(count, 3, 3, noise=2).iloc[shop].reset_index(drop=True)
    frame += linear_table(240, 3, seed=2)
    effect = evidence(quick(frame.assign(shop=shop), group="shop"), "x0").effect
    regression = Regression(frame.y, design(frame), cluster={"groups": shop})
    assert regression.assert_effect(effect) == "cluster"


@pytest.mark.parametrize(("role", "count"), [("group", 14), ("time", 29)])
def test_a_few_groups_or_dates_get_an_intercept_each(role, count):
    label = np.repeat(np.arange(count), 10)
    frame = linear_table(10 * count, 3)
    frame = frame.add(np.random.default_rng(0).normal(size=count)[label], axis=0)
    labels = label if role == "group" else pd.bdate_range("2020-01-01", periods=count)[label]
    effect = evidence(quick(frame.assign(label=labels), **{role: "label"}), "x0").effect
    Regression(frame.y, design(frame.assign(label=label.astype(str)))).assert_effect(effect)


@pytest.mark.parametrize(("keep", "lag", "arrange"), [(-0.7, 2, dated), (0.55, 1, pd.DataFrame)])
def test_neighbours_that_are_alike_widen_the_interval_to_newey_and_wests(keep, lag, arrange):
    # Neither is handled by lags: one echoes the row before last, and the other has no dates.
    rng = np.random.default_rng(0)
    frame = linear_table(216, 2).assign(x0=echoing(rng, 216, keep, lag))
    frame["y"] = frame.x0 + echoing(rng, 216, keep, lag)
    regression = Regression(frame.y, design(frame), HAC={"maxlags": 5})
    assert regression.assert_effect(evidence(quick(arrange(frame)), "x0").effect) == "HAC"


def test_a_series_effect_is_that_of_a_median_step_beside_the_previous_row():
    frame = linear_table(801, 2).cumsum().eval("y = y / 10")
    results = quick(dated(frame))
    entry, step = evidence(results, "x0"), frame.x0.diff().abs().median()
    effect, x = entry.effect, design(frame).join(frame.shift().add_suffix(" before"))[1:]
    middle = frame.x0[1:].quantile(0.5, "lower")
    assert results.verdict.lagged and effect.direction == "up"
    assert (effect.start, effect.end) == approx((middle, middle + step), abs=0.001)
    # The product also allows for a trend and a longer past, which here explain nothing.
    regression = Regression(frame.y[1:], x, HAC={"maxlags": 8})
    low, change, high, _ = regression.contrast({"x0": step})
    assert effect.change == approx(change, rel=0.005)
    assert effect.high - effect.low == approx(high - low, rel=0.05)
    gained = sm.OLS(frame.y[1:], x.drop(columns="x0")).fit().ssr - regression.fit.ssr
    unforeseen = sm.OLS(frame.y[1:], x[["const", "y before"]]).fit().ssr
    assert entry.share == approx(gained / unforeseen, rel=0.03)


def test_an_effect_on_a_class_is_the_mean_change_in_a_logistic_fits_probability():
    frame = linear_table(801, 3, seed=3)
    frame = with_drawn_classes(frame, frame.x0 - 0.7 * frame.x1 - 1)
    effect, x = evidence(quick(frame), "x0").effect, design(frame)
    model = sm.Logit(frame.y == "yes", x)
    fit = model.fit(disp=False)
    error = max(fit.bse.x0, model.fit(disp=False, cov_type="HC0").bse.x0)
    middle, half = (effect.start + effect.end) / 2, (effect.end - effect.start) / 2
    log_odds = x.assign(x0=middle) @ fit.params
    slopes = fit.params.x0 + stats.norm.ppf([0.025, 0.5, 0.975]) * error
    expected = [np.mean(expit(log_odds + b * half) - expit(log_odds - b * half)) for b in slopes]
    # The product's fit has a light ridge.
    assert [effect.low, effect.change, effect.high] == approx(expected, rel=0.005)


def test_a_shape_for_a_class_is_the_mean_probability_if_every_row_had_that_level():
    frame = linear_table(600, 2).assign(kind=list("pqr") * 200)
    frame = with_drawn_classes(frame, frame.x0 + frame.kind.map({"p": 0, "q": 1, "r": -1.5}))
    effect, x = evidence(quick(frame), "kind").effect, design(frame)
    fit = sm.Logit(frame.y == "yes", x).fit(disp=False)
    tables = (x.assign(**{f"kind={k}": float(k == level) for k in "qr"}) for level in "rpq")
    expected = [fit.predict(table).mean() - fit.predict().mean() for table in tables]
    assert (effect.shape.at, effect.shape.effect) == (list("rpq"), approx(expected, abs=0.002))
    assert effect.change == approx(expected[2] - expected[0], abs=0.003)
