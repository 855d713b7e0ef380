"""Where each way of stepping stops."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from cnviz.compiled import Flags, Floats, Ints
from cnviz.stepper.board import BoardData
from cnviz.stepper.portions import Portion

FLOORS = (0.0, 1e-6, 1e-4, 1e-3, 0.01, 0.1)
"""The posteriors below which stepping can skip, as the Pace menu lists them."""
_SLIDES = 200
"""Pictures in one zip."""


class Stops:
    """A position's level is the number of floors under which stepping stops there.

    ``weight`` and ``is_event`` are those of the moves, from position 1. Stepping by stage stops at each of ``stages``.
    Those and the ``sure`` ones are events under any floor. No position below 0 is ever skipped.
    """

    def __init__(self, stages: Sequence[int], weight: Floats, is_event: Flags, sure: Ints | Sequence[int] = ()) -> None:
        self.stages = sorted({0, *stages})
        self.first = self.stages[0]
        self.levels = np.zeros((2, self.stages[-1] + 1 - self.first), np.int8)
        move, event = self.levels[:, 1 - self.first :][:, : len(weight)]
        for floor in FLOORS:
            move += weight >= floor
        event[:] = move * is_event
        self.levels[0, : -self.first] = len(FLOORS)
        self.levels[:, np.append(sure, self.stages).astype(np.int64) - self.first] = len(FLOORS)
        self.events = [int(np.count_nonzero(self.levels[1] > floor)) for floor in range(len(FLOORS))]

    def data(self, portion: Portion) -> BoardData:
        """The portion's, the nearest of each kind on either side of it, and the events if slides can hold them all."""
        every = self.levels.shape[1]
        first, last = np.clip([portion.first - self.first, portion.last - self.first], 0, every - 1).tolist()
        held = np.zeros(every, np.bool_)
        held[first : last + 1] = True
        for floor, events in enumerate(self.events):
            for stopping in self.levels > floor:
                held[last + 1 :][_first(stopping[last + 1 :])] = True
                held[:first][::-1][_first(stopping[:first][::-1])] = True
            if events <= _SLIDES:
                held |= self.levels[1] > floor
        places = np.flatnonzero(held)
        move, event = self.levels[:, places]
        header = {"stageStops": self.stages, "events": self.events, "mostSlides": _SLIDES}
        return BoardData(header, {"stopAt": places + self.first, "moveLevel": move, "eventLevel": event})


def _first(flags: Flags) -> list[int]:
    """Of a run that is empty or ends at a stage's end, which is always a stop."""
    return [int(flags.argmax())] if len(flags) else []
