"""The child process that draws the charts and makes the PDFs, as the parent sees it.

It loads matplotlib and WeasyPrint on another core while the models are fitted, and a crash in a
native library costs the PDF alone. It is a plain subprocess because `multiprocessing` would run a
user's script again, and no pool can be started from a worker of Dask or of another pool.
"""

import logging
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from uuid import uuid4

from report.config.output import OutputOptions
from report.document.charts import Chart

LOST_CHILD = (OSError, EOFError, pickle.UnpicklingError)


@dataclass(frozen=True)
class Printed:
    files: dict[str, bytes] = field(default_factory=dict)
    problem: str | None = None
    warnings: list[str] = field(default_factory=list)


class PdfJob:
    """One report's two replies, which share a time limit: first the charts, then the PDFs."""

    def __init__(
        self, pictures: Future[Any], printed: Future[Any], seconds: float, stop: Callable[[], int]
    ) -> None:
        self._pictures, self._printed, self._stop = pictures, printed, stop
        self._seconds, self._deadline = seconds, time.monotonic() + seconds

    def pictures(self) -> Mapping[Chart, str]:
        """None at all if the child has failed, which `printed` then explains."""
        with suppress(TimeoutError, *LOST_CHILD):
            return dict(self._pictures.result(self._deadline - time.monotonic()))
        return {}

    def printed(self) -> Printed:
        try:
            printed: Printed = self._printed.result(self._deadline - time.monotonic())
        except TimeoutError:
            self._stop()
            return Printed(
                problem=f"No PDF was written: it took over {self._seconds:g} seconds. Try "
                "`featreport render results.json` with a larger --set output.pdf_seconds=N."
            )
        except LOST_CHILD:
            return Printed(
                problem=f"No PDF was written: its renderer stopped (code {self._stop()}). "
                "Try again with `featreport render results.json`; --debug shows its errors."
            )
        return printed


class PdfProcess:
    def __init__(self, output: OutputOptions) -> None:
        self._seconds = output.pdf_seconds
        # The child makes this temporary folder, once it is ready to remove it on a signal.
        self._scratch = f"featreport-{uuid4().hex}"
        self._pipes = ThreadPoolExecutor(1)
        debugging = logging.getLogger("report").isEnabledFor(logging.DEBUG)
        paths = os.pathsep.join(map(str, filter(None, sys.path)))
        # -P keeps a `report.py` in the working folder from being taken for this package.
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", "report.writers.pdf_worker", self._scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if debugging else subprocess.DEVNULL,
            # The child does no linear algebra, and shows nothing in a notebook.
            env=os.environ | {"PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1", "MPLBACKEND": ""},
        )
        self._pipes.submit(self._send, output)

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    def submit(self, results_json: bytes) -> PdfJob:
        self._pipes.submit(self._send, results_json)
        pictures, printed = self._pipes.submit(self._receive), self._pipes.submit(self._receive)
        return PdfJob(pictures, printed, self._seconds, self._stop)

    def close(self) -> None:
        self._child.kill()
        self._pipes.shutdown()
        with suppress(OSError):
            self._child.__exit__(None, None, None)
        self._child.wait()
        with suppress(OSError):  # no temporary folder can be used, so the child made none
            shutil.rmtree(Path(tempfile.gettempdir(), self._scratch), ignore_errors=True)

    def _stop(self) -> int:
        self._child.kill()
        return self._child.wait()

    def _send(self, message: object) -> None:
        """If the child is gone, that shows when its reply is read."""
        assert self._child.stdin
        pickle.dump(message, self._child.stdin)
        self._child.stdin.flush()

    def _receive(self) -> Any:
        assert self._child.stdout
        return pickle.load(self._child.stdout)
