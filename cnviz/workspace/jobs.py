"""Long work in a thread, so that a page can show its progress and a rerun does not start it again."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable, Generator
from concurrent.futures import Future
from contextlib import closing
from typing import Generic, TypeVar

from cnviz import waiting

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Job(Generic[_Item, _Result]):
    """It stops by itself once nothing refers to it, or when the last who waited for it has left."""

    def __init__(self, items: Generator[_Item, None, None], finish: Callable[[list[_Item]], _Result]) -> None:
        self.items: list[_Item] = []
        self.future: Future[_Result] = Future()
        self._waiting = 0
        self._lock = threading.RLock()  # the garbage collector may call ``leave`` while it is held
        weakref.finalize(self, self.future.cancel)
        threading.Thread(target=_work, args=(items, finish, self.items, self.future), daemon=True).start()

    def cancel(self) -> None:
        self.future.cancel()

    def join(self) -> bool:
        """Count one more who waits. False if it has been cancelled."""
        with self._lock:
            self._waiting += 1
            return not self.future.cancelled()

    def leave(self) -> None:
        with self._lock:
            self._waiting -= 1
            if not self._waiting:
                self.cancel()

    @property
    def succeeded(self) -> bool:
        return self.future.done() and not self.future.cancelled() and not self.future.exception()


class Wait(Generic[_Item, _Result]):
    """One tab's wait for a job that others may share. It ends when it is cancelled, or when nothing refers to it."""

    def __init__(self, start: Callable[[], Job[_Item, _Result]]) -> None:
        self._start = start
        self.cancelled_after: int | None = None
        """How many items were done when this tab cancelled."""
        self._begin()

    def _begin(self) -> None:
        self.job = self._start()
        while not self.job.join():  # the last who waited has left just now
            self.job = self._start()
        self._leave = weakref.finalize(self, self.job.leave)

    def cancel(self) -> None:
        if not self.job.future.done():
            self.cancelled_after = len(self.job.items)
            self._leave()

    def resume(self) -> None:
        if self.cancelled_after is not None:
            self._begin()
            self.cancelled_after = None


def _work(
    items: Generator[_Item, None, None],
    finish: Callable[[list[_Item]], _Result],
    done: list[_Item],
    future: Future[_Result],
) -> None:
    waiting.watcher.set(lambda: future.cancelled() and future.result())  # which raises
    try:
        with closing(items):
            for item in items:
                if future.cancelled():
                    return
                done.append(item)
        result = finish(done)
    except Exception as error:
        if future.set_running_or_notify_cancel():
            future.set_exception(error)
    else:
        if future.set_running_or_notify_cancel():
            future.set_result(result)
