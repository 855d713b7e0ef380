"""Choose the arcs of a lattice to draw, and a lane for each, so that none covers another."""

from __future__ import annotations

from bisect import bisect_left, insort

import numpy as np

from cnviz.compiled import Ints
from cnviz.lattice.model import Lattice

SMALL = 60
"""A lattice with at most this many arcs has all its words drawn, if twice the lanes will hold them."""
_TINY = 12
"""Up to this many, no arc is too faint to draw."""
_FAINT = 0.005
_TRIED = 80
"""Arcs tried for each arc of the best path."""
_MOST = 40_000


def _wanted(lattice: Lattice) -> np.ndarray:
    """Which arcs deserve a lane: the words and, in a small lattice, the non-words that are likely or join them up."""
    if len(lattice) > SMALL:
        return lattice.carries_word
    wanted = lattice.carries_word | (lattice.posterior >= _FAINT) | (len(lattice) <= _TINY)
    wanted[lattice.best_path] = True
    for near, far in (lattice.source, lattice.target), (lattice.target, lattice.source):
        while (onward := np.isin(near, np.setdiff1d(far[wanted], near[wanted]))).any():
            wanted[np.argmax(np.where(onward, lattice.posterior, -1))] = True
    return wanted


def is_joined(lattice: Lattice, drawn: Ints) -> bool:
    """Whether these arcs hold every word, each on a path from the start to the end."""
    return len(lattice) <= SMALL and len(drawn) == int(_wanted(lattice).sum())


def lay_out(lattice: Lattice, lanes: int) -> tuple[Ints, Ints]:
    """The best path takes lane 0. Then the likeliest arcs take the first lane with room.

    In a large lattice an arc is passed over if it is a non-word, or repeats a drawn word over nearly the same time.
    """
    small = len(lattice) <= SMALL
    weight = np.where(_wanted(lattice), lattice.posterior, -1.0)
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
