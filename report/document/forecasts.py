"""Forecasts in words, as the market report, the index, the overview and the mail give them."""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from report.document import numbers
from report.document.blocks import Block, Table, Text, heading_row, note, row, spaced
from report.document.wording import Wording
from report.results import Results
from report.results.market import Changes, Forecast, Market, Track

HALF_PERCENT = 0.005
"""A share this near to none or all would be printed as 0% or 100%."""


def price(value: float, base: float) -> str:
    """Prices of one ticker get the same decimals, decided by `base`."""
    size = abs(base)
    if size < 1:
        return numbers.number(value, 4)
    if size >= 10_000 or (size >= 1000 and base % 1 == 0):
        return numbers.fixed(value, 0)
    return numbers.fixed(value, 2 if size >= 10 else 4)


def interval(forecast: Forecast) -> str:
    return f"{price(forecast.low, forecast.base)}–{price(forecast.high, forecast.base)}"


def move(value: float, base: float) -> str:
    return numbers.percent(value / base - 1, 2, sign=True)


def call(t: Wording, forecast: Forecast) -> str:
    if forecast.probability_up is not None:
        return t("market.chance", chance=forecast.probability_up)
    return move(forecast.value, forecast.base) if forecast.skilled else t("market.no_change")


def headline(t: Wording, results: Results, market: Market, forecast: Forecast) -> Markup:
    kind = "odds" if results.baseline.name == "majority" and not forecast.skilled else None
    return t(
        f"market.headline.{kind or _kind(forecast)}",
        ticker=market.ticker,
        forecast=forecast,
        value=price(forecast.value, forecast.base),
    )


def lede(t: Wording, results: Results, forecast: Forecast) -> Text:
    model = results.methods.get(forecast.method)
    gain = model.versus_baseline.gain if model and model.versus_baseline else None
    base, low, high = (
        price(value, forecast.base) for value in (forecast.base, forecast.low, forecast.high)
    )
    return spaced(
        t(f"market.skill.{_kind(forecast)}", gain=gain, forecast=forecast, base=base),
        t(_own(t, results, "range"), forecast=forecast, low=low, high=high),
    )


def gap(t: Wording, market: Market) -> Text:
    """How much of the skill cannot be traded."""
    if not market.gap:
        return t("market.gap.unknown")
    share = market.gap.share
    part = "all" if share >= 1 - HALF_PERCENT else "none" if share <= HALF_PERCENT else "part"
    return spaced(t(f"market.gap.{part}", share=share), t("market.gap.moves", gap=market.gap))


def changes(t: Wording, changed: Changes) -> Text:
    if not changed.entered and not changed.left:
        return t("market.changes.none", since=changed.since)
    return spaced(
        t("market.changes.since", since=changed.since),
        t("market.changes.entered", names=changed.entered) if changed.entered else "",
        t("market.changes.left", names=changed.left) if changed.left else "",
    )


def track_record(t: Wording, track: Mapping[Any, Track]) -> tuple[Block, ...]:
    if not track:
        return note(t("market.track.empty"))
    columns = ("title", "forecasts", "error", "no_change", "hits", "covered")
    rows = tuple(
        row(
            t(f"market.kind.{kind}"),
            numbers.number(score.forecasts),
            f"{numbers.fixed(score.error)}%",
            f"{numbers.fixed(score.no_change_error)}%",
            t("market.share", part=score.hits, whole=score.calls)
            if score.calls
            else t("market.track.no_calls"),
            t("market.share", part=score.covered, whole=score.forecasts),
        )
        for kind, score in track.items()
    )
    head = heading_row(*(t(f"market.track.{column}") for column in columns))
    backfilled = t("market.track.backfilled") if "backfilled" in track else ""
    return Table((head,), rows, "track"), *note(t("market.track.note"), backfilled)


def _own(t: Wording, results: Results, key: str) -> str:
    """A question that forecasts another price than the close has wording of its own."""
    own = f"market.question.{results.market and results.market.predict}.{key}"
    return own if own in t else f"market.{key}"


def _kind(forecast: Forecast) -> str:
    if not forecast.skilled:
        return "flat"
    return "price" if forecast.probability_up is None else "direction"
