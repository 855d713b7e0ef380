"""Run one job over many inputs, in order and with flat memory, on this machine's cores or a Dask cluster."""

from __future__ import annotations

import gc
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from mmap import mmap
from typing import Any, NamedTuple, TypeVar

from cnviz import waiting
from cnviz.errors import CnvizError

_In = TypeVar("_In")
_Out = TypeVar("_Out")
_AHEAD = 4
"""Inputs in flight for each worker: enough that one slow input leaves no core idle."""
_ALONE = 0.02
"""Seconds of work before any worker starts. Small jobs never need one, and forks inherit the compiled code."""
_SLOW = 0.7
"""Seconds for which threads may work on little more than one core before new processes are started beside them."""
_PATIENCE = 20
"""Seconds for which a cluster may have no worker, and a new process no work."""
_STOPPED = "a worker was stopped, perhaps for want of memory; try fewer jobs"

_inherited: Callable[[Any], Any]


class _Pool(NamedTuple):
    submit: Callable[[Any], Future[Any]]
    result: Callable[[Future[Any]], Any]
    workers: int


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def stream(
    job: Callable[[_In], _Out],
    inputs: Iterable[_In],
    jobs: int | None = None,
    scheduler: str | None = None,
    portable: bool = False,
) -> Generator[_Out, None, None]:
    """Yield ``job(input)`` for each input. Closing the generator cancels the rest of the work.

    A job is ``portable`` if it is small enough to be worth sending to a new process.
    """
    items, workers, began = iter(inputs), jobs or cores(), time.monotonic()
    if scheduler is None:
        for item in items:
            yield job(item)
            if workers > 1 and time.monotonic() - began > _ALONE:
                break
        else:
            return
    with _cluster(job, scheduler) if scheduler else _local(job, workers, portable) as (submit, result, workers):
        pending: deque[Future[_Out]] = deque()
        try:
            for item in items:
                pending.append(submit(item))
                if len(pending) >= _AHEAD * workers:
                    yield result(pending.popleft())
            while pending:
                yield result(pending.popleft())
        except BrokenExecutor:
            raise CnvizError(_STOPPED) from None
        finally:
            for future in pending:
                with suppress(Exception):  # a lost cluster cannot be told
                    future.cancel()


@contextmanager
def _local(job: Callable[[_In], _Out], workers: int, portable: bool) -> Iterator[_Pool]:
    """Forks where that is safe. Threads elsewhere, which share out only the compiled part of the work.

    Once the pool is left, ``waiting.check`` ends the work that is still under way, so that leaving is quick.
    """
    with mmap(-1, 1) as is_left, ExitStack() as stack:  # a byte that forks share

        def check() -> None:
            if is_left[0]:
                raise CancelledError

        def watched(item: _In) -> _Out:
            check()
            waiting.watcher.set(check)
            return job(item)

        if sys.platform != "linux" or threading.active_count() > 1:
            threads = stack.enter_context(ThreadPoolExecutor(workers))
            spawned = stack.enter_context(closing(_Spawned(job, (workers - 1) * portable)))
            pool = _Pool(lambda item: spawned.offer(item) or threads.submit(watched, item), Future.result, workers)
        else:
            from concurrent.futures import ProcessPoolExecutor
            from multiprocessing import get_context

            forks = stack.enter_context(ProcessPoolExecutor(workers, get_context("fork"), _become_worker, (watched,)))
            pool = _Pool(lambda item: forks.submit(_work, item), Future.result, workers)
        stack.callback(is_left.write_byte, 1)
        yield pool


class _Spawned:
    """New processes, for work that is mostly Python's. They take a second to start, and the threads go on meanwhile."""

    def __init__(self, job: Callable[[Any], Any], count: int) -> None:
        self._job, self._count = job, count
        self._began = time.monotonic(), time.process_time()
        self._executor: Any = None
        self._ready: list[Future[None]] = []
        self._given: list[Future[Any]] = []

    def offer(self, item: Any) -> Future[Any] | None:
        """None unless a process has time for it."""
        elapsed, worked = time.monotonic() - self._began[0], time.process_time() - self._began[1]
        if self._count and not self._executor and elapsed > _SLOW and worked < 1.3 * elapsed:
            self._start()
        self._given = [future for future in self._given if not future.done()]
        if len(self._given) >= 2 * sum(one.done() and not one.exception() for one in self._ready):
            return None
        self._given.append(future := self._executor.submit(_work, item))
        return future

    def _start(self) -> None:
        # Unlike those of the standard library, loky's do not run the main script again. In the app that is a page.
        import cloudpickle
        from loky import ProcessPoolExecutor

        given = cloudpickle.dumps(self._job), gc.get_threshold()[0]
        self._executor = ProcessPoolExecutor(self._count, timeout=_PATIENCE, initializer=_receive, initargs=given)
        self._ready = [self._executor.submit(int) for _ in range(self._count)]

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(wait=False)


def _receive(job: bytes, threshold: int) -> None:
    global _inherited
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(threshold)
    _inherited = pickle.loads(job)


def _become_worker(job: Callable[[Any], Any]) -> None:
    from multiprocessing import parent_process

    def die_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    global _inherited
    _inherited = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent, which then stops the workers
    threading.Thread(target=die_with_parent, daemon=True).start()


def _work(item: Any) -> Any:
    return _inherited(item)


@contextmanager
def _cluster(job: Callable[[_In], _Out], scheduler: str) -> Iterator[_Pool]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise CnvizError('a scheduler needs the Dask extra: run pip install ".[dask]" in the cnviz folder') from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CnvizError(f"cannot reach the Dask scheduler at {scheduler}: {error}") from None
    lost = CnvizError(f"lost the Dask scheduler at {scheduler}; start it and run this again")

    def threads() -> int:
        """Those of all its workers. A cluster that is starting or growing is given some time to get one."""
        for _ in range(_PATIENCE):
            if client.status != "running":
                raise lost
            try:
                if found := sum(client.nthreads().values()):
                    return found
            except (OSError, RuntimeError, AttributeError):  # the last two, if it closes during the call
                raise lost from None
            time.sleep(1)
        raise CnvizError(f"the Dask scheduler at {scheduler} has had no worker for {_PATIENCE} s; start one")

    def submit(item: _In) -> Future[_Out]:
        if client.status != "running":
            raise lost
        return client.submit(job, item, pure=False)

    def result(future: Any) -> _Out:
        while True:
            try:
                return future.result(timeout=1)
            except TimeoutError:
                threads()
            except KilledWorker:
                raise BrokenExecutor from None
            except (CancelledError, OSError):
                if future.status == "error":
                    raise
                raise lost from None

    with client:
        yield _Pool(submit, result, threads())
