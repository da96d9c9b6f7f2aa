"""How the command behaves as a process: signals, closed streams, and its child."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest

from tests.tables import linear_table

COMMAND = [sys.executable, "-m", "report", "run", "table.csv", "--target", "y"]
QUICK = [*COMMAND, "--methods", "full", "--format", "none"]


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    linear_table().to_csv("table.csv", index=False)


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_sigterm_ends_the_run_and_leaves_no_temporary_folder(tmp_path, kill):
    (temporary := tmp_path / "tmp").mkdir()
    slow = [*COMMAND, "--set", "resamples=1000"]
    env = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen(slow, env=env, start_new_session=True, stderr=subprocess.PIPE) as job:
        while not any(temporary.glob("featreport-*")) and job.poll() is None:
            time.sleep(0.01)
        kill(job.pid, signal.SIGTERM)
        assert (job.communicate()[1], job.returncode) == (b"", -signal.SIGTERM)
    assert not list(temporary.iterdir()) and not (tmp_path / "output").exists()


@pytest.mark.parametrize("redirection", [">&-", "2>&-", "<&- >&- 2>&-", "| true"])
@pytest.mark.slow
def test_a_closed_stream_costs_nothing(tmp_path, redirection):
    script = f'set -o pipefail; "$@" {redirection}'
    done = subprocess.run(["bash", "-c", script, "bash", *QUICK], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert (tmp_path / "output/results.json").exists()


@pytest.mark.slow
def test_debug_shows_the_errors_of_the_pdf_process(tmp_path):
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/weasyprint.py").write_text("def fault():\n    raise KeyError('x')\nfault()")
    env = os.environ | {"PYTHONPATH": "broken"}
    for flags, shown in (([], False), (["--debug"], True)):
        done = subprocess.run([*QUICK[:-2], *flags], env=env, capture_output=True, text=True)
        assert (done.returncode, "in fault" in done.stderr) == (1, shown)


def test_too_many_levels_are_refused_within_little_memory():
    rng = np.random.default_rng(0)
    levels = [f"L{at}" for at in range(100)]
    codes = rng.integers(0, 100, (30, 200_000))
    columns = {f"c{at}": pd.Categorical.from_codes(row, levels) for at, row in enumerate(codes)}
    pd.DataFrame(columns).assign(y=rng.normal(size=200_000)).to_parquet("table.csv")
    capped = ["bash", "-c", 'ulimit -d 2500000; exec "$@"', "bash", *COMMAND]
    done = subprocess.run(capped, capture_output=True, text=True)
    assert done.returncode == 2
    assert "2,970 columns, and the limit for 200,000 rows is 2,000" in done.stderr
