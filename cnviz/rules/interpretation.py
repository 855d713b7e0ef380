"""An interpretation as a value: its head, its arguments and its elements, and when two are the same.

``Turn(Thanks, food=thai)`` has three elements: ``Turn``, ``Thanks`` and ``food=thai``, whose concept is ``food``.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

from cnviz.rules.syntax import Call, Pieces, Placeholder, parse_interpretation
from cnviz.text import fold

SEVERAL = re.compile(r"(?<![^=])[^=+()]+(?:\+[^=+()]+)+$")
"""A value of the form ``a+b``."""
_NAMED = re.compile(r"[^(]*=")
_NO_ARGUMENTS = Call(((),))


class Element(NamedTuple):
    text: str
    start: int
    key: str
    """A spelling that equal elements share."""
    is_head: bool
    """Whether arguments follow it."""

    @property
    def concept(self) -> str:
        """As ``key`` spells it."""
        return self.key.partition("=")[0]

    @property
    def value(self) -> str:
        return self.key.partition("=")[2]

    @property
    def is_named(self) -> bool:
        return "=" in self.key


@dataclass(frozen=True)
class Interpretation:
    """Get one from ``interpreted``."""

    text: str

    @cached_property
    def _call(self) -> Call:
        """Text whose brackets do not pair is one element."""
        try:
            return parse_interpretation(self.text)
        except ValueError:
            return Call(((self.text,),))

    @cached_property
    def key(self) -> str | None:
        """See ``canonical``."""
        return _canonical(self._call) or None

    @cached_property
    def elements(self) -> tuple[Element, ...]:
        found, at = [], 0
        for text, is_head in _pieces(self._call):
            at = self.text.find(text, at)
            found.append(Element(text, at, canonical(text) or "", is_head))
            at += len(text)
        return tuple(found)

    @property
    def head(self) -> str:
        """What stands before the first bracket."""
        first = self._call.arguments[0]
        return _written(first[: next((n for n, one in enumerate(first) if isinstance(one, Call)), None)]).strip()

    @property
    def arguments(self) -> list[str]:
        """Those in the head's brackets, as they are written."""
        call = next((one for one in self._call.arguments[0] if isinstance(one, Call)), _NO_ARGUMENTS)
        return list(filter(None, (_written(argument).strip() for argument in call.arguments)))


@lru_cache(maxsize=1 << 11)
def interpreted(text: str | None) -> Interpretation:
    """
    >>> order = interpreted("Order(size = small, Extra(milk, sugar))")
    >>> order.head, order.arguments
    ('Order', ['size = small', 'Extra(milk, sugar)'])
    """
    return Interpretation(text or "")


@lru_cache(maxsize=1 << 14)
def canonical(interpretation: str | None) -> str | None:
    """A spelling shared by equal interpretations: no spaces, case or empty brackets, ``name=value`` and ``a+b`` sorted.

    >>> canonical("Order(size=small, drink=tea)") == canonical("Order( drink = tea,size=small )")
    True
    """
    return interpreted(interpretation).key


def named(argument: str) -> tuple[str, str]:
    """An argument's name, which may be empty, and its value."""
    name, _, value = argument.partition("=")
    return (name.strip(), value.strip()) if _NAMED.match(argument) else ("", argument)


def elements(interpretation: str | None) -> tuple[Element, ...]:
    return interpreted(interpretation).elements


@lru_cache(maxsize=1 << 14)
def differing(one: str | None, other: str | None) -> tuple[Element, ...]:
    """The elements of one that the other lacks or, if they have the same elements, has in another place."""
    if canonical(one) == canonical(other):
        return ()
    ours, theirs = elements(one), elements(other)
    left = Counter(element.key for element in theirs)
    if left == Counter(element.key for element in ours):
        pairs = zip(*([element for element in side if not element.is_named] for side in (ours, theirs)), strict=True)
        return tuple(element for element, rival in pairs if element.key != rival.key) or ours
    lacking = []
    for element in ours:
        left[element.key] -= 1
        if left[element.key] < 0:
            lacking.append(element)
    return tuple(lacking)


def _written(argument: Pieces) -> str:
    return "".join(
        one
        if isinstance(one, str)
        else f"{{{one.name}}}"
        if isinstance(one, Placeholder)
        else f"({','.join(map(_written, one.arguments))})"
        for one in argument
    )


def _pieces(call: Call) -> Iterator[tuple[str, bool]]:
    """The text of each element, and whether arguments follow it."""
    for argument in call.arguments:
        runs = [tuple(run) for _, run in groupby(argument, lambda one: isinstance(one, Call))]
        for place, run in enumerate(runs, 1):
            if not isinstance(run[0], Call) and (text := _written(run).strip()):
                yield text, place < len(runs)
            for one in run:
                if isinstance(one, Call):
                    yield from _pieces(one)


def _canonical(call: Call) -> str:
    arguments = []
    for argument in call.arguments:
        spelt = ""
        for one in argument:
            if not isinstance(one, Call):
                spelt += fold("".join(one.split())) if isinstance(one, str) else _written((one,))
            elif (inner := _canonical(one)) or not spelt:
                spelt += f"({inner})"
        arguments.append(SEVERAL.sub(lambda found: "+".join(sorted(found[0].split("+"))), spelt))
    last = sorted(argument for argument in arguments if _NAMED.match(argument))
    return ",".join([argument for argument in arguments if not _NAMED.match(argument)] + last)
