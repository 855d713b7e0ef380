"""What the service does with an utterance. Every page, command and corpus figure asks ``decide``.

network → favour → pruning → consensus → threshold → interpretation → probability → accept, confirm or reject
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from cnviz.features import VIEWS, Context, features
from cnviz.network.model import Network, Word
from cnviz.quantities import TOLERANCE
from cnviz.rules.alternatives import Alternatives, Posteriors, alternatives
from cnviz.rules.interpretation import canonical, interpreted, named
from cnviz.rules.model import Reading, Rules
from cnviz.settings import Settings
from cnviz.tuning import Tuning, Weights

_WORTH_ASKING = 0.1
"""The least probability of a rival that the confirming question names."""


class Action(StrEnum):
    ACCEPT = "accept"
    CONFIRM = "confirm"
    """The service asks before it acts. The interpretation stands."""
    REJECT = "reject"


class Evidence(Protocol):
    """What a decision rests on."""

    @property
    def rules(self) -> Rules: ...
    @property
    def consensus(self) -> Sequence[Word]: ...
    @property
    def alternatives(self) -> Alternatives: ...
    def probability(self, kept: Sequence[Word], reading: Reading, tuning: Tuning | None) -> float: ...


@dataclass(frozen=True, eq=False)
class NetworkEvidence:
    """A network, already favoured, under a pruning ratio. It serves any threshold and any levels."""

    network: Network
    rules: Rules
    prune_ratio: float
    built: Network | None = None
    """The network before any favour, if it has had one."""
    context: Context = field(default_factory=Context)

    def probability(self, kept: Sequence[Word], reading: Reading, tuning: Tuning | None) -> float:
        """Untuned, it is the share of the pruned network's readings that mean what the kept words do."""
        if tuning is None:
            return self.alternatives.probability(reading.interpretation)
        return tuning.probability(self.features(kept, reading), self.context.key)

    def features(self, kept: Sequence[Word], reading: Reading) -> Weights:
        return features(self.rules, self.context, self._built.consensus, self._views, kept, reading)

    @property
    def _built(self) -> Network:
        return self.network if self.built is None else self.built

    @cached_property
    def _views(self) -> list[Alternatives]:
        views = [(favoured(self._built, self.rules, favour), ratio) for favour, ratio in VIEWS]
        own = self.network, self.prune_ratio
        return [(self if view == own else NetworkEvidence(view[0], self.rules, view[1])).alternatives for view in views]

    @property
    def consensus(self) -> list[Word]:
        return self.network.consensus

    @cached_property
    def alternatives(self) -> Alternatives:
        return alternatives(self._row() if self.rules else (), self.rules)

    def _row(self) -> list[Posteriors]:
        """The classes that survive pruning and can bear on a reading. Choices that the matcher sees alike are one."""
        network, matcher = self.network, self.rules.matcher
        seen, survives = list(map(matcher.seen, network.vocabulary)), network.survives(self.prune_ratio).tolist()
        unlisted = matcher.empty  # as are the rivals that a record leaves out, or that the recogniser did not name
        row: dict[int, dict[tuple[str, ...], float]] = {}
        if unlisted:
            row = {place: {(): epsilon} for place, epsilon in enumerate(network.epsilon.tolist()) if survives[place]}
        for place, word, posterior in zip(
            network.entry_class.tolist(), network.word.tolist(), network.posterior.tolist(), strict=True
        ):
            if survives[place] and (choice := seen[word]) != unlisted:
                posteriors = row.setdefault(place, {})
                posteriors[choice] = posteriors.get(choice, 0.0) + posterior
        for posteriors in row.values():
            if (rest := 1 - sum(posteriors.values())) > TOLERANCE:
                posteriors[unlisted] = rest
            if not posteriors.get((), 1):
                del posteriors[()]
        return list(row.values())


@dataclass(frozen=True, eq=False)
class Sentence:
    """Words with no confidences, such as a 1-best. No threshold touches them, and they leave no doubt."""

    words: Sequence[str]
    rules: Rules

    @property
    def consensus(self) -> list[Word]:
        return [Word(word, 1.0, 0.0, 0.0, place) for place, word in enumerate(self.words)]

    @property
    def alternatives(self) -> Alternatives:
        return Alternatives({self.rules.read(self.words).meaning: 1.0})

    def probability(self, kept: Sequence[Word], reading: Reading, tuning: Tuning | None) -> float:
        """What was learnt of networks does not hold for it."""
        return self.alternatives.probability(reading.interpretation)


