"""Finds features that carry the same information, and so can only be judged together."""

import numpy as np

from report.linear.arrays import Array
from report.study.encoding import Encoder

NEAR_DUPLICATE = 0.95
MOST_CLUSTERED = 4000
LARGEST_SUM = 12
EXACT = 0.995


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
    numbers = terms[:, : len(encoder.numbers)]
    functions = _functions(numbers)
    for parts in [*_exact_sums(numbers), *functions]:
        joined = np.isin(label, label[parts])
        if joined.sum() <= len(parts) + 2 * LARGEST_SUM:
            label[joined] = label[parts].min()
    yields = np.bincount(functions[:, 0], minlength=len(label))

    order = np.argsort(label, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(label[order])) + 1)
    return [_typical_first(encoder, basis, group, yields) for group in groups]


def shared_variance(encoder: Encoder, terms: Array, features: Array) -> Array:
    """Between each pair of these features: the squared correlation, ratio, or Cramér's V²."""
    ordered, places = np.unique(features, return_inverse=True)
    shared = _shared(encoder, _orthonormal(encoder, terms), ordered, ordered, mixed_from=0)
    return np.asarray(shared[np.ix_(places, places)], dtype=float)


def _orthonormal(encoder: Encoder, terms: Array) -> Array:
    basis = terms - terms.mean(axis=0)
    basis /= np.maximum(np.linalg.norm(basis, axis=0), 1e-9)
    for feature in range(len(encoder.numbers), len(encoder.features)):
        span = encoder.terms_of(feature)
        values, vectors = np.linalg.eigh(basis[:, span].T @ basis[:, span])
        basis[:, span] = basis[:, span] @ vectors * (values > 1e-9) / np.sqrt(values.clip(1e-9))
    return np.asarray(basis, dtype=np.float32)


def _shared(
    encoder: Encoder, basis: Array, rows: Array, columns: Array | None, mixed_from: float = EXACT
) -> Array:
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
        # A number that differs mostly between a category's levels still varies within them.
        mixed = (down[:, None] == 1) != (across == 1)
        shared[mixed & (shared < mixed_from)] = 0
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
    flags = np.all((numbers == numbers.min(axis=0)) | (numbers == numbers.max(axis=0)), axis=0)
    # A category that was spread over 0/1 columns is one feature, however many they are.
    return [s for s in sets if len(s) > 1 and (len(s) <= LARGEST_SUM or flags[s].all())]


def _functions(numbers: Array) -> Array:
    """Pairs in which the second is a function of the first, such as its square or its logarithm:
    in the order of the first, the second's rank hardly jumps (Chatterjee 2021)."""
    from scipy.stats import rankdata

    if len(numbers) < 50 or not 2 <= numbers.shape[1] <= 300:
        return np.empty((0, 2), dtype=int)
    # Shuffled, so that tied values do not inherit the file's order.
    numbers = np.random.default_rng(0).permutation(numbers)[:1500].round(10)
    ranks = rankdata(numbers, axis=0).astype(np.float32)
    chance = 2 * len(ranks) * ranks.var(axis=0)
    orders = np.argsort(numbers, axis=0, kind="stable").T
    jumps = np.array([np.sum(np.diff(ranks[order], axis=0) ** 2, axis=0) for order in orders])
    np.fill_diagonal(jumps, np.inf)
    return np.argwhere(jumps < (1 - EXACT) * chance)


def _typical_first(encoder: Encoder, basis: Array, group: Array, yields: Array) -> list[int]:
    """First the one that others are functions of; else the one most like the others."""
    if len(group) > 1:
        closeness = _shared(encoder, basis, group, group).sum(axis=1).round(3)
        group = group[np.lexsort((-closeness * (len(group) > 2), -yields[group]))]
    return list(group.tolist())
