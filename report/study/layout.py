"""What each column is for, and how the rows relate: decided before any row is held out."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from report.config import Config
from report.dataset import Dataset
from report.errors import UserError
from report.labels import alphabetical
from report.linear.solvers import Array
from report.study.naming import public_names, rare_levels
from report.study.people import find_people, holds_people

FEWEST_ROWS = 12
MOST_CLASSES = 50
FEWEST_GROUPS = 15
"""Fewer groups than this are too few to estimate a variance from, or to hold some out."""
LARGEST_GROUP = 0.2
"""A larger share of the rows under one name, such as "guest", would swamp any split by people."""
BIRTH_NAME = re.compile(r"(?i)birth|born|\bdob\b|생년|생일")
YEAR_NAME = re.compile(r"(?i)year|yr|jahr|año|année|년|년도|연도")
ID_NAME = re.compile(
    r"(?i:(^|[^a-z])(id|uuid|key|no\.?)$|^id[^a-z]|^unnamed"
    r"|^(row\W?_?)?(row|idx|index|num)$|^row.?names?$)"
    r"|[a-z]Id$|^[A-Z]ID$|[a-z]ID$|번호$"
)


@dataclass(frozen=True)
class Layout:
    frame: pd.DataFrame
    target: str
    y: Array
    """For every row of the frame: the target, or its class's number."""
    classes: list[str]
    """What a report may call each class. Empty for regression."""
    class_labels: list[str]
    """The classes as the table spells them."""
    rows: Array
    """The usable rows, in time order if there is one."""
    kinds: dict[str, str]
    roles: dict[str, str]
    """Columns that are not candidates for features, and why."""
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
    def moments(self) -> Array:
        """For each of `rows`, a number that rises with time."""
        if self.time is None:
            return np.arange(len(self.rows))
        return pd.factorize(self.frame[self.time].to_numpy()[self.rows])[0]

    @cached_property
    def entities(self) -> Array | None:
        """For each of `rows`, the group or the series that it belongs to."""
        if self.entity is None:
            return None
        codes = pd.factorize(self.frame[self.entity].iloc[self.rows])[0]
        # A row of unknown group stands alone.
        return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)

    @cached_property
    def previous(self) -> Array:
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
        kinds = {name: kind for name, kind in self.kinds.items() if name != self.target}
        return _find_series(self.frame, self.rows, self.moments, kinds)


def lay_out(dataset: Dataset, config: Config) -> Layout:
    frame, options = dataset.frame, config.data
    target = options.target
    assert target is not None
    kinds = {
        str(name): {"f": "number", "M": "date"}.get(dtype.kind, "category")
        for name, dtype in frame.dtypes.items()
    }
    roles = dict.fromkeys(options.drop, "dropped")
    for role, name in [
        ("split", config.study.split_column),
        ("group", options.group),
        ("time", options.time),
        ("target", target),
    ]:
        if name == target and role != "target":
            raise UserError(f"{target!r} cannot be both the target and the {role} column.")
        if name is not None:
            roles[name] = role

    y, classes = _read_target(frame[target], kinds[target], options.task)
    known = ~np.isnan(y)
    candidates = sorted(name for name in kinds if name not in roles)
    time = options.time or _find_time(frame, {c: kinds[c] for c in candidates}, known)
    time = time or _find_years(frame, {c: kinds[c] for c in candidates}, known, options.keep)
    if time is not None and kinds[time] == "category":
        raise UserError(f"--time needs dates or numbers, and {time!r} holds text.")
    unclaimed = [name for name in candidates if name not in options.keep and name != time]
    labels = _find_labels(frame, unclaimed, kinds)
    personal = find_people(frame, [name for name in unclaimed if kinds[name] != "date"], kinds)
    people = [name for name in personal if _repeats(frame[name])]
    labels |= dict.fromkeys(personal, "identifier")
    roles |= {name: "date" for name in candidates if kinds[name] == "date"} | labels
    kinds |= {name: "text" for name in labels if kinds[name] == "category"}
    identifiers = [name for name in labels if labels[name] == "identifier" and name not in people]
    group = options.group or (None if time else _find_group(frame, identifiers))
    roles |= {name: role for role, name in [("time", time), ("group", group)] if name}

    rows = np.flatnonzero(known)
    if time is not None:
        moments = frame[time].iloc[rows].dropna().sort_values(kind="stable")
        rows = moments.index.to_numpy()
    if len(rows) < FEWEST_ROWS:
        raise UserError(
            f"Only {len(rows)} rows have a value for {target!r}{' and a date' if time else ''}; "
            f"judging a model on unseen rows takes at least {FEWEST_ROWS}."
        )
    numbers = [name for name in candidates if name not in roles and kinds[name] == "number"]
    ordered = (
        time is not None
        or config.study.split == "time"
        or (not classes and group is None and _looks_like_series(frame, numbers, y, rows))
    )
    layout = Layout(
        frame=frame,
        target=target,
        y=y,
        classes=_public_classes(frame[target], rows, classes, target in options.keep),
        class_labels=classes,
        rows=rows,
        kinds=kinds,
        roles=roles,
        time=time,
        ordered=ordered,
        group=group,
        horizon=dataset.quoted.horizon if dataset.quoted else 1,
        labels=identifiers,
        people=people,
        few_people=None,
    )
    return _with_people_as_groups(layout)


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


