import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from tests.market_support import MORNING, sessions, walk

TUESDAY = "2024-09-24T07:30+09:00"


@pytest.mark.slow
def test_the_smallest_config_gives_a_dated_pdf_an_index_and_a_latest(desk):
    desk.config.write_text(
        '[market]\ntarget = "AAA.KS"\ntickers = ["^KS11", "SPY"]\nprices = "prices"\n'
        '[output]\ndir = "reports"\n'
    )
    done = subprocess.run(desk.command(), capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    pdf = (desk.reports / "2024-09-23" / "report.pdf").read_bytes()
    assert pdf.startswith(b"%PDF")
    assert (desk.reports / "latest.pdf").read_bytes() == pdf
    assert 'href="./2024-09-23/report.pdf"' in desk.text("index.html")
    forecast = desk.results()["forecast"]
    assert forecast["for"] == "2024-09-23"
    assert forecast["low"] < forecast["value"] < forecast["high"]
    assert str(desk.folder) not in desk.text("2024-09-23/results.json")


@pytest.mark.parametrize(
    ("now", "when", "reason"),
    [
        ("2024-09-17T07:30+09:00", None, "closed on 2024-09-17 for a holiday"),
        ("2026-07-17T07:30+09:00", None, "closed on 2026-07-17 for a holiday"),
        ("2024-09-21T07:30+09:00", None, "for the weekend; the next session is 2024-09-23"),
        ("2024-09-23T15:40+09:00", None, "not final until 15:50"),
        ("2024-09-23T18:00+09:00", "before-open", "for 2024-09-24 is made on that day"),
    ],
)
def test_nothing_is_due(desk, now, when, reason):
    desk.configure(market={"when": when})
    assert reason in desk.succeed(now)
    assert desk.files() == {}


def test_a_second_run_changes_nothing_and_loads_nothing_heavy(desk):
    desk.succeed()
    before = desk.files()
    timed = [sys.executable, "-X", "importtime", *desk.command()[1:]]
    done = subprocess.run(timed, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "report.market.daily.job" in loaded
    assert not loaded & {"numpy", "pandas", "sklearn", "weasyprint", "jinja2", "exchange_calendars"}
    assert "exists already" in done.stdout
    assert desk.files() == before


def test_an_evening_run_reports_on_the_next_session(desk):
    desk.succeed("2024-09-13T18:00+09:00")
    assert desk.results("2024-09-19")["market"]["when"] == "after-close"


def test_stale_prices_give_no_report_until_they_arrive(desk):
    desk.write_prices(**{"AAA.KS": desk.bars["AAA.KS"][:"2024-09-19"]})
    error = desk.fail()
    assert "AAA.KS are stale, ending on 2024-09-19" in str(error)
    assert (error.exit_code, desk.sessions()) == (1, [])
    desk.write_prices()
    desk.succeed()
    assert desk.sessions() == ["2024-09-23"]


def test_a_lagging_ticker_is_named_before_anything_else(desk):
    desk.write_prices(SPY=desk.bars["SPY"][:"2024-09-18"])
    desk.succeed()
    assert "<b>Late prices.</b> <var>SPY</var>" in desk.text().partition("<h2")[0]


def test_a_forecast_is_the_same_without_later_bars(desk):
    desk.succeed()
    with_later = desk.files()
    shutil.rmtree(desk.reports)
    desk.write_prices(**{ticker: bars[:"2024-09-20"] for ticker, bars in desk.bars.items()})
    desk.succeed()
    assert desk.files() == with_later


def test_a_forecast_is_never_rewritten(desk):
    desk.succeed()
    first, ledger = desk.results()["forecast"], desk.text("ledger.csv")
    shutil.rmtree(desk.reports / "2024-09-23")
    desk.write_prices(SPY=desk.bars["SPY"] ** 1.5)
    desk.succeed("2024-09-23T08:30+09:00")
    assert (desk.results()["forecast"], desk.text("ledger.csv")) == (first, ledger)
    db = sqlite3.connect(desk.reports / ".featreport" / "ledger.sqlite")
    with closing(db), pytest.raises(sqlite3.IntegrityError, match="never rewritten"):
        db.execute("UPDATE forecasts SET entry = ''")


@pytest.mark.parametrize("history_rewritten", [True, False])
def test_a_forecast_is_settled_across_a_split(desk, history_rewritten):
    desk.succeed()
    split = desk.bars["AAA.KS"].copy()
    split.loc[None if history_rewritten else "2024-09-23" :] /= 4
    desk.write_prices(**{"AAA.KS": split})
    desk.succeed(TUESDAY)
    close, ledger = desk.bars["AAA.KS"]["Close"]["2024-09-23"], desk.ledger()
    assert ledger["outcome"]["2024-09-23"] == pytest.approx(close)
    assert ledger["base"]["2024-09-24"] == pytest.approx(close / 4)


def test_a_corrected_close_leaves_the_next_outcome_as_quoted(desk):
    desk.succeed()
    corrected = desk.bars["AAA.KS"].copy()
    corrected.loc["2024-09-20", "Close"] *= 1.004
    desk.write_prices(**{"AAA.KS": corrected})
    desk.succeed(TUESDAY)
    assert desk.ledger()["outcome"]["2024-09-23"] == corrected["Close"]["2024-09-23"]


def test_a_coin_under_a_plain_name_needs_its_calendar(desk):
    desk.write_prices(BTC=walk(sessions("BTC-USD"), 6))
    desk.configure(market={"target": "BTC"})
    assert '{ "BTC" = "24/7" }' in str(desk.fail("2024-09-23T12:00Z"))


def test_a_session_that_never_traded_is_not_scored(desk):
    desk.succeed()
    closed = pd.Timestamp("2024-09-23")
    desk.write_prices(**{one: desk.bars[one].drop(closed) for one in ("AAA.KS", "^KS11")})
    assert "market.closed" in str(desk.fail(TUESDAY))
    desk.config.write_text(
        desk.config.read_text().replace("[market]", "[market]\nclosed = [2024-09-23]")
    )
    desk.succeed(TUESDAY)
    desk.succeed("2024-09-25T07:30+09:00")
    assert desk.ledger()["outcome"].isna().tolist() == [True, False, True]
    assert "no close that day" in desk.text("index.html")


def test_what_entered_and_left_is_told(desk):
    desk.configure(market={"tickers": ["^KS11"]})
    desk.succeed("2024-09-20T07:30+09:00")
    desk.configure()
    desk.succeed()
    changes = desk.results()["market"]["changes"]
    assert changes == {"since": "2024-09-20", "entered": ["SPY return"], "left": []}
    desk.configure(market={"tickers": ["^KS11"]})
    desk.succeed(TUESDAY)
    assert "<var>SPY return</var> left" in desk.text("2024-09-24/report.html")


def test_a_selection_is_compared_with_one_from_the_same_time_of_day(desk):
    for now in ("2024-09-19T07:30+09:00", "2024-09-19T17:00+09:00", MORNING):
        desk.succeed(now)
    assert desk.results("2024-09-20")["market"]["changes"] is None
    assert desk.results()["market"]["changes"] == {"since": "2024-09-19", "entered": [], "left": []}


def test_backfilled_forecasts_are_marked_and_equal_those_made_at_the_time(desk):
    desk.succeed("2024-09-20T07:30+09:00")
    live = desk.ledger().loc["2024-09-20"]
    shutil.rmtree(desk.reports)
    desk.succeed(backfill=3)
    ledger = desk.ledger()
    assert ledger["kind"].to_dict() == {
        "2024-09-13": "backfilled", "2024-09-19": "backfilled", "2024-09-20": "backfilled",
        "2024-09-23": "live",
    }  # fmt: skip
    numbers = ["value", "low", "high"]
    assert ledger.loc["2024-09-20", numbers].tolist() == live[numbers].tolist()
    assert desk.sessions() == ["2024-09-23"]
    assert desk.results()["market"]["track"]["backfilled"]["forecasts"] == 3


def test_a_forecast_made_after_its_outcome_is_not_live(desk):
    desk.succeed(MORNING, clock=TUESDAY)
    assert desk.ledger()["kind"].tolist() == ["backfilled"]


def test_a_horizon_is_settled_at_its_end(desk):
    desk.configure(market={"horizon": 2, "predict": "direction"})
    for day in (23, 24, 25):
        desk.succeed(f"2024-09-{day}T07:30+09:00")
    settled = desk.ledger()["outcome"].dropna().to_dict()
    assert settled == {"2024-09-24": desk.bars["AAA.KS"]["Close"]["2024-09-24"]}


def test_a_newer_ledger_is_refused_and_left_alone(desk):
    desk.succeed()
    path = desk.reports / ".featreport" / "ledger.sqlite"
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 2")
    before = path.read_bytes()
    error = desk.fail(TUESDAY)
    assert (error.exit_code, path.read_bytes()) == (2, before)
    assert "format 2" in str(error)


def test_two_configs_do_not_share_a_folder(desk):
    other = desk.configure(desk.folder / "other.toml", market={"target": "BBB.KS"})
    assert "writes to" in str(desk.fail(configs=[desk.config, other]))
    assert "its own output.dir" in str(desk.fail(configs=[other]))


def test_one_failure_does_not_stop_the_others_and_shows_in_the_exit_code(desk):
    desk.write_prices(**{"BBB.KS": desk.bars["BBB.KS"][:"2024-08-01"]})
    stale = desk.configure(desk.folder / "b.toml", market={"target": "BBB.KS"}, output={"dir": "b"})
    command = desk.command()
    command.insert(command.index("daily") + 1, str(stale))
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, desk.sessions()) == (1, ["2024-09-23"])
    assert "BBB.KS are stale" in done.stderr
    assert desk.fail(TUESDAY, configs=[desk.folder / "absent.toml", desk.config]).exit_code == 2
    assert desk.sessions() == ["2024-09-23", "2024-09-24"]


@pytest.mark.slow
def test_sixty_days_across_chuseok(desk, data):
    desk.configure(market={"target": "005930.KS", "prices": str(data / "prices")})
    days = [date(2024, 8, 20) + timedelta(days=day) for day in range(60)]
    for day in days:
        desk.succeed(f"{day}T07:30+09:00")

    close = pd.read_csv(data / "prices" / "005930.KS.csv", index_col="Date")["Close"]
    traded = close[str(days[0]) : str(days[-1])].index.tolist()
    ledger = desk.ledger()
    assert desk.sessions() == traded == ledger.index.tolist()
    shown = pd.DataFrame([desk.results(day)["forecast"] for day in traded], index=traded)
    for column in ("value", "low", "high"):
        assert ledger[column].tolist() == shown[column].tolist()
    assert ledger["base"].tolist() == close.shift()[traded].tolist()
    assert ledger["outcome"].dropna().tolist() == close[traded[:-1]].tolist()

    shown, actual, before = shown[:-1], close[traded[:-1]], close.shift()[traded[:-1]]
    called = np.sign(shown["value"] - before) * np.sign(actual - before)
    assert desk.results(traded[-1])["market"]["track"]["live"] == pytest.approx(
        {
            "forecasts": len(actual),
            "error": 100 * np.sqrt((((actual - shown["value"]) / before) ** 2).mean()),
            "no_change_error": 100 * np.sqrt(((actual / before - 1) ** 2).mean()),
            "calls": (called != 0).sum(),
            "hits": (called > 0).sum(),
            "covered": actual.between(shown["low"], shown["high"]).sum(),
        }
    )
