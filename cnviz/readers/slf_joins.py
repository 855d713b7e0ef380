"""Undo the nodes that cnviz adds to SLF for HTK, so that a converted lattice gives the network it gave before."""

from __future__ import annotations

import re

import numpy as np

from cnviz.lattice.graph import NULL, Graph

COMMENT = "# cnviz: nodes and !NULL links at the end that only keep words apart for HTK:"
_COUNT = re.compile(re.escape(COMMENT.encode()) + rb" ([1-9]\d{0,8})\b")
_HEADER = 4096


def remove(graph: Graph, data: bytes) -> None:
    """A file that another tool has changed since is left as it is."""
    if not (found := _COUNT.search(data, 0, _HEADER)):
        return
    nodes, arcs = len(graph.node_names) - int(found[1]), len(graph.source) - int(found[1])
    ends = graph.target[arcs:]
    as_written = (
        arcs > 0
        and np.hstack([graph.first, graph.last, graph.source[:arcs], ends]).max() < nodes
        and np.array_equal(graph.source[arcs:], np.arange(nodes, len(graph.node_names)))
        and {graph.labels[label] for label in np.unique(graph.label[arcs:])} == {NULL}
        and not (graph.acoustic[arcs:].any() or graph.language[arcs:].any() or graph.score is not None)
        and (graph.time is None or np.array_equal(graph.time[nodes:], graph.time[ends]))
    )
    if as_written:
        graph.target = np.append(np.arange(nodes), ends)[graph.target]
        graph.node_names, graph.time = graph.node_names[:nodes], None if graph.time is None else graph.time[:nodes]
        for name in "source", "target", "label", "acoustic", "language", "line":
            setattr(graph, name, getattr(graph, name)[:arcs])
