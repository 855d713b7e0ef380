"""Going through the turns that have no meaning yet: in which order, what is filled in, and which names are in use."""

from __future__ import annotations

import difflib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from cnviz.language import tokens_of
from cnviz.references import aside
from cnviz.references.cells import NOTHING
from cnviz.rules.function_words import FUNCTION_WORDS
from cnviz.rules.interpretation import canonical, elements
from cnviz.rules.model import Rules
from cnviz.text import fold
from cnviz.workspace.collections import Contents
from cnviz.workspace.corrections import reference_of


class Card(NamedTuple):
    """A turn, as it is put to the user."""

    key: str
    said: str
    meant: str
    guessed: tuple[str, ...]
    """Which of these are the app's guess, as ``GUESSABLE`` names them."""
    labelled: bool
    aside: bool
    prompt: str


def similar_together(sentences: Mapping[str, Sequence[str]]) -> list[str]:
    """The keys, sorted by each sentence's commonest telling word, then by its next, and so on."""
    words = {key: set(tokens_of(map(fold, sentence), "")) for key, sentence in sentences.items()}
    uses = Counter(word for some in words.values() for word in some)
    ranked = sorted(uses, key=lambda word: (word in FUNCTION_WORDS, -uses[word], word))
    rank = {word: n for n, word in enumerate(ranked)}
    return sorted(words, key=lambda key: (not words[key], sorted(map(rank.__getitem__, words[key]))))


@lru_cache(maxsize=1 << 15)
def names_in(meaning: str) -> tuple[str, ...]:
    """Its heads, names and values, as they are written."""
    pieces = (piece.strip() for element in elements(meaning) for piece in element.text.replace("+", "=").split("="))
    return tuple(filter(None, pieces))


def near_misses(meaning: str, known: Iterable[str]) -> dict[str, str]:
    """Its names and values that are not known, each with the known one that it may be a slip for, if any."""
    spellings = {fold(name): name for name in known}
    return {
        name: "".join(spellings[near] for near in difflib.get_close_matches(fold(name), spellings, 1, 0.75))
        for name in names_in(meaning)
        if fold(name) not in spellings
    }


@dataclass(frozen=True, eq=False)
class Labelling:
    contents: Contents
    rules: Rules
    sets_aside: bool

    @cached_property
    def unlabelled(self) -> set[str]:
        """The keys of the turns that have no meaning."""
        find, turns = self.contents.corpus.references.find, self.contents.utterances.items()
        return {key for key, one in turns if not (row := find(*one.names)) or row.interpretation is None}

    def card(self, key: str, heard: Sequence[str]) -> Card:
        """No meaning is guessed for a turn that is set aside, or that its label will put there."""
        row, utterance = reference_of(self.contents, key), self.contents.utterances[key]
        references = self.contents.corpus.references
        is_aside = row.id in self._aside if row.id in references.rows else self._draws and aside.is_drawn(row.id)
        prompt, said, meant, guessed = references.prompt_of(utterance), row.written, row.interpretation, []
        if said is None and meant is None:
            said = " ".join(heard)
            guessed.append("words")
        if meant is None and self.rules.interpretations and not is_aside:
            meant = self.rules.after(prompt).read(heard if row.words is None else row.words).interpretation or ""
            guessed.append("meaning")
        shown = NOTHING if meant == "" else meant or ""
        return Card(key, said or "", shown, tuple(guessed), row.interpretation is not None, is_aside, prompt)

    @cached_property
    def _aside(self) -> frozenset[str]:
        return aside.set_aside(self.contents.corpus.references, self.sets_aside)

    @cached_property
    def _draws(self) -> bool:
        return self.sets_aside and not aside.is_named(self.contents.corpus.references)

    @cached_property
    def meanings(self) -> list[str]:
        """Those in use, the commonest first and each in one spelling."""
        given = Counter(filter(None, [row.interpretation for row in self.contents.corpus.references.rows.values()]))
        given.update(rule.then for rule in self.rules.interpretations if "{" not in rule.then)
        spellings: dict[str | None, str] = {}
        uses: Counter[str] = Counter()
        for meaning, times in given.items():
            uses[spellings.setdefault(canonical(meaning), meaning)] += times
        return [meaning for meaning, _ in uses.most_common()]

    @cached_property
    def names(self) -> list[str]:
        """The heads, names and values of the references and the rules."""
        meanings = (*self.meanings, *(rule.then for rule in self.rules.interpretations))
        found = [name for meaning in meanings for name in names_in(meaning)]
        found += [phrase.value for phrase in self.rules.phrases if phrase.value]
        return [name for name in dict.fromkeys(found) if "{" not in name]
