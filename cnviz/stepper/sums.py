"""The stage before the pivot, for the board: a stop for each sum and each product, and then the likeliest paths."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from cnviz.compiled import Ints
from cnviz.lattice.model import Lattice
from cnviz.network.model import Network
from cnviz.stepper.lanes import is_joined
from cnviz.stepper.portions import Portion, Span
from cnviz.stepper.posteriors import Sum, likeliest_paths, nodes_in_order, share, sweeps

_PATHS = 5
_ARCS = 60
"""Of a lattice that is too large to draw joined up, this many of the best path are worked through."""
_SHORT, _LISTED = 14, 42
"""Words of a path. A longer one is listed from just before it leaves the best path."""


class Sums:
    """The last stop is at position -1, so that a position from 0 on is still a count of decisions."""

    def __init__(self, lattice: Lattice, drawn: Ints) -> None:
        self.lattice = lattice
        self.arcs = np.sort(drawn if is_joined(lattice, drawn) else lattice.best_path[:_ARCS])
        self.nodes = nodes_in_order(lattice, self.arcs)
        self.paths = likeliest_paths(lattice, _PATHS)
        self.first = -2 * len(self.nodes) - len(self.arcs) - len(self.paths)

    @property
    def phases(self) -> list[int]:
        """The first stop; the last forward sum, backward sum and product; and the first path."""
        ends = self.first - 1 + np.cumsum([len(self.nodes), len(self.nodes), len(self.arcs)])
        return [self.first, *ends.tolist(), -len(self.paths)]

    def focus(self, position: int) -> Span:
        start, end = self._stops[position]["focus"].values()
        return start, end

    def data(self, portion: Portion, network: Network, renumbered: Ints) -> tuple[list[dict[str, Any]], list[int]]:
        """The stops, if the portion reaches them, and the arcs that they speak of. Paths are cut to its time."""
        if portion.first >= 0:
            return [], []
        assert network.arc_entry is not None
        stops = self._stops[: -len(self.paths)]
        arcs = [*self.arcs.tolist(), *(term["arc"] for stop in stops for term in stop.get("terms", ()))]
        for stop, path in zip(self._stops[-len(self.paths) :], self.paths, strict=True):
            shown = path[portion.overlaps(self.lattice.start[path], self.lattice.end[path])]
            entries = renumbered[network.arc_entry[path]]
            stops.append(stop | {"arcs": shown.tolist(), "entries": entries[entries >= 0].tolist()})
            arcs += stops[-1]["arcs"]
        return stops, arcs

    @cached_property
    def _stops(self) -> list[dict[str, Any]]:
        lattice = self.lattice
        forward, backward = sweeps(lattice)
        total = forward.weights[lattice.last]

        def focus(source: int, target: int) -> dict[str, Any]:
            return {"focus": {"start": lattice.time[source], "end": max(lattice.time[[source, target]])}}

        def of_node(kind: str, found: Sum) -> dict[str, Any]:
            terms = [term._asdict() for term in found.terms]
            name, whole = int(lattice.node_names[found.node]), found.node in (lattice.first, lattice.last)
            own = {"kind": kind, "name": name, "terms": terms, "whole": whole}
            return found._asdict() | own | focus(found.node, found.node)

        def of_arc(arc: int) -> dict[str, Any]:
            factors = {
                "forward": forward.weights[lattice.source[arc]],
                "weight": lattice.score[arc],
                "backward": backward.weights[lattice.target[arc]],
                "total": total,
                "posterior": lattice.posterior[arc],
            }
            return {"kind": "product", "arc": arc, **factors, **focus(lattice.source[arc], lattice.target[arc])}

        def of_path(path: Ints) -> dict[str, Any]:
            words = path[lattice.carries_word[path]]
            arc = np.append(words[~np.isin(words, lattice.best_path)], path[0])[0]
            own = {"kind": "paths", "share": share(lattice, path, total)}
            return own | self._wording(words) | focus(lattice.source[arc], lattice.target[arc])

        return [
            *(of_node("forward", forward.sum_at(node)) for node in self.nodes),
            *(of_node("backward", backward.sum_at(node)) for node in reversed(self.nodes)),
            *map(of_arc, self.arcs.tolist()),
            *map(of_path, self.paths),
        ]

    def _wording(self, arcs: Ints) -> dict[str, Any]:
        words, usual = self.lattice.labels(arcs), self.lattice.one_best
        differs = next((at for at, word in enumerate(words) if usual[at : at + 1] != [word]), 0)
        passed = max(0, differs - 3) if len(words) > _SHORT else 0
        return {"words": words[passed : passed + _LISTED], "passed": passed}
