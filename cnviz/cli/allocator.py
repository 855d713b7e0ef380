"""Have the C library use freed memory again, rather than ask the system for more. See mallopt(3)."""

from __future__ import annotations

import ctypes
import sys

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8
_LARGE = 30 << 20
"""Bytes from which a block goes back to the system as soon as it is freed."""


def reuse_freed_memory() -> None:
    """Each batch then works in the memory of the last, and each of the app's jobs in that of any earlier thread."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_MMAP_THRESHOLD, _LARGE)
        mallopt(_TRIM_THRESHOLD, 2 * _LARGE)
        mallopt(_ARENA_MAX, 1)
