"""Read Kaldi's binary archives of ``CompactLattice`` and ``Lattice``. After its header an FST is all 32-bit words."""

from __future__ import annotations

import re
import struct
from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

import numpy as np

from cnviz import limits
from cnviz.compiled import Bytes, Ints, helper, kernel
from cnviz.lattice.graph import Graph
from cnviz.ragged import Ragged
from cnviz.read_options import ReadOptions
from cnviz.readers.excerpt import Excerpt, Format, Together, common
from cnviz.readers.fields import Offsets, distinct
from cnviz.readers.kaldi import Fst, to_graph
from cnviz.text import quote

MAGIC = b"\xd6\xfd\xb2\x7e"
NUMBERS = struct.Struct("<iiQqqq")
"""Version, flags, properties, start state, states, arcs (which Kaldi leaves at 0)."""

_KEY = re.compile(rb"\s*(?:(\S{1,1000}) )?" + MAGIC)
_TYPES = re.compile(rb"(?s).\0\0\0([a-z0-9_]+?).\0\0\0([a-z0-9_]+)(?=.\0\0\0)")
_HEADER = re.compile(rb"(?s)%b(%b.{%d})" % (_KEY.pattern, _TYPES.pattern.removeprefix(b"(?s)"), NUMBERS.size))
_LONGEST_HEADER = 1200
_SHORT, _DAMAGED, _TOO_MANY = -1, -2, -3
_NO_ROOM = np.zeros((6, 0), np.int32)


class _Header(NamedTuple):
    compact: bool
    start: int
    states: int


def _header(data: bytes, at: int) -> tuple[_Header, int] | None:
    """With where its body starts; or None if it is not all there. Raises ``ValueError``."""
    if found := _HEADER.match(data, at):
        return _checked(*found.group(2, 3, 4)), found.end()
    if len(data) - at < _LONGEST_HEADER:
        return None
    raise ValueError("the archive is damaged: no lattice starts here")


@lru_cache(maxsize=1024)
def _checked(header: bytes, storage: bytes, arc_type: bytes) -> _Header:
    """Small lattices have few different headers between them."""
    if storage != b"vector" or arc_type not in (b"compactlattice44", b"lattice4"):
        raise ValueError(
            f"this is an FST of type {quote(arc_type.decode())}, not a lattice; fstprint turns it into text"
        )
    _, flags, _, start, states, _ = NUMBERS.unpack(header[-NUMBERS.size :])
    if flags:
        raise ValueError("symbol tables inside an archive are not supported")
    if states > limits.ARCS:
        raise ValueError(f"{states:,} states is over the limit of {limits.ARCS:,} in one lattice")
    if states < 0 or (states and not -1 <= start < states):
        raise ValueError(f"the archive is damaged: start state {start} of {states}")
    return _Header(arc_type != b"lattice4", start, states)


def _cause(fault: int, arcs: int) -> str:
    if fault == _TOO_MANY:
        return f"over the limit of {limits.ARCS:,} arcs in one lattice"
    return (
        f"the archive is cut off after {arcs:,} arcs" if fault == _SHORT else f"the archive is damaged at arc {arcs:,}"
    )


def _cut(data: bytes, at: int) -> int | None:
    if (found := _header(data, at)) is None:
        return None
    (compact, _, states), body = found
    used, arcs = _measure(np.frombuffer(data, np.uint8), body, states, compact, limits.ARCS, _NO_ROOM)
    if used < _SHORT:
        raise ValueError(_cause(used, arcs))
    return None if used == _SHORT else body + 4 * used


def _name(excerpt: Excerpt) -> str:
    key = _KEY.match(excerpt.data)
    return excerpt.source.decode(key[1]) if key and key[1] else excerpt.source.stem


