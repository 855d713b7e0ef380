"""The utterances that are set aside, so that a gain can be checked on calls that nobody looked at."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from functools import lru_cache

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
    One that is marked to be worked on takes no part. A dialogue's turns go together, and dialogues are one stratum.
    One that was first labelled in the app goes by its id alone, so that its lot is known before it has a meaning.
    """
    if is_named(references) or not switched_on:
        return frozenset(row.id for row in references.rows.values() if row.aside)
    strata: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    dialogues: defaultdict[str, list[Reference]] = defaultdict(list)
    labelled = []
    for row in references.rows.values():
        first = references.originals.get(row.id, row)  # so a correction moves none
        if row.dialogue:
            dialogues[row.dialogue].append(row)
        elif row.aside is None and first.guessed is not None:
            labelled.append(row.id)
        elif row.aside is None:
            strata[_stratum(first.category, first.interpretation)].append(row.id)
    free = [name for name, turns in dialogues.items() if all(row.aside is None for row in turns)]
    return frozenset(
        [id for stratum, ids in strata.items() for id in _share(ids, repr(stratum))]
        + [row.id for name in _share(free, "dialogues") for row in dialogues[name]]
        + list(filter(is_drawn, labelled))
    )


def is_drawn(id: str) -> bool:
    """Whether the switch sets aside an utterance that is first labelled in the app."""
    return _lot(id) < SHARE


def _share(names: list[str], stratum: str) -> list[str]:
    """Rounded by lot, so that small strata give their share too."""
    return sorted(names, key=_lot)[: int(SHARE * len(names) + _lot(stratum))]


@lru_cache(maxsize=1 << 15)
def _stratum(category: str, interpretation: str | None) -> tuple[str, str]:
    """The category, and the interpretation without the arguments."""
    return fold(category), fold(interpreted(interpretation).head)


def _lot(text: str) -> float:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:6]) / 2**48
