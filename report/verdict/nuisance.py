"""Sets up the tests: one model of an outcome, and what it shows about dependence among rows."""

import numpy as np
from scipy.special import chdtrc

from report.linear.arrays import Array
from report.study.dependence import dependence
from report.study.ordering import lag_correlation
from report.study.study import Study
from report.verdict.columns import build_design
from report.verdict.conditional import LINE, NuisanceModel
from report.verdict.controls import Controls
from report.verdict.design import OUTCOME, Design, Kind
from report.verdict.interactions import choose_factors, promising_pairs


def fit_nuisance_model(study: Study, rows: Array, outcome: int) -> NuisanceModel:
    """For one column of `Target.y`."""
    layout = study.layout
    model = _model(build_design(study, rows, outcome, lagged=False))
    if not study.history.of_changes and _needs_lags(study, model):
        model = _model(build_design(study, rows, outcome, lagged=True))
    design, residuals = model.design, model.residuals(model.design.values[OUTCOME])[0]
    factors = choose_factors(design, residuals, screen(model, len(study.groups)))
    if len(pairs := promising_pairs(design, factors, residuals)):
        model = _model(design.with_products(pairs))

    # Neighbours in an undated file are often alike too, unless it is just sorted by the target.
    in_file_order = (
        study.target.quantity is not None
        and not layout.ordered
        and lag_correlation(residuals) > 3 / np.sqrt(design.n)
        and abs(np.corrcoef(np.argsort(study.target.values[rows]), np.arange(len(rows)))[0, 1])
        < 0.8
    )
    among = dependence(layout, study.plan.units, design.rows, bool(in_file_order), absorbed=True)
    return NuisanceModel(model.design, among, model.columns, factors)


def screen(controls: Controls, groups: int) -> Array:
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
    roomy = len(lines) <= design.n / 2
    model = Controls(design, np.append(given, lines) if roomy else given)
    model.extend(OUTCOME, design.kind != Kind.OUTCOME, 80 if roomy else 200, 0 if roomy else 8)
    return model


def _needs_lags(study: Study, model: Controls) -> bool:
    """Whether rows echo the row before. Unless that is allowed for, any two trends agree."""
    design = model.design
    place = np.full(len(study.target.y) + 1, -1)
    place[design.rows] = np.arange(design.n)
    before = place[study.layout.previous[design.rows]]
    if (pairs := np.sum(before >= 0)) < 10:
        return False

    def echo(values: Array) -> float:
        now, then = values[0, before >= 0], values[0, before[before >= 0]]
        return float(now @ then / max(now @ now, 1e-300))

    y = design.values[OUTCOME]
    # With few rows for each control, the fit itself can flatten a slow series' residuals.
    crowded = design.n < 10 * len(model.columns)
    return echo(model.residuals(y)) > max(2 / np.sqrt(pairs), 0.1) or (crowded and echo(y) > 0.8)
