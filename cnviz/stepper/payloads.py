"""All that the stepper is sent, for any kind of construction."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from cnviz.compiled import Ints
from cnviz.pipeline import Analysis
from cnviz.quantities import finite
from cnviz.stepper.board import Drawing, pack
from cnviz.stepper.portions import Portion
from cnviz.stepper.replay import Replay, sentence
from cnviz.stepper.stops import FLOORS
from cnviz.stepper.textbook_replays import IterationsReplay, MergesReplay
from cnviz.stepper.trace_replay import TraceReplay

LANES = 6
_FEW_ARCS = 300
"""Up to this many, stepping skips no arc unless asked."""

_BY_KIND: dict[str, Callable[[Analysis, Any, Ints], Replay]] = {
    "passes": TraceReplay,
    "merges": MergesReplay,
    "iterations": IterationsReplay,
}


def floor(analysis: Analysis, wanted: float | None = None) -> float:
    """The posterior below which stepping skips: the nearest on offer to that wanted."""
    if wanted is None:
        return 1e-3 if len(analysis.lattice) > _FEW_ARCS else 0.0
    return min(FLOORS, key=lambda offered: abs(offered - wanted))


def replay(analysis: Analysis, drawing: Drawing) -> Replay:
    """For an analysis with no ``moments.obstacle``."""
    assert analysis.construction
    return _BY_KIND[analysis.construction.kind](analysis, analysis.construction, drawing.arcs)


def position(replay: Replay, step: int | None) -> int:
    """The nearest that there is. With no ``step``, the end of the first stage."""
    return replay.ends[0] if step is None else min(max(step, replay.stops.first), replay.ends[-1])


def payload(replay: Replay, drawing: Drawing, portion: Portion, **more: Any) -> bytes:
    analysis = replay.analysis
    header: dict[str, Any] = {
        "pruneRatio": finite(analysis.settings.prune_ratio),
        "pruned": int((~analysis.built.survives(analysis.settings.prune_ratio)).sum()),
        "hint": replay.hint,
    }
    favour, threshold = analysis.settings.favour, analysis.settings.threshold
    later = {"favour": favour != 1 and f"{favour:g}×", "threshold": threshold and f"{threshold:g}"}
    if acting := {name: value for name, value in later.items() if value}:
        settings = " with ".join(f"{name} {value}" for name, value in acting.items()).capitalize()
        header["hint"] += f" {settings} acts after the last stage."
        header["kept"] = {
            "settings": settings,
            "before": " and ".join(f"the {name}" for name in acting),
            **sentence([word.word for word in analysis.kept], analysis.interpretation),
        }
    made = replay.data(portion, drawing.arcs_in(portion))
    return pack(drawing.data(portion), made, replay.stops.data(portion), **header, **more)
