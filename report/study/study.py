"""The study: a table with its rows split and its features encoded, ready for the methods."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from report.config import Config
from report.dataset import Dataset
from report.errors import UserError
from report.linear.solvers import Array
from report.study.encoding import Encoder, learn_encoder, number_blocks
from report.study.giveaways import unexplained_alone
from report.study.layout import Layout, lay_out
from report.study.models import Selection, predictions
from report.study.naming import rare_levels
from report.study.overlap import find_groups
from report.study.splits import Plan, plan_splits

# The share of the target's variance that a column leaves when it gives the target away.
LEAK = {"regression": 0.001, "classification": 0.01}
MOST_CELLS_KEPT = 20_000_000
WORKING_ROWS, WORKING_COPIES = 100_000, 5
"""The verdict and the forest work on about this many rows, and hold about five copies of them."""


@dataclass(frozen=True)
class Study:
    layout: Layout
    plan: Plan
    encoder: Encoder
    y: Array
    """Every row's target: one standardised column, or 0/1 columns (one, for two classes)."""
    y_center: float
    y_scale: float
    roles: dict[str, str]
    alone: dict[str, float]
    """The share of the target's variance that each candidate leaves by itself."""
    persistent: bool
    """Whether the previous value predicts the target better than its average does."""
    standardize: bool
    seed: int

    @property
    def task(self) -> str:
        return _task(self.layout)

    def encoded(self, rows: Array) -> Array:
        """These rows of the frame, as terms and then marks for gaps."""
        if self._matrix is None:
            return self.encoder.transform(self.layout.frame.iloc[rows])
        return np.asarray(self._matrix[rows])

    def predict(self, selection: Selection, matrix: Array) -> Array:
        return predictions(selection, matrix, self.y.shape[1], bool(self.layout.classes))

    def terms(self, rows: Array) -> Array:
        return self.encoded(rows)[:, : len(self.encoder.terms)]

    @cached_property
    def _matrix(self) -> Array | None:
        """Encoded once, unless a second copy of the table would be a burden."""
        frame = self.layout.frame
        small = len(frame) * len(self.encoder.terms) <= MOST_CELLS_KEPT
        return np.ascontiguousarray(self.encoder.transform(frame)) if small else None

    @cached_property
    def train(self) -> Array:
        return self.plan.rows(self.plan.train)

    @cached_property
    def glimpse(self) -> Array:
        """The terms of at most 5,000 training rows, which is plenty to see how features relate."""
        return self.terms(thin(self.train, 5000))

    @cached_property
    def variation(self) -> Array:
        """The glimpse; for a series, its changes, since all things that trend look alike."""
        rows, previous = thin(self.train, 5000), self.layout.previous
        if not self.persistent or self.layout.classes:
            return self.glimpse
        known = previous[rows] >= 0
        changes = self.glimpse[known] - self.terms(previous[rows[known]])
        # Categories seldom change, and are compared as they are.
        changes[:, len(self.encoder.numbers) :] = self.glimpse[known, len(self.encoder.numbers) :]
        return np.asarray(changes)

    @cached_property
    def groups(self) -> list[list[int]]:
        return find_groups(self.encoder, self.variation)


def thin(rows: Array, most: int) -> Array:
    """At most `most` of the rows, in their order; drawn at random, so as to follow no cycle."""
    if len(rows) <= most:
        return rows
    return np.asarray(
        rows[np.sort(np.random.default_rng(0).choice(len(rows), most, replace=False))]
    )


def build_study(dataset: Dataset, config: Config) -> Study:
    """Whatever is learned here about features or the target comes from training rows only."""
    layout = lay_out(dataset, config)
    plan = plan_splits(layout, config.study)
    train, frame = plan.rows(plan.train), layout.frame
    if np.ptp(layout.y[train]) == 0:
        raise UserError(
            f"The target {layout.target!r} has one value in all the training rows. "
            "Use more rows, or a smaller --holdout."
        )
    y, center, scale = _standardised_target(layout, train)
    before = layout.previous[train]
    steps = (y[train] - y[before])[before >= 0]
    persistent = len(steps) > 0 and np.mean(steps**2) < y[train].var(axis=0).mean()

    roles = dict(layout.roles)

    def features(kind: str) -> list[str]:
        return sorted(name for name, at in layout.kinds.items() if at == kind and name not in roles)

    roles |= _without_variation(layout, train, features("number"), features("category"))
    if not (candidates := features("number") + features("category")):
        aside = [f"{name!r} ({role})" for name, role in roles.items() if role != "target"]
        raise UserError(
            f"No column is left to explain {layout.target!r}"
            + (f"; set aside: {', '.join(aside[:8])}. See --keep." if aside else ".")
        )
    alone = unexplained_alone(layout, train, features("number"), features("category"), persistent)
    leaks = [name for name, left in alone.items() if left <= LEAK[_task(layout)]]
    if len(leaks) < len(candidates):
        roles |= {name: "leak" for name in leaks if name not in config.data.keep}

    rare = {name: rare_levels(frame[name], layout.rows) for name in features("category")}
    encoder = learn_encoder(frame, train, features("number"), rare, config.data.keep)
    _check_size(len(frame), len(encoder.terms), config.read.max_cells)
    return Study(
        layout, plan, encoder, y, center, scale, roles, alone,
        bool(persistent), config.study.standardize, config.study.seed,
    )  # fmt: skip


def _check_size(rows: int, terms: int, max_cells: int) -> None:
    """A category is one column in the file, and a column for each level in the models."""
    most = max_cells // max(min(rows, WORKING_ROWS), rows // WORKING_COPIES)
    if terms > most:
        raise UserError(
            f"With a column for each level of each category, the table has {terms:,} columns, and "
            f"the limit for {rows:,} rows is {most:,}. Use fewer rows, --drop the largest "
            "categories, or raise the limit with --set read.max_cells=N."
        )


def _task(layout: Layout) -> str:
    return "classification" if layout.classes else "regression"


def _standardised_target(layout: Layout, train: Array) -> tuple[Array, float, float]:
    if count := len(layout.classes):
        return (layout.y[:, None] == np.arange(count == 2, count)).astype(float), 0, 1
    center = float(layout.y[train].mean())
    size = np.abs(layout.y[train] - center).max()
    scale = float(np.std((layout.y[train] - center) / size) * size)
    return (layout.y[:, None] - center) / scale, center, scale


def _without_variation(
    layout: Layout, train: Array, numbers: list[str], categories: list[str]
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
