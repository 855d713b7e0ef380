"""Sweeps over an acyclic graph, or over several side by side, each with its own first and last node.

``order`` always lists arcs so that each comes after all those that lead to it.
"""

from __future__ import annotations

import math

import numpy as np

from cnviz.compiled import Flags, Floats, Ints, kernel
from cnviz.ragged import Ragged


def topological_order(source: Ints, target: Ints, nodes: Ragged) -> Ints:
    """Kahn's algorithm, a lattice at a time. Arcs on or after a cycle are left out."""
    order, next_out = np.empty((2, len(source)), np.int64)
    waiting, ready = np.zeros((2, nodes.total), np.int64)
    return order[: _kahn(source, target, nodes.offset, waiting, np.full(nodes.total, -1), next_out, ready, order)]


@kernel
def _kahn(
    source: Ints, target: Ints, nodes: Ints, waiting: Ints, first_out: Ints, next_out: Ints, ready: Ints, order: Ints
) -> int:
    for arc in range(len(source) - 1, -1, -1):
        next_out[arc] = first_out[source[arc]]
        first_out[source[arc]] = arc
        waiting[target[arc]] += 1
    taken = queued = found = 0
    for n in range(len(nodes) - 1):
        for node in range(nodes[n], nodes[n + 1]):
            if waiting[node] == 0:
                ready[queued] = node
                queued += 1
        while taken < queued:
            arc = first_out[ready[taken]]
            taken += 1
            while arc >= 0:
                order[found] = arc
                found += 1
                waiting[target[arc]] -= 1
                if waiting[target[arc]] == 0:
                    ready[queued] = target[arc]
                    queued += 1
                arc = next_out[arc]
    return found


def only(node: int | Ints, nodes: int) -> Floats:
    """Log weights that put all the mass on one node of each graph."""
    weights = np.full(nodes, -np.inf)
    weights[node] = 0.0
    return weights


def forward(order: Ints, source: Ints, target: Ints, score: Floats, first: int | Ints, nodes: int) -> Floats:
    """For each node, the log of the summed weight of the paths from ``first`` to it."""
    peak, scaled_sum = only(first, nodes), np.ones(nodes)
    _forward(order, source, target, score, peak, scaled_sum)
    return peak + np.log(scaled_sum)


def backward(order: Ints, source: Ints, target: Ints, score: Floats, last: int | Ints, nodes: int) -> Floats:
    """For each node, the log of the summed weight of the paths from it to ``last``."""
    return forward(order[::-1].copy(), target, source, score, last, nodes)


@kernel
def _forward(order: Ints, source: Ints, target: Ints, score: Floats, peak: Floats, scaled_sum: Floats) -> None:
    # A node's weight is exp(peak) * scaled_sum, which costs one exp an arc and one log a node.
    for arc in order:
        here, there = source[arc], target[arc]
        if scaled_sum[here] != 1.0:
            peak[here] += math.log(scaled_sum[here])
            scaled_sum[here] = 1.0
        weight = peak[here] + score[arc]
        if weight > peak[there]:
            scaled_sum[there] = scaled_sum[there] * math.exp(peak[there] - weight) + 1.0
            peak[there] = weight
        elif weight > -math.inf:
            scaled_sum[there] += math.exp(weight - peak[there])


def longest(order: Ints, source: Ints, target: Ints, length: Floats, initial: Floats) -> tuple[Floats, Ints]:
    """Viterbi: each node's greatest total length, and the arc that gives it (the first in ``order`` on a tie)."""
    best, via = initial.copy(), np.full(len(initial), -1)
    _longest(order, source, target, length, best, via)
    return best, via


@kernel
def _longest(order: Ints, source: Ints, target: Ints, length: Floats, best: Floats, via: Ints) -> None:
    for arc in order:
        total = best[source[arc]] + length[arc]
        if total > best[target[arc]]:
            best[target[arc]] = total
            via[target[arc]] = arc


def best_path(source: Ints, target: Ints, score: Floats, first: Ints, last: Ints, nodes: int) -> Ints:
    """The arcs of each best path, where the arcs are already in order."""
    _, via = longest(np.arange(len(source)), source, target, score, only(first, nodes))
    taken = np.zeros(len(source), np.bool_)
    _trace_back(source, via, last, taken)
    return taken.nonzero()[0]


@kernel
def _trace_back(source: Ints, via: Ints, last: Ints, taken: Flags) -> None:
    for node in last:
        arc = via[node]
        while arc >= 0:
            taken[arc] = True
            arc = via[source[arc]]


def relative_positions(
    order: Ints, source: Ints, target: Ints, words: Floats, first: int | Ints, last: int | Ints, nodes: int
) -> Floats:
    """For a lattice with no times: a node's mean distance in words from the start, over its mean path length."""
    before = _mean_distance(order, source, target, words, first, nodes)
    after = _mean_distance(order[::-1].copy(), target, source, words, last, nodes)
    position = np.divide(before, before + after, out=np.zeros(nodes), where=before + after > 0)
    return position.round(9)


def _mean_distance(order: Ints, source: Ints, target: Ints, words: Floats, first: int | Ints, nodes: int) -> Floats:
    log_paths = forward(order, source, target, np.zeros(len(source)), first, nodes)
    share = np.zeros(len(source))
    share[order] = np.exp(log_paths[source[order]] - log_paths[target[order]])
    mean = np.zeros(nodes)
    _add_shares(order, source, target, words, share, mean)
    return mean


@kernel
def _add_shares(order: Ints, source: Ints, target: Ints, words: Floats, share: Floats, mean: Floats) -> None:
    for arc in order:
        mean[target[arc]] += share[arc] * (mean[source[arc]] + words[arc])
