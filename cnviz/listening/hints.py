"""What the rules tell the recogniser: a prompt, and a bonus for sentences that hold their phrases."""

from __future__ import annotations

import difflib
import heapq
import re
from collections.abc import Callable, Sequence

from cnviz.rules.model import Rules
from cnviz.rules.phrases import Pattern
from cnviz.text import fold

PROMPT_TOKENS = 200
"""Whisper's decoder holds 448 tokens, of which half are for what it hears."""
BONUS = 2.0
"""Added to a sentence's log probability for each word of a phrase that it holds."""
_PAID_WORDS = 3
"""A phrase earns for no more words than this, since the rest of a long one costs the model nothing to recite."""

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
"""Thai, Lao, Burmese, Khmer, Japanese and Chinese are written without spaces."""


class Hints:
    def __init__(self, rules: Rules, encode: Callable[[str], list[int]]) -> None:
        self.automaton = rules.matcher.main.automaton
        self.phrases = _cover([words for phrase in rules.phrases for words in _wordings(phrase.pattern)])
        self.tokens = [encode(" " + " ".join(words)) for words in self.phrases]
        self.all_fit = sum(map(len, self.tokens)) <= PROMPT_TOKENS
        words = self.automaton.words
        self.spells_numbers = bool(words) and not any(letter.isdigit() for word in words for letter in word)
        self.beginnings = {word[:size] for word in words for size in range(1, len(word) + 1)}
        unspaced = sorted((word for word in words if re.search(f"[{_UNSPACED}]", word)), key=len, reverse=True)
        self._word = re.compile("|".join([*map(re.escape, unspaced), f"[{_UNSPACED}]", rf"[^\s{_UNSPACED}]+"]))

    def prompt(self, heard: Sequence[str] = ()) -> list[int]:
        """The phrases, or where they do not all fit, those spelt most like some words of a first pass."""
        near: dict[str, float] = {}
        for word in set(heard):
            for match in difflib.get_close_matches(word, self.automaton.words, n=8, cutoff=0.5):
                near[match] = max(near.get(match, 0), difflib.SequenceMatcher(None, word, match).ratio())
        likeness = [sum(near.get(word, 0) for word in words) / (len(words) + 0.5) for words in self.phrases]
        prompt: list[int] = []
        for number in sorted(range(len(self.phrases)), key=lambda number: -likeness[number]):
            if len(prompt) + len(self.tokens[number]) <= PROMPT_TOKENS:
                prompt += self.tokens[number]
        return prompt

    def words(self, text: str) -> list[str]:
        """In small letters. A hyphen parts two words if the rules know one of them, and not the whole."""
        known, words = self.automaton.words, list[str]()
        for word in self._word.findall(text.lower()):
            parts = word.split("-")
            words += parts if fold(word) not in known and not known.isdisjoint(parts) else [word]
        return [word for word in words if word.strip("'-")]

    def bonus(self, words: Sequence[str], final: bool) -> float:
        """A sentence that is not ``final`` is trusted to finish the word and the phrase that it has begun."""
        words, paid, earned, at = list(map(fold, words)), set[str](), 0, 0
        while at < len(words):
            end = len(words) if not final and self._could_finish(words[at:]) else self._longest(words, at)
            earned += min(len(set(words[at:end]) - paid), _PAID_WORDS)  # a word said again earns nothing
            paid.update(words[at:end])
            at = max(end, at + 1)
        return BONUS * earned

    def _longest(self, words: Sequence[str], at: int) -> int:
        end, state = at, self.automaton.start
        while at < len(words) and (following := self.automaton.step(state, words[at])):
            state, at = following, at + 1
            end = at if state.ended else end
        return end

    def _could_finish(self, words: Sequence[str]) -> bool:
        if words[-1] not in self.beginnings:
            return False
        state = self.automaton.start
        for word in words[:-1]:
            if (following := self.automaton.step(state, word)) is None:
                return False
            state = following
        return any(word.startswith(words[-1]) for word in state.onward)


def _wordings(choice: Pattern) -> list[tuple[str, ...]]:
    """Ways to say a phrase that between them use each of its words. There are no more of them than it has words."""
    wordings = []
    for option in filter(None, choice.options):
        parts = [[(item,)] if isinstance(item, str) else _wordings(item) for item in option]
        for turn in range(max(map(len, parts))):
            wordings.append(tuple(word for part in parts for word in part[turn % len(part)]))
    return wordings


def _cover(wordings: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Few wordings that hold every word, in the file's order: the greedy choice, with gains counted lazily."""
    waiting = sorted((-len(set(words)), len(words), number) for number, words in enumerate(wordings))
    covered: set[str] = set()
    chosen = []
    while waiting:
        promised, size, number = heapq.heappop(waiting)
        gain = len(set(wordings[number]) - covered)
        if gain == -promised:
            chosen.append(number)
            covered.update(wordings[number])
        elif gain:
            heapq.heappush(waiting, (-gain, size, number))
    return [wordings[number] for number in sorted(chosen)]
