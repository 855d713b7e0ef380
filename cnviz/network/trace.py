"""The builder's record of its decisions, and what can be read from it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Flags, Floats, Ints, Records, kernel
from cnviz.lattice.model import Lattice
from cnviz.network.model import Network
from cnviz.network.passes import SPLIT, UNPLACED, measure_overlaps
from cnviz.network.steps import Step
from cnviz.quantities import TOLERANCE

EPSILON = -1
_LISTED_OVERLAPS = 4
_EVERY = slice(None)


class Overlaps(NamedTuple):
    """A row for each decision: the classes that its arc overlapped, as they stood just before it."""

    total: Ints
    classes: Ints
    """The candidate first, then the largest few. ``UNPLACED`` fills a short row."""
    amounts: Floats


class Conflicts(NamedTuple):
    """Every conflict path, end to end: a row for each of its arcs, in the order of the decisions."""

    decision: Ints
    arc: Ints


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """Classes go by the numbers they got when opened; ``row`` lists them in their final order."""

    lattice: Lattice
    network: Network
    steps: Sequence[Step]
    by_step: list[Records]
    """The decisions (``passes.DECISION``) of the pivot, then of each step."""
    classes: Records
    row: Ints
    home: Ints
    proofs: dict[int, tuple[Ints, Ints]]
    kind = "passes"

    @property
    def stage_ends(self) -> dict[str, int]:
        names = ["Pivot", *(step.name for step in self.steps), "Epsilon", "Pruning"]
        return dict(zip(names, accumulate([*map(len, self.by_step), 1, 1]), strict=True))

    def arc_position(self, arc: int) -> int | None:
        return int(self.placed_at[arc]) + 1 or None

    def class_position(self, network: Network, place: int) -> int:
        return int(self.first_decision[network.entry_class == place].min()) + 1

    @cached_property
    def decisions(self) -> Records:
        return np.concatenate(self.by_step)

    def blocked_by_ancestor(self, index: int | Ints) -> Flags:
        """For splits and sliver joins: whether an earlier arc of some path blocked the candidate, not a later one."""
        rank, made = self.classes["rank"], self.decisions[index]
        return rank[made["candidate"]] <= rank[made["after"]]

    def conflicts(self, run: slice = _EVERY) -> Conflicts:
        """For each split and sliver join: a path between its arc and the placed arc that blocked its candidate."""
        made = self.decisions
        blocked = (run.start or 0) + np.flatnonzero((made["action"][run] == SPLIT) | made["sliver"][run])
        by_ancestor = self.blocked_by_ancestor(blocked)
        rows = [np.stack([blocked, np.zeros_like(blocked), made["arc"][blocked]])]  # decision, place on its path, arc
        for step, (latest_via, earliest_via) in self.proofs.items():
            in_step = made["step"][blocked] == step
            for walking, blocker, via, node, direction in (
                (blocked[in_step & by_ancestor], made["after"], latest_via, self.lattice.source, -1),
                (blocked[in_step & ~by_ancestor], made["before"], earliest_via, self.lattice.target, 1),
            ):
                arcs, place = made["arc"][walking], 0
                while len(walking):
                    arcs, place = via[node[arcs]], place + direction
                    rows.append(np.stack([walking, np.full_like(walking, place), arcs]))
                    goes_on = self.home[arcs] != blocker[walking]
                    walking, arcs = walking[goes_on], arcs[goes_on]
        decision, places, arc = np.concatenate(rows, axis=1)
        order = np.lexsort((places, decision))
        return Conflicts(decision[order], arc[order])

    def overlaps(self, run: slice = _EVERY) -> Overlaps:
        first, last, _ = run.indices(len(self.decisions))
        # The later splits must be undone first.
        made = self.decisions[np.append(np.arange(first, last), self.splits[self.splits >= last])]
        shape = len(made), _LISTED_OVERLAPS
        total, classes, amounts = np.zeros(len(made), np.int64), np.full(shape, UNPLACED), np.zeros(shape)
        measure_overlaps(made, self.lattice.start, self.lattice.end, self.classes.copy(), total, classes, amounts)
        return Overlaps(total[: last - first], classes[: last - first], amounts[: last - first])

    @cached_property
    def arcs(self) -> Ints:
        """Each decision's."""
        return self.decisions["arc"].astype(np.int64)

    @cached_property
    def splits(self) -> Ints:
        return np.flatnonzero(self.decisions["action"] == SPLIT)

    @cached_property
    def placing(self) -> Ints:
        """The decisions that gave their arc a class."""
        return np.flatnonzero(self.decisions["home"] != UNPLACED)

    @cached_property
    def entry(self) -> Ints:
        """For each decision, the entry of the network that it adds to, or -1."""
        assert self.network.arc_entry is not None
        return np.where(self.decisions["home"] == UNPLACED, -1, self.network.arc_entry[self.arcs])

    @cached_property
    def first_decision(self) -> Ints:
        """For each entry of the network, the decision that brought its word to its class."""
        first = np.empty(len(self.network.word), np.int64)
        first[self.entry[self.placing[::-1]]] = self.placing[::-1]
        return first

    @cached_property
    def placed_at(self) -> Ints:
        """For each arc, the decision that placed it, or -1."""
        found = np.full(len(self.lattice), -1)
        found[self.arcs[self.placing]] = self.placing
        return found

    @cached_property
    def leader_changes(self) -> tuple[Ints, Ints]:
        """The decisions after which their class has another best entry, and that word (or ``EPSILON``)."""
        arcs, entry = self.arcs[self.placing], self.entry[self.placing]
        home, word = self.home[arcs], self.network.word[entry]
        classes, leads = len(self.classes), np.empty(len(arcs), np.int64)
        masses = np.zeros(len(self.network.word)), np.zeros(classes), np.zeros(classes)
        bests = np.full(classes, EPSILON), np.full(classes, EPSILON)
        _follow_leaders(home, word, entry, self.lattice.posterior[arcs], *masses, *bests, leads)
        changed = leads != _UNCHANGED
        return self.placing[changed], leads[changed]


_UNCHANGED = -2


@kernel
def _follow_leaders(
    home: Ints,
    word: Ints,
    entry: Ints,
    posterior: Floats,
    entry_mass: Floats,
    class_mass: Floats,
    best_mass: Floats,
    best_word: Ints,
    leader: Ints,
    leads: Ints,
) -> None:
    for i in range(len(home)):
        this = home[i]
        entry_mass[entry[i]] += posterior[i]
        class_mass[this] += posterior[i]
        mass, best = np.float32(entry_mass[entry[i]]), np.float32(best_mass[this])
        if mass > best or (mass == best and word[i] <= best_word[this]):
            best_mass[this], best_word[this] = entry_mass[entry[i]], word[i]
        now = best_word[this] if 1 - class_mass[this] <= best_mass[this] * (1 + TOLERANCE) else EPSILON
        leads[i] = _UNCHANGED if now == leader[this] else now
        leader[this] = now