def _public_classes(column: pd.Series, rows: Array, classes: list[str], kept: bool) -> list[str]:
    hidden = rare_levels(column, rows) if column.dtype.kind == "O" else frozenset()
    if classes and not kept and holds_people(column):
        hidden = frozenset(classes)
    return public_names(str(column.name), classes, hidden, kept)


def lag_correlation(values: Array) -> Array:
    """Each column's correlation with itself one row earlier, as 1 − ½·Durbin–Watson."""
    with np.errstate(all="ignore"):
        return np.asarray(
            1 - np.mean(np.diff(values, axis=0) ** 2, axis=0) / 2 / values.var(axis=0)
        )


def _read_target(column: pd.Series, kind: str, task: str | None) -> tuple[Array, list[str]]:
    name, distinct = column.name, column.dropna().unique()
    if kind == "date":
        raise UserError(f"The target {name!r} holds dates. Choose numbers or classes.")
    if len(distinct) < 2:
        state = "has the same value in every row" if len(distinct) else "is empty"
        raise UserError(f"The target {name!r} {state}, so there is nothing to explain.")
    if kind != "number" and task == "regression":
        raise UserError(f"The target {name!r} holds text, so it needs --task classification.")
    if kind == "number" and (task == "regression" or (task is None and len(distinct) > 2)):
        return column.to_numpy(), []
    if len(distinct) > min(MOST_CLASSES, max(2, column.count() / 2)):
        raise UserError(
            f"The target {name!r} has {len(distinct):,} different values in {column.count():,} "
            f"rows, too many to treat as classes (at most {MOST_CLASSES}). "
            "If it is a quantity, it must be read as numbers: see `featreport inspect`."
        )
    levels = sorted(distinct) if kind == "number" else sorted(distinct, key=alphabetical)
    codes = pd.Index(levels).get_indexer(pd.Index(column))
    names = [f"{level + 0:.15g}" if kind == "number" else level for level in levels]
    return np.where(codes < 0, np.nan, codes), names


def _find_time(frame: pd.DataFrame, kinds: dict[str, str], known: Array) -> str | None:
    """The date column that nearly every row has; of several, one that the file is sorted by."""
    numbers = [name for name in kinds if kinds[name] == "number"][:200]
    unsorted = []
    for name in (name for name in kinds if kinds[name] == "date" and not BIRTH_NAME.search(name)):
        dates = frame.loc[known, name].dropna()
        if len(dates) < 0.9 * known.sum() or dates.nunique() < FEWEST_ROWS:
            continue
        if dates.is_monotonic_increasing or dates.is_monotonic_decreasing:
            return name
        # A date that a number restates, as age does a birthday, describes a row and orders none.
        days = (dates.iloc[:5000] - dates.min()).dt.days
        others = frame.loc[days.index, numbers]
        with np.errstate(all="ignore"):
            restated = others.loc[:, others.count() > 2].corrwith(days).min() < -0.995
        unsorted += [] if restated else [name]
    return unsorted[0] if unsorted else None


