"""The bundled fonts, cut down to what one document uses."""

from base64 import b64encode
from dataclasses import dataclass

import uharfbuzz as hb

from report.document.ruler import CJK_FONTS, LATIN_FONT, font_face

# Style sheets and scripts add these to a page.
ALWAYS = frozenset(map(ord, "·–…↑↓")) | frozenset(range(0x20, 0x7F))
# Pango keeps a space in the font of the word before it.
SPACES = frozenset(map(ord, " \xa0"))
# Ligatures and contextual forms are left out: they would redraw a name such as `a->b`.
FEATURES = (b"kern", b"tnum", b"mark", b"ccmp", b"ljmo", b"vjmo", b"tjmo")


@dataclass(frozen=True)
class Embedded:
    family: str
    weight: int
    url: str


def embedded_fonts(text: str) -> list[Embedded]:
    latin = font_face(*LATIN_FONT)
    wanted = ALWAYS | {code for code in map(ord, set(text)) if code >= 0x20}
    beyond = frozenset(code for code in wanted if code not in latin.unicodes)
    fonts = [
        Embedded("Report Sans", weight, _subset(latin, wanted, wght=weight, opsz=14))
        for weight in CJK_FONTS
    ]
    for weight, source in CJK_FONTS.items():
        if any(code in font_face(*source).unicodes for code in beyond):
            subset = _subset(font_face(*source), beyond | SPACES)
            fonts.append(Embedded("Report CJK", weight, subset))
    return fonts


def data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def _subset(face: hb.Face, codes: frozenset[int], **axes: int) -> str:
    plan = hb.SubsetInput()
    plan.unicode_set.update(set(codes))
    plan.layout_feature_tag_set.clear()
    plan.layout_feature_tag_set.update({int.from_bytes(tag) for tag in FEATURES})
    plan.flags = (
        hb.SubsetFlags.NO_HINTING | hb.SubsetFlags.DESUBROUTINIZE | hb.SubsetFlags.NOTDEF_OUTLINE
    )
    for axis, position in axes.items():
        plan.pin_axis_location(face, axis, position)
    return data_url(hb.subset(face, plan).blob.data, "font/otf")
