"""Small simulated tables, and short ways to look at their results."""

import numpy as np
import pandas as pd

import report


def linear_table(rows=200, columns=6, seed=1, noise=1.0):
    """y rises with x0 and falls with x1."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    return frame.assign(y=2 * frame.x0 - frame.x1 + noise * rng.normal(size=rows))


def as_classes(frame, count=2):
    return frame.assign(y=pd.qcut(frame.y, count, labels=list("abcde")[:count]).astype(str))


def dated(frame):
    return frame.assign(date=pd.bdate_range("2020-01-01", periods=len(frame)))


def quick(frame, target="y", **options):
    """One method and no resamples, for tests of everything else."""
    return report.analyze(frame, target, **{"methods": "full", "resamples": 0, "jobs": 1} | options)


def found(results, code):
    return [finding for finding in results.findings if finding.code == code]


def evidence(results, column):
    return next(entry for entry in results.verdict.features if column in entry.columns)


def confirmed(results):
    return {name for group in results.verdict.confirmed for name in group}


def roles(results):
    return {column.name: column.role for column in results.data.columns}


def exhibit(results, method, key):
    return next(shown for shown in results.methods[method].exhibits if shown.key == key)
