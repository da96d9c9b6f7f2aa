"""The index page: the track record, and every forecast with its outcome."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from urllib.parse import quote

from report.config.market import MarketOptions
from report.document import forecasts
from report.document.blocks import (
    Block,
    Cell,
    Document,
    Heading,
    Link,
    Masthead,
    Paragraph,
    Row,
    Section,
    Table,
    Text,
    heading_row,
    joined,
    note,
    row,
    spaced,
)
from report.document.ruler import plain
from report.document.wording import Wording
from report.market.daily.ledger import Entry
from report.market.daily.track import track_record

FORECAST_COLUMNS = ("base", "call", "interval", "outcome", "move", "inside")
WATCH_LIST_COLUMNS = ("targets", "settled")


def index_page(
    t: Wording,
    market: MarketOptions,
    entries: Mapping[date, Sequence[Entry]],
    documents: Mapping[date, Sequence[Path]],
) -> Document:
    """Both mappings are by session, and `documents` has the latest first."""
    if market.targets:
        heading = t("index.watch_list", n=len(market.targets))
    else:
        heading = t("index.title", ticker=market.target)
    blocks: list[Block] = [Heading(heading, 1)]
    if latest := next((session for session, paths in documents.items() if paths), None):
        report = links(t, documents[latest], f"{latest}/")
        blocks.append(Paragraph(spaced(t("index.latest", session=latest), report), "lede"))
    every = [entry for session in entries.values() for entry in session]
    blocks += forecasts.track_record(t, track_record(every))
    blocks += [Heading(t("index.all"), 2), _table(t, bool(market.targets), entries, documents)]
    blocks += note(Link(t("index.ledger"), "ledger.csv"), "·", t("market.advice"))
    output = t.output
    masthead = Masthead(output.title or t("index.masthead"), (*filter(None, [output.author]),))
    return Document(output.title or plain(heading), masthead, (Section("index", tuple(blocks)),))


def links(t: Wording, paths: Sequence[Path], folder: str) -> Text:
    each = (
        Link(t(f"index.link.{path.name.replace('.', '_')}"), f"./{quote(folder)}{path.name}")
        for path in paths
    )
    return joined(" · ", each)


def _table(
    t: Wording,
    watch_list: bool,
    entries: Mapping[date, Sequence[Entry]],
    documents: Mapping[date, Sequence[Path]],
) -> Table:
    columns = WATCH_LIST_COLUMNS if watch_list else FORECAST_COLUMNS
    headings = (t(f"index.{column}") for column in (*columns, "kind"))
    head = heading_row(t("index.session"), Cell(t("index.report"), "text"), *headings)
    last_close = entries[max(entries)][0].forecast.base_session
    rows: list[Row] = []
    for session, paths in documents.items():
        made, report = entries[session], Cell(links(t, paths, f"{session}/"), "text")
        cells = _counts(made) if watch_list else _forecast(t, made[0], last_close)
        kind = t("market.kind.live" if made[0].live else "market.kind.backfilled")
        rows.append(row(str(session), report, *cells, Cell(kind, "soft")))
    return Table((head,), tuple(rows), "ledger")


def _counts(entries: Sequence[Entry]) -> list[Cell]:
    settled = sum(entry.outcome is not None for entry in entries)
    return [Cell(str(len(entries))), Cell(str(settled))]


def _forecast(t: Wording, entry: Entry, last_close: date) -> list[Cell]:
    forecast, outcome = entry.forecast, entry.outcome
    base = forecasts.price(forecast.base, forecast.base)
    said = [Cell(base), Cell(forecasts.call(t, forecast)), Cell(forecasts.interval(forecast))]
    if outcome is None:
        state = "index.no_close" if forecast.session <= last_close else "index.open"
        return [*said, Cell(t(state), "soft", span=3)]
    inside = forecast.low <= outcome <= forecast.high
    return [
        *said,
        Cell(forecasts.price(outcome, forecast.base)),
        Cell(forecasts.move(outcome, forecast.base)),
        Cell(t("index.yes"), "soft") if inside else Cell(t("index.no"), "strong"),
    ]
