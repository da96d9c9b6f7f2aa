"""The `featreport` command. Subcommands load what they need, so help and errors are quick."""

import gc
import logging
import os
import signal
import sys
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import NoReturn

from cyclopts import App, CycloptsError

from report.cli.daily import daily, schedule
from report.cli.inspect import inspect
from report.cli.market import market
from report.cli.run import init, render, run
from report.cli.terminal import complain, fail, flush, prepare_streams


class _Terminated(BaseException):
    """Unwinds the run on SIGTERM, so that it leaves no drafts and no temporary folder."""


def main() -> NoReturn:
    # The work is spread over threads of our own, and loading libraries makes no garbage.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A notebook names a backend that only its own Python may have. We need none.
    os.environ.pop("MPLBACKEND", None)
    gc.set_threshold(200_000)
    prepare_streams()
    signal.signal(signal.SIGTERM, _terminate)
    try:
        code = execute(sys.argv[1:])
        flush()
    except _Terminated:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)
    gc.freeze()  # spares the exit a last walk over every object
    sys.exit(code)


def _terminate(*_: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a second one must not cut the clean-up short
    raise _Terminated


def execute(arguments: Sequence[str]) -> int:
    """Runs a command line and gives its exit code."""
    log, handler = logging.getLogger("report"), _Complaints()
    log.setLevel(logging.DEBUG if "--debug" in arguments else logging.WARNING)
    log.addHandler(handler)
    try:
        return _app()([word for word in arguments if word != "--debug"]) or 0
    except CycloptsError as error:
        message = " ".join(str(error).split())
        hint = " Config keys go after --set." if "Unused" in message and "=" in message else ""
        complain(message + hint)
        return 2
    except BrokenPipeError:  # the reader of a help page or a schedule has seen enough
        return 1
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        return fail(error)
    finally:
        log.removeHandler(handler)


def _app() -> App:
    app = App(
        name="featreport",
        help="Which variables matter for a target, and how far the answer can be trusted.",
        help_epilogue="Exits 0 when done, 2 if you must change something, else 1. See --debug.",
        help_format="plaintext",
        version=lambda: version("featreport"),
        result_action="return_value",
        exit_on_error=False,
        print_error=False,
    )
    commands: list[Callable[..., object]] = [run, market, daily, schedule, render, inspect, init]
    for position, command in enumerate(commands):
        app.command(command, sort_key=position)
    return app


class _Complaints(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        complain(self.format(record))
