"""The compiled scanner of the text formats: lines into a table of fields, and fields into numbers or words."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from cnviz import limits
from cnviz.compiled import Bytes, Flags, Floats, Ints, helper, kernel
from cnviz.errors import InputError
from cnviz.readers.excerpt import Excerpt
from cnviz.text import quote

Offsets = NDArray[np.int32]
Rows = Ints | slice

_NEWLINE, _SPACE, _HASH, _EQUALS, _BACKSLASH, _QUOTE, _APOSTROPHE, _LOWER = b"\n #=\\\"' "
_MINUS, _PLUS, _DOT, _ZERO, _E, _I, _N, _F = b"-+.0einf"
_SLOTS = 1021
_POWERS = 10.0 ** np.arange(309)
_LINE, _BEGIN, _WIDTH, _STRAY = range(4)


class Fields:
    """The lines of an excerpt that are neither blank nor comments, as rows of fields.

    Columns are positions, or with ``names`` the ``name=value`` fields listed for each. Case counts only where a
    line has both, as with ``S=`` and ``s=``. A field is known by its span of bytes; one that is absent ends at 0.
    """

    def __init__(self, excerpt: Excerpt, columns: int | tuple[tuple[str, ...], ...], escapes: bool = False) -> None:
        self.excerpt = excerpt
        self.data = np.frombuffer(excerpt.data if excerpt.data.endswith(b"\n") else excerpt.data + b"\n", np.uint8)
        lines = int(np.count_nonzero(self.data == _NEWLINE))
        if lines > limits.LINES:
            raise excerpt.fault(f"{lines:,} lines is over the limit of {limits.LINES:,} in one lattice")
        names = () if isinstance(columns, int) else columns
        self.start, self.end = np.zeros((2, columns if isinstance(columns, int) else len(names), lines), np.int32)
        facts = np.empty((4, lines), np.int32)
        keys, places = _lookup(names)
        rows = _split(self.data, bool(names), keys, places, escapes, self.start, self.end, facts)
        self.start, self.end = self.start[:, :rows], self.end[:, :rows]
        self.line = facts[_LINE, :rows] + np.int64(excerpt.line or 1)
        self.begin, self.width = facts[_BEGIN, :rows], facts[_WIDTH, :rows]
        self.stray = facts[_STRAY, :rows]
        """With names: just past the start of a row's last field that has none, or 0."""

    def __len__(self) -> int:
        return len(self.line)

    def has(self, column: int, rows: Rows = slice(None)) -> Flags:
        return self.end[column][rows] > 0

    def text(self, row: int) -> bytes:
        return self.excerpt.data[self.begin[row] : self.begin[row + 1] if row + 1 < len(self) else None].split(b"\n")[0]

    def field(self, column: int, row: int) -> str:
        return self.excerpt.data[self.start[column, row] : self.end[column, row]].decode(errors="replace")

    def fault(self, row: int, cause: str) -> InputError:
        return self.excerpt.fault(cause, int(self.line[row]))

    def row(self, rows: Rows, which: Flags) -> int:
        """The first of the rows that is marked."""
        return int(np.arange(len(self))[rows][which.argmax()])

    def scan(self, start: Offsets, end: Offsets) -> tuple[Floats, Offsets]:
        """The number that starts each span (NaN if none does), and where it stops."""
        value, stop = np.empty(len(start)), np.empty(len(start), np.int32)
        _numbers(self.data, np.ascontiguousarray(start), np.ascontiguousarray(end), value, stop)
        return value, stop

    def numbers(self, column: int, rows: Rows, what: str, default: float | None = None) -> Floats:
        end = self.end[column][rows]
        if default is not None and not end.any():
            return np.full(len(end), default)
        value, stop = self.scan(self.start[column][rows], end)
        if (wrong := np.isnan(value) | (stop != end)).any():
            if default is not None:
                value[end == 0] = default
                wrong &= end > 0
            if wrong.any():
                row = self.row(rows, wrong)
                found = f"{quote(self.field(column, row))} is not a number" if self.end[column, row] else "is missing"
                raise self.fault(row, f"{what} {found}")
        return value

    def integers(self, column: int, rows: Rows, what: str) -> Ints:
        value = self.numbers(column, rows, what)
        whole = value.clip(0, 2**53).astype(np.int64)
        if (wrong := whole != value).any():
            row = self.row(rows, wrong)
            raise self.fault(row, f"{what} {quote(self.field(column, row))} is not a whole number from 0 up")
        return whole

    def words(self, column: int, rows: Rows) -> tuple[Ints, list[bytes]]:
        """Each field's place in a list of the distinct ones. An absent field is the empty word."""
        start, end = np.ascontiguousarray(self.start[column][rows]), np.ascontiguousarray(self.end[column][rows])
        place, first = distinct(self.data, start, end)
        data = self.excerpt.data
        return place, [data[a:b] for a, b in zip(start[first].tolist(), end[first].tolist(), strict=True)]

    def count(self, byte: bytes, start: Offsets, end: Offsets) -> Ints:
        """How often a byte occurs in each span."""
        found = np.zeros(len(start), np.int64)
        _count(self.data, byte[0], np.ascontiguousarray(start), np.ascontiguousarray(end), found)
        return found


