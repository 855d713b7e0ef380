"""The passes over the arcs: the inner loops of both algorithms (Minescu and Damnati, sections 1 and 4).

The classes form a doubly linked row between two sentinels and tile the utterance's time. A class is known by its
number, which never changes; ``rank`` orders them. docs/reference/algorithm.md gives each choice made where the paper is
silent.

A kernel takes a batch, with offsets as ``Ragged`` has them. ``rooms`` are those of ``classes``, in which each
lattice has room for all that it could open. Arcs and classes are numbered within their lattice.
"""

from __future__ import annotations

import numpy as np

from cnviz.compiled import Flags, Floats, Ints, Records, helper, kernel
from cnviz.quantities import TOLERANCE

HEAD, TAIL = 0, 1
"""The sentinels before and after every class."""
FIRST_CLASS = 2
UNPLACED = -1
ANY_CLASS = -1

PIVOT, JOIN, SPLIT, DEFER = range(4)
ACTIONS = ("pivot", "join", "split", "defer")

SLIVER = 0.02
"""A class opened by a split is a sliver for an arc if it spans less than this share of the arc's time."""

BLOCK = 32
"""A rank is the pivot class it descends from, shifted by this many bits, plus its place among those pieces."""

CLASS = np.dtype(
    [
        ("start", "f8"),
        ("end", "f8"),
        ("rank", "i8"),
        ("previous", "i8"),
        ("next", "i8"),
        ("parent", "i8"),  # the class that gave up time for this one; itself for a class of the pivot
    ]
)
DECISION = np.dtype(
    [
        ("arc", "i4"),
        ("step", "i2"),
        ("action", "i1"),
        ("sliver", "?"),  # a join, but of a sliver: the candidate was outside the order window
        ("home", "i4"),  # the class the arc went to, or UNPLACED
        ("candidate", "i4"),  # the class it was tried in, or UNPLACED if there was none
        ("after", "i4"),  # the order window lies strictly between these two
        ("before", "i4"),
    ]
)


@kernel
def open_pivots(
    path: Ints,
    paths: Ints,
    carries_word: Flags,
    start: Floats,
    finish: Floats,
    rooms: Ints,
    every_class: Records,
    home: Ints,
    opened: Ints,
) -> None:
    """A class for each word of the best path, and one with no member for each run of non-words that takes time."""
    for n in range(len(opened)):
        classes, at, end = every_class[rooms[n] : rooms[n + 1]], paths[n], paths[n + 1]
        number, edge = FIRST_CLASS, start[path[at]] if at < end else 0.0
        while at < end:
            arc = path[at]
            at += 1
            while at < end and not (carries_word[arc] or carries_word[path[at]]):
                at += 1
            this = classes[number]
            this.start = edge
            this.end = edge = max(edge, start[path[at]] if at < end else finish[n])
            if carries_word[arc]:
                home[arc] = number
            if carries_word[arc] or this.end - this.start > TOLERANCE or (at == end and arc == path[paths[n]]):
                number += 1
        opened[n] = number
        _link(classes, number)


@helper
def _link(classes: Records, opened: int) -> None:
    head, tail, before = classes[HEAD], classes[TAIL], HEAD
    head.start = head.end = tail.start = tail.end = 0.0
    head.rank = head.previous = head.parent = tail.next = HEAD
    for place in range(1, opened):
        number = TAIL if place == opened - 1 else place + 1
        this = classes[number]
        this.rank, this.parent, this.previous, classes[before].next = place << BLOCK, number, before, number
        before = number


@kernel
def find_pivot_words(word: Ints, arcs: Ints, pivot: Ints, pivots: Ints, seen_in: Ints, found: Flags) -> None:
    """For each arc, whether its own lattice's pivot has its word."""
    for n in range(len(arcs) - 1):
        for place in range(pivots[n], pivots[n + 1]):
            seen_in[word[pivot[place]]] = n
        for arc in range(arcs[n], arcs[n + 1]):
            found[arc] = seen_in[word[arc]] == n


@kernel
def list_rows(
    arcs: Ints, rooms: Ints, rows: Ints, classes: Records, home: Ints, place_of: Ints, row: Ints, place: Ints
) -> None:
    """``row`` receives each lattice's classes in their final order, and ``place`` where in it each arc's home is."""
    for n in range(len(arcs) - 1):
        room, this = rooms[n], HEAD
        for at in range(rows[n], rows[n + 1]):
            row[at] = this = classes[room + this].next
            place_of[room + this] = at
        for arc in range(arcs[n], arcs[n + 1]):
            place[arc] = UNPLACED if home[arc] == UNPLACED else place_of[room + home[arc]]


