"""Where things happen in any method's construction, as positions of its stepper.

A clustering starts from its first clusters, and takes a position for each merge, for epsilon and for pruning.
A decoding starts from the best path, and takes a position for each iteration and for pruning.
"""

from __future__ import annotations

import numpy as np

from cnviz.compiled import Ints
from cnviz.network.clustering import Merges
from cnviz.network.mbr import Iterations
from cnviz.pipeline import Analysis
from cnviz.stepper.stages import progress


def obstacle(analysis: Analysis) -> str | None:
    """Why there is nothing to step through, or None."""
    if analysis.construction is None:
        return "This file holds a finished network, so there is no construction to show."
    return None if len(analysis.built) else "This lattice has no word to place."


def stage_ends(analysis: Analysis) -> dict[str, int]:
    """Each stage's name and last position."""
    match analysis.construction:
        case Merges(steps=steps):
            merging = {"First clusters": 0, "Same word": sum(merge.same_word for merge in steps), "Rivals": len(steps)}
            return merging | {"Epsilon": len(steps) + 1, "Pruning": len(steps) + 2}
        case Iterations(steps=rounds):
            iterating = {f"Iteration {number}": number for number in range(1, len(rounds) + 1)}
            return {"Best path": 0, **iterating, "Pruning": len(rounds) + 1}
    return {stage.name: stage.end for stage in progress(analysis, analysis.trace).stages} if analysis.trace else {}


def first_merges(merges: Merges) -> Ints:
    """For each first cluster, the position of its first merge; 0 if it has none."""
    first = np.zeros(len(merges.word), np.int64)
    for position, merge in reversed(list(enumerate(merges.steps, 1))):
        first[merge.kept] = first[merge.absorbed] = position
    return first


def of_arc(analysis: Analysis, arc: int) -> int | None:
    """Where an arc is placed, first merged or first aligned. None if it never is."""
    match analysis.construction:
        case Merges(arc_cluster=cluster) as merges:
            return int(first_merges(merges)[cluster[arc]]) if cluster[arc] >= 0 else None
        case Iterations():
            return 1
    decision = analysis.trace.placed_at(arc) if analysis.trace else None
    return None if decision is None else decision + 1


def class_openings(analysis: Analysis, merges: Merges) -> Ints:
    """For each class, the position of the first merge within it; 0 if it has none."""
    arcs = np.flatnonzero(merges.arc_cluster >= 0)
    place = np.zeros(len(merges.word), np.int64)
    place[merges.arc_cluster[arcs]] = analysis.built.class_of(arcs)
    first = np.zeros(len(analysis.built), np.int64)
    for position, merge in reversed(list(enumerate(merges.steps, 1))):
        first[place[merge.kept]] = position
    return first


def of_class(analysis: Analysis, place: int) -> int:
    """Where a class of the network begins to form."""
    if trace := analysis.trace:
        return int(trace.first_decision[trace.network.entry_class == place].min()) + 1
    if isinstance(analysis.construction, Merges):
        return int(class_openings(analysis, analysis.construction)[place])
    return stage_ends(analysis)["Pruning"] - 1  # each iteration makes its classes afresh
