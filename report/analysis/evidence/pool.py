"""The pool of columns from which tests take what they test and what they allow for."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from report.analysis.evidence.basis import ALL_CURVES, TESTED_CURVES, curves, group_lines, unit_rows
from report.linear.solvers import Array
from report.study.study import Study

MOST_CELLS = 40_000_000
MOST_CLASSES = 20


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


@dataclass(frozen=True)
class Pool:
    """Each column of the data is stored as a row, centred and of length one (or zero)."""

    rows: Array
    """The rows of the frame that it covers."""
    values: Array
    kind: Array
    owners: Array
    """For each column, the two groups that it is made from, or -1."""
    earlier: Array
    """For each column, the column that holds its value one row earlier, or -1."""
    gram: Array | None
    _known: dict[int, Array] = field(default_factory=dict)

    @classmethod
    def of(cls, rows: Array, values: Array, kind: Array, owners: Array, earlier: Array) -> "Pool":
        gram = values @ values.T if len(values) <= 2500 else None
        return cls(rows, values, kind, owners, earlier, gram)

    @property
    def n(self) -> int:
        return len(self.rows)

    @property
    def outcomes(self) -> Array:
        return self.of_kind(Kind.OUTCOME)

    @property
    def lagged(self) -> bool:
        return bool((self.earlier >= 0).any())

    def of_kind(self, *kinds: Kind) -> Array:
        return np.flatnonzero(np.isin(self.kind, kinds))

    def involving(self, group: int) -> Array:
        return np.asarray((self.owners[:, 0] == group) | (self.owners[:, 1] == group))

    def lags(self, columns: Array) -> Array:
        earlier = self.earlier[columns]
        return np.asarray(earlier[earlier >= 0])

    def products(self, columns: Array) -> Array:
        """These columns' inner products with every column."""
        if self.gram is not None:
            return np.asarray(self.gram[columns])
        if new := [column for column in columns.tolist() if column not in self._known]:
            self._known.update(zip(new, self.values[new] @ self.values.T, strict=True))
        return np.array([self._known[c] for c in columns.tolist()]).reshape(-1, len(self.values))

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
        gram = None
        if self.gram is not None:
            cross = new @ self.values.T
            gram = np.block([[self.gram, cross.T], [cross, new @ new.T]])
        return Pool(
            self.rows,
            np.vstack([self.values, new]),
            np.concatenate([self.kind, np.full(len(new), Kind.PRODUCT)]),
            np.vstack([self.owners, owners]),
            np.concatenate([self.earlier, earlier]),
            gram,
        )


def build_pool(study: Study, rows: Array, lagged: bool) -> Pool:
    """With `lagged`, every column comes with its value one row earlier."""
    previous = study.layout.previous
    if lagged:
        rows = rows[previous[rows] >= 0]
    needed = np.union1d(rows, previous[rows]) if lagged else rows
    values, kind, group = _columns(study, needed, len(rows))
    owners = np.c_[group, np.full(len(group), -1)]
    if not lagged:
        return Pool.of(rows, values, kind, owners, np.full(len(kind), -1))

    now, before = (values[:, np.searchsorted(needed, at)] for at in (rows, previous[rows]))
    trend = np.linspace(-1, 1, len(rows))[None]
    added = len(kind) + len(trend)
    return Pool.of(
        rows,
        unit_rows(np.vstack([now, before, trend])),
        np.concatenate([kind, np.where(kind == Kind.OUTCOME, Kind.PAST, kind), [Kind.PAST]]),
        np.vstack([owners, np.full((added, 2), -1)]),
        np.concatenate([len(kind) + np.arange(len(kind)), np.full(added, -1)]),
    )


def outcome_columns(study: Study, rows: Array) -> Array:
    """The columns of `Study.y` that are tested: of very many classes, the commonest."""
    return np.sort(np.argsort(-study.y[rows].sum(axis=0), kind="stable")[:MOST_CLASSES])


def _columns(study: Study, rows: Array, n: int) -> tuple[Array, Array, Array]:
    encoder, groups = study.encoder, study.groups
    terms = unit_rows(study.matrix[rows, : len(encoder.terms)].T.copy())
    blocks = [(unit_rows(study.y[rows].T[outcome_columns(study, rows)]), Kind.OUTCOME, -1)]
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
        np.vstack([*(block for block, _, _ in blocks), shapes[owner, order]]),
        np.concatenate([np.repeat([kind for _, kind, _ in blocks], widths), kinds[order]]),
        np.concatenate([np.repeat([at for _, _, at in blocks], widths), numeric[owner]]),
    )
