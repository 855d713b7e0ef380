"""What one hypothesis gives for each utterance of a corpus, under some settings."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isnan

import numpy as np

from cnviz.compiled import Flags, Floats, Ints
from cnviz.corpus.records import Record
from cnviz.decision import (
    Action,
    Decision,
    Evidence,
    NetworkEvidence,
    Sentence,
    action_at,
    confident,
    decide,
    favoured,
    rejection,
)
from cnviz.explain.alignment import errors
from cnviz.explain.bands import bands
from cnviz.features import Context
from cnviz.quantities import TOLERANCE
from cnviz.rules.model import Rules
from cnviz.scoring.outcomes import ERRORS, Outcome, Wanted
from cnviz.settings import THRESHOLDS, Settings

ONE_BEST = "one-best"
"""A hypothesis is this, or a method's name."""


def evidence_of(
    record: Record, rules: Rules, hypothesis: str, favour: float, prune_ratio: float, prompt: str
) -> Evidence:
    if hypothesis == ONE_BEST:
        return Sentence(record.lattice.one_best, rules)
    built = record.summary(hypothesis).network
    return NetworkEvidence(favoured(built, rules, favour), rules, prune_ratio, built, context_of(record, prompt))


def context_of(record: Record, prompt: str) -> Context:
    return Context(record.lattice.one_best, prompt, record.id)


def interpretation_of(record: Record, rules: Rules, settings: Settings, prompt: str) -> str | None:
    """Under any rules, from its network as it stands."""
    evidence = evidence_of(record, rules, settings.method, settings.favour, settings.prune_ratio, prompt)
    verdict = rules.first_pass(record.lattice.best_labels, record.lattice.one_best)
    return decide(evidence, verdict, settings).interpretation


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """It keeps what each decision comes to. A whole one is twenty times the size, and is made again when asked for."""

    records: list[Record]
    wanted: list[Wanted | None]
    evidence: list[Evidence]
    first_pass: list[str | None]
    settings: Settings

    def decision(self, n: int) -> Decision:
        return decide(self.evidence[n], self.first_pass[n], self.settings)

    @property
    def decisions(self) -> list[Decision]:
        return list(map(self.decision, range(len(self.records))))

    @cached_property
    def _decided(self) -> list[tuple[str | None, float | None]]:
        return [(one.interpretation, one.own_level) for one in map(self.decision, range(len(self.records)))]

    @cached_property
    def interpretations(self) -> list[str | None]:
        return [interpretation for interpretation, _ in self._decided]

    @cached_property
    def own_levels(self) -> Floats:
        """For confirming; NaN where the rule leaves that to the settings."""
        return np.array([level for _, level in self._decided], np.float64)

    @cached_property
    def probabilities(self) -> Floats:
        """NaN where there is no interpretation."""
        given = enumerate(self.interpretations)
        return np.array([one and self.decision(n).probability for n, one in given], np.float64)

    @cached_property
    def actions(self) -> list[Action]:
        pairs = zip(self.probabilities.tolist(), self._decided, strict=True)
        return [action_at(None if isnan(one) else one, level, self.settings) for one, (_, level) in pairs]

    @cached_property
    def rejected(self) -> Flags:
        """By the first pass."""
        return np.array([rejection(verdict, self.settings) is not None for verdict in self.first_pass], np.bool_)

    @cached_property
    def outcomes(self) -> Ints:
        """An utterance with no reference interpretation counts as right."""
        pairs = zip(self.wanted, self.interpretations, strict=True)
        return np.array([wanted.outcome(given) if wanted else Outcome.RIGHT for wanted, given in pairs])

    @property
    def wrong(self) -> Flags:
        return self.outcomes != Outcome.RIGHT

    @property
    def error_counts(self) -> list[int]:
        """FA, Sub and FR."""
        return [int((self.outcomes == kind).sum()) for kind in ERRORS]

    def heard(self, n: int) -> list[str]:
        """An utterance's tokens, as they are scored. One that the first pass rejects has none."""
        evidence = self.evidence[n]
        words = (word.word for word in confident(evidence, self.settings.threshold))
        return [] if self.rejected[n] else self.records[n].scoring.scored(words)

    @cached_property
    def _closest(self) -> dict[int, tuple[Sequence[str], int]]:
        """For the references that may go several ways."""
        scorings = enumerate(record.scoring for record in self.records)
        return {n: scoring.closest(self.heard(n)) for n, scoring in scorings if scoring.alternations}

    def said(self, n: int) -> Sequence[str]:
        """The tokens that ``heard`` is scored against."""
        return self._closest[n][0] if n in self._closest else self.records[n].scoring.tokens

    @cached_property
    def reference_words(self) -> Ints:
        counts = np.array([len(record.scoring.tokens) for record in self.records], np.int64)
        counts[list(self._closest)] = [count for _, count in self._closest.values()]
        return counts

    @cached_property
    def word_errors(self) -> Ints:
        known = (record.said is not None for record in self.records)
        return np.array([errors(self.said(n), self.heard(n)) if scored else 0 for n, scored in enumerate(known)])

    @cached_property
    def curve(self) -> Ints:
        """Rows of FA, Sub and FR, with a column for each of ``THRESHOLDS``."""
        outcomes = np.full((len(self.records), len(THRESHOLDS)), Outcome.RIGHT, np.int8)
        for row, evidence, wanted, verdict in zip(outcomes, self.evidence, self.wanted, self.first_pass, strict=True):
            if wanted:
                for band in reversed(bands(evidence, verdict, self.settings)):
                    row[: bisect(THRESHOLDS, band.high + TOLERANCE)] = wanted.outcome(band.interpretation)
        return np.array([(outcomes == kind).sum(axis=0) for kind in ERRORS])
