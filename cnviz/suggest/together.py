"""Suggested phrases and what a draft finds missing: one list of them, and one edit of those that are chosen."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Sequence

from cnviz.rules.loader import parse_rules
from cnviz.rules.model import Rules
from cnviz.suggest.drafting.additions import Addition
from cnviz.suggest.proposals import Kind
from cnviz.suggest.trials import Suggestion
from cnviz.text import count

Offered = Suggestion | Addition


def offered(tried: Sequence[Suggestion], missing: Iterable[Addition]) -> list[Offered]:
    """Both lists in their own order, the greater gain first and mishearings last. No phrase is offered twice."""
    known = {one.proposal.phrase[:3] for one in tried}
    further = [one for one in missing if one.rule or not known.issuperset(one.phrases)]
    brought = {phrase for one in further for phrase in one.phrases}
    lists: list[Sequence[Offered]] = [[one for one in tried if one.proposal.phrase[:3] not in brought], further]
    return sorted(heapq.merge(*lists, key=_gain, reverse=True), key=is_mishearing)


def is_mishearing(one: Offered) -> bool:
    return isinstance(one, Suggestion) and one.proposal.kind is Kind.MISHEARING


def _gain(one: Offered) -> int:
    return one.gain if isinstance(one, Suggestion) else len(one.fixed) - len(one.broken)


def together(rules: Rules, chosen: Sequence[Offered]) -> tuple[str, str]:
    """The text of the rule file with all of them, and a note for its history. If one cannot be made, none is."""
    for one in sorted(chosen, key=lambda one: isinstance(one, Addition)):  # an addition skips what is already there
        text = one.written(rules.text) if isinstance(one, Addition) else one.proposal.written(rules)
        rules = parse_rules(text, rules.file)
    first, *others = chosen
    if isinstance(first, Addition):
        note = "Added" + first.described.removeprefix("Add").removesuffix(".")
    else:
        note = first.proposal.described(past=True)
    return rules.text, f"{note}, and applied {count(len(others), 'more suggestion')}" if others else note
