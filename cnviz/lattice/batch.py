"""Many lattices in one set of arrays, so that one call of a kernel serves them all."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Ints
from cnviz.lattice.model import Lattice, LatticeArrays
from cnviz.lattice.vocabularies import Vocabularies
from cnviz.ragged import Ragged

_SHARED = [field.name for field in fields(LatticeArrays)]
_OF_ARCS = "source", "target", "start", "end", "acoustic", "language", "score", "posterior", "position"


class Identity(NamedTuple):
    """Which utterance a lattice is of, and where its file has it."""

    id: str
    file: str
    line: int | None = None
    prompt: str = ""


class OneBests(NamedTuple):
    """All that the rules need to know of a batch, to guide its builder."""

    vocabulary: tuple[str, ...]
    word: Ints
    words: Ragged


@dataclass(frozen=True, eq=False, repr=False)
class Lattices(LatticeArrays):
    """A batch: lattices that were read alike, end to end.

    Each counts its nodes and positions from 0. Labels and arcs are counted through the whole batch.
    """

    identities: Sequence[Identity]
    arcs: Ragged
    nodes: Ragged
    vocabularies: Vocabularies
    first: Ints
    last: Ints
    dropped: Ints
    alone: Lattice | None = None
    """In a batch that was made of one lattice, that one."""

    @classmethod
    def of(cls, lattice: Lattice) -> Lattices:
        first, last, dropped = np.array([[lattice.first], [lattice.last], [lattice.dropped]])
        return cls(
            [Identity(lattice.id, lattice.file, prompt=lattice.assumed.prompt)],
            Ragged.of([len(lattice)]),
            Ragged.of([len(lattice.time)]),
            Vocabularies.of(lattice.vocabulary),
            first,
            last,
            dropped,
            alone=lattice,
            **{name: getattr(lattice, name) for name in _SHARED},
        )

    def __len__(self) -> int:
        return len(self.identities)

    def __iter__(self) -> Iterator[Lattice]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, n: int) -> Lattice:
        if self.alone is not None:
            return self.alone
        id, file, _, prompt = self.identities[n]
        arcs, nodes, vocabularies = self.arcs[n], self.nodes[n], self.vocabularies
        return Lattice(
            id=id,
            file=file,
            assumed=replace(self.assumed, prompt=prompt) if prompt else self.assumed,
            vocabulary=vocabularies.own(n),
            is_word=self.is_word[vocabularies.numbers[vocabularies.labels[n]]],
            node_names=self.node_names[nodes],
            time=self.time[nodes],
            first=self.first.item(n),
            last=self.last.item(n),
            word=vocabularies.renumbered(n, self.word[arcs]),
            best_path=self.best_path[self.best_paths[n]] - arcs.start,
            confidence=None if self.confidence is None else self.confidence[arcs],
            answered=self.answered,
            dropped=self.dropped.item(n),
            **{name: getattr(self, name)[arcs] for name in _OF_ARCS},
        )

    def taken(self, places: Ints) -> Lattices:
        """Some of them, in any order."""
        (arcs, chosen), (nodes, at) = self.arcs.taken(places), self.nodes.taken(places)
        paths, steps = self.best_paths.taken(places)
        columns = {name: getattr(self, name)[chosen] for name in (*_OF_ARCS, "word")}
        columns |= {name: getattr(self, name)[at] for name in ("node_names", "time")}
        columns |= {name: getattr(self, name)[places] for name in ("first", "last", "dropped")}
        return replace(
            self,
            identities=[self.identities[n] for n in places.tolist()],
            arcs=arcs,
            nodes=nodes,
            vocabularies=self.vocabularies.taken(places),
            best_path=self.best_path[steps] + paths.spread(arcs.starts - self.arcs.starts[places]),
            confidence=None if self.confidence is None else self.confidence[chosen],
            alone=None,
            **columns,
        )

    @cached_property
    def best_paths(self) -> Ragged:
        """Whose the arcs of ``best_path`` are."""
        return self.arcs.among(self.best_path)

    @cached_property
    def pivots(self) -> Ragged:
        """Whose the arcs of ``pivot`` are."""
        return self.arcs.among(self.pivot)

    @property
    def one_bests(self) -> OneBests:
        return OneBests(self.vocabulary, self.word[self.pivot], self.pivots)

    def through(self, node: Ints) -> Ints:
        """A node of each arc, counted through the whole batch."""
        return node + self.arcs.spread(self.nodes.starts)
