"""Where built-ins stand in some tokens. Each takes all that it can, and never a piece of a longer number."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from cnviz.language import main
from cnviz.rules.built_ins import numerals
from cnviz.rules.built_ins.forms import forms, telling
from cnviz.rules.built_ins.numerals import Term
from cnviz.rules.built_ins.values import VALUES

_WORD_IN_FORM = re.compile(r"\(\?P<\w+>|\\d|((?:[^\W\dº]|\\\.|')+)")
_NUMBER = re.compile(rf"-?\d[\d.:/-]*|{numerals.UNREAD}")


class Span(NamedTuple):
    end: int
    value: str
    needs_lead: bool


class Finder:
    def __init__(self, kinds: Collection[str], language: str) -> None:
        self.language, self._main = language, main(language)
        self._forms = {kind: [(re.compile(form.pattern), form) for form in forms(kind, self._main)] for kind in kinds}
        patterns = " ".join(form.pattern for some in self._forms.values() for _, form in some)
        self._telling = set().union(*(telling(kind, self._main) for kind in kinds))
        self._words = {word.replace("\\", "") for word in _WORD_IN_FORM.findall(patterns) if word} | self._telling
        self.spans = lru_cache(maxsize=1 << 12)(self._spans)
        self.sees = lru_cache(maxsize=1 << 14)(self._sees)

    def _sees(self, token: str) -> bool:
        """Whether a token may be part of a built-in, or bear on one beside it."""
        return token in self._words or numerals.is_numeral(token, self._main) or token == "oh"

    def tells(self, token: str) -> bool:
        """Whether a token is non-empty on account of the built-ins."""
        if token in self._telling or numerals.is_cardinal(token, self._main):
            return True
        return "date" in self._forms and numerals.ordinal(token, self._main) is not None

    def _spans(self, run: tuple[str, ...]) -> dict[tuple[str, int], Span]:
        """By kind and start, in tokens that are all seen."""
        terms = list(numerals.terms(run, self._main))
        return {(kind, start): span for kind in self._forms for start, span in self._of_kind(kind, terms)}

    def _of_kind(self, kind: str, terms: list[Term]) -> Iterator[tuple[int, Span]]:
        line = "".join(f"{term.text} " for term in terms)
        offsets = list(accumulate((len(term.text) + 1 for term in terms), initial=0))
        places = {offset: place for place, offset in enumerate(offsets)}
        at = 0
        while at < len(terms):
            tried = (
                (found, form) for pattern, form in self._forms[kind] if (found := pattern.match(line, offsets[at]))
            )
            found, form = max(tried, key=lambda pair: pair[0].end(), default=(None, None))
            if not (found and form):
                at += 1
                continue
            end, said = places[found.end()], {name: text for name, text in found.groupdict().items() if text}
            is_whole = _is_boundary(terms, at) and _is_boundary(terms, end)
            if is_whole and (value := VALUES[kind](said | {"all": found[0]}, self.language)):
                for first in range(at, at + 1 + ("lead" in said)):  # the phrase may have the article itself
                    yield terms[first].start, Span(terms[end - 1].end, value, form.needs_lead)
            at = end


def _is_boundary(terms: list[Term], place: int) -> bool:
    """Whether a value may start or end just before a term: not within a token, nor between two numbers."""
    if place in (0, len(terms)):
        return True
    before, after = terms[place - 1], terms[place]
    return before.end <= after.start and not (_NUMBER.fullmatch(before.text) and _NUMBER.fullmatch(after.text))
