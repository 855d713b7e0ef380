"""What the service does with an utterance. Every page, command and corpus figure asks ``Decisions``.

network → favour → pruning → consensus → threshold → interpretation → probability → accept, confirm or reject
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from cnviz.compiled import Flags, Floats, Ints
from cnviz.evidence import Evidence, NetworkEvidence
from cnviz.features import Features, features
from cnviz.lazy import lazy
from cnviz.network.model import Word
from cnviz.quantities import TOLERANCE
from cnviz.rules.alternatives import Alternatives
from cnviz.rules.interpretation import canonical, interpreted, named
from cnviz.rules.model import Reading, Rules
from cnviz.rules.sentences import Readings, Sentences
from cnviz.settings import Settings

_WORTH_ASKING = 0.1
"""The least probability of a rival that the confirming question names."""


class Action(StrEnum):
    ACCEPT = "accept"
    CONFIRM = "confirm"
    """The service asks before it acts. The interpretation stands."""
    REJECT = "reject"


@dataclass(frozen=True, eq=False, repr=False)
class Decisions:
    """Lists and arrays here have an entry for each decision. Each is worked out only when something needs it."""

    evidence: Evidence
    first_pass: Sequence[str | None]
    """For each utterance of the evidence, the verdict of ``Rules.first_pass`` on its 1-best."""
    settings: Settings
    of: Ints
    """The utterance that each is on."""
    thresholds: Floats

    @classmethod
    def on(cls, evidence: Evidence, first_pass: Sequence[str | None], settings: Settings) -> Decisions:
        """One for each utterance, at the threshold of the settings."""
        return cls(
            evidence, first_pass, settings, np.arange(len(evidence)), np.zeros(len(evidence)) + settings.threshold
        )

    def __getitem__(self, row: int) -> Decision:
        return Decision(self, row)

    @lazy
    def kept(self) -> Sentences:
        """The consensus after the threshold."""
        return self.confident(self.evidence.consensus)

    def confident(self, sentences: Sentences) -> Sentences:
        """What the threshold leaves of the consensus, or of its tokens."""
        own = sentences.taken(self.of)
        return own.only(~is_below(own.confidence, own.words.spread(self.thresholds)))

    @lazy
    def readings(self) -> Readings:
        """Of the kept words, even where they are rejected."""
        rules = map(self.evidence.context.rules.__getitem__, self.of.tolist())
        return Readings.of(self.confident(self.evidence.seen), rules)

    @lazy
    def rejected(self) -> Flags:
        """By the first pass."""
        verdicts = map(self.first_pass.__getitem__, self.of.tolist())
        return np.fromiter(verdicts, np.bool_, len(self.of)) & self.settings.first_pass

    @lazy
    def _meant(self) -> np.ndarray:
        return self.readings.each(lambda meaning: meaning.interpretation)

    @lazy
    def _understood(self) -> Flags:
        return self._meant.astype(np.bool_) & ~self.rejected

    def features(self, rows: Ints) -> Features:
        return features(self.evidence, self.of[rows], self.readings.taken(rows))

    def reading_probabilities(self, rows: Ints) -> Floats:
        """Those of what the kept words mean, even if it is rejected. What was learnt holds only for networks."""
        evidence, tuning, of = self.evidence, self.settings.tuning, self.of[rows]
        if tuning and isinstance(evidence, NetworkEvidence):
            return self.features(rows).probabilities(tuning, list(map(evidence.context.keys.__getitem__, of.tolist())))
        return evidence.shares(of, self._meant[rows].tolist())

    @lazy
    def before_levels(self) -> Floats:
        """The probabilities before any level rejects one. NaN where there is no interpretation to weigh."""
        found = np.zeros(len(self.of)) + np.nan
        if len(rows := self._understood.nonzero()[0]):
            found[rows] = self.reading_probabilities(rows)
        return found

    @lazy
    def is_interpreted(self) -> Flags:
        """Whether nothing rejects it."""
        level = self.settings.reject_below
        return self._understood & ~is_below(self.before_levels, level) if level else self._understood

    @lazy
    def interpretations(self) -> list[str | None]:
        """None for any rejection."""
        return np.where(self.is_interpreted, self._meant, np.array(None)).tolist()

    @lazy
    def probabilities(self) -> Floats:
        """NaN for any rejection."""
        return np.where(self.is_interpreted, self.before_levels, np.nan)

    @lazy
    def own_levels(self) -> Floats:
        """Below which to confirm; NaN unless the rule that holds has its own."""
        return self.readings.each(lambda meaning: meaning.rule and meaning.rule.confirm, np.float64)

    @lazy
    def confirmed(self) -> Flags:
        return is_confirmed(self.probabilities, self.own_levels, self.settings.confirm_below)

    @lazy
    def actions(self) -> list[Action]:
        return list(map(_ACTIONS.__getitem__, np.where(self.is_interpreted, self.confirmed, -1).tolist()))


_ACTIONS = Action.ACCEPT, Action.CONFIRM, Action.REJECT


@dataclass(frozen=True, eq=False, repr=False)
class Decision:
    """One of some decisions, with all that explains it."""

    among: Decisions
    row: int

    @property
    def _utterance(self) -> int:
        return int(self.among.of[self.row])

    @property
    def settings(self) -> Settings:
        return self.among.settings

    @property
    def rules(self) -> Rules:
        return self.among.evidence.context.rules[self._utterance]

    @property
    def alternatives(self) -> Alternatives:
        return self.among.evidence.alternatives(self._utterance)

    def at(self, threshold: float) -> Decision:
        among = self.among
        return Decisions(among.evidence, among.first_pass, among.settings, among.of[[self.row]], np.array([threshold]))[
            0
        ]

    @lazy
    def kept(self) -> list[Word]:
        """The consensus after the threshold."""
        threshold = float(self.among.thresholds[self.row])
        return [word for word in self.among.evidence.words(self._utterance) if not is_below(word.posterior, threshold)]

    @property
    def words(self) -> Sequence[str]:
        return self.among.kept[self.row]

    @lazy
    def reading(self) -> Reading:
        """The rules' reading of those words, even if it is rejected."""
        return self.rules.read(self.words)

    @property
    def rejected(self) -> str | None:
        """Why the first pass rejects the utterance, if it does and the settings use it."""
        return self.among.first_pass[self._utterance] if self.among.rejected[self.row] else None

    @lazy
    def reading_probability(self) -> float:
        """That of what the kept words mean, even if it is rejected."""
        found = float(self.among.before_levels[self.row])
        return float(self.among.reading_probabilities(np.array([self.row]))[0]) if math.isnan(found) else found

    @property
    def interpretation(self) -> str | None:
        """None for any rejection."""
        return self.among.interpretations[self.row]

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
        return self.among.actions[self.row]

    @property
    def question(self) -> str:
        """What the service asks to confirm. It names the likeliest rival too, if that is worth a mention.

        Where the doubt lies in one value, it names only that.
        """
        meaning, found = self.reading.meaning, self.alternatives
        own = None, canonical(meaning.interpretation)
        likely = (one for one in found.ranked if one.probability >= _WORTH_ASKING)
        rival = next((one for one in likely if canonical(one.interpretation) not in own), None)
        if rival is None or rival.wording == meaning.wording:
            return f"Did you mean {meaning.wording}?"
        # The rival has the same share of the doubt, whether or not tuning has changed how much doubt there is.
        share = rival.probability / (1 - found.probability(meaning.interpretation))
        either = self.reading_probability + share * (1 - self.reading_probability)
        rest_is_sure = not is_confirmed(either, self.among.own_levels[self.row], self.settings.confirm_below)
        choice = meaning.or_else(found.likeliest(rival.interpretation)) if rest_is_sure else None
        return f"Did you mean {choice or f'{meaning.wording}, or {rival.wording}'}?"


def is_confirmed(probability: Any, own_level: Any, level: Any) -> Any:
    """For numbers or arrays. A rule's own level outranks the other, unless it is NaN."""
    return is_below(probability, np.where(np.isnan(own_level), level, own_level))


def is_below(probability: Any, level: Any) -> Any:
    """For numbers or arrays. One that equals the level but for rounding is not below it."""
    return probability < level - TOLERANCE
