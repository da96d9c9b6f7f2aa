"""An SQLite file with a format version, changed one whole transaction at a time."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from report.errors import ReportError, UserError


@dataclass(frozen=True)
class Database:
    path: Path
    format: int
    schema: Sequence[str]

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as db:
                db.execute("BEGIN IMMEDIATE")
                self._prepare(db)
                yield db
                db.execute("COMMIT")
        except (sqlite3.Error, OSError) as error:
            raise ReportError(f"Cannot use {self.path}: {error}.") from None

    def _prepare(self, db: sqlite3.Connection) -> None:
        (found,) = db.execute("PRAGMA user_version").fetchone()
        if found > self.format:
            raise UserError(
                f"{self.path} has format {found}, and this release reads up to {self.format}. "
                "Upgrade featreport."
            )
        if found == 0:
            if db.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise UserError(f"{self.path} is another program's database. Choose another path.")
            for statement in self.schema:
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {self.format}")
