"""The real yfinance client, against a server on loopback."""

import json
from datetime import UTC, date, datetime

import pandas as pd
import pytest

from report.errors import ReportError, UserError
from report.market.prices.bars import comparable, days
from report.market.prices.yahoo import Yahoo
from tests.market_support import (
    MORNING,
    chart,
    dataset,
    made_up_market,
    sessions,
    walk,
    write_prices,
)

NOW = datetime.fromisoformat(MORNING)
LATER = datetime(2026, 1, 1, tzinfo=UTC)
START = date(2015, 1, 1)


def recorded(data, name):
    reply = json.loads((data / "yahoo" / name).read_text())
    return reply["response"]["bodyJson"] if "response" in reply else reply


@pytest.fixture
def bars():
    return walk(sessions("AAA.KS", "2024-08-01", "2024-09-20"), 0)


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("chart_AAPL.json", 127, date(2025, 4, 30)),
        ("chart_INRX_with_null.json", 3, date(2017, 7, 10)),
        ("recorded_EURUSD.json", 3, date(2020, 1, 1)),
        ("recorded_MSFT_dividends.json", 252, date(2021, 2, 1)),
        ("recorded_NVDA_split.json", 252, date(2021, 2, 1)),
        ("recorded_fund_0P0000XTS7.json", 2, date(2024, 9, 12)),
    ],
)
def test_recorded_replies_give_their_closes_on_local_dates(yahoo, data, name, count, first):
    yahoo.replies["X"] = reply = recorded(data, name)
    got = Yahoo().fetch("X", START, LATER)
    closes = reply["chart"]["result"][0]["indicators"]["quote"][0]["close"]
    assert got["close"].tolist() == [close for close in closes if close is not None]
    assert (len(got), days(got)[0]) == (count, first)


def test_a_dividend_is_no_fall_and_the_last_close_stays_as_quoted(yahoo, data):
    yahoo.replies["MSFT"] = recorded(data, "recorded_MSFT_dividends.json")
    got = Yahoo().fetch("MSFT", START, LATER)
    restated = comparable(got, dividends=True)["close"]
    assert restated.iloc[-1] == got["close"].iloc[-1]
    pd.testing.assert_series_equal(
        restated.pct_change(), got["adjusted"].pct_change(), check_names=False
    )


def test_an_unknown_ticker_is_the_users_to_fix(yahoo, data):
    yahoo.replies["NOPE"] = (404, recorded(data, "error_404_not_found.json"))
    with pytest.raises(UserError, match="does not know the ticker 'NOPE'"):
        Yahoo().fetch("NOPE", START, NOW)


def test_a_rate_limit_is_not_retried_and_stops_the_other_tickers(yahoo, bars):
    yahoo.replies = {"AAA.KS": (429, "Too Many Requests"), "BBB.KS": bars}
    client = Yahoo()
    for ticker in yahoo.replies:
        with pytest.raises(ReportError, match="rate limit") as caught:
            client.fetch(ticker, START, NOW)
        assert caught.value.exit_code == 1
    assert [ticker for ticker, _ in yahoo.requests] == ["AAA.KS"] * 2  # yfinance itself asks twice


SERVER_ERROR = {"chart": {"result": None, "error": {"code": "Internal", "description": "Oops"}}}


@pytest.mark.parametrize(
    "reply", [None, (200, ""), (500, "<html>"), (200, "Will be right back"), (500, SERVER_ERROR)]
)
def test_an_outage_is_not_called_an_unknown_ticker(yahoo, reply):
    yahoo.replies["AAA.KS"] = reply
    with pytest.raises(ReportError, match=r"down or cannot be reached|an outage") as caught:
        Yahoo().fetch("AAA.KS", START, NOW)
    assert caught.value.exit_code == 1


def test_a_ticker_that_was_known_is_not_called_delisted(yahoo, bars):
    yahoo.replies["AAA.KS"] = bars
    Yahoo().fetch("AAA.KS", START, NOW)
    del yahoo.replies["AAA.KS"]
    with pytest.raises(ReportError, match="sent no prices") as caught:
        Yahoo().fetch("AAA.KS", START, NOW)
    assert caught.value.exit_code == 1


def test_a_retry_is_a_new_request_after_a_longer_pause(yahoo, bars, monkeypatch):
    pauses = []
    monkeypatch.setattr("report.market.prices.yahoo.sleep", pauses.append)
    yahoo.replies["RETRY.KS"] = [(500, "<html>")] * 4 + [bars]
    assert len(Yahoo().fetch("RETRY.KS", START, NOW)) == len(bars)
    assert 0 == pauses[0] < pauses[1] < pauses[2]


def test_a_long_list_gives_up_on_an_outage(yahoo):
    yahoo.replies = {f"T{number}": None for number in range(6)}
    client = Yahoo()
    for ticker in yahoo.replies:
        with pytest.raises(ReportError, match="down"):
            client.fetch(ticker, START, NOW)
    assert {ticker for ticker, _ in yahoo.requests} == {"T0", "T1", "T2"}


def test_nothing_but_nulls_is_no_prices(yahoo, bars):
    yahoo.replies["AAA.KS"] = bars * float("nan")
    with pytest.raises(ReportError, match="sent no prices"):
        Yahoo().fetch("AAA.KS", START, NOW)


def test_null_bars_and_a_dividend_without_prices_are_not_bars(yahoo, bars):
    bars.iloc[-1] = None
    reply = chart(bars)
    holiday = int(pd.Timestamp("2024-09-17 09:00", tz="Asia/Seoul").timestamp())
    dividend = {str(holiday): {"amount": 1.0, "date": holiday}}
    reply["chart"]["result"][0]["events"] = {"dividends": dividend}
    yahoo.replies["AAA.KS"] = reply
    assert days(Yahoo().fetch("AAA.KS", START, NOW)) == days(bars)[:-1]


def test_a_late_close_that_only_yahoo_knows_of_leaves_the_bar_unfinished(yahoo, bars):
    hours = [int(pd.Timestamp(f"2024-09-20 {at}+09:00").timestamp()) for at in ("10:00", "16:30")]
    yahoo.replies["AAA.KS"] = chart(bars, period=hours)
    for time, last in (("16:00", 19), ("17:00", 20)):
        now = datetime.fromisoformat(f"2024-09-20T{time}+09:00")
        assert days(Yahoo().fetch("AAA.KS", START, now))[-1] == date(2024, 9, last)


def test_yahoo_and_a_folder_give_the_same_table(yahoo, tmp_path):
    yahoo.replies = made_up_market()
    market = {"target": "AAA.KS", "tickers": "^KS11,SPY"}
    from_files = dataset(**market, prices=write_prices(tmp_path / "prices", yahoo.replies))
    pd.testing.assert_frame_equal(dataset(**market).dataset.frame, from_files.dataset.frame)
