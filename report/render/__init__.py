"""Turns Results into documents. Importing this loads no template engine and no PDF library."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, cast

from report.config.output import OutputOptions
from report.errors import ReportError, UserError
from report.render.branding import check_branding
from report.render.printer import Printer

if TYPE_CHECKING:
    from report.render.pages import Pages
    from report.results import Results

log = logging.getLogger("report")


@dataclass(frozen=True)
class Documents:
    files: dict[str, bytes]
    problems: list[str]
    """Why each file that was asked for and is not among `files` could not be made."""

    def raise_problems(self) -> None:
        """To be called once the other files are safe."""
        if self.problems:
            raise ReportError("\n".join(self.problems))


def file_names(output: OutputOptions, predictions: bool = True) -> list[str]:
    """The files of a report with these options."""
    wanted = {
        "report.pdf": "pdf" in output.format,
        "brief.pdf": output.brief,
        "report.html": "html" in output.format,
        "results.json": True,
        "features.csv": True,
        "scores.csv": True,
        "predictions.csv": predictions,
    }
    return [name for name in wanted if wanted[name]]


class Renderer:
    """Enter it before the analysis starts, and keep it for as many reports as there are."""

    def __init__(self, output: OutputOptions) -> None:
        self.output = output
        self._printer: Printer | None = None

    def __enter__(self) -> Self:
        check_branding(self.output)
        if "pdf" in self.output.format or self.output.brief:
            self._printer = Printer(self.output)
        return self

    def __exit__(self, *_: object) -> None:
        if self._printer:
            self._printer.close()

    def documents(self, results: "Results") -> Documents:
        """Every file of the report that can be made. One that fails costs no other."""
        from report.render import exports

        if self._printer and not self._printer.alive:
            self._printer.close()
            self._printer = Printer(self.output)
        files, problems = {"results.json": exports.results_json(results)}, []
        printing = self._printer.submit(files["results.json"]) if self._printer else None
        writers: dict[str, Callable[[], bytes]] = {
            "report.html": lambda: self.pages.report(results).encode(),
            "features.csv": lambda: exports.table_csv(exports.features_rows(results)),
            "scores.csv": lambda: exports.table_csv(exports.scores_rows(results)),
            "predictions.csv": lambda: exports.predictions_csv(cast(Any, results.predictions)),
        }
        names = file_names(self.output, results.predictions is not None)
        for name in filter(writers.get, names):
            try:
                files[name] = writers[name]()
            except UserError:
                raise
            except Exception as error:
                log.debug("Traceback", exc_info=error)
                problems.append(f"No {name} was written: {error!r}.")
        if printing:
            printed = printing()
            for warning in printed.warnings:
                log.warning(warning)
            files |= printed.files
            problems += [printed.problem] if printed.problem else []
        return Documents({name: files[name] for name in names if name in files}, problems)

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
