"""Variances of sums over rows that are not independent: copies, groups, and neighbours in time."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from report.linear.arrays import Array
from report.study.layout import FEWEST_GROUPS, Layout

# Fewer dates than this are too few to estimate a variance from.
FEWEST_DATES = 30


class Pieces(NamedTuple):
    sums: Array
    """A row a piece. Their cross-products estimate the covariance of the columns' totals."""
    overlap: float = 1
    """How many pieces are worth one independent piece."""

    @property
    def covariance(self) -> Array:
        return np.asarray(self.sums.T @ self.sums)


@dataclass(frozen=True)
class Dependence:
    clusterings: list[Array]
    """Ways to number the rows so that dependent rows share a number."""
    moments: Array | None
    """Each row's place in time, if neighbours may be dependent."""
    horizon: int = 1

    def pieces(self, terms: Array) -> list[Pieces]:
        """The rows added up in each way that they may depend. The most cautious should be used."""
        found = [Pieces(terms), *(Pieces(_sums(terms, labels)) for labels in self.clusterings)]
        if self.moments is not None:
            # Newey–West: overlapping windows' sums give Bartlett's weights.
            sums = _sums(terms, self.moments)
            width = max(round(len(sums) ** (1 / 3)), 3 * self.horizon - 2)
            running = np.cumsum(np.pad(sums, ((width, width), (0, 0))), axis=0)
            windows = (running[width:] - running[:-width])[:-1] / np.sqrt(width)
            found.append(Pieces(windows, max(1, width / 1.5)))
        return found


def dependence(
    layout: Layout, units: Array, rows: Array, in_file_order: bool = False, absorbed: bool = False
) -> Dependence:
    """Among these rows of the frame. `absorbed` says that the `coarse_labels` are allowed for."""
    entities, moments = _labels(layout, rows)
    handled = coarse_labels(layout, rows) if absorbed else []
    on_both_sides = layout.ordered or layout.few_people
    if on_both_sides and entities is not None and entities.max() + 1 < FEWEST_GROUPS:
        handled.append(entities)  # a few series or people, whose rows are judged one by one

    def open_(labels: Array) -> bool:
        return not any(np.array_equal(labels, other) for other in handled)

    ways = [_numbered(units[rows])] + ([] if entities is None else [entities])
    clusterings = [way for way in ways if open_(way) and 1 < way.max() + 1 < len(rows)]
    in_time = (layout.ordered or in_file_order) and open_(moments)
    return Dependence(clusterings, moments if in_time else None, layout.horizon)


def coarse_labels(layout: Layout, rows: Array) -> list[Array]:
    """Groups and dates that are few and large, so that each can be given a level of its own."""
    entities, moments = _labels(layout, rows)
    # A series' name that is itself a feature is allowed for as one.
    ways = [
        (entities if layout.entity in layout.roles else None, FEWEST_GROUPS),
        (moments, FEWEST_DATES),
    ]
    return [
        labels
        for labels, fewest in ways
        if labels is not None and labels.max() + 1 < min(fewest, len(rows) / 3)
    ]


def _labels(layout: Layout, rows: Array) -> tuple[Array | None, Array]:
    place = np.full(len(layout.frame), -1)
    place[layout.rows] = np.arange(len(layout.rows))
    entities = None if layout.entities is None else _numbered(layout.entities[place[rows]])
    return entities, _numbered(layout.moments[place[rows]])


def _numbered(labels: Array) -> Array:
    return np.unique(labels, return_inverse=True)[1]


def _sums(terms: Array, labels: Array) -> Array:
    return np.stack([np.bincount(labels, column) for column in terms.T], axis=1)
