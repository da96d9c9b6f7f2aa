"""What the commands print."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from report.errors import ReportError


def say(text: str) -> None:
    print(_printable(text))


def complain(text: str) -> None:
    print(f"featreport: {_printable(text)}", file=sys.stderr)


def fail(error: Exception, subject: str = "") -> int:
    """Says what went wrong, and gives the exit code. Only --debug shows the traceback."""
    logging.getLogger("report").debug("Traceback", exc_info=error)
    if isinstance(error, ReportError):
        complain(f"{subject}{error}")
        return error.exit_code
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
