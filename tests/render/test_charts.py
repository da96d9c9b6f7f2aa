from itertools import combinations

import numpy as np
import pytest

from report.config.output import OutputOptions
from report.render.charts import Charts
from report.render.charts.labels import LINE_HEIGHT, Box
from report.render.environment import build_environment
from report.render.fonts import Fonts
from report.results.exhibits import Matrix, Table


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


@pytest.mark.parametrize("name", ["x", "a name of middling length", "long " * 30])
@pytest.mark.parametrize("count", range(1, 6))
def test_rows_of_figures_fill_the_page_and_keep_their_order(charts, name, count):
    t = build_environment(OutputOptions())[1]
    tables = [
        Table(key=str(at), labels=[name], columns={f"c{k}": [1234.5] for k in range(2 * at + 1)})
        for at in range(count)
    ]
    rows = charts.rows(t, tables)
    assert [place.exhibit for row in rows for place in row] == tables
    for row in rows:
        assert 669 <= sum(place.width + 24 for place in row) - 24 <= 672
        assert all(place.names < place.width for place in row)


def test_a_long_grid_is_turned_and_cut_around_its_choice(charts):
    values = [[10.0 * column + row for column in range(30)] for row in range(2)]
    matrix = Matrix(key="k", rows=[1, 2], columns=list(range(30)), values=values, chosen=(1, 20))
    grid = charts.grid(matrix)
    assert (grid.rows, grid.omitted) == ([str(row) for row in range(16, 25)], 21)
    assert [cell.text for row in grid.cells for cell in row if cell.chosen] == ["201"]
