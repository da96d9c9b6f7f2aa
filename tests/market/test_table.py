"""A row holds only what was final when its report would have been issued."""

import os
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from report.config.load import bundled_configs, load_config
from report.errors import ReportError, UserError
from report.market.prices.sessions import load_exchange
from report.market.prices.symbols import calendar_name
from report.market.table import load_table
from tests.market_support import MORNING, dataset, made_up_market, sessions, walk, write_prices


@pytest.fixture
def bars():
    return made_up_market()


@pytest.fixture
def table(tmp_path, bars):
    def table(now=MORNING, **market):
        prices = write_prices(tmp_path, bars)
        return dataset(
            now, **{"target": "AAA.KS", "tickers": "^KS11,SPY", "prices": prices} | market
        )

    return table


def change(bars, first, last):
    return pytest.approx(100 * (bars["Close"][f"2024-{last}"] / bars["Close"][f"2024-{first}"] - 1))


def notices(made):
    return [(one.code, one.ticker, str(one.session)) for one in made.market.notices]


def test_before_the_open_a_row_has_last_nights_new_york_close(table, bars):
    made = table()
    row = made.dataset.frame.set_index("Date").loc["2024-09-11"]
    assert row["AAA.KS next return"] == change(bars["AAA.KS"], "09-10", "09-11")
    assert row["SPY return"] == change(bars["SPY"], "09-09", "09-10")
    assert row["SPY return lag 1"] == change(bars["SPY"], "09-06", "09-09")
    assert row["^KS11 return"] == change(bars["^KS11"], "09-09", "09-10")
    assert made.dataset.upcoming["SPY return"][0] == change(bars["SPY"], "09-19", "09-20")
    assert (made.session, notices(made)) == (date(2024, 9, 23), [])


@pytest.mark.parametrize(
    ("now", "when"), [("2024-09-20T16:00+09:00", None), (MORNING, "after-close")]
)
def test_after_the_close_it_has_not(table, bars, now, when):
    made = table(now, when=when)
    row = made.dataset.frame.set_index("Date").loc["2024-09-11"]
    assert row["SPY return"] == change(bars["SPY"], "09-06", "09-09")
    assert made.dataset.upcoming["SPY return"][0] == change(bars["SPY"], "09-18", "09-19")
    assert (made.market.when, notices(made)) == ("after-close", [])


def test_a_report_issued_before_new_york_closes_learns_from_such_reports(table, bars):
    row = table("2024-09-23T03:00+09:00").dataset.frame.set_index("Date").loc["2024-09-11"]
    assert row["SPY return"] == change(bars["SPY"], "09-06", "09-09")


def test_a_bar_still_to_come_is_named(table):
    made = table("2024-09-20T18:00+09:00", when="before-open")
    assert notices(made) == [("pending", "SPY", "2024-09-19")]
    assert made.dataset.upcoming["SPY return"][0] == 0


def test_holidays_invent_no_row_and_lose_no_news(table, bars):
    frame = table().dataset.frame.set_index("Date")
    assert frame["2024-09-13":"2024-09-19"].index.day.tolist() == [13, 19]
    assert frame.loc["2024-09-19", "SPY return"] == change(bars["SPY"], "09-12", "09-18")
    assert frame.loc["2024-09-03", ["SPY return", "SPY gap"]].tolist() == [0, 0]  # Labor Day


def test_the_unfinished_session_is_the_one_forecast(table):
    made = table("2024-09-23T15:00+09:00")
    assert made.session == date(2024, 9, 23)
    pd.testing.assert_frame_equal(made.dataset.upcoming, table().dataset.upcoming)


def test_an_end_in_the_past_is_reported_as_on_the_next_morning(table):
    made = table("2026-03-01T12:00+00:00", end="2024-09-20")
    pd.testing.assert_frame_equal(made.dataset.frame, table().dataset.frame)
    pd.testing.assert_frame_equal(made.dataset.upcoming, table().dataset.upcoming)
    assert (made.session, notices(made)) == (date(2024, 9, 23), [])


