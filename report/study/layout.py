"""What each column is for, and how the rows relate: decided before any row is held out."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from report.config import Config
from report.dataset import Dataset, as_years
from report.errors import UserError
from report.linear.arrays import Index
from report.study.identifiers import find_labels, repeats
from report.study.naming import public_names, rare_levels
from report.study.ordering import (
    find_series,
    find_time,
    find_years,
    follows_time,
    looks_like_series,
)
from report.study.people import find_people, holds_people
from report.targets import Target, read_target

FEWEST_ROWS = 12
"""Fewer leave a fold with under two rows once some are held out."""
FEWEST_GROUPS = 15
"""Fewer groups than this are too few to estimate a variance from, or to hold some out."""
LARGEST_GROUP = 0.2
"""A larger share of the rows under one name, such as "guest", would swamp any split by people."""


@dataclass(frozen=True)
class Layout:
    frame: pd.DataFrame
    target: Target
    rows: Index
    """The usable rows, in time order if there is one."""
    kinds: dict[str, str]
    roles: dict[str, str]
    """Columns that are not candidates for features, and why."""
    dated: list[str]
    """Dates that are candidates. `frame` has them as numbers of years."""
    time: str | None
    ordered: bool
    """Whether the rows follow each other in time, with or without a date column."""
    group: str | None
    horizon: int
    labels: list[str]
    """Identifiers that were set aside, one of which may have become the group."""
    people: list[str]
    """Columns that were set aside because people recur in them."""
    few_people: str | None
    """One of them whose people are too few to hold some out. The verdict allows for each."""

    @cached_property
    def moments(self) -> Index:
        """For each of `rows`, a number that rises with time."""
        if self.time is None:
            return np.arange(len(self.rows))
        return pd.factorize(self.frame[self.time].to_numpy()[self.rows])[0]

    @cached_property
    def entities(self) -> Index | None:
        """For each of `rows`, the group or the series that it belongs to."""
        if self.entity is None:
            return None
        codes = pd.factorize(self.frame[self.entity].iloc[self.rows])[0]
        # A row of unknown group stands alone.
        return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)

    @cached_property
    def previous(self) -> Index:
        """For every row of the frame, the latest row whose target was known by then, or -1."""
        previous = np.full(len(self.frame), -1)
        if not self.ordered:
            return previous
        series = np.zeros(len(self.rows), dtype=int) if self.entities is None else self.entities
        order, lag = np.argsort(series, kind="stable"), self.horizon
        later, earlier = order[lag:], order[:-lag]
        follows = (series[later] == series[earlier]) & (self.moments[later] > self.moments[earlier])
        if follows.mean() > 0.5:
            previous[self.rows[later[follows]]] = self.rows[earlier[follows]]
        return previous

    @cached_property
    def entity(self) -> str | None:
        """The column that names a row's group, or its series in a panel."""
        return self.group or self.series or self.few_people

    @cached_property
    def series(self) -> str | None:
        if self.time is None:
            return None
        kinds = {name: kind for name, kind in self.kinds.items() if name != self.target.name}
        return find_series(self.frame, self.rows, self.moments, kinds)


