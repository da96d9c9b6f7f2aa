"""Effects, their 95% intervals and their shapes, against regressions by statsmodels.

With these seeds no curve or product is taken in as a control by chance.
"""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats

from tests.statistics.support import (
    design,
    echoing,
    in_unlike_units,
    inflation_by_cluster,
    shops,
    with_drawn_classes,
)
from tests.tables import dated, evidence, linear_table, quick

GRID = np.linspace(0.05, 0.95, 19)


class Regression:
    """Least squares on `x`, of whose columns `own` belong to the feature.

    `gather` sums the rows that depend on each other, in pieces of which `overlap` count as one.
    `family` are the columns of its near-duplicates.
    """

    def __init__(self, y, x, own, gather=np.asarray, overlap=1, family=(), clusters=None):
        self.y, self.x, self.own, self.fit = y, x, own, sm.OLS(y, x).fit()
        without = sm.OLS(y, x.drop(columns=[*own, *family])).fit()
        leverage = [fit.get_influence().hat_matrix_diag for fit in (self.fit, without)]
        self.errors = self.fit.resid.to_numpy() / (1 - leverage[0] + leverage[1])
        by_rows = len(y) / self.fit.df_resid
        by_pieces = (
            by_rows if clusters is None else inflation_by_cluster(x.drop(columns=own), clusters)
        )
        self.ways = {"robust": (np.asarray, 1, by_rows), "dependent": (gather, overlap, by_pieces)}

    def weights(self, moves):
        """A change in the terms, as a weighted sum of the rows' outcomes."""
        return moves.reindex(self.x.columns, fill_value=0).to_numpy() @ np.linalg.pinv(self.x)

    def margins(self, weights, rivals=1):
        level, spare = 1 - 0.025 / rivals, self.fit.df_resid
        found = {
            "textbook": stats.t.ppf(level, spare) * np.sqrt(self.fit.scale * weights @ weights)
        }
        for name, (gather, overlap, inflation) in self.ways.items():
            variance = np.sum(gather(weights * self.errors) ** 2) * inflation
            shares = gather(weights**2)
            freedom = min(shares.sum() ** 2 / np.sum(shares**2) / overlap, spare)
            found[name] = stats.t.ppf(level, freedom) * np.sqrt(variance)
        return found

    def interval(self, moves, rivals=1):
        weights = self.weights(moves)
        change, margin = weights @ self.y, max(self.margins(weights, rivals).values())
        return change - margin, change, change + margin

    def between(self, start, end, rivals=1):
        return self.interval(self.x.loc[end, self.own] - self.x.loc[start, self.own], rivals)

    def assert_shape(self, shape, rows):
        """Each point is one row's terms against their means."""
        moves = (self.x[self.own] - self.x[self.own].mean()).loc[rows]
        expected = np.array([self.interval(move) for _, move in moves.iterrows()])
        assert shape.effect == approx(expected[:, 1], rel=1e-5)
        assert np.array(shape.band) == approx(expected[:, ::2], rel=1e-5)


class Shrunk(Regression):
    """A curve drawn towards its line by the James–Stein factor."""

    def __init__(self, y, x, name, **dependence):
        self.line = Regression(y, x, [name], **dependence)
        super().__init__(y, *with_curves(x, name), **dependence)
        further = (self.line.fit.ssr - self.fit.ssr) / self.fit.scale
        self.trust = max(0, 1 - (len(self.own) - 1) / further)

    def interval(self, moves, rivals=1):
        if not self.trust:
            return self.line.interval(moves, rivals)
        plain, free = self.line.weights(moves), self.weights(moves)
        change = (plain + self.trust * (free - plain)) @ self.y
        margin = max(self.margins(plain + self.trust**0.5 * (free - plain), rivals).values())
        return change - margin, change, change + margin


