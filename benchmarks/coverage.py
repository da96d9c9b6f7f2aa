"""How often the 90% forecast interval holds the close, walking forward through real prices.

    python -m benchmarks.coverage FOLDER [--every 125]

Every ticker in FOLDER is forecast from SPY's bars and its own, with the default settings. The whole
analysis is run again every `--every` sessions on what was known then. The sessions in between
use that model and its errors, with their own features and volatility.
"""

import argparse
import sys
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from report.config.load import load_config
from report.market.forecast import analyze_market
from report.market.table import TIME, load_table

FIRST_ROWS = 500
BOUNDS = (0.87, 0.93)


def walk_forward(folder: Path, ticker: str, every: int) -> pd.DataFrame:
    """For each session: whether its close was inside the interval, and the volatility before it."""
    now = datetime.now(UTC)
    market = {"market.target": ticker, "market.tickers": "SPY", "market.prices": folder}
    whole = load_table(load_config(None, market | {"market.start": "2015-01-01"}), now)
    frame = whole.dataset.frame
    inside = []
    for first in range(FIRST_ROWS, len(frame), every):
        end = frame[TIME][first - 1].date()
        config = load_config(None, market | {"market.end": end, "study.jobs": 1})
        known = load_table(config, now)
        results = analyze_market(known, config)
        forecast, rows = results.forecast, frame.index[first : first + every]
        expected = 0.0
        if forecast.method != "baseline":
            expected = results.estimator.predict(frame.loc[rows, known.dataset.upcoming.columns])
        reach = np.log(forecast.high / forecast.value) / known.volatility
        miss = np.log((100 + frame[whole.target][rows]) / (100 + expected)).abs()
        inside.append(miss <= reach * whole.moves["volatility"][rows])
    return pd.concat(inside).to_frame("inside").join(whole.moves["volatility"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=125)
    arguments = parser.parse_args()
    tickers = sorted(path.stem for path in arguments.folder.glob("*.csv"))
    walks = Parallel(-1)(
        delayed(walk_forward)(arguments.folder, ticker, arguments.every) for ticker in tickers
    )
    print("| Ticker | Sessions | Covered | Calmer half | Rougher half |\n|---|--:|--:|--:|--:|")
    for ticker, walk in zip(tickers, walks, strict=True):
        inside, volatility = walk["inside"], walk["volatility"]
        calm, rough = inside.groupby(volatility > volatility.median()).mean()
        print(f"| `{ticker}` | {len(walk):,} | {inside.mean():.1%} | {calm:.1%} | {rough:.1%} |")
    return not all(BOUNDS[0] <= walk["inside"].mean() <= BOUNDS[1] for walk in walks)


if __name__ == "__main__":
    sys.exit(main())
