"""What every kind of construction gives the stepper."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from cnviz.compiled import Ints
from cnviz.pipeline import Analysis
from cnviz.stepper import moments
from cnviz.stepper.board import BoardData
from cnviz.stepper.portions import Portion, Span
from cnviz.stepper.stages import Instruction
from cnviz.stepper.stops import Stops

_WORDS = 41
"""Of a sentence. The board writes one fewer, and then says that there are more."""


class Replay(ABC):
    """Whatever does not depend on the portion is worked out once."""

    stops: Stops

    def __init__(self, analysis: Analysis, lines: list[Instruction], hint: str) -> None:
        assert analysis.construction
        self.analysis, self.lattice, self.hint = analysis, analysis.lattice, hint
        self.ends = list(moments.stage_ends(analysis).values())
        self.header: dict[str, Any] = {
            "record": analysis.construction.kind,
            "hasRules": bool(analysis.rules),
            "stages": [{"name": name, "end": end} for name, end in moments.stage_ends(analysis).items()],
            "lines": [line._asdict() for line in lines],
        }

    @abstractmethod
    def data(self, portion: Portion, drawn: Ints) -> BoardData:
        """``drawn`` are the arcs that the board shows in that portion."""

    def focus(self, position: int) -> Span | None:
        """The time that the board will pan to, if that is known."""
        return None

    def interpreted(self, words: list[str]) -> dict[str, Any]:
        return sentence(words, self.analysis.decision_on(words).interpretation)


def sentence(words: list[str], meaning: str | None) -> dict[str, Any]:
    return {"words": words[:_WORDS], "meaning": meaning}
