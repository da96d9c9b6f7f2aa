"""Bars from Yahoo. This is the only module that imports yfinance."""

import logging
from contextlib import suppress
from datetime import date, datetime, timedelta
from time import sleep

import pandas as pd
import yfinance
from yfinance.exceptions import YFPricesMissingError, YFRateLimitError, YFTzMissingError

from report.errors import ReportError, UserError
from report.market.prices.bars import tidy, until
from report.market.prices.sessions import SETTLING, cache_folder

PAUSES = (1.0, 3.0)
"""Seconds before each retry."""
_GIVE_UP_AFTER = 3
"""Tickers in a row without an answer. A long list must not wait out each one's retries."""


class Yahoo:
    def __init__(self) -> None:
        # By default yfinance answers every failure with an empty table and "possibly delisted".
        yfinance.config.debug.hide_exceptions = False
        yfinance.set_tz_cache_location(str(cache_folder() / "yfinance"))
        logging.getLogger("yfinance").setLevel(logging.CRITICAL)
        self._refusal: ReportError | None = None
        self._unanswered = 0

    def fetch(self, ticker: str, start: date, now: datetime) -> pd.DataFrame:
        if self._refusal:
            raise self._refusal
        for pause in (0.0, *PAUSES):
            sleep(pause)
            try:
                bars = _history(ticker, start, now)
            except YFRateLimitError:
                self._refusal = ReportError(
                    "Yahoo's rate limit was reached. Try again in an hour, or use --prices FOLDER."
                )
                raise self._refusal from None
            except UserError:
                raise
            except YFPricesMissingError:
                bars = pd.DataFrame()
            except Exception as error:  # a broken reply surfaces as almost any kind
                failure = ReportError(
                    f"Yahoo is down or cannot be reached ({type(error).__name__} for {ticker}). "
                    "Check the connection and try again, or use --prices FOLDER."
                )
                continue
            if not bars.empty:
                self._unanswered = 0
                return bars
            failure = ReportError(
                f"Yahoo sent no prices for {ticker} from {start}. "
                "Check the dates, or try again later: an outage looks the same."
            )
        self._unanswered += 1
        if self._unanswered >= _GIVE_UP_AFTER:
            self._refusal = ReportError("Yahoo is down or cannot be reached. Try again later.")
        raise failure


def _history(ticker: str, start: date, now: datetime) -> pd.DataFrame:
    # yfinance memoises bad replies too. Should this private name go, only retries would suffer.
    with suppress(AttributeError):
        yfinance.data.YfData.cache_get.cache_clear()
    client = yfinance.Ticker(ticker)
    end = now.date() + timedelta(days=2)
    try:
        raw = client.history(start=str(start), end=str(end), auto_adjust=False, actions=False)
    except YFTzMissingError:
        _raise_if_unknown(client, ticker)
        raise
    if raw.empty:
        return pd.DataFrame()
    raw = raw.tz_localize(None).rename(columns={"Adj Close": "adjusted"})
    bars = tidy(raw.rename(columns=str.lower))
    # Yahoo knows of late closes that no calendar lists.
    period = client.get_history_metadata()["currentTradingPeriod"]["regular"]
    if period["start"] <= now < period["end"] + SETTLING:
        unfinished = (period["end"] - timedelta(minutes=1)).date()
        return until(bars, unfinished - timedelta(days=1))
    return bars


def _raise_if_unknown(client: yfinance.Ticker, ticker: str) -> None:
    """A server error also leaves the time zone missing; only this request gives Yahoo's reason."""
    try:
        client.history(period="5d")
    except YFPricesMissingError as error:
        if "No data found" in str(error):
            raise UserError(
                f"Yahoo does not know the ticker {ticker!r}. "
                "Spell it as finance.yahoo.com does, as in 005930.KS or ^KS11."
            ) from None
