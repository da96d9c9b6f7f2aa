"""Bagged trees with out-of-bag errors and permutation importances (Breiman 2001).

The trees are scikit-learn's. Its forest class spends longer on bookkeeping than on growing small
trees, and cannot permute a group of features. Classes are fitted as 0/1 targets, for which
squared error is the Gini impurity.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from report.linear.arrays import Array
from report.study.encoding import Encoder
from report.study.sample import Sample
from report.targets import Target

BATCH = 5


@dataclass(frozen=True)
class Columns:
    """One column a feature: numbers as float32, and categories as level numbers."""

    encoder: Encoder
    fill: Array
    center: Array
    scale: Array

    @classmethod
    def learn(cls, sample: Sample, matrix: Array) -> "Columns":
        # Trees compare in float32, where one wild value would flatten a column scaled by its SD.
        numbers = np.sort(matrix[:500, : len(sample.encoder.numbers)], axis=0)
        low, center, high = numbers[(np.array([0.1, 0.5, 0.9]) * len(numbers)).astype(int)]
        return cls(sample.encoder, sample.scaling.mean, center, np.where(high > low, high - low, 1))

    def split(self, matrix: Array) -> tuple[Array, Array]:
        """The columns, with categories still blank, and each category's level in `offsets`."""
        encoder, count = self.encoder, len(self.encoder.numbers)
        numbers = matrix[:, :count] - self.center
        numbers[:, encoder.gappy] += matrix[:, len(encoder.terms) :] * self.fill[encoder.gappy]
        numbers /= self.scale
        x = np.zeros((len(matrix), len(encoder.features)), dtype=np.float32)
        x[:, :count] = np.clip(numbers, -1e30, 1e30, out=numbers)
        levels = np.empty((len(matrix), len(encoder.levels)), dtype=np.intp)
        for at in range(len(encoder.levels)):
            levels[:, at] = encoder.level_of(matrix, count + at) + self.offsets[at]
        return x, levels

    @cached_property
    def offsets(self) -> Array:
        return np.cumsum([0, *map(len, self.encoder.levels.values())])


@dataclass(frozen=True)
class Tree:
    nodes: Any
    level_means: Array
    """Categories are ordered by their mean target in the tree's own bag, which allows the best
    splits and tells the tree nothing about other rows."""
    out_of_bag: Array
    """Of the watched rows."""

    def view(self, x: Array, levels: Array) -> Array:
        """Fills this tree's category columns into x."""
        if levels.size:
            x[:, -levels.shape[1] :] = self.level_means[levels]
        return x

    def predict(self, view: Array) -> Array:
        return np.asarray(self.nodes.predict(view).reshape(len(view), -1))


