"""The pool of columns from which tests take what they test and what they allow for."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from report.analysis.evidence.basis import ALL_CURVES, TESTED_CURVES, curves, group_lines, unit_rows
from report.linear.solvers import Array
from report.study.study import Study

MOST_CELLS = 40_000_000


class Kind(IntEnum):
    OUTCOME = 0
    MAIN = 1
    REST = 2
    """What a group's other features add to its typical one."""
    BEND = 3
    CURVE = 4
    DETAIL = 5
    PRODUCT = 6
    PAST = 7
    """The outcome's earlier value, and time itself."""


OUTCOME = np.array([0])


@dataclass(frozen=True)
class Pool:
    """Each column of the data is stored as a row, centred and of length one (or zero)."""

    rows: Array
    """The rows of the frame that it covers."""
    label: str | None
    """The class that the outcome marks, if it is one."""
    unit: float
    """The outcome's length in the target's own unit."""
    values: Array
    kind: Array
    owners: Array
    """For each column, the two groups that it is made from, or -1."""
    earlier: Array
    """For each column, the column that holds its value one row earlier, or -1."""

    @property
    def n(self) -> int:
        return len(self.rows)

    @property
    def binary(self) -> bool:
        return self.label is not None

    @property
    def lagged(self) -> bool:
        return bool(self.earlier[0] >= 0)

    @property
    def unforeseen(self) -> float:
        """The share of the outcome's variance that its previous value leaves."""
        return max(
            1 - float(np.sum((self.values[self.lags(OUTCOME)] @ self.values[0]) ** 2)), 1e-12
        )

    @cached_property
    def _gram(self) -> Array | dict[int, Array]:
        """All inner products; or, with very many columns, the rows asked for so far."""
        return self.values @ self.values.T if len(self.values) <= 2500 else {}

    def of_kind(self, *kinds: Kind) -> Array:
        return np.flatnonzero(np.isin(self.kind, kinds))

    def involving(self, group: int) -> Array:
        return np.asarray((self.owners[:, 0] == group) | (self.owners[:, 1] == group))

    def lags(self, columns: Array) -> Array:
        earlier = self.earlier[columns]
        return np.asarray(earlier[earlier >= 0])

    def products(self, columns: Array) -> Array:
        """These columns' inner products with every column."""
        known = self._gram
        if not isinstance(known, dict):
            return np.asarray(known[columns])
        if new := [column for column in columns.tolist() if column not in known]:
            known.update(zip(new, self.values[new] @ self.values.T, strict=True))
        return np.array([known[c] for c in columns.tolist()]).reshape(-1, len(self.values))

    def with_products(self, pairs: Array) -> "Pool":
        """The pool with the products of these pairs of columns, and their lags if it has any."""
        count, start = len(pairs), len(self.values)
        owners = self.owners[pairs, 0]
        earlier = np.full(count, -1)
        if self.lagged:
            pairs = np.vstack([pairs, self.earlier[pairs]])
            owners = np.vstack([owners, np.full_like(owners, -1)])
            earlier = np.concatenate([start + count + np.arange(count), earlier])
        new = unit_rows(self.n * self.values[pairs[:, 0]] * self.values[pairs[:, 1]])
        return replace(
            self,
            values=np.vstack([self.values, new]),
            kind=np.concatenate([self.kind, np.full(len(new), Kind.PRODUCT)]),
            owners=np.vstack([self.owners, owners]),
            earlier=np.concatenate([self.earlier, earlier]),
        )


def build_pool(study: Study, rows: Array, outcome: int, lagged: bool) -> Pool:
    """With `lagged`, every column comes with its value one row earlier."""
    previous, classes = study.layout.previous, study.layout.classes
    if lagged:
        rows = rows[previous[rows] >= 0]
    needed = np.union1d(rows, previous[rows]) if lagged else rows
    values, kind, group = _columns(study, needed, outcome, len(rows))
    owners, earlier = np.c_[group, np.full(len(group), -1)], np.full(len(kind), -1)
    if lagged:
        now, before = (values[:, np.searchsorted(needed, at)] for at in (rows, previous[rows]))
        trend, count = np.linspace(-1, 1, len(rows)), len(kind)
        values = unit_rows(np.vstack([now, before, trend]))
        kind = np.concatenate([kind, [Kind.PAST], kind[1:], [Kind.PAST]])
        owners = np.vstack([owners, np.full((count + 1, 2), -1)])
        earlier = np.concatenate([count + np.arange(count), np.full(count + 1, -1)])
    label = classes[outcome - study.y.shape[1]] if classes else None
    unit = float(study.y[rows, outcome].std() * np.sqrt(len(rows)) * study.y_scale)
    return Pool(rows, label, unit, values, kind, owners, earlier)


def _columns(study: Study, rows: Array, outcome: int, n: int) -> tuple[Array, Array, Array]:
    encoder, groups = study.encoder, study.groups
    terms = unit_rows(study.matrix[rows, : len(encoder.terms)].T.copy())
    blocks = [(unit_rows(study.y[rows, outcome][None]), Kind.OUTCOME, -1)]
    for number, group in enumerate(groups):
        main, rest = group_lines(encoder, terms, group, 100 if len(terms) < n / 2 else 2)
        blocks += [(main, Kind.MAIN, number), (rest, Kind.REST, number)]
    widths = [len(block) for block, _, _ in blocks]

    numeric = np.array([at for at, g in enumerate(groups) if g[0] < len(encoder.numbers)], int)
    count = ALL_CURVES if n >= 200 and len(groups) <= 200 else TESTED_CURVES
    if n < 50 or len(numeric) * n * count > MOST_CELLS:
        count = 1
    shapes = curves(terms[[groups[at][0] for at in numeric]], count)
    kinds = np.array([Kind.BEND] + [Kind.CURVE] * (TESTED_CURVES - 1) + [Kind.DETAIL] * ALL_CURVES)
    owner, order = np.nonzero(shapes.any(axis=2))
    return (
        np.vstack(
            [
                *(block for block, _, _ in blocks),
                *(shapes[at] for at in zip(owner, order, strict=True)),
            ]
        ),
        np.concatenate([np.repeat([kind for _, kind, _ in blocks], widths), kinds[order]]),
        np.concatenate([np.repeat([at for _, _, at in blocks], widths), numeric[owner]]),
    )
