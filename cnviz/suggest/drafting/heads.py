"""An ordered list of rules for the heads of the meanings, each on one or two cues. The surest come first."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import combinations
from typing import NamedTuple

from cnviz.rules.function_words import FUNCTION_WORDS
from cnviz.suggest.drafting.labels import words_of

_STEM, _ENDING = 4, 3
"""Letters: the fewest in a word that takes endings, and the most in an ending."""
_MOST_CUES = 24
_LEAST = 0.25
"""The lowest estimate of its precision at which a rule is written."""


class Cue(NamedTuple):
    kind: str
    """``concept``, ``word`` or ``prompt``."""
    name: str


Test = tuple[Cue, ...]
"""Cues that must all be there."""


class HeadRule(NamedTuple):
    head: str
    tests: list[Test]
    """One of which must pass."""
    decided: set[int]
    """The examples that no earlier rule takes, and this one does."""


def stems(vocabulary: Collection[str]) -> dict[str, str]:
    """For each word, itself without an ending. No language is assumed: an ending is one that many words take."""
    words = set(vocabulary) - FUNCTION_WORDS
    splits = {
        word: [cut for cut in range(len(word) - 1, max(len(word) - _ENDING, _STEM) - 1, -1) if word[:cut] in words]
        for word in vocabulary
        if word.isalpha()
    }
    uses = Counter(word[cut:] for word, cuts in splits.items() for cut in cuts)
    endings = {ending for ending, times in uses.items() if 8 * times >= max(uses.values())}
    found: dict[str, str] = {}
    for word in sorted(vocabulary, key=len):
        found[word] = next((found[word[:cut]] for cut in splits.get(word, ()) if word[cut:] in endings), word)
    return found


def head_rules(cues: Sequence[Sequence[Cue]], heads: Sequence[str | None]) -> list[HeadRule]:
    """Sequential covering: take the test that is surest on the examples that are left, remove those, and go on."""
    passing: defaultdict[Test, list[int]] = defaultdict(list)
    for n, own in enumerate(cues):
        some = sorted(own[:_MOST_CUES])
        for test in (*((cue,) for cue in some if cue.kind != "prompt"), *combinations(some, 2)):
            passing[test].append(n)
    passing = defaultdict(list, {test: places for test, places in passing.items() if len(test) == 1 or len(places) > 1})
    tests_of: list[list[Test]] = [[] for _ in cues]
    for test, places in passing.items():
        for n in places:
            tests_of[n].append(test)
    counts = {test: Counter(heads[n] for n in places) for test, places in passing.items()}
    overall = {test: Counter(some) for test, some in counts.items()}
    named = {head: words_of(head) for head in set(heads) if head}

    def entry(test: Test) -> tuple[float, Test, str]:
        left, every = counts[test], overall[test]
        # A word whose examples other rules have all taken is still worth knowing.
        heads = {head for some in (left, every) for head, times in some.most_common(2) if head and times}
        found = [
            (-_sureness(test, named[head], left[head], left.total(), every[head], every.total()), test, head)
            for head in heads
        ]
        return min(found, default=(0.0, test, ""))

    current = {test: entry(test) for test in passing}
    waiting = sorted(one for one in current.values() if -one[0] >= _LEAST)
    rules: list[HeadRule] = []
    written: set[Test] = set()
    decider: dict[int, int] = {}
    while waiting:
        _, test, head = best = heapq.heappop(waiting)
        if best != current[test]:
            continue
        written.add(test)
        taken = {n for n in passing[test] if n not in decider}
        # It joins an earlier rule for its head, if that takes no example from a rule between them.
        place = max(
            (decider[n] + 1 for n in passing[test] if n in decider and rules[decider[n]].head != head), default=0
        )
        place = next((at for at in range(place, len(rules)) if rules[at].head == head), len(rules))
        if place == len(rules):
            if not any(heads[n] == head for n in taken):  # no example would bear out a rule of its own
                continue
            rules.append(HeadRule(head, [], set()))
        rules[place].tests.append(test)
        rules[place].decided.update(taken)
        for n in taken:
            decider[n] = place
            for other in tests_of[n]:
                counts[other][heads[n]] -= 1
        for other in {other for n in taken for other in tests_of[n]} - written:
            current[other] = entry(other)
            if -current[other][0] >= _LEAST:
                heapq.heappush(waiting, current[other])
    return rules


def _sureness(test: Test, head: list[str], right: int, left: int, ever_right: int, ever: int) -> float:
    """A cautious estimate of a test's precision, from the examples that are ``left`` and, less so, from all.

    A concept, or a word of the head's own name, counts as one more example.
    """
    words = [cue.name for cue in test if cue.kind == "word"]
    credit = sum(cue.kind == "concept" for cue in test)
    credit += sum(any(word == one or (len(word) > 3 and word[:5] in one) for one in head) for word in words)
    idle = sum(word in FUNCTION_WORDS for word in words)
    is_lone_word = len(test) == len(words) == 1 and not idle
    if (ever_right if is_lone_word else right) + credit < len(test) + 1 + idle or not (right or is_lone_word):
        return 0.0
    earlier = min(ever / 2, 3)
    return (right + credit + earlier * ever_right / ever) / (left + credit + earlier + 0.5 + len(test) + idle)
