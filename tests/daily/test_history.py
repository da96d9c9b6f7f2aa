"""The daily job neither harms what is in its folder nor loses what it knows."""

import shutil
import sqlite3
from contextlib import closing

import pytest

THURSDAY, FRIDAY = "2024-09-19T07:30+09:00", "2024-09-20T07:30+09:00"


@pytest.mark.parametrize(
    "name", ["index.html", "ledger.csv", "latest.html", "2024-09-23/scores.csv"]
)
def test_a_users_file_is_never_replaced(desk, name):
    (desk.reports / name).parent.mkdir(parents=True)
    (desk.reports / name).write_text("mine")
    error = desk.fail()
    assert (error.exit_code, desk.text(name)) == (2, "mine")
    assert "did not write" in str(error)


@pytest.mark.parametrize("harm", ["emptied", "deleted", "older"])
def test_a_ledger_that_holds_less_than_its_copies_stops_the_job(desk, harm):
    ledger = desk.reports / ".featreport/ledger.sqlite"
    desk.succeed(THURSDAY)
    older = ledger.read_bytes()
    desk.succeed(FRIDAY)
    backup, before = ledger.read_bytes(), desk.files()
    if harm == "deleted":
        shutil.rmtree(ledger.parent)
    else:
        ledger.write_bytes(older if harm == "older" else b"")
    for _ in range(2):
        error = desk.fail()
        assert (error.exit_code, desk.files()) == (2, before)
        assert "Restore it from a backup" in str(error)
    ledger.write_bytes(backup)
    desk.succeed()
    assert len(desk.ledger()) == 3


def test_the_job_can_be_told_to_go_on_without_its_ledger(desk):
    desk.succeed(FRIDAY)
    for name in (".featreport/ledger.sqlite", "ledger.csv"):
        (desk.reports / name).unlink()
    assert "lost or damaged" in str(desk.fail())
    (desk.reports / "index.html").unlink()
    desk.succeed()
    assert desk.sessions() == ["2024-09-20", "2024-09-23"]


def test_an_edited_copy_of_the_ledger_is_kept_and_changes_nothing(desk):
    desk.succeed(FRIDAY)
    edited = desk.text("ledger.csv").replace('"', "") + "my note\n"
    (desk.reports / "ledger.csv").write_text(edited, encoding="utf-8")
    assert "earlier files are kept" in desk.succeed()
    assert (len(desk.ledger()), desk.text("earlier/files-1/ledger.csv")) == (2, edited)


def test_another_programs_database_is_no_price_store(desk, yahoo):
    with closing(sqlite3.connect(desk.folder / "mine.sqlite")) as db:
        db.execute("CREATE TABLE customers (name)")
    before = (desk.folder / "mine.sqlite").read_bytes()
    desk.configure(market={"prices": None, "store": "mine.sqlite"})
    assert "another program's database" in str(desk.fail())
    assert (desk.folder / "mine.sqlite").read_bytes() == before


def test_a_close_in_the_wrong_unit_settles_its_forecast_in_the_right_one(desk):
    desk.succeed(FRIDAY)
    bars = desk.bars["AAA.KS"].copy()
    bars.loc["2024-09-20"] /= 100
    desk.write_prices(**{"AAA.KS": bars})
    desk.succeed()
    close = desk.bars["AAA.KS"]["Close"]["2024-09-20"]
    assert desk.ledger()["outcome"]["2024-09-20"] == pytest.approx(close)
    assert desk.results()["forecast"]["base"] == pytest.approx(close)
