"""Lets long work stop once nobody waits for it, without knowing who might."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar

watcher: ContextVar[Callable[[], object]] = ContextVar("watcher", default=lambda: None)
"""Whoever starts work in a thread may set this to a function that raises if the result is no longer wanted."""


def check() -> None:
    watcher.get()()
