"""The rules that can give an interpretation, and what keeps a sentence from each."""

from __future__ import annotations

from collections.abc import Iterator, Set
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple
from weakref import WeakKeyDictionary

from cnviz.explain.why import Need
from cnviz.rules.conditions import Condition
from cnviz.rules.interpretation import canonical
from cnviz.rules.lookup import values as listed_values
from cnviz.rules.model import PROMPT, Reading, Rule, Rules
from cnviz.rules.templates import could_give
from cnviz.text import fold

_TRIED = 500
"""Sets of changes tried for one rule. This bounds the time for any condition."""

Giver = tuple[Rule, dict[str, str | None]]
"""A rule that can give an interpretation, with the values that its placeholders then take."""

_givers: WeakKeyDictionary[Rules, dict[str, list[Giver]]] = WeakKeyDictionary()


class NearRule(NamedTuple):
    """A rule, and the fewest changes after which it wins and gives the wanted interpretation."""

    rule: Rule
    missing: tuple[Need, ...] = ()
    unwanted: tuple[Need, ...] = ()
    earlier: tuple[tuple[Rule, Need | None], ...] = ()
    """The rules that would come first, each with the change that stops it, or None if only a new order would."""
    needed: tuple[Need, ...] = ()
    """What its placeholders take, whether found or missing."""
    after: str | None = None
    """Where no words would do after this prompt: one after which some would, or "" for no prompt."""


def nearest_rules(rules: Rules, reading: Reading, wanted: str, said: Reading | None = None) -> list[NearRule]:
    """The rules that can give an interpretation, the nearest first.

    ``said`` is the reading of the reference. Changes that it bears out are preferred to any others.
    """
    found = filter(None, (_nearest(giver, rules, reading, said) for giver in _rules_giving(rules, wanted)))
    return [near for _, near in sorted(found, key=lambda pair: pair[0])]


def _rules_giving(rules: Rules, wanted: str) -> list[Giver]:
    """Those whose ``then`` fits. ``nearest_rules`` drops any whose ``when`` cannot hold with those values."""
    known, target = _givers.setdefault(rules, {}), canonical(wanted) or ""
    if target in known:
        return known[target]
    found = []
    for rule in rules.interpretations:
        head = fold("".join(rule.then.partition("(")[0].partition("{")[0].split()))
        if not (target.startswith(head) or "=" in head or "+" in head):
            continue
        if (values := could_give(rule.template, wanted, rules.known_values, rules.picks)) is not None:
            found.append((rule, values))
    known[target] = found
    return found


def _nearest(
    giver: Giver, rules: Rules, reading: Reading, said: Reading | None
) -> tuple[tuple[int, int], NearRule] | None:
    """With its distance. Another prompt is tried only where this one bars the rule, and counts for two changes."""
    search = _Search(rules, reading, said, *giver)
    if near := search.nearest():
        return search.distance(near), near
    named = [prompt for prompt in sorted(rules.prompts) if f"{PROMPT}={prompt}" in giver[0].condition.names()]
    for prompt in [*named, ""] if named else ():
        other = rules.after(prompt)
        search = _Search(other, other.read(reading.words), said and other.read(said.words), *giver)
        if near := search.nearest():
            doubtful, changes = search.distance(near)
            return (doubtful + 2, changes + 2), NearRule(near.rule, after=prompt)
    return None


