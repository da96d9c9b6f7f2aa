"""Least squares, or a logistic fit, on every feature."""

import numpy as np

from report.linear.squares import inflation
from report.methods.base import Method, Outcome, Setting
from report.methods.exhibits import ranked_bars
from report.results.exhibits import Exhibit, Table, rounded
from report.study.models import LinearModel
from report.study.sample import Sample


class Full(Method):
    position = 1

    def select(self, sample: Sample, grid: list[Setting]) -> list[LinearModel]:
        return [sample.fit()]

    def explain(self, outcome: Outcome) -> list[Exhibit]:
        sample, strength = outcome.sample, outcome.selection.strength
        # The largest over a category's levels and over the classes.
        by_term = np.abs(sample.problem.correlations())
        correlation = np.maximum.reduceat(by_term.max(axis=1), sample.encoder.starts)
        importance = ranked_bars(
            "importance",
            sample.features,
            {"importance": strength / (strength.sum() or 1), "correlation": correlation},
            {"most_correlated": sample.features[correlation.argmax()]},
        )
        return [_coefficients(sample, outcome.selection), importance]


def _coefficients(sample: Sample, model: LinearModel) -> Table:
    """In the data's own units, with textbook 95% intervals. With 3+ classes, a row for each."""
    from scipy.special import stdtrit

    errors, freedom = sample.problem.standard_errors(model.coef)
    errors = np.where(np.isfinite(errors) & (errors > 0) & (not model.l2), errors, np.nan)
    unit = sample.target.scale / sample.scaling.spread[:, None]
    slopes, margin = model.coef[1:] * unit, errors * unit * stdtrit(freedom, 0.975)
    vif = inflation(sample.problem.x, sample.n)
    z = model.coef[1:] / errors
    columns = {
        "coefficient": slopes,
        "low": slopes - margin,
        "high": slopes + margin,
        "z": z,
        "vif": np.broadcast_to(vif[:, None], z.shape),
    }
    labels = sample.encoder.term_names
    if z.shape[1] > 1:
        labels = [f"{term} → {name}" for term in labels for name in sample.classes]
    order = np.lexsort((-np.abs(model.coef[1:]).ravel(), -np.nan_to_num(np.abs(z)).ravel()))
    return Table(
        key="coefficients",
        facts={
            "clear": int(np.sum(np.abs(slopes) > margin)),
            "total": z.size,
            "undetermined": int(np.isnan(z).sum()),
            "high_vif": int(np.sum(vif > 10)),
        },
        labels=[labels[at] for at in order],
        columns={key: [*rounded(values.ravel()[order])] for key, values in columns.items()},
    )
