"""Read Kaldi's sausages (.sau), text or binary, as lattice-mbr-decode writes them."""

from __future__ import annotations

import re
import struct

from cnviz import limits
from cnviz.lattice.graph import Graph
from cnviz.read_options import ReadOptions
from cnviz.readers import slots
from cnviz.readers.excerpt import Excerpt, Format, to_line_end
from cnviz.readers.slots import Slot, number
from cnviz.text import quote

_BINARY = re.compile(rb"\s*(\S{1,1000}) \0B(?=\x04)")
_SLOT = re.compile(rb"(?m)^[ \t]*\S+[ \t]+\[\s+\S+[ \t]+[\d.][-+\d.e]*\s")
_WORD_IN_PLACE = re.compile(rb"\s\[\s+(\d+\s+\S+\s+)*+\d*[^\d\s\]]")
_COUNT, _PAIR = struct.Struct("<Bi"), struct.Struct("<xixf")


def _key(excerpt: Excerpt) -> str | None:
    fields = excerpt.data.split(maxsplit=2)
    title = excerpt.line == 1 and len(fields) > 1 and fields[1] != b"["
    return None if title else excerpt.source.decode(fields[0])


def _parse_text(excerpt: Excerpt, options: ReadOptions) -> Graph:
    fields = excerpt.source.decode(excerpt.data).split()
    found, at = [], 1
    while at < len(fields):
        if fields[at] != "[":
            raise excerpt.fault(f"expected [ to open a slot, not {quote(fields[at])}")
        found.append(slot := Slot(excerpt.line))
        at += 1
        while at + 1 < len(fields) and fields[at] != "]":
            slot.add(fields[at], number(fields[at + 1], "the posterior", excerpt, excerpt.line))
            at += 2
        if fields[at : at + 1] != ["]"]:
            raise excerpt.fault("the last slot is not closed; is the line cut off?")
        at += 1
    return slots.to_graph(found, excerpt, options, numbered=True)


def _spans(data: bytes, at: int) -> list[tuple[int, int]] | None:
    """Where each binary slot's pairs lie, after an empty span for the header. None if they are not all there."""
    key = _BINARY.match(data, at)
    if key is None and len(data) - at > 1010:
        raise ValueError("the archive is damaged: no utterance starts here")
    spans: list[tuple[int, int]] = []
    at, wanted, pairs = key.end() if key else len(data), 0, 0
    while len(spans) <= wanted:
        if at + _COUNT.size > len(data):
            return None
        size, items = _COUNT.unpack_from(data, at)
        if size != 4 or items < 0:
            raise ValueError("the archive is damaged, or holds something other than sausages")
        at += _COUNT.size
        wanted, items = (wanted, items) if spans else (items, 0)
        if max(wanted, pairs := pairs + items) > limits.ARCS:
            raise ValueError(f"over the limit of {limits.ARCS:,} arcs in one lattice")
        spans.append((at, at := at + items * _PAIR.size))
    return spans if at <= len(data) else None


def _cut_binary(data: bytes, at: int) -> int | None:
    spans = _spans(data, at)
    return spans[-1][1] if spans else None


def _parse_binary(excerpt: Excerpt, options: ReadOptions) -> Graph:
    if (spans := _spans(excerpt.data, 0)) is None:
        raise excerpt.fault("the archive is cut off")
    found = [Slot(None) for _ in spans[1:]]
    for slot, (start, end) in zip(found, spans[1:], strict=True):
        for word, posterior in _PAIR.iter_unpack(excerpt.data[start:end]):
            slot.add(str(word), number(str(posterior), "the posterior", excerpt, None))
    return slots.to_graph(found, excerpt, options, numbered=True)


TEXT = Format(_SLOT.search, _parse_text, to_line_end, _key, numbered=True, spelled=_WORD_IN_PLACE)
BINARY = Format(_BINARY.match, _parse_binary, _cut_binary, _key, binary=True, numbered=True)
