"""Numba decorators and array types for the per-arc loops.

Compiled functions fill arrays that their callers allocate. That keeps the first compilation short.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Records = NDArray[Any]

_Function = TypeVar("_Function", bound=Callable[..., Any])


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's own first imports all that it could need for compiling, which takes as long as the rest of a start."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)  # compiled code calls nothing else of Numba's that is not there already
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel(function: _Function) -> _Function:
    """Compile a loop that Python calls. It is cached on disk, and other threads run while it does."""
    compiled = njit(nogil=True, no_cfunc_wrapper=True, error_model="numpy", _nrt=False)(function)
    with suppress(RuntimeError):  # with no writable folder at all, each start compiles again
        compiled._cache = _Cache(function)
    return compiled


def helper(function: _Function) -> _Function:
    """Compile a function that only kernels call. Keep it in their file: Numba's cache watches no other."""
    return njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, error_model="numpy", _nrt=False, forceinline=True)(
        function
    )