def texts(words: Sequence[bytes], excerpt: Excerpt) -> list[str]:
    """Decode a lattice's words together, so that all get the same encoding."""
    lines = b"".join(b"W " + word.replace(b"\n", b" ").replace(b"\r", b" ") + b"\n" for word in words)
    return [line[2:] for line in excerpt.source.decode(lines).split("\n")[:-1]]


def distinct(data: Bytes, start: Offsets, end: Offsets) -> tuple[Ints, Ints]:
    """Number spans so that equal ones share a number. Also gives the first span with each number."""
    place, first = np.empty((2, len(start)), np.int64)
    slots = np.zeros(2 << len(start).bit_length(), np.int32)
    return place, first[: _intern(data, start, end, slots, place, first)]


def node_numbers(table: Fields, rows: Rows, names: Ints) -> tuple[Ints, Ints]:
    """For declared nodes: their names in order, and the order that sorts them. A repeated name is an error."""
    order = np.argsort(names, kind="stable")
    ordered = names[order]
    if (twice := ordered[1:] == ordered[:-1]).any():
        repeated = np.isin(np.arange(len(names)), order[1:][twice])
        raise table.fault(table.row(rows, repeated), f"node {names[repeated][0]} is defined twice")
    return ordered, order


def find_nodes(table: Fields, rows: Rows, wanted: Ints, names: Ints) -> Ints:
    """The places of nodes among the sorted names. An unknown node is an error."""
    if len(names) and names[-1] == len(names) - 1:
        place, unknown = wanted, wanted >= len(names)
    else:
        place = np.searchsorted(names, wanted)
        unknown = np.append(names, -1)[place] != wanted
    if unknown.any():
        raise table.fault(table.row(rows, unknown), f"unknown node {wanted[unknown][0]}: it is never defined")
    return place


@cache
def _lookup(names: tuple[tuple[str, ...], ...]) -> tuple[Ints, Ints]:
    """A table from a name, packed into one number, to its column and, further on, its first letter as listed."""
    keys, columns = np.full(_SLOTS, -1), np.full(2 * _SLOTS, -1)
    for column, spellings in enumerate(names):
        for name in spellings:
            key = int.from_bytes(name.lower().encode())
            assert keys[key % _SLOTS] == -1, f"{name} needs another number of slots"
            keys[key % _SLOTS], columns[key % _SLOTS] = key, column
            columns[_SLOTS + key % _SLOTS] = ord(name[0])
    return keys, columns


@helper
def _at(data: Bytes, i: int | np.int64) -> int:
    return data[np.uint64(i)]  # unsigned, so that no check for a negative index is compiled in


