"""Gets the prices, settles old forecasts, and has the due reports built, recorded and filed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property

import pandas as pd

from report.config.market import MarketOptions
from report.errors import ReportError, UserError
from report.market.daily.batch import run_tasks
from report.market.daily.build import Built, Task, entry_of
from report.market.daily.ledger import Entry
from report.market.daily.renderers import Renderers
from report.market.daily.run import Run
from report.market.prices.bars import comparable, days, until
from report.market.prices.prices import Prices
from report.market.prices.repair import repair
from report.market.prices.sessions import Exchange
from report.market.prices.timing import Calendars, Timing, history_start
from report.market.questions import question
from report.market.table import MarketTable, build_table


@dataclass(frozen=True)
class _Target:
    run: Run
    options: MarketOptions

    def task(self, table: MarketTable, history: list[Entry] | None) -> tuple["_Target", Task]:
        config = self.run.archive.config.model_copy(update={"market": self.options, "mail": None})
        return self, Task(config, table, history)


@dataclass(frozen=True)
class Production:
    runs: Sequence[Run]
    calendars: Calendars
    renderers: Renderers
    now: datetime
    clock: Callable[[], datetime]
    past_sessions: int

    def backfill(self) -> None:
        """Makes the forecasts of past sessions, each from what was known before it."""
        targets = [
            _Target(run, one) for run in self.runs for one in run.archive.market.each_target()
        ]
        tasks = []
        for target in targets:
            with target.run.guard(target.options.target):
                past = self._past_tables(target)
                tasks += [target.task(table, None) for table in past]
                target.run.tell(f"Backfilling {len(past)} sessions.", target.options.target)
        self._build(tasks, self._record_past)

    def publish(self) -> None:
        tasks = []
        for run in self.runs:
            for options, session in run.due:
                with run.guard(options.target):
                    target = _Target(run, options)
                    self._settle(target)
                    table = self._fresh_table(target, session)
                    tasks.append(target.task(table, run.archive.ledger.entries(options.target)))
        self._build(tasks, self._file)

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

    def _table(self, target: _Target, now: datetime) -> MarketTable:
        options, reading = target.options, target.run.archive.config.read
        bars = {ticker: self._prices.bars(ticker, options, reading) for ticker in options.symbols}
        return build_table(options, bars, self.calendars, now)

    def _fresh_table(self, target: _Target, session: date) -> MarketTable:
        table = self._table(target, self.now)
        market = table.market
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
        return table

    def _past_tables(self, target: _Target) -> list[MarketTable]:
        options, exchange = target.options, self._exchange(target)
        timing = Timing(exchange, options.when or "before-open")
        entries = target.run.archive.ledger.entries(options.target)
        recorded = {entry.forecast.session for entry in entries}
        bases = self._final_bars(target).iloc[-self.past_sessions - 1 : -1]
        return [
            self._table(target, timing.cutoff(base, exchange.after(base)))
            for base in days(bases[bases["close"] > 0])
            if exchange.after(base, options.horizon) not in recorded
        ]

    def _settle(self, target: _Target) -> None:
        archive, ticker = target.run.archive, target.options.target
        bars = comparable(self._final_bars(target), dividends=False)
        asked, entries = question(target.options.predict), archive.ledger.entries(ticker)
        waiting = (entry.forecast for entry in entries if entry.outcome is None)
        outcomes = {forecast.session: asked.settle(forecast, bars) for forecast in waiting}
        if arrived := {session: price for session, price in outcomes.items() if price is not None}:
            archive.outdate(max(arrived))
            archive.ledger.settle(ticker, arrived)

    def _build(
        self, tasks: list[tuple[_Target, Task]], keep: Callable[[_Target, Built], None]
    ) -> None:
        for scheduler in dict.fromkeys(target.options.scheduler for target, _ in tasks):
            chosen = [pair for pair in tasks if pair[0].options.scheduler == scheduler]
            answers = run_tasks([task for _, task in chosen], scheduler, self.renderers)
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
        assert built.files
        with built.files as files:
            run.put(folder, files)
            run.tell(f"Wrote {folder}", ticker)
        if failed := built.results.failed + built.results.failed_checks:
            raise ReportError(f"The report is written, but {', '.join(failed)} failed.")
