"""The child process that makes PDFs: reads the options, then answers each results.json."""

import gc
import os
import pickle
import shutil
import sys
import tempfile
from queue import SimpleQueue
from threading import Thread
from typing import Any

from report.errors import ReportError
from report.render.printer import Printed


def serve(scratch: str) -> None:
    # Libraries print banners, so the replies get the real standard output to themselves.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    tempfile.tempdir = scratch
    # Layout makes many long-lived objects; collecting between documents is a third faster.
    gc.disable()
    inbox: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=(inbox, scratch), daemon=True).start()
    output = inbox.get()

    from report.render.pdf import Press

    press = Press(output)
    try:
        for _ in press.warm_up():
            if not inbox.empty():
                break
    except Exception:
        pass  # The first document meets the same fault, and reports it.
    while True:
        results_json = inbox.get()
        try:
            printed = press.print(results_json)
        except Exception as error:
            cause = error if isinstance(error, ReportError) else repr(error)
            printed = Printed(problem=f"No PDF was written: {cause}")
        pickle.dump(printed, replies)
        replies.flush()
        gc.collect()


def _listen(inbox: SimpleQueue[Any], scratch: str) -> None:
    """The pipe closes however the parent ends, and this process ends with it."""
    try:
        while True:
            inbox.put(pickle.load(sys.stdin.buffer))
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)


if __name__ == "__main__":
    serve(sys.argv[1])
