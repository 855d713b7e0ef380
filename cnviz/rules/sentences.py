"""Many sentences at once, and what the rules make of each."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from cnviz.compiled import Flags, Floats, Ints
from cnviz.ragged import Ragged, coded
from cnviz.rules.model import Match, Meaning, Phrase, Rules


@dataclass(frozen=True, eq=False, repr=False)
class Sentences:
    """Their words, end to end."""

    vocabulary: Sequence[str]
    word: Ints
    confidence: Floats
    words: Ragged

    @classmethod
    def of(cls, some: Sequence[Sequence[str]]) -> Sentences:
        """Every word is certain."""
        vocabulary, word = coded(chain.from_iterable(some))
        return cls(vocabulary, word, np.ones(len(word)), Ragged.holding(some))

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, n: int) -> list[str]:
        return list(map(self.vocabulary.__getitem__, self.word[self.words[n]].tolist()))

    def _at(self, words: Ragged, places: Ints) -> Sentences:
        return Sentences(self.vocabulary, self.word[places], self.confidence[places], words)

    def taken(self, chosen: Ints) -> Sentences:
        is_all = len(chosen) == len(self) and not np.count_nonzero(chosen - np.arange(len(self)))
        return self if is_all else self._at(*self.words.taken(chosen))

    def only(self, kept: Flags) -> Sentences:
        """With only some of their words."""
        places = kept.nonzero()[0]
        return self if len(places) == len(kept) else self._at(self.words.among(places), places)

    def test(self, holds: Callable[[str], object]) -> Flags:
        """For each word."""
        return np.fromiter(map(holds, self.vocabulary), np.bool_)[self.word]

    def parted(self, tokens: Callable[[str], Sequence[str]]) -> Sentences:
        """With its tokens, if it has any, in place of each word."""
        parts = list(map(tokens, self.vocabulary))
        (vocabulary, token), (own, places) = coded(chain.from_iterable(parts)), Ragged.holding(parts).taken(self.word)
        return Sentences(vocabulary, token[places], own.spread(self.confidence), self.words.then(own.offset))

    def tuples(self) -> Iterator[tuple[str, ...]]:
        return map(tuple(np.array(self.vocabulary, object)[self.word].tolist()).__getitem__, self.words)

    def least(self) -> Floats:
        """The least confidence in each; 1 where it has no word."""
        found = np.ones(len(self))
        np.minimum.at(found, self.words.owner, self.confidence)
        return found


@dataclass(frozen=True, eq=False, repr=False)
class Readings:
    """What the rules make of some sentences. Those that the matcher sees alike are read once."""

    seen: Sentences
    distinct: list[tuple[list[Match], Meaning]]
    """As ``Rules.understood`` gives them."""
    number: Ints
    """Each sentence's place in ``distinct``."""

    @classmethod
    def of(cls, seen: Sentences, rules: Iterable[Rules]) -> Readings:
        """Of sentences as the matcher sees them, each under its own rules."""
        asked, number = coded(zip(rules, seen.tuples(), strict=True))
        return cls(seen, [own.understood(tokens) for own, tokens in asked], number)

    def taken(self, chosen: Ints) -> Readings:
        return Readings(self.seen.taken(chosen), self.distinct, self.number[chosen])

    def each(self, fact: Callable[[Meaning], object], kind: DTypeLike = object) -> NDArray[Any]:
        """Something about each sentence's meaning."""
        return np.array([fact(meaning) for _, meaning in self.distinct], kind)[self.number]

    @property
    def every_match(self) -> tuple[list[Phrase], Ints, Ints, Ints]:
        """The phrases of the distinct readings. Then, for each match, its place among those and its two end tokens."""
        each = [matches for matches, _ in self.distinct]
        matches = list(chain.from_iterable(each))
        own, chosen = Ragged.holding(each).taken(self.number)
        first, last = (
            np.array([match.positions[end] for match in matches], np.int64)[chosen] + own.spread(self.seen.words.starts)
            for end in (0, -1)
        )
        return [match.phrase for match in matches], chosen, first, last

    @property
    def matched(self) -> Sentences:
        """With only the tokens that some phrase covers."""
        covered = [[at for match in matches for at in match.positions] for matches, _ in self.distinct]
        own, chosen = Ragged.holding(covered).taken(self.number)
        places = np.fromiter(chain.from_iterable(covered), np.int64)[chosen] + own.spread(self.seen.words.starts)
        return self.seen._at(own, places)
