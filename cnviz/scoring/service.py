"""How the callers of a corpus would be served."""

from __future__ import annotations

from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Flags
from cnviz.decision import is_below, is_confirmed
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.results import ONE_BEST
from cnviz.settings import THRESHOLDS, Settings
from cnviz.text import count

_LEVELS = 0.0, 0.5, 0.8, 0.9, 0.99, np.inf


class Fate(StrEnum):
    SERVED = "Served at once"
    CONFIRM = "Asked to confirm"
    REPEAT = "Asked to repeat"
    WRONG = "Served wrongly"


class Point(NamedTuple):
    """In 100 turns."""

    questions: float
    wrong: float


class Served(NamedTuple):
    utterances: dict[Fate, tuple[int, ...]]
    """By their places in the evaluation. With no reference interpretations, none is known to be wrong."""

    def share(self, fate: Fate) -> float:
        return 100 * len(self.utterances.get(fate, ())) / sum(map(len, self.utterances.values()))

    def is_rare(self, fate: Fate) -> bool:
        """Whether it happens, but too seldom to be one of the 100."""
        return bool(self.utterances[fate]) and not self.of_100[fate]

    @property
    def point(self) -> Point:
        return Point(self.share(Fate.CONFIRM) + self.share(Fate.REPEAT), self.share(Fate.WRONG))

    @property
    def of_100(self) -> dict[Fate, int]:
        """Whole turns that add up to 100: the largest remainders are rounded up."""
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
    decided, wrong = results.decided, results.wrong
    accepted = decided.is_interpreted & ~decided.confirmed
    fates = {Fate.SERVED: accepted & ~wrong, Fate.CONFIRM: decided.confirmed, Fate.REPEAT: ~decided.is_interpreted}
    if evaluation.judged.any():
        fates[Fate.WRONG] = accepted & wrong
    return Served({fate: tuple(np.flatnonzero(met & _counted(evaluation)).tolist()) for fate, met in fates.items()})


def summary(evaluation: Evaluation) -> str:
    """What asking first saves, and all that it asks of callers."""
    plain, asking = (served(evaluation, name) for name in (ONE_BEST, evaluation.chosen))

    def many(found: Served, fate: Fate, noun: str) -> str:
        return f"under 1 {noun}" if found.is_rare(fate) else count(found.of_100[fate], noun)

    def figure(found: Served, fate: Fate) -> str:
        return "under 1" if found.is_rare(fate) else str(found.of_100[fate])

    def change(fate: Fate, fewer: str, same: str, more: str) -> str:
        if figure(plain, fate) == figure(asking, fate):
            return same
        return fewer if asking.share(fate) < plain.share(fate) else more

    judged = evaluation.judged.any()
    fate, noun = (Fate.WRONG, "wrong action") if judged else (Fate.SERVED, "action")
    effect = change(fate, "cuts that to", "leaves that at", "raises that to")
    before = figure(plain, Fate.REPEAT)
    repeats = change(Fate.REPEAT, f"fall from {before} to", "stay at", f"rise from {before} to")
    questions = many(asking, Fate.CONFIRM, "confirmation")
    if plain.utterances[Fate.CONFIRM]:  # some rule always confirms, whatever the recogniser
        anyway = figure(plain, Fate.CONFIRM)
        compared = "which" if anyway == figure(asking, Fate.CONFIRM) else f"against {anyway} that"
        questions += f", {compared} the rules ask for anyway"
    return (
        f"In 100 turns, a service that trusts the recogniser's first guess takes {many(plain, fate, noun)}"
        f"{'' if judged else ' at once'}. Asking first when unsure {effect} {figure(asking, fate)}. "
        f"It costs {questions}, and requests to repeat {repeats} "
        f"{figure(asking, Fate.REPEAT)}.{'' if judged else ' Only references can tell how many actions are wrong.'}"
    )


def policy(settings: Settings, has_own_levels: bool = False) -> str:
    """What the service does under the settings, to follow "to"."""
    confirms = settings.confirm_below > settings.reject_below
    parts = [f"confirm when under {settings.confirm_below:.0%} sure" if confirms else "skip confirming"]
    if has_own_levels:
        parts[0] += " (unless a rule says otherwise)"
    if settings.reject_below:
        parts.append(f"ask for a repeat when under {settings.reject_below:.0%} sure")
    if settings.favour != 1:
        parts.append(f"favour known words {settings.favour:g}×")
    if settings.threshold:
        parts.append(f"drop words that are under {settings.threshold:.0%} sure")
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def by_level(evaluation: Evaluation) -> list[Point]:
    """With each of ``THRESHOLDS`` as the confirm level of the rules that have none of their own."""
    results, judged = evaluation.results(), evaluation.judged
    probability, wrong = results.probabilities[judged], results.wrong[judged]
    own = results.decided.own_levels[judged]
    accepted = (~np.isnan(probability) & ~is_confirmed(probability, own, level) for level in THRESHOLDS)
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
