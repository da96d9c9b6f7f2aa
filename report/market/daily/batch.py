"""Spreads tasks over this machine's cores, or over a Dask cluster."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from report.errors import ReportError, UserError
from report.market.daily.build import Built, Task, build, build_all, rendered
from report.market.daily.renderers import Renderers

Outcomes = Iterator[Built | Exception]
_LARGEST_SHARE = 25
"""Tasks that a worker takes at once. They share a renderer, and are redone if it dies."""


def run_tasks(tasks: Sequence[Task], scheduler: str | None, renderers: Renderers) -> Outcomes:
    """One outcome for each task, in their order, even if the workers are lost."""
    outcomes = (
        _on_cluster(tasks, scheduler, renderers) if scheduler else _on_cores(tasks, renderers)
    )
    left = len(tasks)
    try:
        for outcome in outcomes:
            left -= 1
            yield outcome
    except Exception as error:
        yield from [error] * left


def _on_cores(tasks: Sequence[Task], renderers: Renderers) -> Outcomes:
    from joblib import Parallel, delayed, effective_n_jobs, parallel_config

    workers = min(len(tasks), *(effective_n_jobs(one.config.study.jobs or 1) for one in tasks))
    if workers == 1:
        yield from (build(task, renderers) for task in tasks)
        return
    with parallel_config("loky", inner_max_num_threads=1):
        parallel = Parallel(workers, return_as="generator", batch_size=1, max_nbytes=None)
        for built in parallel(map(delayed(build_all), _shares(tasks, workers))):
            yield from built


def _on_cluster(tasks: Sequence[Task], scheduler: str, renderers: Renderers) -> Outcomes:
    try:
        from distributed import Client
    except ImportError:
        raise UserError("market.scheduler needs Dask: pip install 'featreport[dask]'.") from None

    # A logo or templates are files on this machine, so such reports are rendered here.
    remote = not any(one.config.output.logo or one.config.output.templates for one in tasks)
    try:
        client = Client(scheduler, set_as_default=False, timeout=30)  # type: ignore[no-untyped-call]
        with client:
            client.wait_for_workers(1, timeout=60)
            shares = _shares(tasks, 2 * len(client.nthreads()))  # type: ignore[no-untyped-call]
            futures = [client.submit(build_all, share, remote, pure=False) for share in shares]
            for share, future in zip(shares, futures, strict=True):
                for task, built in zip(share, future.result(), strict=True):
                    if not remote and isinstance(built, Built):
                        built = rendered(task, built, renderers)
                    yield built
    except (OSError, ValueError) as error:
        raise ReportError(f"Cannot use the Dask scheduler at {scheduler}: {error}.") from None


def _shares(tasks: Sequence[Task], workers: int) -> list[list[Task]]:
    """Equal shares, as many as keep every worker busy. Each task then uses one core."""
    count = min(len(tasks), workers * math.ceil(len(tasks) / workers / _LARGEST_SHARE))
    single = []
    for task in tasks:
        study = task.config.study.model_copy(update={"jobs": 1})
        single.append(replace(task, config=task.config.model_copy(update={"study": study})))
    edges = [len(tasks) * share // count for share in range(count + 1)]
    return [single[start:end] for start, end in pairwise(edges)]
