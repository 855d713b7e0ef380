"""Minimum Bayes risk decoding (Xu, Povey, Mangu and Zhu, 2011).

A hypothesis has a position for each word, and an empty one before, between and after them. Each iteration aligns the
whole lattice with it, sums each word's posterior at each position, and puts the likeliest there.

An arc's row of edit distances depends only on its source node and on whether its word is in the hypothesis, so it is
worked out once for all such arcs. Nothing is pruned.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cnviz import limits
from cnviz.compiled import Floats, Ints, helper, kernel
from cnviz.errors import InputError
from cnviz.lattice.model import Lattice
from cnviz.lattice.pieces import pieces, ranks
from cnviz.network.model import Network, of_entries

_DELTA = 1e-5
"""The paper's small extra cost of an insertion, so that a word takes an empty position if there is one."""
_ITERATIONS = 100
_PIECE = 200
"""Words. A longer recording is decoded in pieces, as the table grows with the square of its length."""
_EMPTY, _OTHER = 0, 1
"""Codes for no word, and for any word outside the hypothesis. Its own words follow."""
_TAKES, _INSERTS, _SKIPS = range(3)
_MASS, _START, _END, _CONFIDENCE = range(4)


class Iteration(NamedTuple):
    words: list[str]
    """The hypothesis that the lattice was aligned with."""
    expected_errors: float
    network: Network
    """What the alignment gave. Its consensus is the next hypothesis."""
    held: Ints
    chosen: Ints
    """For each class, the word of this hypothesis and that of the next; -1 for none."""


@dataclass(frozen=True, eq=False)
class Iterations:
    """The record of a decoding. It starts from the best path."""

    steps: list[Iteration]
    kind = "iterations"

    @property
    def stage_ends(self) -> dict[str, int]:
        iterating = {f"Iteration {number}": number for number in range(1, len(self.steps) + 1)}
        return {"Best path": 0, **iterating, "Pruning": len(self.steps) + 1}

    def arc_position(self, arc: int) -> int:
        return 1

    def class_position(self, network: Network, place: int) -> int:
        return len(self.steps)  # each iteration makes its classes afresh


class _Piece:
    def __init__(self, lattice: Lattice, arcs: Ints, rank: Ints) -> None:
        source, target = rank[lattice.source[arcs]], rank[lattice.target[arcs]]
        first = source.min()
        self.source, self.target, self.nodes = source - first, target - first, int(target.max() - first) + 1
        self.labels = len(lattice.vocabulary)
        """Also the number that stands for no word."""
        word = np.where(lattice.is_word, lattice.same_word, self.labels)
        self.word = word[lattice.word[arcs]]
        posterior = np.maximum(lattice.posterior[arcs], 1e-300)
        self.share = posterior / np.bincount(self.target, posterior)[self.target]
        """Of the paths that reach its target."""
        confidence = np.ones(len(arcs)) if lattice.confidence is None else lattice.confidence[arcs]
        self.facts = np.stack([np.ones(len(arcs)), lattice.start[arcs], lattice.end[arcs], confidence], axis=1)
        self.first_out, self.next_out = np.full(self.nodes, -1), np.empty(len(arcs), np.int64)
        _link(self.source, self.first_out, self.next_out)
        on_path = rank[lattice.source[lattice.pivot]] - first
        self.hypothesis = word[lattice.word[lattice.pivot[(on_path >= 0) & (on_path < self.nodes - 1)]]]
        self.settled = False

    def iterate(self) -> None:
        """Sets the expected errors of the hypothesis, the entries that it gives, and the next hypothesis."""
        positions = np.full(2 * len(self.hypothesis) + 2, self.labels)  # from 1, as in the paper
        positions[2::2] = self.hypothesis
        code = np.full(self.labels + 1, _OTHER)
        code[self.hypothesis], code[self.labels] = _OTHER + 1 + np.arange(len(self.hypothesis)), _EMPTY
        wanted, arcs = code[positions], (self.first_out, self.next_out, self.target, code[self.word], self.share)
        table = self.nodes, len(positions)
        rows = np.empty((len(self.hypothesis) + 2, len(positions)))
        moves, distance = np.empty(rows.shape, np.int8), np.zeros(table)
        _forward(*arcs, wanted, distance, rows, moves, np.full(len(rows), -1))
        sums = np.zeros((len(positions), self.labels + 1, 4))
        lowest, highest = np.full(self.nodes, len(positions)), np.full(self.nodes, -1)
        scratch = rows, moves, np.full(len(rows), -1), np.zeros(table), lowest, highest
        given = *arcs, wanted, distance, self.word, self.facts
        _backward(*given, sums, *scratch)

        mass = sums[:, :, _MASS]
        mass[:, self.labels] = 1 - mass.sum(axis=1)
        best = mass.argmax(axis=1)
        every = np.arange(len(positions))
        best = np.where(mass[every, best] > mass[every, positions] + 1e-9, best, positions)
        self.errors, self.used, self.settled = float(distance[-1, -1]), self.hypothesis, bool((best == positions).all())
        self.held, self.chosen, self.hypothesis = positions, best, best[best != self.labels]
        self.place, self.entry_word = np.nonzero(mass[:, :-1] > 1e-12)
        self.sums = sums[self.place, self.entry_word]


