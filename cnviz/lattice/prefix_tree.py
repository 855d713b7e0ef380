"""From timed hypotheses to arcs. Paths share their beginnings in a tree, and nodes with the same future then merge."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from cnviz.compiled import Floats, Ints, Records, helper, kernel
from cnviz.lattice.rivals import Lists
from cnviz.ragged import Ragged

NULL_LABEL = 0

_ARC = np.dtype(
    [
        ("source", np.int64),
        ("target", np.int64),
        ("label", np.int64),
        ("score", np.float64),
        ("confidence", np.float64),
        ("answer", np.bool_),  # whether it is on the path of its segment's first hypothesis
    ],
    align=True,
)
_BRANCH = np.dtype(
    [
        ("label", np.int64),
        ("end", np.float64),
        ("confidence", np.float64),
        ("weight", np.float64),  # the log probability of all the hypotheses that pass
        ("parent", np.int64),
        ("child", np.int64),  # the first, or 0 for none
        ("sibling", np.int64),  # the next, or 0 for none
        ("future", np.int64),  # a digest of its children's labels, nodes and probabilities
        ("twin", np.int64),  # the branch with the same future whose node it shares; often itself
        ("node", np.int64),
        ("arc", np.int64),
    ]
)
"""A word or a pause in the tree, with the point where it ends. Branch 0 is the root."""
_SLOT = np.dtype([("key", np.int64), ("time", np.float64), ("value", np.int64)])
"""Of a hash table. The value is negative while it is free."""
_SHORTEST_PAUSE = 1e-6


class Merged(NamedTuple):
    """The arcs and nodes of many lists, end to end. Each numbers its own nodes from 0, where it starts."""

    rows: Records
    time: Floats
    arcs: Ragged
    nodes: Ragged
    last: Ints

    def run(self, lists: slice) -> Merged:
        (arcs, rows), (nodes, times) = self.arcs.run(lists), self.nodes.run(lists)
        return Merged(self.rows[rows], self.time[times], arcs, nodes, self.last[lists])


def merge(lists: Lists) -> Merged:
    segments, count = lists.segments, len(lists.lists) + 1
    total = 2 * len(lists.words) + len(lists.hypotheses) + len(segments)  # a pause may come before each word, and last
    rows, time, tree = np.empty(total, _ARC), np.empty(total + count), np.empty(total, _BRANCH)
    arcs, nodes, last = np.zeros((3, count), np.int64)
    _write_arcs(*lists, np.empty(4 * total, _SLOT), tree, rows, time, arcs, nodes, last)
    # The lattices keep their times, so these are copied out of the room that they did not need.
    return Merged(rows[: arcs[-1]], time[: nodes[-1]].copy(), Ragged(arcs), Ragged(nodes), last[:-1])


@kernel
def _write_arcs(
    words: Records,
    hypotheses: Records,
    segments: Records,
    lists: Records,
    slots: Records,
    tree: Records,
    rows: Records,
    times: Floats,
    arc_bounds: Ints,
    node_bounds: Ints,
    lasts: Ints,
) -> None:
    for n in range(len(lists)):
        time, arcs, nodes, last = times[node_bounds[n] :], arc_bounds[n], 1, 0
        time[0] = 0.0
        for number in range(lists[n].first, lists[n].after):
            segment = segments[number]
            if segment.after == segment.first:
                continue
            if segment.start > time[last]:
                pause = rows[arcs]
                pause.source, pause.target, pause.label = last, nodes, NULL_LABEL
                pause.score, pause.confidence, pause.answer = 0.0, 1.0, True
                time[nodes] = segment.start
                arcs, last, nodes = arcs + 1, nodes, nodes + 1
            rivals, room, final = hypotheses[segment.first : segment.after], 1, nodes
            # Its spellings and branches fill under 3/4 of the table.
            while room <= 4 * (rivals[-1].after - rivals[0].first) + 2 * len(rivals):
                room *= 2
            time[final] = segment.end
            size = _grow(words, rivals, segment, slots[:room], tree)
            arcs, nodes = _merge(tree[:size], slots[:room], rows, time, arcs, last, final)
            last = final
        for node in range(nodes if lists[n].untimed else 0):
            time[node] /= segments[lists[n].after - 1].end
        arc_bounds[n + 1], node_bounds[n + 1], lasts[n] = arcs, node_bounds[n] + nodes, last


@helper
def _grow(words: Records, rivals: Records, segment: np.record, table: Records, tree: Records) -> int:
    """Each hypothesis becomes branches that fill the segment's time, pauses included. Returns how many there are."""
    _clear(table)
    root, size = tree[0], 1
    root.weight, root.child, root.future = -math.inf, 0, 0
    for number in range(len(rivals)):
        at, after, score = rivals[number].first, rivals[number].after, rivals[number].score
        here, now, paused, is_last = 0, segment.start, False, False
        root.weight = np.logaddexp(root.weight, score)
        while not is_last:
            label, confidence = NULL_LABEL, 1.0
            if at == after:
                now = segment.end
            elif not paused and words[at].start > now + _SHORTEST_PAUSE:
                now, paused = min(words[at].start, segment.end), True
            else:
                word, at, paused = words[at], at + 1, False
                now, confidence = min(max(now, word.end), segment.end), word.confidence
                label = _set_default(table, -1 - word.folded, now, word.label)  # the first spelling serves for all
            is_last = at == after and segment.end <= now + _SHORTEST_PAUSE
            # A last branch is marked by an infinite end, since another path may go on from the same word.
            child = _set_default(table, here << 32 | label, math.inf if is_last else now, size)
            branch = tree[child]
            if child == size:
                branch.label, branch.end, branch.confidence, branch.weight = label, now, confidence, score
                branch.parent, branch.child, branch.future = here, 0, 0
                size += 1
            else:
                branch.weight = np.logaddexp(branch.weight, score)
            here = child
    return size


