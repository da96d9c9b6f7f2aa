import shutil
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack
from datetime import UTC, date, datetime

import numpy as np
import pytest
from scipy.stats import false_discovery_control

from report.market.daily.ledger import Entry
from report.market.daily.ranking import rank
from report.results.market import Forecast
from tests.market_support import free_port, walk


def watch(desk, targets, **sections):
    market = {"target": None, "targets": targets} | sections.pop("market", {})
    desk.configure(market=market, **sections)


def test_the_overview_ranks_the_targets_and_is_mailed(desk, smtp):
    watch(desk, ["BBB.KS", "^KS11", "AAA.KS", "GONE.KS"], mail=smtp.settings)
    assert "GONE.KS.csv" in str(desk.fail())
    page = desk.text("2024-09-23/overview.html")
    assert "1 of 4 targets shows skill" in page
    assert page.index("<td>AAA.KS") < page.index("<td>BBB.KS")
    assert 'href="./%5EKS11/report.html"' in page
    assert 'href="./2024-09-23/AAA.KS/report.html"' in desk.text("latest.html")
    assert desk.results("2024-09-23/BBB.KS")["forecast"]["method"] == "baseline"
    ((_, message),) = smtp.messages
    assert "no report for this session on GONE.KS" in message.get_body().get_content()


def test_the_correction_is_benjamini_and_hochbergs():
    day = date(2024, 1, 2)
    forecast = Forecast(
        session=day, value=1, low=0, high=2, base_session=day, base=1, method="full"
    )
    common = {"forecast": forecast, "recorded": datetime.now(UTC), "live": True, "confirmed": []}
    p = np.sort(np.random.default_rng(0).uniform(size=30) ** 3)
    entries = [Entry(ticker=str(one), p=one, gain=0, **common) for one in p[::-1]]
    expected = false_discovery_control([*p, *[1] * 10])[:30]
    ranked = rank(entries, tried=40, fdr=0.05)
    assert [row.q for row in ranked] == pytest.approx(expected)
    assert 0 < sum(row.skilled for row in ranked) == (expected <= 0.05).sum() < (p <= 0.05).sum()


def test_each_ticker_is_fetched_once_whatever_the_configs(desk, yahoo):
    yahoo.replies = desk.bars
    source = {"prices": None, "store": "store.sqlite"}
    other = desk.configure(desk.folder / "other.toml", market=source, output={"dir": "other"})
    watch(desk, ["AAA.KS", "BBB.KS"], market=source)
    desk.succeed(configs=[desk.config, other])
    ranges = Counter(ticker for ticker, first in yahoo.requests if first)
    assert ranges == dict.fromkeys(desk.bars, 1)


@pytest.mark.slow
def test_two_cores_give_what_one_does(desk):
    watch(desk, ["AAA.KS", "BBB.KS"])
    desk.succeed()
    alone = [desk.results(f"2024-09-23/{ticker}")["forecast"] for ticker in ("AAA.KS", "BBB.KS")]
    shutil.rmtree(desk.reports)
    watch(desk, ["AAA.KS", "BBB.KS"], study={"jobs": 2})
    subprocess.run(desk.command(), check=True, capture_output=True)
    assert [desk.results(f"2024-09-23/{one}")["forecast"] for one in ("AAA.KS", "BBB.KS")] == alone


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_local_results(desk, tmp_path_factory):
    from distributed import Client

    days = desk.bars["AAA.KS"].index
    targets = {f"T{number}.KS": walk(days, 10 + number) for number in range(11)}
    desk.write_prices(**targets)
    watch(desk, ["AAA.KS", *targets])
    desk.succeed()
    local = desk.files()
    shutil.rmtree(desk.reports)

    port, elsewhere = free_port(), tmp_path_factory.mktemp("cluster")
    address = f"tcp://127.0.0.1:{port}"
    watch(desk, ["AAA.KS", *targets], market={"scheduler": address})
    # No shared disk: a worker that opens anything in the job's folder fails.
    (elsewhere / "apart.py").write_text(
        "import sys\n"
        "def refuse(event, arguments):\n"
        f"    if event == 'open' and {str(desk.folder)!r} in str(arguments[0]):\n"
        "        raise PermissionError(arguments[0])\n"
        "sys.addaudithook(refuse)\n"
    )
    with ExitStack() as stack:

        def start(*arguments):
            local_only = [
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
            ]
            command = [sys.executable, "-m", "dask", *arguments, *local_only]
            process = stack.enter_context(subprocess.Popen(command, cwd=elsewhere))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", str(port))
        options = ["--nthreads", "1", "--no-nanny", "--preload", "apart.py"]
        workers = [start("worker", address, "--name", f"w{n}", *options) for n in range(2)]
        client = stack.enter_context(Client(address, timeout=60, set_as_default=False))
        client.wait_for_workers(2, timeout=60)
        victim = next(
            at for at, info in client.scheduler_info()["workers"].items() if info["name"] == "w0"
        )

        def kill_when_busy():
            deadline = time.monotonic() + 60
            while time.monotonic() < deadline:
                if client.processing()[victim]:
                    time.sleep(1)
                    return workers[0].kill()
                time.sleep(0.02)
            return None

        killer = threading.Thread(target=kill_when_busy)
        killer.start()
        desk.succeed()
        killer.join()
        assert workers[0].poll() == -9
    assert desk.files() == local
