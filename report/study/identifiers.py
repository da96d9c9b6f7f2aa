"""Finds row numbers, identifiers and free text: columns that name rows and measure nothing."""

import re

import numpy as np
import pandas as pd

from report import column_names

FEWEST_VALUES = 12
"""Fewer different values than this may be all different by chance."""
MANY_IDS = 30
"""An id that repeats is known by its name, and by having more values than a category would."""
NEARLY_UNIQUE = 0.95
MOST_LABELS = 20
"""Beyond this many, labels that are mostly different are free text."""


def find_labels(frame: pd.DataFrame, names: list[str], kinds: dict[str, str]) -> dict[str, str]:
    """Each such column's role: `identifier` or `text`."""
    numbers = [name for name in names if kinds[name] == "number"]
    head = frame.iloc[:200][numbers].to_numpy()
    whole = np.array(numbers)[(np.isnan(head) | (head == np.round(head))).all(axis=0)].tolist()
    labels = {name: "identifier" for name in whole if _numbers_rows(frame[name])}
    for name in (name for name in names if kinds[name] == "category"):
        distinct, filled = frame[name].nunique(), frame[name].count()
        named = column_names.IDENTIFIER.search(name)
        if distinct == filled >= FEWEST_VALUES or (named and distinct >= MANY_IDS):
            labels[name] = "identifier"
        elif distinct > max(MOST_LABELS, filled / 2):
            labels[name] = "text"
    return labels


def repeats(column: pd.Series) -> bool:
    """An identifier that repeats marks entities, whose rows must not be split up."""
    return column.nunique() < NEARLY_UNIQUE * column.count()


def _numbers_rows(column: pd.Series) -> bool:
    values = column.dropna().to_numpy()
    distinct = len(pd.unique(values))
    if distinct < FEWEST_VALUES or (values != np.round(values)).any():
        return False
    named = column_names.IDENTIFIER.search(str(column.name))
    if distinct < NEARLY_UNIQUE * len(values):
        # "Index", "key" and "no" also name measurements, which repeat; an id may repeat too.
        return bool(named and re.search("(?i)id|번호", named[0]) and distinct >= MANY_IDS)
    if named:
        return True
    if values.min() >= 1800 and values.max() <= 2200:
        return False  # years
    steps = np.diff(values)
    counts_up = (steps > 0).all() and np.median(steps) == 1
    return bool(counts_up or np.ptp(values) == len(values) - 1 == distinct - 1)
