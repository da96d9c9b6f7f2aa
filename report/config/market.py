"""`[market]`: which prices to study, and when the report is issued."""

import re
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from report.config.section import Location, Section, Words


def _ticker(symbol: str) -> str:
    """A ticker names a file, a folder and part of an address, so it can hold no path."""
    if not re.fullmatch(r"[\w^][\w^.=&+ -]{0,39}", symbol) or symbol.endswith((".", " ")):
        raise ValueError("a ticker holds only letters, digits and ^ . = & + -, as in 005930.KS")
    return symbol


def _tickers(symbols: tuple[str, ...]) -> tuple[str, ...]:
    return tuple({symbol.upper(): _ticker(symbol) for symbol in symbols}.values())


Ticker = Annotated[str, AfterValidator(_ticker)]
Tickers = Annotated[Words, AfterValidator(_tickers)]


class MarketOptions(Section):
    target: Ticker = ""
    targets: Tickers = ()
    """A watch-list, in place of `target`."""
    tickers: Tickers = ()
    prices: Location | None = None
    start: date | None = None
    end: date | None = None
    years: Annotated[int, Field(ge=1, le=60)] = 5
    """The length of the history when `start` is left out."""
    when: Literal["before-open", "after-close"] | None = None
    """Left out, it is after-close on the evening of a session and before-open otherwise."""
    predict: str = "return"
    """The question: return, direction or level."""
    horizon: Annotated[int, Field(ge=1, le=60)] = 1
    lags: Annotated[int, Field(ge=0, le=20)] = 1
    names: dict[str, str] = Field(default_factory=dict)
    """What to call a ticker in column names."""
    exchanges: dict[str, str] = Field(default_factory=dict)
    """A ticker's calendar, such as XKRX, where its symbol does not tell."""
    closed: tuple[date, ...] = ()
    """Days without trading at the target's exchange that no calendar lists."""
    store: Location | None = None
    """The daily job's copy of Yahoo's prices; by default in the user's cache folder."""
    scheduler: str | None = None
    """A Dask scheduler's address, on whose workers the daily job builds its reports."""

    @model_validator(mode="before")
    @classmethod
    def _list_is_watch_list(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(given.get("target"), list):
            return {("targets" if key == "target" else key): given[key] for key in given}
        return given

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if bool(self.target) == bool(self.targets):
            raise ValueError('give either target = "TICKER" or targets = [...]')
        if self.start and self.end and self.start >= self.end:
            raise ValueError(f"start ({self.start}) must come before end ({self.end})")
        if len({self.label(symbol) for symbol in self.symbols}) < len(self.symbols):
            raise ValueError("names gives two tickers the same name")
        return self

    @property
    def symbols(self) -> tuple[str, ...]:
        """The targets, then the other tickers."""
        targets = self.targets or (self.target,)
        taken = {target.upper() for target in targets}
        return (*targets, *(symbol for symbol in self.tickers if symbol.upper() not in taken))

    def label(self, symbol: str) -> str:
        return self.names.get(symbol, symbol)

    def each_target(self) -> list[Self]:
        targets = self.targets or (self.target,)
        return [self.model_copy(update={"target": one, "targets": ()}) for one in targets]
