"""The logic of a rule's ``when``."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Set
from typing import NamedTuple


class Condition(NamedTuple):
    """All, or at least one, of: these concepts are present, those are absent, and these further conditions hold.

    A test of a value counts as one more concept, named ``Concept=value``.
    """

    every: bool
    present: frozenset[str] = frozenset()
    absent: frozenset[str] = frozenset()
    inner: tuple[Condition, ...] = ()

    def holds(self, concepts: Set[str]) -> bool:
        every, present, absent, inner = self
        if every:
            return present <= concepts and absent.isdisjoint(concepts) and all(one.holds(concepts) for one in inner)
        return not present.isdisjoint(concepts) or not absent <= concepts or any(one.holds(concepts) for one in inner)

    def negated(self) -> Condition:
        return Condition(not self.every, self.absent, self.present, tuple(one.negated() for one in self.inner))

    def renamed(self, rename: Callable[[str], str]) -> Condition:
        present, absent = frozenset(map(rename, self.present)), frozenset(map(rename, self.absent))
        return Condition(self.every, present, absent, tuple(one.renamed(rename) for one in self.inner))

    def names(self) -> frozenset[str]:
        return self.present.union(self.absent, *(one.names() for one in self.inner))

    def wanted(self) -> frozenset[str]:
        """The names that are not under a ``not``."""
        return self.present.union(*(one.wanted() for one in self.inner))

    def triggers(self) -> frozenset[str] | None:
        """A few concepts of which one must be present for this to hold, or None if it can hold with none."""
        inner = [one.triggers() for one in self.inner]
        known = [names for names in inner if names is not None]
        if self.every:
            return frozenset([max(self.present)]) if self.present else min(known, key=len, default=None)
        return None if self.absent or len(known) < len(inner) else self.present.union(*known)

    def remedies(self, concepts: Set[str]) -> frozenset[str]:
        """Where this fails: concepts of which at least one must be added before it can hold."""
        if not self.every:
            return self.present.union(*(one.remedies(concepts) for one in self.inner))
        if not self.absent.isdisjoint(concepts):
            return frozenset()
        if missing := self.present - concepts:
            return frozenset([min(missing)])
        return min((one.remedies(concepts) for one in self.inner if not one.holds(concepts)), key=len)


def combine(every: bool, operands: Iterable[Condition]) -> Condition:
    """``and`` or ``or`` over conditions, flattened."""
    present: set[str] = set()
    absent: set[str] = set()
    inner: list[Condition] = []
    for operand in operands:
        if operand.every == every or len(operand.present) + len(operand.absent) + len(operand.inner) == 1:
            present |= operand.present
            absent |= operand.absent
            inner += operand.inner
        else:
            inner.append(operand)
    return Condition(every, frozenset(present), frozenset(absent), tuple(inner))
