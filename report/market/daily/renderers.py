"""Keeps one renderer for each look, since starting one costs as much as a report."""

from contextlib import ExitStack
from pathlib import Path

from report.config.output import OutputOptions
from report.writers import Renderer


class Renderers(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self._renderers: dict[OutputOptions, Renderer] = {}
        self._printing: Renderer | None = None

    def renderer(self, output: OutputOptions) -> Renderer:
        """For pages and text."""
        look = output.model_copy(update={"dir": Path()})
        if look not in self._renderers:
            self._renderers[look] = Renderer(look)
        return self._renderers[look]

    def for_reports(self, output: OutputOptions) -> Renderer:
        """Only one at a time keeps a process for its PDFs."""
        renderer = self.renderer(output)
        if renderer is not self._printing:
            self.close()
            self._printing = self.enter_context(renderer)
        return renderer
