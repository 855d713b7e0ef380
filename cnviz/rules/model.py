"""A set of rules, and the reading it gives of a sentence (Minescu and Damnati, section 2)."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, compress
from typing import NamedTuple

from cnviz.rules.conditions import Condition
from cnviz.rules.interpretation import canonical
from cnviz.rules.matcher import Match as Match
from cnviz.rules.matcher import Matcher, by_words
from cnviz.rules.matcher import Phrase as Phrase
from cnviz.rules.phrases import Braces
from cnviz.rules.syntax import Call, Pick
from cnviz.rules.templates import fill, placeholders
from cnviz.rules.wording import in_words, one_or_other
from cnviz.text import fold

PROMPT = "prompt"
"""A condition tests what the service had just asked with ``prompt=name``, unless a concept is called so."""
_REMEMBERED, _SHORT = 10_000, 40
"""Meanings that are kept between sentences, and so many sentences of at most so many tokens."""


class Rule(NamedTuple):
    number: int
    """Its priority, from 1."""
    line: int
    when: str
    then: str
    condition: Condition
    template: Call
    say: str = ""
    confirm: float | None = None
    """Its own level below which to confirm: 0 for never, and infinity for always."""


class SentenceTest(NamedTuple):
    sentence: str
    wanted: str | None
    """None if it should be rejected."""
    line: int
    prompt: str | None = None


@dataclass(frozen=True, eq=False, slots=True)
class Meaning:
    """What the rules make of some concepts."""

    values: dict[str, str]
    """Each concept, with the value of its first occurrence (its own name if it has no values)."""
    rule: Rule | None
    interpretation: str | None
    facts: dict[str, str]
    """The values, and whatever else the rules ask about the matches: see ``Rules.values_after``."""
    taken: Collection[tuple[str, str]]
    """Each concept with each of its values among those facts."""
    for_people: dict[str, str]
    """The facts, with each date as a person says it."""

    @property
    def wording(self) -> str | None:
        """The interpretation in plain words, where the rule gives them."""
        return (self.rule and self.rule.say and in_words(self.rule.say, self.for_people)) or self.interpretation

    def or_else(self, other: Meaning) -> str | None:
        """Both values in plain words, if one rule gives both meanings and they differ in one value alone."""
        if self.rule is None or self.rule is not other.rule:
            return None
        differing = {name for name in placeholders(self.rule.template) if self.facts.get(name) != other.facts.get(name)}
        if len(differing) != 1 or not differing <= self.facts.keys() & other.facts.keys():
            return None
        return one_or_other(self.rule.say, differing.pop(), self.for_people, other.for_people)


class Reading(NamedTuple):
    """The matcher's trace for one sentence. Every explanation is drawn from it."""

    words: Sequence[str]
    non_empty: Sequence[int]
    """Positions of the words that some phrase uses."""
    matches: Sequence[Match]
    meaning: Meaning

    @property
    def concepts(self) -> list[str]:
        return [match.phrase.label for match in self.matches]

    @property
    def values(self) -> dict[str, str]:
        return self.meaning.values

    @property
    def facts(self) -> dict[str, str]:
        return self.meaning.facts

    @property
    def rule(self) -> Rule | None:
        return self.meaning.rule

    @property
    def interpretation(self) -> str | None:
        return self.meaning.interpretation


