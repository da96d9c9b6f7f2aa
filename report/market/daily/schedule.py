"""Definitions that have the system's own scheduler run `featreport daily`."""

import hashlib
import plistlib
import re
import shlex
import sys
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo
from importlib.resources import files
from pathlib import Path
from typing import Literal, Self
from zoneinfo import ZoneInfo

from jinja2 import StrictUndefined, Template

from report.config import Config
from report.errors import UserError
from report.market.daily.archive import Archive
from report.market.prices.timing import Calendars
from report.results.market import When

System = Literal["cron", "systemd", "launchd", "github"]
_BEFORE_OPEN = timedelta(minutes=90)
_AFTER_CLOSE = timedelta(minutes=45)
_RETRY = timedelta(hours=1)


@dataclass(frozen=True)
class Schedule:
    """The job runs every day, twice: it knows the holidays, and the second run is a retry."""

    path: Path
    config: Config
    when: When
    moments: list[datetime]
    """Each exchange's first run on a day in January, in its own time zone."""

    @classmethod
    def of(cls, path: Path, config: Config, now: datetime) -> Self:
        market, calendars = Archive(config).market, Calendars()
        when = market.when or "before-open"
        moments = {}
        for options in market.each_target():
            exchange = calendars.of(options.target, options, now)
            offset = exchange.closes + _AFTER_CLOSE
            if when == "before-open":
                # A market that hardly closes has its report once the last day is over.
                offset = max(exchange.opens - _BEFORE_OPEN, offset - timedelta(1), timedelta(0))
            midnight = datetime(now.year, 1, 15, tzinfo=ZoneInfo(exchange.zone))
            moments[exchange.name] = midnight + offset
        if re.search(r"[\x00-\x1f]", f"{path.absolute()}{config.output.dir}{sys.executable}"):
            raise UserError("A path with a line break cannot be scheduled. Rename its folder.")
        return cls(path.absolute(), config, when, list(moments.values()))

    def definition(self, system: System) -> str:
        if system == "launchd":
            return self._launchd()
        if system == "github" and not self._in_working_folder():
            raise UserError("Run this in your repository's top folder, with the config inside it.")
        source = files("report.templates").joinpath(f"schedules/{system}.j2").read_text("utf-8")
        template: Template = Template(source, undefined=StrictUndefined, trim_blocks=True)
        return template.render(s=self, UTC=UTC, cwd=Path.cwd()).rstrip()

    @property
    def name(self) -> str:
        """Safe in a file's name, and different for each config."""
        stem = re.sub(r"[^A-Za-z0-9]+", "-", self.path.stem).strip("-")
        digest = hashlib.sha256(bytes(self.path)).hexdigest()[:6]
        return "-".join(filter(None, ["featreport", stem, digest]))

    @property
    def command(self) -> list[str]:
        # -P keeps a `report.py` in the working folder from being taken for this package.
        return [sys.executable, "-P", "-m", "report", "daily", str(self.path), "--when", self.when]

    @property
    def log(self) -> Path:
        return self.path.with_suffix(".log")

    @property
    def secret(self) -> str | None:
        mail = self.config.mail
        return mail.password_env if mail and mail.user else None

    def in_own_zones(self) -> list[tuple[time, str]]:
        runs = (moment + later for moment in self.moments for later in (timedelta(0), _RETRY))
        return sorted({(run.time(), str(run.tzinfo)) for run in runs})

    def in_zone(self, zone: tzinfo | None = None) -> list[time]:
        """For schedulers that know one zone only, by default the machine's.

        Where summer time moves the hour, the choice is never late for an open or early for a close.
        """
        times = set()
        for moment in self.moments:
            here = [
                (moment + later).astimezone(zone).replace(tzinfo=None) - later
                for later in (timedelta(0), timedelta(weeks=26))
            ]
            first = min(here) if self.when == "before-open" else max(here)
            times |= {first.time(), (first + _RETRY).time()}
        return sorted(times)

    def _in_working_folder(self) -> bool:
        return all(path.is_relative_to(Path.cwd()) for path in (self.path, self.config.output.dir))

    def _launchd(self) -> str:
        job = {
            "Label": self.name,
            "ProgramArguments": ["/bin/sh", "-c", self.shell_line],
            "StartCalendarInterval": [
                {"Hour": at.hour, "Minute": at.minute} for at in self.in_zone()
            ],
        }
        return plistlib.dumps(job).decode().rstrip()

    @property
    def shell_line(self) -> str:
        """The password is read from a file beside the config, so that no definition holds it."""
        line = f"{shlex.join(self.command)} >> {shlex.quote(str(self.log))} 2>&1"
        if self.secret:
            return f'{self.secret}="$(cat {shlex.quote(str(self.password_file))})" {line}'
        return line

    @property
    def password_file(self) -> Path:
        return self.path.with_suffix(".password")
