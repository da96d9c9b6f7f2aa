"""Sorts the features into confirmed, uncertain and no evidence.

1. `scopes`: rows that belong together decide on which comparison each feature is judged.
2. `conditional`: each is tested for what it adds to all the others.
3. `selection`: Benjamini and Hochberg's procedure picks the candidates, and each is tested again
   beside a flexible model of the others (`flexible`).
4. `families`, or in a wide table `posterior`: of what is left, the smallest sets that must hold a
   feature that matters.
5. `division`: how the variation divides among the confirmed, and which of them act together.
6. `effects`: the size and shape of each.

These are significance tests, which carry their own error control and feed no model, so they use
every row. A "group" here is a feature together with its near-duplicates.
"""

from typing import Any

import numpy as np

from report.linear.arrays import Index
from report.results.verdict import Clusters
from report.study.caps import subsample, verdict_rows
from report.study.study import Study
from report.verdict.decisions import decide
from report.verdict.division import Division
from report.verdict.evidence import describe
from report.verdict.nuisance import fit_nuisance_model
from report.verdict.scopes import FEWEST_ROWS_EACH, Scope, find_scopes

FEWEST_IN_CLASS = 5


def decide_features(study: Study, fdr: float) -> dict[str, Any]:
    """The fields of the verdict that speak of features."""
    rows = subsample(study.layout.rows, verdict_rows(len(study.groups)))
    scopes = find_scopes(study, rows)
    models = [
        fit_nuisance_model(study, rows, scope, outcome, weight)
        for scope in scopes
        for outcome, weight in _outcomes(study, rows).items()
    ]
    decisions = decide(study, models, fdr)
    division = Division(study, models, decisions, rows)
    features, interactions = describe(study, decisions, division)
    lagged = [model.design.n for model in models if model.design.lagged]
    return {
        "features": features,
        "confirmed": [entry.columns for entry in features if entry.status == "confirmed"],
        "interactions": interactions,
        "time": division.time,
        "sets": division.sets,
        "past": division.past,
        "fdr": fdr,
        "rows": max(lagged, default=len(rows)),
        "lagged": bool(lagged),
        "clusters": _clusters(scopes[0], rows),
    }


def _outcomes(study: Study, rows: Index) -> dict[int, float]:
    """Each of three or more classes is tested against the rest, with a share of the error rate."""
    sizes = np.abs(study.target.y[rows]).sum(axis=0)
    largest = np.argsort(-sizes, kind="stable")[: max(1, np.sum(sizes >= FEWEST_IN_CLASS))]
    return {int(at): float(sizes[at] / sizes[largest].sum()) for at in largest}


def _clusters(scope: Scope, rows: Index) -> Clusters | None:
    """Those worth telling a reader of. A few repeated rows are not."""
    if scope.clusters is None:
        return None
    count = len(np.unique(scope.clusters[rows]))
    large = len(rows) >= FEWEST_ROWS_EACH * count
    return Clusters(column=scope.column, count=count) if large else None
