"""Sets up the tests: one model of an outcome, and what it shows about dependence among rows."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc

from report.linear.arrays import Index, Vector
from report.study.dependence import Dependence, dependence
from report.study.ordering import lag_correlation
from report.study.study import Study
from report.verdict.columns import build_design
from report.verdict.controls import Controls
from report.verdict.design import OUTCOME, Design, Kind
from report.verdict.interactions import choose_factors, promising_pairs
from report.verdict.scopes import Scope

LINE, BEND, CURVE, PRODUCT = 0.7, 0.1, 0.1, 0.1
"""How the error rate is shared among the shapes that are tried."""
LONG_SERIES = 30
"""In a shorter panel, lags beside fixed effects are biased (Nickell 1981). The clustered variance
allows for the echo instead."""
SORTED_BY_TARGET = 0.8


@dataclass(frozen=True, eq=False)
class NuisanceModel:
    """What all tests against one outcome, in one scope, share."""

    design: Design
    scope: Scope
    outcome: int
    """The column of `Target.y`."""
    weight: float
    """The outcome's share of the error rate."""
    dependence: Dependence
    always: Index
    """Columns allowed for in every test but their own group's."""
    factors: Index
    """Columns that may be multiplied."""


def fit_nuisance_model(
    study: Study, rows: Index, scope: Scope, outcome: int, weight: float
) -> NuisanceModel:
    model = _model(build_design(study, rows, scope, outcome, lagged=False))
    if _may_have_lags(study, model.design) and _needs_lags(study, model):
        model = _model(build_design(study, rows, scope, outcome, lagged=True))
    design, residuals = model.design, model.residuals(model.design.values[OUTCOME])[0]
    factors = choose_factors(design, residuals, screen(model, len(study.groups)))
    if len(pairs := promising_pairs(design, factors, residuals)):
        model = _model(design.with_products(pairs))
    among = _dependence(study, scope, design.rows, residuals)
    return NuisanceModel(model.design, scope, outcome, weight, among, model.columns, factors)


def screen(controls: Controls, groups: int) -> Vector:
    """Each group's textbook p-value given the controls, from its columns taken one at a time."""
    design, owner = controls.design, controls.design.owners[:, 0]
    statistics = controls.statistics(OUTCOME)[0]
    if len(controls.columns):
        statistics[controls.columns] = controls.losses(OUTCOME)[0]
    main = (design.kind == Kind.MAIN) & (owner >= 0)
    widths = np.maximum(np.bincount(owner[main], minlength=groups), 1)
    p = chdtrc(widths, np.bincount(owner[main], statistics[main], groups)) / LINE
    for kinds, rivals in [([Kind.REST, Kind.BEND, Kind.CURVE], 25), ([Kind.PRODUCT], 10 * groups)]:
        shaped = np.isin(design.kind, kinds) & (owner >= 0)
        alone = chdtrc(1, statistics[shaped]) * rivals
        for owners in design.owners[shaped].T:
            np.minimum.at(p, owners[owners >= 0], alone[owners >= 0])
    return np.asarray(np.minimum(p, 1))


def _model(design: Design) -> Controls:
    """Every feature's straight line, if there are rows enough; then whatever else clearly helps."""
    lines, given = design.of_kind(Kind.MAIN, Kind.REST), design.of_kind(Kind.GIVEN, Kind.CALENDAR)
    model = Controls(design, given if design.wide else np.append(given, lines))
    most, patience = (200, 8) if design.wide else (80, 0)
    model.extend(OUTCOME, design.kind != Kind.OUTCOME, most, patience)
    return model


def _dependence(study: Study, scope: Scope, rows: Index, residuals: Vector) -> Dependence:
    layout, in_file_order = study.layout, _neighbours_are_alike(study, rows, residuals)
    found = dependence(layout, study.plan.units, rows, in_file_order, absorbed=True)
    if scope.clusters is None or scope.column is not None:
        return found
    unnamed = np.unique(scope.clusters[rows], return_inverse=True)[1]
    return replace(found, clusterings=[*found.clusterings, unnamed])


def _neighbours_are_alike(study: Study, rows: Index, residuals: Vector) -> bool:
    """As they often are in an undated file too, unless it is just sorted by the target."""
    if study.target.quantity is None or study.layout.ordered:
        return False
    if lag_correlation(residuals) <= 3 / np.sqrt(len(rows)):
        return False
    order = np.corrcoef(np.argsort(study.target.values[rows]), np.arange(len(rows)))[0, 1]
    return bool(abs(order) < SORTED_BY_TARGET)


def _may_have_lags(study: Study, design: Design) -> bool:
    clusters = design.absorbed.partitions[:1]
    short = any(design.n < LONG_SERIES * len(partition.sizes) for partition in clusters)
    return not study.history.of_changes and not short


def _needs_lags(study: Study, model: Controls) -> bool:
    """Whether rows echo the row before. Unless that is allowed for, any two trends agree."""
    design = model.design
    place = np.full(len(study.target.y) + 1, -1)
    place[design.rows] = np.arange(design.n)
    before = place[study.layout.previous[design.rows]]
    if (pairs := np.sum(before >= 0)) < 10:
        return False

    def echo(values: Vector) -> float:
        now, then = values[0, before >= 0], values[0, before[before >= 0]]
        return float(now @ then / max(now @ now, 1e-300))

    y = design.values[OUTCOME]
    # With few rows for each control, the fit itself can flatten a slow series' residuals.
    crowded = design.n < 10 * len(model.columns)
    return echo(model.residuals(y)) > max(2 / np.sqrt(pairs), 0.1) or (crowded and echo(y) > 0.8)