@dataclass(frozen=True, eq=False)
class Decision:
    """The probability is worked out only when something needs it."""

    evidence: Evidence
    settings: Settings
    kept: list[Word]
    """The consensus after the threshold."""
    reading: Reading
    """The rules' reading of those words, even if it is rejected."""
    rejected: str | None
    """Why the first pass rejects the utterance, if it does and the settings use it."""

    @property
    def words(self) -> Sequence[str]:
        return self.reading.words

    @cached_property
    def reading_probability(self) -> float:
        """That of what the kept words mean, even if it is rejected."""
        return self.evidence.probability(self.kept, self.reading, self.settings.tuning)

    @property
    def interpretation(self) -> str | None:
        """None for any rejection."""
        if self.rejected or self.reading.interpretation is None:
            return None
        level = self.settings.reject_below
        return None if level and is_below(self.reading_probability, level) else self.reading.interpretation

    @property
    def intent(self) -> str | None:
        """The head of the interpretation."""
        return self.interpretation and interpreted(self.interpretation).head

    @property
    def slots(self) -> dict[str, str]:
        """Its named arguments. The values of a name that comes twice are joined, as in ``a+b``."""
        found: dict[str, str] = {}
        for name, value in map(named, interpreted(self.interpretation).arguments):
            if name:
                found[name] = f"{found[name]}+{value}" if name in found else value
        return found

    @property
    def probability(self) -> float | None:
        return None if self.interpretation is None else self.reading_probability

    @property
    def own_level(self) -> float | None:
        """The level below which to confirm, if the rule that holds has its own."""
        return self.reading.rule.confirm if self.reading.rule else None

    @property
    def action(self) -> Action:
        return action_at(self.probability, self.own_level, self.settings)

    @property
    def question(self) -> str:
        """What the service asks to confirm. It names the likeliest rival too, if that is worth a mention.

        Where the doubt lies in one value, it names only that.
        """
        meaning, own = self.reading.meaning, (None, canonical(self.reading.interpretation))
        likely = (one for one in self.evidence.alternatives.ranked if one.probability >= _WORTH_ASKING)
        rival = next((one for one in likely if canonical(one.interpretation) not in own), None)
        if rival is None or rival.wording == meaning.wording:
            return f"Did you mean {meaning.wording}?"
        either = self.reading_probability + rival.probability
        rest_is_sure = action_at(either, self.own_level, self.settings) is Action.ACCEPT
        choice = meaning.or_else(self.evidence.alternatives.likeliest(rival.interpretation)) if rest_is_sure else None
        return f"Did you mean {choice or f'{meaning.wording}, or {rival.wording}'}?"


def favoured(network: Network, rules: Rules, favour: float) -> Network:
    """A caller is likelier to say a word that the service knows."""
    if favour == 1:
        return network
    non_empty = np.array(list(map(rules.is_non_empty, network.vocabulary)), np.bool_) if rules else None
    return network.favoured(non_empty, favour)


def decide(evidence: Evidence, first_pass: str | None, settings: Settings, threshold: float | None = None) -> Decision:
    """``first_pass`` is the verdict of ``Rules.first_pass`` on the 1-best. A sweep may give its own ``threshold``."""
    kept = confident(evidence, settings.threshold if threshold is None else threshold)
    reading = evidence.rules.read([word.word for word in kept])
    return Decision(evidence, settings, kept, reading, rejection(first_pass, settings))


def confident(evidence: Evidence, threshold: float) -> list[Word]:
    least = threshold - TOLERANCE  # as ``is_below`` has it
    return [word for word in evidence.consensus if word.posterior >= least]


def rejection(first_pass: str | None, settings: Settings) -> str | None:
    return first_pass if settings.first_pass else None


def action_at(probability: float | None, own_level: float | None, settings: Settings) -> Action:
    """Given the interpretation's probability, or None where there is no interpretation."""
    if probability is None:
        return Action.REJECT
    level = settings.confirm_below if own_level is None else own_level
    return Action.CONFIRM if is_below(probability, level) else Action.ACCEPT


def is_below(probability: Any, level: Any) -> Any:
    """For numbers or arrays. One that equals the level but for rounding is not below it."""
    return probability < level - TOLERANCE
