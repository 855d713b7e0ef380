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
    parts: tuple[Condition, ...] = ()

    def holds(self, concepts: Set[str]) -> bool:
        every, present, absent, parts = self
        if every:
            return present <= concepts and absent.isdisjoint(concepts) and all(p.holds(concepts) for p in parts)
        return not present.isdisjoint(concepts) or not absent <= concepts or any(p.holds(concepts) for p in parts)

    def negated(self) -> Condition:
        return Condition(not self.every, self.absent, self.present, tuple(part.negated() for part in self.parts))

    def renamed(self, rename: Callable[[str], str]) -> Condition:
        present, absent = frozenset(map(rename, self.present)), frozenset(map(rename, self.absent))
        return Condition(self.every, present, absent, tuple(part.renamed(rename) for part in self.parts))

    def names(self) -> frozenset[str]:
        return self.present.union(self.absent, *(part.names() for part in self.parts))

    def wanted(self) -> frozenset[str]:
        """The names that are not under a ``not``."""
        return self.present.union(*(part.wanted() for part in self.parts))

    def triggers(self) -> frozenset[str] | None:
        """A few concepts of which one must be present for this to hold, or None if it can hold with none."""
        parts = [part.triggers() for part in self.parts]
        known = [names for names in parts if names is not None]
        if self.every:
            return frozenset([max(self.present)]) if self.present else min(known, key=len, default=None)
        return None if self.absent or len(known) < len(parts) else self.present.union(*known)

    def remedies(self, concepts: Set[str]) -> frozenset[str]:
        """Where this fails: concepts of which at least one must be added before it can hold."""
        if not self.every:
            return self.present.union(*(part.remedies(concepts) for part in self.parts))
        if not self.absent.isdisjoint(concepts):
            return frozenset()
        if missing := self.present - concepts:
            return frozenset([min(missing)])
        return min((part.remedies(concepts) for part in self.parts if not part.holds(concepts)), key=len)


def combine(every: bool, operands: Iterable[Condition]) -> Condition:
    """``and`` or ``or`` over conditions, flattened."""
    present: set[str] = set()
    absent: set[str] = set()
    parts: list[Condition] = []
    for operand in operands:
        if operand.every == every or len(operand.present) + len(operand.absent) + len(operand.parts) == 1:
            present |= operand.present
            absent |= operand.absent
            parts += operand.parts
        else:
            parts.append(operand)
    return Condition(every, frozenset(present), frozenset(absent), tuple(parts))
