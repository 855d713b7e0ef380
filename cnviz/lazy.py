"""A cached property that takes no lock."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar

_Value = TypeVar("_Value")


class lazy(Generic[_Value]):
    """As ``cached_property`` is from Python 3.12 on.

    That of 3.11 has one lock for all of a class's objects, so one utterance would wait for another thread's corpus.
    """

    def __init__(self, make: Callable[[Any], _Value]) -> None:
        self._make, self.__doc__ = make, make.__doc__

    def __get__(self, owner: object, kind: type | None = None) -> _Value:
        if owner is None:
            return self  # type: ignore[return-value]  # as any property does, when asked of its class
        value = vars(owner)[self._make.__name__] = self._make(owner)
        return value
