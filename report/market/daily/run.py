"""One config's part in a daily job, and what it has to tell."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from report.config.market import MarketOptions
from report.market.daily.archive import Archive


@dataclass(frozen=True)
class Event:
    subject: str
    """The config, and the ticker if it is one of a watch-list."""
    news: str | Exception


@dataclass
class Run:
    name: str
    archive: Archive
    listener: Callable[[Event], None]
    due: list[tuple[MarketOptions, date]] = field(default_factory=list)
    """Each target that needs a report, with the session to forecast."""
    failures: list[Event] = field(default_factory=list)

    def tell(self, news: str | Exception, ticker: str = "") -> None:
        listed = ticker and self.archive.market.targets
        event = Event(f"{self.name}, {ticker}" if listed else self.name, news)
        if isinstance(news, Exception):
            self.failures.append(event)
        self.listener(event)

    def put(self, folder: Path, files: Mapping[str, bytes]) -> None:
        if news := self.archive.put(folder, files).news:
            self.tell(news)

    @contextmanager
    def guard(self, ticker: str = "") -> Iterator[None]:
        """A failure is told, and the job goes on."""
        try:
            yield
        except Exception as error:
            self.tell(error, ticker)