def _find_years(
    frame: pd.DataFrame, kinds: dict[str, str], known: Array, keep: tuple[str, ...]
) -> str | None:
    """A column of years that has one row a year, or one for each series in a panel."""
    rows = np.flatnonzero(known)
    for name in (name for name in kinds if YEAR_NAME.fullmatch(name) and name not in keep):
        years = frame[name].iloc[rows]
        if kinds[name] == "number" and years.between(1800, 2200).all():
            moments = pd.factorize(years)[0]
            panel = _find_series(frame, rows, moments, kinds)
            if moments.max() + 1 >= FEWEST_ROWS and (years.is_unique or panel):
                return name
    return None


def _find_series(
    frame: pd.DataFrame, rows: Array, moments: Array, kinds: dict[str, str]
) -> str | None:
    """In a panel, such as countries by year, the column that tells one date's rows apart."""
    if moments.max() >= len(rows) / 2:
        return None
    for name in sorted(kinds):
        if kinds[name] in ("category", "text") or ID_NAME.search(name):
            codes, levels = pd.factorize(frame[name].iloc[rows])
            pairs = pd.unique(moments * (len(levels) + 1) + codes)
            if len(pairs) == len(rows) and len(levels) <= len(rows) / 2:
                return name
    return None


def _find_labels(frame: pd.DataFrame, names: list[str], kinds: dict[str, str]) -> dict[str, str]:
    """Row numbers, identifiers and free text: columns that name rows and measure nothing."""
    numbers = [name for name in names if kinds[name] == "number"]
    head = frame.iloc[:200][numbers].to_numpy()
    whole = (np.isnan(head) | (head == np.round(head))).all(axis=0)
    labels = {n: "identifier" for n in np.array(numbers)[whole].tolist() if _numbers_rows(frame[n])}
    for name in (name for name in names if kinds[name] == "category"):
        distinct, filled = frame[name].nunique(), frame[name].count()
        if distinct == filled >= FEWEST_ROWS or (ID_NAME.search(name) and distinct >= 30):
            labels[name] = "identifier"
        elif distinct > max(20, filled / 2):
            labels[name] = "text"
    return labels


def _numbers_rows(column: pd.Series) -> bool:
    values = column.dropna().to_numpy()
    distinct = len(pd.unique(values))
    if distinct < FEWEST_ROWS or (values != np.round(values)).any():
        return False
    named = ID_NAME.search(str(column.name))
    if distinct < 0.95 * len(values):
        # "Index", "key" and "no" also name measurements, which repeat; an id may repeat too.
        return bool(named and re.search("id|번호", named[0], re.IGNORECASE) and distinct >= 30)
    if named:
        return True
    if values.min() >= 1800 and values.max() <= 2200:
        return False  # years
    steps = np.diff(values)
    counts_up = (steps > 0).all() and np.median(steps) == 1
    return bool(counts_up or np.ptp(values) == len(values) - 1 == distinct - 1)


def _find_group(frame: pd.DataFrame, identifiers: list[str]) -> str | None:
    """An identifier that repeats marks entities, whose rows must not be split up."""
    return next((name for name in identifiers if _repeats(frame[name])), None)


def _repeats(column: pd.Series) -> bool:
    return column.nunique() < 0.95 * column.count()


def _looks_like_series(frame: pd.DataFrame, numbers: list[str], y: Array, rows: Array) -> bool:
    """Undated rows in which the target drifts from one row to the next, and features do too.
    Only the early rows are looked at, since the late ones would then be the test."""
    rows = rows[: min(5000, len(rows) * 7 // 10)]
    steps, echo = np.diff(y[rows]), lag_correlation(y[rows])
    sorted_by_target = min((steps > 0).mean(), (steps < 0).mean()) < 0.1
    if not numbers or len(rows) < 20 or sorted_by_target or not echo > 0.7:
        return False
    features = frame[numbers[:200]].iloc[rows].ffill().bfill().to_numpy()
    slow = lag_correlation(features) > min(0.8, 1 - 10 / len(rows))
    if len(rows) * (1 - echo) > 25 or not slow.any():  # too lively for a random walk
        return bool(echo > 0.9 and slow.mean() > 0.5)
    # A table that is only sorted by a feature leaves no drift once that feature is allowed for.
    x = features[:, slow][:, :3]
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    x = np.c_[np.ones(len(x)), x, x**2]
    left = y[rows] - x @ np.linalg.lstsq(x, y[rows])[0]
    return bool(lag_correlation(left) > 0.4 or (slow.sum() > 1 and slow.mean() > 0.5))
