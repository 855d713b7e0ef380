"""The fewest word errors that any path makes against a reference."""

from __future__ import annotations

from collections.abc import Sequence, Set
from itertools import chain
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Flags, Ints, helper, kernel
from cnviz.language import tokens
from cnviz.lattice.batch import Lattices
from cnviz.lattice.paths import longest
from cnviz.ragged import Ragged
from cnviz.text import is_spoken

NO_WORD, OTHER_WORD = -2, -1
Wordings = Sequence[Sequence[Sequence[str]]]
"""For each utterance of a batch, the ways in which its reference may go, in tokens. With none, it has no errors."""


class Codes(NamedTuple):
    """References and a vocabulary as numbers."""

    wanted: Ints
    """The tokens of every wording, end to end."""
    tokens: Ragged
    """Which wording's they are."""
    wordings: Ragged
    """Whose the wordings are."""
    kinds: int
    """Tokens have the numbers below this."""
    labels: Ints
    """For each: its token's number, one of the two codes, or ``kinds`` plus its place in ``several``."""
    several: list[list[int]]
    """The numbers in the labels that have more than one token."""

    def bear_on(self, word: Ints, items: Ragged) -> Flags:
        """For some arcs or entries, whether an oracle could tell each from a word that was never said."""
        code, said = self.labels[word], self.wordings.then(self.tokens.offset)
        is_said = np.isin(items.owner * self.kinds + code, said.owner * self.kinds + self.wanted)
        return (code != OTHER_WORD) & (is_said | (code == NO_WORD) | (code >= self.kinds))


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
    sizes = Ragged.of([*map(len, every)]), Ragged.of([*map(len, wordings)])
    return Codes(wanted, *sizes, len(numbers), np.array(codes, np.int64), list(map(list, several)))


def lattice_oracles(
    lattices: Lattices, wordings: Wordings, uncounted: Set[str] = frozenset(), language: str = ""
) -> Ints:
    """The oracle errors of each."""
    codes = reference_codes(lattices.vocabulary, wordings, uncounted, language)
    code, before = np.where(lattices.is_word, codes.labels, NO_WORD)[lattices.word], lattices.nodes.starts
    source, target = lattices.through(lattices.source), lattices.through(lattices.target)
    return fewest_errors(source, target, code, lattices.arcs, lattices.first + before, lattices.last + before, codes)


def _chained(
    source: Ints, target: Ints, code: Ints, arcs: Ragged, nodes: int, codes: Codes
) -> tuple[Ints, Ints, Ints, Ragged]:
    """With an arc for each token, through new nodes. The order stays topological."""
    which = np.maximum(code - codes.kinds + 1, 0)  # 0 for an arc that stays whole
    lengths = np.array([1, *map(len, codes.several)])
    arc = np.repeat(np.arange(len(code)), lengths[which])
    which, place = which[arc], np.arange(len(arc))
    step = place - np.searchsorted(arc, arc)
    numbers = np.concatenate([[NO_WORD], *codes.several])[(np.cumsum(lengths) - lengths)[which] + step]
    new = nodes + place
    return (
        np.where(step == 0, source[arc], new - 1),
        np.where(step == lengths[which] - 1, target[arc], new),
        np.where(which == 0, code[arc], numbers),
        arcs.among(arc),
    )