@kernel
def run_pass(
    step: int,
    arcs: Ints,
    nodes: Ints,
    rooms: Ints,
    source: Ints,
    target: Ints,
    start: Floats,
    end: Floats,
    admitted: Flags,
    wanted: Ints,
    offered: Ints,
    home: Ints,
    classes: Records,
    opened: Ints,
    decisions: Records,
    made: Ints,
    of_nodes: Ints,
) -> None:
    """``_pass`` over each lattice. ``of_nodes`` has a row for each of its last four arrays."""
    for n in range(len(opened)):
        own, room = slice(arcs[n], arcs[n + 1]), slice(rooms[n], rooms[n + 1])
        first, last = nodes[n], nodes[n + 1]
        opened[n], made[n] = _pass(
            step,
            source[own],
            target[own],
            start[own],
            end[own],
            admitted[own],
            wanted[own],
            offered[room],
            home[own],
            classes[room],
            opened[n],
            decisions[own],
            of_nodes[0, first:last],
            of_nodes[1, first:last],
            of_nodes[2, first:last],
            of_nodes[3, first:last],
        )


@helper
def _pass(
    step: int,
    source: Ints,
    target: Ints,
    start: Floats,
    end: Floats,
    admitted: Flags,
    wanted: Ints,
    offered: Ints,
    home: Ints,
    classes: Records,
    opened: int,
    decisions: Records,
    latest: Ints,
    latest_via: Ints,
    earliest: Ints,
    earliest_via: Ints,
) -> tuple[int, int]:
    """Try each admitted arc that has no home yet. Returns the number of classes, and of decisions made.

    An arc that wants ``ANY_CLASS`` joins or splits. Any other arc may only enter a class that offers what it wants
    (its word in step 1, its concept in step 2), or else is deferred.

    ``latest`` and ``earliest`` receive, for each node, the last class holding an arc before it and the first class
    holding an arc after it. The two ``via`` arrays receive the arcs to follow to reach those, which prove the order.
    """
    for arc in range(len(source) - 1, -1, -1):
        bound = earliest[target[arc]] if home[arc] == UNPLACED else home[arc]
        if classes[bound].rank < classes[earliest[source[arc]]].rank:
            earliest[source[arc]], earliest_via[source[arc]] = bound, arc

    made = 0
    cursor = classes[HEAD].next
    for arc in range(len(source)):
        after, before = latest[source[arc]], earliest[target[arc]]
        if admitted[arc] and home[arc] == UNPLACED:
            cursor = _first_class_reaching(classes, cursor, start[arc])
            candidate = _candidate(classes, cursor, start[arc], end[arc], wanted[arc], offered, after, before)
            sliver = False
            if candidate == UNPLACED:
                action = DEFER
            elif _between(classes, candidate, after, before):
                action, home[arc] = JOIN, candidate
            elif _finds_sliver(classes, candidate, after, before, end[arc] - start[arc]):
                action, home[arc] = JOIN, _beside_blocker(classes, candidate, after, before)
                sliver = True
            else:
                if classes[candidate].rank <= classes[after].rank:
                    _open_after(classes, opened, after, start[arc])
                else:
                    _open_before(classes, opened, before, end[arc])
                _rank_new_class(classes, opened)
                action, home[arc] = SPLIT, opened
                opened += 1
            decision = decisions[made]
            decision.arc, decision.step, decision.action, decision.home = arc, step, action, home[arc]
            decision.candidate, decision.after, decision.before = candidate, after, before
            decision.sliver = sliver
            made += 1

        bound = after if home[arc] == UNPLACED else home[arc]
        if classes[bound].rank > classes[latest[target[arc]]].rank:
            latest[target[arc]], latest_via[target[arc]] = bound, arc
    return opened, made


@kernel
def measure_overlaps(
    decisions: Records, start: Floats, end: Floats, classes: Records, count: Ints, which: Ints, amount: Floats
) -> None:
    """For each decision, count the classes that its arc overlapped, and list the candidate and then the largest.

    It works from the last decision to the first, undoing each split in ``classes``, so the pass need store nothing.
    """
    cursor, listed = classes[HEAD].next, which.shape[1]
    for index in range(len(decisions) - 1, -1, -1):
        decision = decisions[index]
        if decision.action == SPLIT:
            cursor = _undo_split(classes, decision.home)
        this = cursor = _first_class_reaching(classes, cursor, start[decision.arc])
        while this != TAIL and classes[this].start < end[decision.arc]:
            overlap = min(end[decision.arc], classes[this].end) - max(start[decision.arc], classes[this].start)
            if overlap > TOLERANCE:
                place = min(count[index], listed)
                count[index] += 1
                while place and which[index, place - 1] != decision.candidate:
                    if this != decision.candidate and overlap <= amount[index, place - 1] + TOLERANCE:
                        break
                    if place < listed:
                        which[index, place], amount[index, place] = which[index, place - 1], amount[index, place - 1]
                    place -= 1
                if place < listed:
                    which[index, place], amount[index, place] = this, overlap
            this = classes[this].next


