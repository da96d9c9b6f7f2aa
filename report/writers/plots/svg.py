"""A figure as SVG that is small, and safe to put into a page beside others."""

import io
import re
from xml.etree import ElementTree

from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

SVG = "http://www.w3.org/2000/svg"
LINK = "{http://www.w3.org/1999/xlink}href"
NO_METADATA = dict.fromkeys(("Date", "Creator", "Format", "Type"))
DECIMALS = re.compile(r"(\.\d\d)\d+")


def as_svg(figure: Figure) -> str:
    """matplotlib's groups are left out: their ids repeat in every chart, and slow the PDF."""
    stream = io.StringIO()
    FigureCanvasSVG(figure).print_svg(stream, metadata=NO_METADATA)  # type: ignore[no-untyped-call]
    written = ElementTree.fromstring(stream.getvalue())
    width, height = (f"{side:g}" for side in figure.bbox.size)
    lean = ElementTree.Element(
        "svg", xmlns=SVG, viewBox=f"0 0 {width} {height}", width=width, height=height
    )
    markers = {f"#{path.get('id')}": path for path in written.iterfind(".//{*}defs/{*}path")}
    for element in written.iter():
        tag = element.tag.removeprefix(f"{{{SVG}}}")
        if tag == "use":
            at = f"translate({element.get('x')} {element.get('y')})"
            element.attrib = (
                markers[element.attrib[LINK]].attrib | element.attrib | {"transform": at}
            )
            _add(lean, "path", element, ("d", "transform", "style"))
        elif tag == "path" and element not in markers.values():
            _add(lean, tag, element, ("d", "style"))
        elif tag == "text":
            _add(lean, tag, element, ("x", "y", "transform", "style")).text = element.text
    return ElementTree.tostring(lean, "unicode")


def _add(
    parent: ElementTree.Element, tag: str, source: ElementTree.Element, keys: tuple[str, ...]
) -> ElementTree.Element:
    values = {key: value for key in keys if (value := source.get(key))}
    short = {key: DECIMALS.sub(r"\1", " ".join(value.split())) for key, value in values.items()}
    return ElementTree.SubElement(parent, tag, short)