@dataclass(frozen=True)
class RandomForest:
    columns: Columns
    trees: list[Tree]
    watched: tuple[Array, Array, Array]
    """x, levels and y of the training rows on which out-of-bag errors are measured."""
    groups: list[list[int]]
    target: Target
    prior: Array | None
    """For classes, their shares, which vote as one more tree so that nothing is impossible."""

    def predict(self, matrix: Array) -> Array:
        x, levels = self.columns.split(matrix)
        total = np.zeros((len(x), self.watched[2].shape[1]))
        for tree in self.trees:
            total += tree.predict(tree.view(x, levels))
        if self.prior is None:
            return total / len(self.trees)
        return np.asarray((total + self.prior) / (len(self.trees) + 1))

    @property
    def strength(self) -> Array:
        """The permutation importance, where it is two standard errors above zero."""
        strength = np.zeros(len(self.columns.encoder.features))
        for group, mean, error in zip(self.groups, *self.permutation, strict=True):
            if mean > 2 * error:
                # A group's typical member is listed ahead of the others.
                strength[group], strength[group[0]] = 0.999 * mean, mean
        return strength

    @cached_property
    def permutation(self) -> tuple[Array, Array]:
        """For each group, how much a tree's error grows when it is shuffled, and the SE of that."""
        x, levels, y = self.watched
        group_of = np.empty(x.shape[1], dtype=int)
        for number, group in enumerate(self.groups):
            group_of[group] = number
        random, permuted = np.random.default_rng(0), min(200, max(100, 50_000 // len(self.trees)))
        rises, visits = np.zeros((len(self.groups), len(y))), np.zeros(len(y))
        for tree in self.trees:
            rows = random.permutation(tree.out_of_bag)[:permuted]
            if len(rows) < 2:
                continue
            splits = tree.nodes.feature
            used = np.flatnonzero(np.bincount(splits[splits >= 0]))
            groups, copy = np.unique(group_of[used], return_inverse=True)
            view = tree.view(x[rows], levels[rows])
            # Every shuffled copy goes into one prediction; the rows are already in random order.
            stack = np.tile(view, (1 + len(groups), 1, 1))
            stack[1 + copy, :, used] = view[np.arange(-1, len(rows) - 1)].T[used]
            predicted = tree.predict(stack.reshape(-1, x.shape[1]))
            errors = self.target.tree_errors(predicted.reshape(len(stack), len(rows), -1), y[rows])
            rises[groups[:, None], rows] += errors[1:] - errors[0]
            visits[rows] += 1
        by_row = rises[:, visits > 0] / visits[visits > 0]
        count = max(by_row.shape[1], 2)
        mean = by_row.sum(axis=1) / count
        return mean, np.sqrt(np.sum((by_row - mean[:, None]) ** 2, axis=1) / (count - 1) / count)

    def impurity(self) -> Array:
        """Each group's share of the fall in impurity at the splits."""
        by_tree = [tree.nodes.compute_feature_importances(normalize=False) for tree in self.trees]
        falls = np.sum(by_tree, axis=0)
        total = falls.sum() or 1
        return np.array([falls[group].sum() / total for group in self.groups])

    def out_of_bag(self, counts: list[int]) -> tuple[list[float], float]:
        """The error of the first trees together, for each count, and that of an average tree."""
        x, levels, y = self.watched
        total, votes = np.zeros(y.shape), np.zeros((len(y), 1))
        together, alone = [], []
        for count, tree in enumerate(self.trees, 1):
            if len(rows := tree.out_of_bag):
                predicted = tree.predict(tree.view(x[rows], levels[rows]))
                total[rows] += predicted
                votes[rows] += 1
                alone.append(self.target.tree_errors(predicted, y[rows]).mean())
            if count in counts:
                seen = votes[:, 0] > 0
                together.append(self.target.tree_errors(total[seen] / votes[seen], y[seen]).mean())
        return together, float(np.mean(alone))


def grow(sample: Sample, count: int, tried: int, leaf: int, bag: int) -> RandomForest:
    """`count` trees that try `tried` features a split, each on `bag` rows drawn at random."""
    from sklearn.tree import DecisionTreeRegressor

    most = min(count // 4 + 1, 8) * bag
    (matrix, y), row_weights = sample.table(most), sample.weights(most)
    # Rounding error would break ties between splits, and so make the trees depend on units.
    y = y.astype(np.float32).astype(float)
    columns = Columns.learn(sample, matrix)
    x, levels = columns.split(matrix)
    del matrix
    watched = np.random.default_rng(sample.seed).permutation(len(y))[:2000]

    def batch(first: int) -> list[Tree]:
        # A seed for each batch, so that the trees do not depend on the number of cores.
        random = np.random.RandomState([*sample.seed, first])
        trees = []
        for number in range(first, min(count, first + BATCH)):
            draws = np.bincount(random.randint(len(y), size=bag), minlength=len(y))
            rows = draws.nonzero()[0]
            weights, target, seen = draws[rows] * row_weights[rows], y[rows], levels[rows]
            # With several classes, the trees take turns in which class orders the levels.
            means = _level_means(seen, target[:, number % y.shape[1]], columns.offsets[-1])
            tree = Tree(None, means, np.flatnonzero(draws[watched] == 0))
            learner = DecisionTreeRegressor(
                max_features=tried, min_samples_leaf=leaf, random_state=random
            )
            learner.fit(tree.view(x[rows], seen), target, weights, check_input=False)
            trees.append(Tree(learner.tree_, means, tree.out_of_bag))
        return trees

    trees = [tree for part in sample.spread(batch, range(0, count, BATCH)) for tree in part]
    prior = sample.target.forest_prior(y)
    return RandomForest(
        columns,
        trees,
        (x[watched], levels[watched], y[watched]),
        sample.groups,
        sample.target,
        prior,
    )


def _level_means(levels: Array, y: Array, count: int) -> Array:
    if not count:
        return np.empty(0, dtype=np.float32)
    sums = np.bincount(levels.ravel(), np.repeat(y, levels.shape[1]), count)
    means = (sums + y.mean()) / (np.bincount(levels.ravel(), minlength=count) + 1)
    return np.asarray(means, dtype=np.float32)
