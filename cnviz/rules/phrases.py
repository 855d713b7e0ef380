"""The language of phrases: words, choices, optional parts and letters, braces and dots."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import groupby, product
from math import prod
from typing import NamedTuple

from cnviz import limits
from cnviz.language import spelt
from cnviz.rules.syntax import CONCEPT_NAME, parse
from cnviz.text import bare, quote

DOTS = "..."
"""Lets empty words lie here."""


class Braces(NamedTuple):
    """A part, a concept or a built-in within a phrase."""

    name: str
    bounds: tuple[Decimal, Decimal] | None = None
    """Of a number, or of the length of some digits."""


class Pattern(NamedTuple):
    """One of several sequences of words and further choices. An optional part has the empty sequence among them."""

    options: tuple[tuple[Item, ...], ...]

    def leaves(self) -> Iterator[str | Braces]:
        for option in self.options:
            for item in option:
                yield from item.leaves() if isinstance(item, Pattern) else (item,)

    @property
    def braces(self) -> list[Braces]:
        return [leaf for leaf in self.leaves() if isinstance(leaf, Braces)]


Item = str | Braces | Pattern

_SIGNS = re.compile(r"[()\[\]{}|]")
_BRACES = re.compile(rf"\s*({CONCEPT_NAME})(?:\s+(-?\d+(?:\.\d+)?)(?:\s*\.\.\s*(-?\d+(?:\.\d+)?))?)?\s*")
_GRAMMAR = r"""
    start: sequence ("|" sequence)*
    sequence: (text | braces | "(" start ")" | optional)+
    optional: "[" start "]"
    braces: "{" /[^{}]+/ "}"
    text: /[^\s()\[\]{}|]+/ | /\s+/
"""


class _AsWritten:
    """Spaces are kept, since a bracket that touches letters is inside their word."""

    def text(self, children: list[str]) -> str:
        return str(children[0])

    def braces(self, children: list[str]) -> Braces:
        if not (found := _BRACES.fullmatch(children[0])):
            raise ValueError(f"{quote(children[0])} is not one name, as in {{money}}, {{digits 6}} or {{number 1..12}}")
        name, least, most = found.groups()
        return Braces(name, (Decimal(least), Decimal(most or least)) if least else None)

    def sequence(self, children: list[Item]) -> tuple[Item, ...]:
        return tuple(children)

    def optional(self, children: list[Pattern]) -> Pattern:
        return Pattern((*children[0].options, ()))

    def start(self, children: list[tuple[Item, ...]]) -> Pattern:
        return Pattern(tuple(children))


@lru_cache(maxsize=1 << 15)
def parse_phrase(text: str, language: str = "") -> Pattern:
    """Raises ``ValueError`` with a cause fit for users."""
    if text and not _SIGNS.search(text):  # most are plain words, and a list of values may have 50,000
        return Pattern((_words(text.split(), language),))
    return _in_words(parse(text, _GRAMMAR, _AsWritten), language)


def _words(items: Sequence[Item], language: str) -> tuple[Item, ...]:
    """Lone punctuation among words is none of them, as in ``quelle heure ?``."""
    folded = [spelt(item, language).replace("…", DOTS) if isinstance(item, str) else item for item in items]
    return tuple(item for item in folded if not isinstance(item, str) or item == DOTS or bare(item)) or tuple(folded)


def _in_words(written: Pattern, language: str) -> Pattern:
    options = []
    for option in written.options:
        items: list[Item] = []
        for is_between, run in groupby(option, _is_between_words):
            touching = [item for item in run if not (isinstance(item, str) and item.isspace())]
            if not is_between and len(touching) > 1 and any(isinstance(one, str) and bare(one) for one in touching):
                spellings = dict.fromkeys(_spellings(touching))
                items.append(Pattern(tuple(_words(spelling.split(), language) for spelling in spellings)))
            else:
                items += (_in_words(item, language) if isinstance(item, Pattern) else item for item in touching)
        if option and not items:
            raise ValueError("a word is missing between its brackets or bars")
        options.append(_words(items, language))
    return Pattern(tuple(options))


def _is_between_words(item: Item) -> bool:
    return item.isspace() if isinstance(item, str) else isinstance(item, Braces) or bool(item.braces)


def _spellings(items: Sequence[Item]) -> list[str]:
    """Every way of writing a word with optional letters."""
    ways = [
        [way for option in item.options for way in _spellings(option)] if isinstance(item, Pattern) else [str(item)]
        for item in items
    ]
    if prod(map(len, ways)) > limits.SPELLINGS:
        raise ValueError(f"one word has over {limits.SPELLINGS:,} spellings; put spaces between words")
    return list(map("".join, product(*ways)))
