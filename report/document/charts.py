"""What a chart with axes shows. `writers/plots` draws it.

Equal charts are drawn once, so everything here can be hashed. All text is plain.
"""

from dataclasses import dataclass
from typing import Literal

LABEL_SIZE = 9
WIDEST = 400
"""Any wider, and a chart of our height would be too flat to read."""
MOST_IN_LEGEND = 3
"""More lines than this cannot be told apart by colour, so each is named at its end."""

Scale = Literal["linear", "log", "percent", "years", "dates"]


@dataclass(frozen=True)
class Axis:
    title: str = ""
    scale: Scale = "linear"
    reaches: tuple[float, ...] = ()
    """Values that it must span besides the data, such as those of the charts beside it."""
    far_side: bool = False
    """Whether a y axis' ticks stand on the right."""


@dataclass(frozen=True)
class Line:
    x: tuple[float, ...]
    y: tuple[float | None, ...]
    colour: str
    label: str = ""
    band: tuple[tuple[float | None, float | None], ...] = ()
    dashed: bool = False


@dataclass(frozen=True)
class Shading:
    colour: str
    cells: tuple[tuple[float, float, float, float], ...]
    """Left, bottom, right and top, in the axes' units."""


@dataclass(frozen=True)
class Mark:
    """An upright rule, such as the setting that was chosen."""

    x: float
    label: str


@dataclass(frozen=True)
class Chart:
    description: str
    """For readers who cannot see it."""
    width: float
    height: float
    """Without the axes' titles, which take as many lines as they need."""
    x: Axis
    y: Axis
    lines: tuple[Line, ...]
    shadings: tuple[Shading, ...] = ()
    mark: Mark | None = None
    square: bool = False
