"""Lays out the print pages with WeasyPrint. Only the child process imports this."""

import logging
import sys
from collections.abc import Iterator
from functools import cached_property
from logging.handlers import BufferingHandler
from typing import Any

from report.config.output import OutputOptions
from report.errors import ReportError
from report.render.korean import keep_words_whole
from report.render.pages import Pages
from report.render.printer import Printed
from report.results import Results

INSTALL_PANGO = {
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-ucrt-x86_64-pango (in MSYS2)",
    "linux": "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 "
    "(on Fedora: sudo dnf install pango)",
}


class Press:
    def __init__(self, output: OutputOptions) -> None:
        self._output = output
        self._log = BufferingHandler(capacity=sys.maxsize)
        self._log.setLevel(logging.WARNING)
        logging.getLogger("weasyprint").addHandler(self._log)

    def warm_up(self) -> Iterator[object]:
        """Does ahead of time what needs no results, in steps between which it can be stopped."""
        yield self._pdf(self._pages.render("base.html.j2", screen=False))
        yield Results.model_rebuild()
        environment, wording = self._pages.environment, self._pages.wording
        yield from map(environment.get_template, environment.list_templates(["j2"]))
        yield from (wording.compiled(key) for key, text in wording.catalogue.items() if "{" in text)

    def print(self, results_json: bytes) -> Printed:
        self._log.flush()
        results = Results.model_validate_json(results_json)
        wanted = {"report": "pdf" in self._output.format, "brief": self._output.brief}
        files = {
            f"{name}.pdf": self._pdf(self._pages.report(results, False, brief=name == "brief"))
            for name in filter(wanted.get, wanted)
        }
        return Printed(files, warnings=_warnings(self._log.buffer))

    def _pdf(self, page: str) -> bytes:
        if self._output.lang == "ko":
            page = keep_words_whole(page)
        # WeasyPrint can break a line too early after an inline element, and is faster without.
        page = page.replace("<var>", "").replace("</var>", "")
        document = self._weasyprint.HTML(string=page, url_fetcher=self._fetcher)
        return bytes(document.write_pdf(stylesheets=[self._styles], pdf_tags=True))

    @cached_property
    def _pages(self) -> Pages:
        return Pages(self._output)

    @cached_property
    def _styles(self) -> Any:
        styles = self._pages.render("styles/all.css.j2", screen=False)
        return self._weasyprint.CSS(string=styles, url_fetcher=self._fetcher)

    @cached_property
    def _fetcher(self) -> Any:
        """Everything is embedded, so no file and no address is ever read."""
        return self._weasyprint.urls.URLFetcher(allowed_protocols={"data"})

    @cached_property
    def _weasyprint(self) -> Any:
        try:
            import weasyprint
        except OSError:
            command = INSTALL_PANGO.get(sys.platform, INSTALL_PANGO["linux"])
            raise ReportError(f"the Pango library is missing. Install it with: {command}") from None
        return weasyprint


def _warnings(records: list[logging.LogRecord]) -> list[str]:
    no_font = (
        "Some characters show as boxes in the PDF. Install a font for their script, such as Noto."
    )
    messages = (record.getMessage() for record in records)
    return list(dict.fromkeys(no_font if ".notdef" in text else text for text in messages))
