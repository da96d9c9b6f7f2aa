"""Sets a Document as one self-contained page, for the screen or for the PDF."""

from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup, escape

from report.document import palette
from report.document.blocks import Document
from report.document.charts import Chart
from report.document.names import visible
from report.document.wording import Wording, blaming_overrides, template_folders
from report.writers.branding import read_logo
from report.writers.fonts import data_url, embedded_fonts

FONT_SLOT = "<!-- fonts -->"

Pictures = Mapping[Chart, str]
"""Each chart as SVG; empty where it could not be drawn."""


class HtmlWriter:
    def __init__(self, wording: Wording) -> None:
        self._wording, output = wording, wording.output
        loader = FileSystemLoader(template_folders(output)[::-1])
        self.environment = wording.environment.overlay(loader=loader)
        # Left as they are, a script's characters get their glyphs like any other text.
        self.environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
        self.environment.filters["svg_url"] = lambda svg: data_url(svg.encode(), "image/svg+xml")
        logo = read_logo(output)
        self.environment.globals.update(palette=palette, logo=logo and data_url(*logo))

    def page(self, template: str, document: Document, pictures: Pictures) -> str:
        """It gets the fonts for exactly the text that it holds."""
        known = {"t": self._wording, **document.for_templates}
        known |= {"document": document, "screen": document.screen, "pictures": pictures}
        with blaming_overrides(self._wording.output):
            page = self.environment.get_template(template).render(
                _with_show(self.environment, known)
            )
        fonts = embedded_fonts(page + "".join(pictures.values()))
        return page.replace(FONT_SLOT, self._render("styles/fonts.html.j2", fonts=fonts), 1)

    def print_styles(self) -> str:
        return self._render("styles/all.css.j2", screen=False)

    def _render(self, template: str, **known: Any) -> str:
        with blaming_overrides(self._wording.output):
            return self.environment.get_template(template).render(known, t=self._wording)


def _with_show(environment: Environment, known: dict[str, Any]) -> dict[str, Any]:
    """Adds `show`, which gives the markup of any text, block or tuple of them."""

    def show(part: Any) -> Markup:
        if isinstance(part, Markup):
            return part
        if isinstance(part, str):
            return escape(visible(part))
        if isinstance(part, tuple):
            return Markup().join(map(show, part))
        return Markup(getattr(macros, type(part).__name__)(part))

    known = known | {"show": show}
    macros = environment.get_template("blocks.html.j2").make_module(known)
    return known
