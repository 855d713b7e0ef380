"""Judging an interpretation against the reference."""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Ints
from cnviz.references.model import Reference
from cnviz.rules.interpretation import canonical
from cnviz.rules.model import Rules


class Outcome(IntEnum):
    RIGHT = 0
    FALSE_ACCEPTANCE = 1
    SUBSTITUTION = 2
    FALSE_REJECTION = 3

    @property
    def label(self) -> str:
        """As in the paper."""
        return ("right", "FA", "Sub", "FR")[self]


ERRORS = Outcome.FALSE_ACCEPTANCE, Outcome.SUBSTITUTION, Outcome.FALSE_REJECTION


class Wanted(NamedTuple):
    interpretation: str | None
    """None if the utterance should be rejected."""
    inferred: bool = False
    """Whether it is only the rules' reading of the transcript, for want of an ``interpretation`` column."""
    others: frozenset[object] = frozenset()
    """Its readings of the transcript's other wordings, which are right too."""

    def outcome(self, given: str | None) -> Outcome:
        if canonical(self.interpretation) == canonical(given) or canonical(given) in self.others:
            return Outcome.RIGHT
        if given is None:
            return Outcome.FALSE_REJECTION
        return Outcome.SUBSTITUTION if self.interpretation else Outcome.FALSE_ACCEPTANCE

    def is_met_by(self, given: str | None) -> bool:
        return self.outcome(given) is Outcome.RIGHT


def outcomes(wanted: Iterable[Wanted | None], given: Iterable[str | None]) -> Ints:
    """An utterance with no reference interpretation counts as right."""
    judged = cache(lambda one, interpretation: int(one.outcome(interpretation) if one else Outcome.RIGHT))
    return np.fromiter(map(judged, wanted, given), np.int64)


def wanted_of(reference: Reference | None, rules: Rules) -> Wanted | None:
    """None where it is not known."""
    if reference is None or not rules:
        return None
    if reference.interpretation is not None:
        return Wanted(reference.interpretation or None)
    if reference.words is None or not reference.inferable:
        return None
    wordings = reference.alternations.wordings() if reference.alternations else [reference.words]
    readings = [rules.read(words).interpretation for words in wordings]
    first = next(filter(None, readings), None)
    return Wanted(first, inferred=True, others=frozenset(canonical(one) for one in readings if one != first))
