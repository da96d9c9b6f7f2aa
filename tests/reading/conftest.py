import pytest

from report.config.reading import ReadOptions
from report.tables import read_table


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes as the content of a file."""

    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, ReadOptions(**options))

    return read


@pytest.fixture
def plain():
    """A dataset as lists, with None for missing values and dates as text."""

    def cells(column):
        if column.dtype.kind == "M":
            column = column.astype("str").str.removesuffix(" 00:00:00")
        return column.astype(object).where(column.notna(), None).tolist()

    return lambda dataset: {name: cells(column) for name, column in dataset.frame.items()}


@pytest.fixture
def decided():
    return lambda dataset: {decision.code: decision.facts for decision in dataset.source.decisions}
