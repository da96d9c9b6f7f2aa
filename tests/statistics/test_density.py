import numpy as np
import pytest

from tests.tables import linear_table, quick


def density_of(results):
    return next((shown for shown in results.diagnostics if shown.key == "density"), None)


@pytest.mark.parametrize(("rows", "unit"), [(400, 1), (5000, 1e-7), (5000, 1e9)])
def test_each_cell_counts_its_unseen_rows_and_none_singles_one_out(rows, unit):
    results = quick(linear_table(rows) * unit)
    density, unseen = density_of(results), results.predictions.query("part == 'test'")
    edges, counts = np.array(density.edges), np.array(density.counts)
    for (up, across), count in np.ndenumerate(counts):
        actual = unseen.actual.between(edges[up], edges[up + 1], "left")
        inside = (actual & unseen.full.between(edges[across], edges[across + 1], "left")).sum()
        assert count == (inside if inside >= 3 else 0)
    assert density.facts == {"rows": len(unseen), "hidden": len(unseen) - counts.sum()}
    assert counts.sum() >= 0.9 * len(unseen)
    assert not np.isin(edges, unseen[["actual", "full"]]).any()


def test_too_few_rows_give_no_density():
    assert density_of(quick(linear_table(40, noise=2))) is None
