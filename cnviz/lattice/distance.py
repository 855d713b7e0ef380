"""The edit distance between a reference and a graph, for a batch of graphs."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from cnviz.compiled import Flags, Floats, Ints, helper, kernel
from cnviz.lattice.paths import longest
from cnviz.ragged import Ragged

NO_WORD, OTHER_WORD = -2, -1
_STRETCH, _BEAM = 32, 32
"""The words after which the table is narrowed again; and by how many errors a cell may trail in the first sweep."""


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


def fewest_errors(source: Ints, target: Ints, code: Ints, arcs: Ragged, first: Ints, codes: Codes) -> Ints:
    """The arcs are in topological order, and each lies on a path from its graph's first node to its last.

    No two graphs share a node.
    """
    nodes = int(max(one.max(initial=0) for one in (first, source, target))) + 1
    if codes.several:
        source, target, code, arcs = _chained(source, target, code, arcs, nodes, codes)
        nodes += len(source)
    # A node needs a row of the table only from its first incoming arc to its last outgoing one.
    row, leaving, is_joint = np.full(nodes, -1), np.bincount(source, minlength=nodes), np.empty(len(source), np.bool_)
    rows = _share_rows(source, target, arcs.offset, first, leaving, row, np.empty(nodes, np.int64), is_joint)
    # Short numbers are quicker, as a processor takes more of them at once.
    words, _ = longest(np.arange(len(source)), source, target, (code != NO_WORD) * 1.0, np.zeros(nodes))
    most = codes.tokens.sizes.max(initial=0)
    cost = np.empty((rows, most + 1), np.int16 if max(most, words.max()) < 2**15 - 2 else np.int32)
    graphs = _Graphs(source, target, code, is_joint, row, words)
    table = _Table(cost, np.zeros(nodes, np.bool_), np.full(codes.kinds, -1), np.empty(most, np.int64))
    errors, references = np.zeros(len(arcs), np.int64), (codes.wanted, codes.tokens.offset, codes.wordings.offset)
    _align_all(graphs, arcs.offset, *references, table, _STRETCH, _BEAM, errors)
    return errors


class _Graphs(NamedTuple):
    source: Ints
    target: Ints
    code: Ints
    is_joint: Flags
    """For each arc, whether it is the last to enter a node that every path passes through."""
    row: Ints
    words: Floats
    """For each node, the most on any path to it."""


class _Table(NamedTuple):
    cost: np.ndarray
    """``cost[row of a node, j] + j`` is the fewest errors up to that node against the first ``j`` wanted tokens.

    Counted so, a deletion is free and a row never rises. No cell then waits for its neighbour, and a match is worth
    the same up to the token's next place.
    """
    is_begun: Flags
    last_place: Ints
    earlier: Ints
    """A token's last place among the columns at hand, and for each place the one before with its token; or -1."""


@kernel
def _share_rows(
    source: Ints, target: Ints, arcs: Ints, first: Ints, leaving: Ints, row: Ints, free: Ints, is_joint: Flags
) -> int:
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
            is_joint[arc] = rows - spare == 1
        most = max(most, rows)
    return most


@kernel
def _align_all(
    graphs: _Graphs,
    arcs: Ints,
    wanted: Ints,
    tokens: Ints,
    wordings: Ints,
    table: _Table,
    stretch: int,
    beam: int,
    errors: Ints,
) -> None:
    """A first sweep follows only the cells near the best, and finds some alignment.

    If it left any out, a second follows every cell that has no more errors than that alignment, and so is exact.
    On an hour's recording the two fill about a seventh of the table.
    """
    for n in range(len(errors)):
        for wording in range(wordings[n], wordings[n + 1]):
            said, found, is_exact = wanted[tokens[wording] : tokens[wording + 1]], -1, False
            while not is_exact:
                is_second = found >= 0
                found, is_whole = _sweep(graphs, arcs[n], arcs[n + 1], said, table, stretch, beam, found)
                is_exact = is_whole or is_second
            errors[n] = found if wording == wordings[n] else min(errors[n], found)


@helper
def _sweep(
    graphs: _Graphs, arc: int, end: int, said: Ints, table: _Table, stretch: int, beam: int, bound: int
) -> tuple[int, bool]:
    """The errors, and whether every cell was filled. With no ``bound``, which is -1, the beam sets one."""
    here, words, low, high, is_whole = table.cost[0], 0.0, 0, 1, True
    here[0] = 0
    while arc < end:
        stop = arc + 1
        while stop < end and not (
            graphs.is_joint[stop - 1] and graphs.words[graphs.target[stop - 1]] >= words + stretch
        ):
            stop += 1
        joint, limit = graphs.target[stop - 1], bound
        if bound < 0:
            limit = here[low] + low + beam
            for j in range(low, high):
                limit = min(limit, here[j] + j + beam)
        while here[low] + low > limit:
            low += 1
        top = high - 1
        while here[top] + top > limit:
            top -= 1
        # Deletions carry the last good cell on to the limit, and each word of the stretch one further.
        reach = min(limit - here[top] + int(graphs.words[joint] - words), len(said)) + 1
        here[high:reach] = here[high - 1]
        high, is_whole = reach, is_whole and low == 0 and reach > len(said)
        _align(graphs, arc, stop, said, low, high, table)
        here, words, arc = table.cost[graphs.row[joint]], graphs.words[joint], stop
    return here[high - 1] + len(said), is_whole


@helper
def _align(graphs: _Graphs, begin: int, end: int, said: Ints, low: int, high: int, table: _Table) -> None:
    """Some arcs, against the columns from ``low`` up to ``high``."""
    source, target, code, _, row, _ = graphs
    cost, is_begun, last_place, earlier = table
    one = cost.dtype.type(1)
    for place, token in enumerate(said[low : high - 1]):
        earlier[place], last_place[token] = last_place[token], place
    for arc in range(begin, end):
        here, there = cost[row[source[arc]], low:high], cost[row[target[arc]], low:high]
        if not is_begun[target[arc]]:
            is_begun[target[arc]] = True
            there[:] = np.iinfo(cost.dtype).max
        if code[arc] == NO_WORD:
            for j in range(len(here)):
                there[j] = min(there[j], here[j])
            continue
        there[0] = min(there[0], here[0] + 1)
        for j in range(len(here) - 1):
            there[j + 1] = min(there[j + 1], min(cost.dtype.type(here[j + 1] + one), here[j]))
        place, stop = -1 if code[arc] == OTHER_WORD else last_place[code[arc]], len(here)
        while place >= 0:
            matched, onward = cost.dtype.type(here[place] - one), there[place + 1 : stop]
            for j in range(len(onward)):
                onward[j] = min(onward[j], matched)
            place, stop = earlier[place], place + 1
    for token in said[low : high - 1]:
        last_place[token] = -1
    for node in target[begin:end]:
        is_begun[node] = False
