import json
import sys
from datetime import datetime
from functools import partial

import pandas as pd
import pytest

from report.config.load import load_config
from report.market.daily.job import run_daily
from tests.market_support import (  # noqa: F401
    MORNING,
    cache_home,
    made_up_market,
    own_cache,
    smtp,
    write_prices,
    yahoo,
)


class Desk:
    """A folder with prices and a quick daily config, and ways to run it and read what it left."""

    def __init__(self, folder, bars):
        self.folder, self.bars = folder, bars
        self.reports, self.config = folder / "reports", folder / "daily.toml"
        self.write_prices()
        self.configure()

    def write_prices(self, **changed):
        write_prices(self.folder / "prices", self.bars | changed)

    def configure(self, path=None, **sections):
        quick = {
            "market": {"target": "AAA.KS", "tickers": ["^KS11", "SPY"], "prices": "prices"},
            "study": {"methods": ["full"], "resamples": 0, "jobs": 1},
            "output": {"dir": "reports", "format": "html", "sections": []},
        }
        lines = []
        for name in quick | sections:
            settings = quick.get(name, {}) | sections.get(name, {})
            lines += [f"[{name}]"]
            lines += [f"{k} = {json.dumps(v)}" for k, v in settings.items() if v is not None]
        (path or self.config).write_text("\n".join(lines))
        return path or self.config

    def run(self, now=MORNING, *, clock=None, backfill=0, configs=()):
        """What the job told. The machine's clock is taken to show `now`."""
        events, true_time = [], datetime.fromisoformat(clock or now)
        loaders = {path.name: partial(load_config, path) for path in configs or [self.config]}
        run_daily(loaders, datetime.fromisoformat(now), lambda: true_time, events.append, backfill)
        return [event.news for event in events]

    def succeed(self, *arguments, **options):
        news = self.run(*arguments, **options)
        for item in news:
            if isinstance(item, Exception):
                raise item
        return " ".join(news)

    def fail(self, *arguments, **options):
        (error,) = (one for one in self.run(*arguments, **options) if isinstance(one, Exception))
        return error

    def command(self, now=MORNING, *more):
        return [sys.executable, "-m", "report", "daily", str(self.config), "--now", now, *more]

    def sessions(self):
        return sorted(path.name for path in self.reports.glob("2*"))

    def results(self, folder="2024-09-23"):
        return json.loads((self.reports / folder / "results.json").read_bytes())

    def text(self, name="2024-09-23/report.html"):
        return (self.reports / name).read_text(encoding="utf-8")

    def ledger(self):
        return pd.read_csv(self.reports / "ledger.csv", index_col="for")

    def files(self):
        paths = (path for path in self.reports.rglob("*") if ".featreport" not in path.parts)
        return {
            path.relative_to(self.reports): path.read_bytes() for path in paths if path.is_file()
        }


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path, made_up_market("2022-06-01"))
