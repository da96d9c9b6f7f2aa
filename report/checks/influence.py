"""Finds the rows on which a least-squares coefficient almost wholly rests."""

from collections.abc import Callable, Iterable

import numpy as np

from report.linear.arrays import Array, row_blocks
from report.study.caps import BLOCK_ROWS
from report.study.study import Study

DOMINANT = 0.8
"""One row's share of the squared weights that make up a coefficient."""
MOST_TERMS, FEWEST_ROWS = 500, 30


def dominant_rows(study: Study) -> dict[int, dict[str, float]]:
    """For each such training row: its columns, and its share in each."""
    sample, count = study.sampled_terms, len(study.encoder.numbers)
    if not 0 < count <= sample.shape[1] <= min(len(sample) / 3, MOST_TERMS):
        return {}
    if len(sample) < FEWEST_ROWS:
        return {}
    shares, places = _largest_shares(lambda: [sample], count)
    if len(sample) < len(study.train):
        # A sample only tells where to look. If it holds such a row, the row stands out; if it
        # lacks it, the term lacks most of its variance, which is 1 on all the training rows.
        if shares.max() <= DOMINANT and sample[:, :count].var(axis=0).min() > 2 * (1 - DOMINANT):
            return {}
        blocks = row_blocks(len(study.train), BLOCK_ROWS)
        shares, places = _largest_shares(
            lambda: (study.terms(study.train[block]) for block in blocks), count
        )
    found: dict[int, dict[str, float]] = {}
    for term in np.flatnonzero(shares > DOMINANT):
        row = int(study.train[places[term]])
        found.setdefault(row, {})[study.encoder.numbers[term]] = float(shares[term])
    return dict(sorted(found.items()))


def _largest_shares(blocks: Callable[[], Iterable[Array]], count: int) -> tuple[Array, Array]:
    """For the first `count` terms: the largest share that any row has, and that row's place.

    Row i has the weight ((XᵀX)⁺xᵢ)ⱼ in coefficient j, for centred X.
    """
    sums = [(len(x), x.sum(axis=0), x.T @ x) for x in blocks()]
    rows, total, products = (np.sum(parts, axis=0) for parts in zip(*sums, strict=True))
    mean = total / rows
    gram = products - rows * np.outer(mean, mean)
    inverse = np.linalg.pinv(gram, rcond=1e-12, hermitian=True)[:count]

    largest, places, whole, start = np.zeros(count), np.zeros(count, dtype=int), np.zeros(count), 0
    for x in blocks():
        squares = (inverse @ (x - mean).T) ** 2
        peaks = squares.max(axis=1)
        places = np.where(peaks > largest, start + squares.argmax(axis=1), places)
        largest = np.maximum(largest, peaks)
        whole += squares.sum(axis=1)
        start += len(x)
    return largest / np.maximum(whole, 1e-300), places
