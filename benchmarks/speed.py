"""Whole-process times, from file to HTML and PDF, beside a plain scikit-learn script.

python -m benchmarks.speed [--repeats 3] [--only baseline real tall growth quick daily commands]
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from sklearn.datasets import load_diabetes

SHARED = Path(__file__).parents[2].absolute() / "shared"
TABLES, PRICES = SHARED / "data/tables", SHARED / "data/prices"
FEATREPORT = [sys.executable, "-m", "report"]
NOW = ["--now", "2024-09-23T07:30+09:00"]


def once(command, code=0):
    """Seconds from start to exit."""
    shutil.rmtree("out", ignore_errors=True)
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode != code:
        sys.exit(f"{command} ended with {done.returncode}: {done.stderr}")
    return time.perf_counter() - start


def peak_memory(command):
    """The most bytes resident at once in the process and its children."""
    process, peak = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.02)
    return peak


def run(table, target="y"):
    return [*FEATREPORT, "run", table, "--target", target, "-o", "out"]


def simulate(name, rows, columns, classes=False):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    y = frame.x0 + frame.x1**2 - frame.x2 / 2 + rng.normal(size=rows)
    frame.assign(y=np.where(y > 1, "high", "low") if classes else y).to_parquet(name)
    return name


def watch_list(count):
    """A daily config for so many simulated Korean shares, with five years of bars each."""
    rng, days = np.random.default_rng(0), pd.read_csv(PRICES / "^KS11.csv")["Date"]
    Path("prices").mkdir(exist_ok=True)
    for side in ("^KS11.csv", "SPY.csv"):
        shutil.copyfile(PRICES / side, Path("prices", side))
    tickers = [f"{900000 + number}.KS" for number in range(count)]
    for ticker in tickers:
        steps = 5e4 * np.exp(rng.normal(0, 0.007, len(days) * 5).cumsum()).reshape(-1, 5)
        bars = {"Open": steps[:, 0], "High": steps.max(1), "Low": steps.min(1)}
        table = pd.DataFrame({"Date": days, **bars, "Close": steps[:, -1]})
        table.to_csv(f"prices/{ticker}.csv", index=False)
    targets = f"targets = {tickers}" if count > 1 else f"target = '{tickers[0]}'"
    config = Path(f"daily-{count}.toml")
    config.write_text(
        f"[market]\n{targets}\ntickers = '^KS11,SPY'\nprices = 'prices'\n[output]\ndir = 'out'"
    )
    return config


class Bench:
    def __init__(self, repeats):
        self.repeats = repeats
        load_diabetes(as_frame=True, scaled=False).frame.to_csv("diabetes.csv", index=False)
        once(run("diabetes.csv", "target"))  # so that the libraries' files are in memory
        self.diabetes = self.time(run("diabetes.csv", "target"))

    def time(self, command, code=0):
        return statistics.median(once(command, code) for _ in range(self.repeats))

    def row(self, name, measured, against="", ratio=None, target=None, at_least=False):
        shown = verdict = ""
        if ratio is not None:
            shown = f"{ratio:.2f}×" + " faster" * at_least
        if target is not None:
            met = ratio >= target if at_least else ratio <= target
            verdict = f"{'≥' if at_least else '≤'} {target}×: {'met' if met else '**missed**'}"
        measured = measured if isinstance(measured, str) else f"{measured:.2f} s"
        print(f"| {name} | {measured} | {against} | {shown} | {verdict} |", flush=True)

    def beside_diabetes(self, name, seconds, target=None):
        self.row(name, seconds, "our diabetes time", seconds / self.diabetes, target)

    def baseline(self):
        california = pd.read_csv(TABLES / "california_housing.csv").dropna()
        california.select_dtypes("number").to_csv("california.csv", index=False)
        for name, table, target, extra, goal in [
            ("Diabetes, 442 × 10", "diabetes.csv", "target", [], 3),
            ("Samsung, 443 × 23", TABLES / "samsung_next_close.csv", "sam_next", ["Date"], 3),
            ("California, 20,433 × 8", "california.csv", "median_house_value", [], 6),
            ("Gasoline, 60 × 401", TABLES / "gasoline_nir.csv", "octane", [], 20),
        ]:
            script = [sys.executable, SHARED / "baseline/plain_report.py"]
            plain = self.time([*script, table, target, "out", *extra])
            ours = self.time(run(table, target))
            self.row(name, ours, f"baseline, {plain:.1f} s", plain / ours, goal, at_least=True)

    def real(self):
        for name, table, target in [
            ("Riboflavin, 71 × 4,088", "riboflavin.csv", "y"),
            ("Ames, 2,930 × 81", "AmesHousing.csv", "SalePrice"),
            ("Loans, 45,342 × 20, classes", "loan_data.csv.gz", "outcome"),
        ]:
            self.beside_diabetes(name, self.time(run(TABLES / table, target)), 5)

    def tall(self):
        size = 1_000_000 * 51 * 8
        for name, classes in [("1,000,000 × 50", False), ("1,000,000 × 50, classes", True)]:
            command = run(simulate("tall.parquet", 1_000_000, 50, classes))
            self.beside_diabetes(name, once(command), 20)
            peak = peak_memory(command)
            self.row("… its peak memory", f"{peak / 1e9:.2f} GB", "the data", peak / size, 4)

    def growth(self):
        for name, small, large in [
            ("Ten times the rows: 200,000 × 20", (20_000, 20), (200_000, 20)),
            ("Ten times the columns: 200 × 5,000", (200, 500), (200, 5000)),
            ("Ten times the columns: 5,000 × 300", (5000, 30), (5000, 300)),
        ]:
            before, after = (once(run(simulate("grown.parquet", *at))) for at in (small, large))
            self.row(name, after, f"a tenth, {before:.1f} s", after / before, 10)

    def quick(self):
        self.beside_diabetes("`--help`", self.time([*FEATREPORT, "--help"]), 0.25)
        mistake = [*FEATREPORT, "run", "diabetes", "--methods", "laso"]
        self.beside_diabetes("A config error", self.time(mistake, code=2), 0.25)
        config = watch_list(1)
        config.write_text(config.read_text().replace("'out'", "'kept'"))
        once([*FEATREPORT, "daily", config, *NOW])
        self.beside_diabetes("Nothing due", self.time([*FEATREPORT, "daily", config, *NOW]), 0.25)

    def daily(self):
        one = self.time([*FEATREPORT, "daily", watch_list(1), *NOW])
        hundred = once([*FEATREPORT, "daily", watch_list(100), *NOW])
        self.row("100 daily reports", hundred, f"one, {one:.1f} s", hundred / one, 50)

    def commands(self):
        market = [*FEATREPORT, "market", "005930.KS", "--prices", PRICES, "-o", "out", *NOW]
        self.row("`market`, 1 ticker, 1 year", self.time([*market, "--start", "2023-09-20"]))
        sides = ["--with", "^KS11,^KQ11,SPY,KRW=X,CL=F,BTC-USD,^GDAXI", "--start", "2015-01-01"]
        self.row("`market`, 8 tickers, 10 years", self.time([*market, *sides]))
        for name, table, target in [
            ("diabetes", "diabetes.csv", "target"),
            ("riboflavin", TABLES / "riboflavin.csv", "y"),
        ]:
            once([*run(table, target)[:-1], "kept"])
            render = [*FEATREPORT, "render", "kept/results.json", "-o", "out"]
            self.row(f"`render`, {name}", self.time(render))
            self.row(f"`inspect`, {name}", self.time([*FEATREPORT, "inspect", table]))
            script = f"import report as r; r.publish(r.analyze({str(table)!r}, {target!r}), 'out')"
            self.row(f"`analyze` and `publish`, {name}", self.time([sys.executable, "-c", script]))
        self.row("`init`", self.time([*FEATREPORT, "init", "out/new.toml"]))
        self.row("`schedule`", self.time([*FEATREPORT, "schedule", watch_list(1)]))


def main():
    parts = ["baseline", "real", "tall", "growth", "quick", "daily", "commands"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    print("| Job | Measured | Against | Ratio | Target |\n|---|--:|---|--:|---|")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        bench = Bench(options.repeats)
        for part in options.only:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
