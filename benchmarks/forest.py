"""The default forest's test error beside that of 500 trees on all the rows.

python -m benchmarks.forest
"""

from pathlib import Path

import report

TABLES = Path(__file__).parents[2] / "shared/data/tables"
TARGETS = {
    "AmesHousing.csv": "SalePrice",
    "california_housing.csv": "median_house_value",
    "loan_data.csv.gz": "outcome",
}


def excess_error(name):
    """By what share the default forest's RMSE or log loss exceeds the unrestricted one's."""
    errors = []
    for options in ({}, {"trees": 500, "max_rows": 10**9}):
        results = report.analyze(
            TABLES / name, TARGETS[name], methods="forest", resamples=0, forest=options
        )
        test = results.methods["forest"].test
        errors.append(test.get("rmse") or test["log_loss"])
    return errors[0] / errors[1] - 1


if __name__ == "__main__":
    for table in TARGETS:
        print(f"{table}: {excess_error(table):+.2%}")
