"""What a corpus run keeps of each utterance. It is small, and serves any settings."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Floats, Ints
from cnviz.errors import InputError
from cnviz.language import scored
from cnviz.lattice.batch import Lattices, OneBests
from cnviz.lattice.vocabularies import Vocabularies
from cnviz.methods import method_for
from cnviz.network.batch import Networks
from cnviz.network.model import Network
from cnviz.readers.utterance import Utterance
from cnviz.references.alternations import Alternations
from cnviz.references.model import References
from cnviz.rules.model import Rules


class Plan(NamedTuple):
    """What a run is to find out."""

    references: References
    rules: Rules
    methods: tuple[str, ...]
    prompt: str | None = None
    """For every utterance, in place of its own."""


class Scoring(NamedTuple):
    """All that the oracles of a record depend on, besides the lattice."""

    said: list[str] | None
    """The reference's words that count, as its language spells them."""
    markers: frozenset[str]
    language: str
    tokens: Sequence[str] = ()
    """Those of ``said``."""
    alternations: Alternations | None = None
    """Where the reference may go several ways, in tokens. ``said`` is then the first."""

    @property
    def longest(self) -> int:
        return self.alternations.longest if self.alternations else len(self.tokens)

    def scored(self, words: Iterable[str]) -> list[str]:
        """A hypothesis's tokens."""
        return scored(words, self.language, self.markers)

    def closest(self, heard: Sequence[str]) -> tuple[Sequence[str], int]:
        """The tokens that a hypothesis's are scored against, and how many they count for."""
        return self.alternations.closest(heard) if self.alternations else (self.tokens, self.longest)

    def wordings(self, heard: Iterable[str]) -> Sequence[Sequence[str]]:
        """Those that an oracle tries. They include the closest to ``heard``."""
        return self.alternations.wordings(self.scored(heard)) if self.alternations else [self.tokens]


class LabelCounts(NamedTuple):
    """Of a batch."""

    vocabularies: Vocabularies
    occurrences: np.ndarray
    """For each of ``vocabularies.numbers``, its arcs; 0 for non-words."""


class LatticeSummary(NamedTuple):
    arcs: int = 0
    best_labels: Sequence[str] = ()
    one_best: Sequence[str] = ()
    oracle: int = 0
    place: int = 0
    """In its batch."""
    counts: LabelCounts = LabelCounts(Vocabularies.of(()), np.zeros(0, np.int32))
    read_as: str = ""
    encoding_assumed: bool = False
    measures_doubt: bool = True

    @property
    def vocabulary(self) -> Sequence[str]:
        return self.counts.vocabularies.own(self.place)

    @property
    def occurrences(self) -> np.ndarray:
        return self.counts.occurrences[self.counts.vocabularies.labels[self.place]]


class NetworkSummaries(NamedTuple):
    networks: Networks
    """Reduced to the entries that can bear on an interpretation, a consensus or an oracle."""
    depth: Ints
    """The words in each class before that."""
    seconds: Floats
    """For each, an equal share of the time that its batch took to build."""


@dataclass(frozen=True, eq=False)
class RecordBatch:
    """What the records of lattices that were read together share. Its lists have an item for each."""

    utterances: list[Utterance]
    transcripts: list[object]
    """What each ``Scoring`` was made from."""
    scorings: list[Scoring]
    summaries: list[LatticeSummary]
    one_bests: OneBests
    from_text: bool
    lattices: Lattices | None
    """Kept only if they are small, so that an edit of the rules need not read them again."""
    networks: dict[str, NetworkSummaries] = field(default_factory=dict)
    """By method."""
    guide: int = 0
    """A hash of all that the rules did to shape them."""

    def records(self) -> list[Record]:
        each = zip(self.utterances, self.scorings, self.summaries, strict=True)
        return [Record(utterance, scoring, summary, self) for utterance, scoring, summary in each]


_NOTHING = NetworkSummaries(Networks.of([Network.empty()]), np.zeros(0, np.int64), np.zeros(1))


@dataclass(eq=False, slots=True)
class Record:
    utterance: Utterance
    scoring: Scoring
    lattice: LatticeSummary
    batch: RecordBatch | None = None
    """None if the lattice could not be read."""
    error: InputError | None = None

    @property
    def id(self) -> str:
        return self.utterance.id

    @property
    def said(self) -> list[str] | None:
        return self.scoring.said

    def network(self, method: str) -> Network:
        return _summaries(self.batch, method).networks[self.lattice.place]


def _summaries(batch: RecordBatch | None, method: str) -> NetworkSummaries:
    """A finished network stands for every method. In a lattice that could not be read, nothing was heard."""
    return batch.networks[method_for(batch.utterances[0], method).name] if batch else _NOTHING


def summaries_of(records: Sequence[Record], method: str) -> NetworkSummaries:
    """Of any records, as one batch."""
    batches = [record.batch for record in records]
    each = {batch: _summaries(batch, method) for batch in dict.fromkeys([None, *batches])}
    networks, depth, seconds = zip(*each.values(), strict=True)
    begins = dict(zip(each, accumulate(map(len, networks), initial=0), strict=False))
    places = np.array([begins[record.batch] + record.lattice.place for record in records], np.int64)
    joined = Networks.joined(networks)
    classes = joined.classes.taken(places)[1]
    return NetworkSummaries(joined.taken(places), np.concatenate(depth)[classes], np.concatenate(seconds)[places])
