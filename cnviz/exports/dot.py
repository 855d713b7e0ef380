"""Graphviz DOT for a network, and for a lattice small enough to read."""

from __future__ import annotations

import graphviz

from cnviz.exports.record import comment
from cnviz.lattice.model import Lattice
from cnviz.pipeline import Analysis
from cnviz.text import rounded

_STRONG, _FAINT = "#2a6fdb", "#8a94a3"


def _graph(name: str, about: str | None = None) -> graphviz.Digraph:
    font = {"fontname": "Helvetica", "fontsize": "14", "fontcolor": _FAINT, "color": _FAINT}
    return graphviz.Digraph(
        graphviz.escape(name),
        comment=about,
        graph_attr={"rankdir": "LR", "bgcolor": "transparent", "nodesep": "0.15", "ranksep": "0.1"},
        node_attr={"shape": "circle", "width": "0.36", "fixedsize": "true", **font},
        edge_attr={"arrowsize": "0.6", **font},
    )


def _edge(graph: graphviz.Digraph, source: int, target: int, word: str, posterior: float, best: bool) -> None:
    label = graphviz.nohtml(graphviz.escape(word.replace("&", "&amp;")) + rf"\n{rounded(posterior)}")
    style = {"color": _STRONG, "fontcolor": _STRONG, "penwidth": "2.5", "weight": "5"} if best else {}
    graph.edge(str(source), str(target), label, **style)


def network(analysis: Analysis) -> str:
    graph = _graph(analysis.lattice.id, comment(analysis))
    chosen = {(word.place, word.word) for word in analysis.kept}
    for node, group in enumerate(analysis.classes):
        for word in group.words:
            _edge(graph, node, node + 1, word.word, word.posterior, (word.place, word.word) in chosen)
        if group.epsilon:
            _edge(graph, node, node + 1, "ε", group.epsilon, False)
    return str(graph.source)


def lattice(lattice: Lattice) -> str:
    graph, best, names = _graph(lattice.id), set(lattice.best_path.tolist()), lattice.node_names
    for arc in range(len(lattice)):
        ends = names[lattice.source[arc]], names[lattice.target[arc]]
        _edge(graph, *ends, lattice.vocabulary[lattice.word[arc]], lattice.word_posterior[arc], arc in best)
    return str(graph.source)
