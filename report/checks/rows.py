"""Checks on the rows: their order, their number, and their classes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from report.linear.arrays import Vector
from report.results.record import Facts
from report.results.verdict import Finding
from report.study.caps import PREVIEW_ROWS, subsample
from report.study.study import Study
from report.targets.base import steps_of

FEW_ROWS = 60
RARE_CLASS = 20


def shuffled_time(study: Study) -> Iterator[Finding]:
    """Rows in time order were mixed, so that models are scored on days between those they saw."""
    layout, plan = study.layout, study.plan
    if not layout.ordered:
        return
    held = np.isin(layout.rows, plan.test)
    marked_early = plan.kind == "column" and held.any() and not held[held.argmax() :].all()
    if not plan.forward or marked_early:
        columns = [layout.time] if layout.time else []
        yield Finding(code="shuffled_time", severity="warning", columns=columns)


def trending(study: Study) -> Iterator[Finding]:
    """The target is a slowly moving level, which any other level will seem to explain."""
    rows = subsample(study.train, PREVIEW_ROWS)
    rows = rows[study.layout.previous[rows] >= 0]
    if study.target.quantity is None or len(rows) < 10:
        return
    now, before = (
        np.c_[study.target.y[at], study.terms(at)[:, : len(study.encoder.numbers)]]
        for at in (rows, study.layout.previous[rows])
    )
    echo = 1 - np.mean((now - before) ** 2, axis=0) / np.maximum(2 * now.var(axis=0), 1e-300)
    slow = [study.encoder.numbers[at] for at in np.flatnonzero(echo[1:] > 0.9)]
    if echo[0] > 0.9 and slow:
        facts = {"autocorrelation": float(echo[0])}
        yield Finding(code="trending", severity="warning", columns=slow, facts={**facts})


def outliers(study: Study) -> Iterator[Finding]:
    """Values of the target so extreme that they outweigh all the others, and may be slips."""
    rows = study.layout.rows
    if study.target.quantity is not None:
        y = study.target.y[rows, 0]
        cut = winsorised(y)
        if cut.var() < 0.7 * y.var():
            facts: Facts = {
                "rows": int(np.sum(cut != y)),
                "row": int(rows[np.abs(y - cut).argmax()]) + 1,
            }
            yield Finding(
                code="outliers", severity="warning", columns=[study.target.name], facts=facts
            )


def few_rows(study: Study) -> Iterator[Finding]:
    rows, terms = len(study.layout.rows), len(study.encoder.terms)
    if rows < FEW_ROWS or len(study.train) <= terms:
        yield Finding(
            code="few_rows",
            severity="warning",
            facts={
                "rows": rows,
                "test_rows": len(study.plan.test),
                "features": len(study.encoder.features),
                "wide": len(study.train) <= terms,
            },
        )


def rare_classes(study: Study) -> Iterator[Finding]:
    if classes := study.target.classes:
        counts = np.bincount(
            study.target.values[study.layout.rows].astype(int), minlength=len(classes)
        )
        rare = [at for at in np.argsort(counts, kind="stable") if counts[at] < RARE_CLASS]
        if rare:
            yield Finding(
                code="rare_class",
                # With two other classes to tell apart, the answer stands without the rare ones.
                severity="note" if len(classes) - len(rare) >= 2 else "warning",
                columns=[study.target.name],
                facts={"classes": [classes[at] for at in rare], "fewest": int(counts[rare[0]])},
            )


def few_values(study: Study) -> Iterator[Finding]:
    """A target of a few whole numbers was treated as a quantity, but may be codes for classes."""
    values = pd.unique(study.target.values[study.layout.rows])
    name, quantity = study.target.name, study.target.quantity
    if quantity is not None and (steps := steps_of(study.layout.frame[name])):
        yield Finding(code="rating", severity="note", columns=[name], facts={"steps": steps})
    elif quantity is not None and 2 < len(values) <= 10 and (values % 1 == 0).all():
        yield Finding(
            code="few_values",
            severity="note",
            columns=[study.target.name],
            facts={"values": len(values)},
        )


def arrangement(study: Study) -> Iterator[Finding]:
    """How rows were kept together, where that is not plain from the options."""
    layout, units = study.layout, study.plan.units[study.layout.rows]
    if layout.ordered and layout.time is None and study.plan.forward:
        yield Finding(code="undated_series", severity="note")
    if layout.group is not None and layout.entities is not None:
        held = np.isin(layout.rows, study.plan.test)
        if shared := len(np.intersect1d(layout.entities[held], layout.entities[~held])):
            yield Finding(
                code="shared_groups",
                severity="note",
                columns=[layout.group],
                facts={"groups": shared},
            )
    elif layout.time is None and (copies := len(units) - int(units.max()) - 1):
        yield Finding(code="duplicate_rows", severity="note", facts={"rows": copies})


def winsorised(y: Vector) -> Vector:
    """Values are cut off a whole range beyond the range of the middle 98%, which for a bell curve
    is seven standard deviations out."""
    ordered, tail = np.sort(y), max(1, len(y) // 100)
    low, high = ordered[tail], ordered[-1 - tail]
    return y if low == high else np.asarray(np.clip(y, 2 * low - high, 2 * high - low))
