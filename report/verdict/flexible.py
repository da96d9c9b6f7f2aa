"""A flexible regression on a few features, grown a term at a time as in MARS (Friedman 1991).

A term is a product of functions of single features: lines, curves, levels and steps. Each round
proposes the products that track what is still unexplained, and the nodes of a small tree fitted
to it, which find a rule's exact thresholds. Least squares keeps those that clearly help.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import compress, islice

import numpy as np

from report.linear.arrays import Index, Matrix, Vector
from report.study.caps import subsample
from report.verdict.adjustment import Response
from report.verdict.basis import directions, unit_rows
from report.verdict.controls import Controls
from report.verdict.inputs import INDEX, Inputs, Term
from report.verdict.interactions import product_scores

CLEAR, LIKELY = 20, 15
"""The χ² that the first term needs, which the best of thousands of useless ones seldom reaches;
and the others, once the lines and curves are known not to be enough."""
SOUND = 8
"""The χ² that it must keep under unequal variance. Else it only fits a noisy corner's noise."""
ROWS_PER_TERM = 5
TRUSTED_ROWS = 15_000
"""The remaining misfit is taken to equal the noise of so many rows: a correlation of 0.008."""
ALL_BUT_KNOWN = 1e-6
PROPOSED_PRODUCTS, MOST_PARENTS, MOST_PER_ROUND = 24, 20, 12
TREE_LEAVES, TREE_ROWS, SMALLEST_LEAF = 8, 5000, 15


def misfit_inflation(rows: int) -> float:
    """What a variance is multiplied by where the model had to be searched for. Some misfit always
    remains, and unlike noise it does not shrink with more rows."""
    return 1 + rows / TRUSTED_ROWS


