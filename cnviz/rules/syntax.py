"""Two of the small languages of a rule file: conditions and interpretations."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from cnviz import limits
from cnviz.rules.conditions import Condition, combine
from cnviz.text import quote


class Placeholder(NamedTuple):
    name: str
    """What stands between the braces."""


class Pick(NamedTuple):
    """What a placeholder takes: the ``first`` or the ``last`` of a concept's values, or ``all`` of them."""

    concept: str
    which: str = "first"


class Call(NamedTuple):
    """Bracketed arguments, each a sequence of text, slots and further calls."""

    arguments: tuple[Pieces, ...]


Pieces = tuple[str | Placeholder | Call, ...]

CONCEPT_NAME = r"[^\s(){}\[\],|=]+"
KEYWORDS = ("and", "or", "not")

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
_TERM_PIECES = re.compile(r"\{[^(){},]+\}|[^(){},]+|.")
_TOO_DEEP = f"its brackets nest deeper than the limit of {limits.RULE_DEPTH}"
_ENDS_EARLY = "it ends too early; is a bracket left open, or a word missing?"


class _Condition:
    def concept(self, children: list[str]) -> Condition:
        concept, *value = map(str, children)
        return Condition(True, frozenset([f"{concept}={' '.join(value)}" if value else concept]))

    def operand(self, children: list[Condition]) -> Condition:
        return children[-1] if len(children) % 2 else children[-1].negated()

    def both(self, children: list[Condition]) -> Condition:
        return combine(True, children) if len(children) > 1 else children[0]

    def either(self, children: list[Condition]) -> Condition:
        return combine(False, children) if len(children) > 1 else children[0]


@cache
def _parser(grammar: str, transformer: type) -> Any:
    from lark import Lark

    return Lark(grammar, parser="lalr", transformer=transformer())


def parse(text: str, grammar: str, transformer: type) -> Any:
    """Raises ``ValueError`` with a cause fit for users, as each parser of a rule file does."""
    from lark import UnexpectedInput

    depths = accumulate(1 if bracket in "([" else -1 for bracket in re.findall(r"[()\[\]]", text))
    if max(depths, default=0) > limits.RULE_DEPTH:
        raise ValueError(_TOO_DEEP)
    try:
        return _parser(grammar, transformer).parse(text)
    except UnexpectedInput as error:
        if getattr(getattr(error, "token", None), "type", None) == "$END":
            raise ValueError(_ENDS_EARLY) from None
        raise ValueError(f"{quote(text[error.pos_in_stream :], 20)} is not expected there") from None


@lru_cache(maxsize=1 << 15)
def parse_condition(text: str) -> Condition:
    return parse(text, _CONDITION, _Condition)


@lru_cache(maxsize=1 << 12)
def parse_interpretation(text: str) -> Call:
    """The whole text is read as one list of arguments, without its brackets.

    A noisy number gives thousands to compare, which is too many for the grammar library.
    """
    open_calls: list[list[list[str | Placeholder | Call]]] = [[[]]]
    for piece in _TERM_PIECES.finditer(text):
        sign = piece[0]
        if sign == "(":
            if len(open_calls) > limits.RULE_DEPTH:
                raise ValueError(_TOO_DEEP)
            open_calls.append([[]])
        elif sign == ",":
            open_calls[-1].append([])
        elif sign == ")" and len(open_calls) > 1:
            closed = Call(tuple(map(tuple, open_calls.pop())))
            open_calls[-1][-1].append(closed)
        elif sign in (")", "{", "}"):
            is_open = sign == "{" and "}" not in text[piece.end() :]
            raise ValueError(_ENDS_EARLY if is_open else f"{quote(text[piece.start() :], 20)} is not expected there")
        else:
            open_calls[-1][-1].append(Placeholder(sign[1:-1].strip()) if sign[0] == "{" else sign)
    if len(open_calls) > 1:
        raise ValueError(_ENDS_EARLY)
    return Call(tuple(map(tuple, open_calls[0])))
