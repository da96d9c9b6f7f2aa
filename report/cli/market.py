"""`featreport market`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from report.cli.options import Several, StudyFlags
from report.cli.run import make_report
from report.errors import UserError


def market(
    ticker: str,
    /,
    *,
    tickers: Annotated[Several, Parameter(name="--with")] = None,
    start: str | None = None,
    end: str | None = None,
    prices: Path | None = None,
    when: Literal["before-open", "after-close"] | None = None,
    now: str | None = None,
    predict: str | None = None,
    horizon: int | None = None,
    flags: StudyFlags | None = None,
) -> int:
    """Report on a ticker's returns, and forecast its next close.

    Parameters
    ----------
    ticker
        As Yahoo spells it, such as 005930.KS.
    tickers
        Other tickers that may tell something about it, as SPY,KRW=X.
    start
        The first date, as 2023-01-10 (default: five years before the end).
    end
        The last date to use (default: the last final close).
    prices
        A folder with one TICKER.csv for each ticker, in place of Yahoo.
    when
        When the report is issued (default: after-close on a session's evening, else before-open).
    now
        The time to take for the present, as 2024-09-23T07:30+09:00.
    predict
        What to forecast: return (the default), direction or level.
    horizon
        Sessions ahead (default: 1).
    """
    from report.config.load import load_config

    flags = flags or StudyFlags()
    if flags.target or flags.time:
        raise UserError("The ticker is a market report's target. Leave out --target and --time.")
    if flags.task == "classification":
        predict = predict or "direction"
    given = {
        "target": ticker, "tickers": tickers and ",".join(tickers), "start": start, "end": end,
        "prices": prices, "when": when, "predict": predict, "horizon": horizon,
    }  # fmt: skip
    options = {f"market.{key}": value for key, value in given.items() if value is not None}
    return make_report(load_config(None, flags.overrides() | options), present(now))


def present(now: str | None) -> datetime:
    """A time without an offset is this machine's."""
    try:
        return (datetime.fromisoformat(now) if now else datetime.now(UTC)).astimezone(UTC)
    except (ValueError, OverflowError):
        raise UserError(
            f"--now takes a time such as 2024-09-23T07:30+09:00, not {now!r}."
        ) from None
