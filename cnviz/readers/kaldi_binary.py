"""Read Kaldi's binary archives of ``CompactLattice`` and ``Lattice``. After its header an FST is all 32-bit words."""

from __future__ import annotations

import re
import struct
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, repeat
from typing import NamedTuple

import numpy as np

from cnviz import limits
from cnviz.compiled import Ints, kernel
from cnviz.lattice.graph import Graph
from cnviz.ragged import Ragged
from cnviz.read_options import ReadOptions
from cnviz.readers.excerpt import Excerpt, Format, Together, common
from cnviz.readers.fields import Offsets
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
_WORD = np.dtype("<i4")
_Room = tuple[Offsets, Offsets]
"""For the fields of states, and of arcs."""
_NO_ROOM = (np.zeros((6, 0), np.int32),) * 2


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


def _walked(data: bytes, header: _Header, body: int, room: _Room, state: int = 0, arc: int = 0) -> tuple[int, int]:
    """As ``_walk``, but any fault except ``_SHORT`` raises ``ValueError``."""
    words = np.frombuffer(data, _WORD, (len(data) - body) // 4, body)
    used, found = _walk(words, header.states, header.compact, limits.ARCS, room[0], state, room[1], arc)
    if used == _DAMAGED:
        raise ValueError(f"the archive is damaged at arc {found:,}")
    if used == _TOO_MANY:
        raise ValueError(f"over the limit of {limits.ARCS:,} arcs in one lattice")
    return used, found


def _cut(data: bytes, at: int) -> int | None:
    found = _header(data, at)
    used = _walked(data, *found, _NO_ROOM)[0] if found else _SHORT
    return found[1] + 4 * used if found and used != _SHORT else None


def _name(excerpt: Excerpt) -> str:
    key = _KEY.match(excerpt.data)
    return excerpt.source.decode(key[1]) if key and key[1] else excerpt.source.stem


def _unpacked(pieces: list[bytes]) -> tuple[list[_Header], _Room, list[int]]:
    """Their headers, their states and arcs end to end, and where each one's arcs begin. Raises ``ValueError``."""
    if len(found := list(filter(None, map(_header, pieces, repeat(0))))) < len(pieces):
        raise ValueError("the archive is cut off")
    headers = [header for header, _ in found]
    states = list(accumulate((header.states for header in headers), initial=0))
    room, arcs = (np.empty((3, states[-1]), np.int32), np.empty((6, sum(map(len, pieces)) // 20), np.int32)), [0]
    for data, (header, body), state in zip(pieces, found, states, strict=False):
        used, count = _walked(data, header, body, room, state, arcs[-1])
        if used == _SHORT:
            raise ValueError(f"the archive is cut off after {count:,} arcs")
        arcs.append(arcs[-1] + count)
    return headers, room, arcs


def _parse_batch(excerpts: Sequence[Excerpt], options: ReadOptions) -> list[Graph]:
    excerpt = excerpts[0]
    try:
        headers, (finals, fields), offset = _unpacked([one.data for one in excerpts])
    except ValueError as error:
        raise excerpt.fault(str(error)) from None
    compact, start, counts = (np.array(column, np.int64) for column in zip(*headers, strict=True))
    state_level, states, arcs = not common(compact), Ragged.of(counts), Ragged(np.array(offset) * common(start >= 0))
    fields = fields[:, : arcs.total]
    source, target, word = fields[3].astype(np.int64), fields[4].astype(np.int64), fields[5]
    if (unknown := (target < 0) | (target >= arcs.spread(counts))).any():
        raise excerpt.fault(f"arc {unknown.argmax():,} leads to unknown state {target[unknown][0]}")
    if (word < 0).any():
        raise excerpt.fault(f"arc {word.argmin():,} has the word number {word.min()}")
    label, numbers = _numbered(word)
    final_weights, names = _weights(finals), np.arange(states.total) - states.spread(states.starts)
    ends = np.flatnonzero(final_weights[0] != np.inf)
    fst = Fst(
        names=names,
        start=start,
        source=source,
        target=target,
        label=label,
        labels=list(map(str, numbers.tolist())),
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


def _numbered(word: Offsets) -> tuple[Ints, Offsets]:
    """For each arc, the place of its word number in a list of the distinct ones; and that list."""
    place, numbers = np.empty(len(word), np.int64), np.empty_like(word)
    return place, numbers[: _number(word, np.zeros(2 << len(word).bit_length(), np.int32), place, numbers)]


@kernel
def _number(word: Offsets, slots: Offsets, place: Ints, numbers: Offsets) -> int:
    # A hash table, since a word's number may be anything. A slot holds a place plus 1.
    found, mask = 0, len(slots) - 1
    for arc, number in enumerate(word):
        slot = number * 0x9E3779B1 >> 16 & mask
        while slots[slot] and numbers[slots[slot] - 1] != number:
            slot = slot + 1 & mask
        if not slots[slot]:
            numbers[found] = number
            slots[slot] = found = found + 1
        place[arc] = slots[slot] - 1
    return found


@kernel
def _walk(
    words: Offsets,
    states: int,
    compact: bool,
    most: int,
    finals: Offsets,
    first_state: int,
    arcs: Offsets,
    first_arc: int,
) -> tuple[int, int]:
    """Returns the words used (or a fault) and the arcs met. Given room, fills in weights, ends and words."""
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
