"""How tall the blocks of page one are in print, in pixels, as `templates/styles` sets them.

The estimates err on the high side, since a page that runs over is worse than a short one.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from report.document.blocks import (
    PAGE_WIDTH,
    Block,
    Box,
    Heading,
    KeyFigures,
    Panels,
    Paragraph,
    Table,
    Text,
)
from report.document.charts import Chart
from report.document.figures.shapes import LEVEL_HEIGHT
from report.document.ruler import text_lines

ROOM = {"A4": 892, "Letter": 826}
"""Between the masthead and the contents."""
SHAPE_CHART = 100
"""The least height of an effect's chart."""


@dataclass(frozen=True)
class TextStyle:
    size: float
    line: float
    margins: float = 0
    """Above and below together."""
    padding: float = 0
    """Left and right together."""

    def height(self, text: Text, width: float = PAGE_WIDTH) -> float:
        return self.margins + self.line * text_lines(text, self.size, width - self.padding)


BOXED = TextStyle(11.2, 16, margins=15, padding=22)
NOTE = TextStyle(9.6, 14, margins=6)
KEY_FIGURE = TextStyle(10, 13.5, margins=58, padding=15)
PANEL_TITLE = TextStyle(10.8, 14, margins=7)
HEADINGS = {1: TextStyle(26, 30.3, margins=24), 2: TextStyle(17.6, 21, margins=46)}
PARAGRAPHS = {
    "lede": TextStyle(13.6, 19.7, margins=7),
    "lead-in": TextStyle(12, 17.4),
    "changes": TextStyle(11, 16, margins=6),
    "warning": BOXED,
    "remark": BOXED,
    "note": NOTE,
    "": BOXED,
}
TABLES = {"quotes": (21, 17.5), "track": (36, 21)}
"""Of the head, and of each row."""
AXIS_TITLE = 13


def height(blocks: Iterable[Block], width: float = PAGE_WIDTH) -> float:
    return sum(_height(block, width) for block in blocks)


def shapes(levels: int) -> float:
    """A row of effects, with its titles and note. A category takes a line for each level."""
    return 100 + max(SHAPE_CHART + 10, LEVEL_HEIGHT * levels)


def gains(methods: int) -> float:
    return 70 + 18.4 * methods


def _height(block: Block, width: float) -> float:
    match block:
        case Heading():
            return HEADINGS[block.level].height(block.text, width)
        case Paragraph():
            return PARAGRAPHS[block.style].height(block.text, width)
        case Box():
            return height(block.blocks, width)
        case KeyFigures():
            each = width / len(block.figures)
            return max(KEY_FIGURE.height(label, each) for _, label in block.figures)
        case Table():
            head, row = TABLES[block.style]
            return head + row * len(block.rows)
        case Chart():
            return block.height + AXIS_TITLE * (bool(block.x.title) + bool(block.y.title))
        case Panels():
            return max(
                PANEL_TITLE.height(panel.title, panel.width) + height(panel.blocks, panel.width)
                for panel in block.panels
            )
    raise TypeError(f"The height of a {type(block).__name__} on page one is not known.")
