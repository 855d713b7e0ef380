"""An addition to a rule file, and what it does to the readings of some examples."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cnviz import waiting
from cnviz.errors import CnvizError
from cnviz.language import tokens_of
from cnviz.rules import editing, lookup
from cnviz.rules.automaton import Automaton
from cnviz.rules.interpretation import canonical, differing
from cnviz.rules.loader import parse_rules
from cnviz.rules.model import Meaning, Reading, Rules
from cnviz.rules.phrases import Pattern
from cnviz.rules.testing import newly_failing
from cnviz.suggest.drafting.examples import Example


class NewPhrase(NamedTuple):
    concept: str
    value: str | None
    text: str


class NewConcept(NamedTuple):
    name: str
    phrases: dict[str | None, list[str]]
    section: str
    """``concepts`` or ``parts``."""


class NewRule(NamedTuple):
    when: str
    then: str
    above: Sequence[tuple[str, str]] = ()
    """The ``when`` and ``then`` of the rules that it must come before, if the file has them."""


@dataclass(frozen=True)
class Addition:
    """It brings all that it needs, so it can be written without any other."""

    described: str = ""
    phrases: Sequence[NewPhrase] = ()
    concepts: Sequence[NewConcept] = ()
    rule: NewRule | None = None
    fixed: Sequence[str] = ()
    broken: Sequence[str] = ()
    """The ids of the examples that go right, and wrong, if it alone is added."""

    def written(self, text: str) -> str:
        """The rule file with this added. What another addition has already brought is not written twice."""
        rules = _parsed(text)
        lacking = [one for one in self.concepts if one.name not in rules.concepts and one.name not in rules.parts]
        for section in "parts", "concepts":
            if listed := {one.name: one.phrases for one in lacking if one.section == section}:
                text = editing.add_concepts(text, listed, section)
        for concept, value, phrase in self.phrases:
            rules = _parsed(text)
            there = lookup.phrases_of(rules, lookup.home(rules, concept, value) or concept)
            if not any((one.value, one.text) == (value, phrase) for one in there):
                text = editing.add_phrase(text, phrase, concept, value)
        if self.rule:
            numbers = {(rule.when, rule.then): rule.number for rule in reversed(_parsed(text).interpretations)}
            if self.rule[:2] not in numbers:
                before = min((numbers[one] for one in self.rule.above if one in numbers), default=None)
                text = editing.add_rule(text, self.rule.when, self.rule.then, before)
        return text


def _parsed(text: str) -> Rules:
    """With the arguments that the edits give, so that the loader remembers it for them."""
    return parse_rules(text, "rules.yaml")


class Marked(NamedTuple):
    """Some rules, with what they make of each example."""

    rules: Rules
    examples: Sequence[Example]
    meanings: list[Meaning]
    holding: dict[str, set[int]]
    """The examples in which each token stands."""
    reread: Sequence[int] = ()
    """Those that the last addition could change."""

    @classmethod
    def of(cls, rules: Rules, examples: Sequence[Example]) -> Marked:
        holding: dict[str, set[int]] = {}
        for n, example in enumerate(examples):
            for token in tokens_of(example.words, rules.language):
                holding.setdefault(token, set()).add(n)
        return cls(rules, examples, [rules.after(one.prompt).meaning_of(one.words) for one in examples], holding)

    def readings(self) -> list[Reading]:
        return [self.rules.after(one.prompt).read(one.words) for one in self.examples]

    def is_right(self, n: int) -> bool:
        return canonical(self.meanings[n].interpretation) == canonical(self.examples[n].interpretation)

    def errors(self, n: int) -> int:
        given, wanted = self.meanings[n].interpretation, self.examples[n].interpretation
        return len(differing(given, wanted)) + len(differing(wanted, given))

    def after(self, addition: Addition) -> Marked | None:
        """None if the file cannot take it."""
        waiting.check()
        try:
            rules = _parsed(addition.written(self.rules.text))
        except CnvizError:
            return None
        meanings, reread = self.meanings.copy(), sorted(self._at_stake(rules))
        for n in reread:
            meanings[n] = rules.after(self.examples[n].prompt).meaning_of(self.examples[n].words)
        return self._replace(rules=rules, meanings=meanings, reread=reread)

    def _at_stake(self, rules: Rules) -> Iterable[int]:
        """The examples on which a new phrase bears, or with a concept that a new rule asks for."""
        known = {one[:3] for one in self.rules.every_phrase}
        patterns = [one.pattern for one in rules.every_phrase if one[:3] not in known]
        old = {(rule.when, rule.then) for rule in self.rules.interpretations}
        new = [rule.condition for rule in rules.interpretations if (rule.when, rule.then) not in old]
        asks_widely = any(one.triggers() is None or "=" in "".join(one.wanted()) for one in new)
        if asks_widely or any(one.braces for one in patterns):
            return range(len(self.examples))
        asked = {name for one in new for name in one.wanted()}
        found = {n for n, meaning in enumerate(self.meanings) if not asked.isdisjoint(meaning.values)} if new else set()
        return found.union(*map(self._touched_by, patterns))

    def _touched_by(self, pattern: Pattern) -> set[int]:
        """Those that it could match, and those with a word that it makes non-empty."""
        words = Automaton([pattern], self.rules.language).words
        holding = {token: self.holding.get(token, set()) for token in words}
        first, *others = pattern.options
        if others or not words or not all(isinstance(item, str) for item in first):  # some words may be left out
            return set().union(*holding.values())
        fresh = words - self.rules.matcher.words
        return set.intersection(*holding.values()).union(*(holding[token] for token in fresh))

    def altered(self, after: Marked) -> list[int]:
        """The examples to which an addition gave another interpretation."""
        return [n for n in after.reread if self.meanings[n].interpretation != after.meanings[n].interpretation]

    def changes(self, after: Marked) -> tuple[list[str], list[str]]:
        """The ids of the examples that an addition fixed, and of those that it broke."""
        changed = [n for n in self.altered(after) if self.is_right(n) != after.is_right(n)]
        fixed, broken = ([self.examples[n].id for n in changed if one.is_right(n)] for one in (after, self))
        return fixed, broken

    def gains_by(self, after: Marked) -> bool:
        fixed, broken = self.changes(after)
        return len(fixed) > len(broken) and not newly_failing(self.rules, after.rules)
