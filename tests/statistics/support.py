"""What the independent calculations share. None of it calls the code that it checks."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from scipy.special import expit


def held_out(results):
    return results.predictions.query("part == 'test'")


def on_folds(results):
    return results.predictions.query("part == 'cv'")


def training_rows(frame, results):
    return frame.drop(held_out(results).index)


def design(frame, *without):
    """An intercept, the numbers, and a column for each level of a category but its first."""
    features = frame.drop(columns=["y", *without])
    return sm.add_constant(pd.get_dummies(features, prefix_sep="=", drop_first=True, dtype=float))


def in_unlike_units(frame):
    """Correlated and far from standardised, so that a forgotten scale or centre shows."""
    return frame.eval("x2 = x2 + x0\nx0 = 30 * x0 + 100\nx1 = x1 / 50\ny = 7 * y + 40")


def with_drawn_classes(frame, log_odds, seed=0):
    chance = np.random.default_rng(seed).random(len(frame))
    return frame.assign(y=np.where(chance < expit(log_odds), "yes", "no"))


def echoing(rng, rows, keep, lag=1):
    """Noise that keeps a share of its value of `lag` rows before."""
    values = rng.normal(size=rows)
    for row in range(lag, rows):
        values[row] += keep * values[row - lag]
    return values


def squared_errors(rows, *models):
    return [((rows[model] - rows.actual) ** 2).to_numpy() for model in models]


def mean_of(values, **covariance):
    return sm.OLS(values, np.ones(len(values))).fit(**covariance)


def assert_paired_test(difference, own, other, error, freedom, power=0.5):
    """The interval is for the ratio of the errors, and has the test's t on a log scale."""
    t, ratio = np.mean(other - own) / error, (own.mean() / other.mean()) ** power
    reach = stats.t.ppf(0.975, freedom) / t
    low, high = sorted([1 - ratio ** (1 - reach), 1 - ratio ** (1 + reach)])
    assert difference.p == approx(stats.t.sf(t, freedom), rel=1e-6, abs=0)
    assert (difference.low, difference.gain, difference.high) == approx((low, 1 - ratio, high))


def newey_west(values, width):
    """Bartlett's weights; of the overlapping windows, 1.5 in `width` count as independent."""
    fit = mean_of(values, cov_type="HAC", cov_kwds={"maxlags": width - 1, "use_correction": False})
    windows = 1.5 * (len(values) + width - 1) / width
    return fit.bse[0] * np.sqrt(windows / (windows - 1)), windows - 1


def shops(rng, count=40, size=6):
    """x0 moves within a shop and `size` describes it. Each shop has a level of its own."""
    shop = np.repeat(np.arange(count), size)
    frame = pd.DataFrame(rng.normal(size=(len(shop), 2))).add_prefix("x")
    described = {name: rng.normal(size=count)[shop] for name in ("size", "rent")}
    noise = rng.normal(size=count)[shop] + rng.normal(size=len(shop))
    y = frame.x0 / 2 + described["size"] + noise
    return frame.assign(**described, shop=[f"shop {number:02}" for number in shop], y=y)


def inflation_by_cluster(controls, clusters):
    """The clusters, over those less the leverage that the controls have on the clusters' means."""
    hat, members = controls.to_numpy() @ np.linalg.pinv(controls), pd.get_dummies(clusters) * 1.0
    leverage = np.sum(np.diag(members.T @ hat @ members) / members.sum())
    return members.shape[1] / (members.shape[1] - leverage)