def with_curves(x, name):
    """The square; and with rows enough, cosines of the rank."""
    angle = np.pi * (x[name].rank() - 0.5) / len(x)
    cosines = range(1, 5 if len(x) >= 200 else 3 if len(x) >= 80 else 1)
    curves = {"square": x[name] ** 2} | {f"cos{k}": np.cos(k * angle) for k in cosines}
    return x.assign(**curves), [name, *curves]


def rows_at(values, shares=(0.25, 0.75)):
    return [values.index[values == values.quantile(share, "nearest")][0] for share in shares]


def interval(effect):
    return approx((effect.low, effect.change, effect.high))


def test_one_fit_gives_a_numbers_change_between_its_quartiles_and_its_shape():
    trusts = []
    for seed in (1, 2, 3):
        frame = in_unlike_units(linear_table(161, 4, seed))
        results = quick(frame)
        for name, direction in {"x0": "up", "x1": "down"}.items():
            effect, fit = evidence(results, name).effect, Shrunk(frame.y, design(frame), name)
            quartiles = frame[name].quantile([0.25, 0.75]).tolist()
            assert [effect.start, effect.end] == approx(quartiles, abs=np.ptp(quartiles) / 2000)
            assert effect.direction == direction
            assert fit.between(*rows_at(frame[name])) == interval(effect)
            fit.assert_shape(effect.shape, rows_at(frame[name], GRID))
            assert effect.shape.effect[14] - effect.shape.effect[4] == approx(effect.change, 1e-4)
            trusts.append(fit.trust)
    assert min(trusts) == 0 < max(trusts)


@pytest.mark.parametrize("ones", [20, 12])
def test_a_flag_whose_quartiles_agree_goes_from_0_to_1(ones):
    frame = linear_table(160, 3, seed=2).assign(flag=1.0 * (np.arange(160) * 7 % 160 < ones))
    frame["y"] += 9 * frame.flag
    effect, fit = (
        evidence(quick(frame), "flag").effect,
        Regression(frame.y, design(frame), ["flag"]),
    )
    assert (effect.start, effect.end) == (0, 1)
    assert fit.between(frame.flag.argmin(), frame.flag.argmax()) == interval(effect)


@pytest.mark.parametrize("rows", [61, 121, 241])
def test_a_curve_that_turns_goes_from_its_lowest_point_to_its_highest_picked_among_all(rows):
    frame = linear_table(rows, 3).eval("y = y + 3 * x2 ** 2")
    effect, grid = evidence(quick(frame), "x2").effect, rows_at(frame.x2, GRID)
    fit = Regression(frame.y, *with_curves(design(frame), "x2"))
    fit.assert_shape(effect.shape, grid)
    course = fit.x.loc[grid, fit.own] @ fit.fit.params[fit.own]
    ends = course.idxmin(), course.idxmax()
    assert effect.direction == "curved"
    assert [effect.start, effect.end] == approx(frame.x2[list(ends)].tolist(), abs=0.001)
    assert fit.between(*ends, rivals=19 * 18 / 2) == interval(effect)


@pytest.mark.parametrize(("sign", "direction"), [(1, "up"), (-1, "down")])
def test_a_curve_that_keeps_its_direction_goes_from_quartile_to_quartile(sign, direction):
    frame = linear_table(241, 3).eval(f"y = y + {sign} * (2.5 * x2 + x2 ** 2)")
    entry, fit = (
        evidence(quick(frame), "x2"),
        Regression(frame.y, *with_curves(design(frame), "x2")),
    )
    assert (entry.reason, entry.effect.direction) == ("curved", direction)
    assert fit.between(*rows_at(frame.x2)) == interval(entry.effect)


def test_an_effect_that_only_just_passed_has_an_interval_for_all_that_were_tried():
    frame = linear_table(161, 9).eval("y = y + 0.3 * x2")
    entry = evidence(quick(frame), "x2")
    assert entry.status == "confirmed" and entry.q > 1e-6
    fit = Shrunk(frame.y, design(frame), "x2")
    assert fit.between(*rows_at(frame.x2), rivals=9 / 3) == interval(entry.effect)


