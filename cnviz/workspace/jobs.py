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
    """It stops by itself once nothing refers to it."""

    def __init__(self, items: Generator[_Item, None, None], finish: Callable[[list[_Item]], _Result]) -> None:
        self.items: list[_Item] = []
        self.future: Future[_Result] = Future()
        weakref.finalize(self, self.future.cancel)
        threading.Thread(target=_work, args=(items, finish, self.items, self.future), daemon=True).start()

    def cancel(self) -> None:
        self.future.cancel()

    @property
    def succeeded(self) -> bool:
        return self.future.done() and not self.future.cancelled() and not self.future.exception()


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
