"""Keeps gaps and slips in a table from deciding the verdict."""

import numpy as np
import pandas as pd

from report.linear.arrays import Array
from report.study.study import Study

MOST_TERMS = 600


def winsorised(y: Array) -> Array:
    """Values are cut off a whole range beyond the range of the middle 98%, which for a bell curve
    is seven standard deviations out. One misplaced digit would otherwise drown every effect."""
    ordered, tail = np.sort(y), max(1, len(y) // 100)
    low, high = ordered[tail], ordered[-1 - tail]
    return y if low == high else np.asarray(np.clip(y, 2 * low - high, 2 * high - low))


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
