"""The fewest word errors that any path makes against a reference."""

from __future__ import annotations

from collections.abc import Sequence, Set
from itertools import chain

import numpy as np

from cnviz.compiled import Ints
from cnviz.language import tokens
from cnviz.lattice.batch import Lattices
from cnviz.lattice.distance import NO_WORD, OTHER_WORD, Codes, fewest_errors
from cnviz.ragged import Ragged
from cnviz.text import is_spoken

Wordings = Sequence[Sequence[Sequence[str]]]
"""For each utterance of a batch, the ways in which its reference may go, in tokens. With none, it has no errors."""


def reference_codes(
    vocabulary: Sequence[str], wordings: Wordings, uncounted: Set[str] = frozenset(), language: str = ""
) -> Codes:
    """Labels count as they do in ``language.scored``, which the references have been through."""
    every = list(chain.from_iterable(wordings))
    said = list(chain.from_iterable(every))
    numbers = {token: number for number, token in enumerate(dict.fromkeys(said))}
    several: dict[tuple[int, ...], int] = {}
    codes = []
    for label in vocabulary:
        if not is_spoken(label, uncounted):
            codes.append(NO_WORD)
        elif len(found := tokens(label, language)) == 1:
            codes.append(numbers.get(found[0], OTHER_WORD))
        else:
            own = tuple(numbers.get(token, OTHER_WORD) for token in found)
            codes.append(several.setdefault(own, len(numbers) + len(several)))
    wanted = np.array(list(map(numbers.__getitem__, said)), np.int64)
    sizes = Ragged.holding(every), Ragged.holding(wordings)
    return Codes(wanted, *sizes, len(numbers), np.array(codes, np.int64), list(map(list, several)))


def lattice_oracles(
    lattices: Lattices, wordings: Wordings, uncounted: Set[str] = frozenset(), language: str = ""
) -> Ints:
    """The oracle errors of each."""
    codes = reference_codes(lattices.vocabulary, wordings, uncounted, language)
    code, before = np.where(lattices.is_word, codes.labels, NO_WORD)[lattices.word], lattices.nodes.starts
    source, target = lattices.through(lattices.source), lattices.through(lattices.target)
    return fewest_errors(source, target, code, lattices.arcs, lattices.first + before, codes)
