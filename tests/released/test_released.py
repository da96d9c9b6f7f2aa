"""What release 0.1.0 stored still opens whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

import report
from report.cli import execute
from tests.market_support import cache_home, own_cache, yahoo  # noqa: F401

HERE = Path(__file__).parent
KINDS = ["number", "classes", "market"]
FRIDAY, MONDAY = "2024-09-20T08:00-04:00", "2024-09-23T08:00-04:00"


def leaves(value, path=()):
    """Every value by its path. A list's length counts too, so that it may not grow unseen."""
    if isinstance(value, list):
        return {(*path, "length"): len(value)} | leaves(dict(enumerate(value)), path)
    if isinstance(value, dict):
        return {at: leaf for key in value for at, leaf in leaves(value[key], (*path, key)).items()}
    return {path: value}


@pytest.mark.parametrize("kind", KINDS)
def test_every_stored_key_and_value_survives_loading(kind):
    path = HERE / kind / "results.json"
    stored = leaves(json.loads(path.read_bytes()))
    loaded = leaves(json.loads(report.load(path).model_dump_json()))
    assert {key: loaded.get(key, "lost") for key in stored} == stored


def test_terms_and_years_are_worked_out_from_their_names():
    columns = report.load(HERE / "number/results.json").data.columns
    terms = {column.name: column.terms for column in columns if column.terms}
    assert terms == {"kind": {"kind=house": "house", "kind=loft": "loft"}}
    assert [column.name for column in columns if column.years] == ["year_built"]


@pytest.mark.parametrize("lang", ["en", "ko"])
@pytest.mark.parametrize(
    ("kind", "shown"),
    [("number", ["year_built", "house"]), ("classes", ["x0"]), ("market", ["88.91", "87.18"])],
)
def test_it_renders_with_its_figures(kind, shown, lang, tmp_path):
    report.publish(report.load(HERE / kind / "results.json"), tmp_path, lang=lang, format="html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f'lang="{lang}"' in page and "<svg" in page
    assert [text for text in shown if text not in page] == []


def bars(ticker):
    return pd.read_csv(HERE / "yahoo" / f"{ticker}.csv", index_col="Date", parse_dates=True)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(HERE / "daily", tmp_path / "daily")


def run_daily(folder, now):
    assert execute(["daily", str(folder / "daily.toml"), "--now", now]) == 0
    return report.load(folder / "reports" / now[:10] / "results.json")


def rows(path, table):
    with closing(sqlite3.connect(path)) as db:
        return set(db.execute(f"SELECT * FROM {table}"))


def test_the_daily_job_continues_the_ledger(folder, yahoo):  # noqa: F811
    yahoo.replies.update({ticker: bars(ticker) for ticker in ("AAA", "LEAD")})
    ledger, copy = folder / "reports/.featreport/ledger.sqlite", folder / "reports/ledger.csv"
    before = {table: rows(ledger, table) for table in ("question", "forecasts", "outcomes")}
    expected = pd.read_csv(copy, index_col="for")
    market = run_daily(folder, MONDAY).market

    assert {table: old & rows(ledger, table) for table, old in before.items()} == before
    expected.loc["2024-09-20", "outcome"] = bars("AAA").Close["2024-09-20"]
    continued = pd.read_csv(copy, index_col="for")
    assert list(continued.index) == [*expected.index, "2024-09-23"]
    pd.testing.assert_frame_equal(continued.loc[expected.index, expected.columns], expected)
    old_track = report.load(HERE / "market/results.json").market.track
    assert dict(market.track["backfilled"]) == approx(dict(old_track["backfilled"]))
    assert (market.track["live"].forecasts, str(market.changes.since)) == (2, "2024-09-20")


def test_the_price_store_alone_gives_the_forecast_that_it_gave_then(folder, yahoo):  # noqa: F811
    shutil.rmtree(folder / "reports")
    forecast, then = run_daily(folder, FRIDAY).forecast, report.load(HERE / "market/results.json")
    assert yahoo.requests == []
    assert forecast.method == "full"
    assert (forecast.base, forecast.value) == approx((then.forecast.base, then.forecast.value))


def test_the_price_store_is_topped_up_and_not_fetched_again(folder, yahoo):  # noqa: F811
    yahoo.replies.update({ticker: bars(ticker) for ticker in ("AAA", "LEAD")})
    before = rows(folder / "prices.sqlite", "bars")
    run_daily(folder, MONDAY)
    after = rows(folder / "prices.sqlite", "bars")
    assert before < after
    assert {row[:2] for row in after - before} == {("AAA", "2024-09-20"), ("LEAD", "2024-09-20")}
    # A request without a start only asks for the ticker's time zone.
    starts = [pd.Timestamp(start, unit="s") for _, start in yahoo.requests if start]
    assert min(starts) > pd.Timestamp("2024-08-20")
