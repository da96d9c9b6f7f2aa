"""Sets up the trials: one model of the outcome, and what it shows about dependence among rows."""

import numpy as np
from scipy.special import chdtrc

from report.analysis.dependence import dependence
from report.analysis.evidence.controls import Controls
from report.analysis.evidence.interactions import choose_factors, promising_pairs
from report.analysis.evidence.pool import Kind, Pool, build_pool
from report.analysis.evidence.trial import Court
from report.linear.solvers import Array
from report.study.layout import lag_correlation
from report.study.study import Study, thin

MOST_ROWS = 50_000


def convene(study: Study, returns: bool) -> tuple[Court, Array]:
    """The court, and for each group a rough p-value that tells which deserve a trial."""
    layout, rows = study.layout, thin(study.layout.rows, MOST_ROWS)
    pool = build_pool(study, rows, lagged=False)
    model = _model(pool, _linear(pool))
    residuals = model.residuals(pool.values[pool.outcomes])
    if not returns and _needs_lags(study, rows, residuals):
        pool = build_pool(study, rows, lagged=True)
        model = _model(pool, _linear(pool))
        residuals = model.residuals(pool.values[pool.outcomes])

    factors = choose_factors(pool, residuals, screen(model, len(study.groups)))
    pool = pool.with_products(promising_pairs(pool, factors, residuals))
    model = _model(pool, _linear(pool))

    # Neighbours in an undated file are often alike too, unless it is just sorted by the target.
    in_file_order = (
        not layout.classes
        and not layout.ordered
        and lag_correlation(residuals[0]) > 3 / np.sqrt(pool.n)
        and abs(np.corrcoef(np.argsort(layout.y[rows]), np.arange(len(rows)))[0, 1]) < 0.8
    )
    among = dependence(layout, study.plan.units, pool.rows, bool(in_file_order))
    return Court(pool, among, model.columns, factors), screen(model, len(study.groups))


def screen(controls: Controls, groups: int) -> Array:
    """Each group's textbook p-value given the controls, from its columns taken one at a time."""
    pool = controls.pool
    statistics = controls.statistics(pool.outcomes)
    if len(controls.columns):
        statistics[:, controls.columns] = controls.losses(pool.outcomes)
    tests, owner = len(statistics), pool.owners[:, 0]

    main = (pool.kind == Kind.MAIN) & (owner >= 0)
    widths = np.maximum(np.bincount(owner[main], minlength=groups), 1)
    together = np.bincount(owner[main], statistics[:, main].mean(axis=0), groups)
    strongest = np.bincount(owner[main], statistics[:, main].max(axis=0), groups)
    p = np.minimum(chdtrc(widths, together), chdtrc(widths, strongest) * tests) / 0.7

    for kinds, rivals in [([Kind.REST, Kind.BEND, Kind.CURVE], 25), ([Kind.PRODUCT], 10 * groups)]:
        shaped = np.isin(pool.kind, kinds) & (owner >= 0)
        alone = chdtrc(1, statistics[:, shaped].max(axis=0)) * tests * rivals
        for owners in pool.owners[shaped].T:
            np.minimum.at(p, owners[owners >= 0], alone[owners >= 0])
    return np.asarray(np.minimum(p, 1))


def _linear(pool: Pool) -> Array:
    """Every feature's straight line, if there are rows enough to allow for them all."""
    lines = pool.of_kind(Kind.MAIN, Kind.REST)
    return np.concatenate(
        [pool.of_kind(Kind.PAST), lines[: len(lines) * (len(lines) <= pool.n / 2)]]
    )


def _model(pool: Pool, always: Array) -> Controls:
    model = Controls(pool, always)
    few = len(always) > len(pool.of_kind(Kind.PAST))
    model.extend(pool.outcomes, pool.kind != Kind.OUTCOME, 80 if few else 200, 0 if few else 8)
    return model


def _needs_lags(study: Study, rows: Array, residuals: Array) -> bool:
    """Whether rows echo the row before. Unless that is allowed for, any two trends agree."""
    place = np.full(len(study.y) + 1, -1)
    place[rows] = np.arange(len(rows))
    before = place[study.layout.previous[rows]]
    if np.sum(study.layout.previous[rows] >= 0) < 10:
        return False

    def echo(values: Array) -> float:
        now, then = values[:, before >= 0], values[:, before[before >= 0]]
        return float(np.vdot(now, then) / max(np.vdot(now, now), 1e-300))

    y = study.y[rows].T - study.y[rows].mean(axis=0)[:, None]
    return echo(residuals) > max(2 / np.sqrt(np.sum(before >= 0) + 1), 0.1) or echo(y) > 0.8
