"""Where things happen in an analysis's construction, if it has one, as positions of its stepper."""

from __future__ import annotations

from cnviz.pipeline import Analysis


def obstacle(analysis: Analysis) -> str | None:
    """Why there is nothing to step through, or None."""
    if analysis.construction is None:
        return "This file holds a finished network, so there is no construction to show."
    return None if len(analysis.built) else "This lattice has no word to place."


def stage_ends(analysis: Analysis) -> dict[str, int]:
    return analysis.construction.stage_ends if analysis.construction else {}


def of_arc(analysis: Analysis, arc: int) -> int | None:
    return analysis.construction.arc_position(arc) if analysis.construction else None


def of_class(analysis: Analysis, place: int) -> int | None:
    return analysis.construction.class_position(analysis.built, place) if analysis.construction else None
