import pytest

from report.config.output import OutputOptions
from report.document.blocks import Extent
from report.document.context import context_of
from report.document.figures.bars import BarScale
from report.document.figures.exhibits import exhibits
from report.document.figures.grid import excerpt
from report.document.wording import Wording
from report.results.exhibits import Density, Matrix, Table


@pytest.fixture(scope="module")
def context(plain):
    return context_of(plain, Wording(OutputOptions()))


def test_bars_share_one_scale_and_start_at_zero():
    scale = BarScale.spanning([3, -1, None])
    up, down, blank = (scale.bar(value, "").content for value in (3, -1, None))
    assert (up.body, up.rule) == (Extent(25, 75), 25)
    assert (down.body, blank.body) == (Extent(0, 25), None)


@pytest.mark.parametrize("name", ["x", "a name of middling length", "long " * 30])
@pytest.mark.parametrize("count", range(1, 6))
def test_rows_of_figures_fill_the_page_and_keep_their_order(context, name, count):
    tables = [
        Table(key=str(at), labels=[name], columns={f"c{k}": [1234.5] for k in range(2 * at + 1)})
        for at in range(count)
    ]
    rows = [row.panels for row in exhibits(context, tables, "#000000")]
    assert [panel.title for row in rows for panel in row] == [table.key for table in tables]
    for row in rows:
        assert 669 <= sum(panel.width + 24 for panel in row) - 24 <= 672
        assert all(99.8 < sum(panel.blocks[0].widths) <= 100 for panel in row)


def test_a_long_grid_is_turned_and_cut_around_its_choice():
    values = [[10.0 * column + row for column in range(30)] for row in range(2)]
    matrix = Matrix(key="k", rows=[1, 2], columns=list(range(30)), values=values, chosen=(1, 20))
    part = excerpt(matrix)
    assert (part.rows, part.omitted) == ([str(row) for row in range(16, 25)], 21)
    assert [cell.content for row in part.cells for cell in row if cell.style == "chosen"] == ["201"]


def test_a_fuller_cell_of_a_density_is_darker_and_an_empty_one_is_blank(context):
    density = Density(key="k", x_edges=[0, 1, 2], y_edges=[0, 1, 2], counts=[[40, 3], [0, 0]])
    ((panel,),) = (row.panels for row in exhibits(context, [density], "#000000"))
    pale, dark = panel.blocks[0].shadings
    assert (pale.cells, dark.cells) == (((1, 0, 2, 1),), ((0, 0, 1, 1),))
    assert dark.colour < pale.colour
