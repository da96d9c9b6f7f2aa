"""Turns Results into documents. Importing this loads no template engine and no PDF library."""

import logging
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from report.config.output import OutputOptions
from report.render.branding import check_branding
from report.render.printer import Printer

if TYPE_CHECKING:
    from report.render.pages import Pages
    from report.results import Results


class Renderer:
    """Enter it before the analysis starts, and keep it for as many reports as there are."""

    def __init__(self, output: OutputOptions) -> None:
        self.output = output
        self.problem: str | None = None
        """Why the last call of `documents` gave no PDF."""
        self._printer: Printer | None = None

    def __enter__(self) -> Self:
        check_branding(self.output)
        if "pdf" in self.output.format or self.output.brief:
            self._printer = Printer(self.output)
        return self

    def __exit__(self, *_: object) -> None:
        if self._printer:
            self._printer.close()

    def documents(self, results: "Results") -> dict[str, bytes]:
        """Every file of the report by name. Where the PDF fails, see `problem`."""
        from report.render import exports

        if self._printer and not self._printer.alive:
            self._printer.close()
            self._printer = Printer(self.output)
        stored = exports.results_json(results)
        printing = self._printer.submit(stored) if self._printer else None
        files = {
            "results.json": stored,
            "features.csv": exports.table_csv(exports.features_rows(results)),
            "scores.csv": exports.table_csv(exports.scores_rows(results)),
        }
        if results.predictions is not None:
            files["predictions.csv"] = exports.predictions_csv(results.predictions)
        if "html" in self.output.format:
            files = {"report.html": self.pages.report(results).encode()} | files
        if printing:
            printed = printing.result()
            self.problem = printed.problem
            for warning in printed.warnings:
                logging.getLogger(__name__).warning(warning)
            files = printed.files | files
        return files

    def page(self, template: str, /, **context: Any) -> bytes:
        """Another page in the report's language and look, such as an index."""
        return self.pages.render(template, **context).encode()

    def summary(self, results: "Results") -> list[str]:
        """The answer and the warnings of page one, as plain lines."""
        return self.pages.summary(results)

    @cached_property
    def pages(self) -> "Pages":
        from report.render.pages import Pages

        return Pages(self.output)


def summary(results: "Results", lang: str = "en") -> list[str]:
    return Renderer(OutputOptions.model_validate({"lang": lang})).summary(results)


def html(results: "Results", output: OutputOptions | None = None) -> str:
    return Renderer(output or OutputOptions()).pages.report(results)
