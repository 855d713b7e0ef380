"""Whether a difference between two systems is more than noise, and the words that say so."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from cnviz.compiled import Flags, Floats, Ints

_RESAMPLES = 10_000
_FEWEST = 10
"""With fewer utterances, no difference is more than noise."""


class Difference(NamedTuple):
    """One rate less another, in points, with its 95% interval."""

    points: float
    low: float
    high: float

    def __neg__(self) -> Difference:
        return Difference(-self.points, -self.high, -self.low)

    def standing(self, utterances: int) -> str:
        """For something of which less is better, scored on that many utterances."""
        if self.low <= 0 <= self.high:
            return "within noise"
        if utterances < _FEWEST:
            return "within noise, on so few utterances"
        return f"{'better' if self.points < 0 else 'worse'} by more than noise"

    def judged(self, utterances: int, before: float, after: float) -> str:
        """To stand beside the two rates, printed to one place."""
        figures = f"{printed_gap(before, after, 1):+.1f} points, 95% interval {self.low:+.1f} to {self.high:+.1f}"
        return f"{self.standing(utterances)} ({figures.replace('-', '−')})"


def printed_gap(before: float, after: float, places: int) -> float:
    """The second less the first as a reader would find it, from the rounded figures."""
    return round(after, places) - round(before, places)


def paired_bootstrap(extra_errors: Ints | Floats, chances: Ints | Flags) -> Difference:
    """Resample utterances, each with both systems' errors. Equal ones are drawn together, which is quicker."""
    kinds, sizes = np.unique(np.stack([extra_errors, chances.astype(np.int64)], axis=1), axis=0, return_counts=True)
    totals = np.random.default_rng(0).multinomial(sizes.sum(), sizes / sizes.sum(), _RESAMPLES) @ kinds
    low, high = np.percentile(100 * totals[:, 0] / np.maximum(totals[:, 1], 1), [2.5, 97.5])
    return Difference(float(100 * extra_errors.sum() / chances.sum()), float(low), float(high))
