"""The levels of groups and of shared dates, as a few columns that can take part in a game.

The sets' means of the outcome and of the other columns explain just what a column for each set
would (Mundlak 1978), however many sets there are.
"""

import numpy as np

from report.linear.arrays import Index, Matrix
from report.study.layout import Layout
from report.verdict.absorbed import Partition
from report.verdict.basis import directions
from report.verdict.scopes import FEWEST_ROWS_EACH, MOVES


def partitions(layout: Layout, rows: Index) -> dict[str, Partition]:
    """By the column that names them. A group that is itself a feature has its own share."""
    place = np.zeros(len(layout.frame), int)
    place[layout.rows] = np.arange(len(layout.rows))
    labels = {layout.time: layout.moments}
    if layout.entities is not None and layout.entity in layout.roles:
        labels = {layout.entity: layout.entities, **labels}
    found = {name: Partition(codes[place[rows]]) for name, codes in labels.items() if name}
    return {
        name: one
        for name, one in found.items()
        if 1 < len(one.sizes) <= len(rows) / FEWEST_ROWS_EACH
    }


def level_columns(sets: list[Partition], columns: Matrix, outcome: Matrix) -> Matrix:
    """Orthonormal rows. What the columns that describe the sets explain is left to those."""
    lengths = np.sum(columns**2, axis=1)
    means = [one.means(np.vstack([columns, outcome])) for one in sets]
    between = np.max([np.sum(part[:-1] ** 2, axis=1) for part in means], axis=0)
    describing = directions(columns[between > (1 - MOVES["within"]) * lengths])
    levels = np.vstack(means)
    return directions(levels - levels @ describing.T @ describing)
