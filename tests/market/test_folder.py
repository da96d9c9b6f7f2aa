import shutil
from datetime import date

import numpy as np
import pandas as pd
import pytest

from report.config.reading import ReadOptions
from report.errors import UserError
from report.market.prices.bars import comparable, days
from report.market.prices.folder import read_bars
from report.market.prices.repair import repair
from tests.market_support import market_config, sessions, walk, write_prices


def read(folder, ticker="X"):
    return repair(read_bars(folder, ticker, ReadOptions(), None), ticker).bars


@pytest.mark.parametrize(
    ("name", "day", "expected"),
    [
        ("investing_en", "2022-07-07", [20557.9, 20584.2, 20282.7, 20306.8, 91820]),
        ("investing_ko", "2023-05-04", [2494.82, 2502.14, 2486.09, 2500.94, 797870]),
        ("krx_site_cp949_data_5209_20240829", "2024-08-29", [73600, 74700, 73500, 74100, 10439748]),
        ("nasdaq_com", "2020-02-28", [257.26, 278.41, 256.37, 273.36, 106721200]),
        ("yahoo_download_null_rows", "2015-12-03", [25900, 25940, 25720, 25800, 8334750]),
        ("yfinance_history_tz", "2019-06-13", [23.53, 23.89, 23.49, 23.69, 166900]),
        ("fred_DEXKOUS", "2014-02-10", [np.nan, np.nan, np.nan, 1072.3, np.nan]),
    ],
)
def test_real_exports(data, tmp_path, name, day, expected):
    shutil.copy(data / "exports" / f"{name}.csv", tmp_path / "X.csv")
    bars = read(tmp_path)
    got = bars.loc[day, ["open", "high", "low", "close", "volume"]]
    assert got.tolist() == pytest.approx(expected, nan_ok=True)
    assert bars.index.is_monotonic_increasing
    # One file's adjusted closes are out by a factor of 100 in its early rows.
    assert comparable(bars, dividends=True)["close"].pct_change().abs().max() < 0.3


def test_stacked_headers_under_another_name(data):
    bars = read(data / "prices", "CL=F")
    assert bars.loc["2020-04-20", "close"] == pytest.approx(-37.63)
    assert bars.loc["2015-01-02", "open"] == pytest.approx(53.76)


def test_dates_with_an_offset_keep_their_local_day(tmp_path):
    rows = [f"2024-09-0{day} 00:00:00+09:00,{day}" for day in (2, 3, 4)]
    (tmp_path / "X.csv").write_text("\n".join(["Date,Close", *rows]))
    assert days(read(tmp_path)) == [date(2024, 9, day) for day in (2, 3, 4)]


@pytest.mark.parametrize("ratio", [2, 50, 0.1])
@pytest.mark.parametrize("adjusted", [False, True])
def test_a_split_left_in_the_closes_is_no_return(tmp_path, ratio, adjusted):
    true = walk(sessions("X", "2024-01-02", "2024-03-01"), 0)
    quoted = true.copy()
    quoted.iloc[:20] *= ratio
    if adjusted:
        quoted["Adj Close"] = true["Close"]
    restated = comparable(read(write_prices(tmp_path, {"X": quoted})), dividends=False)
    assert restated["close"].tolist() == pytest.approx(true["Close"].tolist())


@pytest.mark.parametrize(
    ("factor", "volume", "low", "split"),
    [
        (0.5, 2, 1, True),
        (2 / 3, 1.5, 1, True),
        (0.022, 200, 0.9, True),
        (0.6, 1, 1, False),
        (0.52, None, 1, False),
        (2 / 3, None, 1, False),
        (0.5, 15, 1, False),
        (0.5, None, 0.85, False),
        (0.2, 40, 0.85, False),
        (2, 20, 1, False),
    ],
)
def test_a_crash_or_a_takeover_is_told_from_a_split(tmp_path, factor, volume, low, split):
    bars = walk(sessions("X", "2024-01-02", "2024-03-01"), 0)
    bars.iloc[20:] *= factor
    bars.loc[bars.index[20], "Low"] *= low
    if volume:
        bars["Volume"] = np.where(np.arange(len(bars)) == 20, volume, 1) * 1000
    restated = comparable(read(write_prices(tmp_path, {"X": bars})), dividends=True)
    assert (abs(restated["close"].pct_change().iloc[20]) < 0.15) == split


def test_a_fall_past_koreas_limit_is_a_split_however_wild_the_day(tmp_path):
    bars = walk(sessions("X.KS", "2024-01-02", "2024-03-01"), 0)
    bars.iloc[20:] *= 1.08 / 5
    bars.loc[bars.index[20], "High"] *= 1.1
    restated = comparable(read(write_prices(tmp_path, {"X.KS": bars}), "X.KS"), dividends=True)
    assert restated["close"].pct_change().iloc[20] == pytest.approx(0.08, abs=0.03)


def test_apples_real_halving_stays(data, tmp_path):
    bars = pd.read_csv(data / "prices" / "AAPL.csv", index_col="Date")[:"2000-12-29"]
    bars.loc["2000-09-29", "Open"] = bars["Close"]["2000-09-28"] / 2
    restated = comparable(read(write_prices(tmp_path, {"X": bars})), dividends=True)
    assert restated["close"].pct_change()["2000-09-29"] == pytest.approx(-0.519, abs=0.001)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Date,Open,High\n2024-01-02,1,2\n2024-01-03,2,3\n", "no closing prices"),
        ("Open,Close\n1,2\n2,3\n", "no column of dates"),
        ("Date,Close\n2024-01-02 09:00,1\n2024-01-02 10:00,2\n", "several rows a day"),
    ],
)
def test_a_file_that_is_not_daily_prices(tmp_path, text, message):
    (tmp_path / "X.csv").write_text(text)
    with pytest.raises(UserError, match=message):
        read(tmp_path)


def test_a_missing_file_names_the_nearest(tmp_path):
    (tmp_path / "005930.KS.csv").touch()
    with pytest.raises(UserError, match=r"no 005930\.csv.*did you mean '005930\.KS'"):
        read(tmp_path, "005930")
    with pytest.raises(UserError, match="does not exist"):
        read(tmp_path / "nowhere")


@pytest.mark.parametrize("key", ["target", "tickers", "targets"])
@pytest.mark.parametrize("ticker", ["../x", "..", "/x", "a/b", "a\\b", "C:x", ".x", "a?b", "a\nb"])
def test_a_ticker_cannot_lead_out_of_its_folder(key, ticker):
    with pytest.raises(UserError, match="a ticker holds only"):
        market_config(**{"target": "SPY"} | {key: ticker})
