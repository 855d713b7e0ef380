"""What cnviz writes in a file's comments because the format has no field for it, and the way back."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cnviz.compiled import Ints
from cnviz.lattice.graph import Graph
from cnviz.lattice.model import Lattice

_CONFIDENCES = "# cnviz: the recogniser's confidence in each link:"
_ANSWER = "# cnviz: the links of the recogniser's first answer:"
_RECORD = re.compile(rb"cnviz (?:\S+ )*?format=\S+ .*")
_HEADER = 4096
_A_LINE = 10
"""Numbers. Other tools limit a line's length."""


def arc_notes(lattice: Lattice, order: Ints) -> Iterator[str]:
    """Comment lines for a lattice whose arcs are written in this order."""
    notes: dict[str, np.ndarray] = {}
    if lattice.confidence is not None:
        notes[_CONFIDENCES] = lattice.confidence[order]
    if lattice.answered:
        notes[_ANSWER] = np.flatnonzero(np.isin(order, lattice.best_path))
    for label, values in notes.items():
        for at in range(0, len(values), _A_LINE):
            yield " ".join([label, *(f"{value:.9g}" for value in values[at : at + _A_LINE])])


def record(data: bytes) -> bytes:
    """The line that says how cnviz made a file, or nothing."""
    return found[0] if (found := _RECORD.search(data, 0, _HEADER)) else b""


def is_from_text(data: bytes) -> bool:
    return b"from_text=True" in record(data).split()


def restore(graph: Graph, data: bytes) -> None:
    """Notes that no longer fit the file, because another tool has changed it, are passed over."""
    if not (facts := record(data).split()):
        return
    arcs, graph.assumed = len(graph.source), replace(graph.assumed, from_text=is_from_text(data))
    for kind in "unscored", "confidences":
        if f"posteriors={kind}".encode() in facts and np.bincount(graph.source).max(initial=0) == 1:
            graph.assumed = replace(graph.assumed, posteriors=kind)
    if b"# cnviz: the " not in data[:_HEADER]:
        return
    confidences, answer = (_numbers(label, data) for label in (_CONFIDENCES, _ANSWER))
    if len(confidences) == arcs and (confidences <= 1).all():
        graph.confidence = confidences
    if len(answer):
        graph.answer = np.isin(np.arange(arcs), answer)


def _numbers(label: str, data: bytes) -> np.ndarray:
    lines = re.findall(re.escape(label.encode()) + rb"((?: \d+(?:\.\d+)?(?:e-\d+)?)+)", data)
    return np.array(list(map(float, b"".join(lines).split())))
