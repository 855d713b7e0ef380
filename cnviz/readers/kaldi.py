"""What Kaldi's text and binary lattices share: costs, frames, final weights and state-level chains."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cnviz.compiled import Flags, Floats, Ints
from cnviz.lattice.graph import Graph
from cnviz.lattice.model import Assumptions
from cnviz.lattice.words import word_test
from cnviz.ragged import Ragged
from cnviz.read_options import NULL_WORDS, ReadOptions
from cnviz.readers.excerpt import Excerpt, common
from cnviz.readers.symbols import EPSILON, spell

ACOUSTIC_SCALE = 0.1
"""Archives do not store theirs. Kaldi's recipes use this one; its tools' default of 1 is over-confident."""


@dataclass
class Fst:
    """One, or a batch end to end, in which each counts its states from 0.

    A weight is a column of three rows: graph cost, acoustic cost, frames.
    """

    names: Ints
    start: int | Ints
    source: Ints
    target: Ints
    label: Ints
    labels: list[str]
    weights: Floats
    finals: Ints
    final_weights: Floats
    state_level: bool
    arcs: Ragged
    states: Ragged
    final_states: Ragged
    line: Ints | None = None


def to_graph(fst: Fst, excerpt: Excerpt, options: ReadOptions) -> Graph:
    """Faults are put down to ``excerpt``, the first of the batch."""
    arcs, ends, final = fst.arcs, fst.final_states, fst.final_weights
    labels, table, numbered = spell(fst.labels, excerpt, options)

    def lacking(test: Callable[[str], bool]) -> Flags:
        """For each lattice, whether the label of some arc fails it."""
        return arcs.any((~np.array(list(map(test, labels)), np.bool_)).take(fst.label))

    timed = common(arcs.any(fst.weights[2]))
    # lattice-align-words gives silence arcs of its own and leaves no frames on the final weights.
    silences = lacking(word_test(options.non_words))
    aligned = not timed or (not fst.state_level and common(silences & ~ends.any(final[2])))
    scored = "scores" if common(arcs.any(fst.weights[0]) | ends.any(final[0])) else "acoustic"
    assumed = Assumptions(
        format=excerpt.format,
        times="frames" if timed else "none",
        posteriors=scored,
        acoustic_scale=ACOUSTIC_SCALE,
        frame_shift=options.frame_shift if timed else None,
        words=table,
        word_aligned=aligned,
        word_numbers=numbered and common(lacking(EPSILON.__eq__)),
    )
    if not common(arcs.sizes):
        return Graph.empty(assumed, len(arcs))
    if not ends.sizes.all():
        cause = "no state is final, so no path leads to an end; is the file cut off?"
        raise excerpt.fault(cause, excerpt.line and excerpt.last_line)
    position = _collapse(fst, np.array([label in NULL_WORDS for label in labels])) if fst.state_level else None
    language, acoustic, frames = fst.weights
    graph = Graph(assumed, fst.names, fst.start, 0, fst.source, fst.target, fst.label, labels, -acoustic, -language)
    graph.frames, graph.position, graph.line = frames if timed else None, position, fst.line
    graph.batch = fst.arcs, fst.states
    graph.end_at(fst.finals, ends, language=-final[0], acoustic=-final[1], frames=final[2])
    return graph


def _collapse(fst: Fst, is_epsilon: np.ndarray) -> Ints:
    """Merge each arc with the unbranching wordless arcs after it, as Kaldi does. Returns each chain's first arc."""
    states, arcs, before = len(fst.names), np.arange(len(fst.source)), fst.arcs.spread(fst.states.starts)
    source, target = fst.source + before, fst.target + before
    inner = (np.bincount(target, minlength=states) == 1) & (np.bincount(source, minlength=states) == 1)
    inner[source[~is_epsilon[fst.label]]] = inner[fst.start + fst.states.starts] = False
    inner[fst.finals + fst.final_states.spread(fst.states.starts)] = False
    entering = np.zeros(states, np.int64)
    entering[target] = arcs
    head = np.where(inner[source], entering[source], arcs)
    for _ in range(len(arcs).bit_length()):
        if np.array_equal(head, head := head[head]):
            break
    heads, tails = np.flatnonzero(~inner[source]), ~inner[target]
    target = fst.target.copy()
    target[head[tails]] = fst.target[tails]
    fst.weights = np.array([np.bincount(head, row, len(arcs))[heads] for row in fst.weights])
    fst.source, fst.target, fst.label = fst.source[heads], target[heads], fst.label[heads]
    fst.line = None if fst.line is None else fst.line[heads]
    before, fst.arcs = fst.arcs.starts, fst.arcs.among(heads)
    return heads - fst.arcs.spread(before)
