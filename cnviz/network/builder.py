"""Build confusion networks from a batch of lattices, and record each decision on the way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cnviz import limits
from cnviz.compiled import Flags, Ints, Records
from cnviz.errors import InputError
from cnviz.lattice.batch import Lattices
from cnviz.lattice.model import Lattice
from cnviz.network import passes
from cnviz.network.batch import Built
from cnviz.network.gathering import gather
from cnviz.network.model import Network
from cnviz.network.passes import ANY_CLASS, CLASS, DECISION, FIRST_CLASS, HEAD, TAIL, UNPLACED
from cnviz.network.steps import Admits, Step
from cnviz.network.trace import Trace
from cnviz.ragged import Ragged

NO_CONCEPT = -2


@dataclass(frozen=True)
class Guide:
    """All that the builder knows of the rules, for one batch. Equal guides give equal networks.

    Concepts are numbers from 0, or ``NO_CONCEPT``.
    """

    non_empty: tuple[bool, ...]
    """For each label of the vocabulary."""
    word_concept: tuple[int, ...]
    """For each label: the concept of its one-word rule."""
    pivot_concept: tuple[int, ...]
    """For each word of the pivots: the concept that a one-word rule gave it when its pivot was analysed."""

    @classmethod
    def without_rules(cls, lattices: Lattices) -> Guide:
        labels = len(lattices.vocabulary)
        return cls((True,) * labels, (NO_CONCEPT,) * labels, (NO_CONCEPT,) * len(lattices.pivot))


class _Pass(NamedTuple):
    decisions: Records
    """Each lattice's begin where its arcs do."""
    made: Ints
    latest_via: Ints
    earliest_via: Ints


def build(lattices: Lattices, steps: Sequence[Step], guide: Guide | None) -> Built:
    """The networks, and the way to the trace of each one's construction."""
    _check_overlaps(lattices)
    builder = _Builder(lattices, steps, guide or Guide.without_rules(lattices))
    classes, rows = builder.classes, builder.rows
    in_order = builder.row + rows.spread(builder.rooms.starts)
    return Built(
        gather(lattices, builder.place, rows, classes["start"][in_order], classes["end"][in_order]), builder.trace
    )


def _check_overlaps(lattices: Lattices) -> None:
    """Each arc is compared with every class that it overlaps."""
    for n in np.flatnonzero(lattices.arcs.sizes * lattices.pivots.sizes > limits.OVERLAPS).tolist():
        lattice = lattices[n]
        edges = np.sort(lattice.start[lattice.pivot])
        overlaps = np.searchsorted(edges, lattice.end) - np.searchsorted(edges, lattice.start)
        if (total := overlaps[lattice.carries_word].sum()) > limits.OVERLAPS:
            cause = f"its arcs overlap words of the best path {total:,} times, over the limit of {limits.OVERLAPS:,}"
            raise InputError(lattice.file, None, f"{lattice.id} has too many long arcs: {cause}")


