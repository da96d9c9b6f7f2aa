"""The top of a market report: the forecast, the latest prices and the track record."""

from collections.abc import Iterator

from report.document import forecasts, numbers, palette, sentences
from report.document.blocks import (
    Block,
    Cell,
    Heading,
    KeyFigures,
    Panel,
    Panels,
    Paragraph,
    Row,
    Sparkline,
    Table,
    Text,
    heading_row,
    note,
    row,
)
from report.document.charts import Axis, Chart, Line
from report.document.context import Context
from report.document.figures.packing import even_width
from report.document.ruler import plain
from report.document.wording import Wording
from report.results.market import Forecast, Market, Quote

CHARTED_SESSIONS = 30
CHART_HEIGHT = 124
PRINTED_QUOTES = 7
"""As many as fit beside the chart."""


def market_opening(context: Context, market: Market, forecast: Forecast) -> Iterator[Block]:
    t = context.t
    yield Heading(forecasts.headline(t, context.results, market, forecast), 1)
    yield Paragraph(forecasts.lede(t, context.results, forecast), "lede")
    for warning in context.digest.warnings:
        if warning.code == "prices":
            yield Paragraph(sentences.finding(context, warning, "text"), "warning")
    yield _key_figures(t, forecast)
    yield Panels((_course(t, market, forecast), _quotes(context, market)), style="market")
    if forecast.skilled:
        yield Paragraph(forecasts.gap(t, market), "remark")
    if market.track is not None:
        yield from forecasts.track_record(t, market.track)
    if market.changes:
        yield Paragraph(forecasts.changes(t, market.changes), "changes")
    yield from note(
        *(sentences.finding(context, found, "text") for found in context.digest.price_notes),
        "" if forecast.skilled else t("market.gap.no_skill"),
        t("market.units") if market.columns else "",
        t("market.advice"),
    )


def _key_figures(t: Wording, forecast: Forecast) -> KeyFigures:
    base = forecast.base
    call: tuple[Text, Text]
    if forecast.probability_up is not None:
        call = numbers.percent(forecast.probability_up, 0), t("market.figure.chance")
    elif forecast.skilled:
        move = forecasts.move(forecast.value, base)
        call = forecasts.price(forecast.value, base), t("market.figure.value", move=move)
    else:
        call = t("market.figure.no_skill"), t("market.figure.no_skill_label")
    last = forecasts.price(base, base), t("market.figure.base", session=forecast.base_session)
    interval = forecasts.interval(forecast), t("market.figure.interval", session=forecast.session)
    return KeyFigures((last, call, interval))


def _course(t: Wording, market: Market, forecast: Forecast) -> Panel:
    """The recent closes, and the forecast's interval fanning out from the last."""
    last, ahead, base = market.quotes[0], market.horizon, forecast.base
    shares = last.course[-max(CHARTED_SESSIONS + 1, 2 * ahead) :]
    closes = tuple(share * last.close / shares[-1] if shares[-1] else None for share in shares)
    fan = ((base, base), (forecast.low, forecast.high))
    lines = (
        Line(tuple(range(1 - len(closes), 1)), closes, palette.VERDICTS["confirmed"]),
        Line((0, ahead), (base, forecast.value), palette.INK, band=fan, dashed=True),
        Line((ahead, ahead), (forecast.low, forecast.high), palette.INK),
        Line((ahead,), (forecast.value,), palette.INK),
    )
    title = market.ticker
    if shares[0] > 0:
        title = t("market.chart.title", sessions=len(shares) - 1, move=shares[-1] / shares[0] - 1)
    description = plain(t("market.chart.alt", ticker=market.ticker))
    sessions = Axis(plain(t("market.chart.x")))
    chart = Chart(description, even_width(2), CHART_HEIGHT, sessions, Axis(far_side=True), lines)
    return Panel(title, chart.width, (chart,))


def _quotes(context: Context, market: Market) -> Panel:
    t = context.t
    shown = market.quotes if context.screen else market.quotes[:PRINTED_QUOTES]
    columns = ("ticker", "session", "close", "change", "course")
    head = heading_row(*(t(f"market.quotes.{column}") for column in columns))
    rows = tuple(_quote(t, quote, is_target=quote is shown[0]) for quote in shown)
    offset = market.issued.isoformat()[-len("+00:00") :]
    time = f"{market.issued:%H:%M} UTC{offset}"
    issued = t(f"market.issued.{market.when}", day=market.issued.date(), time=time)
    left_out = len(market.quotes) - len(shown)
    more = t("market.quotes.more", n=left_out) if left_out else ""
    blocks: tuple[Block, ...] = (Table((head,), rows, "quotes"), *note(issued, more))
    return Panel(t("market.quotes.title"), even_width(2), blocks)


def _quote(t: Wording, quote: Quote, is_target: bool) -> Row:
    return row(
        quote.ticker,
        Cell(numbers.day(quote.session, t.output.lang, plain(t("market.quotes.day"))), "soft"),
        forecasts.price(quote.close, quote.close),
        numbers.percent(None if quote.change is None else quote.change / 100, 2, sign=True),
        Sparkline(tuple(quote.course)),
        style="strong" if is_target else "",
    )