def test_a_categorys_effect_runs_from_its_lowest_common_level_to_its_highest():
    kind = pd.Series(["t"] * 4 + list("pqrs") * 24)
    frame = linear_table(100, 3).assign(kind=kind)
    frame["y"] += kind.map({"p": 0, "q": 4, "r": -3, "s": 2, "t": 8})
    entry = evidence(quick(frame), "kind")
    effect, fit = entry.effect, Regression(frame.y, design(frame), [f"kind={k}" for k in "qrst"])
    assert (effect.start, effect.end) == ("r", "q")
    assert (effect.shape.at, effect.shape.omitted) == (list("rpsq"), 1)
    rows, luck = [kind.tolist().index(level) for level in "rpsq"], 4 / 3 if entry.q > 1e-6 else 1
    assert fit.between(rows[0], rows[-1], rivals=6 * luck) == interval(effect)
    fit.assert_shape(effect.shape, rows)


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


def test_of_near_duplicates_the_one_that_adds_most_speaks_with_the_others_held_fixed():
    # `a` lies between the other two, and so is the group's typical member.
    frame = linear_table(161, 4, noise=0.3).eval("a = x0 + x2 / 8\nb = a + x3 / 8")
    frame = frame.drop(columns=["x2", "x3"])
    entry, fit = evidence(quick(frame), "x0"), Shrunk(frame.y, design(frame), "x0", family="ab")
    assert (entry.effect.column, entry.joint_effect) == ("x0", None)
    assert fit.between(*rows_at(frame.x0), rivals=3) == interval(entry.effect)


def test_where_no_member_has_a_clear_effect_of_its_own_the_joint_one_is_given():
    frame = linear_table(161, 3).eval("twin = x0 + x2 / 100").drop(columns="x2")
    entry = evidence(quick(frame), "x0")
    speaker, other = entry.columns
    assert entry.effect.low < 0 < entry.effect.high and entry.joint_effect.joint
    fit = Shrunk(frame.y, design(frame, other), speaker)
    assert fit.between(*rows_at(frame[speaker])) == interval(entry.joint_effect)


def test_in_groups_an_effect_is_that_within_them_or_has_the_clustered_interval():
    frame = shops(np.random.default_rng(0), count=41, size=5).eval("y = y + 2 * x0 + 4 * size")
    results, shop = quick(frame, group="shop"), pd.factorize(frame.shop)[0]

    def by_shop(values):
        return np.bincount(shop, values)

    within = Shrunk(frame.y, design(frame, "size", "rent"), "x0", gather=by_shop)
    assert within.between(*rows_at(frame.x0)) == interval(evidence(results, "x0").effect)
    pooled = Shrunk(frame.y, design(frame, "shop"), "size", gather=by_shop, clusters=shop)
    assert pooled.between(*rows_at(frame["size"])) == interval(evidence(results, "size").effect)
    margins = pooled.line.margins(pooled.line.weights(pd.Series({"size": 1})))
    assert max(margins, key=margins.get) == "dependent"


@pytest.mark.parametrize(("role", "count"), [("group", 13), ("time", 29)])
def test_a_few_groups_or_dates_get_an_intercept_each(role, count):
    label = np.repeat(np.arange(count), 9)
    frame = linear_table(9 * count, 3)
    frame = frame.add(np.random.default_rng(0).normal(size=count)[label], axis=0)
    labels = label if role == "group" else pd.bdate_range("2020-01-01", periods=count)[label]
    effect = evidence(quick(frame.assign(label=labels), **{role: "label"}), "x0").effect
    fit = Shrunk(frame.y, design(frame.assign(label=label.astype(str))), "x0")
    assert fit.between(*rows_at(frame.x0)) == interval(effect)


