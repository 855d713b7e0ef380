"""The rules that can give an interpretation, and what keeps a sentence from each."""

from __future__ import annotations

from typing import NamedTuple

from cnviz.explain.why import Need
from cnviz.rules.meaning import canonical, could_give
from cnviz.rules.model import Reading, Rule, Rules
from cnviz.text import fold


class NearRule(NamedTuple):
    """A rule that could give the wanted interpretation. With nothing missing or forbidding, it is outranked."""

    rule: Rule
    missing: list[Need]
    forbidding: list[str]
    """Each is ``Concept`` or ``Concept=value``."""


Giver = tuple[Rule, dict[str, str | None]]
"""A rule that can give an interpretation, with the values that its placeholders then take."""


def nearest_rules(rules: Rules, reading: Reading, wanted: str) -> list[NearRule]:
    """The rules that can give an interpretation, the one with the fewest obstacles first."""
    return nearest_among(rules_giving(rules, wanted), rules, reading)


def rules_giving(rules: Rules, wanted: str) -> list[Giver]:
    found, target = [], canonical(wanted) or ""
    for rule in rules.interpretations:
        head = fold("".join(rule.then.partition("(")[0].partition("{")[0].split()))
        if not (target.startswith(head) or "=" in head or "+" in head):
            continue
        if (values := could_give(rule.template, wanted, rules.known_values, rules.picks)) is not None:
            found.append((rule, values))
    return found


def nearest_among(givers: list[Giver], rules: Rules, reading: Reading) -> list[NearRule]:
    found = (_near(rules, reading, rule, values) for rule, values in givers)
    return sorted(found, key=lambda near: len(near.missing) + len(near.forbidding))


def _near(rules: Rules, reading: Reading, rule: Rule, values: dict[str, str | None]) -> NearRule:
    """What keeps a rule from holding with these values in its placeholders."""
    needed: set[tuple[str, str | None]] = set()
    lacking: list[Need] = []
    unwanted: set[str] = set()
    for name, value in values.items():
        concept, which = rules.pick(name)
        if value is None:
            unwanted |= {concept} & reading.values.keys()
            continue
        wanted, given = [value], {canonical(reading.facts.get(name))}
        if which == "all":
            own = [match.phrase for match in reading.matches if match.phrase.concept == concept]
            wanted, given = value.split("+"), {canonical(phrase.gives) for phrase in own}
            unwanted |= {phrase.label for phrase in own if canonical(phrase.gives) not in wanted}
        needed |= {(concept, canonical(one)) for one in wanted}
        lacking += [
            Need(concept, None if one == canonical(concept) else one) for one in wanted if canonical(one) not in given
        ]
    tests = (Need.of(name) for name in rule.condition.names() & rules.tested)
    supplied = {test.label for test in tests if (test.concept, canonical(test.value)) in needed}
    absent, forbidding = rule.condition.obstacles({*reading.facts, *supplied, *(concept for concept, _ in needed)})
    implied = {Need.of(name).concept for name in absent & rules.tested}
    missing = [*map(Need.of, sorted(absent - implied)), *dict.fromkeys(lacking)]
    return NearRule(rule, missing, sorted(forbidding | unwanted))
