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
    Row,
    Table,
    Text,
)
from report.document.charts import LABEL_SIZE, Chart
from report.document.ruler import text_lines

ROOM = {"A4": 892, "Letter": 826}
"""Between the masthead and the contents."""
SHAPE_CHART = 112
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
TITLE = TextStyle(14, 19.7, padding=170)
CAPTION = TextStyle(11.9, 15, margins=17)
PANEL_TITLE = TextStyle(11.1, 14, margins=13)
HEADINGS = {1: TextStyle(26, 30.3, margins=24), 2: TextStyle(17.6, 21, margins=46)}
PARAGRAPHS = {
    "lede": TextStyle(13.6, 19.7, margins=7),
    "lead-in": TextStyle(12, 17.4),
    "changes": TextStyle(11, 16, margins=6),
    "warning": BOXED,
    "remark": BOXED,
    "note": NOTE,
    "axis": TextStyle(9.4, 12.2, margins=2),
    "": BOXED,
}
TABLES: dict[str, tuple[float, float]] = {
    "quotes": (21, 17.5),
    "track": (36, 21),
    "compact": (0, 15),
}
"""Of the head, and of each row. A compact table's head is measured."""
HEAD_TEXT = TextStyle(9.5, 12, margins=8, padding=8)
AXIS_TITLE = 13
NARROWEST_COLUMN = 0.28


def height(blocks: Iterable[Block], width: float = PAGE_WIDTH) -> float:
    return sum(_height(block, width) for block in blocks)


def room(paper: str, title: str) -> float:
    return ROOM[paper] + TITLE.line - TITLE.height(title)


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
            if block.style == "compact":
                head = max((_head_height(one, width) for one in block.head), default=0)
            return head + row * len(block.rows)
        case Chart():
            return block.height + AXIS_TITLE * sum(
                text_lines(axis.title, LABEL_SIZE, block.width) for axis in (block.x, block.y)
            )
        case Panels():
            titles = max(PANEL_TITLE.height(panel.title, panel.width) for panel in block.panels)
            return titles + max(height(panel.blocks, panel.width) for panel in block.panels)
    raise TypeError(f"The height of a {type(block).__name__} on page one is not known.")


def _head_height(head: Row, width: float) -> float:
    texts = (cell.content for cell in head.cells if isinstance(cell.content, str))
    return max(HEAD_TEXT.height(text, width * NARROWEST_COLUMN) for text in texts)
