"""The output folder of one daily config."""

import csv
from collections.abc import Mapping
from datetime import date
from pathlib import Path

from report.config import Config
from report.delivery.folder import Written, check_folder, write_files, write_new_folder, writing
from report.delivery.ownership import STATE, Author, author_of
from report.errors import UserError
from report.market.daily.ledger import Ledger
from report.market.questions import question_module


class Archive:
    def __init__(self, config: Config) -> None:
        if config.market is None:
            raise UserError('A daily config needs a [market] section with target = "TICKER".')
        if config.market.end:
            raise UserError("A daily config has no market.end. Remove it, or use featreport run.")
        question_module(config.market.predict)
        self.config, self.market = config, config.market
        self.root = config.output.dir
        self.state = self.root / STATE
        market = config.market
        subject = market.target.upper() or "a watch-list"
        question = f"{subject} ({market.predict}, horizon {market.horizon})"
        self.ledger = Ledger(self.state / "ledger.sqlite", question)

    def day(self, session: date) -> Path:
        return self.root / str(session)

    def folder(self, ticker: str, session: date) -> Path:
        return self.day(session) / ticker if self.market.targets else self.day(session)

    def documents(self, session: date, ticker: str = "") -> list[Path]:
        """What there is to read for a session: its report, or a watch-list's overview."""
        names = ("report.pdf", "report.html", "overview.html")
        return [path for name in names if (path := self.day(session) / ticker / name).is_file()]

    def has(self, ticker: str, session: date) -> bool:
        """A report that lacks its PDF is made again."""
        names = ["results.json", *(["report.pdf"] if "pdf" in self.config.output.format else [])]
        return all((self.folder(ticker, session) / name).is_file() for name in names)

    def put(self, folder: Path, files: Mapping[str, bytes]) -> Written:
        if folder.exists():
            return write_files(folder, files)
        write_new_folder(folder, files, self.state / "staging")
        return Written([folder / name for name in files])

    def check(self) -> None:
        """Fails if the job would harm what is in the folder, or lose its history."""
        listings = ["index.html", "ledger.csv", "latest.html"]
        if "pdf" in self.config.output.format and not self.market.targets:
            listings.append("latest.pdf")
        check_folder(self.root, listings)
        self.ledger.check()
        self._refuse_poorer_ledger()

    def _refuse_poorer_ledger(self) -> None:
        """A ledger only grows. One that holds less than its copies was lost or damaged, and
        making the copies again from it would erase the last trace of the track record."""
        copy, index = self.root / "ledger.csv", self.root / "index.html"
        text = copy.read_text("utf-8-sig", "replace") if copy.exists() else ""
        rows = [row for row in csv.DictReader(text.splitlines()) if row.get("recorded")]
        copied = max(len(rows), index.exists())
        forecasts, outcomes = self.ledger.counts()
        # Outcomes may have been typed into the copy by hand.
        unedited = author_of(copy) is Author.FEATREPORT
        if forecasts < copied or (unedited and outcomes < sum(bool(r["outcome"]) for r in rows)):
            raise UserError(
                f"The ledger {self.state / 'ledger.sqlite'} is lost or damaged: it holds less than "
                f"{copy.name} and {index.name} show. Restore it from a backup. To go on without "
                f"what it lacks, move those two files out of {self.root}."
            )

    def outdate(self, session: date) -> None:
        """Notes, before a change is made, that the pages that list this session must be redone."""
        with writing(self.root):
            (self.state / f"{session}.outdated").touch()

    def outdated(self) -> dict[date, Path]:
        return {date.fromisoformat(note.stem): note for note in self.state.glob("*.outdated")}
