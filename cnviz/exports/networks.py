"""Write a network for other toolkits: SRILM's mesh and Kaldi's sausages."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from cnviz.compiled import Ints
from cnviz.errors import InputError
from cnviz.exports.record import as_field, comment, unmistakable, word_numbers
from cnviz.lattice.batch import Lattices
from cnviz.network.batch import Networks
from cnviz.network.model import Word
from cnviz.pipeline import Analysis
from cnviz.read_options import Symbols
from cnviz.text import quote


def mesh(analysis: Analysis) -> str:
    lattice = analysis.lattice
    lines = [
        f"name {as_field(lattice.id)}",
        f"numaligns {len(analysis.classes)}",
        "posterior 1",
        f"## {comment(analysis)}",
    ]
    for place, group in enumerate(analysis.classes):
        entries = [(as_field(word.word), word.posterior) for word in group.words]
        entries += [("*DELETE*", group.epsilon)] if group.epsilon else []
        entries.sort(key=lambda entry: -entry[1])
        lines.append(f"align {place} " + " ".join(f"{word} {posterior:.9g}" for word, posterior in entries))
        if lattice.timed:
            lines += [_info(place, word) for word in group.words]
    return "\n".join(lines) + "\n"


def _info(place: int, word: Word) -> str:
    """SRILM weighs a word that has this line by its acoustic field, so that holds the log posterior."""
    weight = math.log10(max(word.posterior, 1e-99))
    return f"info {place} {as_field(word.word)} {word.start:.3f} {word.end - word.start:.3f} {weight:.7g} 0 : :"


def sausages(lattices: Lattices, networks: Networks, prune_ratio: float, words: Symbols | None) -> list[str]:
    """A line for each. Words become numbers where there is a symbol table."""
    whole = networks.whole
    kept = whole.survives(prune_ratio)
    entries, with_epsilon = np.flatnonzero(kept[whole.entry_class]), np.flatnonzero(kept & (whole.epsilon != 0))
    place = np.concatenate([whole.entry_class[entries], with_epsilon])
    posterior = np.concatenate([whole.posterior[entries], whole.epsilon[with_epsilon]])
    order = np.argsort(place - 1j * posterior, kind="stable")  # as a lexsort, but quick on what is nearly in order
    word, place = np.append(whole.word[entries], np.full(len(with_epsilon), -1))[order], place[order]

    # One template for the whole batch, filled in one call: formatting the numbers is then nearly all the work.
    pieces = np.empty((len(word), 2), object)
    pieces[:, 0] = np.array(["", " ["], object)[(np.diff(place, prepend=-1) > 0).astype(np.int8)]
    pieces[:, 1] = _fields(lattices, whole.vocabulary, word, words)
    closing = np.flatnonzero(np.diff(place, append=len(whole)) > 0)
    ends = np.concatenate([closing + 1, networks.classes.among(place).offset[1:]])
    marks = np.array([" ]", "\n"], object).repeat([len(closing), len(networks)])
    template = "".join(np.insert(pieces.ravel(), 2 * ends, marks).tolist())
    lines = (template % tuple(posterior[order].tolist())).split("\n")
    return [f"{as_field(one.id)}{line} \n" for one, line in zip(lattices.identities, lines, strict=False)]


def _fields(lattices: Lattices, vocabulary: Sequence[str], word: Ints, words: Symbols | None) -> np.ndarray:
    """For each entry, its word and the place for its posterior. The word -1 is epsilon."""
    numbers, fields = word_numbers(lattices, words), np.empty(len(vocabulary) + 1, object)
    fields[-1] = " <eps> %.7g" if numbers is None else " 0 %.7g"
    for number in np.bincount(word[word >= 0]).nonzero()[0].tolist():
        label = vocabulary[number]
        if numbers is not None and label not in numbers:
            raise InputError(lattices.identities[0].file, None, f"the word {quote(label)} is not in the symbol table")
        written = unmistakable(label, lattices).replace("%", "%%") if numbers is None else numbers[label]
        fields[number] = f" {written} %.7g"
    return fields[word]
