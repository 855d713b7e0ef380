"""The interpretations of a row of independent choices between words, and how probable each is.

Readings that the rules cannot tell apart so far are carried forward together, so the sum is exact without listing
them. Only where very many can be told apart are the least likely sampled, with a fixed seed.
"""

from __future__ import annotations

import math
import random
from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple
from weakref import WeakKeyDictionary

from cnviz import waiting
from cnviz.rules.interpretation import canonical
from cnviz.rules.matcher import GAP
from cnviz.rules.model import Meaning, Rules

_EXACT = 2000
"""Groups of readings that are followed exactly."""
_SAMPLES = 40_000
"""Past that, a group counts in steps of one over this, which puts an error of 0.01 at four standard deviations."""
_WORK, _FEWEST_SAMPLES = 40_000, 200
"""Once so many steps are taken, each from a group by a word, the rest of the row gets only as many again."""
_REMEMBERED = 20_000
"""Steps from a group by a word that are kept between sentences."""

Posteriors = Mapping[tuple[str, ...], float]
"""The probability of each choice in a class, as the matcher sees it. Nothing at all is the empty choice."""


class Alternative(NamedTuple):
    interpretation: str | None
    """None for readings that are rejected."""
    probability: float
    wording: str | None


class Alternatives(NamedTuple):
    meanings: dict[Meaning, float]
    """The probability of each set of concepts, with what it means."""
    margin: float = 0.0
    """0 where the figures are exact; else the half-width of a 95% interval round any of them, at worst."""
    steps: int = 0
    """The work that they took."""

    @property
    def ranked(self) -> list[Alternative]:
        """Likeliest first. Each is spelt and worded as its likeliest set of concepts gives it."""
        groups: dict[str | None, list[Meaning]] = {}
        for meaning in sorted(self.meanings, key=self.meanings.__getitem__, reverse=True):
            groups.setdefault(canonical(meaning.interpretation), []).append(meaning)
        found = (
            Alternative(group[0].interpretation, _total([self.meanings[one] for one in group]), group[0].wording)
            for group in groups.values()
        )
        return sorted(found, key=lambda one: -one.probability)

    def probability(self, interpretation: str | None) -> float:
        key = canonical(interpretation)
        return _total([share for meaning, share in self.meanings.items() if canonical(meaning.interpretation) == key])

    def likeliest(self, interpretation: str | None) -> Meaning:
        """Of the sets of concepts that give it."""
        giving = (one for one in self.meanings if canonical(one.interpretation) == canonical(interpretation))
        return max(giving, key=self.meanings.__getitem__)

    @property
    def concepts(self) -> list[tuple[tuple[str, str], float]]:
        """Each concept with each value that it may take, likeliest first."""
        found: dict[tuple[str, str], float] = {}
        for meaning, probability in self.meanings.items():
            for pair in meaning.taken:
                found[pair] = found.get(pair, 0.0) + probability
        return sorted(found.items(), key=lambda item: (-item[1], item[0]))


def _total(shares: list[float]) -> float:
    shares.sort(reverse=True)
    return min(sum(shares, 0.0), 1.0)


class _Prefix:
    """All the beginnings of a sentence that have given the same concepts, and end in the same unmatched words."""

    __slots__ = ("following", "meaning", "pending", "values")

    def __init__(self, values: dict[str, str], pending: tuple[str, ...]) -> None:
        self.values, self.pending = values, pending
        self.following: dict[tuple[str, ...], _Prefix] = {}
        self.meaning: Meaning | None = None


class _Prefixes(dict[object, _Prefix]):
    def __init__(self) -> None:
        self.steps = 0
        """Those that the prefixes hold. Ever new words may lead to the same few prefixes."""
        self.start = self[frozenset(), ()] = _Prefix({}, ())
        self.meanings: dict[object, Meaning] = {}
        """One for each set of facts, though rules that have forgotten a meaning make it again."""


_prefixes: WeakKeyDictionary[Rules, _Prefixes] = WeakKeyDictionary()


def alternatives(row: Sequence[Posteriors], rules: Rules, among: int = 1) -> Alternatives:
    """``among`` is the number of rows in its batch. More is remembered for a large one."""
    known = _prefixes.get(rules)
    if known is None or known.steps > _REMEMBERED + 2 * among:
        known = _prefixes[rules] = _Prefixes()  # another thread may still be using the old ones
    weights = {known.start: 1.0}
    steps, samples, variance, rationed = 0, 0, 0.0, False
    dice: random.Random | None = None
    for place, posteriors in enumerate(row):
        if steps > _WORK or len(weights) * len(posteriors) > _EXACT or samples:
            if not samples and (len(weights) > _EXACT or len(weights) * len(posteriors) > _SAMPLES):
                samples, variance = _SAMPLES, 0.25 / _SAMPLES
            ration = max(_WORK // (len(row) - place), _FEWEST_SAMPLES)
            if steps > _WORK and not rationed and len(weights) > ration:
                samples, variance, rationed = ration, variance + 0.25 / ration, True
        if samples:
            waiting.check()
            dice = dice or random.Random(0)
            words, bounds = list(posteriors), list(accumulate(posteriors.values()))
        following: dict[_Prefix, float] = {}
        reached: _Prefix | None
        for prefix, weight in weights.items():
            for word, share in _sampled(words, bounds, weight * samples, dice) if dice else posteriors.items():
                steps += 1
                if not word:
                    reached = prefix
                elif (reached := prefix.following.get(word)) is None:
                    reached = prefix.following[word] = _advance(known, rules, prefix.values, prefix.pending + word)
                    known.steps += 1
                following[reached] = following.get(reached, 0.0) + weight * share
        weights = following

    meanings: dict[Meaning, float] = {}
    total = sum(weights.values())
    for prefix, weight in weights.items():
        if (meaning := prefix.meaning) is None:
            meaning = rules.meaning(rules.values_after(prefix.values, rules.match(prefix.pending)[0]))
            meaning = prefix.meaning = known.meanings.setdefault(frozenset(meaning.facts.items()), meaning)
        meanings[meaning] = meanings.get(meaning, 0.0) + weight / total
    return Alternatives(meanings, 1.96 * math.sqrt(variance), steps)


def _advance(known: _Prefixes, rules: Rules, values: dict[str, str], words: Sequence[str]) -> _Prefix:
    if words[-2:] == (GAP, GAP):  # two break no more than one
        words = words[:-1]
    matches, read = rules.match(words, final=False)
    values = rules.values_after(values, matches)
    key = frozenset(values.items()), tuple(words[read:])
    return known.get(key) or known.setdefault(key, _Prefix(values, key[1]))


def _sampled(
    words: list[tuple[str, ...]], bounds: list[float], units: float, dice: random.Random
) -> Iterator[tuple[tuple[str, ...], float]]:
    """Systematic sampling: each choice's share is rounded up or down to whole samples, and is right on average.

    ``bounds`` are the running totals of the shares.
    """
    point, at = dice.random(), 0
    while (at := bisect(bounds, point / units, at)) < len(bounds):
        drawn = max(math.ceil(bounds[at] * units - point), 1)
        yield words[at], drawn / units
        point, at = point + drawn, at + 1
