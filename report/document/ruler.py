"""Measures text in the report's font, so that a page can be planned before it is set."""

import math
from functools import cache
from importlib.resources import files
from pathlib import Path

import uharfbuzz as hb
from markupsafe import escape

from report.document.blocks import PAGE_WIDTH, Link, Span, Strong, Text

LATIN_FONT = ("fontpkg_inter", "files/Inter[opsz,wght].ttf")
CJK_FONTS = {
    400: ("noto_cjk_sans_jp_regular", "NotoSansCJKjp-Regular.otf"),
    600: ("noto_cjk_sans_jp_bold", "NotoSansCJKjp-Bold.otf"),
}
RAGGED = 1.04
"""A line ends where the next word would not fit, so text takes a little more than its width."""


def font_path(package: str, name: str) -> Path:
    return Path(str(files(package) / name))


@cache
def font_face(package: str, name: str) -> hb.Face:
    return hb.Face(hb.Blob.from_file_path(str(font_path(package, name))))


def plain(text: Text) -> str:
    """What a reader sees of it, on one line."""
    return escape(_markup(text)).striptags()


def text_width(text: str, size: float) -> float:
    """Without kerning, so never too little."""
    return size * sum(map(_ems, text))


def text_lines(text: Text, size: float, width: float = PAGE_WIDTH) -> int:
    """About how many lines it takes, erring on the high side."""
    return math.ceil(RAGGED * text_width(plain(text), size) / width)


def wrapped(text: str, size: float, width: float) -> list[str]:
    """Broken between words into lines that fit."""
    lines: list[str] = []
    for word in text.split():
        if lines and text_width(f"{lines[-1]} {word}", size) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def _markup(text: Text) -> str:
    match text:
        case str():
            return text
        case tuple():
            return escape("").join(map(_markup, text))
        case Strong() | Span() | Link():
            return _markup(text.text)
    return " "


@cache
def _ems(character: str) -> float:
    """A character that the Latin font lacks counts as square."""
    font = hb.Font(font_face(*LATIN_FONT))
    glyph = font.get_nominal_glyph(ord(character))
    return float(font.get_glyph_h_advance(glyph) / font.face.upem) if glyph else 1.0
