"""How a lattice's posteriors arise: the forward and backward sums, their product, and the likeliest paths.

Weights are natural logs, since those of a real lattice are far too small for a float.
"""

from __future__ import annotations

import heapq
from functools import cache
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Floats, Ints
from cnviz.lattice import paths
from cnviz.lattice.model import Lattice

_TERMS = 3
"""Those of a sum that are written out."""
_SEARCHED = 20_000
"""Arcs that the search for other wordings may look at."""


class Term(NamedTuple):
    arc: int
    carried: float
    """The sum at the arc's other end."""
    weight: float
    product: float


class Sum(NamedTuple):
    """A node's forward or backward weight."""

    node: int
    total: float
    terms: list[Term]
    """The largest few."""
    others: int
    rest: float | None
    """What the other terms add up to."""


class Sweep(NamedTuple):
    """One direction of the forward-backward algorithm. Arcs carry weight from ``tail`` to ``head``."""

    weights: Floats
    tail: Ints
    head: Ints
    score: Floats

    def sum_at(self, node: int) -> Sum:
        arcs = np.flatnonzero(self.head == node)
        carried = self.weights[self.tail[arcs]]
        products = carried + self.score[arcs]
        written, others = np.split(np.argsort(-products, kind="stable"), [_TERMS])
        columns = (column[written].tolist() for column in (arcs, carried, self.score[arcs], products))
        rest = float(np.logaddexp.reduce(products[others])) if len(others) else None
        return Sum(node, float(self.weights[node]), list(map(Term, *columns)), len(others), rest)


def sweeps(lattice: Lattice) -> tuple[Sweep, Sweep]:
    """Forward, then backward."""
    source, target, score = lattice.source, lattice.target, lattice.score
    order, nodes = np.arange(len(lattice)), len(lattice.time)
    return (
        Sweep(paths.forward(order, source, target, score, lattice.first, nodes), source, target, score),
        Sweep(paths.backward(order, source, target, score, lattice.last, nodes), target, source, score),
    )


def nodes_in_order(lattice: Lattice, arcs: Ints) -> list[int]:
    """The nodes of some arcs, each after all those that lead to it."""
    reached = np.full(len(lattice.time), -1)
    np.maximum.at(reached, lattice.target, np.arange(len(lattice)))
    nodes = np.union1d(lattice.source[arcs], lattice.target[arcs])
    return list(nodes[np.argsort(reached[nodes])].tolist())


def likeliest_paths(lattice: Lattice, most: int) -> list[Ints]:
    """The best path of each of the likeliest wordings, best first. A very large lattice may give fewer.

    A real lattice's best paths mostly differ in their times alone, which would make a list of identical lines.
    """
    found = [lattice.best_path.tolist()]
    best = lattice.same_word[lattice.word[lattice.pivot]]
    for arcs in _by_wording(lattice, most):
        words = lattice.same_word[lattice.word[arcs][lattice.carries_word[arcs]]]
        if not np.array_equal(words, best):
            found.append(arcs)
    return [np.array(arcs, np.int64) for arcs in found[:most]]


def share(lattice: Lattice, path: Ints, total: float) -> float:
    """The log of a path's probability, given the weight of all paths."""
    return min(float(lattice.score[path].sum() - total), 0.0)


def _by_wording(lattice: Lattice, most: int) -> list[list[int]]:
    """A* with the exact best score to the end, which enters a node once for each wording that leads to it."""
    nodes = len(lattice.time)
    backwards = np.arange(len(lattice))[::-1].copy()
    onward, _ = paths.longest(backwards, lattice.target, lattice.source, lattice.score, paths.only(lattice.last, nodes))
    loss = onward[lattice.source] - (onward[lattice.target] + lattice.score)
    by_source = np.argsort(lattice.source, kind="stable")
    offset = np.append(0, np.cumsum(np.bincount(lattice.source, minlength=nodes)))

    @cache
    def leaving(node: int) -> list[tuple[float, int]]:
        """Each arc with its loss, least first. The search reaches few of a long recording's nodes."""
        arcs = by_source[offset[node] : offset[node + 1]]
        return sorted(zip(loss[arcs].tolist(), arcs.tolist(), strict=True))

    found: list[list[int]] = []
    wordings: dict[tuple[int, int], int] = {}
    entered: set[tuple[int, int]] = set()
    taken: list[tuple[int, int]] = []  # an arc, and the place here of the one before it
    # The loss so far; the arc before, negated so that ties go deeper; a node; a place in ``leaving``; the wording.
    queue = [(0.0, 1, lattice.first, 0, 0)] if len(lattice) else []
    for _ in range(_SEARCHED):
        if not queue or len(found) == most:
            break
        lost, before, node, at, wording = heapq.heappop(queue)
        choices = leaving(node)
        own, arc = choices[at]
        if at + 1 < len(choices):
            heapq.heappush(queue, (lost + choices[at + 1][0] - own, before, node, at + 1, wording))
        if lattice.is_word[label := lattice.word[arc]]:
            wording = wordings.setdefault((wording, lattice.same_word[label]), len(wordings) + 1)
        node = int(lattice.target[arc])
        if (node, wording) in entered:
            continue
        entered.add((node, wording))
        taken.append((arc, -before))
        if node == lattice.last:
            found.append(_traced_back(taken))
        else:
            heapq.heappush(queue, (lost, 1 - len(taken), node, 0, wording))
    return found


def _traced_back(taken: list[tuple[int, int]]) -> list[int]:
    arcs, at = [], len(taken) - 1
    while at >= 0:
        arc, at = taken[at]
        arcs.append(arc)
    return arcs[::-1]
