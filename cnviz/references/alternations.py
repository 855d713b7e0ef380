"""A transcript with optional words and alternatives, as sclite writes them: ``(uh) { ok / all right / @ }``."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, product
from typing import NamedTuple

import numpy as np

Words = tuple[str, ...]
_LEFT_OUT = "\0"
"""Goes before an optional word that was not heard. It is no error, but counts among the reference's words."""
_FEW, _SHORT = 64, 200
"""Up to so many wordings, of up to so many words, are all tried."""
_WIDEST, _DEEPEST = 1000, 20
"""Limits on one pair of braces: its wordings, and the braces nested in it."""


class Alternations(NamedTuple):
    stretches: tuple[tuple[Words, ...], ...]
    """Each has its alternatives. Fixed words are a stretch with one."""

    @property
    def are_open(self) -> bool:
        """Whether there is any alternation."""
        return any(len(stretch) > 1 for stretch in self.stretches)

    @property
    def first(self) -> Words:
        """With each optional word, and the first of any alternatives."""
        return _joined(stretch[0] for stretch in self.stretches)

    @property
    def vocabulary(self) -> list[str]:
        return list(_joined(chain(*self.stretches)))

    @property
    def longest(self) -> int:
        return sum(max(map(len, stretch)) for stretch in self.stretches)

    @property
    def written(self) -> str:
        """For ``parse``, with every alternation between braces."""
        return " ".join(map(_written, self.stretches))

    def scored(self, spoken: Callable[[Words], list[str]]) -> Alternations:
        """With only the words that ``spoken`` keeps, as it spells them."""

        def kept(words: Words) -> Words:
            marks = (_LEFT_OUT if word.startswith(_LEFT_OUT) else "" for word in words)
            return tuple(
                mark + new
                for mark, word in zip(marks, words, strict=True)
                for new in spoken((word.removeprefix(mark),))
            )

        return Alternations(tuple(tuple(dict.fromkeys(map(kept, stretch))) for stretch in self.stretches))

    def wordings(self, *heard: Sequence[str]) -> list[Words]:
        """All of them, if they are few and short. Else the first, and the closest to each of ``heard``."""
        if self.longest <= _SHORT and math.prod(map(len, self.stretches)) <= _FEW:
            found = [_joined(picks) for picks in product(*self.stretches)]
        else:
            found = [self.first, *(self.closest(words)[0] for words in heard)]
        return list(dict.fromkeys(found))

    def closest(self, heard: Sequence[str]) -> tuple[Words, int]:
        """The wording with the fewest errors, and the reference words that it counts for.

        Of equals, it is the one that sclite prefers: a substitution weighs 4, and an insertion or a deletion 3.
        """
        numbers = {word: number for number, word in enumerate(heard)}
        codes, places = np.array([numbers[word] for word in heard], np.int64), np.arange(len(heard) + 1)
        # A cell is one integer: errors, then sclite's weight, then the place in ``heard`` where its stretch began.
        unit = len(places)
        error = 5 * (self.longest + unit) * unit
        gap, substitution = error + 3 * unit, error + 4 * unit

        def through(row: np.ndarray, words: Words) -> np.ndarray:
            for word in words:
                if word.startswith(_LEFT_OUT):
                    row = row + 2 * unit
                    continue
                paired = row[:-1] + np.where(codes == numbers.get(word, -1), 0, substitution)
                row = row + gap
                np.minimum(row[1:], paired, out=row[1:])
                row = np.minimum.accumulate(row - gap * places) + gap * places
            return row

        row, trail = gap * places, []
        for stretch in self.stretches:
            rows = np.array([through(row + places, words) for words in stretch])
            row, began = np.divmod(rows.min(axis=0), unit)
            row *= unit
            trail.append((rows.argmin(axis=0).astype(np.int16), began.astype(np.int32)))
        picks, place = [], len(heard)
        for stretch, (pick, began) in zip(reversed(self.stretches), reversed(trail), strict=True):
            picks.append(stretch[pick[place]])
            place = began[place]
        return _joined(reversed(picks)), sum(map(len, picks))


def _joined(picks: Iterable[Words]) -> Words:
    return tuple(word for word in chain(*picks) if not word.startswith(_LEFT_OUT))


def _written(stretch: tuple[Words, ...]) -> str:
    texts = [" ".join(f"({word[1:]})" if word.startswith(_LEFT_OUT) else word for word in words) for words in stretch]
    if len(stretch) == 1:
        return texts[0]
    is_optional = stretch[1:] == ((_LEFT_OUT + texts[0],),)
    return f"{{ {' / '.join(text or '@' for text in texts[is_optional:])} }}"


def parse(text: str, parentheses: bool = True) -> Alternations:
    """Without ``parentheses``, only those between braces mark an optional word. Raises ``ValueError``."""
    stretches: list[tuple[Words, ...]] = []
    for fixed, run in groupby(_stretches(iter(re.split(r"([{}])", text)), parentheses), lambda one: len(one) == 1):
        found = list(run)
        stretches += [(tuple(chain(*(one[0] for one in found))),)] if fixed else found
    return Alternations(tuple(stretches))


def _stretches(pieces: Iterator[str], parentheses: bool) -> Iterator[tuple[Words, ...]]:
    for piece in pieces:
        if piece == "}":
            raise ValueError("a } has no { before it")
        yield from [_braces(pieces, 1)] if piece == "{" else (_word(word, parentheses) for word in piece.split())


def _braces(pieces: Iterator[str], depth: int) -> tuple[Words, ...]:
    """The wordings up to the closing brace."""
    if depth > _DEEPEST:
        raise ValueError(f"braces nest deeper than the limit of {_DEEPEST}")
    done: list[Words] = []
    current: list[Words] = [()]
    for piece in pieces:
        if piece == "}":
            return tuple(dict.fromkeys(done + current))
        for item in re.findall(r"/|[^\s/]+", piece):
            if item == "/":
                done, current = done + current, [()]
                continue
            endings = _braces(pieces, depth + 1) if item == "{" else _word(item, True)
            if len(done) + len(current) * len(endings) > _WIDEST or len(current[0]) > _WIDEST:
                raise ValueError(f"one pair of braces is over the limit of {_WIDEST:,} wordings or words")
            current = [words + ending for words in current for ending in endings]
    raise ValueError("a { is not closed")


def _word(word: str, parentheses: bool) -> tuple[Words, ...]:
    if parentheses and (optional := re.fullmatch(r"\((.+)\)", word)):
        return (optional[1],), (_LEFT_OUT + optional[1],)
    return ((),) if word == "@" else ((word,),)
