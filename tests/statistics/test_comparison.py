"""The paired test against the baseline, and the choice of a model to recommend."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import optimize, stats

from tests.statistics.support import (
    assert_paired_test,
    design,
    echoing,
    held_out,
    mean_of,
    newey_west,
    on_folds,
    squared_errors,
)
from tests.tables import as_classes, dated, linear_table, quick


def widest(*ways):
    """Of several standard errors with their degrees of freedom."""
    return max(ways, key=lambda way: way[0] * stats.t.ppf(0.975, way[1]))


def assert_paired_t_test(difference, own, other, power=0.5):
    test = stats.ttest_rel(other, own, alternative="greater")
    assert difference.p == approx(test.pvalue, rel=1e-6, abs=0)
    assert_paired_test(difference, own, other, stats.sem(other - own), test.df, power)


@pytest.mark.parametrize("noise", [1, 4, 100])
def test_independent_rows_get_a_paired_t_test(noise):
    results = quick(linear_table(noise=noise))
    losses = squared_errors(held_out(results), "full", "baseline")
    assert_paired_t_test(results.methods["full"].versus_baseline, *losses)


def test_without_test_rows_the_folds_are_compared():
    results = quick(linear_table(noise=4), holdout=0)
    losses = squared_errors(on_folds(results), "full", "baseline")
    assert_paired_t_test(results.methods["full"].versus_baseline, *losses)


def test_the_recommended_model_is_compared_with_the_full_one():
    results = quick(linear_table(120, 20), methods="full,rfe", rfe={"n_features": 2})
    losses = squared_errors(held_out(results), "rfe", "full")
    assert_paired_t_test(results.verdict.versus_full, *losses)


def test_classes_are_compared_by_log_loss():
    results = quick(as_classes(linear_table(noise=3)))
    rows = held_out(results)
    losses = [
        -stats.bernoulli.logpmf(rows.actual == "b", rows[f"{model} probability"])
        for model in ("full", "baseline")
    ]
    assert_paired_t_test(results.methods["full"].versus_baseline, *losses, power=1)


@pytest.mark.parametrize(
    ("p", "better", "worse"),
    [(0.024, True, False), (0.026, False, False), (0.974, False, False), (0.976, False, True)],
)
def test_better_and_worse_each_need_a_one_sided_p_under_0_025(p, better, worse):
    frame = linear_table(200, 2, noise=2).assign(part=["train", "test"] * 100)
    train, test = frame[::2], frame[1::2]
    predicted = sm.OLS(train.y, design(train, "part")).fit().predict(design(test, "part"))

    def target(signal):
        return test.y + (signal - 1) * (2 * test.x0 - test.x1)

    def p_at(signal):
        losses = ((target(signal) - guess) ** 2 for guess in (train.y.mean(), predicted))
        return stats.ttest_rel(*losses, alternative="greater").pvalue

    frame.loc[test.index, "y"] = target(optimize.brentq(lambda signal: p_at(signal) - p, -1, 2))
    results = quick(frame, split_column="part")
    difference = results.methods["full"].versus_baseline
    assert (difference.p, difference.better, difference.worse) == (approx(p), better, worse)
    assert (difference.low > 0, difference.high < 0) == (better, worse)
    assert (results.verdict.recommended, results.verdict.beats_baseline) == ("full", better)


@pytest.mark.parametrize("together", ["group", "copies"])
def test_rows_that_belong_together_count_as_one(together):
    shop = np.repeat(np.arange(80), 4)
    frame = linear_table(80, 3, noise=2).iloc[shop].reset_index(drop=True)
    if together == "group":
        results = quick((frame + linear_table(320, 3, seed=2) / 4).assign(shop=shop), group="shop")
    else:
        results = quick(frame)
    own, other = squared_errors(held_out(results), "full", "baseline")
    shops = shop[held_out(results).index]
    error = mean_of(other - own, cov_type="cluster", cov_kwds={"groups": shops}).bse[0]
    assert error > 1.5 * stats.sem(other - own)
    difference = results.methods["full"].versus_baseline
    assert_paired_test(difference, own, other, error, len(set(shops)) - 1)


def test_a_few_groups_on_the_test_side_leave_few_degrees_of_freedom():
    shop = np.repeat(np.arange(12), 20)
    frame = linear_table(12, 3, noise=2).iloc[shop].reset_index(drop=True)
    results = quick((frame + linear_table(240, 3, seed=2)).assign(shop=shop), group="shop")
    own, other = squared_errors(held_out(results), "full", "baseline")
    by_shop = (other - own).reshape(4, 20).mean(axis=1)
    assert_paired_test(results.methods["full"].versus_baseline, own, other, stats.sem(by_shop), 3)


@pytest.mark.parametrize("count", [14, 15])
def test_series_side_by_side_are_clusters_only_from_15_of_them(count):
    day, shop = np.divmod(np.arange(100 * count), count)
    frame = linear_table(100 * count, 2).assign(
        shop=shop, date=dated(linear_table(100)).date.array[day]
    )
    frame["y"] += frame.x0 * (shop - 7) / 4
    results = quick(frame, time="date", group="shop")
    own, other = squared_errors(held_out(results), "full", "baseline")
    gains = (other - own).reshape(30, count)
    ways = [(stats.sem(gains, axis=None), gains.size - 1), (stats.sem(gains.mean(axis=1)), 29)]
    in_time = widest(*ways, newey_west(gains.mean(axis=1), 3))
    by_shop = stats.sem(gains.mean(axis=0)), count - 1
    assert widest(in_time, by_shop) == by_shop
    expected = by_shop if count == 15 else in_time
    assert_paired_test(results.methods["full"].versus_baseline, own, other, *expected)


@pytest.mark.parametrize(("rows", "width"), [(210, 4), (720, 6)])
def test_neighbours_in_time_get_newey_and_wests_variance(rows, width):
    rng = np.random.default_rng(0)
    frame = linear_table(rows, 2).assign(x0=echoing(rng, rows, -0.9))
    results = quick(dated(frame.assign(y=frame.x0 + echoing(rng, rows, -0.7))))
    own, other = squared_errors(held_out(results), "full", "baseline")
    error, freedom = newey_west(other - own, width)
    assert error > 1.2 * stats.sem(other - own)
    assert_paired_test(results.methods["full"].versus_baseline, own, other, error, freedom)


def test_rows_of_one_date_count_as_one():
    day = np.repeat(np.arange(210), 3)
    frame = dated(linear_table(210, 3, noise=2)).iloc[day].reset_index(drop=True)
    frame[["x0", "x1", "x2", "y"]] += linear_table(630, 3, seed=2) / 4
    results = quick(frame, time="date")
    own, other = squared_errors(held_out(results), "full", "baseline")
    by_day = (other - own).reshape(-1, 3).mean(axis=1)
    expected = widest((stats.sem(by_day), len(by_day) - 1), newey_west(by_day, 4))
    assert_paired_test(results.methods["full"].versus_baseline, own, other, *expected)


def test_the_smaller_model_is_recommended_up_to_one_standard_error_behind():
    frame, behind = linear_table(200, 2), []
    for slope in np.linspace(0.1, 0.45, 12):
        table = frame.assign(y=frame.y + (1 + slope) * frame.x1)
        results = quick(table, methods="full,rfe", rfe={"n_features": 1})
        gap = np.subtract(*squared_errors(on_folds(results), "rfe", "full"))
        behind.append(gap.mean() / stats.sem(gap))
        assert results.verdict.best == ("full" if behind[-1] > 0 else "rfe")
        assert results.verdict.recommended == ("full" if behind[-1] > 1 else "rfe")
    assert np.histogram(behind, [0.8, 1, 1.2])[0].all()


@pytest.mark.parametrize(("seed", "noise"), [(0, 1), (1, 3), (2, 5), (3, 8), (4, 100)])
def test_of_the_models_near_the_best_the_one_with_fewest_features_is_recommended(seed, noise):
    names = ["full", "rfe", "ridge", "lasso", "lars"]
    results = quick(linear_table(150, 6, seed, noise), methods=names)
    sizes = {"baseline": 0} | {n: len(m.selected) for n, m in results.methods.items() if m.selected}
    losses = dict(zip(sizes, squared_errors(on_folds(results), *sizes), strict=True))
    means = {name: loss.mean().round(9) for name, loss in losses.items()}
    best = min(means, key=means.get)
    near = [n for n in sizes if means[n] - means[best] <= stats.sem(losses[n] - losses[best])]
    expected = min(near, key=lambda name: (sizes[name], means[name]))
    assert (results.verdict.best, results.verdict.recommended) == (best, expected)


def test_a_forest_counts_as_larger_than_any_equation():
    frame = linear_table(200, 4, noise=2).eval("y = y + x0 ** 2 * 0.35")
    results = quick(frame, methods="full,forest", forest={"trees": 20, "max_features": 3})
    gap = np.subtract(*squared_errors(on_folds(results), "full", "forest"))
    assert 0 < gap.mean() < stats.sem(gap)
    assert (results.verdict.best, results.verdict.recommended) == ("forest", "full")
