"""Makes a report's files. Importing this loads no template engine, plotting or PDF library."""

import logging
from collections.abc import Callable
from functools import cached_property
from types import TracebackType
from typing import TYPE_CHECKING, Self

from report.config.output import OutputOptions
from report.errors import ReportError, UserError
from report.writers.branding import check_branding
from report.writers.pdf_process import PdfJob, PdfProcess

if TYPE_CHECKING:
    from report.document.blocks import Document
    from report.document.wording import Wording
    from report.results import Results
    from report.writers.html import HtmlWriter

log = logging.getLogger("report")


class Files:
    """What could be made of a report. Save it inside `with`; leaving that raises for the rest."""

    def __init__(self, made: dict[str, bytes], problems: list[str]) -> None:
        self._made, self._problems = made, problems

    def __enter__(self) -> dict[str, bytes]:
        return self._made

    def __exit__(self, raised: type | None, _: object, __: TracebackType | None) -> None:
        if self._problems and not raised:
            raise ReportError("\n".join(self._problems))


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
        self._process: PdfProcess | None = None

    def __enter__(self) -> Self:
        check_branding(self.output)
        if "pdf" in self.output.format or self.output.brief:
            self._process = PdfProcess(self.output)
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.close()

    def files(self, results: "Results") -> Files:
        """Every file of the report. One that fails costs no other."""
        from report.writers import exports

        made = {"results.json": exports.results_json(results)}
        job = self._start_pdfs(made["results.json"])
        writers: dict[str, Callable[[], bytes]] = {
            "features.csv": lambda: exports.table_csv(exports.features_rows(results)),
            "scores.csv": lambda: exports.table_csv(exports.scores_rows(results)),
            "predictions.csv": lambda: exports.predictions_csv(results),
            "report.html": lambda: self.html(results, job).encode(),
        }
        names, problems = file_names(self.output, results.predictions is not None), []
        for name in (name for name in writers if name in names):
            try:
                made[name] = writers[name]()
            except UserError:
                raise
            except Exception as error:
                log.debug("Traceback", exc_info=error)
                problems.append(f"No {name} was written: {error!r}.")
        if job:
            printed = job.printed()
            for warning in printed.warnings:
                log.warning(warning)
            made |= printed.files
            problems += [printed.problem] if printed.problem else []
        return Files({name: made[name] for name in names if name in made}, problems)

    def html(self, results: "Results", job: PdfJob | None = None) -> str:
        """It takes the charts that were drawn for the PDF, and draws any others."""
        from report.document.compose import compose
        from report.document.context import context_of

        document = compose(context_of(results, self.wording))
        pictures = dict(job.pictures()) if job else {}
        if missing := [chart for chart in document.charts() if chart not in pictures]:
            from report.writers.plots import drawn

            pictures |= drawn(missing, self.output.lang)
        return self._html.page("report.html.j2", document, pictures)

    def page(self, document: "Document") -> bytes:
        """Another page in the report's look, such as an index."""
        return self._html.page("page.html.j2", document, pictures={}).encode()

    def summary(self, results: "Results") -> list[str]:
        """The answer and the warnings of page one, as plain lines."""
        from report.document.context import context_of
        from report.document.summary import summary_lines

        return summary_lines(context_of(results, self.wording))

    @cached_property
    def wording(self) -> "Wording":
        from report.document.wording import Wording

        return Wording(self.output)

    @cached_property
    def _html(self) -> "HtmlWriter":
        from report.writers.html import HtmlWriter

        return HtmlWriter(self.wording)

    def _start_pdfs(self, results_json: bytes) -> PdfJob | None:
        if self._process and not self._process.alive:
            self._process.close()
            self._process = PdfProcess(self.output)
        return self._process.submit(results_json) if self._process else None
