"""A rule's ``say``: an interpretation in plain words."""

from __future__ import annotations

import re
from collections.abc import Mapping

from cnviz.rules.function_words import FUNCTION_WORDS

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_AMOUNT = re.compile(r"-?[\d.]+")
_OPTIONAL = re.compile(r"\[([^\[\]]*)\]")


def placeholders_said(say: str) -> set[str]:
    """Raises ``ValueError`` for a bracket that is not closed."""
    if re.search(r"[\[\]{}]", _PLACEHOLDER.sub("", _OPTIONAL.sub(r"\1", say))):
        raise ValueError("each { or [ needs its } or ], and one cannot stand inside another of its kind")
    return {name.strip() for name in _PLACEHOLDER.findall(say)}


def in_words(say: str, values: Mapping[str, str]) -> str:
    """An absent concept says nothing, and takes with it the square brackets that it stands in.

    >>> in_words("one {Size} {Drink} [with {Milk}], please", {"Drink": "iced_tea"})
    'one iced tea, please'
    """
    kept = _OPTIONAL.sub(lambda part: part[1] if placeholders_said(part[1]) <= values.keys() else "", say)
    filled = _PLACEHOLDER.sub(lambda name: values.get(name[1].strip(), "").replace("_", " "), kept)
    return re.sub(r"[ ,]*,", ",", " ".join(filled.split())).strip(", ")


def one_or_other(say: str, name: str, one: Mapping[str, str], other: Mapping[str, str]) -> str:
    """Two values of one placeholder, with only the words that belong to it.

    >>> one_or_other("move {Sum} pounds [to {To}]", "Sum", {"Sum": "15"}, {"Sum": "50"})
    '15 pounds, or 50'
    >>> one_or_other("move £{Sum} [to {To}]", "To", {"To": "savings"}, {"To": "current"})
    'to savings, or to current'
    """
    for part in _OPTIONAL.findall(say):
        if placeholders_said(part) == {name}:
            return f"{in_words(part, one)}, or {in_words(part, other)}"
    own = re.search(rf"([^\s\[\]{{}}]*\{{\s*{re.escape(name)}\s*\}}[^\s\[\]{{}},]*)(?: ([^\W\d]+)\b)?", say)
    word, after = own.groups("") if own else (f"{{{name}}}", "")
    unit = after if _AMOUNT.fullmatch(one[name]) and after.lower() not in FUNCTION_WORDS else ""
    return f"{in_words(f'{word} {unit}', one)}, or {in_words(word, other)}"
