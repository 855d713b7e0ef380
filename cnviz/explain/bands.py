"""How the interpretation changes along the threshold axis."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cnviz.decision import Decision, Evidence, decide, is_below
from cnviz.network.model import Word
from cnviz.quantities import TOLERANCE
from cnviz.rules.alternatives import Alternatives
from cnviz.rules.model import Reading, Rules
from cnviz.settings import THRESHOLDS, Settings
from cnviz.tuning import Tuning

_EXACT = 200
"""With more non-empty words than this, only the slider's values and the chosen threshold are tried."""


class Band(NamedTuple):
    """Thresholds above ``low`` (or from 0) up to and including ``high``."""

    low: float
    high: float
    interpretation: str | None

    def first_of(self, thresholds: Sequence[float]) -> float | None:
        """The lowest of some sorted thresholds that lies in the band."""
        inside = (
            one for one in thresholds if (not self.low or is_below(self.low, one)) and not is_below(self.high, one)
        )
        return next(inside, None)


@dataclass(frozen=True)
class _Telling:
    """Evidence without the words that no interpretation depends on."""

    whole: Evidence
    consensus: list[Word]

    @property
    def rules(self) -> Rules:
        return self.whole.rules

    @property
    def alternatives(self) -> Alternatives:
        return self.whole.alternatives

    def probability(self, kept: Sequence[Word], reading: Reading, tuning: Tuning | None) -> float:
        return self.whole.probability(kept, reading, tuning)


def decisions_along(evidence: Evidence, first_pass: str | None, settings: Settings) -> Iterator[tuple[float, Decision]]:
    """Each decision that some threshold gives, with the highest that does, from the lowest up."""
    rules = evidence.rules
    words = [word for word in evidence.consensus if rules.bears(word.word)]
    edges = {word.posterior for word in words if word.posterior < 1 - TOLERANCE} | {1.0}
    evidence = _Telling(evidence, words)
    for high in sorted(edges if len(edges) <= _EXACT else {*THRESHOLDS, settings.threshold}):
        yield high, decide(evidence, first_pass, settings, threshold=high)


def bands(evidence: Evidence, first_pass: str | None, settings: Settings) -> list[Band]:
    found: list[Band] = []
    for high, decision in decisions_along(evidence, first_pass, settings):
        meaning = decision.interpretation
        if found and found[-1].interpretation == meaning:
            found[-1] = found[-1]._replace(high=high)
        else:
            found.append(Band(found[-1].high if found else 0.0, high, meaning))
    return found
