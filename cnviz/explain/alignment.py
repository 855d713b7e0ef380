"""Word sequences lined up against one of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rapidfuzz.distance import Levenshtein

from cnviz.language import tokens
from cnviz.text import fold

Pair = tuple[int | None, int | None]
Parted = Sequence[Sequence[str]]
"""A sentence, as the tokens of each word."""


def align(base: Sequence[str], other: Sequence[str]) -> list[Pair]:
    """Pairs of positions, with None for a gap, that need the fewest edits. Words compare as rules compare them."""
    return _pairs(list(map(fold, base)), list(map(fold, other)))


def _pairs(base: Sequence[str], other: Sequence[str]) -> list[Pair]:
    edits = Levenshtein.opcodes(base, other)
    return [
        pair
        for edit in edits
        for pair in zip_longest(range(edit.src_start, edit.src_end), range(edit.dest_start, edit.dest_end))
    ]


def errors(reference: Sequence[str], hypothesis: Sequence[str]) -> int:
    """Substitutions, deletions and insertions between tokens."""
    return Levenshtein.distance(reference, hypothesis)


def edits(reference: Sequence[str], hypothesis: Sequence[str]) -> list[tuple[str | None, str | None]]:
    """The two tokens of each of the ``errors``, with None for a gap."""
    return [
        (
            None if edit.tag == "insert" else reference[edit.src_pos],
            None if edit.tag == "delete" else hypothesis[edit.dest_pos],
        )
        for edit in Levenshtein.editops(reference, hypothesis)
    ]


def parted(words: Sequence[str], language: str) -> Parted:
    return [tokens(word, language) for word in words]


def _steps(base: Parted, other: Parted) -> Iterator[tuple[Pair, bool]]:
    """For each pair of aligned tokens: the positions of their words, and whether they are equal."""
    ours, theirs = ([token for word in side for token in word] for side in (base, other))
    our_word, their_word = ([at for at, word in enumerate(side) for _ in word] for side in (base, other))
    for i, j in _pairs(ours, theirs):
        words = None if i is None else our_word[i], None if j is None else their_word[j]
        yield words, i is not None and j is not None and ours[i] == theirs[j]


def mismatched(base: Parted, other: Parted) -> tuple[set[int], set[int]]:
    """The words of each side that have an error in a token, or between two of their tokens."""
    steps = list(_steps(base, other))
    wrong: tuple[set[int], set[int]] = set(), set()
    for side, found in enumerate(wrong):
        current, is_broken = None, False
        for words, is_equal in steps:
            if (at := words[side]) is None:
                is_broken = True
                continue
            if not is_equal or (is_broken and at == current):
                found.add(at)
            current, is_broken = at, False
    return wrong


def _word_pairs(base: Parted, other: Parted) -> Iterator[Pair]:
    """As ``align``. Each word stands where its first token does."""
    ours = theirs = -1
    for (i, j), _ in _steps(base, other):
        pair = None if i == ours else i, None if j == theirs else j
        ours, theirs = ours if i is None else i, theirs if j is None else j
        if pair != (None, None):
            yield pair


def side_by_side(rows: Sequence[Sequence[str]], language: str = "") -> list[list[int | None]]:
    """For each row, the position of its word in each column. Every row is aligned with the first."""
    cells: list[dict[tuple[int, int], int]] = []
    for row in rows:
        placed, after, extra = {}, -1, 0
        for base, own in _word_pairs(parted(rows[0], language), parted(row, language)):
            after, extra = (after, extra + 1) if base is None else (base, 0)
            if own is not None:
                placed[after, extra] = own
        cells.append(placed)
    columns = sorted({column for placed in cells for column in placed})
    return [[placed.get(column) for column in columns] for placed in cells]
