"""`featreport daily` and `schedule`."""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter, validators

from report.cli.market import present
from report.cli.options import OutputFlags
from report.cli.terminal import fail, say
from report.errors import UserError

if TYPE_CHECKING:
    from report.market.daily.run import Event


def daily(
    *configs: Path,
    now: str | None = None,
    when: Literal["before-open", "after-close"] | None = None,
    backfill: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=2500))] = 0,
    scheduler: str | None = None,
    jobs: int | None = None,
    flags: OutputFlags | None = None,
) -> int:
    """Make, file and mail whichever reports are due. It is safe to run at any time.

    Parameters
    ----------
    configs
        TOML files with a [market] section.
    now
        The time to take for the present, as 2024-09-23T07:30+09:00.
    when
        When reports are issued (default: after-close on a session's evening, else before-open).
    backfill
        Also forecast this many past sessions, to start the track record.
    scheduler
        A Dask scheduler's address, to build the reports on its workers.
    jobs
        Cores to use (default: all).
    """
    from report.config.load import load_config
    from report.market.daily.job import run_daily

    if not configs:
        raise UserError("Name at least one config: featreport daily CONFIG.")
    given = {"market.when": when, "market.scheduler": scheduler, "study.jobs": jobs}
    overrides = (flags or OutputFlags()).overrides()
    overrides |= {key: value for key, value in given.items() if value is not None}
    codes = [0]

    def show(event: "Event") -> None:
        if isinstance(event.news, Exception):
            codes.append(fail(event.news, f"{event.subject}: "))
        else:
            say(f"{event.subject}: {event.news}")

    loaders = {str(path): partial(load_config, path, overrides) for path in configs}
    run_daily(loaders, present(now), partial(datetime.now, UTC), show, backfill)
    return max(codes)


def schedule(
    config: Path,
    /,
    *,
    system: Annotated[
        Literal["cron", "systemd", "launchd", "github"], Parameter(name="--for")
    ] = "cron",
) -> None:
    """Print a definition that runs the daily job for you. Nothing is installed.

    Parameters
    ----------
    config
        A daily config.
    system
        The scheduler to write it for.
    """
    from report import jobs
    from report.config.load import load_config
    from report.market.daily.schedule import Schedule

    settings = load_config(config)
    jobs.check(settings)  # a mistake is better found now than before tomorrow's open
    print(Schedule.of(config, settings, datetime.now(UTC)).definition(system), flush=True)
