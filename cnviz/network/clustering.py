"""Clustering a lattice's arcs into classes (Mangu, Brill and Stolcke, 2000, section 3).

Arcs of one word and one span start as a cluster. Overlapping clusters of one word are merged first, then rival words,
until every two clusters are in order. Two that some path puts in order, even through others, are never merged.

The paper weighs rival words by how alike they sound. cnviz has no pronunciations, so it takes their overlap in time.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from cnviz import limits
from cnviz.compiled import Floats, Ints
from cnviz.errors import InputError
from cnviz.lattice import paths
from cnviz.lattice.batch import Lattices
from cnviz.lattice.model import Lattice
from cnviz.lattice.pieces import pieces
from cnviz.network.gathering import gather
from cnviz.network.model import Network, tiled
from cnviz.quantities import TOLERANCE
from cnviz.ragged import Ragged

FLOOR = 1e-3
"""The paper's pruning. A first cluster with less posterior is left out, and its mass goes to epsilon."""
_PIECE = 20
"""Words. Cutting changes nothing, since clusters on either side of a cut are in order already."""


class Merge(NamedTuple):
    kept: int
    absorbed: int
    """Clusters go by their first numbers, and the merged one by that of ``kept``."""
    same_word: bool
    overlap: float
    """The time that they share, over the sum of their lengths; negative for a gap."""
    posteriors: tuple[float, float]
    """For one word, those of the two first clusters that overlap; for rivals, each side's mean over its words."""

    @property
    def similarity(self) -> float:
        return self.overlap * self.posteriors[0] * self.posteriors[1]


@dataclass(frozen=True, eq=False)
class Merges:
    """The record of a clustering. The arrays but the first have an entry for each first cluster."""

    arc_cluster: Ints
    """-1 for an arc that is left out."""
    word: Ints
    start: Floats
    end: Floats
    posterior: Floats
    steps: list[Merge]
    kind = "merges"

    @property
    def stage_ends(self) -> dict[str, int]:
        same, every = sum(merge.same_word for merge in self.steps), len(self.steps)
        return {"First clusters": 0, "Same word": same, "Rivals": every, "Epsilon": every + 1, "Pruning": every + 2}

    def arc_position(self, arc: int) -> int | None:
        return int(self.first_merges()[self.arc_cluster[arc]]) if self.arc_cluster[arc] >= 0 else None

    def class_position(self, network: Network, place: int) -> int:
        return int(self.class_openings(network)[place])

    def first_merges(self) -> Ints:
        """For each first cluster, the position of its first merge; 0 if it has none."""
        first = np.zeros(len(self.word), np.int64)
        for position, merge in reversed(list(enumerate(self.steps, 1))):
            first[merge.kept] = first[merge.absorbed] = position
        return first

    def places(self, network: Network) -> Ints:
        """Each first cluster's class."""
        arcs = np.flatnonzero(self.arc_cluster >= 0)
        place = np.zeros(len(self.word), np.int64)
        place[self.arc_cluster[arcs]] = network.class_of(arcs)
        return place

    def class_openings(self, network: Network) -> Ints:
        """For each class, the position of the first merge within it; 0 if it has none."""
        place, first = self.places(network), np.zeros(len(network), np.int64)
        for position, merge in reversed(list(enumerate(self.steps, 1))):
            first[place[merge.kept]] = position
        return first


def cluster(lattice: Lattice) -> tuple[Network, Merges]:
    """Raises ``InputError`` if a stretch that cannot be cut is past the limit."""
    record = _first_clusters(lattice)
    place, placed = np.full(len(record.word) + 1, -1), 0  # the spare last entry is where -1 itself looks
    for arcs in pieces(lattice, _PIECE):
        for members in _Piece(lattice, record, arcs).classes():
            place[members], placed = placed, placed + 1
    record.steps.sort(key=lambda merge: not merge.same_word)
    times = tiled(place[:-1], record.posterior, record.start, record.end)
    row = Ragged.of([len(times[0])])
    return gather(Lattices.of(lattice), place[record.arc_cluster], row, *times)[0], record


def _first_clusters(lattice: Lattice) -> Merges:
    """Numbered by their start. Times are nudged to grow along every arc, so that no cluster can follow itself."""
    every = np.arange(len(lattice))
    ready, _ = paths.longest(every, lattice.source, lattice.target, np.full(len(every), TOLERANCE), lattice.time)
    moment = np.unique(ready, return_inverse=True)[1]
    words = np.flatnonzero(lattice.carries_word)
    span = np.unique(moment[lattice.source[words]] * len(ready) + moment[lattice.target[words]], return_inverse=True)[1]
    keys = span * len(lattice.vocabulary) + lattice.same_word[lattice.word[words]]
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    posterior = np.bincount(group, lattice.posterior[words], len(first)).astype(np.float64)
    kept = posterior >= FLOOR
    kept[group[np.searchsorted(words, lattice.pivot)]] = True
    arc_cluster = np.full(len(lattice), -1)
    arc_cluster[words] = np.where(kept, np.cumsum(kept) - 1, -1)[group]
    arcs = words[first[kept]]
    return Merges(arc_cluster, lattice.word[arcs], lattice.start[arcs], lattice.end[arcs], posterior[kept], [])


def _members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


