"""Why an utterance did not get the wanted interpretation. Why not and every list of errors ask here."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, repeat
from typing import NamedTuple, Protocol

from cnviz.compiled import Ints
from cnviz.decision import Decision
from cnviz.explain.losses import Absent, LeftOut, Loss, Uncovered, may_give, uncovered, where_lost
from cnviz.explain.nearest import NearRule, nearest_rules
from cnviz.explain.why import Need
from cnviz.language import tokens
from cnviz.network.model import Network
from cnviz.rules.interpretation import canonical
from cnviz.rules.model import Reading, Rules
from cnviz.text import fold

CAUSES = {
    "file": "The lattice could not be read",
    "rules": "The rules fail even on the reference",
    "lattice": "The words are not in the lattice",
    "network": "The wrong words were chosen",
    "threshold": "The threshold",
    "first-pass": "First-pass rejection",
    "unsure": "Right, but rejected as too unsure",
}


class Labelled(Protocol):
    """A lattice, or what a record keeps of one."""

    @property
    def vocabulary(self) -> Sequence[str]: ...
    @property
    def occurrences(self) -> Ints: ...


class Provenance(NamedTuple):
    """Where some words came from."""

    lattice: Labelled
    network: Callable[[], Network]
    """It gives the network, already favoured."""


@dataclass(frozen=True, eq=False)
class WhyNot:
    """What stands between some words and an interpretation. Each part is worked out when it is asked for."""

    rules: Rules
    heard: Reading
    wanted: str | None
    """None for a rejection."""
    said: Reading | None = None
    """The reading of the reference, if that should give what is wanted."""
    provenance: Provenance | None = None
    """None if the words were typed."""

    @classmethod
    def of(
        cls,
        decision: Decision,
        network: Network,
        lattice: Labelled,
        wanted: str | None,
        said: Sequence[str] | None,
    ) -> WhyNot:
        rules, provenance = decision.rules, Provenance(lattice, lambda: network)
        return cls(rules, decision.reading, wanted, None if said is None else rules.read(said), provenance)

    @cached_property
    def nearest(self) -> list[NearRule]:
        return nearest_rules(self.rules, self.heard, self.wanted, self.said) if self.wanted else []

    @cached_property
    def losses(self) -> dict[Need, Loss]:
        """For each concept that the nearest rule needs and that the words lack."""
        return {need: self._loss(need, self.provenance) for need in self._lacking}

    @cached_property
    def _lacking(self) -> list[Need]:
        return [need for near in self.nearest[:1] for need in near.missing if not need.found_in(self.heard)]

    @property
    def gap(self) -> Need | None:
        """The concept that a new phrase is likeliest to be for."""
        gaps = (need for need, loss in self.losses.items() if isinstance(loss, Uncovered))
        return next(gaps, next(iter(self.losses), None))

    def _loss(self, need: Need, provenance: Provenance | None, mend: bool = True) -> Loss:
        if self.said and not need.found_in(self.said):
            return uncovered(self.rules, need, self.heard, self.said)
        if provenance is None or self._has_no_phrase(need):
            return uncovered(self.rules, need, self.heard, self.heard)
        if not mend and not may_give(provenance.lattice.vocabulary, self.rules, need):
            return Absent()
        network, near = provenance.network(), self.nearest[0]
        named = near.rule.condition.names()
        found = (Need(match.phrase.concept, match.phrase.value) for match in self.heard.matches)
        tested = [
            one
            for one in found
            if one.label in named or (one.concept in named and all(one.concept != it.concept for it in near.needed))
            if not any(it.covers(one) for it in near.unwanted) and (not self.said or one.found_in(self.said))
        ]
        loss = where_lost(network, self.rules, need, [*near.needed, *tested], mend)
        return self._in_lattice(need, loss, network, provenance.lattice) if isinstance(loss, Absent) else loss

    def _in_lattice(self, need: Need, loss: Absent, network: Network, lattice: Labelled) -> Loss:
        """Some methods drop unlikely words, so one that the network lacks may still have been proposed."""
        proposed = set(map(fold, compress(lattice.vocabulary, lattice.occurrences.tolist())))
        dropped = proposed - set(map(fold, map(network.vocabulary.__getitem__, set(network.word.tolist()))))
        match = need.found_in(self.said) if self.said else None
        said = [fold(self.said.words[i]) for i in match.positions] if self.said and match else []
        pieces = set(chain.from_iterable(map(tokens, proposed, repeat(self.rules.language))))
        never = [word for word in said if not pieces.issuperset(tokens(word, self.rules.language))]
        words = [word for word in said if word in dropped and not never] or [
            word for word in sorted(filter(self.rules.is_non_empty, dropped)) if need.found_in(self.rules.read([word]))
        ]
        return LeftOut(words) if words else loss._replace(never_proposed=never)

    def _has_no_phrase(self, need: Need) -> bool:
        known = self.rules.known_values.get(need.concept, set())
        return not known or (need.value is not None and known.isdisjoint([None, canonical(need.value)]))

    def _is_beyond_the_rules(self) -> bool:
        return not self.nearest or self.nearest[0].after is not None or any(map(self._has_no_phrase, self._lacking))

    def cause(
        self, decision: Decision, is_right: Callable[[str | None], bool], provenance: Provenance | None = None
    ) -> str:
        """For a wrong decision on these words, the first of ``CAUSES`` that applies.

        Given its ``provenance``, it may be on other words, if they differ only in those that bear on no reading.
        """
        if self.said and not is_right(self.said.interpretation):
            return "rules"
        if not self.said and self.wanted and self._is_beyond_the_rules():
            return "rules"
        if decision.rejected:
            return "first-pass"
        if is_right(self.heard.interpretation):
            return "unsure"
        if decision.settings.threshold and is_right(decision.at(0.0).reading.interpretation):
            return "threshold"
        losses = (self._loss(need, provenance or self.provenance, mend=False) for need in self._lacking)
        return "lattice" if any(isinstance(loss, Absent) for loss in losses) else "network"
