"""The record of forecasts, their outcomes and the mail. A forecast is never changed."""

import json
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from itertools import product
from pathlib import Path

from report.database import Database
from report.errors import UserError
from report.results.market import Forecast, When
from report.results.record import Number, Record

FORMAT = 1
_SCHEMA = (
    "CREATE TABLE question (text TEXT NOT NULL)",
    """CREATE TABLE forecasts (
        ticker TEXT, session TEXT, entry TEXT NOT NULL, PRIMARY KEY (ticker, session))""",
    """CREATE TABLE outcomes (
        ticker TEXT, session TEXT, close REAL NOT NULL, PRIMARY KEY (ticker, session))""",
    """CREATE TABLE mail (
        subject TEXT, recipient TEXT, sent INTEGER NOT NULL, PRIMARY KEY (subject, recipient))""",
    *(
        f"""CREATE TRIGGER keep_{table}_{change} BEFORE {change} ON {table}
            BEGIN SELECT RAISE(ABORT, 'the ledger is never rewritten'); END"""
        for table in ("forecasts", "outcomes")
        for change in ("update", "delete")
    ),
)


class Entry(Record):
    ticker: str
    forecast: Forecast
    recorded: datetime
    live: bool
    """Whether, by the machine's clock, it was recorded before the session closed."""
    when: When = "before-open"
    confirmed: list[str]
    gain: Number
    """With `p`: the recommended model against the baseline, on unseen rows."""
    p: float
    outcome: float | None = None
    """The close, in the shares of the forecast's base."""


class Ledger:
    def __init__(self, path: Path, question: str) -> None:
        """`question` keeps two configs from taking each other's reports for their own."""
        self._database = Database(path, FORMAT, _SCHEMA)
        self._question = question

    def check(self) -> None:
        with self._database.transaction() as db:
            found = db.execute("SELECT text FROM question").fetchone()
        if found and found[0] != self._question:
            raise UserError(
                f"{self._database.path.parents[1]} holds the reports of {found[0]}, not of "
                f"{self._question}. Give each config its own output.dir."
            )

    def counts(self) -> tuple[int, int]:
        """How many forecasts and how many outcomes it holds."""
        with self._database.transaction() as db:
            forecasts, outcomes = db.execute(
                "SELECT (SELECT count(*) FROM forecasts), (SELECT count(*) FROM outcomes)"
            ).fetchone()
        return forecasts, outcomes

    def record(self, entry: Entry) -> None:
        """Does nothing if that session has a forecast already."""
        row = (
            entry.ticker,
            str(entry.forecast.session),
            entry.model_dump_json(exclude={"outcome"}),
        )
        with self._database.transaction() as db:
            db.execute(
                "INSERT INTO question SELECT ? WHERE NOT EXISTS (SELECT 1 FROM question)",
                [self._question],
            )
            db.execute("INSERT OR IGNORE INTO forecasts VALUES (?, ?, ?)", row)

    def settle(self, ticker: str, closes: Mapping[date, float]) -> None:
        rows = [(ticker, str(session), close) for session, close in closes.items()]
        with self._database.transaction() as db:
            db.executemany("INSERT OR IGNORE INTO outcomes VALUES (?, ?, ?)", rows)

    def entries(self, ticker: str | None = None) -> list[Entry]:
        """The oldest first."""
        with self._database.transaction() as db:
            rows = db.execute(
                "SELECT entry, close FROM forecasts LEFT JOIN outcomes USING (ticker, session) "
                "WHERE ticker = coalesce(?, ticker) ORDER BY session, ticker",
                [ticker],
            ).fetchall()
        return [
            Entry.model_validate(json.loads(entry) | {"outcome": close}) for entry, close in rows
        ]

    def queue_mail(self, subjects: Iterable[str], recipients: Iterable[str]) -> None:
        """A subject goes to each recipient once, however often it is queued."""
        with self._database.transaction() as db:
            rows = product(subjects, recipients)
            db.executemany("INSERT OR IGNORE INTO mail VALUES (?, ?, 0)", rows)

    def unsent_mail(self) -> dict[str, list[str]]:
        unsent: dict[str, list[str]] = {}
        with self._database.transaction() as db:
            rows = db.execute("SELECT subject, recipient FROM mail WHERE NOT sent ORDER BY rowid")
            for subject, recipient in rows:
                unsent.setdefault(subject, []).append(recipient)
        return unsent

    def mark_sent(self, subjects: Iterable[str], recipients: Iterable[str]) -> None:
        with self._database.transaction() as db:
            rows = product(subjects, recipients)
            db.executemany("UPDATE mail SET sent = 1 WHERE subject = ? AND recipient = ?", rows)
