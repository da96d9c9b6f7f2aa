"""Variances of sums over rows that are not independent: copies, groups, and neighbours in time."""

from dataclasses import dataclass

import numpy as np

from report.linear.solvers import Array
from report.study.layout import Layout


@dataclass(frozen=True)
class Dependence:
    clusterings: list[Array]
    """Ways to number the rows so that dependent rows share a number."""
    moments: Array | None
    """Each row's place in time, if neighbours may be dependent."""
    horizon: int = 1

    def covariances(self, terms: Array) -> list[tuple[Array, float]]:
        """Estimates of the covariance of the columns' sums, each with its number of independent
        pieces. They allow for different kinds of dependence; the most cautious should be used."""
        found = [(terms.T @ terms, float(len(terms)))]
        for labels in self.clusterings:
            sums = _sums(terms, labels)
            found.append((sums.T @ sums, float(len(sums))))
        if self.moments is not None:
            # Newey–West: overlapping windows' sums give Bartlett's weights.
            sums = _sums(terms, self.moments)
            width = max(round(len(sums) ** (1 / 3)), 3 * self.horizon - 2)
            running = np.cumsum(np.pad(sums, ((width, width), (0, 0))), axis=0)
            windows = running[width:] - running[:-width]
            found.append((windows.T @ windows / width, max(2, 1.5 * len(sums) / width)))
        return found


def dependence(
    layout: Layout, units: Array, rows: Array, in_file_order: bool = False
) -> Dependence:
    """Among these rows of the frame."""
    place = np.full(len(layout.frame), -1)
    place[layout.rows] = np.arange(len(layout.rows))
    labels = [units[rows]] + ([] if layout.entities is None else [layout.entities[place[rows]]])
    numbered = [np.unique(label, return_inverse=True)[1] for label in labels]
    # A few series, such as three shops over the years, are too few to estimate a variance from.
    fewest = 20 if layout.ordered else 2
    clusterings = [label for label in numbered if fewest <= label.max() + 1 < len(rows)]
    moments = None
    if layout.ordered or in_file_order:
        moments = np.unique(layout.moments[place[rows]], return_inverse=True)[1]
    return Dependence(clusterings, moments, layout.horizon)


def _sums(terms: Array, labels: Array) -> Array:
    return np.stack([np.bincount(labels, column) for column in terms.T], axis=1)
