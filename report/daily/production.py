"""Gets the prices, settles old forecasts, and has the due reports built, recorded and filed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property

import pandas as pd

from report.config.market import MarketOptions
from report.daily.batch import run_orders
from report.daily.build import Built, Order, entry_of
from report.daily.ledger import Entry
from report.daily.run import Run
from report.daily.track import outcomes
from report.daily.workshop import Workshop
from report.dataset import Dataset
from report.errors import ReportError, UserError
from report.sources.market.bars import comparable, days, until
from report.sources.market.prices import Prices
from report.sources.market.repair import repair
from report.sources.market.sessions import Exchange
from report.sources.market.table import build_dataset
from report.sources.market.timing import Calendars, Timing, history_start


@dataclass(frozen=True)
class _Target:
    run: Run
    options: MarketOptions

    def order(self, dataset: Dataset, history: list[Entry] | None) -> tuple["_Target", Order]:
        config = self.run.archive.config.model_copy(update={"market": self.options, "mail": None})
        return self, Order(config, dataset, history)


@dataclass(frozen=True)
class Production:
    runs: Sequence[Run]
    calendars: Calendars
    workshop: Workshop
    now: datetime
    clock: Callable[[], datetime]
    past_sessions: int

    def backfill(self) -> None:
        """Makes the forecasts of past sessions, each from what was known before it."""
        targets = [
            _Target(run, one) for run in self.runs for one in run.archive.market.each_target()
        ]
        orders = []
        for target in targets:
            with target.run.guard(target.options.target):
                past = self._past_datasets(target)
                orders += [target.order(dataset, None) for dataset in past]
                target.run.tell(f"Backfilling {len(past)} sessions.", target.options.target)
        self._build(orders, self._record_past)

    def publish(self) -> None:
        orders = []
        for run in self.runs:
            for options, session in run.due:
                with run.guard(options.target):
                    target = _Target(run, options)
                    self._settle(target)
                    dataset = self._fresh_dataset(target, session)
                    orders.append(target.order(dataset, run.archive.ledger.entries(options.target)))
        self._build(orders, self._file)

    @cached_property
    def _prices(self) -> Prices:
        oldest = self.now.date() - timedelta(days=2 * self.past_sessions)
        starts = (history_start(run.archive.market, oldest) for run in self.runs)
        return Prices(self.calendars, self.now, stored_from=min(starts))

    def _exchange(self, target: _Target) -> Exchange:
        return self.calendars.of(target.options.target, target.options, self.now)

    def _final_bars(self, target: _Target) -> pd.DataFrame:
        options, reading = target.options, target.run.archive.config.read
        bars = self._prices.bars(options.target, options, reading)
        final = until(bars, self._exchange(target).last_final_day(self.now))
        return final if final.empty else repair(final, options.target).bars

    def _dataset(self, target: _Target, now: datetime) -> Dataset:
        options, reading = target.options, target.run.archive.config.read
        bars = {ticker: self._prices.bars(ticker, options, reading) for ticker in options.symbols}
        return build_dataset(options, bars, self.calendars, now)

    def _fresh_dataset(self, target: _Target, session: date) -> Dataset:
        dataset = self._dataset(target, self.now)
        assert dataset.quoted
        market = dataset.quoted.market
        if any(notice.code == "stale" for notice in market.notices):
            remedy = "Run again when they have arrived, or list a closure in market.closed."
            raise ReportError(
                f"No report for {session}: the prices of {market.ticker} are stale, ending on "
                f"{market.quotes[0].session}. {self._prices.failures.get(market.ticker, remedy)}"
            )
        if (fitting := market.quotes[0].exchange) != self._exchange(target).name:
            raise UserError(
                f"{market.ticker} has prices for every day of the week. "
                f'Set market.exchanges = {{ "{market.ticker}" = "{fitting}" }}.'
            )
        return dataset

    def _past_datasets(self, target: _Target) -> list[Dataset]:
        options, exchange = target.options, self._exchange(target)
        timing = Timing(exchange, options.when or "before-open")
        entries = target.run.archive.ledger.entries(options.target)
        recorded = {entry.forecast.session for entry in entries}
        bases = self._final_bars(target).iloc[-self.past_sessions - 1 : -1]
        return [
            self._dataset(target, timing.cutoff(base, exchange.after(base)))
            for base in days(bases[bases["close"] > 0])
            if exchange.after(base, options.horizon) not in recorded
        ]

    def _settle(self, target: _Target) -> None:
        archive, ticker = target.run.archive, target.options.target
        bars = comparable(self._final_bars(target), dividends=False)
        closes = dict(zip(days(bars), bars["close"].tolist(), strict=True))
        if arrived := outcomes(archive.ledger.entries(ticker), closes):
            archive.outdate(max(arrived))
            archive.ledger.settle(ticker, arrived)

    def _build(
        self, orders: list[tuple[_Target, Order]], keep: Callable[[_Target, Built], None]
    ) -> None:
        for scheduler in dict.fromkeys(target.options.scheduler for target, _ in orders):
            chosen = [pair for pair in orders if pair[0].options.scheduler == scheduler]
            answers = run_orders([order for _, order in chosen], scheduler, self.workshop)
            for (target, _), built in zip(chosen, answers, strict=True):
                with target.run.guard(target.options.target):
                    if isinstance(built, Exception):
                        raise built
                    keep(target, built)

    def _record(self, target: _Target, built: Built, backfilled: bool) -> date:
        assert built.results.forecast
        session, recorded = built.results.forecast.session, self.clock()
        live = not backfilled and recorded < self._exchange(target).close(session)
        target.run.archive.outdate(session)
        target.run.archive.ledger.record(entry_of(built.results, recorded, live))
        return session

    def _record_past(self, target: _Target, built: Built) -> None:
        self._record(target, built, backfilled=True)
        self._settle(target)

    def _file(self, target: _Target, built: Built) -> None:
        """The forecast goes on record first, so no report shows one that is not."""
        run, ticker = target.run, target.options.target
        folder = run.archive.folder(ticker, self._record(target, built, backfilled=False))
        assert built.documents
        run.put(folder, built.documents.files)
        run.tell(f"Wrote {folder}", ticker)
        built.documents.raise_problems()
        if failed := built.results.failed + built.results.failed_checks:
            raise ReportError(f"The report is written, but {', '.join(failed)} failed.")
