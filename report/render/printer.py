"""The child process that makes PDFs, as the parent sees it.

It loads WeasyPrint on another core while the models are fitted, and a crash in a native library
costs the PDF alone.
"""

import logging
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

from report.config.output import OutputOptions


@dataclass(frozen=True)
class Printed:
    files: dict[str, bytes] = field(default_factory=dict)
    problem: str | None = None
    warnings: list[str] = field(default_factory=list)


class Printer:
    def __init__(self, output: OutputOptions) -> None:
        self._seconds = output.pdf_seconds
        # The child makes this temporary folder, once it is ready to remove it on a signal.
        self._scratch = f"featreport-{uuid4().hex}"
        self._courier = ThreadPoolExecutor(1)
        debugging = logging.getLogger("report").isEnabledFor(logging.DEBUG)
        # -P keeps a `report.py` in the working folder from being taken for this package.
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", "report.render.worker", self._scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if debugging else subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, filter(None, sys.path)))},
        )
        self._courier.submit(self._send, output)

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    def submit(self, results_json: bytes) -> Callable[[], Printed]:
        """Starts the PDFs, and gives a function that waits for them."""
        reply = self._courier.submit(self._exchange, results_json)

        def wait() -> Printed:
            try:
                return reply.result(self._seconds)
            except TimeoutError:
                self._child.kill()
                self._child.wait()
                return Printed(
                    problem=f"No PDF was written: it took over {self._seconds:g} seconds. Try "
                    "`featreport render results.json` with a larger --set output.pdf_seconds=N."
                )

        return wait

    def close(self) -> None:
        self._child.kill()
        self._courier.shutdown()
        with suppress(OSError):
            self._child.__exit__(None, None, None)
        self._child.wait()
        with suppress(OSError):  # no temporary folder can be used, so the child made none
            shutil.rmtree(Path(tempfile.gettempdir(), self._scratch), ignore_errors=True)

    def _send(self, message: object) -> None:
        assert self._child.stdin
        pickle.dump(message, self._child.stdin)
        self._child.stdin.flush()

    def _exchange(self, results_json: bytes) -> Printed:
        assert self._child.stdout
        try:
            self._send(results_json)
            printed: Printed = pickle.load(self._child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self._child.kill()
            return Printed(
                problem=f"No PDF was written: its renderer stopped (code {self._child.wait()}). "
                "Try again with `featreport render results.json`; --debug shows its errors."
            )
        return printed
