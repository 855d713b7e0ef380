"""Read the confusion networks of HTK's HLConf (.scf). Slots come last first, and p= is a natural log."""

from __future__ import annotations

import re

import numpy as np

from cnviz.lattice.graph import Graph
from cnviz.read_options import ReadOptions
from cnviz.readers import slots
from cnviz.readers.excerpt import Excerpt, Format
from cnviz.readers.fields import Fields, texts
from cnviz.readers.slf_header import unescape
from cnviz.readers.slots import Slot
from cnviz.text import count

_COLUMNS = (("N",), ("k",), ("W",), ("s",), ("e",), ("p",))
_SLOTS, _SIZE, _WORD, _START, _END, _POSTERIOR = range(6)


def _parse(excerpt: Excerpt, options: ReadOptions) -> Graph:
    table = Fields(excerpt, _COLUMNS, escapes=True)
    header, heads, rows = (np.flatnonzero(table.has(column)) for column in (_SLOTS, _SIZE, _WORD))
    if len(header) != 1:
        raise excerpt.fault("expected one N= line, with the number of slots")
    if (promised := int(table.integers(_SLOTS, header, "N=")[0])) != len(heads):
        raise table.fault(header[0], f"this line promises {count(promised, 'slot')} but the file has {len(heads):,}")
    slot_of = np.searchsorted(heads, rows)
    sizes = np.bincount(slot_of, minlength=len(heads) + 1)
    if sizes[0]:
        raise table.fault(rows[0], "this word comes before any k= line")
    if (wrong := sizes[1:] != table.integers(_SIZE, heads, "k=")).any():
        raise table.fault(table.row(heads, wrong), f"{count(int(sizes[1:][wrong][0]), 'word')} follow, not this many")
    word, written = table.words(_WORD, rows)
    labels = texts(list(map(unescape, written)), excerpt)
    posterior = np.exp(table.numbers(_POSTERIOR, rows, "p=").clip(None, 10))
    columns = slot_of - 1, word, posterior, table.numbers(_START, rows, "s="), table.numbers(_END, rows, "e=")
    found = [Slot(line) for line in table.line[heads].tolist()]
    for slot, label, share, start, end in zip(*(column.tolist() for column in columns), strict=True):
        found[slot].add(labels[label], share)
        found[slot].times.setdefault(labels[label], (start, end))
    return slots.to_graph(found[::-1], excerpt, options)


FORMAT = Format(re.compile(rb"(?mi)^[ \t]*N=\d+\s+k=").search, _parse)