def fewest_errors(source: Ints, target: Ints, code: Ints, arcs: Ragged, first: Ints, last: Ints, codes: Codes) -> Ints:
    """Edit distances between references and graphs whose arcs are in topological order. No two graphs share a node."""
    nodes = int(max(one.max(initial=0) for one in (first, last, source, target))) + 1
    if codes.several:
        source, target, code, arcs = _chained(source, target, code, arcs, nodes, codes)
        nodes += len(source)
    # A node needs a row of the table only from its first incoming arc to its last outgoing one.
    row, leaving = np.full(nodes, -1), np.bincount(source, minlength=nodes)
    rows = _share_rows(source, target, arcs.offset, first, leaving, row, np.empty(nodes, np.int64))
    # Short numbers are quicker, as a processor takes more of them at once.
    words, _ = longest(np.arange(len(source)), source, target, (code != NO_WORD) * 1.0, np.zeros(nodes))
    most = codes.tokens.sizes.max(initial=0)
    cost = np.empty((rows, most + 1), np.int16 if max(most, words.max()) < 2**15 - 2 else np.int32)
    errors, scratch = np.zeros(len(arcs), np.int64), (np.full(codes.kinds, -1), np.empty(most, np.int64))
    references = codes.wanted, codes.tokens.offset, codes.wordings.offset
    _align_all(source, target, code, arcs.offset, last, *references, *scratch, row, np.full(nodes, -1), cost, errors)
    return errors


@kernel
def _share_rows(source: Ints, target: Ints, arcs: Ints, first: Ints, leaving: Ints, row: Ints, free: Ints) -> int:
    most = 1
    for n in range(len(first)):
        row[first[n]] = spare = 0
        rows = 1
        for arc in range(arcs[n], arcs[n + 1]):
            if row[target[arc]] < 0:
                if spare:
                    spare -= 1
                    row[target[arc]] = free[spare]
                else:
                    row[target[arc]] = rows
                    rows += 1
            leaving[source[arc]] -= 1
            if leaving[source[arc]] == 0:
                free[spare] = row[source[arc]]
                spare += 1
        most = max(most, rows)
    return most


@kernel
def _align_all(
    source: Ints,
    target: Ints,
    code: Ints,
    arcs: Ints,
    last: Ints,
    wanted: Ints,
    tokens: Ints,
    wordings: Ints,
    last_place: Ints,
    earlier: Ints,
    row: Ints,
    seen: Ints,
    cost: np.ndarray,
    errors: Ints,
) -> None:
    # last_place gives a token's last place in the wording at hand, and earlier leads on to its others. -1 is none.
    for n in range(len(errors)):
        own = slice(arcs[n], arcs[n + 1])
        for wording in range(wordings[n], wordings[n + 1]):
            said = wanted[tokens[wording] : tokens[wording + 1]]
            for place, token in enumerate(said):
                earlier[place], last_place[token] = last_place[token], place
            cost[0, : len(said) + 1] = 0
            _align(source[own], target[own], code[own], last_place, earlier, len(said), row, seen, wording, cost)
            found = cost[row[last[n]], len(said)] + len(said)
            errors[n] = found if wording == wordings[n] else min(errors[n], found)
            for token in said:
                last_place[token] = -1


@helper
def _align(
    source: Ints,
    target: Ints,
    code: Ints,
    last_place: Ints,
    earlier: Ints,
    length: int,
    row: Ints,
    seen: Ints,
    wording: int,
    cost: np.ndarray,
) -> None:
    # cost[row of a node, j] + j is the fewest errors from the start to that node against the first j wanted words.
    # Counted so, a deletion is free and a row never rises. No cell then waits for its neighbour, and a match is worth
    # the same up to the word's next place.
    one = cost.dtype.type(1)
    for arc in range(len(source)):
        here, there = cost[row[source[arc]], : length + 1], cost[row[target[arc]], : length + 1]
        if seen[target[arc]] != wording:
            seen[target[arc]] = wording
            there[:] = np.iinfo(cost.dtype).max
        if code[arc] == NO_WORD:
            for j in range(len(here)):
                there[j] = min(there[j], here[j])
            continue
        there[0] = min(there[0], here[0] + 1)
        for j in range(len(here) - 1):
            there[j + 1] = min(there[j + 1], min(cost.dtype.type(here[j + 1] + one), here[j]))
        place, end = -1 if code[arc] == OTHER_WORD else last_place[code[arc]], len(here)
        while place >= 0:
            matched, onward = cost.dtype.type(here[place] - one), there[place + 1 : end]
            for j in range(len(onward)):
                onward[j] = min(onward[j], matched)
            place, end = earlier[place], place + 1
