"""Write a network for other toolkits: SRILM's mesh and Kaldi's sausages."""

from __future__ import annotations

import math

from cnviz.errors import InputError
from cnviz.exports.record import as_field, comment, unmistakable, word_numbers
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
        entries.sort(key=lambda excerpt: -excerpt[1])
        lines.append(f"align {place} " + " ".join(f"{word} {posterior:.9g}" for word, posterior in entries))
        if lattice.timed:
            lines += [_info(place, word) for word in group.words]
    return "\n".join(lines) + "\n"


def _info(place: int, word: Word) -> str:
    """SRILM weighs a word that has this line by its acoustic field, so that holds the log posterior."""
    weight = math.log10(max(word.posterior, 1e-99))
    return f"info {place} {as_field(word.word)} {word.start:.3f} {word.end - word.start:.3f} {weight:.7g} 0 : :"


def sausages(analysis: Analysis, words: Symbols | None) -> str:
    """One line. Words become numbers where there is a symbol table."""
    lattice = analysis.lattice
    numbers = word_numbers(lattice, words)
    parts = [as_field(lattice.id)]
    for group in analysis.classes:
        try:
            entries = [
                (unmistakable(w.word, lattice) if numbers is None else numbers[w.word], w.posterior)
                for w in group.words
            ]
        except KeyError as error:
            raise InputError(
                lattice.file, None, f"the word {quote(error.args[0])} is not in the symbol table"
            ) from None
        entries += [("<eps>" if numbers is None else 0, group.epsilon)] if group.epsilon else []
        entries.sort(key=lambda excerpt: -excerpt[1])
        parts.append("[ " + "".join([f"{word} {posterior:.7g} " for word, posterior in entries]) + "]")
    return " ".join(parts) + " \n"
