"""How the callers of a corpus would be served."""

from __future__ import annotations

from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Flags
from cnviz.decision import Action, is_below
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.results import ONE_BEST
from cnviz.settings import THRESHOLDS

_LEVELS = 0.0, 0.5, 0.8, 0.9, 0.99, np.inf


class Fate(StrEnum):
    SERVED = "Served at once"
    CONFIRM = "Asked to confirm"
    REPEAT = "Asked to repeat"
    WRONG = "Served wrongly"


class Point(NamedTuple):
    """In 100 calls."""

    questions: float
    wrong: float


class Served(NamedTuple):
    utterances: dict[Fate, tuple[int, ...]]
    """By their places in the evaluation. With no reference interpretations, none is known to be wrong."""

    def share(self, fate: Fate) -> float:
        return 100 * len(self.utterances.get(fate, ())) / sum(map(len, self.utterances.values()))

    @property
    def point(self) -> Point:
        return Point(self.share(Fate.CONFIRM) + self.share(Fate.REPEAT), self.share(Fate.WRONG))

    @property
    def of_100(self) -> dict[Fate, int]:
        """Whole calls that add up to 100: the largest remainders are rounded up."""
        whole = {fate: int(self.share(fate)) for fate in self.utterances}
        for fate in sorted(whole, key=lambda fate: whole[fate] - self.share(fate))[: 100 - sum(whole.values())]:
            whole[fate] += 1
        return whole


class Level(NamedTuple):
    name: str
    utterances: list[int]
    claimed: float | None
    right: float
    """Both in per cent."""


def _counted(evaluation: Evaluation) -> Flags:
    return evaluation.judged if evaluation.judged.any() else ~evaluation.judged


def served(evaluation: Evaluation, hypothesis: str) -> Served:
    results = evaluation.results(hypothesis)
    actions = np.array(results.actions)
    fates = {
        Fate.SERVED: (actions == Action.ACCEPT) & ~results.wrong,
        Fate.CONFIRM: actions == Action.CONFIRM,
        Fate.REPEAT: actions == Action.REJECT,
    }
    if evaluation.judged.any():
        fates[Fate.WRONG] = (actions == Action.ACCEPT) & results.wrong
    return Served({fate: tuple(np.flatnonzero(met & _counted(evaluation)).tolist()) for fate, met in fates.items()})


def summary(evaluation: Evaluation) -> str:
    """What each does, with all that it asks of callers."""
    judged = evaluation.judged.any()

    def does(hypothesis: str) -> str:
        found = served(evaluation, hypothesis)
        calls = {fate: n or ("under 1" if found.utterances[fate] else "none") for fate, n in found.of_100.items()}
        acts = f"serves {calls[Fate.WRONG]} wrongly" if judged else f"serves {calls[Fate.SERVED]} at once"
        return f"{acts}, asks {calls[Fate.CONFIRM]} to confirm and {calls[Fate.REPEAT]} to repeat"

    both = f"Of 100 calls, the recogniser's best guess {does(ONE_BEST)}. The network {does(evaluation.chosen)}."
    return both if judged else f"{both} Only references can tell how many are served wrongly."


def by_level(evaluation: Evaluation) -> list[Point]:
    """With each of ``THRESHOLDS`` as the confirm level."""
    results, judged = evaluation.results(), evaluation.judged
    probability, wrong = results.probabilities[judged], results.wrong[judged]
    accepted = ~np.isnan(probability) & ~is_below(probability, np.array(THRESHOLDS)[:, None])
    return [Point(100 * float(np.mean(~row)), 100 * float(np.mean(row & wrong))) for row in accepted]


def by_threshold(evaluation: Evaluation) -> list[Point]:
    """The paper's way: no favour and no confirming, at each of ``THRESHOLDS``."""
    accepted, substituted, rejected = evaluation.but(favour=1, reject_below=0).curve(evaluation.chosen)
    unit, out_of_domain = 100 / evaluation.judged.sum(), (evaluation.judged & ~evaluation.in_domain).sum()
    return list(map(Point, unit * (rejected + out_of_domain - accepted), unit * (accepted + substituted)))


def calibration(evaluation: Evaluation) -> list[Level]:
    """The levels that some interpretation has, the surest first. Those with no measure of doubt stand apart."""
    results, found = evaluation.but(reject_below=0.0).results(), []
    probability = results.probabilities
    measured = np.array([record.lattice.measures_doubt for record in evaluation.records], np.bool_)
    if (met := evaluation.judged & ~measured & ~np.isnan(probability)).any():
        right = 100 * float(np.mean(~results.wrong[met]))
        found.append(Level("No measure of doubt", np.flatnonzero(met).tolist(), None, right))
    for low, high in pairwise(_LEVELS):
        if (met := evaluation.judged & measured & ~is_below(probability, low) & is_below(probability, high)).any():
            name = f"{low:.0%} or more" if high > 1 else f"{low:.0%} to {high:.0%}" if low else f"Under {high:.0%}"
            shares = 100 * float(probability[met].mean()), 100 * float(np.mean(~results.wrong[met]))
            found.append(Level(name, np.flatnonzero(met).tolist(), *shares))
    return found[::-1]
