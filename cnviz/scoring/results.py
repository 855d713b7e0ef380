"""What one hypothesis gives for each utterance of a corpus, under some settings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from weakref import WeakKeyDictionary

import numpy as np

from cnviz.compiled import Flags, Floats, Ints
from cnviz.corpus.records import Record
from cnviz.decision import Action, Decision, Decisions
from cnviz.evidence import Context, Evidence, NetworkEvidence, favoured
from cnviz.explain.alignment import errors
from cnviz.explain.bands import decisions_along
from cnviz.network.batch import Networks
from cnviz.quantities import TOLERANCE, per
from cnviz.ragged import coded
from cnviz.rules.model import Rules
from cnviz.rules.sentences import Sentences
from cnviz.scoring.outcomes import ERRORS, Outcome, Wanted, outcomes
from cnviz.settings import THRESHOLDS

ONE_BEST = "one-best"
"""A hypothesis is this, or a method's name."""
_scored: WeakKeyDictionary[Evidence, Sentences] = WeakKeyDictionary()


def context_of(records: Sequence[Record], rules: Rules, prompts: Sequence[str]) -> Context:
    one_best, ids = [record.lattice.one_best for record in records], [record.utterance.id for record in records]
    return Context(list(map(cache(rules.after), prompts)), one_best, prompts, ids)


def first_passes(records: Sequence[Record], context: Context) -> list[str | None]:
    """The verdicts, whether or not the settings use them."""
    return [
        None if record.error else rules.first_pass(record.lattice.best_labels, record.lattice.one_best)
        for record, rules in zip(records, context.rules, strict=True)
    ]


def evidence_of(built: Networks, context: Context, favour: float, prune_ratio: float) -> Evidence:
    network = favoured(built.whole, context.rules[0], favour)
    return NetworkEvidence(context, built.classes, network, prune_ratio, built.whole)


@dataclass(frozen=True, eq=False, repr=False)
class Truth:
    """What the references say of each utterance. All the results of an evaluation share it."""

    records: list[Record]
    wanted: list[Wanted | None]

    @cached_property
    def tokens(self) -> list[Sequence[str]]:
        return [record.scoring.tokens for record in self.records]

    @cached_property
    def transcribed(self) -> Flags:
        return np.array([record.scoring.said is not None for record in self.records], np.bool_)

    @cached_property
    def alternating(self) -> list[int]:
        """Those whose words may go several ways."""
        return [n for n, record in enumerate(self.records) if record.scoring.alternations]

    def scored(self, evidence: Evidence) -> Sentences:
        """The tokens of a consensus that count."""
        if evidence not in _scored:
            scored = self.records[0].scoring.scored
            _scored[evidence] = evidence.consensus.parted(lambda word: scored([word]))
        return _scored[evidence]

    @cached_property
    def _kinds(self) -> tuple[list[Wanted | None], Ints]:
        return coded(self.wanted)

    def outcomes(self, decided: Decisions) -> Ints:
        """An utterance with no reference interpretation counts as right."""
        (kinds, kind), (texts, text) = self._kinds, coded(decided.interpretations)
        pairs, pair = np.unique(kind[decided.of] * len(texts) + text, return_inverse=True)
        wanted, given = (some.tolist() for some in np.divmod(pairs, len(texts)))
        return outcomes(map(kinds.__getitem__, wanted), map(texts.__getitem__, given))[pair]


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """Decisions beside their references."""

    truth: Truth
    decided: Decisions

    def decision(self, n: int) -> Decision:
        return self.decided[n]

    @property
    def decisions(self) -> list[Decision]:
        return list(map(self.decision, range(len(self.decided.of))))

    @property
    def interpretations(self) -> list[str | None]:
        return self.decided.interpretations

    @property
    def probabilities(self) -> Floats:
        """NaN where there is no interpretation."""
        return self.decided.probabilities

    @property
    def actions(self) -> list[Action]:
        return self.decided.actions

    @property
    def rejected(self) -> Flags:
        """By the first pass."""
        return self.decided.rejected

    @cached_property
    def outcomes(self) -> Ints:
        return self.truth.outcomes(self.decided)

    @property
    def wrong(self) -> Flags:
        return self.outcomes != Outcome.RIGHT

    @property
    def error_counts(self) -> list[int]:
        """FA, Sub and FR."""
        return [int((self.outcomes == kind).sum()) for kind in ERRORS]

    @cached_property
    def heard(self) -> Sentences:
        """Each utterance's tokens, as they are scored. One that the first pass rejects has none."""
        kept = self.decided.confident(self.truth.scored(self.decided.evidence))
        return kept.only(kept.words.spread(~self.rejected))

    @cached_property
    def _closest(self) -> dict[int, tuple[Sequence[str], int]]:
        """For the references that may go several ways."""
        return {n: self.truth.records[n].scoring.closest(self.heard[n]) for n in self.truth.alternating}

    @cached_property
    def said(self) -> list[Sequence[str]]:
        """The tokens that ``heard`` is scored against."""
        found = list(self.truth.tokens)
        for n, (tokens, _) in self._closest.items():
            found[n] = tokens
        return found

    @cached_property
    def reference_words(self) -> Ints:
        counts = np.fromiter(map(len, self.said), np.int64)
        counts[list(self._closest)] = [count for _, count in self._closest.values()]
        return counts

    @cached_property
    def word_errors(self) -> Ints:
        return np.fromiter(map(errors, self.said, self.heard.tuples()), np.int64) * self.truth.transcribed

    @property
    def wer(self) -> float | None:
        return per(self.word_errors.sum(), self.reference_words.sum(), 100)

    @cached_property
    def curve(self) -> Ints:
        """Rows of FA, Sub and FR, with a column for each of ``THRESHOLDS``."""
        decided, found = self.decided, []
        for some in decisions_along(decided.evidence, decided.first_pass, decided.settings):
            ends = np.searchsorted(THRESHOLDS, some.thresholds + TOLERANCE, "right")
            found.append((some.of, self.truth.outcomes(some), ends))
        of, outcome, end = map(np.concatenate, zip(*found, strict=True))
        start = np.append(0, np.where(of[1:] == of[:-1], end[:-1], 0))  # each holds from where the one before ends
        tally = partial(np.bincount, minlength=len(THRESHOLDS) + 1)
        return np.array(
            [(tally(start[outcome == kind]) - tally(end[outcome == kind])).cumsum()[:-1] for kind in ERRORS]
        )
