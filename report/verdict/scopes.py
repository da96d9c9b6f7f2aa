"""Decides on which comparison each feature is judged, where rows come in clusters.

As in a split-plot design, a feature that moves within clusters is judged on the rows' departures
from their cluster's mean (fixed effects; in a panel, from their date's too). One that describes
the cluster is judged on the clusters' means, so that each cluster counts once.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, eye_array

from report.column_names import names_years
from report.linear.arrays import Index, Mask, Matrix
from report.results.verdict import ScopeName
from report.study.caps import PREVIEW_ROWS
from report.study.layout import FEWEST_GROUPS
from report.study.study import Study
from report.verdict.basis import unit_rows
from report.verdict.clusters import unnamed_clusters

FEWEST_ROWS_EACH = 2.5
"""Smaller clusters would lose most of their rows to their own means. They are then many, and
are allowed for in the variance alone."""
MOVES = 0.005
"""The share of its variance that a feature must keep within clusters to be judged there."""
MOST_SWEEPS, SETTLED = 100, 1e-10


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

    def absorbed(self, rows: Index) -> "Absorbed":
        labels = {"within_and_dates": (self.clusters, self.dates), "within": (self.clusters,)}
        return Absorbed(tuple(one[rows] for one in labels.get(self.name, ()) if one is not None))


@dataclass(frozen=True)
class Absorbed:
    """Levels that are taken out of every column, in place of a column for each."""

    labels: tuple[Index, ...] = ()

    @cached_property
    def count(self) -> int:
        return sum(len(np.unique(labels)) - 1 for labels in self.labels)

    @cached_property
    def _indicators(self) -> list[csr_array]:
        return [indicators(labels) for labels in self.labels]

    def swept(self, values: Matrix) -> Matrix:
        """Less each level's mean. Two sets of levels take turns until nothing changes."""
        for _ in range(MOST_SWEEPS if len(self.labels) > 1 else len(self.labels)):
            for members in self._indicators:
                means = cluster_means(values, members) @ members
                values = values - means
            if np.abs(means).max(initial=0) < SETTLED:
                break
        return values


def indicators(labels: Index) -> csr_array:
    """A row for each label that occurs, with ones at its members."""
    codes = np.unique(labels, return_inverse=True)[1]
    return csr_array(eye_array(codes.max() + 1).tocsr()[:, codes])


def cluster_means(values: Matrix, members: csr_array) -> Matrix:
    return np.asarray((members @ values.T).T / members.sum(axis=1))


def find_scopes(study: Study, rows: Index) -> list[Scope]:
    """Each feature is in exactly one: the narrowest in which it moves."""
    layout, left = study.layout, np.arange(len(study.groups))
    named = layout.entities is not None and layout.entity in layout.roles
    if named and layout.entities is not None:
        clusters = _by_frame_row(study, layout.rows, layout.entities)
    elif (found := unnamed_clusters(study, rows)) is not None:
        clusters = _by_frame_row(study, rows, found)
    else:
        return [Scope("rows", left)]
    whole = Scope("rows", left, clusters, column=layout.entity if named else None)
    # The means of stretches of one series would depend on each other as its rows do.
    if not _are_many_and_large(clusters[rows]) or (layout.ordered and not named):
        return [whole]

    narrower = [replace(whole, name="within")]
    dates = _dates(study, rows, clusters)
    if dates is not None and len(rows) >= FEWEST_ROWS_EACH * len(np.unique(dates[rows])):
        narrower.insert(0, replace(whole, name="within_and_dates", dates=dates))
    scopes = []
    for scope in narrower:
        moves = _moves(study, rows, scope)[left]
        scopes.append(replace(scope, groups=left[moves]))
        left = left[~moves]
    scopes.append(replace(whole, name="between", groups=left))
    return [scope for scope in scopes if len(scope.groups)]


def _dates(study: Study, rows: Index, clusters: Index) -> Index | None:
    """The time; or a feature of years, each of which a cluster has at most once."""
    layout = study.layout
    if layout.time:
        return _by_frame_row(study, layout.rows, layout.moments)
    for name in filter(names_years, study.encoder.numbers):
        years = pd.factorize(layout.frame[name], use_na_sentinel=False)[0]
        if len(pd.unique(years[rows] * len(years) + clusters[rows])) == len(rows):
            return years
    return None


def _by_frame_row(study: Study, rows: Index, labels: Index) -> Index:
    spread = np.full(len(study.layout.frame), -1)
    spread[rows] = labels
    return spread


def _are_many_and_large(labels: Index) -> bool:
    """Fewer groups get a column each, in `context.fixed_effects`."""
    return FEWEST_GROUPS <= len(np.unique(labels)) <= len(labels) / FEWEST_ROWS_EACH


def _moves(study: Study, rows: Index, scope: Scope) -> Mask:
    """For each group of features, whether enough of its typical member is left in this scope."""
    assert scope.clusters is not None
    rows = rows[np.argsort(scope.clusters[rows], kind="stable")][: 4 * PREVIEW_ROWS]
    kept = np.sum(scope.absorbed(rows).swept(unit_rows(study.terms(rows).T)) ** 2, axis=1)
    by_feature = np.maximum.reduceat(kept, study.encoder.starts)
    return np.asarray(by_feature[[group[0] for group in study.groups]] >= MOVES)
