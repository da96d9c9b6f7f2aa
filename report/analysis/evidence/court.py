"""Sets up the trials: one model of an outcome, and what it shows about dependence among rows."""

import numpy as np
from scipy.special import chdtrc

from report.analysis.dependence import dependence
from report.analysis.evidence.columns import build_pool
from report.analysis.evidence.controls import Controls
from report.analysis.evidence.interactions import choose_factors, promising_pairs
from report.analysis.evidence.pool import OUTCOME, Kind, Pool
from report.analysis.evidence.trial import LINE, Court
from report.linear.solvers import Array
from report.study.layout import lag_correlation
from report.study.study import Study


def convene(study: Study, rows: Array, outcome: int, returns: bool) -> Court:
    """For one column of `Study.y`."""
    layout = study.layout
    model = _model(build_pool(study, rows, outcome, lagged=False))
    if not returns and _needs_lags(study, model):
        model = _model(build_pool(study, rows, outcome, lagged=True))
    pool, residuals = model.pool, model.residuals(model.pool.values[OUTCOME])[0]
    factors = choose_factors(pool, residuals, screen(model, len(study.groups)))
    if len(pairs := promising_pairs(pool, factors, residuals)):
        model = _model(pool.with_products(pairs))

    # Neighbours in an undated file are often alike too, unless it is just sorted by the target.
    in_file_order = (
        not layout.classes
        and not layout.ordered
        and lag_correlation(residuals) > 3 / np.sqrt(pool.n)
        and abs(np.corrcoef(np.argsort(layout.y[rows]), np.arange(len(rows)))[0, 1]) < 0.8
    )
    among = dependence(layout, study.plan.units, pool.rows, bool(in_file_order), absorbed=True)
    return Court(model.pool, among, model.columns, factors)


def screen(controls: Controls, groups: int) -> Array:
    """Each group's textbook p-value given the controls, from its columns taken one at a time."""
    pool, owner = controls.pool, controls.pool.owners[:, 0]
    statistics = controls.statistics(OUTCOME)[0]
    if len(controls.columns):
        statistics[controls.columns] = controls.losses(OUTCOME)[0]
    main = (pool.kind == Kind.MAIN) & (owner >= 0)
    widths = np.maximum(np.bincount(owner[main], minlength=groups), 1)
    p = chdtrc(widths, np.bincount(owner[main], statistics[main], groups)) / LINE
    for kinds, rivals in [([Kind.REST, Kind.BEND, Kind.CURVE], 25), ([Kind.PRODUCT], 10 * groups)]:
        shaped = np.isin(pool.kind, kinds) & (owner >= 0)
        alone = chdtrc(1, statistics[shaped]) * rivals
        for owners in pool.owners[shaped].T:
            np.minimum.at(p, owners[owners >= 0], alone[owners >= 0])
    return np.asarray(np.minimum(p, 1))


def _model(pool: Pool) -> Controls:
    """Every feature's straight line, if there are rows enough; then whatever else clearly helps."""
    lines, given = pool.of_kind(Kind.MAIN, Kind.REST), pool.of_kind(Kind.GIVEN, Kind.CALENDAR)
    roomy = len(lines) <= pool.n / 2
    model = Controls(pool, np.append(given, lines) if roomy else given)
    model.extend(OUTCOME, pool.kind != Kind.OUTCOME, 80 if roomy else 200, 0 if roomy else 8)
    return model


def _needs_lags(study: Study, model: Controls) -> bool:
    """Whether rows echo the row before. Unless that is allowed for, any two trends agree."""
    pool = model.pool
    place = np.full(len(study.y) + 1, -1)
    place[pool.rows] = np.arange(pool.n)
    before = place[study.layout.previous[pool.rows]]
    if (pairs := np.sum(before >= 0)) < 10:
        return False

    def echo(values: Array) -> float:
        now, then = values[0, before >= 0], values[0, before[before >= 0]]
        return float(now @ then / max(now @ now, 1e-300))

    y = pool.values[OUTCOME]
    # With few rows for each control, the fit itself can flatten a slow series' residuals.
    crowded = pool.n < 10 * len(model.columns)
    return echo(model.residuals(y)) > max(2 / np.sqrt(pairs), 0.1) or (crowded and echo(y) > 0.8)
