"""A lattice as a file gives it, before it is checked, scored and sorted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cnviz.compiled import Flags, Floats, Ints
from cnviz.lattice.model import Assumptions
from cnviz.ragged import Ragged

NULL = "!NULL"
_ADDED: dict[str, float] = {"acoustic": 0.0, "language": 0.0, "frames": 0.0, "score": 0.0, "line": 0}
"""What an added arc has, unless it is given more."""
_COLUMNS = *_ADDED, "source", "target", "confidence", "answer", "position", "node_names", "time", "first", "last"


@dataclass
class Graph:
    """What a reader hands to ``assemble``: one lattice, or a batch of them end to end.

    Each counts its nodes and positions from 0. Scores are natural logs, higher is better.
    """

    assumed: Assumptions
    node_names: Ints
    first: int | Ints
    last: int | Ints
    source: Ints
    target: Ints
    label: Ints
    labels: list[str]
    acoustic: Floats
    language: Floats
    time: Floats | None = None
    """Of each node, in seconds."""
    frames: Floats | None = None
    """Of each arc, where a format counts frames instead of giving times."""
    score: Floats | None = None
    """Of each arc, where it does not come from the two scores."""
    spans: tuple[Floats, Floats] | None = None
    """Start and end of each arc, where they are not those of its nodes."""
    confidence: Floats | None = None
    """Of each arc, as in ``Lattice``."""
    answer: Flags | None = None
    """The arcs of the recogniser's first answer, where the scores alone might not make it the best path."""
    position: Ints | None = None
    line: Ints | None = None
    batch: tuple[Ragged, Ragged] | None = None
    """Whose the arcs are, and the nodes. It may be left out for one lattice."""

    @classmethod
    def empty(cls, assumed: Assumptions, count: int = 1) -> Graph:
        """Lattices with no arc: the recogniser heard nothing."""
        ints, floats, zeros = np.zeros(0, np.int64), np.zeros(0), np.zeros(count, np.int64)
        batch = Ragged.of(zeros), Ragged.of(zeros + 1)
        return cls(assumed, zeros, zeros, zeros, ints, ints, ints, [], floats, floats, batch=batch)

    @classmethod
    def joined(cls, graphs: Sequence[Graph]) -> Graph:
        """One batch of graphs that are all of a ``kind``."""
        if len(graphs) == 1:
            return graphs[0]
        whole = replace(graphs[0], labels=[label for graph in graphs for label in graph.labels])
        for name in *_COLUMNS, "label":
            if getattr(whole, name) is not None:
                setattr(whole, name, np.concatenate([getattr(graph, name) for graph in graphs], axis=None))
        pools = Ragged.holding(graph.labels for graph in graphs)
        whole.label += pools.starts.repeat([len(graph.label) for graph in graphs])
        if spans := [graph.spans for graph in graphs if graph.spans]:
            whole.spans = np.concatenate([one[0] for one in spans]), np.concatenate([one[1] for one in spans])
        arcs, nodes = np.concatenate([graph._sizes() for graph in graphs], axis=1)
        whole.batch = Ragged.of(arcs), Ragged.of(nodes)
        return whole

    def __len__(self) -> int:
        """Its lattices."""
        return len(self.batch[0]) if self.batch else 1

    @property
    def kind(self) -> object:
        """Equal for graphs that can share a batch."""
        return self.assumed, self.spans is None, *[getattr(self, name) is None for name in _COLUMNS]

    def _sizes(self) -> Sequence[Sequence[int] | Ints]:
        return [one.sizes for one in self.batch] if self.batch else [[len(self.source)], [len(self.node_names)]]

    @property
    def arcs(self) -> Ragged:
        return self.batch[0] if self.batch else Ragged.of([len(self.source)])

    @property
    def nodes(self) -> Ragged:
        return self.batch[1] if self.batch else Ragged.of([len(self.node_names)])

    def add_node(self, time: float = 0.0) -> int:
        """To a graph of one lattice."""
        return self._add_nodes(np.zeros(1, np.int64), time).item()

    def _add_nodes(self, owner: Ints, time: float | Floats) -> Ints:
        """One to each of some lattices."""
        nodes = self.nodes
        at = nodes.offset[owner + 1]
        self.node_names = np.insert(self.node_names, at, _next_free(self.node_names, nodes)[owner])
        if self.time is not None:
            self.time = np.insert(self.time, at, time)
        self.batch = self.batch and (self.arcs, _grown(nodes, owner))
        return nodes.sizes[owner]

    def add_arcs(
        self, source: Ints | int, target: Ints | int, word: str = NULL, owner: Ints | int = 0, **values: Floats
    ) -> None:
        """Add arcs after those of the file. ``values`` may give their ``acoustic``, ``language`` and ``frames``."""
        source, target, owner = np.broadcast_arrays(np.atleast_1d(source), target, owner)
        arcs, added = self.arcs, len(source)
        self.labels = [*self.labels, word]
        columns = {**_ADDED, "source": source, "target": target, "label": len(self.labels) - 1, **values}
        if self.position is not None:
            columns["position"] = _next_free(self.position, arcs)[owner] + np.arange(added) - owner.searchsorted(owner)
        order = np.append(arcs.owner, owner).argsort(kind="stable") if len(arcs) > 1 else slice(None)
        for name, value in columns.items():
            if (old := getattr(self, name)) is not None:
                setattr(self, name, np.concatenate([old, np.full(added, value)])[order])
        self.batch = self.batch and (_grown(arcs, owner), self.nodes)

    def end_at(self, finals: Ints, whose: Ragged | None = None, **weights: Floats) -> None:
        """Lead each lattice's final nodes to one last node, by arcs that carry the final weights."""
        whose = whose or Ragged.of([len(finals)])
        self.last = last = finals[whose.starts]
        needs_one = whose.sizes > 1
        for weight in weights.values():
            needs_one |= weight[whose.starts] != 0
        if len(lacking := needs_one.nonzero()[0]):
            times = self.time if self.time is not None else np.zeros(len(self.node_names))
            latest = np.maximum.reduceat(times[finals + whose.spread(self.nodes.starts)], whose.starts)
            last[lacking] = self._add_nodes(lacking, latest[lacking])
            led = whose.spread(needs_one)
            carried = {name: weight[led] for name, weight in weights.items()}
            self.add_arcs(finals[led], whose.spread(last)[led], NULL, whose.owner[led], **carried)


def _next_free(numbers: Ints, items: Ragged) -> Ints:
    free = np.zeros(len(items), np.int64)
    np.maximum.at(free, items.owner, numbers + 1)
    return free


def _grown(items: Ragged, owner: Ints) -> Ragged:
    return Ragged.of(items.sizes + np.bincount(owner, minlength=len(items)))
