"""The utterances that are set aside, so that a gain can be checked on calls that nobody looked at."""

from __future__ import annotations

import hashlib
from collections import defaultdict

from cnviz.references.model import Reference, References
from cnviz.rules.interpretation import interpreted
from cnviz.text import fold

SHARE = 0.3


def is_named(references: References) -> bool:
    """Whether the references themselves say which utterances are set aside."""
    return any(row.aside for row in references.rows.values())


def set_aside(references: References, switched_on: bool) -> frozenset[str]:
    """The ids of the references that are set aside: those that say so, or else a share of each stratum.

    Membership goes by a hash of the id, so no edit of the rules moves it, and a new reference moves at most one other.
    One that is marked to be worked on takes no part.
    """
    if is_named(references) or not switched_on:
        return frozenset(row.id for row in references.rows.values() if row.aside)
    strata: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for row in references.rows.values():
        if row.aside is None:
            strata[_stratum(references.originals.get(row.id, row))].append(row.id)  # so a correction moves none
    chosen: list[str] = []
    for stratum, ids in strata.items():
        size = int(SHARE * len(ids) + _lot(repr(stratum)))  # rounded by lot, so that small strata give their share too
        chosen += sorted(ids, key=_lot)[:size]
    return frozenset(chosen)


def _stratum(row: Reference) -> tuple[str, str]:
    """Its category, and its interpretation without the arguments."""
    return fold(row.category), fold(interpreted(row.interpretation).head)


def _lot(text: str) -> float:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:6]) / 2**48
