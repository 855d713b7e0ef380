"""Whether a difference between two systems is more than noise, and the words that say so."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Flags, Floats, Ints
from cnviz.ragged import coded
from cnviz.references.model import Reference

_RESAMPLES = 10_000
_FEWEST = 10
"""With fewer utterances or dialogues, no difference is more than noise."""


class Difference(NamedTuple):
    """One rate less another, in points, with its 95% interval."""

    points: float
    low: float
    high: float

    def is_noise(self, draws: int) -> bool:
        """Given the number of utterances, or of dialogues, that were resampled."""
        return self.low <= 0 <= self.high or draws < _FEWEST

    def standing(self, draws: int, unit: str = "utterances") -> str:
        """For something of which less is better."""
        if not self.is_noise(draws):
            return f"{'better' if self.points < 0 else 'worse'} by more than noise"
        return "within noise" if self.low <= 0 <= self.high else f"within noise, on so few {unit}"

    def judged(self, draws: int, before: float, after: float, unit: str = "utterances") -> str:
        """To stand beside the two rates, printed to one place."""
        figures = f"{printed_gap(before, after, 1):+.1f} points, 95% interval {self.low:+.1f} to {self.high:+.1f}"
        return f"{self.standing(draws, unit)} ({figures.replace('-', '−')})"


def printed_gap(before: float, after: float, places: int) -> float:
    """The second less the first as a reader would find it, from the rounded figures."""
    return round(after, places) - round(before, places)


def dialogues(references: Iterable[Reference | None], chosen: Flags) -> Ints:
    """Of the chosen utterances, numbered from 0. One that is of no dialogue is one by itself."""
    return coded((row and row.dialogue) or n for n, row in enumerate(compress(references, chosen.tolist())))[1]


def paired_bootstrap(extra_errors: Ints | Floats, chances: Ints | Flags, dialogue: Ints) -> Difference:
    """Resample whole dialogues, each with both systems' errors. Equal ones are drawn together, which is quicker."""
    sums = np.stack([np.bincount(dialogue, figures) for figures in (extra_errors, chances)], axis=1)
    kinds, sizes = np.unique(sums, axis=0, return_counts=True)
    totals = np.random.default_rng(0).multinomial(sizes.sum(), sizes / sizes.sum(), _RESAMPLES) @ kinds
    low, high = np.percentile(100 * totals[:, 0] / np.maximum(totals[:, 1], 1), [2.5, 97.5])
    return Difference(float(100 * extra_errors.sum() / chances.sum()), float(low), float(high))
