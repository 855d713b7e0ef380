"""Many networks in one, end to end like a long recording."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Flags, Ints
from cnviz.lattice.model import Lattice
from cnviz.lattice.vocabularies import Vocabularies
from cnviz.network.construction import Construction
from cnviz.network.model import Network
from cnviz.ragged import Ragged

_OF_CLASSES, _OF_ENTRIES = ("start", "end", "epsilon"), ("word", "posterior", "word_start", "word_end")


@dataclass(frozen=True, eq=False, repr=False)
class Networks:
    """A batch. Whatever goes class by class, as favour, pruning and the consensus do, can be asked of ``whole``."""

    whole: Network
    classes: Ragged
    vocabularies: Vocabularies
    arcs: Ragged | None = None
    """Whose the items of ``whole.arc_entry`` are."""

    @classmethod
    def of(cls, networks: Sequence[Network]) -> Networks:
        """Of at least one."""
        arcs = (None if one.arc_entry is None else Ragged.of([len(one.arc_entry)]) for one in networks)
        pairs = zip(networks, arcs, strict=True)
        return cls.joined([cls(one, Ragged.of([len(one)]), Vocabularies.of(one.vocabulary), own) for one, own in pairs])

    @classmethod
    def joined(cls, batches: Sequence[Networks]) -> Networks:
        """Of at least one. They keep their arcs if all have some."""
        if len(batches) == 1:
            return batches[0]
        wholes = [one.whole for one in batches]
        vocabularies, moved = Vocabularies.joined([one.vocabularies for one in batches])
        columns = {
            name: np.concatenate([getattr(one, name) for one in wholes]) for name in (*_OF_CLASSES, *_OF_ENTRIES)
        }
        columns["word"] = np.concatenate([new[one.word] for one, new in zip(wholes, moved, strict=True)])
        columns["offset"] = Ragged.joined(Ragged(one.offset) for one in wholes).offset
        arcs, given = None, [one.arc_entry for one in wholes if one.arc_entry is not None]
        if len(given) == len(wholes):
            arcs, entry = Ragged.joined(one.arcs for one in batches if one.arcs), np.concatenate(given)
            before = Ragged.of([len(one.word) for one in wholes]).starts.repeat([*map(len, given)])
            columns["arc_entry"] = np.where(entry < 0, -1, entry + before)
        whole = Network(vocabularies.shared, **columns)
        return cls(whole, Ragged.joined(one.classes for one in batches), vocabularies, arcs)

    def taken(self, places: Ints) -> Networks:
        """Some of them, in any order. They have no arcs."""
        whole, (classes, chosen), (_, entries) = self.whole, self.classes.taken(places), self.entries.taken(places)
        columns = {name: getattr(whole, name)[chosen] for name in _OF_CLASSES}
        columns |= {name: getattr(whole, name)[entries] for name in _OF_ENTRIES}
        theirs = Network(whole.vocabulary, offset=Ragged.of(whole.depth[chosen]).offset, **columns)
        return Networks(theirs, classes, self.vocabularies.taken(places))

    def __len__(self) -> int:
        return len(self.classes)

    def __getitem__(self, n: int) -> Network:
        whole, classes, entries = self.whole, self.classes[n], self.entries[n]
        arc_entry = None
        if self.arcs is not None and whole.arc_entry is not None:
            arc_entry = np.maximum(whole.arc_entry[self.arcs[n]] - entries.start, -1)
        return Network(
            self.vocabularies.own(n),
            whole.start[classes],
            whole.end[classes],
            whole.epsilon[classes],
            whole.offset[classes.start : classes.stop + 1] - entries.start,
            self.vocabularies.renumbered(n, whole.word[entries]),
            whole.posterior[entries],
            whole.word_start[entries],
            whole.word_end[entries],
            arc_entry,
        )

    @cached_property
    def entries(self) -> Ragged:
        return self.classes.then(self.whole.offset)

    def as_in(self, whole: Network) -> Networks:
        """With what has become of ``whole``, such as by a favour. Its classes and entries must be as many."""
        return self if whole is self.whole else replace(self, whole=whole)

    def reduced(self, wanted: Flags) -> Networks:
        """With only these entries and, in each class, the best of the others. It has no arcs.

        The mass of what is left out goes nowhere, so every remaining figure is as it was.
        """
        kept, others = wanted.copy(), np.flatnonzero(~wanted)
        kept[others[np.diff(self.whole.entry_class[others], prepend=-1) > 0]] = True
        chosen = np.flatnonzero(kept)
        whole = replace(self.whole, offset=chosen.searchsorted(self.whole.offset), arc_entry=None).with_entries(chosen)
        return Networks(
            whole, self.classes, Vocabularies.used(whole.vocabulary, whole.word, self.entries.among(chosen))
        )


class Built(NamedTuple):
    """What a method makes of a batch."""

    networks: Networks
    construction: Callable[[int, Lattice, Network], Construction | None]
    """The builder's record of one of them, given its place in the batch, its lattice and its network."""
