"""Finds rows that belong together although no column says so: a shop's, or one case's repeats.

They show in columns that only change together, such as the shop's size and its rent.
"""

from functools import reduce

import numpy as np
import pandas as pd

from report.linear.arrays import Index, Matrix, Vector
from report.study.layout import FEWEST_GROUPS
from report.study.study import Study

MOST_COLUMNS, MOST_PAIRS = 150, 2000
COMMON_TIES = 0.15
"""Where two rows agree by chance more often than this, a column's ties say nothing."""
CONSTANT, NEARLY_CONSTANT = 0.98, 0.7
"""The agreement within clusters, beyond chance, of a column that describes them."""
COMPANION = 0.1
"""The agreement beyond chance of a column that may help to mark them."""
MOST_MARKERS = 3
LEAST_REPEATED = 0.1
"""With a smaller share of rows repeating another's cluster, no variance changes much."""


def unnamed_clusters(study: Study, rows: Index) -> Index | None:
    """For each of `rows`, its cluster's number: the coarsest clusters that some columns share."""
    codes = _tied_columns(study, rows)
    if len(codes) < 2:
        return None
    chance = np.array([_chance_of_tie(column) for column in codes])
    found = (_grown_from(seed, codes, chance) for seed in range(len(codes)))
    clusters = min((labels for labels in found if labels is not None), key=np.max, default=None)
    return None if clusters is None or _has_a_name(study, rows, clusters) else clusters


def _tied_columns(study: Study, rows: Index) -> Matrix:
    """The numbers that have many values and many ties, as codes; of near-duplicates, only one."""
    encoder, codes = study.encoder, []
    for feature, *_ in study.groups[:MOST_COLUMNS]:
        if feature < len(encoder.numbers):
            values = study.layout.frame[encoder.features[feature]].to_numpy()[rows]
            column = pd.factorize(values, use_na_sentinel=False)[0]
            if _repeats(column) and _chance_of_tie(column) < COMMON_TIES:
                codes.append(column)
    return np.array(codes)


def _grown_from(seed: int, codes: Matrix, chance: Vector) -> Index | None:
    """Splits one column's ties by its companions', until a further column is constant in them."""
    labels, markers = codes[seed], [seed]
    while _repeats(labels):
        first, second = _pairs(labels)
        agreement = (np.mean(codes[:, first] == codes[:, second], axis=1) - chance) / (1 - chance)
        agreement[markers] = 0
        if agreement.max() >= CONSTANT:
            # Two clusters may tie in the markers by chance. The other columns part them.
            return np.asarray(reduce(_split, codes[agreement >= NEARLY_CONSTANT], labels))
        if agreement.max() < COMPANION or len(markers) == MOST_MARKERS:
            break
        markers.append(int(agreement.argmax()))
        labels = _split(labels, codes[markers[-1]])
    return None


def _split(labels: Index, by: Index) -> Index:
    return pd.factorize(labels * len(labels) + by)[0]


def _pairs(labels: Index) -> tuple[Index, Index]:
    """Pairs of rows with the same label; at random, since neighbours in a file are often alike."""
    shuffled = np.random.default_rng(0).permutation(len(labels))
    order = shuffled[np.argsort(labels[shuffled], kind="stable")]
    tied = np.flatnonzero(labels[order[1:]] == labels[order[:-1]])
    tied = tied[:: 1 + len(tied) // MOST_PAIRS]
    return order[tied], order[tied + 1]


def _repeats(labels: Index) -> bool:
    return bool(FEWEST_GROUPS <= labels.max() + 1 <= (1 - LEAST_REPEATED) * len(labels))


def _chance_of_tie(labels: Index) -> float:
    return float(np.sum((np.bincount(labels) / len(labels)) ** 2))


def _has_a_name(study: Study, rows: Index, clusters: Index) -> bool:
    """Whether a feature only counts or names them, as the hour does beside the hour's tariff.
    Their levels are then that feature's effect, and no nuisance."""
    for name in study.encoder.features[:MOST_COLUMNS] + list(study.encoder.levels):
        column = study.layout.frame[name].iloc[rows]
        codes, values = pd.factorize(column, use_na_sentinel=False)
        if len(values) == len(pd.unique(codes * len(rows) + clusters)):
            steps = np.diff(np.sort(values)) if column.dtype.kind == "f" else np.zeros(1)
            if np.allclose(steps, steps[0]):
                return True
    return False