class _Builder:
    def __init__(self, lattices: Lattices, steps: Sequence[Step], guide: Guide) -> None:
        self.lattices, self.steps, self.guide = lattices, steps, guide
        arcs = lattices.arcs
        self.rooms = Ragged.of(FIRST_CLASS + arcs.sizes)  # no arc opens more than one class
        self.classes, self.opened = np.empty(self.rooms.total, CLASS), np.empty(len(lattices), np.int64)
        self.home = np.full(arcs.total, UNPLACED)
        finish = lattices.time[lattices.last + lattices.nodes.starts]
        best = lattices.best_path, lattices.best_paths.offset, lattices.carries_word, lattices.start, finish
        passes.open_pivots(*best, self.rooms.offset, self.classes, self.home, self.opened)

        self.passes = [self._run(number, step) for number, step in enumerate(steps, 1)]

        self.rows = Ragged.of(self.opened - FIRST_CLASS)
        self.row, self.place = np.empty(self.rows.total, np.int64), np.empty(arcs.total, np.int64)
        offsets, scratch = (arcs.offset, self.rooms.offset, self.rows.offset), np.empty(self.rooms.total, np.int64)
        passes.list_rows(*offsets, self.classes, self.home, scratch, self.row, self.place)

    def _run(self, number: int, step: Step) -> _Pass | None:
        """None if the step has no arc to try."""
        lattices = self.lattices
        admitted, wanted, offered = self._criteria(step.admits)
        admitted &= lattices.carries_word
        if not (admitted & (self.home == UNPLACED)).any():
            return None
        of_nodes = np.empty((4, len(lattices.time)), np.int64)
        of_nodes[0], of_nodes[2] = HEAD, TAIL
        done = _Pass(np.empty(len(admitted), DECISION), np.empty_like(self.opened), of_nodes[1], of_nodes[3])
        passes.run_pass(
            step=number,
            arcs=lattices.arcs.offset,
            nodes=lattices.nodes.offset,
            rooms=self.rooms.offset,
            source=lattices.source,
            target=lattices.target,
            start=lattices.start,
            end=lattices.end,
            admitted=admitted,
            wanted=wanted,
            offered=offered,
            home=self.home,
            classes=self.classes,
            opened=self.opened,
            decisions=done.decisions,
            made=done.made,
            of_nodes=of_nodes,
        )
        return done

    def _criteria(self, admits: Admits) -> tuple[Flags, Ints, Ints]:
        """Section 4 of the paper: which arcs a step admits, what each wants of a class, and what each class offers."""
        lattices, guide = self.lattices, self.guide
        word, pivot = lattices.word, lattices.pivot
        match admits:
            case Admits.PIVOT_WORDS:
                wanted, admitted = lattices.same_word[word], np.empty(len(word), np.bool_)
                seen_in = np.full(len(lattices.vocabulary), -1)
                passes.find_pivot_words(wanted, lattices.arcs.offset, pivot, lattices.pivots.offset, seen_in, admitted)
                return admitted, wanted, self._offering(wanted[pivot])
            case Admits.SYNONYMS:
                wanted = np.array(guide.word_concept, np.int64)[word]
                return wanted != NO_CONCEPT, wanted, self._offering(guide.pivot_concept)
            case Admits.EVERY_WORD:
                admitted = np.ones(len(word), np.bool_)
            case Admits.NON_EMPTY_WORDS:
                admitted = np.array(guide.non_empty, np.bool_)[word]
            case Admits.EMPTY_WORDS:
                admitted = ~np.array(guide.non_empty, np.bool_)[word]
        return admitted, np.full(len(word), ANY_CLASS), np.empty(self.rooms.total, np.int64)

    def _offering(self, of_pivot_words: Sequence[int] | Ints) -> Ints:
        offered, pivots = np.full(self.rooms.total, NO_CONCEPT), self.lattices.pivots
        offered[self.home[self.lattices.pivot] + pivots.spread(self.rooms.starts)] = of_pivot_words
        return offered

    def trace(self, n: int, lattice: Lattice, network: Network) -> Trace:
        arcs, nodes = self.lattices.arcs[n], self.lattices.nodes[n]
        home, classes = self.home[arcs], self.classes[self.rooms[n]][: self.opened[n]].copy()
        decisions = [one.decisions[arcs][: one.made[n]] if one else np.empty(0, DECISION) for one in self.passes]
        ran = ((number, one) for number, one in enumerate(self.passes, 1) if one)
        proofs = {number: (one.latest_via[nodes], one.earliest_via[nodes]) for number, one in ran}
        by_step = [_pivot_decisions(lattice, home), *decisions]
        return Trace(lattice, network, self.steps, by_step, classes, self.row[self.rows[n]], home, proofs)


def _pivot_decisions(lattice: Lattice, home: Ints) -> Records:
    decisions = np.zeros(len(lattice.pivot), DECISION)
    decisions["arc"], decisions["action"] = lattice.pivot, passes.PIVOT
    decisions["home"] = decisions["candidate"] = home[lattice.pivot]
    decisions["after"], decisions["before"] = HEAD, TAIL
    return decisions
