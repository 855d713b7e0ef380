"""Choose the arcs of a lattice to draw, and a lane for each, so that none covers another."""

from __future__ import annotations

from bisect import bisect_left, insort

import numpy as np

from cnviz.compiled import Ints
from cnviz.lattice.model import Lattice

SMALL = 60
"""A lattice with at most this many arcs is drawn whole, if twice the lanes will hold it."""
_TRIED = 80
"""Arcs tried for each arc of the best path."""
_MOST = 40_000


def lay_out(lattice: Lattice, lanes: int) -> tuple[Ints, Ints]:
    """The best path takes lane 0. Then the likeliest arcs take the first lane with room.

    In a large lattice an arc is passed over if it is a non-word, or repeats a drawn word over nearly the same time.
    """
    small = len(lattice) <= SMALL
    weight = lattice.posterior if small else np.where(lattice.carries_word, lattice.posterior, -1.0)
    tried = min(len(lattice), max(_TRIED * len(lattice.best_path), 2000), _MOST)
    others = np.argpartition(-weight, tried - 1)[:tried] if tried else lattice.best_path
    others = others[np.lexsort((others, -weight[others]))]
    arcs = np.append(lattice.best_path, others[(weight[others] >= 0) & ~np.isin(others, lattice.best_path)])

    taken: list[list[tuple[float, float]]] = [[] for _ in range(2 * lanes if small else lanes)]
    seen: set[tuple[int, int, int]] = set()
    grain = 20 if lattice.timed else 1e6
    chosen = []
    columns = (column.tolist() for column in (arcs, lattice.word[arcs], lattice.start[arcs], lattice.end[arcs]))
    for number, (arc, word, start, end) in enumerate(zip(*columns, strict=True)):
        likeness, best = (word, round(start * grain), round(end * grain)), number < len(lattice.best_path)
        if best:
            chosen.append((arc, 0))
        elif small or likeness not in seen:
            for lane in range(1, len(taken)):
                spans = taken[lane]
                at = bisect_left(spans, (start, end))
                if (at == 0 or spans[at - 1][1] <= start) and (at == len(spans) or spans[at][0] >= end):
                    insort(spans, (start, end))
                    chosen.append((arc, lane))
                    break
        seen.add(likeness)
    drawn, lane_of = np.array(chosen, np.int64).reshape(-1, 2).T
    return drawn, lane_of
