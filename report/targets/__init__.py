"""The kinds of target. A module here that defines a `Target` is found by itself."""

import pandas as pd

from report.discovery import subclasses_in
from report.errors import UserError, unknown
from report.linear.arrays import Vector
from report.targets.base import History, Target

__all__ = ["History", "Target", "read_target"]


def read_target(column: pd.Series, weights: Vector, task: str | None) -> Target:
    """As the kind that `task` names, or else as the first kind that suits the column."""
    found: dict[str, type[Target]] = subclasses_in(__name__, Target)
    kinds = {kind.task: kind for kind in found.values()}
    if task is not None and task not in kinds:
        raise unknown("task", task, kinds)
    if column.dtype.kind == "M":
        raise UserError(f"The target {column.name!r} holds dates. Choose numbers or classes.")
    if (distinct := column.nunique()) < 2:
        state = "has the same value in every row" if distinct else "is empty"
        raise UserError(f"The target {column.name!r} {state}, so there is nothing to explain.")
    by_default = (kind for kind in kinds.values() if kind.suits(column, distinct))
    return (kinds[task] if task else next(by_default)).read(column, weights)
