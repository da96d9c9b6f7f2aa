"""Makes forecasts and their documents. It needs no file, so it can run on another machine."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from report.config import Config
from report.market.daily.ledger import Entry
from report.market.daily.renderers import Renderers
from report.market.daily.track import changes, track_record
from report.market.forecast import analyze_market
from report.market.table import MarketTable
from report.results import Results
from report.writers import Files


@dataclass(frozen=True)
class Task:
    config: Config
    table: MarketTable
    history: list[Entry] | None
    """The ticker's ledger; None when only the forecast is wanted, to backfill it."""


@dataclass(frozen=True)
class Built:
    results: Results
    files: Files | None = None


def build(task: Task, renderers: Renderers | None) -> Built | Exception:
    """Without renderers, nothing is rendered. A failure is returned, so that others go on."""
    try:
        if renderers and task.history is not None:
            renderers.for_reports(task.config.output)  # starts loading while the models are fitted
        results = analyze_market(task.table, task.config)
        results = results.model_copy(update={"estimator": None})
        if task.history is not None:
            results = _with_history(results, task.history)
    except Exception as error:
        return error
    return rendered(task, Built(results), renderers) if renderers else Built(results)


def rendered(task: Task, built: Built, renderers: Renderers) -> Built | Exception:
    if task.history is None:
        return built
    try:
        renderer = renderers.for_reports(task.config.output)
        return Built(built.results, renderer.files(built.results))
    except Exception as error:
        return error


def build_all(tasks: Sequence[Task], render: bool = True) -> list[Built | Exception]:
    with Renderers() as renderers:
        return [build(task, renderers if render else None) for task in tasks]


def entry_of(results: Results, recorded: datetime, live: bool) -> Entry:
    assert results.market and results.forecast
    model = results.methods.get(results.verdict.recommended)
    skill = model.versus_baseline if model else None
    return Entry(
        ticker=results.market.ticker,
        forecast=results.forecast,
        recorded=recorded,
        live=live,
        when=results.market.when,
        confirmed=_confirmed(results),
        gain=skill.gain if skill else None,
        p=skill.p if skill else 1.0,
    )


def _with_history(results: Results, history: list[Entry]) -> Results:
    assert results.market and results.forecast
    made = results.forecast
    earlier = [entry for entry in history if entry.forecast.session < made.session]
    known = [entry for entry in earlier if entry.forecast.session <= made.base_session]
    # An evening's report lacks the night's news, so its selection is not a morning's.
    alike = [entry for entry in earlier if entry.when == results.market.when]
    market = results.market.model_copy(
        update={
            "track": track_record(known),
            "changes": changes(alike[-1], _confirmed(results)) if alike else None,
        }
    )
    # A report that is made again shows the forecast that is on record.
    recorded = (entry.forecast for entry in history if entry.forecast.session == made.session)
    return results.model_copy(update={"market": market, "forecast": next(recorded, made)})


def _confirmed(results: Results) -> list[str]:
    return [name for group in results.verdict.confirmed for name in group]
