"""A confusion network, its pruning and its consensus."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Flags, Floats, Ints
from cnviz.quantities import TOLERANCE


class Word(NamedTuple):
    """A word of a class. Its times are those of its own likeliest arc, not the class's."""

    word: str
    posterior: float
    start: float
    end: float
    place: int
    """The class, counted from 0 in the network before pruning."""


class WordClass(NamedTuple):
    """Competing words, best first, and the posterior of saying nothing."""

    place: int
    start: float
    end: float
    epsilon: float
    words: list[Word]


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """A row of classes, each with at least one word.

    The words of class ``c`` are the entries from ``offset[c]`` up to ``offset[c + 1]``, best first.
    Pruning never alters a network: it says which classes to look at.
    """

    vocabulary: tuple[str, ...]
    start: Floats
    end: Floats
    epsilon: Floats
    offset: Ints
    word: Ints
    posterior: Floats
    word_start: Floats
    word_end: Floats
    arc_entry: Ints | None = None
    """Where the network was made by sorting a lattice's arcs: for each arc, the entry that it adds to, or -1."""

    @classmethod
    def empty(cls) -> Network:
        none = np.zeros(0)
        return cls((), none, none, none, np.zeros(1, np.int64), none.astype(np.int64), none, none, none)

    def __len__(self) -> int:
        return len(self.start)

    def __repr__(self) -> str:
        return f"<Network of {len(self):,} classes>"

    @cached_property
    def depth(self) -> Ints:
        """Words in each class, epsilon not counted."""
        return self.offset[1:] - self.offset[:-1]

    @cached_property
    def entry_class(self) -> Ints:
        return np.arange(len(self)).repeat(self.depth)

    def class_of(self, arcs: Ints) -> Ints:
        """Each arc's class, or -1."""
        if self.arc_entry is None:
            return np.full(len(arcs), -1)
        return np.append(self.entry_class, -1)[self.arc_entry[arcs]]

    @cached_property
    def ratio(self) -> Floats:
        """Each class's epsilon over its best word."""
        return self.epsilon / np.maximum(self.posterior[self.offset[:-1]], 1e-300)

    def survives(self, prune_ratio: float | Floats) -> Flags:
        """Section 3.1: a class goes when its epsilon exceeds ``prune_ratio`` times its best word."""
        return self.ratio <= prune_ratio * (1 + TOLERANCE)

    @cached_property
    def wins(self) -> Flags:
        """Whether each class's best word beats epsilon. It wins a tie, so no ratio of 1 or more prunes one."""
        return self.survives(1.0)

    @cached_property
    def consensus(self) -> list[Word]:
        """The best entry of each class, epsilons dropped."""
        return self.entries(self.offset[:-1][self.wins])

    def favoured(self, labels: Flags | None, favour: float) -> Network:
        """With the posteriors of some labels, or of every word, multiplied, and each class rescaled to 1."""
        if labels is None:  # even the words that are not listed
            chosen, mass = self.posterior, 1 - self.epsilon
        else:
            chosen = self.posterior * labels[self.word]
            mass = np.bincount(self.entry_class, chosen, len(self)).astype(np.float64)
        total = 1 + (favour - 1) * mass
        posterior = np.minimum((self.posterior + (favour - 1) * chosen) / total[self.entry_class], 1.0)
        rescaled = replace(self, epsilon=self.epsilon / total, posterior=posterior)
        return rescaled.with_entries(best_first(self.entry_class, self.word, posterior))

    def with_entries(self, chosen: Ints) -> Network:
        """With these, in this order. The classes' offsets are left as they are."""
        columns = self.word[chosen], self.posterior[chosen], self.word_start[chosen], self.word_end[chosen]
        arc_entry = self.arc_entry
        if arc_entry is not None:
            renumbered = np.full(len(self.word) + 1, -1)  # the spare last one is where -1 itself looks
            renumbered[chosen] = np.arange(len(chosen))
            arc_entry = renumbered[arc_entry]
        return Network(self.vocabulary, self.start, self.end, self.epsilon, self.offset, *columns, arc_entry=arc_entry)

    def classes(self, prune_ratio: float = np.inf) -> list[WordClass]:
        """The classes that survive pruning."""
        kept = self.survives(prune_ratio)
        words = self.entries(np.flatnonzero(kept[self.entry_class]))
        groups = [words[a:b] for a, b in pairwise([0, *np.cumsum(self.depth[kept]).tolist()])]
        heads = (column[kept].tolist() for column in (np.arange(len(self)), self.start, self.end, self.epsilon))
        return list(map(WordClass._make, zip(*heads, groups, strict=True)))

    def entries(self, chosen: Ints) -> list[Word]:
        labels = map(self.vocabulary.__getitem__, self.word[chosen].tolist())
        columns = self.posterior, self.word_start, self.word_end, self.entry_class
        return list(map(Word, labels, *(column[chosen].tolist() for column in columns)))


def best_first(place: Ints, word: Ints, posterior: Floats) -> Ints:
    """In single precision, so that words with equal posteriors stay in alphabetical order whatever the rounding."""
    # The bits of a positive number are in its order. This is a lexsort, but quick where the classes are in order.
    rank = word - posterior.astype(np.float32).view(np.int32) * np.float64(word.max(initial=0) + 1)
    return np.argsort(place + 1j * rank, kind="stable")


def tiled(place: Ints, weight: Floats, start: Floats, end: Floats) -> tuple[Floats, Floats]:
    """Each class's start and end: the weighted means of its members', moved so that it does not overlap the next."""
    total = np.maximum(np.bincount(place, weight), 1e-300)
    starts, ends = np.bincount(place, weight * start) / total, np.bincount(place, weight * end) / total
    # Where two overlap, the likelier keeps more of its time.
    meeting = (ends[:-1] * total[:-1] + starts[1:] * total[1:]) / (total[:-1] + total[1:])
    overlaps = ends[:-1] > starts[1:]
    ends[:-1], starts[1:] = np.where(overlaps, meeting, ends[:-1]), np.where(overlaps, meeting, starts[1:])
    edges = np.maximum.accumulate(np.column_stack([starts, ends]).ravel())
    return edges[::2], edges[1::2]


def of_entries(
    vocabulary: tuple[str, ...], place: Ints, word: Ints, posterior: Floats, *, mass: Floats, start: Floats, end: Floats
) -> Network:
    """A network with no arcs. An entry's ``mass`` is its posterior with that of its unnamed rivals."""
    _, place = np.unique(place, return_inverse=True)
    total = np.bincount(place, mass)
    return Network(
        vocabulary,
        *tiled(place, mass, start, end),
        epsilon=np.where(total < 1 - 1e-12, 1 - total, 0.0),
        offset=np.append(0, np.cumsum(np.bincount(place))),
        word=word,
        posterior=np.minimum(posterior, 1.0),
        word_start=start,
        word_end=end,
    ).with_entries(best_first(place, word, posterior))
