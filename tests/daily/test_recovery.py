"""Whatever interrupts the job, nothing is lost and the next run finishes it."""

import errno
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pandas as pd
import pytest

from tests.market_support import MORNING, NOT_FOUND

FRIDAY = "2024-09-20T07:30+09:00"


@pytest.fixture
def friday(desk):
    """Restores the folder as Friday's run left it; `expected` is what Monday's should leave."""
    desk.succeed(FRIDAY)
    saved = shutil.copytree(desk.reports, desk.folder / "friday")
    desk.succeed()

    def restore():
        shutil.rmtree(desk.reports)
        shutil.copytree(saved, desk.reports)

    restore.expected = desk.files()
    restore()
    return restore


def assert_whole(desk, expected):
    """Every report that can be seen is complete, and the ledger is sound."""
    reports = {path: content for path, content in expected.items() if len(path.parts) > 1}
    seen = {path: content for path, content in desk.files().items() if len(path.parts) > 1}
    assert seen == {path: reports[path] for path in reports if path.parts[0] in desk.sessions()}
    with closing(sqlite3.connect(desk.reports / ".featreport" / "ledger.sqlite")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.slow
def test_a_disk_that_fills_at_any_write(desk, friday, monkeypatch):
    real_fsync = os.fsync
    for room in range(99):
        writes = iter(range(room))

        def fsync(descriptor, writes=writes):
            if next(writes, None) is None:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            real_fsync(descriptor)

        friday()
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", fsync)
            errors = [news for news in desk.run() if isinstance(news, Exception)]
        if not errors:
            break
        assert all("No space left" in str(error) for error in errors)
        assert_whole(desk, friday.expected)
        desk.succeed()
        assert desk.files() == friday.expected
    assert room > 5


@pytest.mark.slow
@pytest.mark.parametrize("limit", [0, 8_000, 40_000])
def test_files_that_the_system_will_not_let_grow(desk, friday, limit):
    capped = (
        "import resource, runpy; "
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit})); "
        "runpy.run_module('report', run_name='__main__')"
    )
    done = subprocess.run([sys.executable, "-Bc", capped, *desk.command()[3:]], capture_output=True)
    assert done.returncode > 0
    assert b"Traceback" not in done.stderr
    assert_whole(desk, friday.expected)
    desk.succeed()
    assert_whole(desk, friday.expected)
    assert desk.sessions() == desk.ledger().index.tolist() == ["2024-09-20", "2024-09-23"]
    assert desk.text("latest.html") == desk.text()


def test_two_jobs_started_together(desk):
    jobs = [subprocess.Popen(desk.command(), stdout=subprocess.PIPE, text=True) for _ in range(2)]
    told = [job.communicate()[0] for job in jobs]
    assert [job.returncode for job in jobs] == [0, 0]
    assert sorted("Wrote" in text for text in told) == [False, True]
    assert desk.sessions() == desk.ledger().index.tolist() == ["2024-09-23"]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_hundred_kills(desk, friday):
    """The job is forked with its imports done, and half the kills come while it is writing."""
    chance, interrupted = random.Random(0), 0
    started = time.perf_counter()
    desk.succeed()
    duration = time.perf_counter() - started
    marker = desk.reports / ".featreport" / "2024-09-23.outdated"
    while interrupted < 100:
        friday()
        if (child := os.fork()) == 0:
            try:
                desk.run()
            finally:
                os._exit(0)
        if interrupted % 2:
            deadline = time.perf_counter() + 3 * duration
            while not marker.exists() and time.perf_counter() < deadline:
                time.sleep(0.0005)
            time.sleep(chance.uniform(0, 0.2 * duration) * chance.random() ** 2)
        else:
            time.sleep(chance.uniform(0, duration))
        os.kill(child, signal.SIGKILL)
        interrupted += os.WIFSIGNALED(os.waitpid(child, 0)[1])
        assert_whole(desk, friday.expected)
        desk.succeed()
        assert desk.files() == friday.expected


@pytest.mark.parametrize(
    ("failure", "told"),
    [
        (None, "down"),
        ((429, ""), "rate limit"),
        ((404, {"chart": {"result": None, "error": NOT_FOUND}}), "sent no prices"),
        ("null", "stale"),
    ],
)
def test_yahoo_failing(desk, yahoo, failure, told):
    desk.configure(market={"prices": None, "store": "store.sqlite"})
    yahoo.replies = dict(desk.bars)
    desk.succeed(FRIDAY)
    before = desk.files()
    nulled = desk.bars["AAA.KS"][:"2024-09-20"].copy()
    nulled.iloc[-1] = None
    yahoo.replies["AAA.KS"] = nulled if failure == "null" else failure
    error = desk.fail()
    assert (error.exit_code, desk.files()) == (1, before)
    assert told in str(error)
    yahoo.replies = dict(desk.bars)
    desk.succeed()
    assert desk.ledger()["outcome"]["2024-09-20"] == desk.bars["AAA.KS"]["Close"]["2024-09-20"]


def test_an_outage_is_not_taken_for_a_closure(desk, yahoo):
    desk.configure(market={"prices": None, "store": "store.sqlite"})
    yahoo.replies = dict(desk.bars)
    desk.succeed(FRIDAY)
    yahoo.replies |= {"AAA.KS": None, "^KS11": None}
    assert "stale" in str(desk.fail())


def test_a_side_ticker_failing_and_a_missing_bar_still_give_a_report(desk, yahoo):
    desk.configure(market={"prices": None, "store": "store.sqlite"})
    yahoo.replies = desk.bars | {"AAA.KS": desk.bars["AAA.KS"].drop(pd.Timestamp("2024-09-11"))}
    desk.succeed(FRIDAY)
    yahoo.replies["SPY"] = None
    desk.succeed(MORNING)
    notices = desk.results()["market"]["notices"]
    assert notices == [
        {"code": "lagging", "ticker": "SPY", "session": "2024-09-19", "recent": True}
    ]
