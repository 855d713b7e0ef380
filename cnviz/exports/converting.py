"""Write a lattice as SLF or as a Kaldi archive, so that reading it with the defaults gives the same posteriors."""

from __future__ import annotations

import re

import numpy as np

from cnviz.compiled import Flags, Floats, Ints
from cnviz.errors import InputError
from cnviz.exports.record import as_field, assumptions, one_line, unmistakable, word_numbers
from cnviz.lattice import paths
from cnviz.lattice.graph import NULL
from cnviz.lattice.model import Lattice
from cnviz.read_options import NULL_WORDS, Symbols
from cnviz.readers import kaldi, kaldi_binary, own_notes, slf_joins
from cnviz.readers.symbols import EPSILON
from cnviz.text import quote

_LONGEST = 2**27
"""Frames over all the arcs of one lattice: an archive spends four bytes on each."""


def _states(lattice: Lattice) -> tuple[Ints, Ints, Ints]:
    """The nodes in use, in topological order from the start, and each arc's ends among them."""
    nodes, first_arc = np.unique(lattice.source, return_index=True)
    nodes = np.append(nodes[np.argsort(first_arc)], lattice.last)
    number = np.zeros(len(lattice.time), np.int64)
    number[nodes] = np.arange(len(nodes))
    return nodes, number[lattice.source], number[lattice.target]


def _two_scores(lattice: Lattice) -> tuple[float, Floats, Floats]:
    """An acoustic scale, and each arc's acoustic score and the rest of its weight."""
    scale = lattice.assumed.acoustic_scale
    if lattice.assumed.posteriors in ("p=", "network") or not scale:
        return 1.0, np.zeros(len(lattice)), lattice.score
    return scale, lattice.acoustic, lattice.score - scale * lattice.acoustic


def _escape(word: str) -> str:
    return re.sub(r"""^['"]|[\\ ]""", r"\\\g<0>", re.sub(r"[\x00-\x1f]", " ", word))


