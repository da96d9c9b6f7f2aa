import sqlite3
from contextlib import closing
from datetime import date, datetime

import pandas as pd
import pytest

from report.config.reading import ReadOptions
from report.errors import UserError
from report.market.prices.bars import days
from report.market.prices.prices import Prices
from report.market.prices.timing import Calendars
from tests.market_support import NOT_FOUND, market_config, sessions, walk

TICKER = "AAA.KS"


@pytest.fixture
def bars():
    return walk(sessions(TICKER, "2024-01-02", "2024-09-30"), 0)


@pytest.fixture
def refresh(yahoo, tmp_path):
    def refresh(now, reply, start=date(2024, 1, 1)):
        yahoo.replies[TICKER] = reply
        yahoo.requests.clear()
        options = market_config(target=TICKER, store=tmp_path / "store.sqlite").market
        prices = Prices(Calendars(), datetime.fromisoformat(f"2024-{now}+09:00"), start)
        return prices.bars(TICKER, options, ReadOptions()), prices.failures.get(TICKER)

    return refresh


def test_only_the_last_days_are_asked_for_and_only_when_a_bar_is_due(refresh, yahoo, bars):
    refresh("09-20T07:00", bars)
    got, _ = refresh("09-23T07:00", bars)
    assert got["close"].tolist() == bars[:"2024-09-20"]["Close"].tolist()
    ((_, first),) = yahoo.requests
    assert pd.Timestamp(first, unit="s") > pd.Timestamp("2024-08-20")
    refresh("09-23T08:00", bars)
    assert yahoo.requests == []


def test_an_unfinished_bar_is_not_stored(refresh, bars):
    midday = bars[:"2024-09-20"].copy()
    midday.iloc[-1] *= 1.05
    assert days(refresh("09-20T12:00", midday)[0])[-1] == date(2024, 9, 19)
    assert refresh("09-20T18:00", bars)[0]["close"].iloc[-1] == bars["Close"]["2024-09-20"]


def test_a_split_rewrites_the_whole_history(refresh, bars):
    refresh("09-20T07:00", bars)
    refresh("09-23T07:00", bars / 4)
    got, _ = refresh("09-23T08:00", None)
    assert got["close"].tolist() == (bars[:"2024-09-20"]["Close"] / 4).tolist()


def test_a_small_dividend_rewrites_the_adjusted_closes(refresh, bars):
    refresh("09-20T07:00", bars)
    bars["Adj Close"] = bars["Close"].mask(bars.index < "2024-09-20", bars["Close"] * 0.9999)
    assert refresh("09-23T07:00", bars)[0]["adjusted"].iloc[0] == bars["Adj Close"].iloc[0]


def test_a_missing_bar_is_filled_in_when_it_arrives_and_kept_when_it_vanishes(refresh, bars):
    holed = bars.drop(pd.Timestamp("2024-09-11"))
    assert date(2024, 9, 11) not in days(refresh("09-13T07:00", holed)[0])
    assert date(2024, 9, 11) in days(refresh("09-19T07:00", bars)[0])
    assert date(2024, 9, 11) in days(refresh("09-20T07:00", holed)[0])


def test_a_longer_history_is_fetched_when_it_is_wanted(refresh, bars):
    short, _ = refresh("09-20T07:00", bars, start=date(2024, 8, 1))
    assert len(short) < len(refresh("09-20T07:00", bars)[0]) == len(bars[:"2024-09-19"])


@pytest.mark.parametrize(
    "failure",
    [
        None,
        (429, ""),
        (500, "<html>"),
        (404, {"chart": {"result": None, "error": NOT_FOUND}}),
        "cut",
    ],
)
def test_a_failure_loses_nothing_and_the_next_run_recovers(refresh, bars, failure):
    before, _ = refresh("09-20T07:00", bars)
    during, error = refresh("09-23T07:00", bars["2024-09-10":] / 2 if failure == "cut" else failure)
    pd.testing.assert_frame_equal(during, before)
    assert error.exit_code == 1
    after, error = refresh("09-23T07:00", bars)
    assert (days(after)[-1], error) == (date(2024, 9, 20), None)


def test_a_newer_store_is_refused_and_left_alone(refresh, bars, tmp_path):
    with closing(sqlite3.connect(tmp_path / "store.sqlite")) as db:
        db.execute("PRAGMA user_version = 2")
    before = (tmp_path / "store.sqlite").read_bytes()
    with pytest.raises(UserError, match=r"format 2.*Upgrade"):
        refresh("09-20T07:00", bars)
    assert (tmp_path / "store.sqlite").read_bytes() == before
