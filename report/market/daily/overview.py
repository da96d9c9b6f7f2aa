"""A watch-list's overview of one session, as a page and as the lines of its mail."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Self

from report.document import forecasts, numbers
from report.document.blocks import (
    Block,
    Cell,
    Document,
    Heading,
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
)
from report.document.ruler import plain
from report.document.wording import Wording
from report.market.daily.archive import Archive
from report.market.daily.index import links
from report.market.daily.ledger import Entry
from report.market.daily.ranking import Ranked, rank

COLUMNS = (
    "market.quotes.ticker", "overview.skill", "overview.gain", "overview.p", "overview.q",
    "index.base", "index.call", "index.interval",
)  # fmt: skip


@dataclass(frozen=True)
class Overview:
    session: date
    ranking: list[Ranked]
    documents: dict[str, list[Path]]
    absent: list[str]
    tried: int
    fdr: float

    @classmethod
    def of(cls, archive: Archive, session: date, entries: Sequence[Entry]) -> Self:
        targets, fdr = archive.market.targets, archive.config.study.fdr
        present = [entry for entry in entries if entry.forecast.session == session]
        return cls(
            session,
            ranking=rank(present, len(targets), fdr),
            documents={entry.ticker: archive.documents(session, entry.ticker) for entry in present},
            absent=sorted(set(targets) - {entry.ticker for entry in present}),
            tried=max(len(targets), len(present)),
            fdr=fdr,
        )

    def page(self, t: Wording, folder: str = "") -> Document:
        """`folder` leads from where the page will be to the session's reports."""
        output, title = t.output, plain(t("overview.title", session=self.session))
        blocks: list[Block] = [Heading(self._headline(t), 1), Paragraph(self._lede(t), "lede")]
        if self.absent:
            blocks.append(Paragraph(t("overview.absent", tickers=self.absent), "warning"))
        head = heading_row(*map(t, COLUMNS), Cell(t("index.report"), "text"))
        rows = tuple(self._row(t, ranked, folder) for ranked in self.ranking)
        blocks.append(Table((head,), rows, name="overview"))
        blocks += note(t("overview.note"), t("market.gap.unknown"), t("market.advice"))
        details = output.author, output.title and numbers.day(self.session, output.lang)
        masthead = Masthead(output.title or title, tuple(filter(None, details)))
        return Document(title, masthead, (Section("overview", tuple(blocks)),))

    def subject(self, t: Wording) -> Text:
        return joined(": ", (t.output.title or "", t("overview.title", session=self.session)))

    def lines(self, t: Wording) -> Iterator[Text]:
        yield self._headline(t), "."
        yield self._lede(t)
        skilled = [ranked.entry for ranked in self.ranking if ranked.skilled]
        for entry in skilled:
            call, interval = forecasts.call(t, entry.forecast), forecasts.interval(entry.forecast)
            yield f"{entry.ticker}: ", call, f" ({interval})"
        if skilled:
            yield t("market.gap.unknown")
        if self.absent:
            yield t("overview.absent", tickers=self.absent)
        yield t("market.advice")

    def _headline(self, t: Wording) -> Text:
        skilled = sum(ranked.skilled for ranked in self.ranking)
        return t("overview.headline", skilled=skilled, tried=self.tried)

    def _lede(self, t: Wording) -> Text:
        return t("overview.lede", tried=self.tried, fdr=self.fdr)

    def _row(self, t: Wording, ranked: Ranked, folder: str) -> Row:
        entry, forecast = ranked.entry, ranked.entry.forecast
        skill = "shown" if ranked.skilled else "chance" if forecast.skilled else "none"
        return row(
            entry.ticker,
            t(f"overview.{skill}"),
            numbers.percent(entry.gain, 1),
            numbers.probability(entry.p),
            numbers.probability(ranked.q),
            forecasts.price(forecast.base, forecast.base),
            forecasts.call(t, forecast),
            forecasts.interval(forecast),
            Cell(links(t, self.documents[entry.ticker], f"{folder}{entry.ticker}/"), "text"),
            style="picked" if ranked.skilled else "",
        )
