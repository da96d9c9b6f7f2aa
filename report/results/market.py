"""What a market report holds beyond a table's."""

from datetime import date
from typing import Annotated

from pydantic import Field

from report.results.record import Record


class Forecast(Record):
    """The closing price expected for a session, with a 90% interval."""

    session: Annotated[date, Field(alias="for")]
    value: float
    low: float
    high: float


class Market(Record):
    ticker: str
