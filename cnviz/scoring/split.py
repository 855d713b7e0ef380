"""An evaluation in two parts: the one that is worked on, and the one that is set aside."""

from __future__ import annotations

from typing import NamedTuple

from cnviz.references.aside import set_aside
from cnviz.scoring.evaluation import Evaluation
from cnviz.settings import Settings


class Split(NamedTuple):
    working: Evaluation
    """What may be looked at."""
    aside: Evaluation | None

    def under(self, settings: Settings) -> Split:
        return Split(self.working.under(settings), self.aside and self.aside.under(settings))


def split(evaluation: Evaluation, switched_on: bool) -> Split:
    ids = set_aside(evaluation.plan.references, switched_on)
    aside = [bool(reference and reference.id in ids) for reference in evaluation.references]
    if all(aside) or not any(aside):
        return Split(evaluation, None)
    return Split(evaluation.part([not one for one in aside]), evaluation.part(aside))
