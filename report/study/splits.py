"""The hold-out, the folds and the resamples.

Rows that depend on each other form a unit, which is never split. Training units are dealt once into
small chunks, and every fold and resample is a set of chunks, so that work done on a chunk is shared
by all of them.
"""

from dataclasses import dataclass
from math import ceil
from typing import Literal

import numpy as np
import pandas as pd

from report.config.analysis import StudyOptions
from report.errors import UserError
from report.linear.arrays import Index, Mask, Vector
from report.study.layout import Layout
from report.study.units import find_units

Part = tuple[int, ...]
"""Numbers of chunks."""
Kind = Literal["random", "stratified", "grouped", "time", "column"]

CHUNKS_A_BLOCK = 4
"""A fold's rows are one block. Smaller chunks give the resamples more ways to differ."""
FEWEST_FOLDS = 3
TRAINING_MARKS = {"true", "t", "yes", "y", "1", "1.0", "train", "training"}


@dataclass(frozen=True)
class Fold:
    train: Part
    valid: Part
    inner: tuple["Fold", ...] = ()
    """Folds within `train`, on which this fold's settings are tuned."""


@dataclass(frozen=True)
class Plan:
    kind: Kind
    forward: bool
    chunks: list[Index]
    """Rows of the frame. The last chunk is everything that is not for training."""
    test: Index
    folds: list[Fold]
    resamples: list[Part]
    units: Index
    """For every row of the frame, a number shared by the rows that are not independent of it."""

    @property
    def train(self) -> Part:
        return tuple(range(len(self.chunks) - 1))

    def rows(self, part: Part) -> Index:
        return np.concatenate([self.chunks[chunk] for chunk in part])


