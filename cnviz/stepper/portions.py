"""The part of a lattice, and of its construction, that the board is sent at one time."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from cnviz.compiled import Flags, Floats
from cnviz.lattice.model import Lattice

WHOLE_ARCS = 100_000
"""A lattice of up to this many arcs is one portion."""
MARGIN_ARCS = 200
"""Arcs of the best path that a portion holds on either side of what is in view."""
MARGIN_POSITIONS = 4000
_FAR = 2**30

Span = tuple[float, float]


class Portion(NamedTuple):
    """A stretch of time and a run of the stepper's positions. Each includes its ends, which may overshoot."""

    start: float
    end: float
    first: int
    last: int

    def overlaps(self, start: Floats, end: Floats) -> Flags:
        return (end >= self.start) & (start <= self.end)


WHOLE = Portion(-_FAR, _FAR, -_FAR, _FAR)


def around(lattice: Lattice, span: Span | None, position: int = 0) -> Portion:
    """With no ``span``, it begins where the lattice does."""
    if len(lattice) <= WHOLE_ARCS:
        return WHOLE
    times = np.concatenate([[-_FAR], np.sort(lattice.start[lattice.best_path]), [_FAR]])
    places = np.searchsorted(times, span or times[[1, 1]]) + np.array([-1 - MARGIN_ARCS, MARGIN_ARCS])
    start, end = times.take(places, mode="clip").tolist()
    return Portion(start, end, position - MARGIN_POSITIONS, position + MARGIN_POSITIONS)