@pytest.mark.parametrize("seed", range(8))
def test_bars_that_were_not_final_change_nothing_and_history_is_as_today(tmp_path, seed):
    random = np.random.default_rng(seed)
    tickers = ["AAA.KS", "SPY", "^GDAXI", "KRW=X", "CL=F", "BTC-USD", "^KS11"]
    target = tickers[seed % len(tickers)]
    bars = {one: walk(sessions(one, "2024-01-02"), at) for at, one in enumerate(tickers)}
    exchange = load_exchange(calendar_name(target), 2018, 2027)
    session = bars[target].index[random.integers(100, 200)].date()
    last = exchange.latest(session - timedelta(days=1))
    when = str(random.choice(["before-open", "after-close"]))
    now = max(exchange.final(last), exchange.open(session) - timedelta(minutes=30))
    market = {"target": target, "tickers": tickers, "when": when}

    def over(ticker):
        own = load_exchange(calendar_name(ticker), 2018, 2027)
        return bars[ticker][[own.close(day.date()) < now for day in bars[ticker].index]]

    whole = write_prices(tmp_path / "whole", bars)
    cut = write_prices(tmp_path / "cut", {ticker: over(ticker) for ticker in tickers})
    one, other = (dataset(now.isoformat(), prices=folder, **market) for folder in (whole, cut))
    pd.testing.assert_frame_equal(one.dataset.frame, other.dataset.frame, check_exact=True)
    assert one.market == other.market
    later = dataset("2025-01-05T00:00Z", prices=whole, **market).dataset.frame.set_index("Date")
    today = one.dataset.upcoming.iloc[0]
    assert later.loc[str(session), today.index].tolist() == pytest.approx(today.tolist())


def test_no_row_spans_a_missing_bar(table, bars):
    bars["AAA.KS"] = bars["AAA.KS"].drop(pd.Timestamp("2024-09-11"))
    assert table().dataset.frame.set_index("Date")[
        "2024-09-10":"2024-09-13"
    ].index.day.tolist() == [10, 13]


def test_a_lagging_ticker_is_named(table, bars):
    bars["SPY"], bars["^KS11"] = bars["SPY"][:"2024-09-18"], bars["^KS11"][:"2023-12-28"]
    made = table()
    assert notices(made) == [("lagging", "^KS11", "2023-12-28"), ("lagging", "SPY", "2024-09-18")]
    assert made.dataset.upcoming["^KS11 return"].isna().all()


@pytest.mark.parametrize("late", [["AAA.KS"], ["AAA.KS", "^KS11"], ["AAA.KS", "^KS11", "SPY"]])
def test_a_whole_exchanges_late_prices_are_stale_and_no_closure(table, bars, late):
    bars |= {ticker: bars[ticker][:"2024-09-19"] for ticker in late}
    made = table()
    assert (notices(made)[0][0], made.session) == ("stale", date(2024, 9, 20))


@pytest.mark.parametrize(("saved", "last"), [("14:00", 19), ("15:35", 20)])
def test_a_file_saved_during_a_session_lacks_that_close(tmp_path, bars, saved, last):
    prices = write_prices(tmp_path, {"AAA.KS": bars["AAA.KS"][:"2024-09-20"]})
    moment = datetime.fromisoformat(f"2024-09-20T{saved}+09:00").timestamp()
    os.utime(prices / "AAA.KS.csv", (moment, moment))
    assert dataset(target="AAA.KS", prices=prices).market.quotes[0].session.day == last


def test_a_coin_under_a_plain_name_closes_after_new_york(table, bars):
    bars["BTC"] = walk(sessions("BTC-USD"), 6)
    row = table(target="SPY", tickers="BTC", when="after-close").dataset.frame.set_index("Date")
    assert row.loc["2024-09-12", "BTC return"] == change(bars["BTC"], "09-09", "09-10")
    assert table("2024-09-21T12:00Z", target="BTC").session == date(2024, 9, 21)


def test_a_closure_can_be_declared(table, bars):
    bars["AAA.KS"] = bars["AAA.KS"][:"2024-09-19"]
    made = table(tickers="SPY", closed=["2024-09-20"])
    assert (notices(made), made.session) == ([], date(2024, 9, 23))


