"""The hold-out, the folds and the resamples.

Training rows are cut once into small chunks. Every fold and resample is a set of chunks, so work
done on a chunk is shared by all of them.
"""

from dataclasses import dataclass
from math import ceil
from typing import Literal

import numpy as np
import pandas as pd

from report.config.analysis import StudyOptions
from report.errors import UserError
from report.linear.solvers import Array
from report.study.layout import Layout

Part = tuple[int, ...]
"""Numbers of chunks."""

CHUNKS_A_FOLD = 4
TRAINING_MARKS = {"true", "t", "yes", "y", "1", "1.0", "train", "training"}


@dataclass(frozen=True)
class Fold:
    train: Part
    valid: Part
    inner: tuple["Fold", ...] = ()
    """Folds within `train`, on which this fold's settings are tuned."""


@dataclass(frozen=True)
class Plan:
    kind: Literal["random", "stratified", "grouped", "time", "column"]
    forward: bool
    chunks: list[Array]
    """Rows of the frame. The last chunk is everything that is not for training."""
    test: Array
    folds: list[Fold]
    resamples: list[Part]
    units: Array
    """For every row of the frame, a number shared by the rows that are not independent of it."""

    @property
    def train(self) -> Part:
        return tuple(range(len(self.chunks) - 1))

    def rows(self, part: Part) -> Array:
        return np.concatenate([self.chunks[chunk] for chunk in part])


def plan_splits(layout: Layout, options: StudyOptions) -> Plan:
    forward = layout.ordered and options.split != "shuffle"
    units = _units(layout, forward)
    # The legacy generator makes a plain shuffle equal to scikit-learn's train_test_split.
    random = np.random.RandomState(options.seed)
    count = units.max() + 1
    order = np.arange(count)[::-1] if forward else random.permutation(count)
    strata = np.zeros(count)
    if layout.classes and not forward:
        strata[units] = layout.y[layout.rows]
        within = pd.Series(strata[order]).groupby(strata[order])
        position = (within.cumcount() + 0.5) / within.transform("size")
        order = order[np.argsort(position.to_numpy(), kind="stable")]

    if options.split_column:
        held = _marked_for_test(layout, options.split_column)
    else:
        sizes = np.bincount(units)[order]
        wanted = ceil(round(options.holdout * len(units), 9))
        held = np.isin(units, order[np.cumsum(sizes) - sizes / 2 < wanted])
    training = ~held
    if forward and held.any() and layout.horizon > 1:
        training[np.flatnonzero(training)[1 - layout.horizon :]] = False
    order = order[np.isin(order, units[training])]

    blocks = min(
        options.folds + 2 * forward,
        len(order) // layout.horizon,
        training.sum() // (2 * layout.horizon),
    )
    if blocks < 3 + forward:
        raise UserError(
            f"Only {len(order)} independent rows or groups are left for training, too few to "
            "validate a model. Use more data, or a smaller --holdout."
        )
    pieces = blocks * min(CHUNKS_A_FOLD, len(order) // blocks)
    chunk_of = np.zeros(count, dtype=int)
    if forward:
        chunk_of[order[::-1]] = np.arange(len(order)) * pieces // len(order)
    else:
        # Dealt like cards, class by class, and to each fold in turn.
        turn = np.arange(len(order)) % pieces
        dealt = order[np.argsort(strata[order], kind="stable")]
        chunk_of[dealt] = turn % blocks * (pieces // blocks) + turn // blocks
    rows, labels = layout.rows[training], chunk_of[units[training]]
    chunks = [rows[labels == piece] for piece in range(pieces)]
    scored = [tuple(part.tolist()) for part in np.split(np.arange(pieces), blocks)]
    whole = list(scored)
    if forward and layout.horizon > 1:
        # A block's first targets overlap the block before it, so they are not scored.
        for block, part in enumerate(scored):
            together = np.concatenate([chunks[chunk] for chunk in part])
            gap, rest = np.split(together, [layout.horizon - 1])
            chunks[part[0] : part[-1] + 1] = np.array_split(rest, len(part))
            whole[block] = (len(chunks), *part)
            chunks.append(gap)
    halves = [np.split(random.permutation(pieces), [pieces // 2]) for _ in range(options.resamples)]
    resamples = [tuple(sorted(half.tolist())) for pair in halves for half in pair]

    unit_of_row = np.full(len(layout.frame), -1)
    unit_of_row[layout.rows] = units
    return Plan(
        kind=_kind(layout, options, forward),
        forward=forward,
        chunks=[*chunks, layout.rows[~training]],
        test=layout.rows[held],
        folds=_forward_folds(whole, scored) if forward else _nested_folds(whole),
        resamples=resamples[: options.resamples],
        units=unit_of_row,
    )


def _kind(
    layout: Layout, options: StudyOptions, forward: bool
) -> Literal["random", "stratified", "grouped", "time", "column"]:
    if options.split_column:
        return "column"
    if forward:
        return "time"
    return "grouped" if layout.group else "stratified" if layout.classes else "random"


def _nested_folds(blocks: list[Part]) -> list[Fold]:
    def without(*left_out: Part) -> Part:
        return tuple(chunk for block in blocks if block not in left_out for chunk in block)

    return [
        Fold(without(a), a, tuple(Fold(without(a, b), b) for b in blocks if b != a)) for a in blocks
    ]


def _forward_folds(blocks: list[Part], scored: list[Part]) -> list[Fold]:
    steps = [Fold(sum(blocks[:at], ()), scored[at]) for at in range(1, len(blocks))]
    return [Fold(step.train, step.valid, tuple(steps[:at])) for at, step in enumerate(steps) if at]


def _units(layout: Layout, forward: bool) -> Array:
    """For each row, a number shared by rows that stay on one side; rising with time if forward."""
    if layout.group is not None and layout.entities is not None:
        groups = pd.factorize(layout.entities)[0]
        if not forward:
            return groups
        # Entities that come and go are kept whole; those that span the period cannot be.
        lives = pd.Series(layout.moments).groupby(groups)
        if (lives.max() - lives.min()).median() < 0.2 * layout.moments[-1]:
            return groups
    return layout.moments if forward and layout.time else _copies(layout)


def _copies(layout: Layout) -> Array:
    """Numbers the rows so that exact copies share a number."""
    frame, rows = layout.frame, layout.rows
    names = [name for name in layout.kinds if layout.roles.get(name, "target") == "target"]
    alone, chance = np.arange(len(rows)), 1.0
    codes = np.zeros(len(rows), dtype=np.int64)
    for name in sorted(names):
        values, levels = pd.factorize(frame[name].to_numpy()[rows], use_na_sentinel=False)
        codes, distinct = pd.factorize(codes * len(levels) + values)
        if len(distinct) == len(rows):
            return alone
        chance *= np.sum((np.bincount(values) / len(rows)) ** 2)
    # With few possible rows, as in a survey of yes and no, equal rows are not copies.
    sizes = np.bincount(codes)
    by_chance = np.sum(sizes * (sizes - 1.0)) < 10 * chance * len(rows) ** 2
    return alone if by_chance or len(sizes) < 20 or sizes.max() > max(5, len(rows) / 20) else codes


def _marked_for_test(layout: Layout, column: str) -> Array:
    marks = layout.frame[column].iloc[layout.rows].astype(str).str.strip().str.lower()
    training = marks.isin(TRAINING_MARKS).to_numpy()
    if not training.any():
        raise UserError(f"The split column {column!r} marks no row as true, yes, 1 or train.")
    return np.asarray(~training)
