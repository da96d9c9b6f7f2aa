"""One run of `featreport daily`: what is due, its reports, the index, the mail."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from datetime import date, datetime

from filelock import FileLock, Timeout

from report.config import Config
from report.delivery.folder import check_folder
from report.errors import UserError
from report.market.daily import post
from report.market.daily.archive import Archive
from report.market.daily.due import due_session
from report.market.daily.listings import update_listings
from report.market.daily.renderers import Renderers
from report.market.daily.run import Event, Run
from report.market.prices.timing import Calendars


def run_daily(
    configs: Mapping[str, Callable[[], Config]],
    now: datetime,
    clock: Callable[[], datetime],
    listener: Callable[[Event], None],
    backfill: int = 0,
) -> None:
    """Runs each named config, whatever becomes of the others.

    `now` decides which bars are final. `clock` is the true time, by which a forecast is live.
    """
    runs: list[Run] = []
    for name, load in configs.items():
        try:
            runs.append(Run(name, Archive(load()), listener))
        except Exception as error:
            listener(Event(name, error))

    calendars = Calendars()
    with ExitStack() as locks, Renderers() as renderers:
        ready: list[Run] = []
        for run in runs:
            with run.guard():
                try:
                    locks.enter_context(_lock(run.archive, ready))
                except Timeout:
                    run.tell("Nothing is due: another job is at work on this folder.")
                    continue
                run.archive.check()
                _find_due(run, calendars, now)
                ready.append(run)

        if any(backfill or run.due for run in ready):
            from report.market.daily.production import Production

            production = Production(ready, calendars, renderers, now, clock, backfill)
            if backfill:
                production.backfill()
            production.publish()

        for run in ready:
            with run.guard():
                update_listings(run, renderers)
            with run.guard():
                post.send_reports(run, renderers)
        for run in runs:
            with run.guard():
                post.send_alert(run, now.date(), renderers)


def _lock(archive: Archive, others: Sequence[Run]) -> FileLock:
    """The system lets go of it when the process ends, however it ends."""
    for other in others:
        if other.archive.root.resolve() == archive.root.resolve():
            raise UserError(f"{other.name} writes to {archive.root} too. Change one output.dir.")
    check_folder(archive.root, ())
    return FileLock(archive.state / "lock", blocking=False)


def _find_due(run: Run, calendars: Calendars, now: datetime) -> None:
    archive = run.archive
    reasons: dict[str, None] = {}
    reports: list[tuple[date, str]] = []
    for options in archive.market.each_target():
        session = due_session(options, calendars.of(options.target, options, now), now)
        if isinstance(session, str):
            reasons[session] = None
            continue
        reports.append((session, options.target))
        if archive.has(options.target, session):
            reasons[f"the report for {session} exists already, in {archive.day(session)}"] = None
        else:
            run.due.append((options, session))
    if not run.due:
        run.tell(f"Nothing is due: {'; '.join(reasons)}.")
    post.queue_reports(archive, reports)
