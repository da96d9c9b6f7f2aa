import os
import plistlib
import shutil
import subprocess
import sys
import time
from datetime import datetime

import pytest
import yaml

from report.config.load import load_config
from report.market.daily.schedule import Schedule
from tests.market_support import MORNING


@pytest.fixture
def zone(monkeypatch):
    def set_zone(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    yield set_zone
    monkeypatch.undo()
    time.tzset()


@pytest.fixture
def config(desk, smtp):
    """With a password to pass on, in a folder whose name a shell or a scheduler could misread."""
    folder = desk.folder / "100% o'clock $HOME 보고서"
    folder.mkdir()
    return desk.configure(folder / "daily.toml", market={"prices": "../prices"}, mail=smtp.settings)


def definition(path, system):
    return Schedule.of(path, load_config(path), datetime.fromisoformat(MORNING)).definition(system)


def jobs(text):
    return [line.split(maxsplit=5) for line in text.splitlines() if not line.startswith("#")]


def validator(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.mark.parametrize(
    ("target", "when", "machine", "expected"),
    [
        ("AAA.KS", None, "Asia/Seoul", ["30", "7,8"]),
        ("AAA.KS", None, "UTC", ["30", "22,23"]),
        ("AAA.KS", None, "America/New_York", ["30", "17,18"]),
        ("AAA.KS", "after-close", "Asia/Kolkata", ["45", "12,13"]),
        ("SPY", None, "Asia/Seoul", ["0", "21,22"]),
        ("SPY", "after-close", "Asia/Seoul", ["45", "6,7"]),
        ("BTC-USD", None, "UTC", ["45", "0,1"]),
    ],
)
def test_cron_runs_in_the_machines_time_and_on_the_safe_side_of_summer_time(
    desk, zone, target, when, machine, expected
):
    zone(machine)
    (job,) = jobs(definition(desk.configure(market={"target": target, "when": when}), "cron"))
    assert job[:5] == [*expected, "*", "*", "*"]


@pytest.mark.slow
def test_the_cron_line_works_in_an_empty_environment(config, smtp):
    config.with_suffix(".password").write_text(smtp.PASSWORD + "\n")
    printed = subprocess.run(
        [sys.executable, "-m", "report", "schedule", config.name],
        cwd=config.parent, capture_output=True, text=True, check=True,
    ).stdout  # fmt: skip
    assert smtp.PASSWORD not in printed
    ((*_, command),) = jobs(printed)
    assert "%" not in command.replace("\\%", "")  # cron would end the command there
    command = command.replace("\\%", "%").replace(" --when ", f" --now {MORNING} --when ")
    cache = {"XDG_CACHE_HOME": os.environ["XDG_CACHE_HOME"]}
    subprocess.run(["/bin/sh", "-c", command], env=cache, cwd="/", check=True)
    assert (config.parent / "reports" / "2024-09-23" / "report.html").is_file()
    assert "Mailed" in config.with_suffix(".log").read_text()


def test_cron_accepts_it(config):
    crontab = validator("crontab")
    if "-n" not in subprocess.run([crontab, "-h"], capture_output=True, text=True).stderr:
        pytest.skip("this crontab has no dry run")
    table = config.with_name("crontab")
    table.write_text(definition(config, "cron") + "\n")
    subprocess.run([crontab, "-n", table], check=True, capture_output=True)


@pytest.mark.parametrize("with_mail", [True, False])
def test_systemd_accepts_its_units(desk, config, with_mail):
    if not with_mail:
        desk.configure(config)
    units = []
    for unit in definition(config, "systemd").split("# ~/.config/systemd/user/")[1:]:
        name, _, text = unit.partition("\n")
        units.append(desk.folder / name)
        units[-1].write_text(text)
    done = subprocess.run([validator("systemd-analyze"), "verify", *units], capture_output=True)
    assert (done.returncode, done.stderr, len(units)) == (0, b"", 2)
    assert "OnCalendar=*-*-* 07:30:00 Asia/Seoul" in text


def test_launchd_gets_a_property_list(config, zone):
    zone("Asia/Seoul")
    job = plistlib.loads(definition(config, "launchd").encode())
    assert job["StartCalendarInterval"] == [{"Hour": 7, "Minute": 30}, {"Hour": 8, "Minute": 30}]
    assert sys.executable in job["ProgramArguments"][2]


def test_github_gets_a_workflow_in_utc(desk, config, monkeypatch):
    monkeypatch.chdir(desk.folder)
    text = definition(config, "github")
    workflow = yaml.safe_load(text)
    assert workflow[True]["schedule"] == [{"cron": "30 22 * * *"}, {"cron": "30 23 * * *"}]
    assert workflow["jobs"]["report"]["env"]["CONFIG"] == f"{config.parent.name}/daily.toml"
    subprocess.run([validator("actionlint"), "-"], input=text, text=True, check=True)
