"""What the rules tell the recogniser: how to write words, and a bonus for sentences that hold their phrases."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from cnviz.language import main, tokens
from cnviz.listening.primer import Primer
from cnviz.rules.automaton import Automaton, State
from cnviz.rules.built_ins import numerals
from cnviz.rules.matcher import Matcher
from cnviz.rules.model import Rules
from cnviz.text import fold

BONUS = 2.0
"""Added to a sentence's log probability for each word of a phrase that it holds."""
_PAID_WORDS = 3
"""A phrase earns for no more words than this, since the rest of a long one costs the model nothing to recite."""
_EXPECTED_WORDS = 2
"""The first phrase that answers the service's prompt earns for so many more."""

BETWEEN_FIGURES, CURRENCIES = ".,:/", "£$€¥"
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
"""Thai, Lao, Burmese and Khmer are written without spaces, and a letter of theirs is no token."""


class Hints:
    def __init__(self, rules: Rules, encode: Callable[[str], list[int]]) -> None:
        self.primer, self._expected = Primer(rules, encode), rules.expected
        self._matcher = matcher = _word_for_word(rules.after(None))
        letters = set("".join(word for word in matcher.words if any(map(str.isdigit, word))))
        self.spells_numbers = bool(matcher.words or matcher.finder) and not letters
        """Whisper drops digits when it writes figures, so it may write them only if a phrase does."""
        self.signs = {sign for sign in BETWEEN_FIGURES if sign in letters or (letters and matcher.finder)}
        """Those that figures need. Other punctuation is barred."""
        if letters:
            pays = any(braces.name == "money" for braces in matcher.built_ins)
            self.signs |= {sign for sign in CURRENCIES if pays or sign in letters or sign in matcher.words}
        self._beginnings = {word[:size] for word in matcher.words for size in range(1, len(word) + 1)}
        unspaced = sorted(filter(re.compile(f"[{_UNSPACED}]").search, matcher.words), key=len, reverse=True)
        self._word = re.compile("|".join([*map(re.escape, unspaced), f"[{_UNSPACED}]", rf"[^\s{_UNSPACED}]+"]))

    def words(self, text: str) -> list[str]:
        """In small letters. A hyphen parts two words if the rules know one of them, and not the whole."""
        words = list[str]()
        for word in self._word.findall(text.lower()):
            parts = word.split("-")
            if len(characters := tokens(word)) > 1:
                words += characters
            elif fold(word) in self._matcher.words or "".join(parts).isdigit():
                words.append(word)
            else:
                words += parts if any(map(self._matcher.is_telling, parts)) else [word]
        return [word.rstrip(BETWEEN_FIGURES) for word in words if word.strip("'-" + BETWEEN_FIGURES)]

    def bonus(self, words: Sequence[str], final: bool) -> float:
        """A sentence that is not ``final`` is trusted to finish the word and the phrase that it has begun."""
        said = [token for word in words for token in tokens(word, self._matcher.language)]
        paid, earned, answered = set[str](), 0, False
        for phrase, is_expected in self._phrases(said, final):
            fresh = self._paying(phrase) - paid  # a word said again earns nothing
            earned += min(len(fresh), _PAID_WORDS)
            answered |= is_expected and bool(paid | fresh)
            paid |= fresh
        return BONUS * (earned + _EXPECTED_WORDS * answered)

    def _paying(self, phrase: list[str]) -> set[str]:
        """A number counts as one word with all that joins it, so that the bonus favours no value over another."""
        known = self._beginnings.intersection(phrase)
        finder, language = self._matcher.finder, main(self._matcher.language)
        if not finder or not (telling := set(filter(finder.tells, phrase))):
            return known
        numbers = {one for one in telling if numerals.is_cardinal(one, language) or numerals.ordinal(one, language)}
        others = {token for token in known if not finder.sees(token)}
        return others | {numerals.UNREAD if token in numbers else token for token in telling}

    def _phrases(self, said: list[str], final: bool) -> Iterator[tuple[list[str], bool]]:
        """The tokens of each phrase, and whether it answers the prompt."""
        group, at = self._matcher.main, 0
        matches = {match.positions[0]: match for match in self._matcher.match(said, True, self._expected)[0]}
        while at < len(said):
            if not final and (begun := self._walk(group.automaton, said, at)[1]):
                yield said[at:], any(group.phrases[number].concept in self._expected for number in begun)
                return
            if match := matches.get(at):
                yield [said[place] for place in match.positions], match.phrase.concept in self._expected
                at = match.positions[-1]
            at += 1

    def _walk(self, automaton: Automaton, said: list[str], begin: int) -> tuple[set[int], set[int]]:
        """Where a phrase from ``begin`` might end before the last token, and the phrases that might take them all."""
        ends, begun, last = set[int](), set[int](), len(said) - 1
        todo: list[tuple[State, int]] = [(automaton.start, begin)]
        for state, at in todo:
            if state.ended:
                ends.add(at)
            onward = []
            if at < last:
                onward += [(following, at + 1)] if (following := automaton.step(state, said[at])) else []
            elif said[at] in self._beginnings:
                ways = (nodes for word, nodes in state.onward.items() if word.startswith(said[at]))
                begun.update(automaton.owner[node] for nodes in ways for node in nodes)
            for braces, nodes in state.braces.items():
                group = self._matcher.named.get(braces.name)
                inner_ends, is_open = self._walk(group.automaton, said, at) if group else self._run(said, at)
                onward += [(automaton.state(nodes), end) for end in inner_ends]
                begun.update(automaton.owner[node] for node in nodes if is_open)
            todo += [one for one in onward if one not in todo]
        return ends, begun

    def _run(self, said: list[str], begin: int) -> tuple[set[int], bool]:
        """As ``_walk``, for a built-in. Any run of its words might become one."""
        finder, end = self._matcher.finder, begin
        while finder and end < len(said) and finder.sees(said[end]):
            end += 1
        return set(range(begin + 1, min(end + 1, len(said)))), end >= max(begin + 1, len(said) - 1)


@lru_cache(maxsize=1)
def _word_for_word(rules: Rules) -> Matcher:
    """A phrase that jumps words earns nothing, or the model would gain by strewing its words among others."""
    return rules.matcher if rules.adjacent else Matcher(rules.phrases, rules.parts, rules.language, True)
