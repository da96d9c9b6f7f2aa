"""Selection frequencies, and Nogueira, Sechidis and Brown's index."""

import numpy as np
import pytest
from pytest import approx

from tests.tables import linear_table, quick


@pytest.mark.parametrize("resamples", [2, 20])
def test_stability_is_nogueiras_index_of_the_frequencies(resamples):
    frame = linear_table(120, 8)
    results = quick(frame, methods="rfe", rfe={"n_features": 4}, resamples=resamples)
    method = results.methods["rfe"]
    shares = np.array([method.frequency.get(f"x{at}", 0) for at in range(8)])
    assert shares.sum() == approx(4) and shares * resamples == approx((shares * resamples).round())
    variances = resamples / (resamples - 1) * shares * (1 - shares)
    assert method.stability == approx(1 - variances.mean() / (4 / 8 * (1 - 4 / 8)))
    assert method.stability < 1


def test_a_selection_that_never_changes_has_a_stability_of_one():
    results = quick(linear_table(), methods="rfe,full", rfe={"n_features": 2}, resamples=6)
    rfe, full = results.methods["rfe"], results.methods["full"]
    assert (rfe.frequency, rfe.stability) == ({"x0": 1, "x1": 1}, 1)
    assert full.stability is None


def test_each_row_is_in_exactly_half_of_the_resamples():
    # A column that varies in one row can be selected only with that row.
    frame = linear_table(100, 2).assign(**{f"only{row}": np.eye(100)[row] for row in range(4)})
    frequency = quick(frame, holdout=0, resamples=20).methods["full"].frequency
    assert frequency == {"x0": 1, "x1": 1} | {f"only{row}": 0.5 for row in range(4)}
