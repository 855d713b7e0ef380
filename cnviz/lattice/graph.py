"""A lattice as a file gives it, before it is checked, scored and sorted."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from cnviz.compiled import Flags, Floats, Ints
from cnviz.lattice.model import Assumptions

NULL = "!NULL"


@dataclass
class Graph:
    """What a reader hands to ``assemble``. Nodes count from 0; scores are natural logs, higher is better."""

    assumed: Assumptions
    node_names: Ints
    first: int
    last: int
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

    @classmethod
    def empty(cls, assumed: Assumptions) -> Graph:
        """A lattice with no arc: the recogniser heard nothing."""
        ints, floats = np.zeros(0, np.int64), np.zeros(0)
        return cls(assumed, np.zeros(1, np.int64), 0, 0, ints, ints, ints, [], floats, floats)

    def add_node(self, time: float = 0.0) -> int:
        self.node_names = np.append(self.node_names, self.node_names.max(initial=-1) + 1)
        if self.time is not None:
            self.time = np.append(self.time, time)
        return len(self.node_names) - 1

    def add_arcs(self, source: Ints | int, target: Ints | int, word: str = NULL, **values: Floats) -> None:
        """Add arcs after those of the file. ``values`` may give their ``acoustic``, ``language`` and ``frames``."""
        source, target = np.broadcast_arrays(np.atleast_1d(source), np.atleast_1d(target))
        added = len(source)
        self.labels = [*self.labels, word]
        columns: dict[str, object] = {"source": source, "target": target, "label": len(self.labels) - 1}
        columns |= {"acoustic": 0.0, "language": 0.0, "frames": 0.0, "score": 0.0, "line": 0, **values}
        if self.position is not None:
            columns["position"] = self.position.max(initial=-1) + 1 + np.arange(added)
        for name, value in columns.items():
            if (old := getattr(self, name)) is not None:
                setattr(self, name, np.concatenate([old, np.full(added, value)]))

    def end_at(self, finals: Ints, **weights: Floats) -> None:
        """Lead every final node to one last node, by arcs that carry the final weights."""
        if len(finals) == 1 and not any(weight.any() for weight in weights.values()):
            self.last = int(finals[0])
            return
        self.last = self.add_node(0.0 if self.time is None else self.time[finals].max())
        self.add_arcs(finals, self.last, NULL, **weights)
