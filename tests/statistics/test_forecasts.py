"""A market's forecast, its interval, the overnight gap and the track record."""

import json
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx

import report
from report.cli import execute
from tests.market_support import cache_home, own_cache, sessions, walk, write_prices  # noqa: F401
from tests.statistics.support import assert_paired_test, held_out, newey_west, squared_errors

NOW = "2024-09-23T08:00-04:00"


def market(folder, follows, **settings):
    """AAA repeats a share of LEAD's last move. Gives the config, and each ticker's bars."""
    days = sessions("AAA", "2023-09-01", "2024-09-20")
    lead = walk(days, 1)
    noise = np.random.default_rng(2).normal(0, 0.01, len(days))
    returns = follows * lead.Close.pct_change().shift().fillna(0) + noise
    bars = {"AAA": walk(days, 3, returns, overnight=0.6), "LEAD": lead}
    write_prices(folder / "prices", bars)
    keys = {"target": "AAA", "tickers": ["LEAD"], "prices": "prices", "lags": 0} | settings
    lines = [f"market.{key} = {json.dumps(value)}" for key, value in keys.items()]
    lines += ['study = { methods = ["full"], resamples = 0, jobs = 1 }']
    lines += ['output = { dir = "reports", format = "html", sections = [] }']
    (folder / "market.toml").write_text("\n".join(lines))
    return folder / "market.toml", bars


def analyze(config):
    return report.analyze(config, now=datetime.fromisoformat(NOW))


def volatility(close):
    """As known at each close."""
    squares = np.log(close).diff().dropna() ** 2
    weights = np.tril(0.94 ** np.subtract.outer(*[np.arange(len(squares))] * 2))
    recent = weights @ squares / weights.sum(axis=1)
    return np.sqrt(0.9 * recent + 0.1 * squares.cumsum() / np.arange(1, len(squares) + 1))


def assert_conformal(forecast, close, expected, horizon=1):
    """`expected` is each unseen row's forecast of the close, by the session that it is for."""
    spread = volatility(close)
    scores = (np.log(close / expected).abs() / spread.shift(horizon)).dropna().sort_values()
    assert len(scores) == len(expected)
    factor = np.exp(scores.iloc[int(np.ceil(0.9 * (len(scores) + 1))) - 1] * spread.iloc[-1])
    assert (forecast.low, forecast.high) == approx(
        (forecast.value / factor, forecast.value * factor)
    )


def assert_gap(gap, bars, signal):
    before = bars.Close.shift()
    whole, night = (100 * (bars[price] / before - 1)[signal.index] for price in ("Close", "Open"))
    assert gap.share == approx(signal.cov(night) / signal.cov(whole))
    assert gap.overnight == approx(np.mean(np.sign(signal) * night))
    assert gap.after_open == approx(np.mean(np.sign(signal) * (whole - night)))


def features(bars):
    columns = {}
    for ticker, bar in bars.items():
        columns[f"{ticker} return"] = bar.Close.pct_change()
        columns[f"{ticker} range"] = bar.High / bar.Low - 1
        columns[f"{ticker} gap"] = bar.Open / bar.Close.shift() - 1
    return sm.add_constant(pd.DataFrame(columns).dropna())


def test_a_return_is_forecast_from_all_rows_inside_a_conformal_interval(tmp_path):
    config, bars = market(tmp_path, follows=1.5)
    results, close, x = analyze(config), bars["AAA"].Close, features(bars)
    fit = sm.OLS(close.pct_change().shift(-1)[x.index[:-1]], x[:-1]).fit()
    assert results.forecast.value == approx(close.iloc[-1] * (1 + fit.predict(x[-1:]).item()))
    predicted = results.predictions.set_index("time").full
    assert_conformal(results.forecast, close, (close.shift() * (1 + predicted / 100)).dropna())
    assert_gap(results.market.gap, bars["AAA"], predicted)


