"""The favour, threshold and levels at which a corpus costs least, and how much of that saving is real.

Acting rightly costs nothing. A confirmation of a wrong interpretation costs a repeat as well, since the caller says no.
"""

from __future__ import annotations

import math
from bisect import bisect
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Flags, Floats, Ints
from cnviz.decision import is_below
from cnviz.explain.bands import decisions_along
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
_OPEN, _ACCEPTED, _CONFIRMED = range(3)
"""What a rule's own level settles for an interpretation that is not rejected."""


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
    has_own_levels: bool = False
    """Whether some rule's own level for confirming came into it."""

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
            f"It is cheapest to {policy(self.settings, self.has_own_levels)}. "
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
    settled: Ints
    one_best_levels: Floats
    """As ``Results.own_levels``."""
    dialogue: Ints
    """Numbered from 0."""


def lack(evaluation: Evaluation) -> str:
    """What a choice needs and the corpus does not have, if anything."""
    if evaluation.judged.sum() < FEWEST:
        return f"the meanings of {FEWEST} or more turns"
    return f"turns from {_FOLDS} or more dialogues" if _dialogues(evaluation).max() + 1 < _FOLDS else ""


def _dialogues(evaluation: Evaluation) -> Ints:
    """For each judged utterance. One that is of no dialogue is one by itself."""
    numbers: dict[str | int, int] = {}
    judged = compress(enumerate(evaluation.references), evaluation.judged)
    return np.array([numbers.setdefault((row and row.dialogue) or n, len(numbers)) for n, row in judged], np.int64)


def choose(evaluation: Evaluation, settings: Settings | None = None, costs: Costs | None = None) -> Choice | None:
    """For the method, ratio and first pass of the settings. None where too few interpretations are known."""
    if lack(evaluation):
        return None
    return cheapest(trials(evaluation.under(settings)), (costs or Costs()).checked())


def trials(evaluation: Evaluation) -> Trials:
    settings, judged = replace(evaluation.settings, threshold=0.0, reject_below=0.0), np.flatnonzero(evaluation.judged)
    probability = np.full((len(FAVOURS), len(_WORD_THRESHOLDS), len(judged)), -1.0)
    wrong, own_level = np.zeros(probability.shape, np.bool_), np.full(probability.shape, np.nan)
    for column, n in enumerate(judged.tolist()):
        record, wanted, first_pass = evaluation.records[n], evaluation.wanted[n], evaluation.first_pass[n]
        for row, favour in enumerate(FAVOURS):
            evidence = evidence_of(record, evaluation.rules_for(n), settings.method, favour, settings.prune_ratio)
            first = 0
            for high, decision in decisions_along(evidence, first_pass, settings):
                past = bisect(_WORD_THRESHOLDS, high + TOLERANCE)
                if wanted and past > first and decision.interpretation:
                    cells = row, slice(first, past), column
                    probability[cells], own_level[cells] = decision.probability, decision.own_level
                    wrong[cells] = not wanted.is_met_by(decision.interpretation)
                first = past
    first_level = np.searchsorted(_LEVELS - TOLERANCE, probability, side="right").reshape(-1, len(judged))
    one_best = evaluation.results(ONE_BEST)
    rejected = np.array([one_best.interpretations[n] is None for n in judged])
    settled = np.select([np.isnan(own_level), is_below(probability, own_level)], [_OPEN, _CONFIRMED], _ACCEPTED)
    return Trials(
        settings,
        first_level,
        wrong.reshape(first_level.shape),
        rejected,
        one_best.wrong[judged],
        settled.reshape(first_level.shape),
        one_best.own_levels[judged],
        _dialogues(evaluation),
    )


def cheapest(trials: Trials, costs: Costs) -> Choice:
    turns = trials.first_level.shape[1]
    sizes, events = np.bincount(trials.dialogue), np.zeros((turns, len(costs)), np.int64)
    fold = np.random.default_rng(0).permutation(len(sizes))[trials.dialogue] % _FOLDS
    tables: list[np.ndarray] = [trials.first_level, trials.wrong, trials.settled]
    for held_out in (fold == number for number in range(_FOLDS)):
        row, confirm, reject = _best(costs, *(table[:, ~held_out] for table in tables))
        level, wrong, settled = (table[row, held_out] for table in tables)
        events[held_out] = _events(wrong, _confirmed(settled, level <= confirm), level <= reject)

    asked = np.isinf(trials.one_best_levels), trials.one_best_levels != 0  # "always" and "never" bind the rival too
    their_events = [_events(trials.one_best_wrong, some, trials.one_best_rejected) for some in asked]
    paid, *rivals = (some @ np.array(costs, np.float64) for some in (events, *their_events))
    confirms = bool(rivals[1].sum() < rivals[0].sum())
    gain = paired_bootstrap(np.bincount(trials.dialogue, rivals[confirms] - paid), sizes)
    row, confirm, reject = _best(costs, *tables)
    favour, threshold = divmod(row, len(_WORD_THRESHOLDS))
    settings = replace(
        trials.settings,
        favour=FAVOURS[favour],
        threshold=_WORD_THRESHOLDS[threshold],
        confirm_below=THRESHOLDS[confirm],
        reject_below=THRESHOLDS[reject],
    )
    ours, theirs = 100 * float(paid.mean()), 100 * float(rivals[confirms].mean())
    price, their_price = (Price(*some.sum(axis=0).tolist()) for some in (events, their_events[confirms]))
    chosen, has_own_levels = settings if gain.points > TOLERANCE else None, bool((trials.settled != _OPEN).any())
    return Choice(costs, chosen, ours, theirs, confirms, gain, turns, price, their_price, has_own_levels)


def _confirmed(settled: Ints, is_under_level: Flags | bool) -> Flags:
    return np.where(settled == _OPEN, is_under_level, settled == _CONFIRMED)


def _events(wrong: Flags, confirmed: Flags | bool, rejected: Flags | bool) -> Ints:
    """A row for each turn, with a column for each of the ``Costs`` that it pays."""
    wrong, confirmed, rejected = np.broadcast_arrays(wrong, confirmed, rejected)
    asked = confirmed & ~rejected
    return np.stack([wrong & ~confirmed & ~rejected, asked, rejected | (asked & wrong)], axis=1).astype(np.int64)


def _best(costs: Costs, first_level: Ints, wrong: Flags, settled: Ints) -> tuple[int, int, int]:
    """The row, confirm level and reject level that cost least. A tie goes to the lowest of each."""
    kinds = np.arange(6)  # right or wrong, for each thing that a rule may have settled
    cells = len(kinds) * first_level + 2 * settled + wrong
    counts = np.array([np.bincount(row, minlength=len(kinds) * (len(_LEVELS) + 1)) for row in cells])
    below = counts.reshape(len(counts), -1, len(kinds)).cumsum(axis=1)  # each kind below each level, then all
    accepting, confirming, rejecting = (
        below @ (_events(kinds % 2 == 1, _confirmed(kinds // 2, confirmed), rejected) @ np.array(costs, np.float64))
        for confirmed, rejected in ((False, False), (True, False), (True, True))
    )
    # Those below the reject level are rejected, those from there to the confirm level confirmed, the rest accepted.
    by_reject = (rejecting - confirming)[:, :-1].round(6)
    total = accepting[:, -1:] + (confirming - accepting)[:, :-1] + np.minimum.accumulate(by_reject, axis=1)
    row, confirm = np.unravel_index(total.round(6).argmin(), total.shape)
    return int(row), int(confirm), int(by_reject[row, : confirm + 1].argmin())
