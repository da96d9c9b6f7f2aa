"""Tables and figures as plain numbers. `key` selects their wording in the locale files."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import Field, FiniteFloat

from report.results.record import Facts, Number, Record


class Shown(Record):
    key: str
    facts: Facts = {}
    """What the title needs to state the finding."""


class Bars(Shown):
    """One row a feature, leaders first. Several series are drawn side by side."""

    kind: Literal["bars"] = "bars"
    labels: list[str]
    series: dict[str, list[Number]]
    intervals: list[tuple[Number, Number]] | None = None
    """95% intervals of the first series."""
    chosen: list[bool] | None = None
    threshold: Number = None
    groups: dict[str, int] = {}
    """For a row of several features: the first, and how many others. See `group_label`."""


class Line(Record):
    name: str
    """A key in the locale files, or the user's own text where `literal` is set."""
    literal: bool = False
    x: list[FiniteFloat]
    y: list[Number]
    band: list[tuple[Number, Number]] | None = None
    dashed: bool = False


class Curves(Shown):
    """Lines on shared axes, leaders first. Each inner list is a panel."""

    kind: Literal["curves"] = "curves"
    panels: dict[str, list[Line]]
    """Keyed by the panel's name in the locale files; a lone panel's key is empty."""
    log_x: bool = False
    percent_axes: Literal["", "x", "y", "xy"] = ""
    """Those that hold shares."""
    square: bool = False
    chosen_x: Number = None
    omitted: int = 0
    """Lines left out of each panel."""


class Table(Shown):
    """One row a feature or term, leaders first. Column keys are in the locale files."""

    kind: Literal["table"] = "table"
    labels: list[str]
    columns: dict[str, list[Number]]


class Matrix(Shown):
    kind: Literal["matrix"] = "matrix"
    rows: list[str] | list[float]
    columns: list[str] | list[float]
    values: list[list[Number]]
    chosen: tuple[int, int] | None = None


class Density(Shown):
    """Counts of rows on a grid. A cell that would single out a row has the count 0."""

    kind: Literal["density"] = "density"
    x_edges: list[float]
    y_edges: list[float]
    counts: list[list[int]]
    """From the bottom row up."""


Exhibit = Annotated[Bars | Curves | Table | Matrix | Density, Field(discriminator="kind")]


def group_label(first: str, others: int) -> str:
    return f"{first} (+{others})" if others else first


def rounded(values: Iterable[Any]) -> list[float]:
    """Six digits, which is more than any figure shows."""
    return [float(f"{float(value):.6g}") for value in values]


def line(name: str, x: Iterable[Any], y: Iterable[Any], dashed: bool = False) -> Line:
    return Line(name=name, x=rounded(x), y=[*rounded(y)], dashed=dashed)
