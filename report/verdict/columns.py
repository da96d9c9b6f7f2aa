"""Builds the design matrix: the outcome, each group's lines and curves, and their context."""

from typing import NamedTuple

import numpy as np

from report.linear.arrays import Array
from report.study.encoding import OTHER, level_codes
from report.study.study import Study
from report.verdict import context
from report.verdict.basis import ALL_CURVES, TESTED_CURVES, curves, group_lines, unit_rows
from report.verdict.design import Design, Kind
from report.verdict.repairs import filled_terms, without_slips
from report.verdict.scopes import Scope

MOST_CELLS = 40_000_000
SWEPT_AWAY = 1e-6
"""What is left of a column that the absorbed levels explain, when their means have settled."""
CURVE_KINDS = [Kind.BEND] + [Kind.CURVE] * (TESTED_CURVES - 1) + [Kind.DETAIL] * ALL_CURVES


class Block(NamedTuple):
    values: Array
    kind: Kind
    group: int = -1


def build_design(study: Study, rows: Array, scope: Scope, outcome: int, lagged: bool) -> Design:
    """With `lagged`, every column comes with its value one row earlier."""
    previous, y = study.layout.previous, study.target.explained(outcome).copy()
    if lagged:
        rows = rows[previous[rows] >= 0]
    needed = np.union1d(rows, previous[rows]) if lagged else rows
    if study.target.quantity is not None:
        y[needed] = without_slips(y[needed])
    variance = y[rows].var()
    terms, gaps = filled_terms(study, needed)
    terms = unit_rows(terms)

    blocks = [Block(unit_rows(y[needed][None]), Kind.OUTCOME)]
    blocks += _features(study, needed, terms, gaps)
    count = sum(len(block.values) for block in blocks)
    if lagged:
        now, before = (np.searchsorted(needed, at) for at in (rows, previous[rows]))
        blocks, terms = _with_past(blocks, now, before), terms[:, now]
    blocks += _context(study, rows, scope, y, lagged)

    widths = [len(block.values) for block in blocks]
    groups = np.repeat([block.group for block in blocks], widths)
    earlier = np.full(len(groups), -1)
    if lagged:
        earlier[:count] = count + np.arange(count)
    absorbed, values = scope.absorbed(rows), np.vstack([block.values for block in blocks])
    left = absorbed.swept(y[rows][None]).var()
    return Design(
        rows=rows,
        label=study.target.outcome(outcome),
        logistic=study.target.outcome(outcome) is not None and scope.name == "rows",
        absorbed=absorbed,
        clusters=scope.open_clusters(rows),
        portion=float(left / variance) if variance else 1,
        unit=float(np.sqrt(left * len(rows)) * study.target.scale),
        mean=float(y[rows].mean() * study.target.scale + study.target.center),
        terms=terms,
        values=unit_rows(absorbed.swept(values), SWEPT_AWAY) if absorbed.partitions else values,
        raw=values,
        kind=np.repeat([block.kind for block in blocks], widths),
        owners=np.c_[groups, np.full(len(groups), -1)],
        earlier=earlier,
    )


def _with_past(blocks: list[Block], now: Array, before: Array) -> list[Block]:
    """The blocks at the rows `now`, and then at the rows `before`, where they are no group's."""
    present = [block._replace(values=unit_rows(block.values[:, now])) for block in blocks]
    past = []
    for values, kind, _ in blocks:
        # What never changes has no past to allow for.
        changes = (values[:, now] != values[:, before]).any(axis=1)
        kind = Kind.GIVEN if kind == Kind.OUTCOME else kind
        past.append(Block(unit_rows(values[:, before] * changes[:, None]), kind))
    return present + past


def _context(study: Study, rows: Array, scope: Scope, y: Array, lagged: bool) -> list[Block]:
    layout, previous = study.layout, study.layout.previous
    given = [context.fixed_effects(layout, rows)]
    if lagged:
        given += [np.linspace(-1, 1, len(rows))[None], context.longer_past(y, previous, rows)]
    moves = y[rows] - y[previous[rows]] if lagged else y[rows]
    dates = np.vstack([np.empty((0, len(rows))), *context.calendar(layout, rows, moves).values()])
    return [Block(unit_rows(np.vstack(given)), Kind.GIVEN), Block(dates, Kind.CALENDAR)]


def _features(study: Study, rows: Array, terms: Array, gaps: dict[int, Array]) -> list[Block]:
    encoder, groups, n = study.encoder, study.groups, len(rows)
    blocks, room = [], n // 2 - len(terms) - len(gaps) - 40
    for number, group in enumerate(groups):
        main, rest = group_lines(encoder, terms, group, 100 if len(terms) < n / 2 else 2)
        blocks += [Block(main, Kind.MAIN, number), Block(rest, Kind.REST, number)]
        # Being blank can matter too, as can the levels that the models pool as one.
        extras = [gaps[feature][None] for feature in group if feature in gaps][:1]
        for name in (encoder.features[feature] for feature in group):
            if OTHER in encoder.levels.get(name, ()):
                extras.append(_pooled_levels(study, name, rows)[: max(0, min(room, 1000))])
                room -= len(extras[-1])
        blocks += [Block(unit_rows(extra.astype(float)), Kind.REST, number) for extra in extras]

    numeric = [at for at, group in enumerate(groups) if group[0] < len(encoder.numbers)]
    count = ALL_CURVES if n >= 200 and len(groups) <= 200 else TESTED_CURVES
    if n < 50 or len(numeric) * n * count > MOST_CELLS:
        count = 1
    shapes = curves(terms[[groups[at][0] for at in numeric]], count)
    present = np.argwhere(shapes.any(axis=2)).tolist()
    return blocks + [Block(shapes[i, k : k + 1], CURVE_KINDS[k], numeric[i]) for i, k in present]


def _pooled_levels(study: Study, name: str, rows: Array) -> Array:
    """A row for each level of two or more rows that has no term of its own, commonest first."""
    column, levels = study.layout.frame[name].iloc[rows], study.encoder.levels[name]
    codes = np.where(level_codes(column, levels) == levels.index(OTHER), column.cat.codes, -1)
    counts = np.bincount(codes[codes >= 0])
    common = np.argsort(-counts, kind="stable")[: min(np.sum(counts > 1), MOST_CELLS // len(rows))]
    return np.asarray(codes == common[:, None])
