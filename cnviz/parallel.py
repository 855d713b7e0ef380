"""Run one job over many inputs, in order and with flat memory, on this machine's cores or a Dask cluster."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from cnviz.errors import CnvizError

_In = TypeVar("_In")
_Out = TypeVar("_Out")
_AHEAD = 4
"""Inputs in flight for each worker: enough that one slow lattice leaves no core idle."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def stream(
    job: Callable[[_In], _Out], inputs: Iterable[_In], jobs: int | None = None, scheduler: str | None = None
) -> Generator[_Out, None, None]:
    """Yield ``job(input)`` for each input. Closing the generator cancels the work that has not begun."""
    if scheduler is None and (jobs or cores()) == 1:
        yield from map(job, inputs)
        return
    with _executor(jobs, scheduler) as (executor, workers):
        pending: deque[Future[_Out]] = deque()
        try:
            for item in inputs:
                pending.append(executor.submit(job, item))
                if len(pending) >= _AHEAD * workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


@contextmanager
def _executor(jobs: int | None, scheduler: str | None) -> Iterator[tuple[Executor, int]]:
    if scheduler is None:
        with ThreadPoolExecutor(jobs or cores()) as pool:
            yield pool, jobs or cores()
        return
    try:
        from distributed import Client
    except ImportError:
        raise CnvizError('a scheduler needs the Dask extra: run pip install ".[dask]" in the cnviz folder') from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CnvizError(f"cannot reach the Dask scheduler at {scheduler}: {error}") from None
    with client:
        yield client.get_executor(pure=False), jobs or max(1, sum(client.nthreads().values()))
