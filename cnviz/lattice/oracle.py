"""The fewest word errors that any path makes against a reference."""

from __future__ import annotations

from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Ints, kernel
from cnviz.language import tokens
from cnviz.lattice.model import Lattice
from cnviz.lattice.paths import longest
from cnviz.text import is_spoken

NO_WORD, OTHER_WORD = -2, -1


class Codes(NamedTuple):
    """A reference and a vocabulary as numbers. A token's number is its last place in the reference."""

    wanted: Ints
    labels: Ints
    """For each: its token's number, one of the two codes, or ``len(wanted)`` plus its place in ``several``."""
    several: list[list[int]]
    """The numbers in the labels that have more than one token."""


def reference_codes(
    vocabulary: Sequence[str], reference: Sequence[str], uncounted: Set[str] = frozenset(), language: str = ""
) -> Codes:
    """Labels count as they do in ``language.scored``, which the reference has been through."""
    numbers = {token: number for number, token in enumerate(reference)}
    several: dict[tuple[int, ...], int] = {}
    codes = []
    for label in vocabulary:
        if not is_spoken(label, uncounted):
            codes.append(NO_WORD)
        elif len(found := tokens(label, language)) == 1:
            codes.append(numbers.get(found[0], OTHER_WORD))
        else:
            chain = tuple(numbers.get(token, OTHER_WORD) for token in found)
            codes.append(several.setdefault(chain, len(reference) + len(several)))
    wanted = np.array([numbers[token] for token in reference], np.int64)
    return Codes(wanted, np.array(codes, np.int64), list(map(list, several)))


def lattice_oracle(
    lattice: Lattice, reference: Sequence[str], uncounted: Set[str] = frozenset(), language: str = ""
) -> int:
    """Oracle errors against tokens."""
    codes = reference_codes(lattice.vocabulary, reference, uncounted, language)
    code = np.where(lattice.is_word, codes.labels, NO_WORD)[lattice.word]
    return fewest_errors(lattice.source, lattice.target, code, lattice.first, lattice.last, codes)


def _chained(source: Ints, target: Ints, code: Ints, codes: Codes) -> tuple[Ints, Ints, Ints]:
    """With an arc for each token, through new nodes. The order stays topological."""
    which = np.maximum(code - len(codes.wanted) + 1, 0)  # 0 for an arc that stays whole
    lengths = np.array([1, *map(len, codes.several)])
    arc = np.repeat(np.arange(len(code)), lengths[which])
    which, place = which[arc], np.arange(len(arc))
    step = place - np.searchsorted(arc, arc)
    numbers = np.concatenate([[NO_WORD], *codes.several])[(np.cumsum(lengths) - lengths)[which] + step]
    new = max(source.max(initial=0), target.max(initial=0)) + 1 + place
    return (
        np.where(step == 0, source[arc], new - 1),
        np.where(step == lengths[which] - 1, target[arc], new),
        np.where(which == 0, code[arc], numbers),
    )


def fewest_errors(source: Ints, target: Ints, code: Ints, first: int, last: int, codes: Codes) -> int:
    """Edit distance between the reference and a graph whose arcs are in topological order."""
    wanted = codes.wanted
    if codes.several:
        source, target, code = _chained(source, target, code, codes)
    # A node needs a row of the table only from its first incoming arc to its last outgoing one.
    nodes = max(first, last, source.max(initial=0), target.max(initial=0)) + 1
    row, leaving = np.full(nodes, -1), np.bincount(source, minlength=nodes)
    rows = _share_rows(source, target, first, leaving, row, np.empty(nodes, np.int64))
    # Short numbers are quicker, as a processor takes more of them at once.
    words, _ = longest(np.arange(len(source)), source, target, (code != NO_WORD) * 1.0, np.zeros(nodes))
    kind = np.int16 if max(len(wanted), words[last]) < 2**15 - 2 else np.int32
    cost = np.empty((rows, len(wanted) + 1), kind)
    cost[row[first]] = 0
    _align(source, target, code, _earlier_places(wanted), row, np.zeros(nodes, np.int64), cost)
    return int(cost[row[last], -1]) + len(wanted)


def _earlier_places(wanted: Ints) -> Ints:
    """For each place, the one before it with the same word, or -1. A word's number is its last place."""
    order = np.argsort(wanted, kind="stable")
    earlier = np.full(len(wanted), -1)
    earlier[order[1:]] = np.where(np.diff(wanted[order]) == 0, order[:-1], -1)
    return earlier


@kernel
def _share_rows(source: Ints, target: Ints, first: int, leaving: Ints, row: Ints, free: Ints) -> int:
    row[first] = spare = 0
    rows = 1
    for arc in range(len(source)):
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
    return rows


@kernel
def _align(source: Ints, target: Ints, code: Ints, earlier: Ints, row: Ints, seen: Ints, cost: np.ndarray) -> None:
    # cost[row of a node, j] + j is the fewest errors from the start to that node against the first j wanted words.
    # Counted so, a deletion is free and a row never rises. No cell then waits for its neighbour, and a match is worth
    # the same up to the word's next place.
    one = cost.dtype.type(1)
    for arc in range(len(source)):
        here, there = cost[row[source[arc]]], cost[row[target[arc]]]
        if not seen[target[arc]]:
            seen[target[arc]] = 1
            there[:] = np.iinfo(cost.dtype).max
        if code[arc] == NO_WORD:
            for j in range(len(here)):
                there[j] = min(there[j], here[j])
            continue
        there[0] = min(there[0], here[0] + 1)
        for j in range(len(here) - 1):
            there[j + 1] = min(there[j + 1], min(cost.dtype.type(here[j + 1] + one), here[j]))
        place, end = code[arc], len(here)
        while place >= 0:
            matched, onward = cost.dtype.type(here[place] - one), there[place + 1 : end]
            for j in range(len(onward)):
                onward[j] = min(onward[j], matched)
            place, end = earlier[place], place + 1
