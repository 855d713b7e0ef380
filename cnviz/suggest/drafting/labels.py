"""What the references' meanings are made of: heads, and the arguments that become concepts."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from cnviz.rules.built_ins import KINDS
from cnviz.rules.interpretation import canonical, interpreted, named
from cnviz.rules.model import PROMPT
from cnviz.rules.syntax import KEYWORDS, parse_interpretation
from cnviz.rules.templates import placeholders
from cnviz.text import fold

Label = tuple[str, str | None]
"""A concept, and its value if it has values."""
_SELDOM = 0.1


class Argument(NamedTuple):
    concept: str
    name: str
    """Empty for one that stands alone, as ``Thanks`` does in ``Turn(Thanks, food=thai)``."""


class Parsed(NamedTuple):
    head: str | None
    """None for a rejection."""
    labels: frozenset[Label]


class Names:
    """Gives each concept a name of its own."""

    def __init__(self) -> None:
        self._taken = {*KEYWORDS, PROMPT}

    def new(self, wish: str) -> str:
        stem = "".join(piece[0].upper() + piece[1:] for piece in re.findall(r"[^\W_]+", wish)) or "Sign"
        name, number = stem, 1
        while fold(name) in self._taken or name in KINDS:
            number += 1
            name = f"{stem}{number}"
        self._taken.add(fold(name))
        return name


def can_be_given(interpretation: str | None) -> bool:
    """Whether a rule's ``then`` could spell it."""
    try:
        return not any(placeholders(parse_interpretation(interpretation or "")))
    except ValueError:
        return False


def words_of(name: str) -> list[str]:
    """
    >>> words_of("AskPhone"), words_of("iot_hue_lightoff()")
    (['ask', 'phone'], ['iot', 'hue', 'lightoff'])
    """
    return re.findall(r"[^\W_]+(?:'\w+)?", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


class Scheme:
    """The heads and arguments of some meanings. Each is spelt as it first was."""

    def __init__(self, interpretations: Sequence[str | None]) -> None:
        self.names = Names()
        self.arguments: defaultdict[str, dict[Argument, list[float]]] = defaultdict(dict)
        """By head, with where each stood among the others, from 0 to 1."""
        self.several: set[str] = set()
        """The concepts that take values such as ``a+b``."""
        self._known: dict[str | None, Argument] = {}
        self._spelt: dict[tuple[str, str | None], str] = {}
        self._after: defaultdict[str, list[tuple[Argument, Argument]]] = defaultdict(list)
        self._bare: dict[str, str] = {}
        distinct = {text: self._parse(text) for text in dict.fromkeys(interpretations)}
        self.parsed = [distinct[text] for text in interpretations]
        self.values: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
        for one in self.parsed:
            for concept, value in sorted(one.labels, key=str):
                self.values[concept][value] += 1
        self.main = {concept for concept, values in self.values.items() if len(values) > 1}
        """The concepts that have a choice of values."""
        beside = Counter(
            concept for one in self.parsed if self.has_main(one.labels) for concept in {name for name, _ in one.labels}
        )
        self.apart = {name for name, values in self.values.items() if beside[name] < _SELDOM * values.total()}
        """Those that are seldom meant together with one of them."""

    def has_main(self, labels: Iterable[Label]) -> bool:
        return any(concept in self.main for concept, _ in labels)

    def _parse(self, text: str | None) -> Parsed:
        if not text:
            return Parsed(None, frozenset())
        meaning = interpreted(text)
        is_plain = canonical(f"{meaning.head}({', '.join(meaning.arguments)})") == meaning.key
        head = self._spelling("", meaning.head if is_plain and meaning.head else text)
        labels: set[Label] = set()
        order = []
        for place, written in enumerate(meaning.arguments if is_plain and meaning.head else ()):
            name, value = named(written)
            if (key := canonical(f"{name}=" if name else value)) not in self._known:
                self._known[key] = Argument(self.names.new(name or value), name)
            concept = (argument := self._known[key]).concept
            values = value.split("+") if name and "" not in value.split("+") else [value]
            self.several |= {concept} if len(values) > 1 else set()
            is_own_name = not name and canonical(concept) == key
            labels |= {(concept, None if is_own_name else self._spelling(concept, one.strip())) for one in values}
            self.arguments[head].setdefault(argument, []).append(place / max(len(meaning.arguments) - 1, 1))
            order += [] if name else [argument]
        self._after[head] += pairwise(order)
        if not labels:
            self._bare.setdefault(head, text)
        return Parsed(head, frozenset(labels))

    def _spelling(self, concept: str, text: str) -> str:
        return self._spelt.setdefault((concept, canonical(text)), text)

    def concepts(self, head: str | None) -> set[str]:
        return {argument.concept for argument in self.arguments.get(head or "", ())}

    def then(self, head: str, concepts: set[str]) -> str:
        """A rule's ``then``, with those of the head's arguments that are among the concepts."""
        own = [one for one in self.arguments.get(head, ()) if one.concept in concepts]
        own.sort(key=lambda one: fmean(self.arguments[head][one]))
        order = TopologicalSorter({one: () for one in own if not one.name})
        for earlier, later in self._after[head]:
            if earlier != later:
                order.add(later, earlier)
        with suppress(CycleError):  # the references disagree, so no order is right for all
            own = [one for one in order.static_order() if one in own] + [one for one in own if one.name]
        written = (
            f"{name}{'=' * bool(name)}{{{concept}{':all' * (concept in self.several)}}}" for concept, name in own
        )
        return f"{head}({', '.join(written)})" if own else self._bare.get(head, head)
