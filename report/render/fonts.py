"""The bundled fonts: measured for chart labels, and cut down to what one document uses."""

from base64 import b64encode
from dataclasses import dataclass
from importlib.resources import files

import uharfbuzz as hb

LATIN = ("fontpkg_inter", "files/Inter[opsz,wght].ttf")
CJK = {
    400: ("noto_cjk_sans_jp_regular", "NotoSansCJKjp-Regular.otf"),
    600: ("noto_cjk_sans_jp_bold", "NotoSansCJKjp-Bold.otf"),
}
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


class Fonts:
    def __init__(self) -> None:
        self._latin = _face(*LATIN)
        self._cjk = {weight: _face(*source) for weight, source in CJK.items()}
        self._ruler = hb.Font(self._latin)

    def width(self, text: str, size: float) -> float:
        """Without kerning, so never too little. Characters outside Inter count as square."""
        glyphs = (self._ruler.get_nominal_glyph(ord(character)) for character in text)
        em = self._latin.upem
        advances = (self._ruler.get_glyph_h_advance(glyph) if glyph else em for glyph in glyphs)
        return float(size * sum(advances) / em)

    def embedded(self, text: str) -> list[Embedded]:
        wanted = ALWAYS | {code for code in map(ord, set(text)) if code >= 0x20}
        beyond = frozenset(code for code in wanted if not self._ruler.get_nominal_glyph(code))
        fonts = [
            Embedded("Report Sans", weight, _subset(self._latin, wanted, wght=weight, opsz=14))
            for weight in CJK
        ]
        for weight, face in self._cjk.items():
            if any(code in face.unicodes for code in beyond):
                fonts.append(Embedded("Report CJK", weight, _subset(face, beyond | SPACES)))
        return fonts


def data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def _face(package: str, name: str) -> hb.Face:
    return hb.Face(hb.Blob.from_file_path(str(files(package) / name)))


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
