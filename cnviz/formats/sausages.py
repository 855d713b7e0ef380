"""Kaldi's sausages (.sau), as lattice-mbr-decode writes them: read as text or binary, written as text."""

from __future__ import annotations

import re
import struct

from cnviz.errors import InputError
from cnviz.formats import slots
from cnviz.formats.entry import Entry, Format, to_line_end
from cnviz.formats.record import token, word_numbers
from cnviz.formats.slots import Slot, number
from cnviz.lattice.graph import Graph
from cnviz.pipeline import Analysis
from cnviz.settings import ReadOptions, Symbols
from cnviz.text import decode, quote

_BINARY = re.compile(rb"\s*(\S{1,1000}) \0B(?=\x04)")
_SLOT = re.compile(rb"(?m)^[ \t]*\S+[ \t]+\[\s+\S+[ \t]+[\d.][-+\d.e]*\s")
_WORD_IN_PLACE = re.compile(rb"\s\[\s+(\d+\s+\S+\s+)*+\d*[^\d\s\]]")
_COUNT, _PAIR = struct.Struct("<Bi"), struct.Struct("<xixf")


def _key(entry: Entry) -> str | None:
    fields = entry.data.split(maxsplit=2)
    title = entry.line == 1 and len(fields) > 1 and fields[1] != b"["
    return None if title else decode(fields[0], entry.source.name)


def _parse_text(entry: Entry, options: ReadOptions) -> Graph:
    fields = decode(entry.data, entry.source.name).split()
    found, at = [], 1
    while at < len(fields):
        if fields[at] != "[":
            raise entry.fault(f"expected [ to open a slot, not {quote(fields[at])}")
        found.append(slot := Slot(entry.line))
        at += 1
        while at + 1 < len(fields) and fields[at] != "]":
            slot.add(fields[at], number(fields[at + 1], "the posterior", entry, entry.line))
            at += 2
        if fields[at : at + 1] != ["]"]:
            raise entry.fault("the last slot is not closed; is the line cut off?")
        at += 1
    return slots.to_graph(found, entry, options, numbered=True)


def _spans(data: bytes, at: int) -> list[tuple[int, int]] | None:
    """Where each binary slot's pairs lie, after an empty span for the header. None if they are not all there."""
    key = _BINARY.match(data, at)
    if key is None and len(data) - at > 1010:
        raise ValueError("the archive is damaged: no utterance starts here")
    spans: list[tuple[int, int]] = []
    at, wanted = key.end() if key else len(data), 0
    while len(spans) <= wanted:
        if at + _COUNT.size > len(data):
            return None
        size, items = _COUNT.unpack_from(data, at)
        if size != 4 or items < 0:
            raise ValueError("the archive is damaged, or holds something other than sausages")
        at += _COUNT.size
        wanted, items = (wanted, items) if spans else (items, 0)
        spans.append((at, at := at + items * _PAIR.size))
    return spans if at <= len(data) else None


def _cut_binary(data: bytes, at: int) -> int | None:
    spans = _spans(data, at)
    return spans[-1][1] if spans else None


def _parse_binary(entry: Entry, options: ReadOptions) -> Graph:
    if (spans := _spans(entry.data, 0)) is None:
        raise entry.fault("the archive is cut off")
    found = [Slot(None) for _ in spans[1:]]
    for slot, (start, end) in zip(found, spans[1:], strict=True):
        for word, posterior in _PAIR.iter_unpack(entry.data[start:end]):
            slot.add(str(word), number(str(posterior), "the posterior", entry, None))
    return slots.to_graph(found, entry, options, numbered=True)


def write(analysis: Analysis, words: Symbols | None) -> str:
    """One line. Words become numbers where there is a symbol table."""
    lattice = analysis.lattice
    numbers = word_numbers(lattice, words)
    parts = [token(lattice.id)]
    for group in analysis.classes:
        try:
            entries = [(token(w.word) if numbers is None else numbers[w.word], w.posterior) for w in group.words]
        except KeyError as error:
            raise InputError(
                lattice.file, None, f"the word {quote(error.args[0])} is not in the symbol table"
            ) from None
        entries += [("<eps>" if numbers is None else 0, group.epsilon)] if group.epsilon else []
        entries.sort(key=lambda entry: -entry[1])
        parts.append("[ " + "".join([f"{word} {posterior:.7g} " for word, posterior in entries]) + "]")
    return " ".join(parts) + " \n"


TEXT = Format(_SLOT.search, _parse_text, to_line_end, _key, numbered=True, spelled=_WORD_IN_PLACE)
BINARY = Format(_BINARY.match, _parse_binary, _cut_binary, _key, binary=True, numbered=True)