class _Search:
    """Concepts are added and taken away, cheapest first, until a rule wins with the values of its placeholders."""

    def __init__(
        self, rules: Rules, reading: Reading, said: Reading | None, rule: Rule, values: dict[str, str | None]
    ) -> None:
        self.rules, self.reading, self.said, self.rule = rules, reading, said, rule
        self.found = list(dict.fromkeys(Need(match.phrase.concept, match.phrase.value) for match in reading.matches))
        self.barred = {rules.pick(name).concept for name, value in values.items() if value is None}
        self.listed: set[str] = set()
        """The concepts of which the rule takes every value, so that no other may be present."""
        self.needed: list[Need] = []
        self.lacking: list[Need] = []
        for name, value in values.items():
            concept, which = rules.pick(name)
            if value is not None and which == "all":
                self.listed.add(concept)
                self.needed += (needs := [self._need(concept, one) for one in value.split("+")])
                self.lacking += [need for need in needs if not need.found_in(reading)]
            elif value is not None:
                self.needed.append(need := self._need(concept, value))
                self.lacking += [need] * (canonical(reading.facts.get(name)) != canonical(value))

    def _need(self, concept: str, value: str) -> Need:
        """As the rule file spells it."""
        if concept in self.rules.borrowed and canonical(value) != canonical(concept):
            listed = listed_values(self.rules, concept)
            return Need(concept, next((one for one in listed if canonical(one) == canonical(value)), value))
        own = (phrase for phrase in self.rules.phrases if phrase.concept == concept)
        return Need(concept, next((one.value for one in own if canonical(one.gives) == canonical(value)), value))

    def _is_allowed(self, need: Need) -> bool:
        if need.concept in self.listed:
            return any(map(need.covers, self.needed))
        return need.concept not in self.barred

    def distance(self, near: NearRule) -> tuple[int, int]:
        """The changes that the reference does not bear out, then all of them. A new order counts for two."""
        moves, said = 2 * sum(change is None for _, change in near.earlier), self.said
        doubtful = 0
        if said:
            doubtful += sum(not need.found_in(said) for need in near.missing)
            doubtful += sum(bool(need.found_in(said)) for need in near.unwanted)
        return doubtful + moves, len(near.missing) + len(near.unwanted) + moves

    def nearest(self) -> NearRule | None:
        if any(need.concept in self.barred for need in self.needed):
            return None
        extra = (Need(one.concept) if one.concept in self.barred else one for one in self.found)
        unwanted = tuple(dict.fromkeys(need for need in extra if not self._is_allowed(need)))
        start = NearRule(self.rule, tuple(dict.fromkeys(self.lacking)), unwanted, (), tuple(self.needed))
        order = count(1)
        queue = [(self.distance(start), 0, start)]
        for tried in count():
            if not queue:
                break
            near = heappop(queue)[2]
            if (onward := self._onward(near)) is None:
                return near
            if tried < _TRIED:
                for following in onward:
                    heappush(queue, (self.distance(following), next(order), following))
        return None

    def _onward(self, near: NearRule) -> list[NearRule] | None:
        """The changes of which one must come next, or None if the rule now wins."""
        present = [one for one in self.found if not any(need.covers(one) for need in near.unwanted)] + [*near.missing]
        facts = {one.concept for one in present} | {one.label for one in present}
        if self.rules.prompt:
            facts.add(f"{PROMPT}={self.rules.prompt}")
        if not (present and self.rule.condition.holds(facts)):
            names = self.rules.concepts if self.rule.condition.holds(facts) else _flips(self.rule.condition, facts)
            return [changed for name in names for changed in self._changed(near, Need.of(name), name in facts)]
        passed = [rule for rule, change in near.earlier if change is None]
        first = next(rule for rule in self.rules.holding(facts) if rule not in passed)
        if first.then == self.rule.then:
            return None
        onward = [near._replace(earlier=(*near.earlier, (first, None)))]
        for name in _flips(first.condition.negated(), facts):
            need = Need.of(name)
            if name in facts or (self.said and need.found_in(self.said)):  # nobody is told to say more than they did
                stopped = near._replace(earlier=(*near.earlier, (first, need)))
                onward += self._changed(stopped, need, name in facts)
        return onward

    def _changed(self, near: NearRule, need: Need, is_present: bool) -> Iterator[NearRule]:
        """Nothing, if that would undo another change or alter the interpretation. No words change the prompt."""
        if need.concept not in self.rules.concepts:
            return
        if is_present:
            if not any(map(need.covers, (*self.needed, *near.missing))):
                yield near._replace(unwanted=(*(one for one in near.unwanted if not need.covers(one)), need))
        elif self._is_allowed(need) and not any(one.covers(need) or need.covers(one) for one in near.unwanted):
            yield near._replace(missing=(*(one for one in near.missing if not one.covers(need)), need))


def _flips(condition: Condition, facts: Set[str]) -> list[str]:
    """Where a condition fails: names of which at least one must come or go before it can hold."""
    own = [*sorted(condition.absent & facts), *sorted(condition.present - facts)]
    inner = [_flips(one, facts) for one in condition.inner if not one.holds(facts)]
    if condition.every:
        return own[:1] or min(inner, key=len)
    return own + [name for names in inner for name in names]
