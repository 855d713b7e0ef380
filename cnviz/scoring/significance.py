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

    @property
    def worded(self) -> str:
        return f"{self.points:+.1f} points, 95% interval {self.low:+.1f} to {self.high:+.1f}".replace("-", "−")

    def is_noise(self, utterances: int) -> bool:
        return self.low <= 0 <= self.high or utterances < _FEWEST

    def judged(self, utterances: int) -> str:
        """For a difference in something of which less is better."""
        way = "better" if self.points < 0 else "worse"
        return f"{'within noise' if self.is_noise(utterances) else f'{way} by more than noise'} ({self.worded})"


def paired_bootstrap(extra_errors: Ints | Floats, chances: Ints | Flags) -> Difference:
    """Resample utterances, each with both systems' errors. Equal ones are drawn together, which is quicker."""
    kinds, sizes = np.unique(np.stack([extra_errors, chances.astype(np.int64)], axis=1), axis=0, return_counts=True)
    totals = np.random.default_rng(0).multinomial(sizes.sum(), sizes / sizes.sum(), _RESAMPLES) @ kinds
    low, high = np.percentile(100 * totals[:, 0] / np.maximum(totals[:, 1], 1), [2.5, 97.5])
    return Difference(float(100 * extra_errors.sum() / chances.sum()), float(low), float(high))
