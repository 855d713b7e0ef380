"""One utterance's part of a file, and what a format must provide."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cnviz.compiled import Flags
from cnviz.errors import InputError
from cnviz.lattice.graph import Graph
from cnviz.read_options import ReadOptions
from cnviz.readers.sources import Source


@dataclass(slots=True, unsafe_hash=True)
class Excerpt:
    """It never changes once it is listed. It is not frozen only because that makes it three times as slow to make."""

    source: Source
    format: str
    offset: int
    """Of its first byte in the unpacked file; or, in a format that gathers, its place among the utterances."""
    line: int | None
    """Its first line; None in a binary file."""
    id: str = ""
    alone: bool = False
    """Whether the file holds nothing else."""
    spelled: bool = False
    """Whether the file has words in place, so that digits in it are words too."""
    stored: int = 0
    """Its length if the file holds it as it is, neither packed nor in another encoding; else 0."""
    prompt: str = ""
    """What the service had just asked, where the file says."""
    data: bytes = field(default=b"", repr=False, compare=False)

    def __reduce__(self) -> tuple[type[Excerpt], tuple[object, ...]]:
        return Excerpt, (*_ALL_BUT_DATA(self), self.data)

    def without_data(self) -> Excerpt:
        return Excerpt(*_ALL_BUT_DATA(self))

    def fault(self, cause: str, line: int | None = None) -> InputError:
        """An error at a line of the file, or else at the excerpt's start."""
        if self.line is None:
            return InputError(self.source.name, None, f"utterance {self.id or '?'} at byte {self.offset:,}: {cause}")
        return InputError(self.source.name, int(line or self.line), cause)

    def line_at(self, offset: int) -> int:
        return (self.line or 1) + self.data.count(b"\n", 0, offset)

    @property
    def last_line(self) -> int:
        return self.line_at(len(self.data.rstrip()))


_ALL_BUT_DATA = attrgetter(*(one.name for one in fields(Excerpt)[:-1]))


def to_the_end(data: bytes, at: int) -> int | None:
    return None


def to_line_end(data: bytes, at: int) -> int | None:
    return data.find(b"\n", at) + 1 or None


def file_stem(excerpt: Excerpt) -> str | None:
    return excerpt.source.stem


def stem_and_line(excerpt: Excerpt) -> str | None:
    """For a format that names nothing, and may hold several utterances."""
    return excerpt.source.stem if excerpt.alone else f"{excerpt.source.stem}-{excerpt.line}"


class UnlikeError(Exception):
    """Utterances differ in something that a batch must have in common. ``flags`` parts them."""

    def __init__(self, flags: Flags) -> None:
        self.flags = flags


def common(facts: ArrayLike) -> bool:
    """Whether something holds, given a value for each utterance. Raises ``UnlikeError`` if it holds for only some."""
    flags = np.asarray(facts, np.bool_)
    if 0 < (holding := np.count_nonzero(flags)) < flags.size:
        raise UnlikeError(flags)
    return bool(holding)


@dataclass(frozen=True)
class Together:
    """A parser that is quicker for being given many excerpts of one file at once."""

    parse: Callable[[Sequence[Excerpt], ReadOptions], list[Graph]]
    """Its graphs hold their lattices in order, and ``common`` guards a batch. A fault is meant for one excerpt."""

    def __call__(self, excerpt: Excerpt, options: ReadOptions) -> Graph:
        return self.parse([excerpt], options)[0]


class Format(NamedTuple):
    recognises: Callable[[bytes], object]
    """Whether the start of a file looks like this format."""
    parse: Callable[[Excerpt, ReadOptions], Graph]
    cut: Callable[[bytes, int], int | None] = to_the_end
    """Where the excerpt that starts at an offset ends, or None if that is not in sight. May raise ``ValueError``."""
    name: Callable[[Excerpt], str | None] = file_stem
    """The utterance's id, or None for a piece that is no utterance, such as a title."""
    binary: bool = False
    numbered: bool = False
    """Whether its words may be numbers in a symbol table."""
    spelled: re.Pattern[bytes] | None = None
    """For such a format with many utterances to a file: finds a word that is no number."""
    gather: Callable[[Excerpt, bool], Iterator[Excerpt | InputError]] | None = None
    """Instead of ``cut`` and ``name``, where an utterance is no one stretch of bytes: the utterances of a whole file.

    It is told whether the user chose the format. Each excerpt's data is whatever ``parse`` needs.
    """
