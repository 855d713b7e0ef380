"""Arrays that hold the items of several utterances, end to end."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence, Sized
from functools import cached_property
from itertools import count, pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from cnviz.compiled import Flags, Ints

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


class Ragged:
    """Whose items they are: utterance ``n`` has those from ``offset[n]`` up to ``offset[n + 1]``.

    >>> Ragged.of([2, 0, 1]).owner.tolist()
    [0, 0, 2]
    """

    def __init__(self, offset: Ints) -> None:
        self.offset = offset
        self.starts, self.sizes = offset[:-1], offset[1:] - offset[:-1]

    def __reduce__(self) -> tuple[type[Ragged], tuple[Ints]]:
        return Ragged, (self.offset,)

    @classmethod
    def of(cls, sizes: Sequence[int] | Ints) -> Ragged:
        offset = np.zeros(len(sizes) + 1, np.int64)
        offset[1:] = sizes
        return cls(offset.cumsum())

    @classmethod
    def holding(cls, each: Iterable[Sized]) -> Ragged:
        """Given each one's items."""
        return cls.of(list(map(len, each)))

    @classmethod
    def joined(cls, batches: Iterable[Ragged]) -> Ragged:
        return cls.of(np.concatenate([one.sizes for one in batches]))

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, n: int) -> slice:
        return slice(self.offset.item(n), self.offset.item(n + 1))

    def __iter__(self) -> Iterator[slice]:
        offset = self.offset.tolist()
        return map(slice, offset, offset[1:])

    @property
    def total(self) -> int:
        return self.offset.item(-1)

    @cached_property
    def owner(self) -> Ints:
        """For each item, its utterance."""
        return self.spread(np.arange(len(self)))

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """From a value for each utterance, one for each item."""
        return values.repeat(self.sizes)

    def among(self, chosen: Ints) -> Ragged:
        """Of some of the items, which are given in order."""
        return Ragged(chosen.searchsorted(self.offset))

    def where(self, flags: Flags) -> Ragged:
        return self.among(flags.nonzero()[0])

    def count(self, flags: Flags) -> Ints:
        return self.where(flags).sizes

    def any(self, values: NDArray[Any]) -> Flags:
        """For each utterance, whether it has an item that is not 0."""
        return np.logical_or.reduceat(np.append(values != 0, False), self.offset)[:-1] & (self.sizes > 0)

    def then(self, finer: Ints) -> Ragged:
        """Of the items' own parts, given where each item's begin: from classes to entries, say."""
        return Ragged(finer[self.offset])

    def taken(self, places: Ints) -> tuple[Ragged, Ints]:
        """Of some utterances, in any order; and which items those are."""
        theirs = Ragged.of(self.sizes[places])
        return theirs, np.arange(theirs.total) + theirs.spread(self.starts[places] - theirs.starts)

    def run(self, some: slice) -> tuple[Ragged, slice]:
        """As ``taken``, for neighbours."""
        offset = self.offset[some.start : some.stop + 1]
        return Ragged(offset - offset[0]), slice(offset.item(0), offset.item(-1))

    def split(self, items: list[_Item]) -> list[list[_Item]]:
        return [items[begin:end] for begin, end in pairwise(self.offset.tolist())]

    def argsort(self, values: NDArray[Any]) -> Ints:
        """Each utterance is sorted by itself, so that its ties fall the same way in any batch."""
        return np.concatenate([values[own].argsort() for own in self]) + self.spread(self.starts)


def coded(items: Iterable[_Key]) -> tuple[list[_Key], Ints]:
    """The distinct items, in the order in which they first come, and each item's place among those."""
    numbers: defaultdict[_Key, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(numbers.__getitem__, items), np.int64)
    return list(numbers), codes
