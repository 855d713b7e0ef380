"""Giving up early on an edit that plainly does harm, so that it is not tried on every utterance of a large corpus."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Collection, Sequence

_SAMPLES = 80, 400, 2000


def is_hopeless(places: Collection[int], gains: Callable[[list[int]], Sequence[int]]) -> bool:
    """Whether the edit loses by five standard errors on a sample. ``gains`` gives what it gains on each utterance.

    By Hoeffding's inequality, that befalls an edit that is as likely to gain as to lose once in 250,000 times at most.
    Each sample holds the one before, and none is more than half of the whole.
    """
    sizes = [size for size in _SAMPLES if 2 * size <= len(places)]
    drawn = random.Random(0).sample(sorted(places), sizes[-1]) if sizes else []
    samples = (gains(drawn[:size]) for size in sizes)
    return any(-sum(some) > 5 * math.hypot(*some) for some in samples)
