"""Lays out a report's PDFs with WeasyPrint. Only the child process imports this."""

import logging
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from logging.handlers import BufferingHandler
from typing import Any

from report.config.output import OutputOptions
from report.document.blocks import Document, Masthead, Section
from report.document.charts import Axis, Chart, Line
from report.document.compose import compose
from report.document.context import context_of
from report.document.korean import keep_words_whole
from report.document.wording import Wording
from report.errors import ReportError
from report.results import Results
from report.writers.html import HtmlWriter, Pictures
from report.writers.pdf_process import Printed

INSTALL_PANGO = {
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-ucrt-x86_64-pango (in MSYS2)",
    "linux": "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 "
    "(on Fedora: sudo dnf install pango)",
}


class PdfWriter:
    def __init__(self, output: OutputOptions) -> None:
        self._output = output
        self._log = BufferingHandler(capacity=sys.maxsize)
        self._log.setLevel(logging.WARNING)
        for name in ("weasyprint", "report.writers"):
            logging.getLogger(name).addHandler(self._log)

    def warm_up(self) -> Iterator[object]:
        """Does ahead of time what needs no results, in steps between which it can be stopped."""
        chart = Chart("", 99, 99, Axis("x"), Axis(), (Line((0, 1), (0, 1), "#000000"),))
        sample = Document("", Masthead("a", ()), (Section("", (chart,)),), screen=False)
        yield self._pdf(self._html.page("page.html.j2", sample, self.draw(sample)))
        yield Results.model_rebuild()
        environment, wording = self._html.environment, self._wording
        yield from map(environment.get_template, environment.list_templates(["j2"]))
        yield from (wording.compiled(key) for key, text in wording.catalogue.items() if "{" in text)

    def compose(self, results_json: bytes) -> Document:
        self._log.flush()
        results = Results.model_validate_json(results_json)
        document = compose(context_of(results, self._wording, screen=False))
        return document if "pdf" in self._output.format else replace(document, sections=())

    def draw(self, document: Document) -> Pictures:
        from report.writers.plots import drawn

        return drawn(document.charts(), self._output.lang)

    def print(self, document: Document, pictures: Pictures) -> Printed:
        wanted = {"report.pdf": document} if "pdf" in self._output.format else {}
        if self._output.brief:
            wanted["brief.pdf"] = replace(document, sections=())
        files = {
            name: self._pdf(self._html.page("report.html.j2", shown, pictures))
            for name, shown in wanted.items()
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
    def _wording(self) -> Wording:
        return Wording(self._output)

    @cached_property
    def _html(self) -> HtmlWriter:
        return HtmlWriter(self._wording)

    @cached_property
    def _styles(self) -> Any:
        return self._weasyprint.CSS(string=self._html.print_styles(), url_fetcher=self._fetcher)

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
