"""Read the native .lat of Sphinx-3 and PocketSphinx. An edge carries its source node's word, and sound scores only."""

from __future__ import annotations

import math
import re

import numpy as np

from cnviz.lattice.graph import Graph
from cnviz.lattice.model import Assumptions
from cnviz.lattice.words import word_test
from cnviz.read_options import ReadOptions
from cnviz.readers.excerpt import Excerpt, Format
from cnviz.readers.fields import Fields, find_nodes, node_numbers, texts
from cnviz.text import count

ACOUSTIC_SCALE = 1 / 20
"""PocketSphinx's own."""

_SECTION = re.compile(rb"(?mi)^[ \t]*(Frames|Nodes|Initial|Final|BestSegAscr|Edges|End)(?!\S)")
_LOG_BASE = re.compile(rb"(?mi)^#\s*-logbase\s+(\d+\.?\d*(?:e[-+]?\d\d?)?)")
_VARIANT = re.compile(r"(?<=.)\(\d+\)$")


def without_variant(label: str) -> str:
    """word(2) is the word's second pronunciation."""
    return _VARIANT.sub("", label) if label.endswith(")") else label


def _parse(excerpt: Excerpt, options: ReadOptions) -> Graph:
    table = Fields(excerpt, 3)
    lettered = np.flatnonzero(table.data[table.start[0]] > ord("9"))[:100]
    row_of = {found[1].decode().title(): int(row) for row in lettered if (found := _SECTION.match(table.text(row)))}
    for section in ("Frames", "Nodes", "Initial", "Final", "Edges", "End"):
        if section not in row_of:
            raise excerpt.fault(f"there is no {section} line; is the file cut off?", excerpt.last_line)

    def value(section: str) -> np.ndarray:
        return table.integers(1, np.array([row_of[section]]), f"the number after {section}")

    nodes, edges = slice(row_of["Nodes"] + 1, row_of["Initial"]), slice(row_of["Edges"] + 1, row_of["End"])
    names, order = node_numbers(table, nodes, table.integers(0, nodes, "the node's number"))
    if len(names) != (promised := int(value("Nodes")[0])):
        raise table.fault(row_of["Nodes"], f"this line promises {count(promised, 'node')} but {len(names):,} follow")
    first, last = (
        int(find_nodes(table, np.array([row_of[end]]), value(end), names)[0]) for end in ("Initial", "Final")
    )
    if (wide := table.width[edges] > 3).any():
        raise table.fault(table.row(edges, wide), "an edge has three fields: from, to and an acoustic score")
    source = find_nodes(table, edges, table.integers(0, edges, "the edge's source"), names)
    target = find_nodes(table, edges, table.integers(1, edges, "the edge's target"), names)
    base = _LOG_BASE.search(excerpt.data, 0, int(table.begin[row_of["Frames"]]))
    if base and float(base[1]) <= 1:
        raise excerpt.fault("the log base must be above 1", excerpt.line_at(base.start()))
    acoustic = table.numbers(2, edges, "the edge's score") * math.log(float(base[1]) if base else 1.0001)
    word, written = table.words(1, nodes)
    word, labels = word[order], list(map(without_variant, texts(written, excerpt)))

    assumed = Assumptions("sphinx", "start", "acoustic", ACOUSTIC_SCALE, frame_shift=options.frame_shift)
    graph = Graph(assumed, names, first, last, source, target, word[source], labels, acoustic, np.zeros(len(source)))
    frames = table.integers(2, nodes, "the node's start frame")[order].astype(np.float64)
    graph.time = time = (frames * options.frame_shift).round(9)
    graph.line = table.line[edges]
    if word_test(options.non_words)(labels[word[last]]):
        graph.last = graph.add_node(max(time[last], float(value("Frames")[0]) * options.frame_shift))
        graph.add_arcs(last, graph.last, labels[word[last]])
    return graph


FORMAT = Format(re.compile(rb"(?mi)^[ \t]*Frames\s+\d+\s*$").search, _parse)
