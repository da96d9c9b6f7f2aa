"""Fills templates to give self-contained pages."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from jinja2 import TemplateError, TemplateSyntaxError
from markupsafe import Markup

from report.config.output import OutputOptions
from report.errors import UserError
from report.render.branding import read_logo
from report.render.charts import Charts
from report.render.digest import Digest, names_in
from report.render.environment import build_environment
from report.render.fonts import Fonts, data_url
from report.render.names import shortened
from report.render.translation import translated
from report.results import Results
from report.results.implied import with_implied_findings

log = logging.getLogger("report")

FONT_SLOT = "<!-- fonts -->"
LONGEST_NAME = 17
"""In ems. Tables that list variables give the names whole."""


class Pages:
    def __init__(self, output: OutputOptions) -> None:
        self.output = output
        self.fonts = Fonts()
        self.environment, self.wording = build_environment(output)
        logo = read_logo(output)
        charts = Charts(self.fonts, output.lang)
        self.environment.globals.update(logo=logo and data_url(*logo), charts=charts)
        self.environment.globals.update(contained=self._contained)

    def render(self, template: str, /, **context: Any) -> str:
        """A page that extends `base.html.j2` gets the fonts for exactly the text that it holds."""
        with self._blaming_overrides():
            page = self.environment.get_template(template).render({"screen": True} | context)
        if FONT_SLOT not in page:
            return page
        fonts = self.render("styles/fonts.html.j2", fonts=self.fonts.embedded(page))
        return page.replace(FONT_SLOT, fonts, 1)

    def report(self, results: Results, screen: bool = True, brief: bool = False) -> str:
        return self.render("report.html.j2", screen=screen, brief=brief, **self._context(results))

    def summary(self, results: Results) -> list[str]:
        return self.lines("summary.txt.j2", **self._context(results))

    def lines(self, template: str, /, **context: Any) -> list[str]:
        """Each line of a template as plain text."""
        lines = self.render(template, **context).split("\n")
        return [text for line in lines if (text := Markup(line).striptags())]

    def _context(self, results: Results) -> dict[str, Any]:
        results = translated(with_implied_findings(results), self.wording)
        digest, data = Digest(results), results.data
        short = shortened(names_in(results), lambda name: self.fonts.width(name, 1) <= LONGEST_NAME)
        short |= {level: self.wording(f"level.{level}") for level in ("(missing)", "(other)")}
        known = {
            "short": short,
            "target": data.target,
            "classes": list(data.classes),
            "baseline": results.baseline.name,
            "total": len(digest.variables),
        }
        t = self.wording.knowing(**known)
        return {"results": results, "digest": digest, "short": short, "t": t}

    def _contained(self, method: str, caller: Callable[[], str]) -> str:
        """Draws a method's figures. A plug-in's may be anything, and must not cost the page."""
        try:
            return caller()
        except Exception as error:
            if isinstance(error, TemplateError) and self.output.templates:
                raise
            log.warning("The figures of %s could not be drawn: %r", method, error)
            log.debug("Traceback", exc_info=error)
            return Markup('<p class="note">{}</p>').format(self.wording("methods.not_drawn"))

    @contextmanager
    def _blaming_overrides(self) -> Iterator[None]:
        try:
            yield
        except (TemplateError, KeyError) as error:
            if not self.output.templates:
                raise
            where = ""
            if isinstance(error, TemplateSyntaxError) and error.name:
                where = f" ({error.name}, line {error.lineno})"
            raise UserError(
                f"A template in {self.output.templates} cannot be used{where}: "
                f"{type(error).__name__}: {str(error).rstrip('.')}."
            ) from None
