"""The parts of an interpretation, and those in which two differ.

``Turn(Thanks, food=thai)`` has three: ``Turn``, ``Thanks`` and ``food=thai``, whose concept is ``food``.
"""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from cnviz.rules.meaning import canonical

_PART = re.compile(r"[^(),\s](?:[^(),]*[^(),\s])?")


class Part(NamedTuple):
    text: str
    start: int
    key: str
    """A spelling that equal parts share."""
    is_head: bool
    """Whether arguments follow it."""

    @property
    def concept(self) -> str:
        """As ``key`` spells it."""
        return self.key.partition("=")[0]

    @property
    def value(self) -> str:
        return self.key.partition("=")[2]

    @property
    def is_named(self) -> bool:
        return "=" in self.key


@lru_cache(maxsize=1 << 14)
def parts(interpretation: str | None) -> tuple[Part, ...]:
    text = interpretation or ""
    return tuple(
        Part(found[0], found.start(), canonical(found[0]) or "", text[found.end() :].lstrip().startswith("("))
        for found in _PART.finditer(text)
    )


@lru_cache(maxsize=1 << 14)
def differing(one: str | None, other: str | None) -> tuple[Part, ...]:
    """The parts of one that the other lacks or, if they have the same parts, has in another place."""
    if canonical(one) == canonical(other):
        return ()
    ours, theirs = parts(one), parts(other)
    left = Counter(part.key for part in theirs)
    if left == Counter(part.key for part in ours):
        pairs = zip(*([part for part in side if not part.is_named] for side in (ours, theirs)), strict=True)
        return tuple(part for part, rival in pairs if part.key != rival.key) or ours
    lacking = []
    for part in ours:
        left[part.key] -= 1
        if left[part.key] < 0:
            lacking.append(part)
    return tuple(lacking)
