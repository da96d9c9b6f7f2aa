"""Keeps gaps and slips in a table from deciding the verdict."""

import numpy as np
import pandas as pd

from report.linear.arrays import Array
from report.study.study import Study

MOST_TERMS = 600
SLIP = 4
"""A slip is this many times as far from the median as the next value."""


def without_slips(y: Array) -> Array:
    """Cuts back the few values that stand apart from all the rest, as a misplaced digit does, and
    would drown every effect. A long tail has no such gap, and is left as it is."""
    centre = np.median(y)
    distances = np.sort(np.abs(y - centre))[-1 - max(1, len(y) // 100) :]
    gaps = np.flatnonzero((distances[1:] > SLIP * distances[:-1]) & (distances[:-1] > 0))
    if not len(gaps):
        return y
    return np.asarray(np.clip(y, centre - distances[gaps[0]], centre + distances[gaps[0]]))


def filled_terms(study: Study, rows: Array) -> tuple[Array, dict[int, Array]]:
    """The terms as rows, and where each number has gaps.

    A gap gets the value that the row's other terms suggest (the Gaussian conditional mean). With
    the plain mean, a useless neighbour would seem to matter by standing in for the gaps.
    """
    encoder = study.encoder
    terms = study.terms(rows).T.copy()
    missing = study.layout.frame.iloc[rows].isna().to_numpy()
    place = study.layout.frame.columns.get_indexer(pd.Index(encoder.numbers))
    gappy = np.flatnonzero(missing.sum(axis=0)[place])
    gaps = {int(term): missing[:, place[term]] for term in gappy}
    if not gaps or not 1 < len(terms) <= min(len(rows) / 3, MOST_TERMS):
        return terms, gaps

    known = np.ones_like(terms)
    known[gappy] = ~missing[:, place[gappy]].T
    terms -= (terms.sum(axis=1) / known.sum(axis=1).clip(1))[:, None]
    terms *= known
    terms /= np.sqrt(np.sum(terms**2, axis=1) / known.sum(axis=1).clip(1)).clip(1e-9)[:, None]
    # Each pair's correlation on the rows that have both, raised to be positive definite.
    squares = terms**2 @ known.T
    values, vectors = np.linalg.eigh(terms @ terms.T / np.sqrt(squares * squares.T).clip(1e-9))
    precision = vectors / values.clip(max(0.01, -2 * values[0])) @ vectors.T
    holes = {term: np.flatnonzero(gap) for term, gap in gaps.items()}
    for _ in range(15):
        for term, at in holes.items():
            terms[term, at] -= precision[term] @ terms[:, at] / precision[term, term]
    return terms, gaps