@pytest.mark.parametrize(("keep", "lag", "arrange"), [(-0.7, 2, dated), (0.55, 1, pd.DataFrame)])
def test_neighbours_that_are_alike_widen_the_interval_to_newey_and_wests(keep, lag, arrange):
    # Neither is handled by lags: one echoes the row before last, and the other has no dates.
    rng = np.random.default_rng(0)
    frame = linear_table(217, 2).assign(x0=echoing(rng, 217, keep, lag))
    frame["y"] = 2 * frame.x0 + echoing(rng, 217, keep, lag)

    def by_window(values):
        return np.convolve(values, np.ones(6)) / np.sqrt(6)  # the cube root of the rows

    fit = Shrunk(frame.y, design(frame), "x0", gather=by_window, overlap=6 / 1.5)
    assert fit.between(*rows_at(frame.x0)) == interval(evidence(quick(arrange(frame)), "x0").effect)
    margins = fit.line.margins(fit.line.weights(pd.Series({"x0": 1})))
    assert max(margins, key=margins.get) == "dependent"


def test_a_series_effect_is_that_of_a_median_step_beside_the_previous_row():
    frame = linear_table(801, 2).cumsum().eval("y = y / 10")
    results = quick(dated(frame))
    entry, step = evidence(results, "x0"), frame.x0.diff().abs().median()
    effect, x = entry.effect, design(frame).join(frame.shift().add_suffix(" before"))[1:]
    middle = frame.x0[1:].quantile(0.5, "lower")
    assert results.verdict.lagged and effect.direction == "up"
    assert (effect.start, effect.end) == approx((middle, middle + step), abs=0.001)
    # The product also allows for a trend and a longer past, which here explain nothing.
    fit = Regression(frame.y[1:], x, ["x0"], lambda v: np.convolve(v, np.ones(9)) / 3, 9 / 1.5)
    low, change, high = fit.interval(pd.Series({"x0": step}))
    assert effect.change == approx(change, rel=0.005)
    assert effect.high - effect.low == approx(high - low, rel=0.05)
    gained = sm.OLS(frame.y[1:], x.drop(columns="x0")).fit().ssr - fit.fit.ssr
    unforeseen = sm.OLS(frame.y[1:], x[["const", "y before"]]).fit().ssr
    assert entry.share == approx(gained / unforeseen, rel=0.03)


def test_an_effect_on_a_class_is_the_average_marginal_effect_of_a_logistic_fit():
    frame = linear_table(2001, 3, seed=3).eval("x0 = 1.0 * (x0 > 0.5)")
    frame = with_drawn_classes(frame, 1.5 * frame.x0 - 0.7 * frame.x1 - 1)
    effect, model = evidence(quick(frame), "x0").effect, sm.Logit(frame.y == "yes", design(frame))
    fits = (model.fit(disp=False, cov_type=kind) for kind in ("nonrobust", "HC0"))
    averages = [fit.get_margeff(dummy=True) for fit in fits]
    margin = 1.96 * max(average.margeff_se[0] for average in averages)
    # The product's fit has a light ridge.
    assert effect.change == approx(averages[0].margeff[0], rel=0.005)
    assert (effect.change - effect.low, effect.high - effect.change) == approx([margin] * 2, 0.01)


def test_a_shape_for_a_class_is_the_mean_probability_if_every_row_had_that_level():
    frame = linear_table(600, 2).assign(kind=list("pqr") * 200)
    frame = with_drawn_classes(frame, frame.x0 + frame.kind.map({"p": 0, "q": 1, "r": -1.5}))
    effect, x = evidence(quick(frame), "kind").effect, design(frame)
    fit = sm.Logit(frame.y == "yes", x).fit(disp=False)
    tables = (x.assign(**{f"kind={k}": float(k == level) for k in "qr"}) for level in "rpq")
    expected = [fit.predict(table).mean() - fit.predict().mean() for table in tables]
    assert (effect.shape.at, effect.shape.effect) == (list("rpq"), approx(expected, abs=0.002))
    assert effect.change == approx(expected[2] - expected[0], abs=0.003)
