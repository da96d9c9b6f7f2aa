"""Spreads orders over this machine's cores, or over a Dask cluster."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from report.daily.build import Built, Order, build, build_all, rendered
from report.daily.workshop import Workshop
from report.errors import ReportError, UserError

Outcomes = Iterator[Built | Exception]
_LARGEST_SHARE = 25
"""Orders that a worker takes at once. They share a renderer, and are redone if it dies."""


def run_orders(orders: Sequence[Order], scheduler: str | None, workshop: Workshop) -> Outcomes:
    """One outcome for each order, in their order, even if the workers are lost."""
    outcomes = (
        _on_cluster(orders, scheduler, workshop) if scheduler else _on_cores(orders, workshop)
    )
    left = len(orders)
    try:
        for outcome in outcomes:
            left -= 1
            yield outcome
    except Exception as error:
        yield from [error] * left


def _on_cores(orders: Sequence[Order], workshop: Workshop) -> Outcomes:
    from joblib import Parallel, delayed, effective_n_jobs, parallel_config

    workers = min(len(orders), *(effective_n_jobs(one.config.study.jobs or 1) for one in orders))
    if workers == 1:
        yield from (build(order, workshop) for order in orders)
        return
    with parallel_config("loky", inner_max_num_threads=1):
        parallel = Parallel(workers, return_as="generator", batch_size=1, max_nbytes=None)
        for built in parallel(map(delayed(build_all), _shares(orders, workers))):
            yield from built


def _on_cluster(orders: Sequence[Order], scheduler: str, workshop: Workshop) -> Outcomes:
    try:
        from distributed import Client
    except ImportError:
        raise UserError("market.scheduler needs Dask: pip install 'featreport[dask]'.") from None

    # A logo or templates are files on this machine, so such reports are rendered here.
    remote = not any(one.config.output.logo or one.config.output.templates for one in orders)
    try:
        client = Client(scheduler, set_as_default=False, timeout=30)  # type: ignore[no-untyped-call]
        with client:
            client.wait_for_workers(1, timeout=60)
            shares = _shares(orders, 2 * len(client.nthreads()))  # type: ignore[no-untyped-call]
            futures = [client.submit(build_all, share, remote, pure=False) for share in shares]
            for share, future in zip(shares, futures, strict=True):
                for order, built in zip(share, future.result(), strict=True):
                    if not remote and isinstance(built, Built):
                        built = rendered(order, built, workshop)
                    yield built
    except (OSError, ValueError) as error:
        raise ReportError(f"Cannot use the Dask scheduler at {scheduler}: {error}.") from None


def _shares(orders: Sequence[Order], workers: int) -> list[list[Order]]:
    """Equal shares, as many as keep every worker busy. Each order then uses one core."""
    count = min(len(orders), workers * math.ceil(len(orders) / workers / _LARGEST_SHARE))
    single = []
    for order in orders:
        study = order.config.study.model_copy(update={"jobs": 1})
        single.append(replace(order, config=order.config.model_copy(update={"study": study})))
    edges = [len(orders) * share // count for share in range(count + 1)]
    return [single[start:end] for start, end in pairwise(edges)]
