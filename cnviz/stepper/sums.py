"""The stage before the pivot, for the board: a stop for each sum and each product, and then the likeliest paths."""

from __future__ import annotations

from typing import Any

from cnviz.compiled import Ints
from cnviz.lattice.model import Lattice
from cnviz.stepper.lanes import is_joined
from cnviz.stepper.posteriors import ScoredPath, Sum, likeliest_paths, nodes_in_order, sweeps

_PATHS = 5
_ARCS = 60
"""Of a lattice that is too large to draw joined up, this many of the best path are worked through."""


def stops(lattice: Lattice, drawn: Ints, arc_entry: Ints) -> list[dict[str, Any]]:
    """The last is at position -1, so that a position from 0 on is still a count of decisions."""
    arcs = drawn if is_joined(lattice, drawn) else lattice.best_path[:_ARCS]
    nodes = nodes_in_order(lattice, arcs)
    forward, backward = sweeps(lattice)

    def of_node(kind: str, found: Sum) -> dict[str, Any]:
        terms = [term._asdict() for term in found.terms]
        name, whole = int(lattice.node_names[found.node]), found.node in (lattice.first, lattice.last)
        return {**found._asdict(), "kind": kind, "name": name, "terms": terms, "whole": whole}

    def of_arc(arc: int) -> dict[str, Any]:
        factors = {
            "forward": forward.weights[lattice.source[arc]],
            "weight": lattice.score[arc],
            "backward": backward.weights[lattice.target[arc]],
            "total": forward.weights[lattice.last],
            "posterior": lattice.posterior[arc],
        }
        return {"kind": "product", "arc": arc, **factors}

    def of_path(path: ScoredPath) -> dict[str, Any]:
        entries = arc_entry[path.arcs]
        return {"kind": "paths", **path._asdict(), "entries": entries[entries >= 0].tolist()}

    return [
        *(of_node("forward", forward.sum_at(node)) for node in nodes),
        *(of_node("backward", backward.sum_at(node)) for node in reversed(nodes)),
        *map(of_arc, sorted(arcs.tolist())),
        *map(of_path, likeliest_paths(lattice, _PATHS)),
    ]