def _one_word_a_node(target: Ints, word: Ints, is_null: Flags) -> tuple[Ints, Ints]:
    """HTK keeps a word on its end node. Where labels share one, each word ends on a new node, just before it.

    Gives each arc's end, and for each new node the old one that a null arc joins it to.
    """
    labels, nodes = len(is_null), target.max(initial=0) + 1
    ending = target * labels + word
    moves = (np.bincount(np.unique(ending) // labels, minlength=nodes)[target] > 1) & ~is_null[word]
    moved, number = np.unique(ending[moves], return_inverse=True)
    target = target.copy()
    target[moves] = nodes + number
    return target, moved // labels


def to_slf(lattice: Lattice) -> str:
    nodes, source, target = _states(lattice)
    scale, acoustic, language = _two_scores(lattice)
    labels = [
        NULL if label in NULL_WORDS and not is_word else _escape(label)
        for label, is_word in zip(lattice.vocabulary, lattice.is_word.tolist(), strict=True)
    ]
    target, joined = _one_word_a_node(target, lattice.word, np.array([label == NULL for label in labels], np.bool_))
    times = lattice.time[np.append(nodes, nodes[joined])].tolist()
    lines = ["VERSION=1.0", f"UTTERANCE={_escape(lattice.id)}", f"# from {one_line(assumptions(lattice))}"]
    if len(joined):
        lines.append(f"{slf_joins.COMMENT} {len(joined)}")
    order = np.argsort(lattice.position)
    lines += [
        *own_notes.arc_notes(lattice, order),
        f"lmscale={1 / scale:.12g} wdpenalty=0",
        f"start=0 end={len(nodes) - 1}",
        f"N={len(times)} L={len(lattice) + len(joined)}",
    ]
    lines += [f"I={i} t={time:.9g}" if lattice.timed else f"I={i}" for i, time in enumerate(times)]
    columns = (
        column[order].tolist() for column in (source, target, lattice.word, acoustic + 0.0, language.round(9) + 0.0)
    )
    lines += [
        f"J={j} S={s} E={e} W={labels[word]} a={a:.10g} l={lm:.10g}"
        for j, (s, e, word, a, lm) in enumerate(zip(*columns, strict=True))
    ]
    lines += [
        f"J={len(lattice) + n} S={len(nodes) + n} E={end} W={NULL} a=0 l=0" for n, end in enumerate(joined.tolist())
    ]
    return "\n".join(lines) + "\n"


class Numbering:
    """Word numbers for an archive: those of a symbol table, or else new ones."""

    def __init__(self, words: Symbols | None) -> None:
        self.words = words
        self.made: dict[str, int] = {}

    def of(self, lattice: Lattice) -> Ints:
        if self.made and lattice.assumed.word_numbers:
            raise InputError(lattice.file, None, "its words are numbers and other lattices' are not; give --words")
        self.words = self.words or (None if self.made else lattice.assumed.words)
        known = None if self.made else word_numbers(lattice, self.words)
        numbers = np.zeros(len(lattice.vocabulary), np.int64)
        for i in np.flatnonzero(np.bincount(lattice.word, minlength=len(numbers))).tolist():
            label = lattice.vocabulary[i]
            if not lattice.is_word[i]:
                continue
            if known is None:
                numbers[i] = self.made.setdefault(unmistakable(label, lattice), len(self.made) + 1)
            elif label in known and known[label] < 2**31:
                numbers[i] = known[label]
            else:
                raise InputError(lattice.file, None, f"the word {quote(label)} is not in the symbol table")
        return numbers

    @property
    def numbers(self) -> dict[str, int]:
        """The symbol table in use; empty if the lattices' own numbers passed through."""
        if self.words:
            return self.words.numbers
        return {EPSILON: 0, **self.made} if self.made else {}

    def table(self) -> str:
        return "".join(f"{word} {number}\n" for word, number in self.numbers.items())


def _kaldi_arcs(lattice: Lattice, frame_shift: float) -> tuple[int, Ints, Ints, Ints, Floats, Floats, Ints]:
    """The number of states; then source, target, word, graph cost, acoustic cost and frames, by source state."""
    nodes, source, target = _states(lattice)
    scale, acoustic, language = _two_scores(lattice)
    frame = (lattice.time[nodes] / frame_shift).round() * lattice.timed
    frame[0] = 0
    frame, _ = paths.longest(np.arange(len(lattice)), source, target, np.zeros(len(lattice)), frame)
    frames = (frame[target] - frame[source]).astype(np.int64)
    if frames.sum() > _LONGEST:
        raise InputError(
            lattice.file, None, f"{lattice.id} is too long for a Kaldi archive: {frames.sum():,} frames in all"
        )
    order = np.lexsort((lattice.position, source))
    costs = 0.0 - language[order].round(9), 0.0 - acoustic[order] * (scale / kaldi.ACOUSTIC_SCALE)
    return len(nodes), source[order], target[order], lattice.word[order], *costs, frames[order]


def to_kaldi_text(lattice: Lattice, numbers: Ints, frame_shift: float) -> bytes:
    """Every frame gets transition-id 1: the archive has the times, but no alignment."""
    states, source, target, word, graph, acoustic, frames = _kaldi_arcs(lattice, frame_shift)
    columns = (column.tolist() for column in (source, target, numbers[word], graph, acoustic, frames))
    lines = [f"{s}\t{t}\t{w}\t{g:.9g},{a:.9g},{('_1' * n)[1:]}\n" for s, t, w, g, a, n in zip(*columns, strict=True)]
    return f"{as_field(lattice.id)} \n{''.join(lines)}{states - 1}\n\n".encode()


def to_kaldi(lattice: Lattice, numbers: Ints, frame_shift: float) -> bytes:
    states, source, target, word, graph, acoustic, frames = _kaldi_arcs(lattice, frame_shift)
    # A state takes five words: its final weight and its number of arcs. An arc takes six, and one for each frame.
    before = np.append(0, np.cumsum(frames + 6))
    leaving = np.bincount(source, minlength=states)
    state_at = 5 * np.arange(states) + before[np.cumsum(leaving) - leaving]
    arc_at = 5 * (source + 1) + before[:-1]
    body = np.ones(5 * states + before[-1], "<i4")
    floats = body.view("<f4")
    floats[state_at] = floats[state_at + 1] = np.append(np.full(states - 1, np.inf), 0)
    body[state_at + 2], body[state_at + 3], body[state_at + 4] = 0, leaving, 0
    body[arc_at] = body[arc_at + 1] = numbers[word]
    floats[arc_at + 2], floats[arc_at + 3], body[arc_at + 4], body[arc_at + 5 + frames] = (
        graph,
        acoustic,
        frames,
        target,
    )
    types = b"\x06\0\0\0vector\x10\0\0\0compactlattice44"
    header = kaldi_binary.MAGIC + types + kaldi_binary.NUMBERS.pack(2, 0, 3, 0, states, 0)
    return as_field(lattice.id).encode() + b" " + header + body.tobytes()
