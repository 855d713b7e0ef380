"""Edits that might mend a corpus's errors, from what was said and heard where a concept is missing or unwanted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum
from itertools import pairwise
from typing import NamedTuple

from cnviz.explain.alignment import align
from cnviz.explain.nearest import nearest_rules
from cnviz.explain.why import Need
from cnviz.language import hesitations
from cnviz.rules.automaton import Automaton
from cnviz.rules.built_ins.figures import in_figures
from cnviz.rules.editing import add_phrase, is_removable, remove_phrase
from cnviz.rules.function_words import FUNCTION_WORDS
from cnviz.rules.lookup import home, phrases_of, spelling, values
from cnviz.rules.model import Phrase, Reading, Rules
from cnviz.rules.phrases import Pattern
from cnviz.scoring.evaluation import Evaluation
from cnviz.suggest.drafting.arguments import is_alike
from cnviz.suggest.drafting.labels import words_of
from cnviz.text import quote, spoken

_MOST = 200
"""Proposals of each kind, those with most errors behind them first."""
_SYNTAX = frozenset("()[]{}|")


class Kind(Enum):
    """In the order in which they are offered."""

    GAP = "gap"
    UNCHECKED = "unchecked"
    HARMFUL = "harmful"
    MISHEARING = "mishearing"


_REASONS = {
    Kind.GAP: "Said, but not covered",
    Kind.HARMFUL: "Does more harm than good",
    Kind.MISHEARING: "A mishearing, which rarely carries over",
    Kind.UNCHECKED: "Heard; no transcript says if it was said",
}


class Proposal(NamedTuple):
    kind: Kind
    phrase: Phrase
    """To be removed if it is harmful, else added. Its concept may be a part."""

    def described(self, past: bool = False) -> str:
        verbs, joint = (("Remove", "Removed"), "from") if self.kind is Kind.HARMFUL else (("Add", "Added"), "to")
        return f"{verbs[past]} {quote(self.phrase.text)} {joint} {self.phrase.label}"

    @property
    def reason(self) -> str:
        return _REASONS[self.kind]

    @property
    def is_function_word(self) -> bool:
        return self.kind is not Kind.HARMFUL and FUNCTION_WORDS.issuperset(self.phrase.text.split())

    @property
    def speaks_for_itself(self) -> bool:
        """Whether one turn can bear it out. Any word of a turn can be made to fix that turn, so few are trusted.

        A concept with no values had to be said somehow, whereas a value may be meant with no word for it.
        """
        kind, phrase = self
        if kind is Kind.HARMFUL or self.is_function_word:
            return False
        is_lone_gap = kind is Kind.GAP and phrase.value is None and " " not in phrase.text
        return is_lone_gap or is_alike(phrase.text, tuple(words_of(phrase.gives)))

    def words(self, language: str = "") -> frozenset[str]:
        """The tokens that its phrase spells out."""
        return Automaton([self.phrase.pattern], language).words

    def written(self, rules: Rules) -> str:
        """The text of the rule file, with this edit."""
        if self.kind is Kind.HARMFUL:
            return remove_phrase(rules.text, self.phrase, rules.file)
        return add_phrase(rules.text, self.phrase.text, self.phrase.concept, self.phrase.value, rules.file)

    def applied(self, rules: Rules) -> Rules:
        """The rules as they would be, without the cost of writing and reading their file."""
        name = self.phrase.concept
        phrases = list(rules.parts.get(name, rules.phrases))
        if self.kind is Kind.HARMFUL:
            phrases.remove(self.phrase)
        else:
            own = [n for n, other in enumerate(phrases) if other.label == self.phrase.label]
            kin = own or [n for n, other in enumerate(phrases) if other.concept == self.phrase.concept]
            phrases.insert(kin[-1] + 1 if kin else len(phrases), self.phrase)
        return (
            replace(rules, parts=rules.parts | {name: phrases})
            if name in rules.parts
            else replace(rules, phrases=phrases)
        )


def proposals(evaluation: Evaluation) -> list[Proposal]:
    results = evaluation.results()
    support: Counter[Proposal] = Counter()
    for n, (record, wanted) in enumerate(zip(evaluation.records, evaluation.wanted, strict=True)):
        if wanted and not wanted.is_met_by(results.interpretations[n]):
            rules = evaluation.rules_for(n)
            said = None if record.said is None else rules.read(record.said)
            heard = rules.read(spoken(results.decision(n).words))
            if wanted.interpretation:
                support.update(dict.fromkeys(_additions(rules, wanted.interpretation, said, heard), 1))
            matched = (phrase.as_written for phrase, _ in heard.matches if is_removable(rules, phrase))
            support.update(dict.fromkeys((Proposal(Kind.HARMFUL, phrase) for phrase in matched), 1))
    gaps = {proposal.phrase for proposal in support if proposal.kind is Kind.GAP}
    found: dict[Kind, list[Proposal]] = {kind: [] for kind in Kind}
    for proposal, _ in support.most_common():
        if proposal.kind is Kind.GAP or proposal.phrase not in gaps:
            found[proposal.kind].append(proposal)
    return [proposal for some in found.values() for proposal in some[:_MOST]]


def _additions(rules: Rules, wanted: str, said: Reading | None, heard: Reading) -> Iterator[Proposal]:
    for near in nearest_rules(rules, heard, wanted)[:1]:
        for need in near.missing:
            if need.found_in(heard):  # the rule passes it over, which no further phrase can mend
                continue
            match = said and need.found_in(said)
            if said is None:
                yield from _phrases(Kind.UNCHECKED, heard.words, need, rules)
            elif match is None:
                yield from _phrases(Kind.GAP, said.words, need, rules)
            else:
                instead, spelt = _in_place_of(match.positions, said, heard), [said.words[at] for at in match.positions]
                is_same = in_figures(instead, rules.language) == in_figures(spelt, rules.language) and instead != spelt
                yield from _phrases(Kind.GAP if is_same else Kind.MISHEARING, instead, need, rules)


def _in_place_of(positions: Sequence[int], said: Reading, heard: Reading) -> list[str]:
    """The words heard where some words were said, with any that were put in beside them."""
    found, last = [], -1
    for i, j in align(said.words, heard.words):
        last = last if i is None else i
        if j is not None and positions[0] - (i is None) <= last <= positions[-1]:
            found.append(heard.words[j])
    return found


def _phrases(kind: Kind, words: Sequence[str], need: Need, rules: Rules) -> Iterator[Proposal]:
    """Each word, and each run of two or three. What the matcher will jump is skipped: empty function words or, where
    it reads word for word, hesitations.
    """
    known, name = values(rules, need.concept), home(rules, need.concept, need.value)
    if name is None or (need.value is None and any(one.value is not None for one in phrases_of(rules, name))):
        return
    value = spelling(need.value, known) if known and need.value else None
    jumped = hesitations(rules.language) if rules.adjacent or name != need.concept else FUNCTION_WORDS
    telling = [word for word in words if word not in jumped or rules.is_non_empty(word)]
    triples = zip(telling, telling[1:], telling[2:], strict=False)
    for some in (*((word,) for word in words if not rules.alone(word)), *pairwise(telling), *triples):
        if _SYNTAX.isdisjoint(text := " ".join(some)):
            yield Proposal(kind, Phrase(name, value, text, 0, Pattern((some,))))
