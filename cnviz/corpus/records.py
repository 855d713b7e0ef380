"""What a corpus run keeps of each utterance. It is small, and serves any settings."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Flags
from cnviz.errors import InputError
from cnviz.exports.record import assumptions, one_line
from cnviz.language import scored, spelt
from cnviz.lattice.model import Lattice
from cnviz.lattice.oracle import OTHER_WORD, lattice_oracle, reference_codes
from cnviz.lattice.words import word_test
from cnviz.methods import method_for, methods_for
from cnviz.methods.method import Method
from cnviz.network.builder import Guide
from cnviz.network.model import Network
from cnviz.pipeline import guide_for
from cnviz.read_options import ReadOptions, in_text
from cnviz.readers.utterance import Utterance
from cnviz.references.alternations import Alternations
from cnviz.references.model import References
from cnviz.rules.model import Rules
from cnviz.text import bare, is_spoken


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


class LatticeSummary(NamedTuple):
    arcs: int = 0
    read_as: str = ""
    best_labels: Sequence[str] = ()
    one_best: Sequence[str] = ()
    labels: str = ""
    """The vocabulary in one string, which takes a tenth of the room."""
    occurrences: np.ndarray = np.zeros(0)
    """For each label, its arcs; 0 for non-words."""
    oracle: int = 0
    encoding_assumed: bool = False
    from_text: bool = False
    measures_doubt: bool = True

    @property
    def vocabulary(self) -> list[str]:
        return self.labels.split("\n")[:-1]


class NetworkSummary(NamedTuple):
    network: Network
    """Reduced to the entries that can bear on an interpretation, a consensus or an oracle."""
    depth: np.ndarray
    """The words in each class before that."""
    seconds: float = 0.0


_NOTHING = NetworkSummary(Network.empty(), np.zeros(0, np.int64))


@dataclass(frozen=True, eq=False, slots=True)
class Record:
    utterance: Utterance
    scoring: Scoring
    lattice: LatticeSummary
    networks: dict[str, NetworkSummary] = field(default_factory=dict)
    """By method."""
    guide: int = 0
    """A hash of all that the rules did to shape them."""
    error: InputError | None = None

    @property
    def id(self) -> str:
        return self.utterance.id

    @property
    def said(self) -> list[str] | None:
        return self.scoring.said

    def summary(self, method: str) -> NetworkSummary:
        """A finished network stands for every method. In a lattice that could not be read, nothing was heard."""
        return _NOTHING if self.error else self.networks[method_for(self.utterance, method).name]

    def answers(self, plan: Plan, options: ReadOptions) -> bool:
        """Whether it already holds what a plan asks for, so that its lattice need not be read again."""
        return (
            all(method.name in self.networks for method in methods_for(self.utterance, plan.methods))
            and self.scoring == _scoring(self.utterance, plan, options, self.lattice.from_text)
            and self.guide == _shaping(self.utterance, self.lattice, plan)[1]
        )


def make_record(plan: Plan, earlier: dict[Utterance, Record], utterance: Utterance, options: ReadOptions) -> Record:
    """Whatever still holds of an earlier record is taken from it."""
    before = earlier.get(utterance)
    if before and before.answers(plan, options):
        return before
    try:
        lattice = utterance.load(options)
    except InputError as error:
        scoring = _scoring(utterance, plan, options, from_text=False)
        return Record(
            utterance.without_data(), scoring, LatticeSummary(oracle=len(scoring.closest([])[0])), error=error
        )

    scoring = _scoring(utterance, plan, options, lattice.assumed.from_text)
    guide, shaping = _shaping(utterance, lattice, plan)
    utterance = utterance.without_data()
    if before and not before.error and before.scoring == scoring:
        utterance, scoring = before.utterance, before.scoring  # equal, and so kept only once
        summary = before.lattice
        networks = dict(before.networks) if before.guide == shaping else {}
    else:
        summary, networks = _summarise_lattice(lattice, scoring), {}
    needed = _needed(lattice, plan.rules, scoring)
    for method in methods_for(utterance, plan.methods):
        if method.name not in networks:
            networks[method.name] = _summarise_network(lattice, method, guide, needed)
    return Record(utterance, scoring, summary, networks, shaping)


def _scoring(utterance: Utterance, plan: Plan, options: ReadOptions, from_text: bool) -> Scoring:
    reference, rules = plan.references.find(*utterance.names), plan.rules
    if reference is None or reference.words is None:
        return Scoring(None, rules.markers, rules.language)

    def counted(words: Iterable[str]) -> list[str]:
        is_word = word_test(in_text(options.non_words) if from_text else options.non_words)
        return [word for word in words if is_word(word) and is_word(bare(word)) and is_spoken(word, rules.markers)]

    def tokens(words: Iterable[str]) -> list[str]:
        return scored(counted(words), rules.language)

    words = counted(reference.words)
    said, parted = [spelt(word, rules.language) for word in words], scored(words, rules.language)
    alternations = reference.alternations.scored(tokens) if reference.alternations else None
    # Most references are their own tokens, and are then kept once.
    return Scoring(said, rules.markers, rules.language, said if parted == said else parted, alternations)


def _shaping(utterance: Utterance, lattice: Lattice | LatticeSummary, plan: Plan) -> tuple[Guide | None, int]:
    """The builder's guide, and a hash of that and of which entries a record keeps."""
    if utterance.finished or not plan.rules:
        return None, 0
    vocabulary = lattice.vocabulary
    guide = guide_for(vocabulary, lattice.one_best, plan.rules)
    return guide, hash((guide, _distinct(vocabulary, plan.rules)))


def _summarise_lattice(lattice: Lattice, scoring: Scoring) -> LatticeSummary:
    wordings = scoring.wordings(lattice.one_best)
    errors = (lattice_oracle(lattice, tokens, scoring.markers, scoring.language) for tokens in wordings)
    return LatticeSummary(
        arcs=len(lattice),
        read_as=sys.intern(one_line(assumptions(lattice)).removeprefix("cnviz ")),
        encoding_assumed=lattice.assumed.encoding_assumed,
        from_text=lattice.assumed.from_text,
        measures_doubt=lattice.measures_doubt,
        best_labels=lattice.labels(lattice.best_path),
        one_best=lattice.one_best,
        labels="".join([label.replace("\n", " ") + "\n" for label in lattice.vocabulary]),
        occurrences=lattice.occurrences.astype(np.int32),
        oracle=0 if scoring.said is None else min(errors),
    )


def _needed(lattice: Lattice, rules: Rules, scoring: Scoring) -> Flags:
    """The labels that can bear on an interpretation or an oracle."""
    said = scoring.alternations.vocabulary if scoring.alternations else scoring.tokens
    needed = reference_codes(lattice.vocabulary, said, scoring.markers, scoring.language).labels != OTHER_WORD
    return needed | np.array(_distinct(lattice.vocabulary, rules), np.bool_)


def _distinct(vocabulary: Sequence[str], rules: Rules) -> tuple[bool, ...]:
    """For each label, whether the rules tell it from an empty word."""
    return tuple([seen != rules.matcher.empty for seen in map(rules.matcher.seen, vocabulary)])


def _summarise_network(lattice: Lattice, method: Method, guide: Guide | None, needed: Flags) -> NetworkSummary:
    began = time.thread_time()
    network, _ = method.build(lattice, guide)
    seconds = time.thread_time() - began
    # No rule shapes a finished network, so whole it serves any rules.
    kept = replace(network, arc_entry=None) if lattice.finished else network.reduced(needed)
    return NetworkSummary(kept, network.depth.astype(np.int32), seconds)