@dataclass(frozen=True, eq=False, repr=False)
class Rules:
    """Get one from ``load_rules`` or ``parse_rules``."""

    file: str = ""
    text: str = ""
    concepts: dict[str, int] = field(default_factory=dict)
    """Each concept's line, in the order of the file."""
    phrases: Sequence[Phrase] = ()
    interpretations: Sequence[Rule] = ()
    markers: frozenset[str] = frozenset()
    reject_without_concept: bool = False
    picks: dict[str, Pick] = field(default_factory=dict)
    """The placeholders that are more than a concept's name, such as ``Drink:last``."""
    tests: Sequence[SentenceTest] = ()
    language: str = ""
    adjacent: bool = False
    parts: dict[str, list[Phrase]] = field(default_factory=dict)
    borrowed: dict[str, list[str] | None] = field(default_factory=dict)
    """The values that each concept can take from braces; None where they cannot be listed, as with ``{money}``."""
    prompt: str | None = None
    """See ``after``."""

    def __bool__(self) -> bool:
        """False where there is no rule file."""
        return bool(self.text)

    @cached_property
    def matcher(self) -> Matcher:
        return (
            self.after(None).matcher if self.prompt else Matcher(self.phrases, self.parts, self.language, self.adjacent)
        )

    @property
    def every_phrase(self) -> list[Phrase]:
        """Those of the concepts, and then those of the parts."""
        return [*self.phrases, *(phrase for some in self.parts.values() for phrase in some)]

    @cached_property
    def prompts(self) -> frozenset[str]:
        """Those that some condition names, folded."""
        tests = (name.partition("=") for name in self.tested)
        return frozenset(value for name, _, value in tests if name == PROMPT and name not in self.concepts)

    @cached_property
    def digest(self) -> str:
        """The same for rules that differ only in their comments, layout, wordings, levels or tests."""
        phrases = [phrase[:3] for phrase in self.every_phrase]
        rules = [(rule.when.split(), canonical(rule.then)) for rule in self.interpretations]
        facts = phrases, rules, self.language, self.adjacent, sorted(self.markers), self.reject_without_concept
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    def after(self, prompt: str | None) -> Rules:
        """The same rules, for the answer to a prompt. One that no condition names changes nothing."""
        name = fold(prompt.strip()) if prompt and self.prompts else None
        name = name if name in self.prompts else None
        if name == self.prompt:
            return self
        kin = self._by_prompt
        if name not in kin:
            other = replace(self, prompt=name)
            vars(other)["_by_prompt"] = kin
            kin.setdefault(name, other)
        return kin[name]

    @cached_property
    def _by_prompt(self) -> dict[str | None, Rules]:
        return {self.prompt: self}

    @cached_property
    def expected(self) -> frozenset[str]:
        """The concepts of the rules that name this prompt. They win where two phrases match the same words."""
        label = f"{PROMPT}={self.prompt}"
        asked = (rule.condition for rule in self.interpretations if self.prompt and label in rule.condition.wanted())
        return frozenset(name.partition("=")[0] for condition in asked for name in condition.wanted()) - {PROMPT}

    def alone(self, word: str) -> Phrase | None:
        """The phrase that a word makes on its own."""
        return self.matcher.alone(word)

    @cached_property
    def known_values(self) -> dict[str, set[str | None]]:
        """What each concept can give, as ``canonical`` spells it. None stands for values that cannot be listed."""
        found: dict[str, set[str | None]] = {}
        for phrase in self.phrases:
            found.setdefault(phrase.concept, set()).add(canonical(phrase.gives))
        for concept, values in self.borrowed.items():
            found[concept].update(map(canonical, [None] if values is None else values))
        return found

    @cached_property
    def tested(self) -> frozenset[str]:
        """Each ``Concept=value`` that a condition names."""
        return frozenset(name for rule in self.interpretations for name in rule.condition.names() if "=" in name)

    def pick(self, placeholder: str) -> Pick:
        return self.picks.get(placeholder) or Pick(placeholder)

    def is_non_empty(self, word: str) -> bool:
        """Whether some phrase uses the word. With no rule file, every word is non-empty."""
        return not self.text or self.matcher.is_non_empty(word)

    def bears(self, word: str) -> bool:
        """Whether a word can bear on a reading at all. An empty one does where it could break a phrase."""
        return bool(self.matcher.seen(word))

    def read(self, sentence: str | Sequence[str]) -> Reading:
        """Match the phrases, and take the first rule that holds."""
        words, matcher = sentence.split() if isinstance(sentence, str) else sentence, self.matcher
        each = list(map(matcher.seen, words))
        found, meaning = self.understood(tuple(chain.from_iterable(each)))
        non_empty = list(compress(range(len(words)), map(matcher.is_non_empty, words) if matcher.empty else each))
        return Reading(words, non_empty if self.text else range(len(words)), by_words(found, each), meaning)

    def meaning_of(self, words: Sequence[str]) -> Meaning:
        """As ``read`` finds it, where the places of the matches are not wanted."""
        return self.understood(tuple(chain.from_iterable(map(self.matcher.seen, words))))[1]

    def understood(self, seen: tuple[str, ...]) -> tuple[list[Match], Meaning]:
        """Given the tokens that the matcher sees, so that sentences which differ in no other are matched once."""
        if (found := self._sentences.get(seen)) is None:
            matches = self.match(seen)[0]
            found = matches, self.meaning(self.values_after({}, matches))
            if len(seen) <= _SHORT:
                if len(self._sentences) > _REMEMBERED:
                    self._sentences.clear()
                self._sentences[seen] = found
        return found

    @cached_property
    def _sentences(self) -> dict[tuple[str, ...], tuple[list[Match], Meaning]]:
        return {}

    def match(self, seen: Sequence[str], final: bool = True) -> tuple[list[Match], int]:
        """As ``Matcher.match``, for tokens that ``Matcher.seen`` gave."""
        return self.matcher.match(seen, final, self.expected)

    def values_after(self, values: dict[str, str], matches: Sequence[Match]) -> dict[str, str]:
        """What is remembered of the matches so far, with some further ones.

        That is each concept's first value and, only where a rule asks, ``Concept=value``, ``Concept:last`` and
        ``Concept:all``. The less is remembered, the more readings ``alternatives`` can carry forward together.
        """
        if matches:
            values = values.copy()
        for phrase, _ in matches:
            value = phrase.gives
            values.setdefault(phrase.concept, value)
            if self.tested and phrase.label in self.tested:
                values[phrase.label] = value
            for name, (concept, which) in self.picks.items():
                if concept != phrase.concept:
                    continue
                if which == "last" or name not in values:
                    values[name] = value
                elif which == "all" and f"+{value}+" not in f"+{values[name]}+":
                    values[name] += f"+{value}"
        return values

    def meaning(self, values: dict[str, str]) -> Meaning:
        key = frozenset(values.items())
        if (meaning := self._meanings.get(key)) is None:
            if len(self._meanings) > _REMEMBERED:
                self._meanings.clear()
            rule = next(self.holding(set(values)), None)
            asks_more = self.picks or self.tested
            firsts = {name: value for name, value in values.items() if name in self.concepts} if asks_more else values
            taken = self._taken(values) if asks_more else values.items()
            interpretation = (rule and fill(rule.template, values)) or None
            meaning = self._meanings[key] = Meaning(
                firsts, rule, interpretation, values, taken, self._for_people(values)
            )
        return meaning

    def _for_people(self, facts: dict[str, str]) -> dict[str, str]:
        if self._dated.isdisjoint(facts):
            return facts
        from cnviz.rules.built_ins.values import dates_in_words

        dated = (name for name in facts if self.pick(name).concept in self._dated)
        return facts | {name: dates_in_words(facts[name], self.language) for name in dated}

    @cached_property
    def _dated(self) -> set[str]:
        """The names that can take their value from ``{date}``, through any depth of braces."""
        names = [braces.name for braces in self.matcher.built_ins if braces.name == "date"]
        for name in names:
            lent = (one for one in self.every_phrase if one.value is None and "{" in one.text)
            names += {one.concept for one in lent if Braces(name) in one.pattern.braces}.difference(names)
        return set(names)

    def _taken(self, facts: dict[str, str]) -> Collection[tuple[str, str]]:
        found = set()
        for name, value in facts.items():
            concept, which = self.pick(name.partition("=")[0])
            found |= {(concept, one) for one in (value.split("+") if which == "all" else [value])}
        return found

    @cached_property
    def _meanings(self) -> dict[object, Meaning]:
        return {}

    def holding(self, concepts: Set[str]) -> Iterator[Rule]:
        """The rules that hold, in order of priority. None does for a sentence with no concept."""
        if not concepts:
            return
        index = self._by_trigger
        if self.prompt:
            concepts = {*concepts, f"{PROMPT}={self.prompt}"}
        for number in sorted(set(index.get(None, ())).union(*(index.get(concept, ()) for concept in concepts))):
            if self.interpretations[number].condition.holds(concepts):
                yield self.interpretations[number]

    @cached_property
    def _by_trigger(self) -> dict[str | None, list[int]]:
        index: dict[str | None, list[int]] = {}
        for number, rule in enumerate(self.interpretations):
            for concept in rule.condition.triggers() or [None]:
                index.setdefault(concept, []).append(number)
        return index

    def first_pass(self, labels: Sequence[str], words: Sequence[str]) -> str | None:
        """Why a 1-best is rejected before any network is built (section 3.2). ``labels`` has its non-words too."""
        if self.markers and (marker := next((label for label in labels if fold(label) in self.markers), None)):
            return f"the 1-best holds the marker {marker}"
        if not words:
            return "the 1-best has no word"
        if self.reject_without_concept and not self.meaning_of(words).values:
            return "the 1-best has no concept"
        return None


NO_RULES = Rules()
