"""Bars from a folder that holds one `<TICKER>.csv` for each ticker."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from report.config.reading import ReadOptions
from report.errors import UserError, unknown
from report.market.prices.bars import tidy
from report.market.prices.sessions import Exchange
from report.market.prices.symbols import CURRENCIES, FUTURES
from report.tables import read_table

# Each column's headers, without case, spaces or punctuation; the first that is found is used.
_HEADERS = {
    "open": ("open", "openprice", "시가"),
    "high": ("high", "highprice", "고가"),
    "low": ("low", "lowprice", "저가"),
    "adjusted": ("adjclose", "adjustedclose", "adjusted", "수정종가", "수정주가"),
    "close": (
        "close", "closelast", "closeprice", "closingprice", "종가", "last", "price", "현재가",
        "adjclose", "adjustedclose", "수정종가", "수정주가",
    ),
    "volume": ("volume", "vol", "거래량"),
}  # fmt: skip


def read_bars(
    folder: Path, ticker: str, options: ReadOptions, exchange: Callable[[], Exchange]
) -> pd.DataFrame:
    """`exchange` is asked for only if the bars are stamped in Unix time."""
    path = price_file(folder, ticker)
    dataset = read_table(path, options)
    frame = dataset.frame
    dates = frame.select_dtypes("datetime")
    if dates.columns.empty:
        raise UserError(f"{path} has no column of dates. See how it is read: featreport inspect.")
    stamps = pd.DatetimeIndex(dates.iloc[:, 0])
    counted = any(
        decision.code == "numeric_dates" and stamps.name in decision.columns
        for decision in dataset.source.decisions
    )
    if counted and (stamps > stamps.normalize()).any():
        stamps = _sessions(stamps, exchange())
    numbers = frame.select_dtypes("number").set_index(stamps)
    bars = tidy(_named(numbers, ticker, path))
    if bars.empty:
        raise UserError(f"{path} holds no prices.")
    if len(numbers) > 2 * len(set(pd.DatetimeIndex(numbers.index).normalize())) - 1:
        raise UserError(f"{path} has several rows a day. Give one ticker's daily prices.")
    return bars


def _sessions(stamps: pd.DatetimeIndex, exchange: Exchange) -> pd.DatetimeIndex:
    """Unix times are in UTC, where Sydney's open is still the day before. Futures and currencies
    open in the evening before their session even at home."""
    local = stamps.tz_localize("UTC").tz_convert(exchange.zone).tz_localize(None)
    return local + pd.Timedelta(hours=6 if exchange.name in (FUTURES, CURRENCIES) else 0)


def price_file(folder: Path, ticker: str) -> Path:
    if (path := folder / f"{ticker}.csv").is_file():
        return path
    if not folder.is_dir():
        raise UserError(f"The price folder {folder} does not exist. Check --prices.")
    files = {path.stem: path for path in folder.iterdir() if path.suffix.lower() == ".csv"}
    for name, path in files.items():
        if name.upper() == ticker.upper():
            return path
    hint = unknown("ticker", ticker, sorted(files)) if files else ""
    raise UserError(f"There is no {ticker}.csv in {folder}. {hint}".strip())


def _named(numbers: pd.DataFrame, ticker: str, path: Path) -> pd.DataFrame:
    # Stacked headers join the ticker to each name, and a unit may follow in brackets.
    noise = re.compile(rf"\(.*\)|(?<![a-z]){re.escape(ticker)}(?![a-z])|[\W_]", re.IGNORECASE)
    by_header = {noise.sub("", name).casefold(): name for name in reversed(numbers.columns)}
    by_header |= {re.sub(r"[\W_]", "", name).casefold(): name for name in numbers.columns}
    found = {
        column: numbers[by_header[header]]
        for column, headers in _HEADERS.items()
        for header in reversed(headers)
        if header in by_header
    }
    # Volume BTC names its unit; Volume MA is an average of it.
    volumes = (
        name
        for name in numbers.columns
        if re.match(r"(?i)(volume|거래량)(?![\W_]*(ma|avg)\b)", name)
    )
    if "volume" not in found and (volume := next(volumes, None)):
        found["volume"] = numbers[volume]
    if not found and len(numbers.columns) == 1:
        found = {"close": numbers.iloc[:, 0]}
    if "close" not in found:
        raise UserError(f"{path} has no closing prices. Name their column Close or 종가.")
    return pd.DataFrame(found)
