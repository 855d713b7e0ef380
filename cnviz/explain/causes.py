"""Why an utterance did not get the wanted interpretation. Why not and every list of errors ask here."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from cnviz.decision import Decision, decide
from cnviz.explain.losses import Absent, Loss, Uncovered, uncovered, where_lost
from cnviz.explain.nearest import NearRule, nearest_rules
from cnviz.explain.why import Need
from cnviz.network.model import Network
from cnviz.rules.model import Reading, Rules

CAUSES = {
    "file": "The lattice could not be read",
    "rules": "The rules fail even on the reference",
    "lattice": "The words are not in the lattice",
    "network": "The network chose wrongly",
    "threshold": "The threshold",
    "first-pass": "First-pass rejection",
    "unsure": "Right, but rejected as too unsure",
}


@dataclass(frozen=True, eq=False)
class WhyNot:
    """What stands between some words and an interpretation. Each part is worked out when it is asked for."""

    rules: Rules
    heard: Reading
    wanted: str | None
    """None for a rejection."""
    said: Reading | None = None
    """The reading of the reference, if that should give what is wanted."""
    network: Network | None = None
    """Where the words came from, already favoured. None if they were typed."""

    @classmethod
    def of(cls, decision: Decision, network: Network, wanted: str | None, said: Sequence[str] | None) -> WhyNot:
        rules = decision.evidence.rules
        return cls(rules, decision.reading, wanted, None if said is None else rules.read(said), network)

    @cached_property
    def nearest(self) -> list[NearRule]:
        return nearest_rules(self.rules, self.heard, self.wanted, self.said) if self.wanted else []

    @cached_property
    def losses(self) -> dict[Need, Loss]:
        """For each concept that the nearest rule needs and that the words lack."""
        return {
            need: self._loss(need, near)
            for near in self.nearest[:1]
            for need in near.missing
            if not need.found_in(self.heard)
        }

    @property
    def gap(self) -> Need | None:
        """The concept that a new phrase is likeliest to be for."""
        gaps = (need for need, loss in self.losses.items() if isinstance(loss, Uncovered))
        return next(gaps, next(iter(self.losses), None))

    def _loss(self, need: Need, near: NearRule) -> Loss:
        if self.said and not need.found_in(self.said):
            return uncovered(self.heard, self.said)
        if self.network is None or self._has_no_phrase(need):
            return uncovered(self.heard, self.heard)
        named = near.rule.condition.names()
        found = (Need(match.phrase.concept, match.phrase.value) for match in self.heard.matches)
        tested = [
            one
            for one in found
            if one.label in named or (one.concept in named and all(one.concept != it.concept for it in near.needed))
            if not any(it.covers(one) for it in near.unwanted) and (not self.said or one.found_in(self.said))
        ]
        return where_lost(self.network, self.rules, need, [*near.needed, *tested])

    def _has_no_phrase(self, need: Need) -> bool:
        return not any(map(need.covers, self.rules.phrases))

    def cause(self, decision: Decision, is_right: Callable[[str | None], bool]) -> str:
        """For a wrong decision on these words, the first of ``CAUSES`` that applies."""
        if self.said and not is_right(self.said.interpretation):
            return "rules"
        if not self.said and self.wanted and (not self.nearest or any(map(self._has_no_phrase, self.losses))):
            return "rules"
        if decision.rejected:
            return "first-pass"
        if is_right(decision.reading.interpretation):
            return "unsure"
        if is_right(decide(decision.evidence, None, decision.settings, threshold=0.0).reading.interpretation):
            return "threshold"
        return "lattice" if any(isinstance(loss, Absent) for loss in self.losses.values()) else "network"
