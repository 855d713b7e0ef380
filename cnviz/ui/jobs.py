"""Work over a whole corpus. It runs in a thread, so the page shows progress and a rerun does not start it again."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any, Generic, TypeVar

import streamlit as st

_Item = TypeVar("_Item")
_KEPT = 24
_PATIENCE = 0.8
"""Seconds to wait for a new job before showing its progress."""


class Job(Generic[_Item]):
    def __init__(self, items: Generator[_Item, None, None]) -> None:
        self.items: list[_Item] = []
        self.error: Exception | None = None
        self.cancelled = self.finished = self.awaited = False
        self.thread = threading.Thread(target=self._run, args=(items,), daemon=True)
        self.thread.start()

    def _run(self, items: Generator[_Item, None, None]) -> None:
        try:
            with closing(items):
                for item in items:
                    if self.cancelled:
                        return
                    self.items.append(item)
            self.finished = True
        except Exception as error:
            self.error = error

    def cancel(self) -> None:
        self.cancelled = True


_jobs: OrderedDict[tuple[Any, ...], Job[Any]] = OrderedDict()
_lock = threading.Lock()


def start(key: tuple[Any, ...], work: Callable[[], Generator[_Item, None, None]]) -> Job[_Item]:
    """The job with this key. Tabs that ask for the same work share it."""
    with _lock:
        if key not in _jobs:
            _jobs[key] = Job(work())
        _jobs.move_to_end(key)
        while len(_jobs) > _KEPT:
            _jobs.popitem(last=False)[1].cancel()
        return _jobs[key]


def finished_like(prefix: tuple[Any, ...]) -> list[Any] | None:
    """The result of the latest finished job whose key starts so."""
    with _lock:
        return next(
            (job.items for key, job in reversed(_jobs.items()) if job.finished and key[: len(prefix)] == prefix), None
        )


def _drop(job: Job[Any]) -> None:
    with _lock:
        for key in [key for key, other in _jobs.items() if other is job]:
            del _jobs[key]


def result(job: Job[_Item], total: int, doing: str) -> list[_Item] | None:
    """The job's items; or None, having shown its progress and a way to cancel it."""
    if not job.awaited:
        job.awaited = True
        job.thread.join(_PATIENCE)
    if job.finished:
        return job.items
    if job.error:
        _drop(job)
        raise job.error
    if job.cancelled:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"Cancelled after {len(job.items):,} of {total:,} lattices.", width="content")
            st.button("Run again", key=f"again-{doing}", on_click=_drop, args=(job,))
    else:
        _progress(job, total, doing)
    return None


@st.fragment(run_every=0.25)
def _progress(job: Job[Any], total: int, doing: str) -> None:
    if job.finished or job.error or job.cancelled:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(min(len(job.items) / max(total, 1), 1.0), f"{doing}: {len(job.items):,} of {total:,} lattices")
        st.button("Cancel", key=f"cancel-{doing}", on_click=job.cancel)
