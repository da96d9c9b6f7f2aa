"""Forecast intervals: split conformal prediction on errors scaled by the day's volatility."""

import math

import numpy as np
from numpy.typing import ArrayLike

COVERAGE = 0.9


def interval_factor(
    actual: ArrayLike, predicted: ArrayLike, volatility: ArrayLike, volatility_now: float
) -> float:
    """The interval is the forecast price divided and multiplied by this.

    The arrays are in percent and hold rows that the model had not seen, each with the
    volatility that was known beforehand.
    """
    outcome = np.log1p(np.asarray(actual) / 100)
    expected = np.log1p(np.maximum(np.asarray(predicted) / 100, -0.99))
    scores = np.sort(np.abs(outcome - expected) / np.asarray(volatility))
    rank = min(math.ceil((len(scores) + 1) * COVERAGE), len(scores))
    return math.exp(scores[rank - 1] * volatility_now)