class _Piece:
    """The clusters of some arcs, numbered from 0. A set of clusters is an integer, with a bit for each."""

    def __init__(self, lattice: Lattice, record: Merges, arcs: Ints) -> None:
        self.record, self.numbers = record, np.setdiff1d(record.arc_cluster[arcs], -1)
        size = len(self.numbers)
        if size > limits.CLUSTERS:
            cause = f"clustering takes at most {limits.CLUSTERS:,} likely words between two nodes that all paths share"
            raise InputError(lattice.file, None, f"{lattice.id} is too long: {cause}")
        own = np.where(record.arc_cluster[arcs] < 0, -1, np.searchsorted(self.numbers, record.arc_cluster[arcs]))
        ends = lattice.source[arcs], lattice.target[arcs]
        self.before = self._order(*ends, own, range(size))
        self.after = self._order(ends[1][::-1], ends[0][::-1], own[::-1], range(size)[::-1])
        self.alive = (1 << size) - 1
        self.members = [[n] for n in range(size)]
        self.home = list(range(size))
        self.words = [{word} for word in lattice.same_word[record.word[self.numbers]].tolist()]
        self.start, self.end, self.mass = (
            one[self.numbers].tolist() for one in (record.start, record.end, record.posterior)
        )

    @staticmethod
    def _order(source: Ints, target: Ints, own: Ints, clusters: range) -> list[int]:
        """For each cluster, those that come before it: on a path, or through the paths of others."""
        seen: defaultdict[int, int] = defaultdict(int)
        before = [0] * len(clusters)
        for here, there, cluster in zip(source.tolist(), target.tolist(), own.tolist(), strict=True):
            if cluster < 0:
                seen[there] |= seen[here]
            else:
                before[cluster] |= seen[here]
                seen[there] |= seen[here] | 1 << cluster
        for cluster in clusters:
            for earlier in _members(before[cluster]):
                before[cluster] |= before[earlier]
        return before

    def classes(self) -> list[Ints]:
        """Merge all that can be. Gives each class's first clusters, in the order of the classes."""
        self._merge_words()
        self._merge_rivals()
        row = sorted(_members(self.alive), key=lambda cluster: (self.before[cluster] & self.alive).bit_count())
        return [self.numbers[self.members[cluster]] for cluster in row]

    def _merge_words(self) -> None:
        """The similarity of two clusters is that of their most similar members, so one sorted list serves."""
        by_word = defaultdict(list)
        for cluster, (word,) in enumerate(self.words):
            by_word[word].append(cluster)
        pairs = (self._pair(a, b, same_word=True) for some in by_word.values() for a, b in combinations(some, 2))
        for pair in sorted((pair for pair in pairs if pair.overlap > TOLERANCE), key=lambda pair: -pair.similarity):
            kept, absorbed = self.home[pair.kept], self.home[pair.absorbed]
            if self._rivals(kept) >> absorbed & 1:
                self._merge(pair._replace(kept=kept, absorbed=absorbed))

    def _merge_rivals(self) -> None:
        def ranked(a: int, b: int) -> tuple[float, int, int, Merge]:
            """Clusters that do not overlap come last, the nearest first. Sizes tell if either has grown since."""
            pair = self._pair(a, b, same_word=False)
            return (
                -(pair.similarity if pair.overlap > 0 else pair.overlap),
                len(self.members[a]),
                len(self.members[b]),
                pair,
            )

        heap = [ranked(a, b) for a in _members(self.alive) for b in _members(self._rivals(a)) if a < b]
        heapq.heapify(heap)
        while heap:
            _, *sizes, pair = heapq.heappop(heap)
            a, b = pair.kept, pair.absorbed
            if sizes == [len(self.members[a]), len(self.members[b])] and self._rivals(a) >> b & 1:
                self._merge(pair)
                for other in _members(self._rivals(a)):
                    heapq.heappush(heap, ranked(a, other))

    def _rivals(self, cluster: int) -> int:
        return self.alive & ~(self.before[cluster] | self.after[cluster] | 1 << cluster)

    def _pair(self, a: int, b: int, same_word: bool) -> Merge:
        shared = min(self.end[a], self.end[b]) - max(self.start[a], self.start[b])
        lengths = max(self.end[a] - self.start[a] + self.end[b] - self.start[b], TOLERANCE)
        posteriors = self.mass[a] / len(self.words[a]), self.mass[b] / len(self.words[b])
        return Merge(a, b, same_word, shared / lengths, posteriors)

    def _merge(self, pair: Merge) -> None:
        a, b = pair.kept, pair.absorbed
        before, after = self.before[a] | self.before[b], self.after[a] | self.after[b]
        for earlier in _members((self.before[a] ^ self.before[b]) & self.alive):
            self.after[earlier] |= after | 1 << a
        for later in _members((self.after[a] ^ self.after[b]) & self.alive):
            self.before[later] |= before | 1 << a
        self.before[a], self.after[a] = before, after
        self.alive ^= 1 << b
        weight = self.mass[b] / ((self.mass[a] + self.mass[b]) or 1)
        for times in self.start, self.end:
            times[a] += weight * (times[b] - times[a])
        self.mass[a] += self.mass[b]
        self.words[a] |= self.words[b]
        for member in self.members[b]:
            self.home[member] = a
        self.members[a], self.members[b] = self.members[a] + self.members[b], []
        self.record.steps.append(pair._replace(kept=int(self.numbers[a]), absorbed=int(self.numbers[b])))
