"""The output folder of one daily config."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from report.config import Config
from report.daily.ledger import Ledger
from report.delivery.folder import write_files
from report.errors import ReportError, UserError


class Archive:
    def __init__(self, config: Config) -> None:
        if config.market is None:
            raise UserError('A daily config needs a [market] section with target = "TICKER".')
        if config.market.end:
            raise UserError("A daily config has no market.end. Remove it, or use featreport run.")
        self.config, self.market = config, config.market
        self.root = config.output.dir
        self.state = self.root / ".featreport"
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

    def put(self, folder: Path, files: Mapping[str, bytes]) -> None:
        """Drafts are kept out of sight, and a new folder appears with all its files at once."""
        drafts = self.state / "drafts"
        with self._writing():
            shutil.rmtree(drafts, ignore_errors=True)
            write_files(drafts, files)
            if folder.exists():
                for name in sorted(files, key=lambda name: name == "results.json"):
                    (drafts / name).replace(folder / name)
            else:
                folder.parent.mkdir(parents=True, exist_ok=True)
                drafts.rename(folder)

    def outdate(self, session: date) -> None:
        """Notes, before a change is made, that the pages that list this session must be redone."""
        with self._writing():
            (self.state / f"{session}.outdated").touch()

    def outdated(self) -> dict[date, Path]:
        return {date.fromisoformat(note.stem): note for note in self.state.glob("*.outdated")}

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ReportError(f"Cannot write to {self.root}: {error.strerror}.") from None