@helper
def _undo_split(classes: Records, new: int) -> int:
    """Give a class's time back to the class that it was split from, and return that one."""
    this, parent = classes[new], classes[classes[new].parent]
    parent.start, parent.end = min(parent.start, this.start), max(parent.end, this.end)
    classes[this.previous].next, classes[this.next].previous = this.next, this.previous
    return this.parent


@helper
def _between(classes: Records, candidate: int, after: int, before: int) -> bool:
    return classes[after].rank < classes[candidate].rank < classes[before].rank


@helper
def _beside_blocker(classes: Records, candidate: int, after: int, before: int) -> int:
    """The class that stands where a split would open one."""
    return classes[after].next if classes[candidate].rank <= classes[after].rank else classes[before].previous


@helper
def _finds_sliver(classes: Records, candidate: int, after: int, before: int, length: float) -> bool:
    """Whether earlier splits left a sliver there. It is too short ever to be a candidate, so it is joined instead.

    This departs from the paper. Without it each blocked arc opens a class of its own, thousands in a real lattice.
    """
    this = _beside_blocker(classes, candidate, after, before)
    is_sliver = classes[this].parent != this and classes[this].end - classes[this].start < SLIVER * length
    return is_sliver and _between(classes, this, after, before)


@helper
def _first_class_reaching(classes: Records, cursor: int, time: float) -> int:
    """The first class that ends at or after a time. Arcs come in time order, so the cursor barely moves."""
    while classes[cursor].previous != HEAD and classes[classes[cursor].previous].end >= time - TOLERANCE:
        cursor = classes[cursor].previous
    while classes[cursor].next != TAIL and classes[cursor].end < time - TOLERANCE:
        cursor = classes[cursor].next
    return cursor


@helper
def _candidate(
    classes: Records, this: int, start: float, end: float, wanted: int, offered: Ints, after: int, before: int
) -> int:
    """The class with the largest overlap, the earliest on a tie. A gap is a negative overlap, so the nearest wins."""
    best, most = UNPLACED, -np.inf if wanted == ANY_CLASS else 0.0
    while this != TAIL and end - classes[this].start > most + TOLERANCE:
        overlap = min(end, classes[this].end) - max(start, classes[this].start)
        if overlap > most + TOLERANCE and (
            wanted == ANY_CLASS or (offered[this] == wanted and _between(classes, this, after, before))
        ):
            best, most = this, overlap
        this = classes[this].next
    return best


@helper
def _cut(classes: Records, neighbour: int, time: float) -> float:
    start, end = classes[neighbour].start, classes[neighbour].end
    return time if start + TOLERANCE < time < end - TOLERANCE else (start + end) / 2


@helper
def _open_after(classes: Records, new: int, neighbour: int, arc_start: float) -> None:
    cut = _cut(classes, neighbour, arc_start)
    this, old = classes[new], classes[neighbour]
    this.start, this.end, this.previous, this.next, this.parent = cut, old.end, neighbour, old.next, neighbour
    classes[old.next].previous = new
    old.end, old.next = cut, new


@helper
def _open_before(classes: Records, new: int, neighbour: int, arc_end: float) -> None:
    cut = _cut(classes, neighbour, arc_end)
    this, old = classes[new], classes[neighbour]
    this.start, this.end, this.previous, this.next, this.parent = old.start, cut, old.previous, neighbour, neighbour
    classes[old.previous].next = new
    old.start, old.previous = cut, new


@helper
def _rank_new_class(classes: Records, new: int) -> None:
    """Renumber from the new class to the end of its block, which keeps long recordings linear."""
    neighbour = classes[new].parent
    rank = classes[neighbour].rank + (classes[new].previous == neighbour)
    classes[new].rank = rank
    this = classes[new].next
    while classes[this].rank >> BLOCK == rank >> BLOCK:
        rank += 1
        classes[this].rank = rank
        this = classes[this].next
