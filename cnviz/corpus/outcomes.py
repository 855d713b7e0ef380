"""Judging an interpretation against the reference."""

from __future__ import annotations

from cnviz.corpus.references import Reference
from cnviz.rules.meaning import canonical
from cnviz.rules.model import Rules

RIGHT, FALSE_ACCEPTANCE, SUBSTITUTION, FALSE_REJECTION = range(4)
NAMES = ("right", "FA", "Sub", "FR")


def wanted(reference: Reference | None, rules: Rules) -> str | None:
    """The reference interpretation: empty if the utterance should be rejected, None if it is not known.

    Without an ``interpretation`` column, the rules' reading of the reference words stands in.
    """
    if reference is None or not rules:
        return None
    if reference.interpretation is not None:
        return reference.interpretation
    return None if reference.words is None else rules.read(reference.words).interpretation or ""


def outcome(reference: str, given: str | None) -> int:
    if canonical(reference) == canonical(given):
        return RIGHT
    return FALSE_REJECTION if not given else SUBSTITUTION if reference else FALSE_ACCEPTANCE
