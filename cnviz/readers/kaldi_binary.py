"""Read Kaldi's binary archives of ``CompactLattice`` and ``Lattice``. After its header an FST is all 32-bit words."""

from __future__ import annotations

import re
import struct
from typing import NamedTuple

import numpy as np

from cnviz import limits
from cnviz.compiled import kernel
from cnviz.lattice.graph import Graph
from cnviz.read_options import ReadOptions
from cnviz.readers.excerpt import Excerpt, Format
from cnviz.readers.fields import Offsets, distinct
from cnviz.readers.kaldi import Fst, to_graph
from cnviz.text import quote

MAGIC = b"\xd6\xfd\xb2\x7e"
NUMBERS = struct.Struct("<iiQqqq")
"""Version, flags, properties, start state, states, arcs (which Kaldi leaves at 0)."""

_KEY = re.compile(rb"\s*(?:(\S{1,1000}) )?" + MAGIC)
_TYPES = re.compile(rb"(?s).\0\0\0([a-z0-9_]+?).\0\0\0([a-z0-9_]+)(?=.\0\0\0)")
_LONGEST_HEADER = 1200
_SHORT, _DAMAGED, _TOO_MANY = -1, -2, -3
_NO_ROOM = np.zeros((6, 0), np.int32)


class _Header(NamedTuple):
    compact: bool
    start: int
    states: int
    body: int


def _header(data: bytes, at: int) -> _Header | None:
    """None if it is not all there. Raises ``ValueError``."""
    key = _KEY.match(data, at)
    types = key and _TYPES.match(data, key.end())
    if not types or len(data) < types.end() + NUMBERS.size:
        if len(data) - at < _LONGEST_HEADER:
            return None
        raise ValueError("the archive is damaged: no lattice starts here")
    if types[1] != b"vector" or types[2] not in (b"compactlattice44", b"lattice4"):
        raise ValueError(
            f"this is an FST of type {quote(types[2].decode())}, not a lattice; fstprint turns it into text"
        )
    _, flags, _, start, states, _ = NUMBERS.unpack_from(data, types.end())
    if flags:
        raise ValueError("symbol tables inside an archive are not supported")
    if states > limits.ARCS:
        raise ValueError(f"{states:,} states is over the limit of {limits.ARCS:,} in one lattice")
    if states < 0 or (states and not -1 <= start < states):
        raise ValueError(f"the archive is damaged: start state {start} of {states}")
    return _Header(types[2] != b"lattice4", start, states, types.end() + NUMBERS.size)


def _body(data: bytes, header: _Header) -> Offsets:
    return np.frombuffer(data, "<i4", (len(data) - header.body) // 4, header.body)


def _walk_checked(data: bytes, header: _Header, finals: Offsets, arcs: Offsets) -> tuple[int, int]:
    used, found = _walk(_body(data, header), header.states, header.compact, limits.ARCS, finals, arcs)
    if used == _DAMAGED:
        raise ValueError(f"the archive is damaged at arc {found:,}")
    if used == _TOO_MANY:
        raise ValueError(f"over the limit of {limits.ARCS:,} arcs in one lattice")
    return used, found


def _cut(data: bytes, at: int) -> int | None:
    header = _header(data, at)
    used = _walk_checked(data, header, _NO_ROOM, _NO_ROOM)[0] if header else _SHORT
    return header.body + 4 * used if header and used != _SHORT else None


def _name(excerpt: Excerpt) -> str:
    key = _KEY.match(excerpt.data)
    return excerpt.source.decode(key[1]) if key and key[1] else excerpt.source.stem


def _parse(excerpt: Excerpt, options: ReadOptions) -> Graph:
    try:
        if (header := _header(excerpt.data, 0)) is None:
            raise ValueError("the archive is cut off")
        finals = np.empty((3, header.states), np.int32)
        arcs = np.empty((6, len(excerpt.data) // 20), np.int32)
        used, found = _walk_checked(excerpt.data, header, finals, arcs)
        if used == _SHORT:
            raise ValueError(f"the archive is cut off after {found:,} arcs")
    except ValueError as error:
        raise excerpt.fault(str(error)) from None
    arcs = arcs[:, : found if header.start >= 0 else 0]
    source, target, word = arcs[3].astype(np.int64), arcs[4].astype(np.int64), arcs[5]
    if (unknown := (target < 0) | (target >= header.states)).any():
        raise excerpt.fault(f"arc {unknown.argmax():,} leads to unknown state {target[unknown][0]}")
    if (word < 0).any():
        raise excerpt.fault(f"arc {word.argmin():,} has the word number {word.min()}")
    spans = np.arange(0, 4 * len(word) + 4, 4, dtype=np.int32)
    label, first = distinct(np.frombuffer(word.tobytes(), np.uint8), spans[:-1], spans[1:])
    final_weights = _weights(finals)
    ends = np.flatnonzero(final_weights[0] != np.inf)
    names, labels = np.arange(header.states), list(map(str, word[first].tolist()))
    fst = Fst(
        names,
        header.start,
        source,
        target,
        label,
        labels,
        _weights(arcs),
        ends,
        final_weights[:, ends],
        not header.compact,
    )
    return to_graph(fst, excerpt, options)


def _weights(fields: Offsets) -> np.ndarray:
    weights = np.empty((3, fields.shape[1]))
    with np.errstate(invalid="ignore"):
        weights[:2], weights[2] = fields[:2].view(np.float32), fields[2]
    return weights


@kernel
def _walk(words: Offsets, states: int, compact: bool, most: int, finals: Offsets, arcs: Offsets) -> tuple[int, int]:
    """Returns the words used (or a fault) and the arcs met. Given room, fills in weights, ends and words."""
    at = arc = 0
    for state in range(states):
        if at + 4 + compact > len(words):
            return _SHORT, arc
        frames = words[at + 2] if compact else 0
        if state < finals.shape[1]:
            finals[0, state], finals[1, state], finals[2, state] = words[at], words[at + 1], frames
        at += 2 + compact + frames
        if frames < 0:
            return _DAMAGED, arc
        if at + 2 > len(words):
            return _SHORT, arc
        leaving = words[at]
        if leaving < 0 or words[at + 1]:
            return _DAMAGED, arc
        if arc + leaving > most:
            return _TOO_MANY, arc
        at += 2
        for _ in range(leaving):
            if at + 5 > len(words):
                return _SHORT, arc
            frames = words[at + 4] if compact else int(words[at] != 0)
            last = at + 5 + frames if compact else at + 4
            if frames < 0:
                return _DAMAGED, arc
            if last >= len(words):
                return _SHORT, arc
            if arc < arcs.shape[1]:
                arcs[0, arc], arcs[1, arc], arcs[2, arc] = words[at + 2], words[at + 3], frames
                arcs[3, arc], arcs[4, arc], arcs[5, arc] = state, words[last], words[at + 1]
            at = last + 1
            arc += 1
    return at, arc


FORMAT = Format(_KEY.match, _parse, _cut, _name, binary=True, numbered=True)
