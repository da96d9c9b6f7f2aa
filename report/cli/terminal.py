"""What the commands print."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from report.errors import ReportError


def prepare_streams() -> None:
    """A job may be started with any of its standard streams closed."""
    for name, mode in {"stdin": "r", "stdout": "w", "stderr": "w"}.items():
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
        getattr(sys, name).reconfigure(errors="replace")


def say(text: str) -> None:
    _write(sys.stdout, _printable(text) + "\n")


def complain(text: str) -> None:
    _write(sys.stderr, f"featreport: {_printable(text)}\n")


def flush() -> None:
    _write(sys.stdout, "")


def _write(stream: TextIO, text: str) -> None:
    """If the reader, such as `head`, has gone, the work goes on unheard."""
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(error, BrokenPipeError):
            complain(f"Cannot print: {error.strerror}.")


def fail(error: Exception, subject: str = "") -> int:
    """Says what went wrong, and gives the exit code. Only --debug shows the traceback."""
    logging.getLogger("report").debug("Traceback", exc_info=error)
    if isinstance(error, ReportError):
        complain(f"{subject}{error}")
        return error.exit_code
    if isinstance(error, MemoryError):
        complain(f"{subject}The memory ran out. Use fewer rows, or --drop the largest categories.")
        return 1
    kind = type(error).__name__
    complain(f"{subject}Unexpected {kind}: {error}. --debug shows where it happened.")
    return 1


@contextmanager
def progress_display() -> Iterator[Callable[[str, int, int], None]]:
    """A bar on a terminal, which is gone when the work ends; nothing in a log or a pipe."""
    if not sys.stderr.isatty():
        yield lambda stage, done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description:16}"), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as display:
        task = display.add_task("Reading", total=None)
        # One step is held back, so that the bar never looks finished between stages.
        yield lambda stage, done, total: display.update(
            task, description=stage, completed=done, total=total + 1
        )


def _printable(text: str) -> str:
    """Users' names may hold control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() or c in "\n\u00a0\u202f" else ascii(c)[1:-1] for c in text)
