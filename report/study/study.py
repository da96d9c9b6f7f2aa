"""The study: a table with its rows split and its features encoded, ready for the methods."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from report.config import Config
from report.dataset import Dataset
from report.errors import UserError
from report.linear.arrays import Index, Matrix
from report.study.caps import MOST_VERDICT_ROWS, PREVIEW_ROWS, subsample
from report.study.encoding import Encoder, learn_encoder, number_blocks
from report.study.giveaways import unexplained_alone
from report.study.layout import Layout, lay_out
from report.study.models import Selection
from report.study.naming import rare_levels
from report.study.overlap import find_groups
from report.study.splits import Plan, plan_splits
from report.targets import History, Target

MOST_CELLS_KEPT = 20_000_000
"""An encoded table up to this size is kept; a larger one is encoded as it is needed."""
WORKING_COPIES = 5
"""The verdict holds about this many copies of the rows that it works on."""


@dataclass(frozen=True)
class Study:
    layout: Layout
    plan: Plan
    encoder: Encoder
    target: Target
    history: History
    roles: dict[str, str]
    alone: dict[str, float]
    """The share of the target's variance that each candidate leaves by itself."""
    standardize: bool
    seed: int

    def encoded(self, rows: Index) -> Matrix:
        """These rows of the frame, as terms and then marks for gaps."""
        if self._matrix is None:
            return self.encoder.transform(self.layout.frame.iloc[rows])
        return np.asarray(self._matrix[rows])

    def predict(self, selection: Selection, matrix: Matrix) -> Matrix:
        return self.target.checked(selection.predict(matrix), len(matrix))

    def terms(self, rows: Index) -> Matrix:
        return self.encoded(rows)[:, : len(self.encoder.terms)]

    @cached_property
    def _matrix(self) -> Matrix | None:
        """Encoded once, unless a second copy of the table would be a burden."""
        frame = self.layout.frame
        small = len(frame) * len(self.encoder.terms) <= MOST_CELLS_KEPT
        return np.ascontiguousarray(self.encoder.transform(frame)) if small else None

    @cached_property
    def train(self) -> Index:
        return self.plan.rows(self.plan.train)

    @cached_property
    def sampled_terms(self) -> Matrix:
        """The terms of as many training rows as it takes to see how features relate."""
        return self.terms(subsample(self.train, PREVIEW_ROWS))

    @property
    def is_series(self) -> bool:
        """Whether the target is a quantity that stays near its last value."""
        return self.history.persistent and self.target.quantity is not None

    @cached_property
    def variation(self) -> Matrix:
        """`sampled_terms`; for a series, their changes, since all things that trend look alike."""
        rows, previous = subsample(self.train, PREVIEW_ROWS), self.layout.previous
        if not self.is_series:
            return self.sampled_terms
        known = previous[rows] >= 0
        changes = self.sampled_terms[known] - self.terms(previous[rows[known]])
        # Categories seldom change, and are compared as they are.
        changes[:, len(self.encoder.numbers) :] = self.sampled_terms[
            known, len(self.encoder.numbers) :
        ]
        return np.asarray(changes)

    @cached_property
    def groups(self) -> list[list[int]]:
        return find_groups(self.encoder, self.variation)

    @cached_property
    def group_of(self) -> Index:
        """For each feature, its group's number."""
        numbers = np.empty(len(self.encoder.features), int)
        for number, members in enumerate(self.groups):
            numbers[members] = number
        return numbers

    def members(self, groups: Iterable[int]) -> list[int]:
        """The features of these groups."""
        return [feature for group in groups for feature in self.groups[group]]


def build_study(dataset: Dataset, config: Config) -> Study:
    """Whatever is learned here about features or the target comes from training rows only."""
    layout = lay_out(dataset, config)
    plan = plan_splits(layout, config.study)
    train, frame = plan.rows(plan.train), layout.frame
    if np.ptp(layout.target.values[train]) == 0:
        raise UserError(
            f"The target {layout.target.name!r} has one value in all the training rows. "
            "Use more rows, or a smaller --holdout."
        )
    target = layout.target.learned_from(train)
    persistent = _is_persistent(target.y, train, layout.previous)

    roles = dict(layout.roles)

    def features(kind: str) -> list[str]:
        return sorted(name for name, at in layout.kinds.items() if at == kind and name not in roles)

    roles |= _without_variation(layout, train, features("number"), features("category"))
    if not (candidates := features("number") + features("category")):
        aside = [f"{name!r} ({role})" for name, role in roles.items() if role != "target"]
        raise UserError(
            f"No column is left to explain {target.name!r}"
            + (f"; set aside: {', '.join(aside[:8])}. See --keep." if aside else ".")
        )
    alone = unexplained_alone(layout, train, features("number"), features("category"), persistent)
    leaks = [name for name, left in alone.items() if left <= target.leak_share]
    if len(leaks) < len(candidates):
        roles |= {name: "leak" for name in leaks if name not in config.data.keep}

    rare = {name: rare_levels(frame[name], layout.rows) for name in features("category")}
    encoder = learn_encoder(frame, train, features("number"), rare, config.data.keep)
    _check_size(len(frame), len(encoder.terms), config.read.max_cells)
    history = History(layout.previous, persistent, dataset.target_is_change)
    options = config.study
    return Study(
        layout, plan, encoder, target, history, roles, alone, options.standardize, options.seed
    )


def _is_persistent(y: Matrix, train: Index, previous: Index) -> bool:
    """Whether the previous value predicts the target better than its average does."""
    followers = train[previous[train] >= 0]
    steps = y[followers] - y[previous[followers]]
    return bool(len(steps) and np.mean(steps**2) < y[train].var(axis=0).mean())


def _check_size(rows: int, terms: int, max_cells: int) -> None:
    """A category is one column in the file, and a column for each level in the models."""
    most = max_cells // max(min(rows, MOST_VERDICT_ROWS), rows // WORKING_COPIES)
    if terms > most:
        raise UserError(
            f"With a column for each level of each category, the table has {terms:,} columns, and "
            f"the limit for {rows:,} rows is {most:,}. Use fewer rows, --drop the largest "
            "categories, or raise the limit with --set read.max_cells=N."
        )


def _without_variation(
    layout: Layout, train: Index, numbers: list[str], categories: list[str]
) -> dict[str, str]:
    roles = {}
    for span, block in number_blocks(layout.frame, numbers):
        values = block[train]
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        # Values that differ only in their last digits are one number, rounded differently.
        for at in np.flatnonzero(~(high - low > 1e-14 * np.abs(high))):
            roles[numbers[span.start + at]] = "empty" if np.isnan(low[at]) else "constant"
    for name in categories:
        codes = layout.frame[name].cat.codes.to_numpy()[train]
        if codes.min() == codes.max():
            roles[name] = "empty" if codes[0] < 0 else "constant"
    return roles
