"""Read SRILM's PFSG: words on nodes, integer log weights on transitions, no times."""

from __future__ import annotations

import re

import numpy as np

from cnviz.lattice.graph import Graph
from cnviz.lattice.model import Assumptions
from cnviz.read_options import NULL_WORDS, ReadOptions
from cnviz.readers.excerpt import Excerpt, Format
from cnviz.readers.fields import Fields, find_nodes, texts
from cnviz.readers.slf_header import without_duration
from cnviz.text import count

_UNIT = 10000.5
_SCALE, _UNSCALED = 1 / 8, 30
"""SRILM's own posterior scale, taken where a typical weight is too large to be a log probability."""
_NAME = re.compile(rb"(?mi)^[ \t]*name[ \t]+(\S+)")
_LAYOUT = re.compile(
    rb"(?mis)^[ \t]*nodes\s+(\d{1,12})\s(.*?)"
    rb"^[ \t]*initial\s+(\d{1,12})\s+final\s+(\d{1,12})\s+(transitions)\s+(\d{1,12})"
)


def cut_at_name(data: bytes, at: int) -> int | None:
    """SRILM's files may hold several lattices or meshes, each opened by a name line."""
    first = _NAME.search(data, at)
    second = first and data.find(b"\nname ", first.end())
    return second + 1 if second and second > 0 else None


def name_line(excerpt: Excerpt) -> str:
    found = _NAME.search(excerpt.data, 0, 1 << 16)
    return without_duration(excerpt.source.decode(found[1])) if found else excerpt.source.stem


def _parse(excerpt: Excerpt, options: ReadOptions) -> Graph:
    layout = _LAYOUT.search(excerpt.data)
    if layout is None:
        raise excerpt.fault("expected nodes, initial, final and transitions; is the file cut off?", excerpt.last_line)
    words = layout[2].split()
    if len(words) != int(layout[1]):
        cause = f"this line promises {count(int(layout[1]), 'node')} but names {len(words):,}"
        raise excerpt.fault(cause, excerpt.line_at(layout.start()))
    first, last, names = int(layout[3]), int(layout[4]), np.arange(len(words))
    if max(first, last) >= len(words):
        raise excerpt.fault(f"unknown node {max(first, last)}", excerpt.line_at(layout.start(3 if first > last else 4)))
    table = Fields(excerpt, 3)
    rows = np.flatnonzero(table.begin >= layout.end())
    if len(rows) != int(layout[6]):
        cause = f"this line promises {count(int(layout[6]), 'transition')} but {len(rows):,} follow"
        raise excerpt.fault(cause, excerpt.line_at(layout.start(5)))
    if (wide := table.width[rows] > 3).any():
        raise table.fault(table.row(rows, wide), "a transition has three fields: from, to and a weight")
    source = find_nodes(table, rows, table.integers(0, rows, "the source node"), names)
    target = find_nodes(table, rows, table.integers(1, rows, "the target node"), names)
    weight = table.numbers(2, rows, "the weight") / _UNIT
    unscaled = weight.any() and np.median(np.abs(weight[weight != 0])) > _UNSCALED
    assumed = Assumptions("pfsg", "none", "combined", _SCALE if unscaled else 1.0)
    numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
    word, labels = np.array([numbers[word] for word in words]), texts(list(numbers), excerpt)
    graph = Graph(assumed, names, first, last, source, target, word[target], labels, weight, np.zeros(len(rows)))
    graph.line = table.line[rows]
    if labels[word[first]] not in NULL_WORDS:
        graph.first = graph.add_node()
        graph.add_arcs(graph.first, first, labels[word[first]])
    return graph


FORMAT = Format(re.compile(rb"(?mi)^[ \t]*nodes[ \t]+\d+[ \t]+\S").search, _parse, cut_at_name, name_line)