@helper
def _merge(
    tree: Records, table: Records, rows: Records, time: Floats, arcs: int, first: int, final: int
) -> tuple[int, int]:
    """Writes the tree as arcs between two nodes, from its leaves back. Returns the new numbers of arcs and nodes."""
    _clear(table)
    nodes = final + 1
    for here in range(len(tree) - 1, -1, -1):
        branch = tree[here]
        branch.twin = _set_default(table, branch.future, branch.end, here) if here and branch.child else here
        if branch.twin != here:
            branch.node = tree[branch.twin].node
        elif here and branch.child:
            branch.node, time[nodes] = nodes, branch.end
            nodes += 1
        else:
            branch.node = final if here else first
        leaving = branch.child if branch.twin == here else 0
        while leaving:
            child, arc = tree[leaving], rows[arcs]
            arc.source, arc.target, arc.label = branch.node, child.node, child.label
            arc.score, arc.confidence, arc.answer = child.weight - branch.weight, child.confidence, False
            child.arc, arcs, leaving = arcs, arcs + 1, child.sibling
        if here:
            parent = tree[branch.parent]
            branch.sibling, parent.child = parent.child, here
            score = np.rint((branch.weight - parent.weight) * 1e9)  # equal to nine places is equally likely
            parent.future ^= _digest(branch.node << 32 | branch.label, score)
    here = 0
    while tree[here].child:  # the first hypothesis made each first child
        said, same = tree[tree[here].child], tree[tree[here].twin].child
        while tree[same].label != said.label or tree[same].node != said.node:
            same = tree[same].sibling
        rows[tree[same].arc].answer = True
        here = tree[here].child
    return arcs, nodes


@helper
def _clear(table: Records) -> None:
    for at in range(len(table)):
        table[at].value = -1


@helper
def _set_default(table: Records, key: int, time: float, value: int) -> int:
    """As a dictionary's ``setdefault((key, time), value)``."""
    at = _digest(key, time) & (len(table) - 1)
    while True:
        slot = table[at]
        if slot.value < 0:
            slot.key, slot.time, slot.value = key, time, value
        if slot.key == key and slot.time == time:
            return slot.value
        at = (at + 1) & (len(table) - 1)


@helper
def _digest(key: int, value: float) -> int:
    """64 well-mixed bits: two of the largest tree's futures share them by chance less than once in ten million."""
    bits: Any = np.float64(value + 0.0).view(np.int64)  # adding 0 takes the sign off a zero
    return _mixed(_mixed(key) ^ bits)


@helper
def _mixed(bits: int) -> int:
    for _ in range(3):
        bits = bits * 0x2545F4914F6CDD1D ^ 1
        bits ^= bits >> 32 & 0xFFFFFFFF
    return bits
