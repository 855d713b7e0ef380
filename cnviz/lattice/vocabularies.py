"""A batch numbers its labels once. Each of its utterances, taken out, has a vocabulary of its own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Ints, kernel
from cnviz.ragged import Ragged


class Vocabularies(NamedTuple):
    shared: tuple[str, ...]
    """Every label of the batch, sorted."""
    numbers: Ints
    """Those of each utterance, as places in ``shared``, in order."""
    labels: Ragged

    @classmethod
    def of(cls, vocabulary: tuple[str, ...]) -> Vocabularies:
        """For a batch of one."""
        return cls(vocabulary, np.arange(len(vocabulary)), Ragged.of([len(vocabulary)]))

    @classmethod
    def joined(cls, batches: Sequence[Vocabularies]) -> tuple[Vocabularies, list[Ints]]:
        """Also gives, for each batch, the new place of each of its labels."""
        shared = tuple(sorted(set().union(*(one.shared for one in batches))))
        place = dict(zip(shared, range(len(shared)), strict=True))
        moved = [np.array(list(map(place.__getitem__, one.shared)), np.int64) for one in batches]
        numbers = np.concatenate([new[one.numbers] for one, new in zip(batches, moved, strict=True)])
        return cls(shared, numbers, Ragged.joined(one.labels for one in batches)), moved

    @classmethod
    def used(cls, shared: tuple[str, ...], word: Ints, items: Ragged) -> Vocabularies:
        """Each utterance gets the labels that its arcs or entries have."""
        found, offset = np.empty(len(word), np.int64), np.zeros(len(items) + 1, np.int64)
        _list_labels(word, items.offset, np.full(len(shared), -1), found, offset)
        return cls(shared, np.sort(found[: offset[-1]]) % max(len(shared), 1), Ragged(offset))

    def taken(self, places: Ints) -> Vocabularies:
        labels, chosen = self.labels.taken(places)
        return Vocabularies(self.shared, self.numbers[chosen], labels)

    def own_places(self, word: Ints, items: Ragged) -> Ints:
        """For each arc or entry, the place of its label in its utterance's own vocabulary."""
        found = np.empty_like(word)
        _renumber(word, items.offset, self.numbers, self.labels.offset, np.empty(len(self.shared), np.int64), found)
        return found

    def counts(self, word: Ints, items: Ragged) -> Ints:
        """For each of ``numbers``, how many of its utterance's arcs or entries have it."""
        return np.bincount(self.own_places(word, items) + items.spread(self.labels.starts), minlength=len(self.numbers))

    def own(self, n: int) -> tuple[str, ...]:
        return tuple(map(self.shared.__getitem__, self.numbers[self.labels[n]].tolist()))

    def renumbered(self, n: int, word: Ints) -> Ints:
        """As ``own_places``, for one utterance."""
        numbers, place = self.numbers[self.labels[n]], np.empty(len(self.shared), np.int64)
        place[numbers] = np.arange(len(numbers))
        return place[word]


@kernel
def _list_labels(word: Ints, items: Ints, seen_in: Ints, found: Ints, offset: Ints) -> None:
    # With the utterance as the more significant digit, so that one sort orders every vocabulary.
    total = 0
    for n in range(len(items) - 1):
        for item in range(items[n], items[n + 1]):
            if seen_in[word[item]] != n:
                seen_in[word[item]], found[total] = n, n * len(seen_in) + word[item]
                total += 1
        offset[n + 1] = total


@kernel
def _renumber(word: Ints, items: Ints, numbers: Ints, labels: Ints, place: Ints, found: Ints) -> None:
    for n in range(len(items) - 1):
        for label in range(labels[n], labels[n + 1]):
            place[numbers[label]] = label - labels[n]
        for item in range(items[n], items[n + 1]):
            found[item] = place[word[item]]
