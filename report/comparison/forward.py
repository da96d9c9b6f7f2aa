"""Forward selection: least squares draws up a shortlist, and the target's own fit picks from it."""

from collections.abc import Iterator

import numpy as np

from report.linear.arrays import Matrix, Vector
from report.study.caps import PREVIEW_ROWS
from report.study.encoding import Encoder
from report.study.sample import Sample

SHORTLIST = 3
NOTHING_LEFT = 1e-6


def forward_selection(sample: Sample) -> Iterator[int]:
    """The features, each time the one that adds most to those before it."""
    (matrix, y), encoder = sample.table(PREVIEW_ROWS), sample.encoder
    x, y = (part - part.mean(axis=0) for part in (matrix[:, : len(encoder.terms)], y))
    chosen = np.zeros(len(encoder.features), dtype=bool)

    def bic_with(feature: int) -> float:
        model = sample.fit(chosen | (np.arange(len(chosen)) == feature))
        return round(float(np.nan_to_num(sample.bic(model), nan=np.inf)), 3)

    while not chosen.all():
        gains = _gains(x, y, encoder) - np.bincount(encoder.owner) * np.sum(y**2) / len(y)
        order = np.argsort(-gains.round(6), kind="stable")
        best = min(order[~chosen[order]][:SHORTLIST].tolist(), key=bic_with)
        yield best
        chosen[best], own = True, x[:, encoder.terms_of(best)]
        inverse = _inverse(own.T @ own) @ own.T
        x, y = x - own @ (inverse @ x), y - own @ (inverse @ y)


def _gains(x: Matrix, y: Matrix, encoder: Encoder) -> Vector:
    """The sum of squares that each feature explains."""
    sums, lengths = x.T @ y, np.einsum("ij,ij->j", x, x)
    gains = (np.sum(sums**2, axis=1) / (lengths + NOTHING_LEFT))[encoder.starts]
    for feature in range(len(encoder.numbers), len(encoder.features)):
        span = encoder.terms_of(feature)
        gains[feature] = np.sum(sums[span] * (_inverse(x[:, span].T @ x[:, span]) @ sums[span]))
    return np.asarray(gains)


def _inverse(gram: Matrix) -> Matrix:
    return np.linalg.inv(gram + NOTHING_LEFT * np.eye(len(gram)))
