"""The one level of parallelism: threads, which share the table and call code that frees the GIL."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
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


@contextmanager
def open_workers(jobs: int, progress: Progress | None = None) -> Iterator[Workers]:
    count = jobs if jobs > 0 else cpu_count()
    trust = partial(sklearn.set_config, **TRUSTING)
    pool = ThreadPoolExecutor(count, initializer=trust) if count > 1 else None
    # One BLAS thread, so that sums are added in the same order whatever the number of jobs.
    with threadpool_limits(1), sklearn.config_context(**TRUSTING), warnings.catch_warnings():
        # A final fit that does not converge becomes a finding in the report.
        warnings.simplefilter("ignore", ConvergenceWarning)
        try:
            yield Workers(pool, progress or (lambda stage, done, total: None))
        finally:
            if pool:
                pool.shutdown(cancel_futures=True)
