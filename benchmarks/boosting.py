"""The recommended model's test error against scikit-learn's untuned boosting, on the same rows.

python -m benchmarks.boosting [TABLE ...]
"""

import sys
from pathlib import Path

import numpy as np
from sklearn import ensemble, metrics

import report
from report.config.reading import ReadOptions
from report.tables import read_table

TABLES = Path(__file__).parents[2].absolute() / "shared/data/tables"
TARGETS = {
    "AmesHousing.csv": ("SalePrice", []),
    "Bikeshare.csv": ("bikers", ["casual", "registered"]),
    "Default.csv": ("default", []),
    "Hitters.csv": ("Salary", []),
    "california_housing.csv": ("median_house_value", []),
    "diabetes_efron.csv": ("y", []),
    "fatal_panel.csv": ("frate", []),
    "gasoline_nir.csv": ("octane", []),
    "hbat.csv": ("Satisfaction", []),
    "insurance.csv": ("charges", []),
    "loan3000.csv": ("outcome", []),
    "loan_data.csv.gz": ("outcome", []),
    "nhis.csv": ("hlth", []),
    "nsw.csv": ("re78", []),
    "prostate.csv": ("lpsa", []),
    "riboflavin.csv": ("y", []),
    "samsung_next_close.csv": ("sam_next", []),
    "telco.csv": ("Churn", []),
    "winequality-red.csv": ("quality", []),
}


def untuned_error(frame, results):
    x = frame[[column.name for column in results.data.columns if column.used]]
    y, rows = frame[results.data.target], results.predictions
    test = rows.index[rows.part == "test"]
    train = np.setdiff1d(np.flatnonzero(y.notna()), test)
    if results.data.classes:
        model = ensemble.HistGradientBoostingClassifier(random_state=0).fit(x.loc[train], y[train])
        return metrics.log_loss(y[test], model.predict_proba(x.loc[test]))
    model = ensemble.HistGradientBoostingRegressor(random_state=0).fit(x.loc[train], y[train])
    return metrics.root_mean_squared_error(y[test], model.predict(x.loc[test]))


def compare(name):
    """The recommended method, and its error and our boosting's as multiples of the untuned."""
    target, drop = TARGETS[name]
    results = report.analyze(TABLES / name, target, drop=drop, resamples=0)
    theirs = untuned_error(read_table(TABLES / name, ReadOptions()).frame, results)
    chosen, metric = results.verdict.recommended, results.data.error_metric
    models = results.methods.get(chosen, results.baseline), results.methods["boosting"]
    return chosen, *(model.test[metric] / theirs for model in models)


def main():
    print("| Table | Recommended | Its error | Our boosting's |\n|---|---|--:|--:|")
    for name in sys.argv[1:] or TARGETS:
        chosen, *ratios = compare(name)
        print(f"| {name} | {chosen} | {ratios[0] - 1:+.1%} | {ratios[1] - 1:+.1%} |", flush=True)


if __name__ == "__main__":
    main()
