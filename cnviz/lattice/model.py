"""A word lattice, ready for use."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from cnviz.compiled import Flags, Floats, Ints
from cnviz.read_options import Symbols
from cnviz.text import fold

if TYPE_CHECKING:
    import networkx

TIMES = {
    "end": "a node's time is the end of its word",
    "start": "a node's time is the start of its word",
    "links": "words are on the links, between two node times",
    "frames": "counted in frames",
    "slots": "taken from the network's words",
    "words": "the words' own; any without are aligned with the first hypothesis",
    "segments": "estimated, by sharing each segment's time among its words",
    "none": "none in the file; positions from 0 to 1 stand in",
}
POSTERIORS = {
    "scores": "acoustic and language-model scores",
    "acoustic": "acoustic scores alone",
    "combined": "one combined score an arc",
    "p=": "the decoder's own posteriors (p=)",
    "network": "the network's own posteriors",
    "log scores": "the hypotheses' scores, taken as log probabilities",
    "ranks": "ranks: a hypothesis weighs 1 over its rank",
    "ranked confidences": "each hypothesis's confidence, divided by its rank",
    "word products": "the product of each hypothesis's word confidences",
    "costs": "each hypothesis's acoustic and graph costs",
    "confidences": "the recogniser's confidences",
    "unscored": "nothing: one hypothesis, with no measure of doubt",
}

_UNSCALED = ("p=", "network", "confidences", "unscored")
_ONE_SCORE = ("log scores", "ranks", "ranked confidences", "word products")


@dataclass(frozen=True)
class Assumptions:
    """How a file was understood. An arc weighs ``acoustic_scale·a + lm_scale·l + word_penalty/header_scale``."""

    format: str
    times: str
    """A key of ``TIMES``."""
    posteriors: str = "scores"
    """A key of ``POSTERIORS``."""
    acoustic_scale: float = 1.0
    lm_scale: float = 1.0
    word_penalty: float = 0.0
    header_scale: float = 1.0
    """The ``lmscale`` of an SLF header."""
    frame_shift: float | None = None
    words: Symbols | None = None
    non_words: tuple[str, ...] = ()
    times_guessed: bool = False
    encoding_assumed: bool = False
    """Its words are not Unicode, and no encoding was given."""
    word_aligned: bool = True
    word_numbers: bool = False
    """The labels are still numbers, for want of a symbol table."""
    advice: str = ""
    """For a reply with one hypothesis: how to get alternatives from its recogniser."""
    from_text: bool = False
    """Its words come from a service's text, not from a toolkit's dictionary."""
    prompt: str = ""
    """What the file says that the service had just asked."""

    @property
    def scales(self) -> tuple[str, ...]:
        """The names of the weights that bear on the posteriors."""
        if self.posteriors in _UNSCALED:
            return ()
        return ("acoustic_scale",) if self.one_score else ("acoustic_scale", "lm_scale", "word_penalty")

    @property
    def one_score(self) -> bool:
        """Whether this is a list with one score a hypothesis, which the acoustic scale multiplies."""
        return self.posteriors in _ONE_SCORE


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LatticeArrays:
    """What one lattice and a batch of them both consist of."""

    assumed: Assumptions

    vocabulary: tuple[str, ...]
    """Every label, sorted; non-words too."""
    is_word: Flags

    node_names: Ints
    """Each node's number in the file."""
    time: Floats

    source: Ints
    target: Ints
    word: Ints
    start: Floats
    end: Floats
    acoustic: Floats
    language: Floats
    score: Floats
    """The scaled log weight from which the posteriors come."""
    posterior: Floats
    position: Ints

    best_path: Ints
    confidence: Floats | None = None
    """For each arc, the share of its posterior that its word keeps in a network.

    The rest belongs to rivals that the recogniser did not name. It is not epsilon, so it never displaces the word.
    """

    answered: bool = False
    """Whether the best path is the recogniser's first answer by decree, since another may weigh as much."""

    @property
    def timed(self) -> bool:
        """Whether times are seconds."""
        return self.assumed.times != "none"

    @property
    def finished(self) -> bool:
        """Whether the file held a finished network, whose slots are the nodes here."""
        return self.assumed.posteriors == "network"

    @property
    def measures_doubt(self) -> bool:
        """False for a lone hypothesis with no confidence. Its posteriors are 1 only because nothing else is known."""
        return self.assumed.posteriors != "unscored"

    @cached_property
    def word_posterior(self) -> Floats:
        """What each arc adds to its word in a network."""
        return self.posterior if self.confidence is None else self.posterior * self.confidence

    @cached_property
    def carries_word(self) -> Flags:
        """For each arc, whether its label is a word."""
        return self.is_word[self.word]

    @cached_property
    def same_word(self) -> Ints:
        """For each label, the first of those that rules and scores take for the same word, as "Bill" for "bill"."""
        first: dict[str, int] = {}
        return np.array([first.setdefault(fold(label), n) for n, label in enumerate(self.vocabulary)], np.int64)

    @cached_property
    def pivot(self) -> Ints:
        """The arcs of the best path that carry words."""
        return self.best_path[self.carries_word[self.best_path]]

    def labels(self, arcs: Ints) -> list[str]:
        return [self.vocabulary[word] for word in self.word[arcs].tolist()]


@dataclass(frozen=True, eq=False, repr=False)
class Lattice(LatticeArrays):
    """An acyclic graph in which every arc lies on a path from the first node to the last.

    The arcs are parallel arrays in the order in which the builder visits them: topological, earlier start first,
    likelier first. ``position`` gives each one's place in the file.
    """

    id: str
    file: str
    first: int
    last: int
    dropped: int = 0
    """Arcs of the file that lie on no complete path."""

    def __len__(self) -> int:
        return len(self.word)

    def __repr__(self) -> str:
        return f"<Lattice {self.id!r}: {len(self):,} arcs>"

    @property
    def duration(self) -> float:
        return float(self.time[self.last] - self.time[self.first])

    @cached_property
    def occurrences(self) -> Ints:
        """For each label that is a word, its arcs."""
        return np.bincount(self.word, minlength=len(self.vocabulary)) * self.is_word

    @cached_property
    def one_best(self) -> list[str]:
        return self.labels(self.pivot)

    def to_networkx(self) -> networkx.MultiDiGraph:
        """The lattice with the file's node numbers. An edge's key is the arc's position in the file."""
        import networkx

        graph = networkx.MultiDiGraph()
        for arc in range(len(self)):
            graph.add_edge(
                int(self.node_names[self.source[arc]]),
                int(self.node_names[self.target[arc]]),
                key=int(self.position[arc]),
                word=self.vocabulary[self.word[arc]],
                posterior=float(self.posterior[arc]),
                start=float(self.start[arc]),
                end=float(self.end[arc]),
            )
        return graph
