"""What each column is for, and how the rows relate: decided before any row is held out."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from report.config import Config
from report.dataset import Dataset
from report.errors import UserError
from report.linear.solvers import Array

FEWEST_ROWS = 12
MOST_CLASSES = 50
ID_NAME = re.compile(
    r"(?i:(^|[^a-z])(id|uuid|key|idx|index|no\.?|row|rownames?|row names)$|^id[^a-z]|^unnamed)"
    r"|[a-z]Id$|^[A-Z]ID$|[a-z]ID$|번호$"
)


@dataclass(frozen=True)
class Layout:
    frame: pd.DataFrame
    target: str
    y: Array
    """For every row of the frame: the target, or its class's number."""
    classes: list[str]
    """Empty for regression."""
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

    @cached_property
    def moments(self) -> Array:
        """For each of `rows`, a number that rises with time."""
        if self.time is None:
            return np.arange(len(self.rows))
        return pd.factorize(self.frame[self.time].to_numpy()[self.rows])[0]

    @cached_property
    def entities(self) -> Array | None:
        """For each of `rows`, the group or the series that it belongs to."""
        name = self.group or self._series_column()
        if name is None:
            return None
        codes = pd.factorize(self.frame[name].iloc[self.rows])[0]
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

    def _series_column(self) -> str | None:
        """In a panel, such as countries by year, the column that tells one date's rows apart."""
        if self.time is None or self.moments[-1] >= len(self.rows) / 2:
            return None
        for name in sorted(self.kinds):
            if name != self.target and (self.kinds[name] == "category" or ID_NAME.search(name)):
                codes, levels = pd.factorize(self.frame[name].iloc[self.rows])
                pairs = pd.unique(self.moments * (len(levels) + 1) + codes)
                if len(pairs) == len(self.rows) and len(levels) <= len(self.rows) / 4:
                    return name
        return None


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
    time = options.time or _find_time(frame, [c for c in candidates if kinds[c] == "date"], known)
    if time is not None and kinds[time] == "category":
        raise UserError(f"--time needs dates or numbers, and {time!r} holds text.")
    labels = _find_labels(frame, [c for c in candidates if c not in options.keep], kinds)
    roles |= {name: "date" for name in candidates if kinds[name] == "date"} | labels
    kinds |= {name: "text" for name in labels if kinds[name] == "category"}
    group = options.group or (None if time else _find_group(frame, labels))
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
    horizon = dataset.quoted.horizon if dataset.quoted else 1
    return Layout(frame, target, y, classes, rows, kinds, roles, time, ordered, group, horizon)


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
    levels = sorted(distinct)
    codes = pd.Index(levels).get_indexer(pd.Index(column))
    names = [f"{level + 0:.15g}" if kind == "number" else level for level in levels]
    return np.where(codes < 0, np.nan, codes), names


def _find_time(frame: pd.DataFrame, dates: list[str], known: Array) -> str | None:
    """The date column that nearly every row has; of several, one that the file is sorted by."""
    columns = [frame.loc[known, name] for name in dates]
    usable = [c for c in columns if c.notna().mean() >= 0.9 and c.nunique() >= FEWEST_ROWS]
    usable.sort(key=lambda c: not (c.is_monotonic_increasing or c.is_monotonic_decreasing))
    return str(usable[0].name) if usable else None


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


def _find_group(frame: pd.DataFrame, labels: dict[str, str]) -> str | None:
    """An identifier that repeats marks entities, whose rows must not be split up."""
    for name, role in labels.items():
        if role == "identifier" and frame[name].nunique() < 0.95 * frame[name].count():
            return name
    return None


def _looks_like_series(frame: pd.DataFrame, numbers: list[str], y: Array, rows: Array) -> bool:
    """Undated rows in which the target and most features drift from one row to the next."""
    steps = np.diff(y[rows])
    sorted_by_target = min((steps > 0).mean(), (steps < 0).mean()) < 0.1
    if not numbers or len(rows) < 50 or sorted_by_target or lag_correlation(y[rows]) < 0.9:
        return False
    features = frame[numbers[:200]].iloc[rows[:5000]].ffill().bfill().to_numpy()
    return bool(np.mean(lag_correlation(features) > 0.8) > 0.5)