@kernel
def _split(
    data: Bytes, named: bool, keys: Ints, columns: Ints, escapes: bool, start: Offsets, end: Offsets, facts: Offsets
) -> int:
    # The data ends with a newline, which stops every inner loop.
    i = row = line = 0
    while i < len(data):
        begin, width, stray = i, 0, 0
        while _at(data, i) != _NEWLINE:
            if _at(data, i) <= _SPACE:
                i += 1
                continue
            if _at(data, i) == _HASH and (named or width == 0):
                while _at(data, i) != _NEWLINE:
                    i += 1
                break
            column = width
            if named:
                name, key = i, 0
                while _at(data, i) > _SPACE and _at(data, i) != _EQUALS:
                    key = key << 8 | _at(data, i) | _LOWER
                    i += 1
                slot = np.uint64(key) % np.uint64(_SLOTS)
                column = columns[slot] if keys[slot] == key and i - name <= 8 else -1
                if _at(data, name) != columns[slot + np.uint64(_SLOTS)] and column >= 0 and end[column, row]:
                    column = -1
                if _at(data, i) == _EQUALS:
                    i += 1
                else:
                    column, stray = -1, name + 1
            first = i
            if escapes and (_at(data, i) == _QUOTE or _at(data, i) == _APOSTROPHE):
                i = _past_quotes(data, i)
            while _at(data, i) > _SPACE:
                if _at(data, i) == _BACKSLASH and escapes and _at(data, i + 1) >= _SPACE:
                    i += 1
                i += 1
            if 0 <= column < len(start):
                start[np.uint64(column), np.uint64(row)], end[np.uint64(column), np.uint64(row)] = first, i
            width += 1
        if width:
            facts[_LINE, row], facts[_BEGIN, row], facts[_WIDTH, row], facts[_STRAY, row] = line, begin, width, stray
            row += 1
        i += 1
        line += 1
    return row


@helper
def _past_quotes(data: Bytes, opening: int) -> int:
    """Just past the closing quote. One that never closes is a letter, as in 'em."""
    i = opening + 1
    while _at(data, i) != _NEWLINE and _at(data, i) != _at(data, opening):
        i += 2 if _at(data, i) == _BACKSLASH and _at(data, i + 1) != _NEWLINE else 1
    return i + 1 if _at(data, i) != _NEWLINE and _at(data, i + 1) <= _SPACE else opening


@kernel
def _numbers(data: Bytes, start: Offsets, end: Offsets, value: Floats, stop: Offsets) -> None:
    for field in range(len(start)):
        i, last = np.int64(start[field]), np.int64(end[field])
        sign = -1.0 if _at(data, i) == _MINUS else 1.0
        i += i < last and (_at(data, i) == _MINUS or _at(data, i) == _PLUS)
        whole = digits = power = 0
        point = False
        while i < last:
            digit = _at(data, i) - _ZERO
            if 0 <= digit <= 9:
                digits += 1
                if whole < 10**17:
                    whole = whole * 10 + digit
                    power -= point
                else:
                    power += not point
            elif _at(data, i) == _DOT and not point:
                point = True
            else:
                break
            i += 1
        if digits and i + 1 < last and _at(data, i) | _LOWER == _E:
            negative = _at(data, i + 1) == _MINUS
            j, exponent = i + 1 + (negative or _at(data, i + 1) == _PLUS), 0
            while j < last and 0 <= _at(data, j) - _ZERO <= 9:
                exponent = min(exponent * 10 + _at(data, j) - _ZERO, 999)
                i = j = j + 1
            power += -exponent if negative else exponent
        if digits:
            value[field] = sign * (whole / _POWERS[min(-power, 308)] if power < 0 else whole * _POWERS[min(power, 308)])
        elif i + 3 <= last and (data[i] | _LOWER, data[i + 1] | _LOWER, data[i + 2] | _LOWER) == (_I, _N, _F):
            value[field] = sign * math.inf
            i += 8 if i + 8 <= last and _at(data, i + 3) | _LOWER == _I else 3  # OpenFst writes Infinity
        else:
            value[field] = math.nan
        stop[field] = i


@kernel
def _intern(data: Bytes, start: Offsets, end: Offsets, slots: Offsets, place: Ints, first: Ints) -> int:
    found = 0
    for field in range(len(start)):
        begin, length, code = start[field], end[field] - start[field], 0
        for i in range(length):
            code = (code ^ _at(data, begin + i)) * 0x100000001B3
        slot = (code ^ code >> 29) & (len(slots) - 1)
        while slots[slot]:
            other = first[slots[slot] - 1]
            same = 0
            if end[other] - start[other] == length:
                while same < length and _at(data, begin + same) == _at(data, start[other] + same):
                    same += 1
                if same == length:
                    break
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot]:
            first[found] = field
            found += 1
            slots[slot] = found
        place[field] = slots[slot] - 1
    return found


@kernel
def _count(data: Bytes, byte: int, start: Offsets, end: Offsets, found: Ints) -> None:
    for field in range(len(start)):
        total = 0
        for i in range(start[field], end[field]):
            total += _at(data, i) == byte
        found[field] = total
