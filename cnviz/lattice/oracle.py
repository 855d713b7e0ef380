"""The fewest word errors that any path makes against a reference."""

from __future__ import annotations

from collections.abc import Sequence, Set

import numpy as np

from cnviz.compiled import Ints, kernel
from cnviz.lattice.model import Lattice
from cnviz.lattice.paths import longest
from cnviz.text import fold, is_spoken

NO_WORD, OTHER_WORD = -2, -1


def reference_codes(
    vocabulary: Sequence[str], reference: Sequence[str], uncounted: Set[str] = frozenset()
) -> tuple[Ints, Ints]:
    """Number each of the reference's words by its last place, and give each label its number or one of the two codes.

    Labels count as they do in ``text.spoken``, which the reference has been through.
    """
    numbers = {word: number for number, word in enumerate(reference)}
    codes = [numbers.get(fold(label), OTHER_WORD) if is_spoken(label, uncounted) else NO_WORD for label in vocabulary]
    return np.array([numbers[word] for word in reference], np.int64), np.array(codes, np.int64)


def lattice_oracle(lattice: Lattice, reference: Sequence[str], uncounted: Set[str] = frozenset()) -> int:
    """Oracle errors against folded words."""
    wanted, codes = reference_codes(lattice.vocabulary, reference, uncounted)
    code = np.where(lattice.is_word, codes, NO_WORD)[lattice.word]
    return fewest_errors(lattice.source, lattice.target, code, lattice.first, lattice.last, wanted)


def fewest_errors(source: Ints, target: Ints, code: Ints, first: int, last: int, wanted: Ints) -> int:
    """Edit distance between ``wanted`` and a graph whose arcs are in topological order."""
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
