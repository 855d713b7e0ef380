"""The favour, threshold and levels at which a corpus costs least, and how much of that saving is real.

Acting rightly costs nothing. A confirmation of a wrong interpretation costs a repeat as well, since the caller says no.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Flags, Ints
from cnviz.decision import is_below
from cnviz.explain.bands import bands
from cnviz.quantities import TOLERANCE
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.results import ONE_BEST, evidence_of
from cnviz.scoring.service import policy
from cnviz.scoring.significance import Difference, paired_bootstrap, printed_gap
from cnviz.settings import FAVOURS, THRESHOLDS, Costs, Settings

FEWEST = 20
"""Utterances with a reference interpretation. With fewer, nothing is chosen."""
_FOLDS = 10
_WORD_THRESHOLDS = THRESHOLDS[:-1:10]
_LEVELS = np.array(THRESHOLDS)


class Price(NamedTuple):
    """How often each of the ``Costs`` is paid."""

    wrong: int
    confirm: int
    repeat: int


class Choice(NamedTuple):
    """Costs are of 100 turns."""

    costs: Costs
    settings: Settings | None
    """The cheapest on the whole corpus; None if the 1-best wins."""
    cost: float
    """Cross-validated: each turn is served with the settings chosen on the other nine tenths."""
    one_best_cost: float
    one_best_confirms: bool
    """Whether the 1-best is cheaper with every interpretation confirmed than with every one acted on."""
    gain: Difference
    turns: int
    price: Price
    """Of all the turns, cross-validated like ``cost``."""
    one_best_price: Price

    @property
    def summary(self) -> str:
        return f"{self.advice} {self.whole_price}"

    @property
    def advice(self) -> str:
        places = max(0, 1 - math.floor(math.log10(max(self.cost, self.one_best_cost) or 100)))

        def shown(cost: float) -> str:
            return f"{cost:z,.{places}f}".replace("-", "−")

        rival = f"{'confirming' if self.one_best_confirms else 'acting on'} every first guess"
        ours, theirs = shown(self.cost), shown(self.one_best_cost)
        if self.settings is None:
            return f"At these costs, nothing beats {rival}: 100 turns cost {theirs}, against {ours} with tuning."
        saved = shown(printed_gap(self.cost, self.one_best_cost, places))
        chance = "is unlikely to be" if self.gain.low > 0 else "may be"
        return (
            f"It is cheapest to {policy(self.settings)}. "
            f"Then 100 turns cost {ours}, against {theirs} for {rival}. "
            f"That saves {saved} on turns not used in choosing. The true saving probably lies between "
            f"{shown(self.gain.low)} and {shown(self.gain.high)}, so this {chance} chance."
        )

    @property
    def whole_price(self) -> str:
        pairs = zip(self.one_best_price, self.price, strict=True)
        wrong, confirm, repeat = (f"from {theirs:,} to {ours:,}" for theirs, ours in pairs)
        return (
            f"Over all {self.turns:,} scored turns, wrong actions go {wrong}, confirmations {confirm} and repeats "
            f"{repeat}, counting each “no” to a confirmation. A wrong action costs {self.costs.wrong:,.10g}, "
            f"a confirmation {self.costs.confirm:,.10g} and a repeat {self.costs.repeat:,.10g}."
        )

    @property
    def chosen(self) -> dict[str, float]:
        names = "favour", "threshold", "confirm_below", "reject_below"
        return {name: getattr(self.settings, name) for name in names} if self.settings else {}

    @property
    def options(self) -> str:
        return " ".join(f"--{name.replace('_', '-')} {value:g}" for name, value in self.chosen.items())


class Trials(NamedTuple):
    """Each judged utterance under each favour and word threshold: a row for each pair, a column for each utterance."""

    settings: Settings
    first_level: Ints
    """The first level that its probability is below; 0 if it has no interpretation."""
    wrong: Flags
    one_best_rejected: Flags
    one_best_wrong: Flags


def choose(evaluation: Evaluation, settings: Settings | None = None, costs: Costs | None = None) -> Choice | None:
    """For the method, ratio and first pass of the settings. None where too few interpretations are known."""
    if evaluation.judged.sum() < FEWEST:
        return None
    return cheapest(trials(evaluation.under(settings)), (costs or Costs()).checked())


def trials(evaluation: Evaluation) -> Trials:
    settings, judged = replace(evaluation.settings, threshold=0.0, reject_below=0.0), np.flatnonzero(evaluation.judged)
    probability = np.full((len(FAVOURS), len(_WORD_THRESHOLDS), len(judged)), -1.0)
    wrong = np.zeros(probability.shape, np.bool_)
    for column, n in enumerate(judged.tolist()):
        record, wanted, first_pass = evaluation.records[n], evaluation.wanted[n], evaluation.first_pass[n]
        for row, favour in enumerate(FAVOURS):
            evidence = evidence_of(record, evaluation.rules, settings.method, favour, settings.prune_ratio)
            first = 0
            for band in bands(evidence, first_pass, settings):
                past = sum(not is_below(band.high, threshold) for threshold in _WORD_THRESHOLDS)
                if wanted and band.interpretation and past > first:
                    probability[row, first:past, column] = evidence.alternatives.probability(band.interpretation)
                    wrong[row, first:past, column] = not wanted.is_met_by(band.interpretation)
                first = past
    first_level = np.searchsorted(_LEVELS - TOLERANCE, probability, side="right").reshape(-1, len(judged))
    one_best = evaluation.results(ONE_BEST)
    rejected = np.array([one_best.interpretations[n] is None for n in judged])
    return Trials(settings, first_level, wrong.reshape(first_level.shape), rejected, one_best.wrong[judged])


def cheapest(trials: Trials, costs: Costs) -> Choice:
    turns = trials.first_level.shape[1]
    fold, events = np.random.default_rng(0).permutation(turns) % _FOLDS, np.zeros((turns, len(costs)), np.int64)
    for held_out in (fold == number for number in range(_FOLDS)):
        row, confirm, reject = _best(trials.first_level[:, ~held_out], trials.wrong[:, ~held_out], costs)
        level, wrong = trials.first_level[row, held_out], trials.wrong[row, held_out]
        events[held_out] = _events(wrong, level <= confirm, level <= reject)

    their_events = [_events(trials.one_best_wrong, confirms, trials.one_best_rejected) for confirms in (False, True)]
    paid, *rivals = (some @ np.array(costs, np.float64) for some in (events, *their_events))
    confirms = bool(rivals[1].sum() < rivals[0].sum())
    gain = paired_bootstrap(rivals[confirms] - paid, np.ones(turns, np.int64))
    row, confirm, reject = _best(trials.first_level, trials.wrong, costs)
    favour, threshold = divmod(row, len(_WORD_THRESHOLDS))
    settings = replace(
        trials.settings,
        favour=FAVOURS[favour],
        threshold=_WORD_THRESHOLDS[threshold],
        confirm_below=THRESHOLDS[confirm],
        reject_below=THRESHOLDS[reject],
    )
    ours, theirs = 100 * float(paid.mean()), 100 * float(rivals[confirms].mean())
    prices = (Price(*some.sum(axis=0).tolist()) for some in (events, their_events[confirms]))
    return Choice(costs, settings if gain.points > TOLERANCE else None, ours, theirs, confirms, gain, turns, *prices)


def _events(wrong: Flags, confirmed: Flags | bool, rejected: Flags | bool) -> Ints:
    """A row for each turn, with a column for each of the ``Costs`` that it pays."""
    wrong, confirmed, rejected = np.broadcast_arrays(wrong, confirmed, rejected)
    asked = confirmed & ~rejected
    return np.stack([wrong & ~confirmed & ~rejected, asked, rejected | (asked & wrong)], axis=1).astype(np.int64)


def _best(first_level: Ints, wrong: Flags, costs: Costs) -> tuple[int, int, int]:
    """The row, confirm level and reject level that cost least. A tie goes to the lowest of each."""
    kinds, cells = np.array([False, True]), 2 * (len(_LEVELS) + 1)
    counts = np.array([np.bincount(row, minlength=cells) for row in 2 * first_level + wrong])
    below = counts.reshape(len(counts), -1, 2).cumsum(axis=1)  # right and wrong ones below each level, then all
    accepting, confirming, rejecting = (
        below @ (_events(kinds, confirmed, rejected) @ np.array(costs, np.float64))
        for confirmed, rejected in ((False, False), (True, False), (True, True))
    )
    # Those below the reject level are rejected, those from there to the confirm level confirmed, the rest accepted.
    by_reject = (rejecting - confirming)[:, :-1].round(6)
    total = accepting[:, -1:] + (confirming - accepting)[:, :-1] + np.minimum.accumulate(by_reject, axis=1)
    row, confirm = np.unravel_index(total.round(6).argmin(), total.shape)
    return int(row), int(confirm), int(by_reject[row, : confirm + 1].argmin())
