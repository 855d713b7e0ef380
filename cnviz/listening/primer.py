"""The text that Whisper reads before it listens, so that it expects the rules' words and spells numbers out."""

from __future__ import annotations

import difflib
import heapq
from collections.abc import Callable, Sequence

from cnviz.language import main
from cnviz.rules.model import Rules
from cnviz.rules.phrases import DOTS, Braces, Item, Pattern

PRIMER_TOKENS = 200
"""Whisper's decoder holds 448 tokens, of which half are for what it hears."""

_DIGITS = {
    "da": "otte tre nul seks ni",
    "de": "acht drei null sechs neun",
    "en": "eight three zero six nine",
    "es": "ocho tres cero seis nueve",
    "fr": "huit trois zéro six neuf",
    "it": "otto tre zero sei nove",
    "nl": "acht drie nul zes negen",
    "pt": "oito três zero seis nove",
}
_EXAMPLES = {
    "en": {
        "number": "two thousand three hundred and eighty six",
        "money": "one thousand four hundred and twenty seven pounds ninety",
        "date": "october twenty third nineteen eighty four",
        "time": "eleven forty five",
    },
    "fr": {
        "number": "trois cent quatre-vingt-six",
        "money": "mille quatre cent vingt-sept euros dix",
        "date": "vingt-trois octobre deux mille quatre",
        "time": "onze heures quarante-cinq",
    },
}
"""They show how to spell. Where there is none, some digits do."""


class Primer:
    def __init__(self, rules: Rules, encode: Callable[[str], list[int]]) -> None:
        self._matcher = rules.matcher
        named = [phrase for group in self._matcher.named.values() for phrase in group.phrases]
        wordings = [(phrase, words) for phrase in (*rules.phrases, *named) for words in self._wordings(phrase.pattern)]
        self._expected = {words for phrase, words in wordings if phrase.concept in rules.expected}
        self._phrases = _cover([words for _, words in wordings])
        self._tokens = [encode(" " + " ".join(words)) for words in self._phrases]
        self.all_fit = sum(map(len, self._tokens)) <= PRIMER_TOKENS

    def tokens(self, heard: Sequence[str] = ()) -> list[int]:
        """The phrases. Where not all fit, those that are expected or spelt like some words of a first pass."""
        near: dict[str, float] = {}
        for word in set(heard):
            for match in difflib.get_close_matches(word, self._matcher.words, n=8, cutoff=0.5):
                near[match] = max(near.get(match, 0), difflib.SequenceMatcher(None, word, match).ratio())
        likeness = [
            sum(near.get(word, 0) for word in words) / (len(words) + 0.5) + (words in self._expected) / 2
            for words in self._phrases
        ]
        primer: list[int] = []
        for number in sorted(range(len(self._phrases)), key=lambda number: -likeness[number]):
            if len(primer) + len(self._tokens[number]) <= PRIMER_TOKENS:
                primer += self._tokens[number]
        return primer

    def _wordings(self, item: Item) -> list[tuple[str, ...]]:
        """Ways to say a phrase that between them use each of its words. There are no more of them than it has words."""
        if isinstance(item, Braces):
            return [self._example(item)]
        if not isinstance(item, Pattern):
            return [() if item == DOTS else (item,)]
        wordings = []
        for option in filter(None, item.options):
            parts = [self._wordings(one) or [()] for one in option]
            for turn in range(max(map(len, parts))):
                wordings.append(tuple(word for part in parts for word in part[turn % len(part)]))
        return wordings

    def _example(self, braces: Braces) -> tuple[str, ...]:
        if group := self._matcher.named.get(braces.name):
            return next(iter(self._wordings(group.phrases[0].pattern)), ())
        language = main(self._matcher.language)
        return tuple(_EXAMPLES.get(language, {}).get(braces.name, _DIGITS.get(language, "")).split())


def _cover(wordings: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Few wordings that hold every word, in the file's order: the greedy choice, with gains counted lazily."""
    waiting = sorted((-len(set(words)), len(words), number) for number, words in enumerate(wordings))
    covered: set[str] = set()
    chosen = []
    while waiting:
        promised, size, number = heapq.heappop(waiting)
        gain = len(set(wordings[number]) - covered)
        if gain == -promised:
            chosen.append(number)
            covered.update(wordings[number])
        elif gain:
            heapq.heappush(waiting, (-gain, size, number))
    return [wordings[number] for number in sorted(chosen)]