class FlexibleFit:
    """Terms that are added to some controls.

    Needless terms do a test no harm, but they shrink an effect. So a `sparing` fit asks more.
    """

    def __init__(self, controls: Controls, inputs: Inputs, sparing: bool = False) -> None:
        self._controls, self._inputs, self._sparing = controls, inputs, sparing
        self.terms = list(inputs.found)
        values = np.array([term.values for term in self.terms]).reshape(-1, controls.design.n)
        self.basis = directions(controls.residuals(unit_rows(values)))
        """Orthonormal rows that span what the terms add."""

    def grow(self, target: Response, rounds: int) -> None:
        for _ in islice(self.rounds(target), rounds):
            pass

    def rounds(self, target: Response) -> Iterator[float]:
        """Grows until nothing more explains `target`. Each round gives the share that it did."""
        left, first = self._left_of(target.values), True
        while self._inputs.lines and len(self.terms) < self._controls.spare // ROWS_PER_TERM:
            if left @ left < 1e-12:
                return
            # A rule is plainest in the target itself, before curves have blurred its edges.
            nodes = self._tree_nodes(target.values if first else left)
            proposed = [*nodes, *self._steps(left), *self._products(left)]
            new = self._take(proposed, target._replace(values=left))
            if not len(new):
                return
            gained = new @ left
            yield float(gained @ gained / (left @ left))
            left, first = left - gained @ new, False

    def consider(self, proposed: list[Term], target: Response) -> None:
        """Takes in those that clearly help to explain `target`."""
        if self._inputs.lines:
            self._take(proposed, target._replace(values=self._left_of(target.values)))

    def _take(self, proposed: list[Term], left: Response) -> Matrix:
        """It gives the rows that this adds to the basis."""
        if not (kept := self._best(proposed, left)):
            return self.basis[:0]
        own = unit_rows(self._residuals(np.array([term.values for term in kept])))
        sound = _robust_statistics(own, left.values) >= SOUND
        # A round in which nothing is sound ends any fit.
        taken = sound if self._sparing else np.full(len(kept), sound.any())
        new = directions(own[taken])
        self.terms = [*self.terms, *compress(kept, taken)]
        self.basis = np.vstack([self.basis, new])
        return new

    def _left_of(self, target: Vector) -> Vector:
        return np.asarray(self._residuals(target[None])[0])

    def _residuals(self, values: Matrix) -> Matrix:
        left = self._controls.residuals(unit_rows(values))
        return np.asarray(left - left @ self.basis.T @ self.basis)

    @cached_property
    def _factors(self) -> Matrix:
        return _stacked(self._inputs.lines + self._inputs.curves)

    def _products(self, left: Vector) -> Iterator[Term]:
        """Each line and curve by itself, or times a line or an earlier term."""
        factors = self._inputs.lines + self._inputs.curves
        parents = self.terms[-MOST_PARENTS:] + self._inputs.lines[: 3 * MOST_PARENTS]
        alone = np.ones((1, len(left)), np.float32)
        size = left.astype(np.float32) / np.float32(left.std())
        scores = product_scores(np.vstack([alone, _stacked(parents)]), self._factors, size)
        best = np.argsort(-scores.round(3), axis=None, kind="stable")[:PROPOSED_PRODUCTS]
        for parent, factor in zip(*np.unravel_index(best, scores.shape), strict=True):
            yield parents[parent - 1].times(factors[factor]) if parent else factors[factor]

    @cached_property
    def _orders(self) -> Index:
        return np.argsort(self._factors[: len(self._inputs.lines)], axis=1, kind="stable")

    def _steps(self, left: Vector) -> Iterator[Term]:
        """For each number, a step where the running sum of what is left peaks: at a jump."""
        sums = np.abs(np.cumsum(left[self._orders], axis=1)[:, :-1])
        for line, x, order, running in zip(
            self._inputs.lines, self._factors, self._orders, sums, strict=False
        ):
            (feature,), ordered = line.parts, x[order]
            peak = np.argmax(running * (ordered[1:] > ordered[:-1]))
            yield Term({feature: (x <= ordered[peak]).astype(float)})

    def _tree_nodes(self, left: Vector) -> Iterator[Term]:
        from sklearn.tree import DecisionTreeRegressor

        # The index would make the best first split of all, and hide the rule behind it.
        skipped = int(INDEX in self._inputs.lines[0].parts)
        lines, some = self._inputs.lines[skipped:], subsample(np.arange(len(left)), TREE_ROWS)
        x = self._factors[skipped : skipped + len(lines)]
        model = DecisionTreeRegressor(
            max_leaf_nodes=TREE_LEAVES, min_samples_leaf=SMALLEST_LEAF, random_state=0
        )
        tree = model.fit(x[:, some].T, left[some] / left.std(), check_input=False).tree_
        nodes = {0: Term({})}
        for node in np.flatnonzero(tree.children_left >= 0).tolist():
            (feature,) = lines[tree.feature[node]].parts
            below = (x[tree.feature[node]] <= tree.threshold[node]).astype(float)
            nodes[tree.children_left[node]] = nodes[node].times(Term({feature: below}))
            nodes[tree.children_right[node]] = nodes[node].times(Term({feature: 1 - below}))
            yield Term({feature: below})
        yield from list(nodes.values())[1:]

    def _best(self, proposed: list[Term], response: Response) -> list[Term]:
        """Forward selection, on the inner products of what the fit leaves of each proposal."""
        columns = self._controls.design.absorbed.swept(
            unit_rows(np.array([term.values for term in proposed]))
        )
        left, spare = response.values, self._controls.spare - len(self.basis)
        # A proposal that rests on the noisier rows has that much more to gain by chance.
        noisiness = 1 if response.noise is None else np.maximum(columns**2 @ response.noise, 1)
        if clusters := self._controls.design.clusters:
            likeness = clusters.likeness(left[None]), clusters.likeness(columns)
            noisiness = noisiness * clusters.design_effect(*likeness)[0]
        explained = np.vstack([self._controls.coordinates(columns), self.basis @ columns.T])
        gram, sums = columns @ columns.T - explained.T @ explained, columns @ left
        kept, squares = list[Term](), left @ left
        while len(kept) < MOST_PER_ROUND and squares > 1e-12:
            lengths = gram.diagonal()
            gains = sums**2 / np.where(lengths > ALL_BUT_KNOWN, lengths, np.inf)
            statistics = gains * spare / squares / noisiness
            best = int(statistics.round(4).argmax())
            if statistics[best] < (LIKELY if self.terms or kept else CLEAR):
                break
            kept.append(proposed[best])
            slopes = gram[best] / lengths[best]
            squares, sums = squares - gains[best], sums - slopes * sums[best]
            gram = gram - np.outer(slopes, gram[best])
        return kept


def _robust_statistics(columns: Matrix, left: Vector) -> Vector:
    """Each column's χ² beyond those before it, with HC3's variance."""
    gram = columns @ columns.T + 1e-12 * np.eye(len(columns))
    steps = np.linalg.inv(np.linalg.cholesky(gram)) @ columns
    sums, leverage = steps @ left, np.sum(steps**2, axis=0)
    errors = (left - sums @ steps) / np.maximum(1 - leverage, 0.01)
    return np.asarray(sums**2 / np.maximum(steps**2 @ errors**2, 1e-300))


def _stacked(terms: list[Term]) -> Matrix:
    """Single precision is enough to rank proposals."""
    return np.array([term.values for term in terms], dtype=np.float32)
