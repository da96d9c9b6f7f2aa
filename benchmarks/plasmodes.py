"""The verdict's error rate, power and intervals on real feature tables with a planted target.

python -m benchmarks.plasmodes [--runs 100] [--cells wine/rules clusters_unnamed]
"""

import argparse
import importlib
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import report

SHARED = str(Path(__file__).parents[2].absolute() / "shared")
MECHANISMS = "linear weak null steps money counts zeros ratio rules threeway binary rare ordinal"
DESIGNS = "clusters_unnamed clusters_sorted clusters_category clusters_id"
CELLS = [
    *(f"wine/{mechanism}" for mechanism in MECHANISMS.split()),
    *(f"california/{mechanism}" for mechanism in f"{MECHANISMS} slopes places".split()),
    *(f"ames/{mechanism}" for mechanism in f"{MECHANISMS} slopes".split()),
    *f"{DESIGNS} copies_exact copies_remeasured".split(),
    *("cancer/sharp", "gasoline/precise", "riboflavin/linear"),
]


def draw(cell, seed):
    if SHARED not in sys.path:
        sys.path.append(SHARED)
    return importlib.import_module("plasmodes").cell(cell)(np.random.default_rng(seed))


def rates(groups, truth):
    """A family is false if it holds no true column, and finds every true column that it holds."""
    false = sum(truth.isdisjoint(group) for group in groups)
    found = truth & {name for group in groups for name in group}
    return {"false": false / max(len(groups), 1), "power": len(found) / (len(truth) or np.nan)}


def covers(effect, table):
    """Whether the interval holds the true average change, with every other column as it is."""
    if {effect.start, effect.end} & {"(missing)", "(other)"}:
        return np.nan
    start, end = (table.frame.assign(**{effect.column: at}) for at in (effect.start, effect.end))
    return float(effect.low <= np.mean(table.mean(end) - table.mean(start)) <= effect.high)


def run(cell, seed):
    table, began = draw(cell, seed), time.process_time()
    # The confirmed features do not depend on the methods, so one is enough.
    verdict = report.analyze(table.frame, "y", methods="full", resamples=0, jobs=1).verdict
    true = [e for e in verdict.features if e.status == "confirmed" and table.truth & {*e.columns}]
    # A shop's own level is part of the noise in `mean`.
    sized = [entry for entry in true if entry.effect and entry.effect.column != "shop"]
    return rates(verdict.confirmed, table.truth) | {
        "sizes": [len(group) for group in verdict.confirmed],
        "covered": [covers(entry.effect, table) for entry in sized],
        "seconds": time.process_time() - began,
    }


def measure(cell, runs, jobs=1, first_seed=0):
    seeds = range(first_seed, first_seed + runs)
    every = pd.DataFrame(Parallel(jobs)(delayed(run)(cell, seed) for seed in seeds))
    return {
        "false": every.false.mean(),
        "power": every.power.mean(),
        "size": every.sizes.explode().dropna().astype(float).median(),
        "covered": every.covered.explode().astype(float).mean(),
        "seconds": every.seconds.mean(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, help="100; 40 for California and Ames")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--cells", nargs="*", default=CELLS)
    options = parser.parse_args()

    print("| Cell | Runs | False discoveries | Power | Median size | Coverage | CPU seconds |")
    print("|---" + "|--:" * 6 + "|")
    for cell in options.cells:
        runs = options.runs or (40 if cell.startswith(("california", "ames")) else 100)
        found = measure(cell, runs, options.jobs, options.first_seed)
        figures = "{false:.3f} | {power:.2f} | {size:g} | {covered:.2f} | {seconds:.1f}"
        print(f"| `{cell}` | {runs} | {figures.format(**found).replace('nan', '–')} |", flush=True)


if __name__ == "__main__":
    main()
