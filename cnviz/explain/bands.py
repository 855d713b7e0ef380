"""How the interpretation changes along the threshold axis."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Floats, Ints
from cnviz.decision import Decisions, is_below
from cnviz.evidence import Evidence
from cnviz.settings import THRESHOLDS, Settings

_AT_ONCE = 1 << 20
"""Tokens that are read at a time. This bounds the memory."""
_EXACT = 200
"""With more confidences than this, only the slider's values and the chosen threshold are tried."""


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


def decisions_along(evidence: Evidence, first_pass: Sequence[str | None], settings: Settings) -> Iterator[Decisions]:
    """Each decision that some threshold gives, at the highest that does: by utterance, and from the lowest up."""
    seen, every = evidence.seen, np.arange(len(evidence))
    doubtful = seen.only(is_below(seen.confidence, 1))
    of, high = _in_order([doubtful.words.owner, every], [doubtful.confidence, np.ones(len(every))])
    if (is_long := np.bincount(of) > _EXACT).any():
        stops, exact = [*THRESHOLDS, settings.threshold], ~is_long[of]
        of, high = _in_order(
            [of[exact], every[is_long].repeat(len(stops))], [high[exact], np.tile(stops, is_long.sum())]
        )
    cuts = np.diff(seen.words.sizes[of].cumsum() // _AT_ONCE).nonzero()[0] + 1
    for some, thresholds in zip(np.split(of, cuts), np.split(high, cuts), strict=True):
        yield Decisions(evidence, first_pass, settings, some, thresholds)


def _in_order(utterances: list[Ints], thresholds: list[Floats]) -> tuple[Ints, Floats]:
    """Each pair of the two, once."""
    of, high = np.concatenate(utterances), np.concatenate(thresholds)
    order = np.lexsort((high, of))
    of, high = of[order], high[order]
    is_new = np.append(True, (of[1:] != of[:-1]) | (high[1:] != high[:-1]))
    return of[is_new], high[is_new]


def bands(evidence: Evidence, first_pass: str | None, settings: Settings) -> list[Band]:
    """Given the evidence of one utterance."""
    found: list[Band] = []
    for some in decisions_along(evidence, [first_pass], settings):
        for high, meaning in zip(some.thresholds.tolist(), some.interpretations, strict=True):
            if found and found[-1].interpretation == meaning:
                found[-1] = found[-1]._replace(high=high)
            else:
                found.append(Band(found[-1].high if found else 0.0, high, meaning))
    return found
