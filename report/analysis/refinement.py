"""Wins back the digits that standardising costs an ill-conditioned least-squares fit."""

import numpy as np

from report.linear.arrays import Array
from report.linear.squares import RANK_CUTOFF
from report.study.models import LinearModel
from report.study.study import Study

MOST_CELLS = 200_000


def own_coefficients(study: Study, model: LinearModel) -> tuple[Array, Array]:
    """Intercepts and slopes in the data's own units.

    Least squares on a small table of plain numbers gets one step of iterative refinement against
    the values as read, with the residuals in extended precision.
    """
    intercepts, slopes = model.in_own_units()
    encoder, rows, terms = study.encoder, study.train, np.flatnonzero(slopes[:, 0])
    plain = (
        len(terms) and terms[-1] < len(encoder.numbers) and not np.isin(terms, encoder.gappy).any()
    )
    # Only then are the fitted values a plain, unweighted line through the values as read.
    least_squares = study.target.reducible and not np.ptp(study.target.weights)
    if not least_squares or model.shrunken or not plain or len(rows) * len(terms) > MOST_CELLS:
        return intercepts, slopes

    names = [encoder.numbers[term] for term in terms]
    x = study.layout.frame[names].to_numpy(np.longdouble)[rows]
    residuals = study.target.values[rows] - x @ slopes[terms, 0] - intercepts[0]
    means, scales = x.mean(axis=0), encoder.scale[terms]
    standard = (x - means) / scales
    _, values, vectors = np.linalg.svd(standard.astype(float), full_matrices=False)
    kept = values > RANK_CUTOFF * values[0]
    step = vectors[kept].T @ (vectors[kept] @ (residuals @ standard) / values[kept] ** 2) / scales
    slopes[terms, 0] += step
    return (intercepts + residuals.mean() - means @ step).astype(float), slopes
