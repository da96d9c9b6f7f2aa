"""The command that a report prints gives its numbers again."""

import json
import re
import shlex
from html import unescape
from pathlib import Path

import pytest

from report.cli import execute
from report.config.load import bundled_configs
from tests.market_support import cache_home, own_cache  # noqa: F401
from tests.tables import linear_table

QUICK = ["--format", "html", "--set", "resamples=0", "methods=full,rfe"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_reproduced(arguments, more=()):
    assert execute([*arguments, *QUICK, *more, "-o", "first"]) == 0
    page = Path("first/report.html").read_text("utf-8")
    program, *printed = shlex.split(unescape(re.search('class="command">(.*?)</p>', page)[1]))
    assert (program, execute([*printed, *more, "--format", "none", "-o", "again"])) == (
        "featreport",
        0,
    )
    first, again = (
        json.loads(Path(name, "results.json").read_bytes()) for name in ("first", "again")
    )
    for key in ("data", "methods", "verdict", "forecast"):
        assert first[key] == again[key]


@pytest.mark.parametrize("name", bundled_configs())
@pytest.mark.slow
def test_every_bundled_config(name, request):
    more = []
    if "[market]" in bundled_configs()[name].read_text("utf-8"):
        more = ["--set", f"market.prices={request.getfixturevalue('data') / 'prices'}"]
    assert_reproduced(["run", name], more)


def test_awkward_names_and_settings():
    frame = linear_table().rename(columns={"y": "-y", "x2": 'a "b" = c', "x3": "it's"})
    frame.to_csv("-t.csv", sep="\t", index=False)
    settings = ["""rename={'a "b" = c' = "d.e"}""", "separator=tab", "sentinels=[-1, 2.5]"]
    assert_reproduced(["run", "./-t.csv", "--target=-y", "--drop", "it's", "--set", *settings])
