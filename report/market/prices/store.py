"""A local copy of Yahoo's final bars, refreshed by asking only for the last few days."""

from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from report.database import Database
from report.errors import ReportError
from report.market.prices.bars import COLUMNS, days, tidy, until
from report.market.prices.sessions import Exchange

FORMAT = 1
_SCHEMA = (
    "CREATE TABLE tickers (ticker TEXT PRIMARY KEY, start TEXT NOT NULL)",
    """CREATE TABLE bars (
        ticker TEXT, day TEXT, open REAL, high REAL, low REAL, close REAL NOT NULL,
        adjusted REAL, volume REAL, PRIMARY KEY (ticker, day)) WITHOUT ROWID""",
)
_OVERLAP = timedelta(days=21)
"""These days are fetched again, to fill in late bars and to notice a rewritten history."""


class Store:
    def __init__(self, path: Path) -> None:
        self._database = Database(path, FORMAT, _SCHEMA)

    def refresh(
        self,
        ticker: str,
        start: date,
        exchange: Exchange,
        last_final: date,
        fetch: Callable[[date], pd.DataFrame],
    ) -> tuple[pd.DataFrame, ReportError | None]:
        """The ticker's bars, and the error, if any, that kept them from being up to date."""
        stored, stored_from = self._read(ticker)
        complete = not stored.empty and stored_from <= start
        if complete and days(stored)[-1] >= exchange.latest(last_final):
            return stored, None
        # A replay of an earlier day must not take away bars that were final when stored.
        last_final = max([last_final, *days(stored)[-1:]])
        try:
            if complete:
                recent = until(fetch(days(stored)[-1] - _OVERLAP), last_final)
                if _agree(stored, recent):
                    self._write(ticker, recent)
                    return self._read(ticker)[0], None
            start = min(start, stored_from)
            whole = until(fetch(start), last_final)
            if complete and len(whole) < len(stored) / 2:
                raise ReportError(f"Yahoo sent only part of {ticker}'s history. Try again later.")
        except ReportError as error:
            if stored.empty:
                raise
            return stored, error
        self._write(ticker, whole, replace_from=start)
        return whole, None

    def _read(self, ticker: str) -> tuple[pd.DataFrame, date]:
        with self._database.transaction() as db:
            start = db.execute("SELECT start FROM tickers WHERE ticker = ?", [ticker]).fetchone()
            rows = db.execute("SELECT * FROM bars WHERE ticker = ?", [ticker]).fetchall()
        bars = pd.DataFrame(rows, columns=["ticker", "day", *COLUMNS]).set_index("day")
        return tidy(bars), date.fromisoformat(start[0]) if start else date.max

    def _write(self, ticker: str, bars: pd.DataFrame, replace_from: date | None = None) -> None:
        rows = zip(days(bars), bars.to_numpy().tolist(), strict=True)
        with self._database.transaction() as db:
            if replace_from:
                db.execute("DELETE FROM bars WHERE ticker = ?", [ticker])
                db.execute("REPLACE INTO tickers VALUES (?, ?)", [ticker, str(replace_from)])
            db.executemany(
                "REPLACE INTO bars VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                [(ticker, str(day), *values) for day, values in rows],
            )


def _agree(stored: pd.DataFrame, recent: pd.DataFrame) -> bool:
    """A split rewrites every earlier close, and a dividend every earlier adjusted close."""
    shared = stored.index.intersection(recent.index)
    old, new = (bars.loc[shared, ["close", "adjusted"]].to_numpy() for bars in (stored, recent))
    return len(shared) > 0 and not (np.abs(new / old - 1) > 1e-5).any()
