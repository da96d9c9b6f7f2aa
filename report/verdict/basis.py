"""The shapes in which a feature may act: a line, a bend, and finer curves."""

import numpy as np
from scipy.special import ndtri

from report.linear.arrays import Array
from report.study.encoding import Encoder

# With the square, four cosines of the rank fit most smooth effects; the rest is fine detail.
TESTED_CURVES, ALL_CURVES = 5, 12


def unit_rows(rows: Array, shortest: float = 1e-9) -> Array:
    """Each row centred and of length one; a constant row becomes zero."""
    rows = rows - rows.mean(axis=-1, keepdims=True)
    length = np.sqrt(np.einsum("...i,...i", rows, rows))[..., None]
    return np.asarray(rows / np.where(length > shortest, length, np.inf))


def directions(rows: Array) -> Array:
    """Orthonormal rows with the same span, for rows of about unit length; the longest first."""
    values, vectors = np.linalg.eigh(rows @ rows.T)
    kept = np.flatnonzero(values > 1e-10)[::-1]
    return np.asarray((vectors[:, kept] / np.sqrt(values[kept])).T @ rows)


def rank_shares(values: Array) -> Array:
    """Each value's place among the others, between 0 and 1."""
    from scipy.stats import rankdata

    return np.asarray((rankdata(values.round(12), axis=-1) - 0.5) / values.shape[-1])


def normal_scores(values: Array) -> Array:
    return np.asarray(ndtri(rank_shares(values)))


def curves(lines: Array, count: int) -> Array:
    """For each unit row, `count` curves of it, orthonormal to it and to each other.

    The first is its square. Cosines of the rank follow: they are bounded, so extreme values
    cannot steer them. A feature with few values has zeros in place of the curves it cannot have.
    """
    angle = np.pi * rank_shares(lines)
    made = np.empty((len(lines), 1 + count, lines.shape[1]))
    made[:, 0] = lines
    for number in range(count):
        if number in (0, TESTED_CURVES):
            raw = lines * lines * (lines if number else 1)
            raw /= np.abs(raw).max(axis=1, keepdims=True, initial=1e-300)
        else:
            raw = np.cos(angle * (number - (number > TESTED_CURVES)))
        curve, earlier = unit_rows(raw), made[:, : 1 + number]
        curve -= ((earlier @ curve[:, :, None]).mT @ earlier)[:, 0]
        length = np.sqrt(np.einsum("ij,ij->i", curve, curve))[:, None]
        made[:, 1 + number] = curve / np.where(length > 1e-4, length, np.inf)
    return made[:, 1:]


def group_lines(encoder: Encoder, terms: Array, group: list[int], most: int) -> tuple[Array, Array]:
    """The directions of a group's typical feature, and at most `most` that the others add."""
    lead, *others = (terms[encoder.terms_of(feature)] for feature in group)
    main = directions(lead) if len(lead) > 1 else lead
    if not others:
        return main, main[:0]
    rest = np.vstack(others)
    return main, directions(rest - rest @ main.T @ main)[:most]
