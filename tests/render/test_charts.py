from itertools import combinations

import numpy as np
import pytest

from report.render.charts import Charts
from report.render.charts.labels import LINE_HEIGHT, Box
from report.render.fonts import Fonts
from report.results.exhibits import Matrix


@pytest.fixture(scope="module")
def charts():
    return Charts(Fonts(), "en")


@pytest.mark.parametrize("seed", range(60))
def test_labels_stay_apart_and_everything_stays_on_the_chart(charts, seed):
    rng, fonts = np.random.default_rng(seed), Fonts()
    x = np.geomspace(1, 10 ** rng.uniform(0.1, 6), 20) * 10.0 ** rng.integers(-9, 9)
    heights = rng.normal(size=(rng.integers(1, 9), 20)).cumsum(axis=1)[:, :: rng.choice([1, -1])]
    heights = heights * 10.0 ** rng.integers(-9, 9)
    series = [
        charts.Series("name" * rng.integers(1, 12) + str(at), x.tolist(), y.tolist())
        for at, y in enumerate(heights)
    ]
    plot = charts.lines(series, log_x=seed % 2, chosen=(x[seed % 20], "chosen: 1"))

    boxes = [
        Box(at.left, at.top, at.left + fonts.width(at.text, 9), at.top + LINE_HEIGHT - 0.01)
        for at in plot.labels
    ]
    assert len({label.text for label in plot.labels}) == len(series) + 1
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    page = Box(0, 0, plot.width, plot.height)
    assert all(page.holds(b.left, b.top) and page.holds(b.right, b.bottom) for b in boxes)
    assert all(plot.area.holds(*point) for line in plot.strokes for point in line.points)
    for ticks in (plot.x_ticks, plot.y_ticks):
        assert len(set(ticks.values())) == len(ticks) >= 2


def test_bars_share_one_scale_and_start_at_zero(charts):
    up, down, blank = charts.bars([3, -1, None])
    assert (up.body.left, up.body.width, up.rule) == (25, 75, 25)
    assert (down.body.left, down.body.width, blank.body) == (0, 25, None)


def test_a_long_grid_is_turned_and_cut_around_its_choice(charts):
    values = [[10.0 * column + row for column in range(30)] for row in range(2)]
    matrix = Matrix(key="k", rows=[1, 2], columns=list(range(30)), values=values, chosen=(1, 20))
    grid = charts.grid(matrix, 5)
    assert (grid.rows, grid.omitted) == (["18", "19", "20", "21", "22"], 25)
    assert [cell.text for row in grid.cells for cell in row if cell.chosen] == ["201"]
