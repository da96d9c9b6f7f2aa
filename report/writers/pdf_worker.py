"""The child process: reads the options, then answers each results.json with charts and PDFs."""

import gc
import os
import pickle
import shutil
import signal
import sys
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING, Any, NoReturn

from report.errors import ReportError
from report.writers.pdf_process import Printed

if TYPE_CHECKING:
    from report.writers.html import Pictures
    from report.writers.pdf import PdfWriter


class Scratch:
    """The temporary folder in which WeasyPrint keeps fonts. It goes when this process does."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._path: Path | None = None

    def prepare(self) -> None:
        self._path = self._path or Path(tempfile.gettempdir(), self._name)
        self._path.mkdir(mode=0o700, exist_ok=True)
        tempfile.tempdir = str(self._path)

    def remove_and_exit(self, *_: object) -> NoReturn:
        if self._path:
            shutil.rmtree(self._path, ignore_errors=True)
        os._exit(1)


def serve(scratch: Scratch) -> None:
    signal.signal(signal.SIGTERM, scratch.remove_and_exit)
    signal.signal(signal.SIGINT, scratch.remove_and_exit)
    # Libraries print banners, so the replies get the real standard output to themselves.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # Layout makes many long-lived objects; collecting between documents is a third faster.
    gc.disable()
    inbox: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=(inbox, scratch), daemon=True).start()
    output = inbox.get()

    from report.writers.pdf import PdfWriter

    writer = PdfWriter(output)
    with suppress(Exception):  # The first document meets the same fault, and reports it.
        scratch.prepare()
        for _ in writer.warm_up():
            if not inbox.empty():
                break
    while True:
        for reply in _replies(writer, scratch, inbox.get()):
            pickle.dump(reply, replies)
            replies.flush()
        gc.collect()


def _replies(
    writer: "PdfWriter", scratch: Scratch, results_json: bytes
) -> "Iterator[Pictures | Printed]":
    """Always two: the charts, which the parent's HTML is waiting for, and then the PDFs."""
    try:
        document = writer.compose(results_json)
        pictures = writer.draw(document)
    except Exception as error:
        yield from ({}, _failure(error))
        return
    yield pictures
    try:
        scratch.prepare()
        yield writer.print(document, pictures)
    except Exception as error:
        yield _failure(error)


def _failure(error: Exception) -> Printed:
    traceback.print_exception(error)
    if isinstance(error, ReportError):
        cause = str(error)
    elif isinstance(error, OSError):
        cause = f"the temporary folder cannot be used ({error.strerror}). Free it, or set TMPDIR."
    else:
        cause = f"{error!r}. --debug shows where it happened."
    return Printed(problem=f"No PDF was written: {cause}")


def _listen(inbox: SimpleQueue[Any], scratch: Scratch) -> None:
    """The pipe closes however the parent ends, and this process ends with it."""
    try:
        while True:
            inbox.put(pickle.load(sys.stdin.buffer))
    finally:
        scratch.remove_and_exit()


if __name__ == "__main__":
    serve(Scratch(sys.argv[1]))
