"""The parts of a document. Each has a macro of the same name in `templates/blocks.html.j2`.

Sizes are in CSS pixels of the printed page, and a `style` is a class in the style sheets.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeAlias

from report.document.charts import Chart

PAGE_WIDTH = 672
"""On either paper, so that every chart has one size."""

Text: TypeAlias = "str | Strong | Span | Link | LineBreak | Swatch | tuple[Text, ...]"
"""A plain `str` is shown literally. A sentence from the wording is `Markup`, already escaped."""
Block: TypeAlias = (
    "Heading | Paragraph | Box | Details | KeyFigures | Table | Figure | Panels | Chart"
    " | MethodSlot"
)


@dataclass(frozen=True)
class Strong:
    text: Text


@dataclass(frozen=True)
class Span:
    text: Text
    style: str


@dataclass(frozen=True)
class Link:
    text: Text
    address: str


@dataclass(frozen=True)
class LineBreak:
    pass


@dataclass(frozen=True)
class Swatch:
    colour: str


@dataclass(frozen=True)
class Extent:
    """In percent of a cell's width."""

    left: float
    width: float


@dataclass(frozen=True)
class Bar:
    colour: str
    body: Extent | None
    whisker: Extent | None
    rule: float | None
    """Where a threshold lies, or zero if bars go both ways."""


@dataclass(frozen=True)
class Sparkline:
    WIDTH: ClassVar[int] = 56
    HEIGHT: ClassVar[int] = 13

    values: tuple[float, ...]

    @property
    def points(self) -> list[tuple[float, float]]:
        """From the top left, two pixels clear of each edge."""
        low, high = min(self.values, default=0), max(self.values, default=0)
        across = (self.WIDTH - 4) / max(1, len(self.values) - 1)
        down = (self.HEIGHT - 4) / (high - low or 1)
        return [
            (round(2 + at * across, 1), round(2 + (high - value) * down, 1))
            for at, value in enumerate(self.values)
        ]


@dataclass(frozen=True)
class Cell:
    content: "Text | Bar | Sparkline"
    style: str = ""
    span: int = 1


@dataclass(frozen=True)
class Row:
    cells: tuple[Cell, ...]
    style: str = ""
    is_heading: bool = False


@dataclass(frozen=True)
class Table:
    head: tuple[Row, ...]
    rows: tuple[Row, ...]
    style: str = ""
    widths: tuple[float, ...] = ()
    """Of the first columns, in percent. Those given as 0, and any others, share what is left."""
    foot: tuple[Row, ...] = ()
    name: str = ""
    """With a name, a reader can sort, filter and download it."""
    scrolls: bool = True
    """Whether it may be wider than a phone."""


@dataclass(frozen=True)
class Heading:
    text: Text
    level: int


@dataclass(frozen=True)
class Paragraph:
    text: Text
    style: str = ""


@dataclass(frozen=True)
class Box:
    blocks: tuple[Block, ...]
    style: str


@dataclass(frozen=True)
class Details:
    """Folded away until a reader of the HTML opens it."""

    summary: Text
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class KeyFigures:
    figures: tuple[tuple[Text, Text], ...]
    """Each value, and what it is."""


@dataclass(frozen=True)
class Figure:
    title: Text
    blocks: tuple[Block, ...]
    may_break: bool = False
    """Whether it may run over to the next page."""


@dataclass(frozen=True)
class Panel:
    title: str
    width: float
    blocks: tuple[Block, ...]

    @property
    def percent(self) -> float:
        """Of the page's width; rounded down, so that a full row never wraps."""
        return 10_000 * self.width // PAGE_WIDTH / 100


@dataclass(frozen=True)
class Panels:
    """Figures side by side."""

    panels: tuple[Panel, ...]
    title_lines: int = 1
    """Of the longest title, so that what lies below the titles lines up."""
    style: str = ""


@dataclass(frozen=True)
class MethodSlot:
    """Where a user's `methods/NAME.html.j2` goes."""

    name: str


@dataclass(frozen=True)
class Masthead:
    title: str
    details: tuple[str, ...]


@dataclass(frozen=True)
class Section:
    name: str
    blocks: tuple[Block, ...]
    heading: Text = ""


@dataclass(frozen=True)
class Document:
    title: str
    masthead: Masthead
    front: tuple[Section, ...]
    """Page one."""
    sections: tuple[Section, ...] = ()
    screen: bool = True
    """Whether it is composed for the HTML, which lists everything, or for paper."""
    for_templates: Mapping[str, Any] = field(default_factory=dict)
    """What users' own templates may read."""

    def blocks(self, name: str) -> tuple[Block, ...]:
        return next(part.blocks for part in self.front + self.sections if part.name == name)

    def charts(self) -> list[Chart]:
        blocks = (block for part in self.front + self.sections for block in part.blocks)
        return [block for block in every_block(blocks) if isinstance(block, Chart)]


def every_block(blocks: Iterable[Block]) -> Iterator[Block]:
    """Each block, followed by those inside it."""
    for block in blocks:
        yield block
        if isinstance(block, Panels):
            yield from every_block(inner for panel in block.panels for inner in panel.blocks)
        elif isinstance(block, Box | Details | Figure):
            yield from every_block(block.blocks)


def row(*cells: "Cell | Text | Bar | Sparkline", style: str = "") -> Row:
    return Row(tuple(cell if isinstance(cell, Cell) else Cell(cell) for cell in cells), style)


def heading_row(*cells: "Cell | Text", style: str = "") -> Row:
    return Row(row(*cells).cells, style, is_heading=True)


def joined(separator: Text, parts: Iterable[Text]) -> tuple[Text, ...]:
    """The parts that are not empty, with the separator between them."""
    return tuple(text for part in parts if part for text in (separator, part))[1:]


def spaced(*parts: Text) -> tuple[Text, ...]:
    return joined(" ", parts)


def note(*sentences: Text) -> tuple[Paragraph, ...]:
    """Small print, or nothing if every sentence is empty."""
    return (Paragraph(spaced(*sentences), "note"),) if any(sentences) else ()