def plan_splits(layout: Layout, options: StudyOptions) -> Plan:
    """Arrays named for rows have one entry for each of `layout.rows`."""
    forward = layout.ordered and options.split != "shuffle"
    # The legacy generator makes a plain shuffle equal to scikit-learn's train_test_split.
    random = np.random.RandomState(options.seed)
    unit_of_row = find_units(layout, forward)
    strata = _stratum_of_unit(layout, unit_of_row, forward)
    # The hold-out is taken from the front: the latest units, or a random sample of them.
    queue = np.arange(len(strata))[::-1] if forward else _stratified_order(strata, random)

    if options.split_column:
        held = _marked_for_test(layout, options.split_column)
    else:
        held = _first_units(queue, unit_of_row, options.holdout)
    training = _training_rows(held, layout.horizon if forward else 1)
    queue = queue[np.isin(queue, unit_of_row[training])]

    blocks = _count_blocks(len(queue), int(training.sum()), options.folds, forward, layout.horizon)
    count = blocks * min(CHUNKS_A_BLOCK, len(queue) // blocks)
    chunk_of_unit = (
        _in_time_order(queue, count) if forward else _dealt(queue, strata, count, blocks)
    )
    rows, chunk_of_row = layout.rows[training], chunk_of_unit[unit_of_row[training]]
    chunks = [rows[chunk_of_row == chunk] for chunk in range(count)]

    scored = [tuple(part.tolist()) for part in np.split(np.arange(count), blocks)]
    fitted = scored
    if forward and layout.horizon > 1:
        chunks, fitted = _with_gaps(chunks, scored, layout.horizon - 1)

    units = np.full(len(layout.frame), -1)
    units[layout.rows] = unit_of_row
    return Plan(
        kind=_kind(layout, options, forward),
        forward=forward,
        chunks=[*chunks, layout.rows[~training]],
        test=layout.rows[held],
        folds=_forward_folds(fitted, scored) if forward else _nested_folds(scored),
        resamples=_complementary_halves(count, options.resamples, random),
        units=units,
    )


def _stratum_of_unit(layout: Layout, unit_of_row: Index, forward: bool) -> Vector:
    strata = np.zeros(unit_of_row.max() + 1)
    if layout.target.strata is not None and not forward:
        strata[unit_of_row] = layout.target.strata[layout.rows]
    return strata


def _stratified_order(strata: Vector, random: np.random.RandomState) -> Index:
    """A random order, any start of which has each stratum in its share."""
    order = random.permutation(len(strata))
    within = pd.Series(strata[order]).groupby(strata[order])
    position = (within.cumcount() + 0.5) / within.transform("size")
    return order[np.argsort(position.to_numpy(), kind="stable")]


def _first_units(queue: Index, unit_of_row: Index, share: float) -> Mask:
    """The rows of as many units from the front as come nearest to this share of the rows."""
    sizes = np.bincount(unit_of_row)[queue]
    wanted = ceil(round(share * len(unit_of_row), 9))
    return np.isin(unit_of_row, queue[np.cumsum(sizes) - sizes / 2 < wanted])


def _marked_for_test(layout: Layout, column: str) -> Mask:
    marks = layout.frame[column].iloc[layout.rows].astype(str).str.strip().str.lower()
    training = marks.isin(TRAINING_MARKS).to_numpy()
    if not training.any():
        raise UserError(f"The split column {column!r} marks no row as true, yes, 1 or train.")
    return np.asarray(~training)


def _training_rows(held: Mask, horizon: int) -> Mask:
    """All the others, but for the last few, whose targets reach into the test rows."""
    training = ~held
    if held.any() and horizon > 1:
        training[np.flatnonzero(training)[1 - horizon :]] = False
    return training


def _count_blocks(units: int, rows: int, folds: int, forward: bool, horizon: int) -> int:
    """Going forward, the first block is only ever fitted on, and the second only tunes."""
    blocks = min(folds + 2 * forward, units // horizon, rows // (2 * horizon))
    if blocks < FEWEST_FOLDS + forward:
        raise UserError(
            f"Only {units} independent rows or groups are left for training, too few to "
            "validate a model. Use more data, or a smaller --holdout."
        )
    return blocks


def _in_time_order(latest_first: Index, chunks: int) -> Index:
    """Each unit's chunk."""
    chunk_of_unit = np.zeros(latest_first.max() + 1, dtype=int)
    chunk_of_unit[latest_first[::-1]] = np.arange(len(latest_first)) * chunks // len(latest_first)
    return chunk_of_unit


def _dealt(queue: Index, strata: Vector, chunks: int, blocks: int) -> Index:
    """Each unit's chunk. They are dealt like cards, stratum by stratum, to each block in turn."""
    chunk_of_unit = np.zeros(len(strata), dtype=int)
    round_, block = np.divmod(np.arange(len(queue)) % chunks, blocks)
    by_stratum = queue[np.argsort(strata[queue], kind="stable")]
    chunk_of_unit[by_stratum] = block * (chunks // blocks) + round_
    return chunk_of_unit


def _with_gaps(chunks: list[Index], blocks: list[Part], gap: int) -> tuple[list[Index], list[Part]]:
    """A block's first targets overlap the block before it, so they must not be scored. They move
    to a chunk of their own, and the blocks that are returned, to be fitted on, include it."""
    chunks, whole = list(chunks), []
    for block in blocks:
        first, rest = np.split(np.concatenate([chunks[chunk] for chunk in block]), [gap])
        chunks[block[0] : block[-1] + 1] = np.array_split(rest, len(block))
        whole.append((len(chunks), *block))
        chunks.append(first)
    return chunks, whole


def _complementary_halves(chunks: int, count: int, random: np.random.RandomState) -> list[Part]:
    """Pairs of halves that share no chunk (Shah and Samworth 2013)."""
    pairs = [np.split(random.permutation(chunks), [chunks // 2]) for _ in range(count)]
    return [tuple(sorted(half.tolist())) for pair in pairs for half in pair][:count]


def _nested_folds(blocks: list[Part]) -> list[Fold]:
    def without(*left_out: Part) -> Part:
        return tuple(chunk for block in blocks if block not in left_out for chunk in block)

    return [
        Fold(without(a), a, tuple(Fold(without(a, b), b) for b in blocks if b != a)) for a in blocks
    ]


def _forward_folds(fitted: list[Part], scored: list[Part]) -> list[Fold]:
    """Each block is predicted from those before it, and tuned on the steps before its own."""
    steps = [Fold(sum(fitted[:at], ()), scored[at]) for at in range(1, len(fitted))]
    return [Fold(step.train, step.valid, tuple(steps[:at])) for at, step in enumerate(steps) if at]


def _kind(layout: Layout, options: StudyOptions, forward: bool) -> Kind:
    if options.split_column:
        return "column"
    if forward:
        return "time"
    if layout.group:
        return "grouped"
    return "random" if layout.target.strata is None else "stratified"