def _parse_batch(excerpts: Sequence[Excerpt], options: ReadOptions) -> list[Graph]:
    excerpt, pieces = excerpts[0], [one.data for one in excerpts]
    try:
        if len(headers := list(filter(None, map(_header, pieces, repeat(0))))) < len(pieces):
            raise ValueError("the archive is cut off")
    except ValueError as error:
        raise excerpt.fault(str(error)) from None
    compact, start, counts, body = np.array([(*header, body) for header, body in headers], np.int64).T.copy()
    data, states, lengths = b"".join(pieces), Ragged.of(counts), Ragged.of([*map(len, pieces)])
    state_level, offset = not common(compact), np.zeros(len(pieces) + 1, np.int64)
    finals, fields = np.empty((3, states.total), np.int32), np.empty((6, len(data) // 20), np.int32)
    places = lengths.starts + body, lengths.offset[1:], states.offset
    fault, found = _walk_all(
        np.frombuffer(data, np.uint8), *places, not state_level, limits.ARCS, finals, fields, offset
    )
    if fault:
        raise excerpt.fault(_cause(fault, found))
    arcs = Ragged(offset * common(start >= 0))
    fields = fields[:, : arcs.total]
    source, target, word = fields[3].astype(np.int64), fields[4].astype(np.int64), fields[5]
    if (unknown := (target < 0) | (target >= arcs.spread(counts))).any():
        raise excerpt.fault(f"arc {unknown.argmax():,} leads to unknown state {target[unknown][0]}")
    if (word < 0).any():
        raise excerpt.fault(f"arc {word.argmin():,} has the word number {word.min()}")
    spans = np.arange(0, 4 * len(word) + 4, 4, dtype=np.int32)
    label, first = distinct(np.frombuffer(word.tobytes(), np.uint8), spans[:-1], spans[1:])
    final_weights, names = _weights(finals), np.arange(states.total) - states.spread(states.starts)
    ends = np.flatnonzero(final_weights[0] != np.inf)
    fst = Fst(
        names=names,
        start=start,
        source=source,
        target=target,
        label=label,
        labels=list(map(str, word[first].tolist())),
        weights=_weights(fields),
        finals=names[ends],
        final_weights=final_weights[:, ends],
        state_level=state_level,
        arcs=arcs,
        states=states,
        final_states=states.among(ends),
    )
    return [to_graph(fst, excerpt, options)]


def _weights(fields: Offsets) -> np.ndarray:
    weights = np.empty((3, fields.shape[1]))
    with np.errstate(invalid="ignore"):
        weights[:2], weights[2] = fields[:2].view(np.float32), fields[2]
    return weights


@kernel
def _measure(data: Bytes, body: int, states: int, compact: bool, most: int, no_room: Offsets) -> tuple[int, int]:
    return _walk(data[body:], states, compact, most, no_room, 0, no_room, 0)


@kernel
def _walk_all(
    data: Bytes,
    bodies: Ints,
    ends: Ints,
    states: Ints,
    compact: bool,
    most: int,
    finals: Offsets,
    arcs: Offsets,
    offset: Ints,
) -> tuple[int, int]:
    """Returns 0, or the first fault and the arcs met before it. ``offset`` receives whose the arcs are."""
    for n in range(len(bodies)):
        body, count = data[bodies[n] : ends[n]], states[n + 1] - states[n]
        used, found = _walk(body, count, compact, most, finals, states[n], arcs, offset[n])
        if used < 0:
            return used, found
        offset[n + 1] = offset[n] + found
    return 0, 0


@helper
def _walk(
    body: Bytes, states: int, compact: bool, most: int, finals: Offsets, first_state: int, arcs: Offsets, first_arc: int
) -> tuple[int, int]:
    """Returns the words used (or a fault) and the arcs met. Given room, fills in weights, ends and words."""
    words = body[: len(body) // 4 * 4].view(np.int32)
    at = arc = 0
    for state in range(states):
        if at + 4 + compact > len(words):
            return _SHORT, arc
        frames = words[at + 2] if compact else 0
        to = first_state + state
        if to < finals.shape[1]:
            finals[0, to], finals[1, to], finals[2, to] = words[at], words[at + 1], frames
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
            to = first_arc + arc
            if to < arcs.shape[1]:
                arcs[0, to], arcs[1, to], arcs[2, to] = words[at + 2], words[at + 3], frames
                arcs[3, to], arcs[4, to], arcs[5, to] = state, words[last], words[at + 1]
            at = last + 1
            arc += 1
    return at, arc


FORMAT = Format(_KEY.match, Together(_parse_batch), _cut, _name, binary=True, numbered=True)
