import numpy as np
import pytest

from tests.tables import linear_table, quick


def density_of(results):
    return next((shown for shown in results.diagnostics if shown.key == "density"), None)


@pytest.mark.parametrize(("rows", "unit"), [(400, 1), (5000, 1e-7), (5000, 1e9)])
def test_each_cell_counts_its_unseen_rows_and_none_singles_one_out(rows, unit):
    results = quick(linear_table(rows) * unit)
    density, unseen = density_of(results), results.predictions.query("part == 'test'")
    xs, ys, counts = density.x_edges, density.y_edges, np.array(density.counts)
    for (up, across), count in np.ndenumerate(counts):
        actual = unseen.actual.between(ys[up], ys[up + 1], "left")
        inside = (actual & unseen.full.between(xs[across], xs[across + 1], "left")).sum()
        assert count == (inside if inside >= 3 else 0)
    assert density.facts == {"rows": len(unseen), "hidden": len(unseen) - counts.sum()}
    assert counts.sum() >= 0.9 * len(unseen)
    assert not np.isin(xs + ys, unseen[["actual", "full"]]).any()


def test_too_few_rows_give_no_density():
    assert density_of(quick(linear_table(40, noise=2))) is None


def test_a_rating_lies_in_the_middle_of_its_cell():
    frame = linear_table(600)
    density = density_of(quick(frame.assign(y=(3 + frame.y / 2).round().clip(1, 5))))
    assert density.y_edges == [0.5, 1.5, 2.5, 3.5, 4.5, 5.5]


def test_no_axis_tells_of_an_extreme_row():
    frame = linear_table(160, noise=0.3)
    unseen = quick(frame).predictions.query("part == 'test'").index
    frame.loc[unseen[0], "y"] = 9000
    *_, errors = (results := quick(frame)).diagnostics
    assert max(errors.panels[""][0].x) < 2
    assert max(density_of(results).y_edges) < 9
