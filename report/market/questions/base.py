"""What a question is: it gives its table, turns a prediction into a forecast, and settles it."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import pandas as pd

from report.config.market import MarketOptions
from report.market.alignment import Alignment
from report.results.market import Forecast, MarketColumn

CORRECTION = 0.03
"""A base that has changed by less is a corrected close or a dividend, and not a split."""


@dataclass(frozen=True)
class Posed:
    """A question as a table. Each of the target's bars has a row, about what follows it."""

    features: pd.DataFrame
    target: pd.Series
    dates: pd.Series
    moves: pd.DataFrame
    """The `base` price; and in percent, its `change` to the price that is forecast, the `gap` to
    the next open, and the `volatility` known by then."""
    columns: dict[str, MarketColumn]
    """What the features and the target are, so that each language can word them."""
    target_is_change: bool = True


@dataclass(frozen=True)
class Call:
    """What a model with skill says. Changes are in percent of the base."""

    change: float
    expected: pd.Series
    """The change that it expected on each unseen row."""
    signal: pd.Series
    """On those rows, anything whose sign is the direction that it called."""
    probability_up: float | None = None


class Question(ABC):
    settled_by = "close"
    """The price of the session that a forecast is for."""

    @abstractmethod
    def pose(self, aligned: Alignment, options: MarketOptions) -> Posed: ...

    @abstractmethod
    def call(
        self, predicted: float, base: float, method: str, unseen: pd.DataFrame, moves: pd.DataFrame
    ) -> Call:
        """From the prediction for the coming session, and `method`'s columns of `unseen`."""

    def settle(self, forecast: Forecast, bars: pd.DataFrame) -> float | None:
        """The outcome in the shares of the forecast's base, once `bars` hold it."""
        session, base_session = pd.Timestamp(forecast.session), pd.Timestamp(forecast.base_session)
        if session not in bars.index or base_session not in bars.index:
            return None
        price, base = float(bars[self.settled_by][session]), float(bars["close"][base_session])
        as_quoted = math.isclose(forecast.base, base, rel_tol=CORRECTION)
        return price if as_quoted else price * (forecast.base / base)