def lay_out(dataset: Dataset, config: Config) -> Layout:
    frame, options = dataset.frame, config.data
    kinds = {
        str(name): {"f": "number", "M": "date"}.get(dtype.kind, "category")
        for name, dtype in frame.dtypes.items()
    }
    roles = _given_roles(config)
    weights = np.ones(len(frame)) if dataset.weights is None else dataset.weights.to_numpy(float)
    target = read_target(frame[options.target], weights, options.task)
    candidates = {name: kinds[name] for name in sorted(kinds) if name not in roles}

    known = ~np.isnan(target.values)
    time = options.time or find_time(frame, candidates, known)
    time = time or find_years(frame, candidates, known, options.keep)
    if time is not None and kinds[time] == "category":
        raise UserError(f"--time needs dates or numbers, and {time!r} holds text.")
    rows = _usable_rows(frame, target, time)

    unclaimed = [name for name in candidates if name not in options.keep and name != time]
    personal = find_people(frame, [name for name in unclaimed if kinds[name] != "date"], kinds)
    people = [name for name in personal if repeats(frame[name])]
    labels = find_labels(frame, unclaimed, kinds) | dict.fromkeys(personal, "identifier")
    identifiers = [name for name in labels if labels[name] == "identifier" and name not in people]
    repeating = (name for name in identifiers if time is None and repeats(frame[name]))
    group = options.group or next(repeating, None)

    dates = [name for name in candidates if kinds[name] == "date" and name != time]
    roles |= {name: "date" for name in dates if time and follows_time(frame[name], frame[time])}
    roles |= labels
    roles |= {name: role for role, name in [("time", time), ("group", group)] if name}
    kinds |= {name: "text" for name in labels if kinds[name] == "category"}

    ordered = time is not None or config.study.split == "time"
    if not ordered and group is None and target.quantity is not None:
        numbers = [name for name in candidates if name not in roles and kinds[name] == "number"]
        ordered = looks_like_series(frame, numbers, target.quantity, rows)
    dated = [name for name in dates if name not in roles]
    kinds |= dict.fromkeys(dated, "number")
    layout = Layout(
        frame=frame.assign(**{name: as_years(frame[name]) for name in dated}) if dated else frame,
        target=_with_public_classes(target, frame, rows, target.name in options.keep),
        rows=rows,
        kinds=kinds,
        roles=roles,
        dated=dated,
        time=time,
        ordered=ordered,
        group=group,
        horizon=dataset.horizon,
        labels=identifiers,
        people=people,
        few_people=None,
    )
    return _with_people_as_groups(layout)


def _given_roles(config: Config) -> dict[str, str]:
    options = config.data
    assert options.target is not None
    roles = dict.fromkeys(options.drop, "dropped")
    given = {"split": config.study.split_column, "group": options.group, "time": options.time}
    for role, name in given.items():
        if name == options.target:
            raise UserError(f"{name!r} cannot be both the target and the {role} column.")
        if name is not None:
            roles[name] = role
    return roles | {options.target: "target"}


def _usable_rows(frame: pd.DataFrame, target: Target, time: str | None) -> Index:
    """Those with a target and, if there is a time, with that too and in its order."""
    rows = np.flatnonzero(~np.isnan(target.values))
    if time is not None:
        rows = frame[time].iloc[rows].dropna().sort_values(kind="stable").index.to_numpy()
    if len(rows) < FEWEST_ROWS:
        raise UserError(
            f"Only {len(rows)} rows have a value for {target.name!r}"
            f"{' and a date' if time else ''}; "
            f"judging a model on unseen rows takes at least {FEWEST_ROWS}."
        )
    return rows


def _with_people_as_groups(layout: Layout) -> Layout:
    """A person's rows belong together, unless the rows are grouped in another way already."""
    if not layout.people or layout.entity:
        return layout
    rows_of = {name: layout.frame[name].iloc[layout.rows].value_counts() for name in layout.people}
    name = max(rows_of, key=lambda name: np.count_nonzero(rows_of[name]))
    if np.count_nonzero(rows_of[name]) < FEWEST_GROUPS or (
        rows_of[name].max() > LARGEST_GROUP * len(layout.rows)
    ):
        return replace(layout, few_people=name)
    return replace(layout, group=name, roles=layout.roles | {name: "group"})


def _with_public_classes(target: Target, frame: pd.DataFrame, rows: Index, kept: bool) -> Target:
    column = frame[target.name]
    hidden = rare_levels(column, rows) if column.dtype.kind == "O" else frozenset()
    if target.labels and not kept and holds_people(column):
        hidden = frozenset(target.labels)
    return replace(target, classes=public_names(target.name, target.labels, hidden, kept))
