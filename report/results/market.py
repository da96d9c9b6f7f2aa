"""What a market report holds beyond a table's."""

from datetime import date, datetime
from typing import Annotated, Literal, get_args

from pydantic import Field

from report.results.record import Number, Record

When = Literal["before-open", "after-close"]
RepairCode = Literal["split", "unit", "bad_bar", "bad_range", "bad_adjusted"]
NoticeCode = Literal["stale", "lagging", "pending", "calendar", "snapshot"] | RepairCode


class Forecast(Record):
    """The closing price expected for a session, with a 90% interval."""

    session: Annotated[date, Field(alias="for")]
    value: float
    low: float
    high: float
    base_session: date
    base: float
    """The last final close, which is also the forecast of "no change"."""
    method: str
    """The model behind `value`, or "baseline" when none has shown skill."""
    probability_up: Number = None
    """Given when a model of the direction has shown skill; `value` is then `base`."""

    @property
    def skilled(self) -> bool:
        return self.method != "baseline"


class MarketColumn(Record):
    ticker: str
    kind: str
    """Such as return or range; for the target, the question."""
    lag: int = 0
    ahead: int = 0
    """For the target, the sessions that it spans."""

    @property
    def name(self) -> str:
        span = {0: "", 1: "next "}.get(self.ahead, f"{self.ahead}-session ")
        return f"{self.ticker} {span}{self.kind}" + (f" lag {self.lag}" if self.lag else "")


class Quote(Record):
    """A ticker's last bar that was final when the report was issued."""

    ticker: str
    exchange: str
    session: date
    close: float
    change: Number
    """In percent; None across a price that is not positive."""
    course: list[float]
    """Recent closes, oldest first, as shares of the highest."""


class Notice(Record):
    """Something about the prices that page one must say."""

    code: NoticeCode
    ticker: str
    session: date
    recent: bool = True
    """False for a repair too long ago to move today's forecast much."""

    @property
    def is_repair(self) -> bool:
        return self.code in get_args(RepairCode)

    @property
    def is_warning(self) -> bool:
        return self.recent and self.code != "pending"


class Gap(Record):
    """Where the model's skill lies, on unseen rows."""

    share: float
    """Of the covariance of forecast and outcome, the part that is over by the open."""
    overnight: float
    after_open: float
    """With `overnight`: the mean move in the forecast's direction, in percent."""


class Changes(Record):
    """The confirmed features beside those of the previous report."""

    since: date
    entered: list[str]
    left: list[str]


class Track(Record):
    """Settled forecasts of one kind. Errors are root mean squares, in percent of the base."""

    forecasts: int
    error: float
    no_change_error: float
    calls: int
    """Forecasts of a rise or a fall, on sessions when the price moved."""
    hits: int
    covered: int


class Market(Record):
    ticker: str
    when: When
    issued: datetime
    """No bar that became final after this moment is used."""
    predict: str
    horizon: int
    columns: dict[str, MarketColumn] = {}
    """What the columns that featreport has named are."""
    quotes: list[Quote]
    """The target's comes first."""
    notices: list[Notice]
    gap: Gap | None = None
    changes: Changes | None = None
    track: dict[Literal["live", "backfilled"], Track] | None = None
    """None outside the daily job, which keeps the ledger."""
