"""Why a sentence got its interpretation."""

from __future__ import annotations

from typing import NamedTuple

from cnviz.rules.interpretation import canonical
from cnviz.rules.model import Match, Phrase, Reading, Rule, Rules
from cnviz.rules.templates import placeholders


class WordRole(NamedTuple):
    word: str
    kind: str
    """``concept``, ``unmatched`` (non-empty, but in no phrase here) or ``empty``."""
    phrase: Phrase | None


class Need(NamedTuple):
    concept: str
    value: str | None = None

    @classmethod
    def of(cls, label: str) -> Need:
        concept, _, value = label.partition("=")
        return cls(concept, value or None)

    @property
    def label(self) -> str:
        return self.concept if self.value is None else f"{self.concept}={self.value}"

    def covers(self, other: Need | Phrase) -> bool:
        """With no value, it covers any of its concept."""
        return other.concept == self.concept and (self.value is None or canonical(other.value) == canonical(self.value))

    def found_in(self, reading: Reading) -> Match | None:
        return next((match for match in reading.matches if self.covers(match.phrase)), None)


class Unused(NamedTuple):
    phrase: Phrase
    reason: str


def roles(reading: Reading) -> list[WordRole]:
    phrases = {position: match.phrase for match in reading.matches for position in match.positions}
    non_empty = set(reading.non_empty)
    return [
        WordRole(word, "concept" if i in phrases else "unmatched" if i in non_empty else "empty", phrases.get(i))
        for i, word in enumerate(reading.words)
    ]


def jumped(reading: Reading, match: Match) -> list[int]:
    """The positions of the empty words that lie within a match."""
    return [at for at in range(match.positions[0], match.positions[-1]) if at not in match.positions]


def outranked(rules: Rules, reading: Reading) -> list[Rule]:
    """The rules that hold too, but come after the winner."""
    return list(rules.holding(set(reading.facts)))[1:]


def unused(rules: Rules, reading: Reading) -> list[Unused]:
    """The concepts and values that were found, and that the winning rule leaves out."""
    if reading.rule is None:
        return []
    found = {match.phrase.label: match.phrase for match in reading.matches}.values()
    reasons = ((phrase, passed_over(rules, reading, reading.rule, phrase)) for phrase in found)
    return [Unused(phrase, reason) for phrase, reason in reasons if reason and not _decides(rules, reading, phrase)]


def _decides(rules: Rules, reading: Reading, phrase: Phrase) -> bool:
    """Whether another rule would win without it, as when it forbids an earlier one."""
    others = [match for match in reading.matches if match.phrase.label != phrase.label]
    return rules.meaning(rules.values_after({}, others)).rule not in (reading.rule, None)


def passed_over(rules: Rules, reading: Reading, rule: Rule, phrase: Phrase) -> str | None:
    """Why a rule makes no use of a phrase that was found, if it makes none."""
    concept, named = phrase.concept, rule.condition.names()
    taken = {
        rules.pick(name).which: reading.facts[name]
        for name in placeholders(rule.template)
        if rules.pick(name).concept == concept
    }
    if not taken:
        if concept in named or phrase.label in named:
            return None
        tests_another = any(Need.of(name).concept == concept for name in named)
        return f"rule {rule.number} does not name {'this value' if tests_another else concept}."
    if "all" in taken or phrase.gives in taken.values():
        return None
    values = [match.phrase.gives for match in reading.matches if match.phrase.concept == concept]
    if phrase.gives == values[-1]:
        advice = f"{{{concept}:last}} would take this one, and {{{concept}:all}} every one."
    elif phrase.gives == values[0]:
        advice = f"{{{concept}}} would take this one, and {{{concept}:all}} every one."
    else:
        advice = f"{{{concept}:all}} would take every one."
    return f"the rule takes the {' and the '.join(taken)} {concept}. {advice}"