def test_constitution_day_2026_is_no_session(tmp_path):
    seoul, spy = pd.bdate_range("2026-04-01", "2026-07-16"), sessions("SPY", end="2026-07-17")
    prices = write_prices(tmp_path, {"AAA.KS": walk(seoul, 0), "SPY": walk(spy, 1)})
    made = dataset("2026-07-20T07:30+09:00", target="AAA.KS", tickers="SPY", prices=prices)
    assert (notices(made), made.session) == ([], date(2026, 7, 20))


def test_a_korean_share_under_a_plain_name_is_not_told_its_own_day(table, bars):
    bars["samsung"] = bars["AAA.KS"]
    made = table("2024-09-23T12:00Z", target="samsung")
    row = made.dataset.frame.set_index("Date").loc["2024-09-11"]
    assert row["^KS11 return"] == change(bars["^KS11"], "09-09", "09-10")
    assert notices(made)[0][:2] == ("calendar", "samsung")
    assert notices(table(target="samsung", exchanges={"samsung": "XKRX"})) == []


def test_a_horizon_and_a_direction(table, bars):
    made = table(horizon=3)
    assert made.dataset.frame.iloc[-1, -1] == change(bars["AAA.KS"], "09-12", "09-20")
    assert (made.session, made.dataset.horizon) == (date(2024, 9, 25), 3)
    direction = table(horizon=3, predict="direction").dataset.frame["AAA.KS 3-session direction"]
    assert (direction == "up").tolist() == (made.dataset.frame[made.target] > 0).tolist()


def test_too_little_history(table):
    with pytest.raises(UserError, match="usable sessions from 2024-09-02"):
        table(start="2024-09-02")
    with pytest.raises(UserError, match="no prices up to 2020-01-01"):
        table(end="2020-01-01")


def test_a_negative_price_has_no_return(data):
    oil = {"target": "CL=F", "prices": data / "prices"}
    frame = dataset("2020-05-01T12:00Z", **oil).dataset.frame.set_index("Date")
    assert frame["2020-04-17":"2020-04-22"].index.day.tolist() == [17, 22]
    assert frame["CL=F next return"].abs().max() < 40
    with pytest.raises(ReportError, match=r"closed at -37\.63 on 2020-04-20"):
        dataset("2020-04-21T12:00Z", **oil)


def test_a_currencys_stale_close_is_not_forecast_from_the_day_it_missed(data):
    made = dataset(target="KRW=X", tickers="^KS11,SPY,^GDAXI", prices=data / "prices")
    returns = made.dataset.frame.filter(regex=" return$")
    assert returns.drop(columns=made.target).corrwith(returns.iloc[:, -1]).abs().max() < 0.15


def test_the_posts_table_is_reproduced(data):
    config = load_config(bundled_configs()["samsung_as_posted"], {"market.prices": data / "prices"})
    made = load_table(config, datetime.fromisoformat(MORNING)).dataset.frame
    posted = pd.read_csv(data / "tables" / "samsung_next_close.csv", parse_dates=["Date"])
    pd.testing.assert_frame_equal(made, posted)


@pytest.mark.parametrize("ticker", ["005930.KS", "SPY", "^GDAXI", "CL=F", "KRW=X", "BTC-USD"])
def test_the_calendar_of_a_symbol_fits_its_real_bars(data, ticker):
    made = dataset("2024-12-20T12:00Z", target=ticker, prices=data / "prices")
    expected = sessions(ticker, made.dataset.frame["Date"].min(), made.dataset.frame["Date"].max())
    assert [code for code, *_ in notices(made)] == ["snapshot"] * (ticker == "KRW=X")
    assert len(expected.symmetric_difference(made.dataset.frame["Date"])) < 0.01 * len(expected)


@pytest.mark.slow
def test_every_calendar_that_a_symbol_can_name_is_built():
    from report.market.prices.symbols import _INDICES, _SUFFIXES

    for name in {*_INDICES, *_SUFFIXES}:
        exchange = load_exchange(name, 2021, 2028)
        day = exchange.after(date(2024, 6, 3))
        assert timedelta(hours=2) < exchange.close(day) - exchange.open(day) < timedelta(hours=24)
