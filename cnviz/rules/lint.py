"""Faults that do not stop a rule file from loading, but keep part of it from ever mattering."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from typing import NamedTuple

from cnviz.rules import slips
from cnviz.rules.built_ins import KINDS
from cnviz.rules.conditions import Condition
from cnviz.rules.loader import parse_leniently
from cnviz.rules.matcher import Matcher
from cnviz.rules.model import PROMPT, Phrase, Rule, Rules
from cnviz.rules.templates import placeholders
from cnviz.rules.testing import failures
from cnviz.text import listing, quote

_WORDS, _PLAIN = 500_000, 2_000
_TRIALS = 50_000
"""Search budgets: over all phrases, against braces, and over all rules. Past them nothing is reported."""


class Finding(NamedTuple):
    line: int
    severity: str
    """``error`` if the file will not load, else ``warning``."""
    kind: str
    message: str


def check(text: str, file: str = "rules.yaml") -> list[Finding]:
    """Everything wrong with a rule file, in order of line."""
    rules, faults = parse_leniently(text, file)
    findings = [Finding(fault.line or 1, "error", "invalid", fault.cause) for fault in faults]
    if not faults:  # part of a file would fail tests that the whole passes
        findings = [
            Finding(failure.test.line, "warning", "failed-test", failure.message) for failure in failures(rules)
        ]
    return sorted([*findings, *warnings(rules)])


def warnings(rules: Rules) -> list[Finding]:
    slipped = (Finding(line, "warning", kind, message) for line, kind, message in slips.find(rules))
    return sorted([*slipped, *_shared_phrases(rules), *_idle_names(rules), *_shadowed_rules(rules.after(None))])


def _in_braces(rules: Rules) -> set[str]:
    return {braces.name for phrase in rules.every_phrase if "{" in phrase.text for braces in phrase.pattern.braces}


def _shared_phrases(rules: Rules) -> Iterator[Finding]:
    for words, first, second in shared_phrases(rules):
        message = f"{quote(words)} is a phrase of both {first.label} (line {first.line}) and {second.label}"
        yield Finding(second.line, "warning", "shared-phrase", f"{message}; {first.label} always wins")


def shared_phrases(rules: Rules) -> Iterator[tuple[str, Phrase, Phrase]]:
    """Words that two concepts both match, with the phrase that wins and the one that loses, after any prompt."""
    if not _in_braces(rules) <= {*KINDS, *rules.parts, *(phrase.concept for phrase in rules.phrases)}:
        return  # a faulty file has lost the phrases of some name
    expected = [rules.after(prompt).expected for prompt in rules.prompts]
    for words, first, second in chain(_spelt_alike(rules), _also_in_braces(rules)):
        if not any(second.concept in some and first.concept not in some for some in expected):
            yield words, first, second


def _also_in_braces(rules: Rules) -> Iterator[tuple[str, Phrase, Phrase]]:
    """Plain words that a phrase with braces matches too."""
    if not rules.matcher.main.automaton.braces:
        return
    named = {name: group.phrases for name, group in rules.matcher.named.items()}
    braced = Matcher([one for one in rules.phrases if one.pattern.braces], named, rules.language, rules.adjacent)
    plain = (one for one in rules.phrases if one.concept not in named and set("{[(|").isdisjoint(one.text))
    for phrase in islice(plain, _PLAIN):
        seen = [token for word in phrase.text.split() for token in braced.seen(word)]
        for other, covered in braced.match(seen)[0]:
            if len(covered) == len(seen) and other.label != phrase.label:
                is_first = rules.phrases.index(phrase) < rules.phrases.index(other.as_written)
                yield (phrase.text, phrase, other.as_written) if is_first else (phrase.text, other.as_written, phrase)


def _spelt_alike(rules: Rules) -> Iterator[tuple[str, Phrase, Phrase]]:
    """The same braces count as the same word."""
    automaton = rules.matcher.main.automaton
    todo: deque[tuple[frozenset[int], tuple[str, ...]]] = deque([(frozenset(automaton.entries), ())])
    seen: set[frozenset[int]] = set()
    reported: set[int] = set()
    budget = _WORDS + len(automaton.owner)
    while todo and budget > 0:
        nodes, words = todo.popleft()
        state = automaton.state(nodes)
        budget -= len(words) + sum(map(len, state.onward.values()))
        for loser in state.ended[1:] if words else ():
            first, second = rules.phrases[state.ended[0]], rules.phrases[loser]
            if first.label != second.label and loser not in reported:
                reported.add(loser)
                yield " ".join(words), first, second
        braces = [(f"{{{one.name}}}", onward) for one, onward in state.braces.items()]
        for word, onward in [*sorted(state.onward.items()), *braces]:
            following = frozenset(onward)
            if following not in seen and len({automaton.owner[node] for node in following}) > 1:
                seen.add(following)
                todo.append((following, (*words, word)))


def _idle_names(rules: Rules) -> Iterator[Finding]:
    used = _in_braces(rules)
    for part, own in rules.parts.items():
        if own and part not in used:
            yield Finding(own[0].line, "warning", "unused-part", f"part {part} is unused: no phrase has {{{part}}}")
    used |= {name.partition("=")[0] for rule in rules.interpretations for name in rule.condition.names()}
    used |= {rules.pick(name).concept for rule in rules.interpretations for name in placeholders(rule.template)}
    phrased = {phrase.concept for phrase in rules.phrases}
    for concept, line in rules.concepts.items():
        if concept not in phrased:
            yield Finding(line, "warning", "no-phrase", f"concept {concept} has no phrase")
        if concept not in used:
            yield Finding(
                line, "warning", "unused-concept", f"concept {concept} is unused: no interpretation rule names it"
            )


def _shadowed_rules(rules: Rules) -> Iterator[Finding]:
    any_concept = Condition(False, frozenset(rules.concepts))
    labels: dict[str, set[str]] = {}
    for phrase in rules.phrases:
        labels.setdefault(phrase.concept, set()).add(phrase.label)
    laws = [  # where every value is tested, the concept never comes without one of them
        Condition(False, frozenset(values), frozenset([concept]))
        for concept, values in labels.items()
        if values <= rules.tested
    ]
    for rule in rules.interpretations:
        rivals = _always_beaten_by(rules, rule, any_concept, laws)
        if rivals is not None:
            names = listing(f"rule {rival.number} (line {rival.line}, {rival.then})" for rival in rivals)
            why = f"it is shadowed by {names}" if rivals else "its condition contradicts itself"
            yield Finding(rule.line, "warning", "never-wins", f"rule {rule.number} ({rule.then}) can never win: {why}")


def _always_beaten_by(rules: Rules, rule: Rule, any_concept: Condition, laws: list[Condition]) -> list[Rule] | None:
    """Look for a set of concepts on which the rule wins. If there is none, return the rules that stood in the way.

    Start from no concept. Whatever is wrong with a set can only be put right by adding one of a few concepts; try each.
    """
    rivals: dict[int, Rule] = {}
    todo = [iter([(frozenset[str](), frozenset[str]())])]
    for _ in range(min(max(_TRIALS // len(rules.interpretations), 8), 500)):
        while todo and (trial := next(todo[-1], None)) is None:
            todo.pop()
        if trial is None:
            return [rivals[number] for number in sorted(rivals)]
        concepts, ruled_out = trial
        if rules.prompts and sum(name.startswith(f"{PROMPT}=") for name in concepts) > 1:
            continue  # a turn answers one prompt
        if not rule.condition.holds(concepts):
            goal = rule.condition
        elif not any_concept.holds(concepts):
            goal = any_concept
        elif earlier := list(takewhile(lambda other: other is not rule, rules.holding(concepts))):
            rival = _hardest_to_escape(earlier, concepts, ruled_out)
            rivals[rival.number], goal = rival, rival.condition.negated()
        elif broken := [law for law in laws if not law.holds(concepts)]:
            goal = broken[0]
        else:
            return None
        todo.append(_with_each(sorted(goal.remedies(concepts) - ruled_out), concepts, ruled_out))
    return None


def _with_each(
    remedies: list[str], concepts: frozenset[str], ruled_out: frozenset[str]
) -> Iterator[tuple[frozenset[str], frozenset[str]]]:
    """The concepts with each remedy in turn, and those tried before it. A value brings its concept with it."""
    for i, name in enumerate(remedies):
        yield concepts | {name, name.partition("=")[0]}, ruled_out.union(remedies[:i])


def _hardest_to_escape(rivals: list[Rule], concepts: frozenset[str], ruled_out: frozenset[str]) -> Rule:
    return min(rivals, key=lambda rival: len(rival.condition.negated().remedies(concepts) - ruled_out))
