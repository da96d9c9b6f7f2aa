"""A vendor's error leaves the forecast as it was and is named. A real crash stays."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from report.errors import UserError
from tests.market_support import dataset, sessions, walk, write_prices

PRICES = ["Open", "High", "Low", "Close"]
NOW = "2024-09-23T08:00-04:00"


def clean(seed=0, ticker="X"):
    bars = walk(sessions(ticker, "2023-09-01", "2024-09-20"), seed)
    volume = np.random.default_rng(seed).uniform(800_000, 1_300_000, len(bars)).round()
    return bars.assign(**{"Adj Close": bars["Close"], "Volume": volume})


@pytest.fixture
def study(tmp_path):
    def study(bars, ticker="X"):
        return dataset(NOW, target=ticker, prices=write_prices(tmp_path, {ticker: bars}))

    return study


def noticed(quoted):
    return {(notice.code, pd.Timestamp(notice.session)) for notice in quoted.market.notices}


def scaled(bars, rows, columns, factor):
    bars = bars.copy()
    bars.loc[bars.index[rows], columns] *= factor
    return bars


@pytest.mark.parametrize("seed", range(24))
def test_prices_in_another_unit_are_restored(study, seed):
    random, bars = np.random.default_rng(seed), clean(seed)
    columns = [[*PRICES, "Adj Close"], PRICES, ["Close"], ["Open", "Low"]][seed % 4]
    rows = [[-1], [-4, -3], [0], random.choice(len(bars), 5, replace=False)][seed // 4 % 4]
    true, found = study(bars), study(scaled(bars, rows, columns, random.choice([0.01, 100, 1000])))
    assert found.moves.to_numpy() == approx(true.moves.to_numpy())
    assert found.dataset.upcoming.to_numpy() == approx(true.dataset.upcoming.to_numpy())
    assert found.market.quotes[0].close == approx(bars["Close"].iloc[-1])
    assert noticed(found) == {("unit", day) for day in bars.index[rows]}


def test_a_unit_that_changed_for_good_is_todays(study):
    bars = clean()
    found = study(scaled(bars, slice(None, -80), [*PRICES, "Adj Close"], 100))
    assert found.volatility == approx(study(bars).volatility)
    assert found.market.quotes[0].close == bars["Close"].iloc[-1]
    assert [(n.code, n.is_warning) for n in found.market.notices] == [("unit", False)]


@pytest.mark.parametrize("ratio", [2, 4, 20, 100, 0.1])
@pytest.mark.parametrize("ago", [1, 9, 150])
def test_a_split_that_the_adjusted_close_missed_is_no_return(study, ratio, ago):
    bars = clean()
    quoted = scaled(bars, slice(None, -ago), [*PRICES, "Adj Close"], ratio)
    quoted["Volume"] = bars["Volume"] * bars["Close"] / quoted["Close"]
    found = study(quoted)
    assert found.moves["change"].to_numpy() == approx(study(bars).moves["change"].to_numpy())
    assert found.market.quotes[0].close == bars["Close"].iloc[-1]
    assert noticed(found) == {("split", bars.index[-ago])}


@pytest.mark.parametrize("margin", [2, -0.5])
def test_an_adjusted_close_near_or_through_zero_is_not_used(study, margin):
    bars = clean()
    found = study(bars.assign(**{"Adj Close": bars["Close"] - bars["Close"].min() + margin}))
    assert found.moves.to_numpy() == approx(study(bars).moves.to_numpy())
    assert {code for code, _ in noticed(found)} == {"bad_adjusted"}


@pytest.mark.parametrize("factor", [0.03, 0.1, 0.5, 1.4, 7, 10, 5000])
@pytest.mark.parametrize(
    "columns", [[*PRICES, "Adj Close"], ["Close", "Adj Close"], ["Close"], ["Adj Close"], ["High"]]
)
def test_no_single_wrong_bar_moves_the_interval(study, factor, columns):
    bars = clean()
    found, true = study(scaled(bars, [-3], columns, factor)), study(bars)
    assert found.volatility == approx(true.volatility, rel=0.1)
    assert found.moves["change"].abs().max() <= true.moves["change"].abs().max() + 1e-9
    if "Close" in columns:
        assert noticed(found) == {("bad_bar", bars.index[-3])}


@pytest.mark.parametrize("factor", [5000, 10, 0.1])
def test_an_impossible_last_bar_is_left_out(study, factor):
    bars = clean()
    found = study(scaled(bars, [-1], [*PRICES, "Adj Close"], factor))
    assert noticed(found) == {("bad_bar", bars.index[-1]), ("stale", bars.index[-2])}


@pytest.mark.parametrize("left", [0.5, 0.25, 0.1, 0.05, 0.01])
@pytest.mark.parametrize("ago", [1, 5])
@pytest.mark.parametrize("adjusted", [True, False])
def test_a_real_crash_stays_a_crash(study, left, ago, adjusted):
    bars = scaled(clean(), slice(-ago, None), [*PRICES, "Adj Close"], left)
    bars = scaled(scaled(bars, [-ago], ["Volume"], 80), [-ago], ["High"], 1.3)
    found = study(bars if adjusted else bars.drop(columns="Adj Close"))
    assert found.moves["change"].min() == approx(100 * (left - 1), abs=2)
    assert found.volatility > 10 and not found.market.notices


def test_a_real_crash_that_is_won_back_the_next_day_stays_too(study):
    bars = scaled(clean(), [-5], ["Low", "Close", "Adj Close"], 0.6)
    found = study(scaled(bars, [-5], ["Volume"], 10))
    assert found.moves["change"].min() == approx(-40, abs=2) and not found.market.notices


def test_a_rise_by_a_factor_widens_the_interval_as_a_fall_by_it_does(study):
    def after(factor):
        bars = scaled(clean(), slice(-5, None), [*PRICES, "Adj Close"], factor)
        return study(scaled(scaled(bars, [-5], ["Volume"], 80), [-5], ["High"], 1.3)).volatility

    assert after(3.4) == approx(after(1 / 3.4), rel=0.03)


def test_a_long_hole_is_not_one_sessions_move(study):
    bars = scaled(clean(), slice(-40, None), [*PRICES, "Adj Close"], 1.15)
    assert study(bars.drop(bars.index[-70:-5])).volatility < 1.5 * study(clean()).volatility


def test_yahoos_bars_are_repaired_too_and_a_side_ticker_is_named(yahoo):
    bars = clean()
    yahoo.replies = {"X": bars, "Y": clean(1)}
    true = dataset(NOW, target="X", tickers="Y")
    yahoo.replies["X"] = scaled(bars, slice(None, -9), [*PRICES, "Adj Close"], 4)
    yahoo.replies["Y"] = scaled(clean(1), [-2], [*PRICES, "Adj Close"], 0.01)
    found = dataset(NOW, target="X", tickers="Y")
    pd.testing.assert_frame_equal(found.dataset.frame, true.dataset.frame)
    notices = found.market.notices
    assert [(notice.ticker, notice.code) for notice in notices] == [("X", "split"), ("Y", "unit")]


@pytest.mark.parametrize(("step", "kind"), [("W-MON", "weekly"), ("MS", "monthly")])
@pytest.mark.parametrize("ticker", ["X", "Y"])
def test_bars_that_are_not_daily(tmp_path, step, kind, ticker):
    bars = {
        "X": clean(),
        "Y": clean(1),
        ticker: walk(pd.date_range("2015", "2024-09", freq=step), 0),
    }
    with pytest.raises(UserError, match=f"bars of {ticker} are {kind}"):
        dataset(NOW, target="X", tickers="Y", prices=write_prices(tmp_path, bars))


def test_unix_times_are_dated_at_the_exchange(tmp_path, study):
    bars = clean(ticker="X.AX")
    opens = (bars.index + pd.Timedelta(hours=10)).tz_localize("Australia/Sydney").as_unit("s")
    true = study(bars, "X.AX")
    bars.set_axis(opens.asi8).to_csv(tmp_path / "X.AX.csv", index_label="time")
    assert dataset(NOW, target="X.AX", prices=tmp_path).moves.equals(true.moves)


@pytest.mark.slow
def test_real_prices_need_no_repair(data):
    for path in (data / "prices").glob("*.csv"):
        found = dataset("2027-01-01T00:00Z", target=path.stem, prices=path.parent, years=30)
        assert not [notice for notice in found.market.notices if notice.is_repair], path.stem


def test_a_collapse_within_the_day_is_no_change_of_unit(study):
    bars = scaled(scaled(clean(), [-1], ["Low", "Close", "Adj Close"], 0.011), [-1], ["Volume"], 8)
    found = study(bars)
    assert found.market.quotes[0].close == bars["Close"].iloc[-1] and not found.market.notices


def test_a_recorded_split_of_one_for_a_hundred_is_no_change_of_unit(study):
    bars = scaled(scaled(clean(), slice(None, -5), PRICES, 0.01), slice(-5, None), ["Volume"], 0.25)
    found = study(bars)
    assert found.market.quotes[0].close == bars["Close"].iloc[-1]
    assert noticed(found) == {("split", bars.index[-5])}


def test_unsound_adjusted_closes_still_tell_their_splits(study):
    bars = scaled(scaled(clean(), slice(None, -9), PRICES, 2), [-9], ["Volume"], 20)
    found = study(scaled(bars, [20], ["Adj Close"], -0.001))
    assert found.volatility == approx(study(clean()).volatility)


def test_a_split_on_a_busy_day_is_known_by_its_calm_range(study):
    bars = scaled(scaled(clean(), slice(None, -2), [*PRICES, "Adj Close"], 4), [-2], ["Volume"], 25)
    assert noticed(study(bars)) == {("split", bars.index[-2])}


def test_the_fall_after_a_real_spike_is_no_split(study):
    bars = scaled(scaled(clean(), [-5], [*PRICES, "Adj Close"], 3), [-5], ["Volume"], 20)
    assert not study(bars).market.notices


def test_a_typo_among_closes_alone_is_left_out(study):
    bars = scaled(clean(), [-3], ["Close"], 0.6)[["Close"]]
    assert noticed(study(bars)) == {("bad_bar", bars.index[-3])}
