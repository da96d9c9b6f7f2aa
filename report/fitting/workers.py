"""The one level of parallelism: threads, which share the table and call code that frees the GIL."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from threading import Lock
from typing import TypeVar

import sklearn
from joblib import cpu_count
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the steps done and the steps in all."""

TRUSTING = {"skip_parameter_validation": True, "assume_finite": True}


@dataclass(frozen=True)
class Workers:
    pool: ThreadPoolExecutor | None
    progress: Progress

    def map(
        self, work: Callable[[Item], Result], items: Iterable[Item], stage: str | None = None
    ) -> Iterator[Result]:
        """Starts at once where there is a pool; the results come in order."""
        items = list(items)
        results = self.pool.map(work, items) if self.pool else map(work, items)
        return self._reported(results, stage, len(items)) if stage else results

    def start(self, work: Callable[[], Result]) -> Callable[[], Result]:
        """Starts the work, and gives a function that waits for its result."""
        if self.pool is None:
            return work
        return self.pool.submit(work).result

    def _reported(self, results: Iterator[Result], stage: str, total: int) -> Iterator[Result]:
        for done, result in enumerate(results, 1):
            self.progress(stage, done, total)
            yield result


class _ProcessSettings:
    """What an analysis needs of settings that belong to the whole process.

    Analyses may overlap in a user's threads, so the first to start makes the settings and the last
    to end restores them.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._undo = Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                # One BLAS thread, so that sums are added in one order whatever the number of jobs.
                # Only the thread that set the limit can lift it, so it gets a thread of its own.
                keeper = self._undo.enter_context(ThreadPoolExecutor(1))
                limit = keeper.submit(threadpool_limits, 1, "blas").result()
                self._undo.callback(lambda: keeper.submit(limit.restore_original_limits).result())
                # A final fit that does not converge becomes a finding in the report.
                quiet = warnings.catch_warnings(action="ignore", category=ConvergenceWarning)
                self._undo.enter_context(quiet)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._undo.close()


process_settings = _ProcessSettings()


@contextmanager
def open_workers(jobs: int, progress: Progress | None = None) -> Iterator[Workers]:
    count = jobs if jobs > 0 else cpu_count()
    trust = partial(sklearn.set_config, **TRUSTING)
    pool = ThreadPoolExecutor(count, initializer=trust) if count > 1 else None
    with process_settings, sklearn.config_context(**TRUSTING):
        try:
            yield Workers(pool, progress or (lambda stage, done, total: None))
        finally:
            if pool:
                # After a signal, nobody wants to wait for the fits under way.
                interrupted = not isinstance(sys.exception(), Exception | None)
                pool.shutdown(wait=not interrupted, cancel_futures=True)
