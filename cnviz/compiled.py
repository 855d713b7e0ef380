"""Numba decorators and array types for the per-arc loops.

Compiled functions fill arrays that their callers allocate. That keeps the first compilation short.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeVar

import numpy as np
from numba import njit
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Records = NDArray[Any]

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _skip_blas() -> None:
    """Numba imports SciPy's linear algebra just to see if it is there. That is slow, and no kernel needs it."""
    if (blas := "scipy.linalg.cython_blas") not in sys.modules:
        sys.modules[blas] = None  # type: ignore[assignment]  # Python's way to make an import fail
        try:
            import_module("numba.np.arraymath")
        finally:
            del sys.modules[blas]


_skip_blas()


def kernel(function: _Function) -> _Function:
    """Compile a loop that Python calls. It is cached on disk, and other threads run while it does."""
    compiled = njit(nogil=True, no_cfunc_wrapper=True, error_model="numpy", _nrt=False)(function)
    if hasattr(compiled, "enable_caching"):
        with suppress(RuntimeError):  # with no writable folder at all, each start compiles again
            compiled.enable_caching()
    return compiled


def helper(function: _Function) -> _Function:
    """Compile a function that only kernels call. Keep it in their file: Numba's cache watches no other."""
    return njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, error_model="numpy", _nrt=False, forceinline=True)(
        function
    )