def test_a_direction_is_a_logistic_fits_chance_inside_the_interval_of_no_change(tmp_path):
    config, bars = market(tmp_path, follows=1.5, predict="direction")
    results, close, x = analyze(config), bars["AAA"].Close, features(bars)
    fit = sm.Logit((close.diff().shift(-1) > 0)[x.index[:-1]], x[:-1]).fit(disp=False)
    assert results.forecast.probability_up == approx(fit.predict(x[-1:]).item(), rel=1e-4)
    assert results.forecast.value == close.iloc[-1]
    chance = results.predictions.set_index("time")["full probability"]
    assert_conformal(results.forecast, close, close.shift()[chance.index])
    assert_gap(results.market.gap, bars["AAA"], chance - 0.5)


def test_a_level_is_forecast_inside_a_conformal_interval(tmp_path):
    config, bars = market(tmp_path, follows=0, predict="level")
    # A price that falls back to its usual level is one that levels can forecast.
    noise = np.random.default_rng(4).normal(0, 0.01, len(bars["AAA"]))
    bars["AAA"] = walk(bars["AAA"].index, 3, np.diff(noise, prepend=0), overnight=0.6)
    write_prices(tmp_path / "prices", bars)
    results, close = analyze(config), bars["AAA"].Close
    # A row of levels is dated by the close that it starts from.
    predicted = results.predictions.set_index("time").full.reindex(close.index).shift().dropna()
    prices = pd.concat([bars["AAA"].drop(columns="Close"), bars["LEAD"]], axis=1)
    x = sm.add_constant(prices.to_numpy())
    fit = sm.OLS(close.to_numpy()[2:], x[1:-1]).fit()
    assert results.forecast.value == approx(fit.predict(x[-1:]).item())
    assert_conformal(results.forecast, close, predicted)
    assert_gap(results.market.gap, bars["AAA"], (predicted / close.shift() - 1).dropna())


@pytest.mark.parametrize("horizon", [1, 5])
def test_without_skill_the_interval_and_the_baseline_rest_on_no_change(tmp_path, horizon):
    config, bars = market(tmp_path, follows=0, horizon=horizon)
    results, close = analyze(config), bars["AAA"].Close
    assert results.forecast.value == close.iloc[-1]
    assert_conformal(
        results.forecast, close, close.shift(horizon)[results.predictions.time], horizon
    )
    moves = 100 * close.pct_change(horizon)[held_out(results).time]
    assert results.baseline.test["rmse"] == approx(np.sqrt(np.mean(moves**2)))


def test_returns_that_overlap_are_compared_in_windows_of_three_horizons_less_two(tmp_path):
    results = analyze(market(tmp_path, follows=0.5, horizon=10)[0])
    own, other = squared_errors(held_out(results), "full", "baseline")
    difference = results.methods["full"].versus_baseline
    assert_paired_test(difference, own, other, *newey_west(other - own, 28))


@pytest.mark.parametrize("predict", ["return", "direction"])
def test_the_track_record_sums_up_the_ledger(tmp_path, predict):
    config, bars = market(tmp_path, follows=1.5, predict=predict)
    assert execute(["daily", str(config), "--now", NOW, "--backfill", "10"]) == 0
    rows = pd.read_csv(tmp_path / "reports/ledger.csv", index_col="for", parse_dates=True)[:-1]
    close = bars["AAA"].Close[rows.index]
    rises = rows.value > rows.base if predict == "return" else rows.probability_up > 0.5
    expected = {
        "forecasts": 10,
        "error": 100 * np.sqrt(np.mean(((close - rows.value) / rows.base) ** 2)),
        "no_change_error": 100 * np.sqrt(np.mean((close / rows.base - 1) ** 2)),
        "calls": 10,
        "hits": np.sum(rises == (close > rows.base)),
        "covered": close.between(rows.low, rows.high).sum(),
    }
    assert 5 < expected["hits"] < 10 and expected["covered"] < 10
    track = report.load(tmp_path / "reports/2024-09-23/results.json").market.track
    assert dict(track["backfilled"]) == approx(expected)
