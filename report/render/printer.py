"""The child process that makes PDFs, as the parent sees it.

It loads WeasyPrint on another core while the models are fitted, and a crash in a native library
costs the PDF alone.
"""

import os
import pickle
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from tempfile import TemporaryDirectory

from report.config.output import OutputOptions


@dataclass(frozen=True)
class Printed:
    files: dict[str, bytes] = field(default_factory=dict)
    problem: str | None = None
    warnings: list[str] = field(default_factory=list)


class Printer:
    def __init__(self, output: OutputOptions) -> None:
        self._scratch = TemporaryDirectory(prefix="featreport-", ignore_cleanup_errors=True)
        self._courier = ThreadPoolExecutor(1)
        # -P keeps a `report.py` in the working folder from being taken for this package.
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", "report.render.worker", self._scratch.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, filter(None, sys.path)))},
        )
        self._courier.submit(self._send, output)

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    def submit(self, results_json: bytes) -> Future[Printed]:
        return self._courier.submit(self._exchange, results_json)

    def close(self) -> None:
        self._child.kill()
        self._courier.shutdown()
        with suppress(OSError):
            self._child.__exit__(None, None, None)
        self._child.wait()
        self._scratch.cleanup()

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
                "Try again with `featreport render results.json`."
            )
        return printed
