"""The answer and the warnings of page one as plain lines, for the terminal and for mail."""

from collections.abc import Iterator

from report.document import forecasts, sentences
from report.document.blocks import Text, spaced
from report.document.context import Context
from report.document.ruler import plain
from report.results.market import Forecast, Market


def summary_lines(context: Context) -> list[str]:
    results, lines = context.results, list[Text]()
    if results.market and results.forecast:
        lines += _market_lines(context, results.market, results.forecast)
    lines += [sentences.headline(context) + ".", sentences.prediction(context)]
    for warning in context.digest.warnings:
        title = sentences.finding(context, warning, "title")
        text = sentences.finding(context, warning, "text")
        lines.append(spaced(context.t("answer.warning"), title, text))
    return list(filter(None, map(plain, lines)))


def _market_lines(context: Context, market: Market, forecast: Forecast) -> Iterator[Text]:
    t = context.t
    yield forecasts.headline(t, context.results, market, forecast) + "."
    yield forecasts.lede(t, context.results, forecast)
    for found in context.digest.price_notes:
        yield sentences.finding(context, found, "text")
    if forecast.skilled:
        yield forecasts.gap(t, market)
    if market.changes:
        yield forecasts.changes(t, market.changes)
    for kind, score in (market.track or {}).items():
        yield t("market.track.line", kind=t(f"market.kind.{kind}"), score=score)