def decode(lattice: Lattice) -> tuple[Network, Iterations]:
    """Raises ``InputError`` if a stretch that cannot be cut is past the limit."""
    if not len(lattice):
        return Network.empty(), Iterations([])
    rank = ranks(lattice)
    parts, steps = [_Piece(lattice, arcs, rank) for arcs in pieces(lattice, _PIECE)], list[Iteration]()
    if any(part.nodes * len(part.hypothesis) > limits.MBR_TABLE for part in parts):
        cause = f"mbr takes at most {limits.MBR_TABLE:,} nodes times words between two nodes that all paths share"
        raise InputError(lattice.file, None, f"{lattice.id} is too long: {cause}")
    # A word is spelt as most of its mass is.
    by_mass = np.argsort(np.bincount(lattice.word, lattice.posterior, len(lattice.vocabulary)), kind="stable")
    spelling = np.arange(len(by_mass))
    spelling[lattice.same_word[by_mass]] = by_mass
    while len(steps) < _ITERATIONS and (unsettled := [part for part in parts if not part.settled]):
        for part in unsettled:
            part.iterate()
        words = [lattice.vocabulary[spelling[word]] for part in parts for word in part.used]
        steps.append(Iteration(words, sum(part.errors for part in parts), *_classes(lattice, parts, spelling)))
    return steps[-1].network, Iterations(steps)


def _classes(lattice: Lattice, parts: list[_Piece], spelling: Ints) -> tuple[Network, Ints, Ints]:
    firsts = np.cumsum([0, *(len(part.held) for part in parts[:-1])])
    place = np.concatenate([part.place + first for part, first in zip(parts, firsts, strict=True)])
    mass, start, end, posterior = np.concatenate([part.sums for part in parts]).T
    word = spelling[np.concatenate([part.entry_word for part in parts])]
    network = of_entries(lattice.vocabulary, place, word, posterior, mass=mass, start=start / mass, end=end / mass)
    used, spelt = np.unique(place), np.append(spelling, -1)
    held, chosen = np.concatenate([(part.held, part.chosen) for part in parts], axis=1)[:, used]
    return network, spelt[held], spelt[chosen]


@kernel
def _link(source: Ints, first_out: Ints, next_out: Ints) -> None:
    for arc in range(len(source) - 1, -1, -1):
        next_out[arc] = first_out[source[arc]]
        first_out[source[arc]] = arc


@helper
def _row(distance: Floats, node: int, code: int, wanted: Ints, rows: Floats, moves: np.ndarray) -> None:
    """The expected distance to each position, for the paths that leave a node by a word; and the move that gives it."""
    insertion = 0.0 if code == _EMPTY else 1.0 + _DELTA
    best = rows[code, 0] = distance[node, 0] + insertion
    moves[code, 0] = _INSERTS
    for q in range(1, len(wanted)):
        takes = distance[node, q - 1] + (code != wanted[q])
        inserts = distance[node, q] + insertion
        skips = best + (wanted[q] != _EMPTY)
        best = rows[code, q] = min(takes, inserts, skips)
        moves[code, q] = _TAKES if takes <= best else _INSERTS if inserts <= best else _SKIPS


@kernel
def _forward(
    first_out: Ints,
    next_out: Ints,
    target: Ints,
    code: Ints,
    share: Floats,
    wanted: Ints,
    distance: Floats,
    rows: Floats,
    moves: np.ndarray,
    row_is_of: Ints,
) -> None:
    """``distance[node, q]`` becomes the expected edit distance from the paths to a node to the first q positions."""
    for q in range(1, len(wanted)):
        distance[0, q] = distance[0, q - 1] + (wanted[q] != _EMPTY)
    for node in range(len(first_out)):
        arc = first_out[node]
        while arc >= 0:
            own, there, weight = code[arc], target[arc], share[arc]
            if row_is_of[own] != node:
                row_is_of[own] = node
                _row(distance, node, own, wanted, rows, moves)
            for q in range(len(wanted)):
                distance[there, q] += weight * rows[own, q]
            arc = next_out[arc]


@kernel
def _backward(
    first_out: Ints,
    next_out: Ints,
    target: Ints,
    code: Ints,
    share: Floats,
    wanted: Ints,
    distance: Floats,
    word: Ints,
    facts: Floats,
    sums: Floats,
    rows: Floats,
    moves: np.ndarray,
    row_is_of: Ints,
    mass: Floats,
    lowest: Ints,
    highest: Ints,
) -> None:
    """Follow the moves back. ``mass[node, q]`` is what passes there, between ``lowest`` and ``highest`` positions."""
    last = len(first_out) - 1
    lowest[last] = highest[last] = len(wanted) - 1
    mass[last, len(wanted) - 1] = 1.0
    for node in range(last - 1, -1, -1):
        arc = first_out[node]
        while arc >= 0:
            own, there = code[arc], target[arc]
            if row_is_of[own] != node:
                row_is_of[own] = node
                _row(distance, node, own, wanted, rows, moves)
            q, carried = highest[there], 0.0
            while q >= lowest[there] or carried > 0:
                carried += share[arc] * mass[there, q]
                if moves[own, q] != _SKIPS and carried > 0:
                    before = q - (moves[own, q] == _TAKES)
                    mass[node, before] += carried
                    lowest[node], highest[node] = min(lowest[node], before), max(highest[node], before)
                    if before < q and own != _EMPTY:
                        for fact in range(4):
                            sums[q, word[arc], fact] += carried * facts[arc, fact]
                    carried = 0.0
                q -= 1
            arc = next_out[arc]
