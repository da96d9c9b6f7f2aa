"""Finds features that carry the same information, and so can only be judged together."""

import numpy as np

from report.linear.solvers import Array
from report.study.encoding import Encoder

NEAR_DUPLICATE = 0.95
MOST_CLUSTERED = 4000
LARGEST_SUM = 12


def find_groups(encoder: Encoder, terms: Array) -> list[list[int]]:
    """Every feature in exactly one group, its most typical member first."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    basis = _orthonormal(encoder, terms)
    everyone = np.arange(len(encoder.features))
    first_twin, twins = everyone.copy(), np.ones_like(everyone)
    for batch in np.array_split(everyone, 1 + len(everyone) ** 2 // 4_000_000):
        close = _shared(encoder, basis, batch, None) >= NEAR_DUPLICATE**2
        first_twin[batch], twins[batch] = close.argmax(axis=1), close.sum(axis=1)
    crowded = np.flatnonzero(twins > 1)
    crowded = crowded[np.argsort(first_twin[crowded], kind="stable")]

    label = everyone.copy()
    for batch in np.array_split(crowded, 1 + len(crowded) // MOST_CLUSTERED):
        if len(batch) > 1:
            batch = np.sort(batch)
            distance = np.maximum(1 - _shared(encoder, basis, batch, batch), 0)
            # Complete linkage, so that every pair in a group is a pair of near-duplicates.
            tree = linkage(squareform(distance, checks=False), "complete")
            cluster = fcluster(tree, 1 - NEAR_DUPLICATE**2, "distance")
            label[batch] = batch[np.unique(cluster, return_index=True)[1]][cluster - 1]
    for parts in _exact_sums(terms[:, : len(encoder.numbers)]):
        label[np.isin(label, label[parts])] = label[parts].min()

    order = np.argsort(label, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(label[order])) + 1)
    return [_typical_first(encoder, basis, group) for group in groups]


def _orthonormal(encoder: Encoder, terms: Array) -> Array:
    basis = terms - terms.mean(axis=0)
    basis /= np.maximum(np.linalg.norm(basis, axis=0), 1e-9)
    for feature in range(len(encoder.numbers), len(encoder.features)):
        span = encoder.terms_of(feature)
        values, vectors = np.linalg.eigh(basis[:, span].T @ basis[:, span])
        basis[:, span] = basis[:, span] @ vectors * (values > 1e-9) / np.sqrt(values.clip(1e-9))
    return np.asarray(basis, dtype=np.float32)


def _shared(encoder: Encoder, basis: Array, rows: Array, columns: Array | None) -> Array:
    """Squared correlations between sorted features; Cramér's V² where there are categories."""
    left = np.isin(encoder.owner, rows)
    right = slice(None) if columns is None else np.isin(encoder.owner, columns)
    shared = (basis[:, left].T @ basis[:, right]) ** 2
    if encoder.levels:
        widths = np.bincount(encoder.owner)
        down, across = widths[rows], widths if columns is None else widths[columns]
        shared = np.add.reduceat(shared, np.cumsum(down) - down, axis=0)
        shared = np.add.reduceat(shared, np.cumsum(across) - across, axis=1)
        shared /= np.minimum.outer(down, across)
    return np.asarray(shared)


def _exact_sums(numbers: Array) -> list[Array]:
    """Small sets in which one number is a weighted sum of the others, such as parts and total."""
    from scipy.sparse.csgraph import connected_components

    if not 3 <= numbers.shape[1] <= min(len(numbers) // 2, 1000):
        return []
    centred = numbers - numbers.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    centred /= np.maximum(lengths, 1e-9)
    values, vectors = np.linalg.eigh(centred.T @ centred)
    null = vectors[:, values < 1e-11]
    count, component = connected_components(np.abs(null @ null.T) > 1e-5)
    sets = [np.flatnonzero(component == at) for at in range(count)]
    return [parts for parts in sets if 1 < len(parts) <= LARGEST_SUM]


def _typical_first(encoder: Encoder, basis: Array, group: Array) -> list[int]:
    if len(group) > 2:
        closeness = _shared(encoder, basis, group, group).sum(axis=1).round(3)
        group = group[np.argsort(-closeness, kind="stable")]
    return list(group.tolist())
