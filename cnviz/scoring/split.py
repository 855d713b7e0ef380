"""An evaluation in two parts: the one that is worked on, and the one that is set aside."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from cnviz.compiled import Flags
from cnviz.references.aside import set_aside
from cnviz.scoring.evaluation import Evaluation
from cnviz.settings import Settings


class Split(NamedTuple):
    working: Evaluation
    """What may be looked at."""
    aside: Evaluation | None

    def under(self, settings: Settings) -> Split:
        return Split(self.working.under(settings), self.aside and self.aside.under(settings))


def is_aside(evaluation: Evaluation, switched_on: bool) -> Flags:
    """For each utterance. None is set aside where all would be."""
    ids = set_aside(evaluation.plan.references, switched_on)
    aside = np.array([bool(reference and reference.id in ids) for reference in evaluation.references], np.bool_)
    return aside & ~aside.all()


def split(evaluation: Evaluation, switched_on: bool) -> Split:
    aside = is_aside(evaluation, switched_on)
    return Split(evaluation.part(~aside), evaluation.part(aside)) if aside.any() else Split(evaluation, None)
