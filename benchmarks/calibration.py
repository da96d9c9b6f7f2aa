"""Measures the verdict's false-discovery rate and power, beside LassoCV, RFECV and Boruta.

python -m benchmarks.calibration [--runs 200] [--tools featreport] [--families noise]
"""

import argparse
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn import ensemble, linear_model
from sklearn.feature_selection import RFECV

import report
from benchmarks.families import FAMILIES, random_walks


def featreport(frame):
    # The confirmed features do not depend on the methods, so one is enough.
    return report.analyze(frame, "y", methods="full", resamples=0, jobs=1).verdict.confirmed


def peer(select):
    """Gives a peer standardised dummies; a category counts as kept if any of its levels is."""

    def run(frame):
        x = pd.get_dummies(frame.filter(regex="^x"), prefix_sep="=", drop_first=True, dtype=float)
        classes = frame["y"].dtype.kind != "f"
        y = pd.factorize(frame["y"])[0] if classes else frame["y"].to_numpy()
        with warnings.catch_warnings(action="ignore"):
            kept = select(((x - x.mean()) / x.std()).fillna(0).to_numpy(), y, classes)
        return [[name] for name in {term.partition("=")[0] for term in x.columns[kept]}]

    return run


@peer
def lasso_cv(x, y, classes):
    if not classes:
        return linear_model.LassoCV().fit(x, y).coef_ != 0
    model = linear_model.LogisticRegressionCV(
        l1_ratios=[1], solver="saga", tol=1e-3, scoring="neg_log_loss", random_state=0
    )
    return (model.fit(x, y).coef_ != 0).any(axis=0)


@peer
def rfecv(x, y, classes):
    model = linear_model.LogisticRegression() if classes else linear_model.LinearRegression()
    return RFECV(model, step=max(1, x.shape[1] // 100)).fit(x, y).support_


@peer
def boruta(x, y, classes):
    from boruta import BorutaPy

    kind = ensemble.RandomForestClassifier if classes else ensemble.RandomForestRegressor
    forest = kind(max_depth=5, max_features="sqrt")
    return BorutaPy(forest, n_estimators=50, max_iter=30, random_state=0).fit(x, y).support_


TOOLS = {"featreport": featreport, "LassoCV": lasso_cv, "RFECV": rfecv, "Boruta": boruta}


def trial(family, tool, seed):
    """The share of the discoveries that are false, and of the true features that are found."""
    frame, truth = FAMILIES[family](np.random.default_rng(seed))
    groups = TOOLS[tool](frame)
    false = sum(truth.isdisjoint(group) for group in groups)
    found = truth & {name for group in groups for name in group}
    return false / max(len(groups), 1), len(found) / len(truth) if truth else np.nan


def rates(family, tool, runs, jobs=1):
    return np.mean(Parallel(jobs)(delayed(trial)(family, tool, s) for s in range(runs)), axis=0)


def walk_levels(seed):
    return report.analyze(random_walks(np.random.default_rng(seed)).frame, "y", jobs=1).verdict


def walk_prices(seed):
    rng, days = np.random.default_rng(seed), pd.bdate_range("2022-01-03", periods=500)
    with tempfile.TemporaryDirectory() as folder:
        for ticker in "ABCDE":
            # Each day is a night's step and four steps of trading.
            steps = 100 * np.exp(rng.normal(0, 0.007, len(days) * 5).cumsum()).reshape(-1, 5)
            bars = {"Open": steps[:, 0], "High": steps.max(1), "Low": steps.min(1)}
            table = pd.DataFrame({"Date": days, **bars, "Close": steps[:, -1]})
            table.to_csv(Path(folder, f"{ticker}.csv"), index=False)
        config = Path(folder, "walk.toml")
        config.write_text(
            f'[market]\ntarget = "A"\ntickers = "B,C,D,E"\nprices = "."\nend = {days[-1].date()}'
        )
        return report.analyze(config, jobs=1).verdict


def walk_rates(walk, runs, jobs=1):
    """How often skill is claimed, and how often any feature is confirmed."""
    verdicts = Parallel(jobs)(delayed(walk)(seed) for seed in range(runs))
    return np.mean([(v.beats_baseline, bool(v.confirmed)) for v in verdicts], axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--tools", nargs="*", choices=TOOLS, default=list(TOOLS))
    parser.add_argument("--families", nargs="*", choices=FAMILIES, default=list(FAMILIES))
    options = parser.parse_args()

    print(f"| False discoveries / power | {' | '.join(options.tools)} |")
    print("|---" * (1 + len(options.tools)) + "|")
    for family in options.families:
        pairs = (rates(family, tool, options.runs, options.jobs) for tool in options.tools)
        cells = [f"{false:.3f} / {power:.2f}".replace("nan", "–") for false, power in pairs]
        print(f"| {family} | {' | '.join(cells)} |", flush=True)
    if "featreport" in options.tools and "random_walks" in options.families:
        print("\n| Random walks | Skill claimed | Any feature confirmed |\n|---|---|---|")
        for name, walk in {"as levels": walk_levels, "as prices": walk_prices}.items():
            skill, confirmed = walk_rates(walk, options.runs, options.jobs)
            print(f"| {name} | {skill:.3f} | {confirmed:.3f} |", flush=True)


if __name__ == "__main__":
    main()
