"""A figure as SVG that is small, quick to set in a PDF, and safe in a page beside others."""

import io
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring, tostring

from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

SVG = "http://www.w3.org/2000/svg"
LINK = "{http://www.w3.org/1999/xlink}href"
NO_METADATA = dict.fromkeys(("Date", "Creator", "Format", "Type"))
BEYOND_TWO_DECIMALS = re.compile(r"(?<=\.\d\d)\d+")


def as_svg(figure: Figure) -> str:
    """Only the marks are kept. The groups' ids and the style sheet would clash between charts."""
    stream = io.StringIO()
    FigureCanvasSVG(figure).print_svg(stream, metadata=NO_METADATA)  # type: ignore[no-untyped-call]
    width, height = (f"{side:g}" for side in figure.bbox.size)
    svg = Element("svg", xmlns=SVG, viewBox=f"0 0 {width} {height}", width=width, height=height)
    svg.set("stroke-linejoin", "round")
    svg.extend(_marks(fromstring(stream.getvalue())))
    return tostring(svg, "unicode")


def _marks(written: Element) -> Iterator[Element]:
    """Our charts clip nothing and turn no text, so a mark needs nothing from its group."""
    markers = {f"#{path.get('id')}": path for path in written.iterfind(".//{*}defs/{*}path")}
    for element in written.iterfind(".//{*}g/*"):
        place = {key: value for key in ("x", "y", "d") if (value := element.get(key))}
        match element.tag.removeprefix(f"{{{SVG}}}"):
            case "path":
                yield _mark("path", place, element)
            case "text":
                yield _mark("text", place, element)
            case "use":
                outline = markers[element.attrib[LINK]].attrib["d"]
                moved = {"d": outline, "transform": f"translate({place['x']} {place['y']})"}
                yield _mark("path", moved, element)


def _mark(tag: str, place: dict[str, str], source: Element) -> Element:
    """WeasyPrint reads attributes much faster than it parses a style."""
    short = {key: BEYOND_TWO_DECIMALS.sub("", " ".join(place[key].split())) for key in place}
    styles = dict(style.split(": ", 1) for style in source.attrib["style"].split("; "))
    mark = Element(tag, short | styles)
    mark.text = source.text
    return mark
