"""Clustering and minimum Bayes risk, for the board."""

from __future__ import annotations

import numpy as np

from cnviz.compiled import Ints
from cnviz.network.clustering import FLOOR, Merges
from cnviz.network.mbr import Iterations
from cnviz.pipeline import Analysis
from cnviz.stepper.board import BoardData, Columns, network_data
from cnviz.stepper.portions import Portion, Span
from cnviz.stepper.replay import Replay
from cnviz.stepper.stages import LEFT_OVER, PRUNING, Instruction
from cnviz.stepper.stops import Stops

_LIKELY = 0.05
"""A merge is an event if both its sides hold this much."""
_MERGING = [
    Instruction("First clusters", "Arcs of one word and one span start together.", [0]),
    Instruction("Same word", "Merge those that overlap, most alike first.", [1]),
    Instruction("Rivals", "Merge those in no order, most alike first.", [2]),
    Instruction("Epsilon", LEFT_OVER, [3]),
    Instruction("Pruning", PRUNING, [4]),
]


class MergesReplay(Replay):
    """No merge crosses from one class to another, so a portion has all the clusters and merges of some classes."""

    def __init__(self, analysis: Analysis, merges: Merges, drawn: Ints) -> None:
        super().__init__(analysis, _MERGING, "Click an arc or a cluster to see it merged.")
        self.merges, steps = merges, merges.steps
        self.kept = np.array([merge.kept for merge in steps], np.int64)
        self.absorbed = np.array([merge.absorbed for merge in steps], np.int64)
        self.place, self.first_merges = merges.places(analysis.built), merges.first_merges()
        self.class_openings = merges.class_openings(analysis.built)

        mass, lesser = merges.posterior.tolist(), np.empty(len(steps))
        for number, merge in enumerate(steps):
            lesser[number] = min(mass[merge.kept], mass[merge.absorbed])
            mass[merge.kept] += mass[merge.absorbed]
        self.stops = Stops(self.ends, lesser, lesser >= _LIKELY)
        self.header |= {
            "clusters": len(mass),
            "merges": len(steps),
            "clusterFloor": FLOOR,
            "leftOut": int((self.lattice.carries_word & (merges.arc_cluster < 0)).sum()),
            "consensus": self.interpreted([word.word for word in analysis.built.consensus]),
        }

    def focus(self, position: int) -> Span | None:
        if not 0 < position <= len(self.kept):
            return None
        return self.merges.start[self.kept[position - 1]], self.merges.end[self.kept[position - 1]]

    def data(self, portion: Portion, drawn: Ints) -> BoardData:
        merges, place, network = self.merges, self.place, self.analysis.built
        held = np.zeros(len(network), np.bool_)
        held[place[portion.overlaps(merges.start, merges.end)]] = True
        held[place[self.kept[max(portion.first - 1, 0) : max(portion.last, 0)]]] = True
        clusters, made = np.flatnonzero(held[place]), np.flatnonzero(held[place[self.kept]])
        renumbered = np.full(len(place) + 1, -1)  # the spare last one is where -1 itself looks
        renumbered[clusters] = np.arange(len(clusters))
        steps = [merges.steps[number] for number in made.tolist()]
        columns: Columns = {
            "clusterWord": merges.word[clusters],
            "clusterSameWord": self.lattice.same_word[merges.word[clusters]],
            "clusterStart": merges.start[clusters],
            "clusterEnd": merges.end[clusters],
            "clusterMass": merges.posterior[clusters],
            "clusterMergedAt": self.first_merges[clusters],
            "drawnCluster": renumbered[merges.arc_cluster[drawn]],
            "classOpenedAt": self.class_openings,
            "mergeAt": made + 1,
            "mergeKept": renumbered[self.kept[made]],
            "mergeAbsorbed": renumbered[self.absorbed[made]],
            "mergeOverlap": np.array([merge.overlap for merge in steps], np.float64),
            "mergeSimilarity": np.array([merge.similarity for merge in steps], np.float64),
            "mergePosteriors": np.array([merge.posteriors for merge in steps], np.float64).ravel(),
        }
        return BoardData(self.header, network_data(self.lattice, network, drawn, None, portion).columns | columns)


class IterationsReplay(Replay):
    """Each iteration has a network of its own, whose columns are named ``number.name``."""

    def __init__(self, analysis: Analysis, record: Iterations, drawn: Ints) -> None:
        every = list(range(1, len(record.steps) + 1))
        lines = [
            Instruction("Best path", "Its words are the first hypothesis.", [0]),
            Instruction("Iteration", "Align every path with the hypothesis.", every),
            Instruction("", "If another word or ε wins a class, take it and go again.", every, "change"),
            Instruction("", "If nothing changes, stop.", every, "stop"),
            Instruction("Pruning", PRUNING, [len(every) + 1]),
        ]
        super().__init__(analysis, lines, "")
        self.steps, self.stops = record.steps, Stops(self.ends, np.zeros(0), np.zeros(0, np.bool_))
        self.header["iterations"] = [
            self.interpreted(one.words) | {"errors": one.expected_errors} for one in self.steps
        ]

    def data(self, portion: Portion, drawn: Ints) -> BoardData:
        columns: Columns = {}
        for number, step in enumerate(self.steps):
            own = network_data(self.lattice, step.network, drawn, None, portion).columns
            columns |= {f"{number}.{name}": values for name, values in own.items()}
            columns |= {f"{number}.held": step.held, f"{number}.chosen": step.chosen}
        return BoardData(self.header, columns)
