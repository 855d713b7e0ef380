"""The moment of a construction that a lesson shows."""

from __future__ import annotations

import numpy as np

from cnviz.errors import CnvizError
from cnviz.pipeline import Analysis
from cnviz.stepper import board, moments, payloads
from cnviz.text import fold, quote


def position(analysis: Analysis, moment: str) -> int | None:
    """The stepper's position for a stage's name, a word or a number; None for the finished network."""
    if fold(moment) in ("", "consensus"):
        return None
    if obstacle := moments.obstacle(analysis):
        raise CnvizError(obstacle)
    if analysis.settings.threshold:
        raise CnvizError("a threshold acts on the finished network, so with one write “show: Consensus”")
    lattice = analysis.lattice
    stops = payloads.replay(analysis, board.Drawing(lattice, analysis.rules, payloads.LANES)).stops
    ends = {"Posteriors": max(at for at in stops.stages if at < 0)} if stops.first < 0 else {}
    ends |= moments.stage_ends(analysis)
    arcs = np.flatnonzero(lattice.carries_word)
    placings = zip(lattice.labels(arcs), (moments.of_arc(analysis, arc) for arc in arcs.tolist()), strict=True)
    known = {fold(word): at for word, at in sorted(placings, key=lambda one: one[1] or 0) if at is not None}
    known |= {fold(short): end for name, end in ends.items() for short in (name, name.partition(":")[0])}
    known |= {str(at): at for at in range(stops.first, max(ends.values()) + 1)}
    if fold(moment) not in known:
        offered = f"Consensus, {', '.join(ends)}, a word that is placed, or a number up to {max(ends.values())}"
        raise CnvizError(f"this method cannot show {quote(moment)}; choose from {offered}")
    return known[fold(moment)]
