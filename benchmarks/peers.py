"""hidimstat's two tests with error control, on the same planted targets as the verdict.

python -m benchmarks.peers [--runs 25] [--cells wine/rules]
"""

import argparse
import warnings

import pandas as pd
from hidimstat import CFICV, ModelXKnockoff
from joblib import Parallel, delayed
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import KFold

from benchmarks.calibration import featreport
from benchmarks.plasmodes import draw, rates

CELLS = ["wine/weak", "wine/rules", "wine/money"]


def conditional_importance(x, y):
    """Cross-fitted, around boosted trees."""
    folds = KFold(5, shuffle=True, random_state=0)
    model = HistGradientBoostingRegressor(random_state=0)
    test = CFICV(model, folds, n_permutations=10, feature_types="continuous", random_state=0)
    test.fit_importance(x, y)
    return test.fdr_selection(0.05)


def knockoffs(fdr):
    def select(x, y):
        test = ModelXKnockoff(random_state=0)
        test.fit_importance(x, y)
        return test.fdr_selection(fdr)

    return select


def peer(select):
    def run(frame):
        x = frame.drop(columns="y")
        with warnings.catch_warnings(action="ignore"):
            kept = select(((x - x.mean()) / x.std()).to_numpy(), frame["y"].to_numpy())
        return [[name] for name in x.columns[kept > 0]]

    return run


# Knockoffs select at least 1 ÷ rate features or none, so they also get a rate that allows three.
TOOLS = {
    "featreport": featreport,
    "Conditional importance": peer(conditional_importance),
    "Knockoffs": peer(knockoffs(0.05)),
    "Knockoffs at 34%": peer(knockoffs(0.34)),
}


def run(tool, cell, seed):
    table = draw(cell, seed)
    return rates(TOOLS[tool](table.frame), table.truth)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=25)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--cells", nargs="*", default=CELLS)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.runs)

    print(f"| False discoveries / power | {' | '.join(TOOLS)} |")
    print("|---" * (1 + len(TOOLS)) + "|")
    for cell in options.cells:
        runs = (Parallel(-1)(delayed(run)(tool, cell, seed) for seed in seeds) for tool in TOOLS)
        figures = ("{false:.2f} / {power:.2f}".format(**pd.DataFrame(one).mean()) for one in runs)
        print(f"| `{cell}` | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()
