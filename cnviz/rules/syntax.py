"""The three small languages of a rule file: phrases, conditions and interpretations."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from cnviz import limits
from cnviz.rules.conditions import Condition, combine
from cnviz.text import bare, fold, quote


class Pattern(NamedTuple):
    """One of several sequences of words and further choices. An optional part has the empty sequence among them."""

    options: tuple[tuple[str | Pattern, ...], ...]


class Placeholder(NamedTuple):
    name: str
    """What stands between the braces."""


class Pick(NamedTuple):
    """What a placeholder takes: the ``first`` or the ``last`` of a concept's values, or ``all`` of them."""

    concept: str
    which: str = "first"


class Call(NamedTuple):
    """Bracketed arguments, each a sequence of text, slots and further calls."""

    arguments: tuple[Term, ...]


Term = tuple[str | Placeholder | Call, ...]

CONCEPT_NAME = r"[^\s(){}\[\],|=]+"
KEYWORDS = ("and", "or", "not")

_PHRASE_SIGNS = re.compile(r"[()\[\]|]")
_PHRASE = r"""
    start: sequence ("|" sequence)*
    sequence: _item+
    _item: word | "(" start ")" | optional
    optional: "[" start "]"
    word: /[^\s()\[\]|]+/
    %ignore /\s+/
"""
_CONDITION = rf"""
    ?start: both (_OR both)* -> either
    both: operand (_AND operand)*
    operand: NOT* (concept | "(" start ")")
    concept: NAME ("=" NAME+)?
    NAME: /{CONCEPT_NAME}/
    _OR.2: /or(?![^\s()])/i
    _AND.2: /and(?![^\s()])/i
    NOT.2: /not(?![^\s()])/i
    %ignore /\s+/
"""
_TERM = r"""
    start: (text | slot | call)*
    call: "(" start ("," start)* ")"
    slot: "{" /[^(){},]+/ "}"
    text: /[^(){},]+/
"""
_TERMS = _TERM.replace("start", "term") + 'start: term ("," term)*'


class _Phrase:
    def word(self, parts: list[str]) -> str:
        return fold(str(parts[0]))

    def sequence(self, parts: list[str | Pattern]) -> tuple[str | Pattern, ...]:
        """Lone punctuation among words is none of them, as in ``quelle heure ?``."""
        return tuple(part for part in parts if not isinstance(part, str) or bare(part)) or tuple(parts)

    def optional(self, parts: list[Pattern]) -> Pattern:
        return Pattern((*parts[0].options, ()))

    def start(self, parts: list[tuple[str | Pattern, ...]]) -> Pattern:
        return Pattern(tuple(parts))


class _Condition:
    def concept(self, parts: list[str]) -> Condition:
        concept, *value = map(str, parts)
        return Condition(True, frozenset([f"{concept}={' '.join(value)}" if value else concept]))

    def operand(self, parts: list[Condition]) -> Condition:
        return parts[-1] if len(parts) % 2 else parts[-1].negated()

    def both(self, parts: list[Condition]) -> Condition:
        return combine(True, parts) if len(parts) > 1 else parts[0]

    def either(self, parts: list[Condition]) -> Condition:
        return combine(False, parts) if len(parts) > 1 else parts[0]


class _Term:
    def text(self, parts: list[str]) -> str:
        return str(parts[0])

    def slot(self, parts: list[str]) -> Placeholder:
        return Placeholder(parts[0].strip())

    def term(self, parts: list[str | Placeholder | Call]) -> Term:
        return tuple(parts)

    def call(self, parts: list[Term]) -> Call:
        return Call(tuple(parts))

    start = call


@cache
def _parser(grammar: str, transformer: type) -> Any:
    from lark import Lark

    return Lark(grammar, parser="lalr", transformer=transformer())


def _parse(text: str, grammar: str, transformer: type) -> Any:
    from lark import UnexpectedInput

    depths = accumulate(1 if bracket in "([" else -1 for bracket in re.findall(r"[()\[\]]", text))
    if max(depths, default=0) > limits.RULE_DEPTH:
        raise ValueError(f"its brackets nest deeper than the limit of {limits.RULE_DEPTH}")
    try:
        return _parser(grammar, transformer).parse(text)
    except UnexpectedInput as error:
        if getattr(getattr(error, "token", None), "type", None) == "$END":
            raise ValueError("it ends too early; is a bracket left open, or a word missing?") from None
        raise ValueError(f"{quote(text[error.pos_in_stream :], 20)} is not expected there") from None


@lru_cache(maxsize=1 << 15)
def parse_phrase(text: str) -> Pattern:
    """Raises ``ValueError`` with a cause fit for users, as the other two parsers do."""
    if text and not _PHRASE_SIGNS.search(text):  # most are plain words, and a list of values may have 50,000
        return Pattern((_Phrase().sequence(list(map(fold, text.split()))),))
    return _parse(text, _PHRASE, _Phrase)


@lru_cache(maxsize=1 << 15)
def parse_condition(text: str) -> Condition:
    return _parse(text, _CONDITION, _Condition)


@lru_cache(maxsize=1 << 15)
def parse_interpretation(text: str) -> Call:
    """The whole text is read as one list of arguments, without its brackets."""
    return _parse(text, _TERMS, _Term)
