"""Decides on which comparison each feature is judged, where rows come in clusters.

A feature that moves within named clusters is judged on the rows' departures from their cluster's
mean, and in a panel from their date's too. Any other is judged on all the rows, with each cluster
counting as one piece of evidence.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from report.column_names import names_years
from report.linear.arrays import Index, Mask
from report.results.verdict import ScopeName
from report.study.caps import PREVIEW_ROWS
from report.study.layout import FEWEST_GROUPS
from report.study.study import Study
from report.verdict.absorbed import Absorbed, Partition
from report.verdict.basis import unit_rows
from report.verdict.clusters import unnamed_clusters

FEWEST_ROWS_EACH = 2.5
"""Smaller clusters would lose most of their rows to their own means."""
MOVES = {"within": 0.25, "within_and_dates": 0.005}
"""The share of its variance that a column must keep to be judged so. A panel is kept for the sake
of this comparison, so there a little is enough."""
MOVING_CLUSTERS = 0.2
"""The share of clusters in which its known values must differ: a few blanks are no movement."""


@dataclass(frozen=True)
class Scope:
    name: ScopeName
    groups: Index
    """The features that are judged in it."""
    clusters: Index | None = None
    """For every row of the frame."""
    dates: Index | None = None
    column: str | None = None
    """The one that names the clusters, if any does."""

    def absorbed(self, rows: Index) -> Absorbed:
        labels = () if self.name == "rows" else (self.clusters, self.dates)
        return Absorbed(tuple(Partition(one[rows]) for one in labels if one is not None))

    def open_clusters(self, rows: Index) -> Partition | None:
        """Those whose levels are still in the data."""
        if self.name != "rows" or self.clusters is None:
            return None
        return Partition(self.clusters[rows])


def find_scopes(study: Study, rows: Index) -> list[Scope]:
    """The first is that of all rows. Each feature is in exactly one."""
    layout, every = study.layout, np.arange(len(study.groups))
    if layout.entities is None or layout.entity not in layout.roles:
        found = unnamed_clusters(study, rows)
        return [Scope("rows", every, None if found is None else _by_frame_row(study, rows, found))]
    clusters = _by_frame_row(study, layout.rows, layout.entities)
    count = len(np.unique(clusters[rows]))
    if count < FEWEST_GROUPS:
        return [Scope("rows", every)]  # `context.fixed_effects` gives each a column
    whole = Scope("rows", every, clusters, column=layout.entity)
    if len(rows) < FEWEST_ROWS_EACH * count:
        return [whole]
    dates = _dates(study, rows, clusters)
    within = replace(whole, name="within" if dates is None else "within_and_dates", dates=dates)
    moves = _moves(study, rows, within)
    if not moves.any():
        return [whole]
    return [replace(whole, groups=every[~moves]), replace(within, groups=every[moves])]


def _dates(study: Study, rows: Index, clusters: Index) -> Index | None:
    """A panel's: the time; or a feature of years, each of which a cluster has at most once."""
    layout = study.layout
    if layout.time:
        dates = _by_frame_row(study, layout.rows, layout.moments)
        return dates if len(rows) >= FEWEST_ROWS_EACH * len(np.unique(dates[rows])) else None
    for name in filter(names_years, study.encoder.numbers):
        years = pd.factorize(layout.frame[name], use_na_sentinel=False)[0]
        if len(pd.unique(years[rows] * len(years) + clusters[rows])) == len(rows):
            return years
    return None


def _by_frame_row(study: Study, rows: Index, labels: Index) -> Index:
    spread = np.full(len(study.layout.frame), -1)
    spread[rows] = labels
    return spread


def _moves(study: Study, rows: Index, scope: Scope) -> Mask:
    """For each group of features, whether it moves in this scope. None does if the target can't."""
    assert scope.clusters is not None
    rows = rows[np.argsort(scope.clusters[rows], kind="stable")][: 4 * PREVIEW_ROWS]
    encoder, absorbed, least = study.encoder, scope.absorbed(rows), MOVES[scope.name]
    terms, target = (
        np.sum(absorbed.swept(unit_rows(values.T)) ** 2, axis=1)
        for values in (study.terms(rows), study.target.y[rows])
    )
    kept = np.minimum.reduceat(terms, encoder.starts)
    known = study.layout.frame[encoder.features].iloc[rows].groupby(scope.clusters[rows])
    differs = (known.nunique()[known.size() > 1] > 1).mean().to_numpy()
    by_feature = (
        (kept >= least) & (differs >= MOVING_CLUSTERS) & (target.max() >= min(MOVES.values()))
    )
    return np.array([by_feature[group].all() for group in study.groups])
